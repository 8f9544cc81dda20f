//! A path item's parameters move into its operations, and flags given as text become booleans.
//!
//! Afterwards path items have none, and an operation lists the shared ones before its own.

use foldhash::HashSet;

use super::context::Site;
use crate::json::{Json, Object, Size, Text};
use crate::{Code, UNRESOLVED, operations};

/// `lost` holds the path item's references to parameters that led nowhere.
pub(super) fn share(item: &mut Object, lost: &[Text], site: &Site) {
    let is_list = matches!(item.get("parameters"), Some(Json::Array(_)));
    let Some(Some(Json::Array(shared))) = is_list.then(|| item.remove("parameters")) else {
        return;
    };
    let bytes = shared.iter().map(|parameter| Size::of(parameter).bytes).sum();
    operations::each(item, site.at, |operation, _| {
        record_lost(operation, lost);
        let own = match operation.get("parameters") {
            _ if shared.is_empty() || !site.context.charge(|| bytes) => return,
            None | Some(Json::Null) => &[][..],
            Some(Json::Array(own)) => own,
            Some(_) => return,
        };
        let overridden: HashSet<_> = own.iter().filter_map(identity).collect();
        let applies = |one: &&Json| {
            overridden.is_empty() || identity(one).is_none_or(|it| !overridden.contains(&it))
        };
        let all: Vec<_> = shared.iter().filter(applies).chain(own).cloned().collect();
        operation.insert("parameters", all);
    });
}

/// Marks an operation as incomplete, so that nobody calls it without an input that it needs.
pub(super) fn record_lost(operation: &mut Object, lost: &[Text]) {
    if !lost.is_empty() {
        let earlier = operation.items(UNRESOLVED).iter().cloned();
        let all: Vec<_> = earlier.chain(lost.iter().cloned().map(Json::from)).collect();
        operation.insert(UNRESOLVED, all);
    }
}

/// Reads `required: yes`, a boolean in YAML 1.1, and `"true"` as they were meant. Left as text,
/// either would make an input optional.
pub(super) fn unquote_flags(input: &Object, site: &mut Site) -> Option<Object> {
    let mut edited = None;
    for (key, value) in input {
        let ("required" | "explode" | "allowReserved", Json::String(text)) = (&**key, value) else {
            continue;
        };
        let is_among = |words: [&str; 3]| words.iter().any(|it| text.eq_ignore_ascii_case(it));
        let is_set = is_among(["true", "yes", "on"]);
        if is_set || is_among(["false", "no", "off"]) {
            edited.get_or_insert_with(|| input.clone()).insert(key.clone(), is_set);
            site.note(Code::FlagQuoted, key);
        }
    }
    edited
}

fn identity(parameter: &Json) -> Option<(&str, Text)> {
    let (place, name) = (parameter.get("in")?.as_str()?, parameter.get("name")?);
    let Json::String(name) = name else { return None };
    Some((place, if place == "header" { name.to_ascii_lowercase() } else { name.clone() }))
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn operations_inherit_what_they_do_not_override() {
        test_table::check("{'openapi':'3.0.0','paths':{'/a':HERE}}", "/paths/~1a", Default::default(), &[
            ("{'parameters':[{'name':'a','in':'path'}],'get':{},'put':{'parameters':[{'name':'a','in':'query'}]}}",
             "{'get':{'parameters':[{'name':'a','in':'path'}]},'put':{'parameters':[{'name':'a','in':'path'},{'name':'a','in':'query'}]}}", &[]),
            ("{'parameters':[{'name':'ETag','in':'header'}],'get':{'parameters':[{'name':'etag','in':'header'}]}}",
             "{'get':{'parameters':[{'name':'etag','in':'header'}]}}", &[]),
            ("{'parameters':[{'$ref':'#/a'}],'get':{'requestBody':{'$ref':'#/b'}},'put':7}",
             "{'get':{'x-toolvane-unresolved':['#/b','#/a']},'put':7}", &[DanglingRef, DanglingRef, InvalidValue]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn flags_in_words_are_booleans() {
        test_table::check("{'openapi':'3.0.0','paths':{'/a':{'put':HERE}}}", "/paths/~1a/put", Default::default(), &[
            ("{'parameters':[{'name':'a','in':'query','required':'Yes','explode':'false'}]}",
             "{'parameters':[{'name':'a','in':'query','required':true,'explode':false}]}", &[FlagQuoted; 2]),
            ("{'requestBody':{'content':{},'required':'true'}}", "{'requestBody':{'content':{},'required':true}}", &[FlagQuoted]),
            ("{'requestBody':{'content':{},'required':'maybe'}}", "{'requestBody':{'content':{},'required':'maybe'}}", &[InvalidValue]),
        ]);
    }
}
