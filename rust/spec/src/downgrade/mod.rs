//! From the emended form to OpenAPI 3.0 or Swagger 2.0.
//!
//! Nothing is lost silently: what the older version cannot say moves into an extension, with a
//! note. A schema may come to accept more values, but never fewer, and security requirements
//! stay as they are.

mod loosened;
mod mutual_tls;
mod schema;
mod swagger;

use crate::grammar::{Holds, Kind};
use crate::json::{Json, Object};
use crate::to_extensions::ToExtensions;
use crate::upgrade::WEBHOOKS;
use crate::walk::{self, Edit, Path, Visitor};
use crate::{Code, Document, Error, Note, Version, notes, object};
use loosened::Loosened;

const TO_EXTENSIONS: ToExtensions =
    ToExtensions { from: Version::V3_1, to: Version::V3_0, prefix: "x-" };

/// The versions that an emended document can be rewritten in.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the variants are version numbers")]
pub enum DowngradeTarget {
    V3_0,
    V2_0,
}

/// Rewrites the root of an emended [`Document`]. The notes point into that, and not into its
/// source.
pub fn downgrade(mut root: Object, to: DowngradeTarget) -> Result<Document, Error> {
    let version = if to == DowngradeTarget::V3_0 { Version::V3_0 } else { Version::V2_0 };
    let mut site = Site { version, notes: Vec::new() };
    if to == DowngradeTarget::V2_0 {
        swagger::drop_unused_components(&mut root, &mut site);
    }
    let loosened = Loosened::among(&root);
    let mut downgrader = Downgrader { site, loosened: &loosened };
    if let Edit::Replace(Json::Object(edited)) =
        downgrader.visit(Kind::Document, &root, &Path::Pointer(""))
    {
        root = edited;
    }
    let mut site = downgrader.site;
    if to == DowngradeTarget::V2_0 {
        root = swagger::reshape(root, &mut site)?;
    }
    if !root.is_readable() {
        return Err(Error::TooDeep);
    }
    notes::sort(&mut site.notes);
    Ok(Document { root, notes: site.notes })
}

/// The version that is being written, and the notes so far.
struct Site {
    version: Version,
    notes: Vec<Note>,
}

impl Site {
    fn note(&mut self, code: Code, at: &Path, detail: &str) {
        self.notes.push(Note::new(code, at.pointer(), detail));
    }

    /// Moves every field of `object` that the version `to` lacks into an extension.
    fn move_to_extensions(&mut self, kind: Kind, object: &mut Object, to: Version, at: &Path) {
        ToExtensions { to, ..TO_EXTENSIONS }
            .run(kind, object, at, &mut |field, at| self.note(Code::FieldParked, at, field));
    }

    /// Moves one field into an extension, if it is there.
    fn move_to_extension(&mut self, object: &mut Object, field: &str, code: Code, at: &Path) {
        if TO_EXTENSIONS.field(object, field) {
            self.note(code, at, field);
        }
    }

    /// Moves a field that holds operations into an extension from which `convert` restores it.
    fn move_to_reversible_extension(
        &mut self,
        object: &mut Object,
        field: &str,
        extension: &str,
        at: &Path,
    ) {
        if object.contains(field) {
            object.rename(field, extension);
            self.note(Code::FieldParked, at, &format!("{field}, as {extension}"));
        }
    }
}

/// Does all that 3.0 needs, and for 2.0 all but the change of shape.
struct Downgrader<'a> {
    site: Site,
    loosened: &'a Loosened,
}

impl Visitor for Downgrader<'_> {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        let mut object = walk::children(self, kind, node, at).unwrap_or_else(|| node.clone());
        self.expand_boolean_schemas(kind, &mut object, at);
        if matches!(kind, Kind::Document | Kind::Operation) {
            ["tags", "security"].iter().for_each(|list| remove_repeats(&mut object, list));
        }
        let site = &mut self.site;
        match kind {
            Kind::Schema => schema::rewrite(&mut object, node, self.loosened, site, at),
            Kind::Operation if !object.contains("responses") => {
                object
                    .insert("responses", object! { "default" => object! { "description" => "" } });
            }
            Kind::Parameter if object.string("in") == Some("path") => {
                _ = object.insert("required", true)
            }
            Kind::SecurityScheme => mutual_tls::placeholder(&mut object, site, at),
            Kind::Components => site.move_to_extensions(kind, &mut object, Version::V3_0, at),
            Kind::Document => {
                object.insert("openapi", "3.0.3");
                site.move_to_reversible_extension(&mut object, "webhooks", WEBHOOKS, at);
                if !object.contains("paths") {
                    object.insert("paths", Object::new());
                }
                // Swagger's root is another kind of object, but it too lacks what 3.0's lacks.
                site.move_to_extensions(kind, &mut object, Version::V3_0, at);
            }
            _ => {}
        }
        Edit::between(node, object)
    }

    fn fork(&self) -> Self {
        Self { site: Site { notes: Vec::new(), ..self.site }, ..*self }
    }

    fn join(&mut self, fork: Self) {
        self.site.notes.extend(fork.site.notes);
    }
}

impl Downgrader<'_> {
    /// Replaces the schemas `true` and `false`, which the walker does not visit.
    fn expand_boolean_schemas(&mut self, kind: Kind, object: &mut Object, at: &Path) {
        for (key, value) in &object.clone() {
            let is_flag = |value: &Json| value.as_bool().is_some();
            let holds_flag = match (kind.field(key), value) {
                _ if key == "additionalProperties" => false,
                (Some(Holds::Map(Kind::Schema)), Json::Object(map)) => map.values().any(is_flag),
                (Some(Holds::List(Kind::Schema)), Json::Array(list)) => list.iter().any(is_flag),
                (Some(Holds::One(Kind::Schema) | Holds::OneOrList(Kind::Schema)), _) => {
                    is_flag(value)
                }
                _ => false,
            };
            let Some(value) = holds_flag.then(|| object.get_mut(key)).flatten() else { continue };
            let at = &Path::Key(at, key);
            let mut spell = |value: &mut Json, at: &Path| match value {
                Json::Bool(true) => *value = Object::new().into(),
                Json::Bool(false) => *value = schema::nothing(&mut self.site, at).into(),
                _ => {}
            };
            match value {
                Json::Object(map) => {
                    map.iter_mut().for_each(|(key, it)| spell(it, &Path::Key(at, key)))
                }
                Json::Array(list) => {
                    list.iter_mut()
                        .enumerate()
                        .for_each(|(index, it)| spell(it, &Path::Index(at, index)));
                }
                _ => spell(value, at),
            }
        }
    }
}

/// Older versions forbid a list to hold an item twice.
fn remove_repeats(object: &mut Object, list: &str) {
    let (items, mut seen) = (object.items(list), foldhash::HashSet::default());
    if items.len() > 1 {
        let distinct = Vec::from_iter(items.iter().filter(|&it| seen.insert(it)).cloned());
        if distinct.len() < items.len() {
            object.insert(list, distinct);
        }
    }
}

#[cfg(test)]
mod tests;
