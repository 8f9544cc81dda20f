//! Moves what another version allows and 3.1 does not into `x-oai-` extensions.

use crate::Version;
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::operations::{self, MORE_OPERATIONS};
use crate::to_extensions::ToExtensions;
use crate::walk::Path;

const TO_EXTENSIONS: ToExtensions =
    ToExtensions { from: Version::V3_2, to: Version::V3_1, prefix: "x-oai-" };

/// Whether `object` may hold such a field. This runs on every object, so it is kept quick.
#[inline]
pub(crate) fn is_needed(kind: Kind, object: &Object, version: Version) -> bool {
    match kind {
        _ if version == Version::V3_2 => true,
        Kind::PathItem => object.contains("query") || object.contains("additionalOperations"),
        Kind::Parameter | Kind::Header if version == Version::V3_0 => {
            object.keys().any(|key| key.starts_with("allow"))
                && object.string("in") != Some("query")
        }
        Kind::Link => object.object("parameters").is_some_and(|it| !it.values().all(is_text)),
        Kind::Responses if version == Version::V2_0 => object.keys().any(|it| is_odd_status(it)),
        _ => false,
    }
}

fn is_text(value: &Json) -> bool {
    value.as_str().is_some()
}

/// Swagger allows any three digits.
fn is_odd_status(key: &str) -> bool {
    key.len() == 3 && key.starts_with(['0', '6', '7', '8', '9'])
}

/// Calls `on_move` with each field that it moves.
pub(crate) fn run(
    kind: Kind,
    object: &mut Object,
    version: Version,
    at: &Path,
    on_move: &mut dyn FnMut(&str, &Path),
) {
    match kind {
        Kind::PathItem => {
            let fields = ["additionalOperations", "query"].into_iter();
            fields.filter(|key| object.contains(key)).for_each(|key| on_move(key, at));
            object.rename("additionalOperations", MORE_OPERATIONS);
            operations::move_to_additional(object, "query");
        }
        Kind::Response if !object.contains("description") => _ = object.insert("description", ""),
        Kind::Responses => {
            for status in object.clone().keys().filter(|key| is_odd_status(key)) {
                TO_EXTENSIONS.field(object, status);
                on_move(status, at);
            }
        }
        // The official schema for 3.1 takes only expressions here, and no constants of other types.
        Kind::Link => {
            let given = object.object("parameters").cloned().unwrap_or_default();
            let (texts, others): (Object, Object) =
                given.into_iter().partition(|(_, it)| is_text(it));
            if !others.is_empty() {
                object.insert("parameters", texts);
                object.insert("x-oai-parameters", others);
                on_move("parameters", at);
            }
        }
        Kind::Parameter | Kind::Header => {
            if object.string("in") == Some("querystring") {
                whole_query(object);
                on_move("in", at);
            }
            for key in ["example", "examples"] {
                if object.contains("content") && TO_EXTENSIONS.field(object, key) {
                    on_move(key, at);
                }
            }
        }
        _ => {}
    }
    ToExtensions { from: version, ..TO_EXTENSIONS }.run(kind, object, at, on_move);
}

/// A form that fills the query is what 3.1 calls an exploded object. Anything else is only marked.
fn whole_query(parameter: &mut Object) {
    parameter.insert("in", "query");
    parameter.insert("x-oai-in", "querystring");
    let content = parameter.object("content");
    let form = content.and_then(|content| content.object("application/x-www-form-urlencoded"));
    let Some(form) = form.cloned() else { return };
    parameter.rename("content", "schema");
    parameter.insert("schema", Json::Bool(true));
    parameter.insert("style", "form");
    parameter.insert("explode", true);
    let has_examples = parameter.contains("example") || parameter.contains("examples");
    for (key, value) in form {
        match &*key {
            "example" | "examples" if has_examples => None,
            "encoding" => parameter.insert("x-oai-encoding", value),
            _ => parameter.insert(key, value),
        };
    }
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn what_only_3_2_says_moves_into_extensions() {
        test_table::check("{'openapi':'3.2.0','paths':{'/a':HERE}}", "/paths/~1a", Default::default(), &[
            ("{'query':{},'additionalOperations':{'PURGE':{}},'parameters':[{'in':'cookie','style':'cookie'}]}",
             "{'x-oai-additionalOperations':{'PURGE':{'parameters':[{'in':'cookie','x-oai-style':'cookie'}]},'QUERY':{'parameters':[{'in':'cookie','x-oai-style':'cookie'}]}}}", &[FieldCarried; 3]),
            ("{'get':{'parameters':[{'in':'querystring','content':{'application/x-www-form-urlencoded':{'schema':{}}}}]}}",
             "{'get':{'parameters':[{'in':'query','schema':{},'x-oai-in':'querystring','style':'form','explode':true}]}}", &[FieldCarried]),
            ("{'servers':[{'name':'n'}],'get':{'responses':{'200':{'content':{'a/b':{'itemSchema':{'type':['null']}}}}}}}",
             "{'servers':[{'x-oai-name':'n'}],'get':{'responses':{'200':{'content':{'a/b':{'x-oai-itemSchema':{'type':'null'}}},'description':''}}}}", &[FieldCarried; 2]),
        ]);
    }
}
