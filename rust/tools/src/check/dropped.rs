//! The keywords that a tool's source has and its checks lack, or read as they were meant.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::pointer;

use super::compile;
use super::wording::shown;
use crate::schema::{DROPPED, Holds, REPAIRED, Repair, holds};

/// A keyword that is not enforced as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Dropped {
    /// `pattern-dropped`, `keyword-dropped`, or the name of a repair such as `enum-on-array`.
    pub code: &'static str,
    /// A JSON Pointer to its schema, within the input schema.
    pub pointer: String,
    /// Which keyword, and what it held.
    pub message: String,
}

pub(super) fn list(root: &Json) -> Vec<Dropped> {
    let mut dropped = Vec::new();
    visit(root, "", &mut dropped);
    dropped
}

fn visit(schema: &Json, at: &str, dropped: &mut Vec<Dropped>) {
    let Json::Object(schema) = schema else { return };
    let keys = schema.object("patternProperties").into_iter().flat_map(Object::keys);
    let patterns = schema.string("pattern").into_iter().chain(keys.map(|key| key.as_str()));
    // These parse, but the engine refuses them: as too large, or for an unknown class.
    let refused = patterns.filter(|pattern| compile::matches(pattern, "").is_none());
    let invalid = schema.object(DROPPED).cloned().unwrap_or_default();
    for (keyword, value) in
        invalid.into_iter().chain(refused.map(|it| ("pattern".into(), it.into())))
    {
        let (code, what) = match keyword.starts_with("pattern") {
            true => ("pattern-dropped", "a pattern that cannot be compiled".to_owned()),
            false => ("keyword-dropped", format!("`{keyword}`, which cannot hold this")),
        };
        let message = format!("dropped {what}: {}", shown(&value));
        dropped.push(Dropped { code, pointer: at.to_owned(), message });
    }
    for repair in Repair::ALL {
        let code = repair.code();
        let message = schema.object(REPAIRED).and_then(|repairs| repairs.string(code));
        dropped.extend(message.map(|it| Dropped {
            code,
            pointer: at.to_owned(),
            message: it.into(),
        }));
    }

    for (keyword, value) in schema {
        let mut below = |step: Option<&str>, schema| {
            let steps = pointer::join([keyword.as_str()].into_iter().chain(step));
            visit(schema, &[at, &steps].concat(), dropped);
        };
        match (holds(keyword), value) {
            (Some(Holds::NamedSchemas), Json::Object(named)) => {
                named.iter().for_each(|(name, schema)| below(Some(name), schema));
            }
            (Some(Holds::Schemas), Json::Array(list)) => {
                list.iter().enumerate().for_each(|(at, it)| below(Some(&at.to_string()), it));
            }
            (Some(Holds::Schemas), one) => below(None, one),
            _ => {}
        }
    }
}
