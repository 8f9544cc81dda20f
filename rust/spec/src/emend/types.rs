//! A type array becomes a `oneOf` with one branch for each type, and null last.
//!
//! Each keyword moves into the branch that it constrains. Annotations stay outside.

use super::context::{Context, Site};
use super::inference::Inference;
use crate::json::{Json, Object};
use crate::keyword::{self, Types};
use crate::{CLOSED_OUT, Code, object};

/// Leaves only known names in a type array.
pub(super) fn drop_unknown_names(schema: &mut Object, site: &mut Site) {
    let Some(Json::Array(written)) = schema.get("type") else { return };
    if written.is_empty() {
        site.note(Code::UnknownType, "[]");
    }
    let mut names = Vec::new();
    for name in written {
        match name {
            // YAML turns an unquoted `null` into this.
            Json::Null => names.push("null".into()),
            Json::String(_) if Types::named(name).is_some() => names.push(name.clone()),
            _ => site.note(Code::UnknownType, &name.to_string()),
        }
    }
    match names.is_empty() {
        true => schema.remove("type"),
        false => schema.insert("type", names),
    };
}

/// Returns whether there was a type array to split.
pub(super) fn split(schema: &mut Object, context: &Context) -> bool {
    let Some(Json::Array(written)) = schema.get("type") else { return false };
    let mut names = distinct(written);
    let has_union = schema.contains("oneOf");
    if has_union || schema.contains("enum") || schema.contains("const") {
        let mut rest = schema.clone();
        rest.remove("type");
        let possible = Inference::new(context).values(&rest.into()).types();
        if has_union && Types::declared(schema).covers(possible) {
            schema.remove("type");
            return true;
        }
        if names.iter().any(|(_, types)| types.meets(possible)) {
            names.retain(|(_, types)| types.meets(possible));
        }
    }
    match names.as_slice() {
        [(name, _)] => _ = schema.insert("type", name.clone()),
        _ if has_union => {
            schema.remove("type");
            let branches = names.into_iter().map(|(name, _)| object! { "type" => name }.into());
            keyword::demand(schema, object! { "oneOf" => Vec::from_iter(branches) });
        }
        _ => *schema = to_branches(schema, &names),
    }
    true
}

/// The names that no other covers, with null last.
fn distinct(written: &[Json]) -> Vec<(Json, Types)> {
    let mut names: Vec<(Json, Types)> = Vec::new();
    for (name, types) in written.iter().filter_map(|name| Some((name, Types::named(name)?))) {
        if !names.iter().any(|(_, other)| other.covers(types)) {
            names.retain(|(_, other)| !types.covers(*other));
            names.push((name.clone(), types));
        }
    }
    names.sort_by_key(|(_, types)| *types == Types::NULL);
    names
}

fn to_branches(schema: &Object, names: &[(Json, Types)]) -> Object {
    let is_single = matches!(names, [_, (_, Types::NULL)]);
    let mut branches =
        Vec::from_iter(names.iter().map(|(name, _)| object! { "type" => name.clone() }));
    let mut outer = Object::with_capacity(schema.len());
    for (key, value) in schema {
        let home = match &**key {
            "type" => {
                outer.insert("oneOf", Json::Null);
                continue;
            }
            "enum" if value.as_array().is_some() => {
                let values = schema.items(key);
                for (branch, &(_, types)) in branches.iter_mut().zip(names) {
                    let own = Vec::from_iter(
                        values.iter().filter(|it| types.meets(Types::of(it))).cloned(),
                    );
                    if types != Types::NULL || own.is_empty() {
                        branch.insert("enum", own);
                    }
                }
                continue;
            }
            "discriminator" if !schema.contains("anyOf") => Types::OBJECT,
            CLOSED_OUT => Types::OBJECT,
            "format" => Types::STRING | Types::NUMBER,
            // These must go on seeing what the keywords that stay outside evaluate.
            "unevaluatedProperties" | "unevaluatedItems" if keyword::is_composed(schema) => {
                Types::NONE
            }
            key => {
                Some(keyword::constrains(key)).filter(|&it| it != Types::ALL).unwrap_or(Types::NONE)
            }
        };
        let mut moved = false;
        for (branch, &(_, types)) in branches.iter_mut().zip(names) {
            if home.meets(types) || is_single && home != Types::NONE && types != Types::NULL {
                branch.insert(key.clone(), value.clone());
                moved = true;
            }
        }
        if !moved {
            outer.insert(key.clone(), value.clone());
        }
    }
    outer.insert("oneOf", Vec::from_iter(branches.into_iter().map(Json::from)));
    outer
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn type_arrays_become_unions() {
        test_table::schemas("3.1.0", &[
            ("{'type':['integer','number','number']}", "{'type':'number'}", &[]),
            ("{'title':'t','type':['null','string','integer'],'minimum':1,'pattern':'a','not':{'const':2}}",
             "{'title':'t','oneOf':[{'type':'string','pattern':'a'},{'type':'integer','minimum':1},{'type':'null'}],'not':{'const':2}}", &[]),
            ("{'type':['string','number','null'],'enum':['a',1,true]}", "{'oneOf':[{'type':'string','enum':['a']},{'type':'number','enum':[1]}]}", &[]),
            ("{'type':['string','null'],'const':'a'}", "{'type':'string','const':'a'}", &[]),
            ("{'type':['string','file']}", "{'type':'string'}", &[UnknownType]),
            ("{'type':['string','null'],'oneOf':[{'$ref':'@Word'}]}", "{'oneOf':[{'$ref':'@Word'}]}", &[]),
            ("{'type':['string','null'],'oneOf':[{}]}", "{'oneOf':[{}],'allOf':[{'oneOf':[{'type':'string'},{'type':'null'}]}]}", &[AllOfKept]),
        ]);
    }
}
