//! `$ref` resolution, and the numbered list of everything that a document refers to.

mod collect;
mod locate;
mod names;
mod resolve;
mod scopes;

use foldhash::HashMap;

use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::walk::{self, Path};
use crate::{Code, Note, SCHEMA_PREFIX, Version, pointer};

use collect::RefCollector;
pub(crate) use locate::is_bare_name;
pub(crate) use names::{Stems, first_free, is_legal_name, legal_name};
pub(crate) use resolve::{
    Declarations, Documents, Place, ROOT, Unresolved, lacks_slash, resolve, split,
};
pub(crate) use scopes::flatten;

/// A component schema, or anything else that a reference names.
pub(crate) struct Target {
    pub kind: Kind,
    /// Where it stands in the source.
    pub pointer: String,
    /// Its source.
    pub value: Json,
    /// For a schema, the reference by which the emended form knows it.
    pub reference: Text,
}

impl Target {
    /// A schema's key among the emended components.
    pub fn name(&self) -> &str {
        self.reference.strip_prefix(SCHEMA_PREFIX).unwrap_or_default()
    }
}

/// All targets of one document. The source's own component schemas come first, in order.
#[derive(Default)]
pub(crate) struct Targets {
    pub list: Vec<Target>,
    /// How many targets are the source's own component schemas.
    pub components: usize,
    /// For each kind, every spelling of a reference that leads somewhere.
    spellings: [HashMap<Text, usize>; Kind::COUNT],
    /// The references that lead nowhere.
    broken: Vec<Text>,
    /// Whether a schema declares an identifier or holds a dynamic reference.
    scoped: bool,
}

impl Targets {
    /// Finds the targets of `root`, after making every reference in it a plain pointer.
    pub fn resolve(root: &mut Object, version: Version, notes: &mut Vec<Note>) -> Self {
        let mut targets = Self::gather(root, version);
        if (targets.scoped || !targets.broken.is_empty())
            && let Some(flattened) = scopes::flatten(root, notes)
        {
            *root = flattened;
            targets = Self::gather(root, version);
        }
        names::assign(&mut targets, notes);
        targets
    }

    /// The number of the target that `reference` names, in the source or in the emended form.
    #[inline]
    pub fn find(&self, kind: Kind, reference: &str) -> Option<usize> {
        self.spellings[kind as usize].get(reference).copied()
    }

    /// The number of the schema that a value of a discriminator's `mapping` names.
    pub fn find_mapped(&self, value: &str) -> Option<usize> {
        self.find(Kind::Schema, value)
            .or_else(|| self.find(Kind::Schema, &component_reference(value)))
    }

    fn gather(root: &Object, version: Version) -> Self {
        let mut targets = Self::default();
        let schemas = version.schemas().iter().try_fold(root, |holder, step| holder.object(step));
        for (name, schema) in schemas.into_iter().flatten() {
            let at = pointer::join(version.schemas().iter().copied().chain([&**name]));
            let number = targets.add(Kind::Schema, at, schema);
            if version == Version::V2_0 {
                let reference = Text::from(component_reference(name));
                targets.spellings[Kind::Schema as usize].insert(reference.clone(), number);
                targets.list[number].reference = reference;
            }
        }
        targets.components = targets.list.len();

        // A target may lie where the walk does not go, so each new one is scanned for references
        // too.
        let document = Json::from(root.clone());
        let mut unseen = vec![(Kind::root(version), document.clone())];
        while !unseen.is_empty() {
            let mut collector = RefCollector::new(&targets);
            for (kind, value) in unseen.drain(..) {
                walk::node(&mut collector, kind, &value, &Path::Pointer(""));
            }
            let (references, scoped) = collector.finish();
            targets.scoped |= scoped;
            for (kind, reference) in references {
                let Some((pointer, value)) = locate::locate(&document, kind, &reference) else {
                    targets.broken.push(reference);
                    continue;
                };
                let number = targets.find(kind, &format!("#{pointer}")).unwrap_or_else(|| {
                    unseen.push((kind, value.clone()));
                    targets.add(kind, pointer, &value)
                });
                targets.spellings[kind as usize].insert(reference, number);
            }
        }
        targets
    }

    fn add(&mut self, kind: Kind, pointer: String, value: &Json) -> usize {
        let number = self.list.len();
        let reference = Text::from(["#", &pointer].concat());
        self.spellings[kind as usize].insert(reference.clone(), number);
        self.list.push(Target { kind, pointer, value: value.clone(), reference });
        number
    }
}

fn component_reference(name: &str) -> String {
    format!("#{}", pointer::join(["components", "schemas", name]))
}

/// Puts `schemas` at the end of `steps`, unless there are none and there was no place for them.
pub(crate) fn set_schemas(holder: &mut Object, steps: &[&str], schemas: Object) {
    let Some((step, rest)) = steps.split_first() else { return *holder = schemas };
    if !schemas.is_empty() && holder.object(step).is_none() {
        holder.insert(*step, Object::new());
    }
    if let Some(inner) = holder.object_mut(step) {
        set_schemas(inner, rest, schemas);
    }
}

/// The code for dropping `reference`, which leads nowhere.
pub(crate) fn loss(reference: &str) -> Code {
    if locate::is_remote(reference) { Code::RemoteRef } else { Code::DanglingRef }
}
