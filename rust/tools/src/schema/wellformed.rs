//! Keywords that JSON Schema 2020-12 would refuse, because of what they hold.
//!
//! Afterwards a schema's own keywords are valid by the meta-schema, and its patterns parse.

use toolvane_spec::json::{Json, Number, Object};
use toolvane_spec::object;

use super::keyword::{self, Holds, TYPES, distinct};

/// Repairs the keywords whose intent is clear. Removes the rest, and returns it.
pub(super) fn repair(schema: &mut Object) -> Object {
    let mut dropped = Object::new();
    if schema.iter().all(|(keyword, value)| is_wellformed(keyword, value)) {
        return dropped;
    }
    split_dependencies(schema);
    schema.retain(|keyword, value| {
        if !is_wellformed(keyword, value) {
            match salvage(keyword, value) {
                Some(repaired) => *value = repaired,
                None => _ = dropped.insert(keyword.clone(), value.clone()),
            }
        }
        !dropped.contains(keyword)
    });
    // Without the patterns, the members that they describe would count as additional.
    if dropped.contains("patternProperties") {
        schema.remove("additionalProperties");
        schema.remove("unevaluatedProperties");
    }
    dropped
}

fn is_wellformed(keyword: &str, value: &Json) -> bool {
    match (keyword, value) {
        ("description" | "title" | "format" | "contentEncoding" | "contentMediaType", _) => {
            value.as_str().is_some()
        }
        ("type", Json::String(name)) => TYPES.contains(&name.as_str()),
        ("type", Json::Array(names)) => {
            let is_known = |name: &Json| name.as_str().is_some_and(|name| TYPES.contains(&name));
            !names.is_empty() && is_name_set(value) && names.iter().all(is_known)
        }
        ("const" | "default", _) | ("enum" | "examples", Json::Array(_)) => true,
        ("deprecated" | "readOnly" | "writeOnly" | "uniqueItems", Json::Bool(_)) => true,
        ("required", _) => is_name_set(value),
        ("dependentRequired", Json::Object(lists)) => lists.values().all(is_name_set),
        ("pattern", Json::String(pattern)) => parses(pattern),
        ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Json::Number(_)) => true,
        ("multipleOf", Json::Number(step)) => *step > Number::from(0usize),
        (
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains"
            | "minProperties" | "maxProperties",
            Json::Number(count),
        ) => count.is_integer() && *count >= Number::from(0usize),
        ("patternProperties", Json::Object(named)) => {
            named.iter().all(|(pattern, schema)| parses(pattern) && is_schema(schema))
        }
        ("properties" | "dependentSchemas", Json::Object(named)) => named.values().all(is_schema),
        ("allOf" | "anyOf" | "oneOf" | "prefixItems", _) => {
            value.as_array().is_some_and(|list| !list.is_empty() && list.iter().all(is_schema))
        }
        ("dependencies", _) => false,
        _ => match keyword::holds(keyword) {
            Some(Holds::Schemas) => is_schema(value),
            Some(_) => keyword == "$defs",
            None => true,
        },
    }
}

fn salvage(keyword: &str, value: &Json) -> Option<Json> {
    let or_anything = |schema: &Json| match is_schema(schema) {
        true => schema.clone(),
        false => Object::new().into(),
    };
    let repaired: Json = match (keyword, value) {
        ("required", Json::Array(names)) => {
            distinct(names.iter().filter(|name| name.as_str().is_some())).into()
        }
        ("properties", Json::Object(named)) => {
            let named = named.iter().map(|(name, schema)| (name.clone(), or_anything(schema)));
            named.collect::<Object>().into()
        }
        (_, Json::Array(list)) => list.iter().map(or_anything).collect::<Vec<_>>().into(),
        (_, Json::String(digits)) => Number::parse(digits.trim())?.into(),
        _ => return None,
    };
    is_wellformed(keyword, &repaired).then_some(repaired)
}

/// Drafts 4 to 7 have one keyword for `dependentRequired` and `dependentSchemas`.
fn split_dependencies(schema: &mut Object) {
    let Some(dependencies) = schema.object("dependencies").cloned() else { return };
    schema.remove("dependencies");
    for (name, dependency) in dependencies {
        let keyword = if is_schema(&dependency) { "dependentSchemas" } else { "dependentRequired" };
        match schema.object_mut(keyword) {
            Some(members) => members.insert(name, dependency),
            None => schema.insert(keyword, object! { name => dependency }),
        };
    }
}

fn is_schema(value: &Json) -> bool {
    matches!(value, Json::Object(_) | Json::Bool(_))
}

fn is_name_set(value: &Json) -> bool {
    let mut seen = foldhash::HashSet::default();
    let is_new = |name| Json::as_str(name).is_some_and(|name| seen.insert(name));
    value.as_array().is_some_and(|names| names.iter().all(is_new))
}

/// Parsing costs a hundredth of compiling, which waits until a value is checked.
fn parses(pattern: &str) -> bool {
    jsonschema_regex::to_rust_regex(pattern).is_ok()
}

#[cfg(test)]
mod tests {
    use toolvane_spec::json::parse;

    use super::*;

    #[test]
    fn what_is_evident_is_mended_and_the_rest_dropped() {
        #[rustfmt::skip]
        let cases = [
            ("{'maxLength':' 8'}",                       "{'maxLength':8}", "{}"),
            ("{'type':'date','title':7}",                "{}", "{'type':'date','title':7}"),
            ("{'minItems':-1,'multipleOf':0}",           "{}", "{'minItems':-1,'multipleOf':0}"),
            ("{'pattern':'[a-','oneOf':[]}",             "{}", "{'pattern':'[a-','oneOf':[]}"),
            ("{'required':['a','a',1]}",                 "{'required':['a']}", "{}"),
            ("{'properties':{'a':'text'}}",              "{'properties':{'a':{}}}", "{}"),
            ("{'dependencies':{'a':['b'],'c':{}}}",
             "{'dependentRequired':{'a':['b']},'dependentSchemas':{'c':{}}}", "{}"),
            ("{'patternProperties':{'(':{}},'additionalProperties':false}",
             "{}", "{'patternProperties':{'(':{}}}"),
        ];
        let read = |text: &str| parse(text.replace('\'', "\"").as_bytes()).unwrap();
        for (given, kept, dropped) in cases {
            let mut schema = read(given).as_object().unwrap().clone();
            assert_eq!(Json::from(repair(&mut schema)), read(dropped), "{given}");
            assert_eq!(Json::from(schema), read(kept), "{given}");
        }
    }
}
