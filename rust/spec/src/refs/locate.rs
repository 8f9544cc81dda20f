//! From the text of a reference to the place that it names.

use percent_encoding::percent_decode_str;

use crate::grammar::Kind;
use crate::json::Json;
use crate::{SCHEMA_PREFIX, pointer};

/// How many other references one pointer may pass through on its way.
pub(crate) const MAX_INDIRECTIONS: usize = 8;

/// The pointer and the value that `reference` names, if that can be an object of this kind.
pub(super) fn locate<'a>(
    document: &'a Json,
    kind: Kind,
    reference: &str,
) -> Option<(String, &'a Json)> {
    let (pointer, value) = follow(document, reference)?;
    let fits = matches!((value, kind), (Json::Object(_), _) | (Json::Bool(_), Kind::Schema));
    // What holds all the schemas is not itself a schema, a response or anything else to refer to.
    let is_holder = matches!(&*pointer, "/components" | "/components/schemas" | "/definitions");
    (fits && !is_holder).then_some((pointer, value))
}

/// The pointer and the value that `reference` names, whatever that is.
pub(crate) fn follow<'a>(document: &'a Json, reference: &str) -> Option<(String, &'a Json)> {
    lookup(document, reference, &mut { MAX_INDIRECTIONS })
}

fn lookup<'a>(
    document: &'a Json,
    reference: &str,
    indirections_left: &mut usize,
) -> Option<(String, &'a Json)> {
    let written = reference.trim().strip_prefix('#').filter(|rest| rest.starts_with('/'))?;
    // Authors often leave out the escapes, of `%` and of a `/` in a name alike.
    descend(document, &percent_decode_str(written).decode_utf8_lossy(), indirections_left)
        .or_else(|| descend(document, written, indirections_left))
        .or_else(|| {
            let name = reference.strip_prefix(SCHEMA_PREFIX)?;
            descend(document, &pointer::join(["components", "schemas", name]), indirections_left)
        })
}

fn descend<'a>(
    document: &'a Json,
    path: &str,
    indirections_left: &mut usize,
) -> Option<(String, &'a Json)> {
    let (mut at, mut value) = (String::new(), document);
    for step in pointer::steps(path) {
        value = loop {
            match pointer::child(value, &step) {
                Some(child) => break child,
                None => {
                    *indirections_left = indirections_left.checked_sub(1)?;
                    (at, value) =
                        lookup(document, value.get("$ref")?.as_str()?, indirections_left)?;
                }
            }
        };
        pointer::push(&mut at, &step);
    }
    Some((at, value))
}

pub(super) fn is_remote(reference: &str) -> bool {
    !reference.starts_with('#') && reference.contains("://")
}

/// Whether a value of a discriminator's `mapping` is a component's name, rather than a reference.
pub(crate) fn is_bare_name(value: &str) -> bool {
    let is_file = [".json", ".yaml", ".yml"].iter().any(|end| value.ends_with(end));
    !is_file && !value.contains(['#', '/'])
}
