//! Resolves references within one bundled document, for the emender.

use super::resolve::{Documents, Place, ROOT, resolve};
use crate::grammar::Kind;
use crate::json::{Json, Text};

/// A document whose anchors are left to `scopes`, and that has no other files.
struct Bundled<'a>(&'a Json);

impl Documents for Bundled<'_> {
    type Error = ();

    fn open(&mut self, _: usize, _: &str) -> Result<usize, ()> {
        Err(())
    }

    fn whole(&self, file: usize) -> Place {
        Place { file, pointer: Text::new(), value: self.0.clone() }
    }

    fn anchor(&self, _: usize, _: &str) -> Option<String> {
        None
    }
}

/// The pointer and the value that `reference` names, if that can be an object of this kind.
pub(super) fn locate(document: &Json, kind: Kind, reference: &str) -> Option<(String, Json)> {
    let Place { pointer, value, .. } = resolve(&mut Bundled(document), ROOT, reference).ok()?;
    let fits = matches!((&value, kind), (Json::Object(_), _) | (Json::Bool(_), Kind::Schema));
    // What holds all the schemas is not itself a schema, a response or anything else to refer to.
    let is_holder =
        matches!(&*pointer, "" | "/components" | "/components/schemas" | "/definitions");
    (fits && !is_holder).then(|| (pointer.to_string(), value))
}

pub(super) fn is_remote(reference: &str) -> bool {
    !reference.starts_with('#') && reference.contains("://")
}

/// Whether a value of a discriminator's `mapping` is a component's name, rather than a reference.
pub(crate) fn is_bare_name(value: &str) -> bool {
    let is_file = [".json", ".yaml", ".yml"].iter().any(|end| value.ends_with(end));
    !is_file && !value.contains(['#', '/'])
}
