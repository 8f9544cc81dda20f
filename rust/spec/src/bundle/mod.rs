//! Bundles a multi-file spec into one document.
//!
//! Schemas from other files join the components. Other referable objects wait in a temporary
//! member of the root, from where emending inlines them like any local target. Where the standard
//! has no reference but authors write one, as for a whole map or a description, it is inlined here.

mod file_set;
mod origins;
mod placement;

use foldhash::HashMap;

use crate::files::{Files, NoFiles, ReadError};
use crate::grammar::{Holds, Kind};
use crate::json::{Json, MAX_DEPTH, Object, Size, Text};
use crate::refs::Place;
use crate::walk::Path;
use crate::{Code, Error, Note, Version, object};
use file_set::FileSet;
use placement::Placement;

pub(crate) use origins::Origins;
pub(crate) use placement::PENDING_KEY;

/// How much may be inlined where the standard has no references.
pub(crate) const INLINED_MEGABYTES: usize = 64;
/// How many references in a row are followed inside data, whose structure nothing is known about.
const MAX_HOPS: u8 = 4;

/// A document that refers to no other, unless that could not be read.
pub(crate) struct Bundle {
    pub root: Object,
    pub origins: Origins,
    /// Why the references that still name a file, as they are written, lead nowhere.
    pub unread: HashMap<String, ReadError>,
    pub notes: Vec<Note>,
}

impl From<Object> for Bundle {
    fn from(root: Object) -> Self {
        let (origins, unread, notes) = Default::default();
        Self { root, origins, unread, notes }
    }
}

pub(crate) fn bundle(root: Object, version: Version, files: &dyn Files) -> Result<Bundle, Error> {
    let mut bundler = Bundler::new(root.clone(), version, files);
    let mut root = Json::from(root);
    bundler.value(&mut root, Role::Held(Holds::One(Kind::root(version))), 0, &Path::Pointer(""))?;
    while let Some((number, kind, mut place)) = bundler.placement.next_unfilled() {
        let at = Path::Pointer(&place.pointer);
        bundler.value(&mut place.value, Role::Held(Holds::One(kind)), place.file, &at)?;
        bundler.placement.fill(number, place.value);
    }
    let Bundler { file_set, placement, unread, .. } = bundler;
    let mut root = root.as_object().cloned().unwrap_or_default();
    let origins = placement.move_into(&mut root, &file_set);
    Ok(Bundle { root, origins, unread, notes: file_set.finish()? })
}

/// Bundles `value` as the `kind` that a reference takes it for, which may not be what it stands as.
///
/// What it has from the files that could be read is in it already.
pub(crate) fn as_target(value: &mut Json, kind: Kind, version: Version) -> Result<(), Error> {
    if !refers_outside(value) {
        return Ok(());
    }
    let role = Role::Held(Holds::One(kind));
    Bundler::new(Object::new(), version, &NoFiles).value(value, role, 0, &Path::Pointer(""))
}

/// Whether a `$ref` anywhere in `value` names another file.
pub(crate) fn refers_outside(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(refers_outside),
        Json::Object(object) => {
            object.string("$ref").is_some_and(|it| !it.starts_with('#'))
                || object.values().any(refers_outside)
        }
        _ => false,
    }
}

/// What a value is expected to be, which decides what a `$ref` in it means.
#[derive(Clone, Copy)]
enum Role {
    Held(Holds),
    /// Data that may be put together from files. A failure is noted unless this is an extension.
    Data {
        hops: u8,
        is_extension: bool,
    },
    /// An example or an `enum`: it may be a file as a whole, but what it holds is literal.
    Sample,
    Literal,
}

impl Role {
    fn of_member(self, key: &str) -> Role {
        let kind = match self {
            Role::Held(Holds::One(kind) | Holds::OneOrList(kind)) => kind,
            Role::Held(Holds::Map(kind)) => return Role::Held(Holds::One(kind)),
            Role::Data { .. } => return self,
            _ => return Role::Literal,
        };
        match (kind.field(key), key) {
            // `Placement` lists the named schemas, and they are bundled from that list.
            (Some(_), "schemas") if kind == Kind::Components => Role::Literal,
            (Some(_), "definitions") if kind == Kind::Swagger => Role::Literal,
            (Some(holds), _) => Role::Held(holds),
            (None, "example" | "examples" | "value" | "dataValue" | "enum") => Role::Sample,
            (None, "const" | "default") => Role::Literal,
            (None, _) => Role::Data { hops: MAX_HOPS, is_extension: key.starts_with("x-") },
        }
    }

    fn of_item(self) -> Role {
        match self {
            Role::Held(Holds::List(kind) | Holds::OneOrList(kind)) => Role::Held(Holds::One(kind)),
            Role::Data { .. } => self,
            _ => Role::Literal,
        }
    }

    fn kind(self) -> Option<Kind> {
        match self {
            Role::Held(Holds::One(kind) | Holds::OneOrList(kind)) => Some(kind),
            _ => None,
        }
    }
}

struct Bundler<'a> {
    file_set: FileSet<'a>,
    placement: Placement,
    /// The places that are being inlined, outermost first.
    inside: Vec<(usize, Text)>,
    unread: HashMap<String, ReadError>,
    inlined: usize,
    depth: usize,
}

impl<'a> Bundler<'a> {
    fn new(root: Object, version: Version, files: &'a dyn Files) -> Self {
        let mut file_set = FileSet::new(root, files);
        let placement = Placement::new(version, &mut file_set);
        let (inside, unread) = Default::default();
        Self { file_set, placement, inside, unread, inlined: 0, depth: 0 }
    }

    /// Rewrites `value`, which stands at `at` in the file with this number.
    fn value(&mut self, value: &mut Json, role: Role, file: usize, at: &Path) -> Result<(), Error> {
        if matches!(role, Role::Literal) {
            return Ok(());
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH + 1 {
            return Err(Error::TooDeep);
        }
        match value {
            Json::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(item, role.of_item(), file, &Path::Index(at, index))?;
                }
            }
            Json::Object(object) => {
                for (key, member) in object.iter_mut() {
                    self.value(member, role.of_member(key), file, &Path::Key(at, key))?;
                }
                if role.kind() == Some(Kind::Discriminator) {
                    self.mapping(object, file, at);
                }
                match (role.kind().filter(|kind| kind.is_referable()), object.get_mut("$ref")) {
                    (Some(kind), Some(Json::String(written))) => {
                        self.rewrite_ref(written, kind, file, at)
                    }
                    (None, Some(Json::String(written))) => {
                        let written = written.clone();
                        self.inline(value, &written, role, file, at)?;
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        self.depth -= 1;
        Ok(())
    }

    /// Points a reference at where its target will be. If there is none, emending drops it.
    fn rewrite_ref(&mut self, written: &mut Text, kind: Kind, file: usize, at: &Path) {
        if file == 0 && written.starts_with('#') {
            return;
        }
        match self.file_set.find(file, written) {
            Ok(place) => *written = self.placement.reference(kind, place, &self.file_set),
            // Bundlers that concatenate files let `#/...` in any file refer to the root file.
            Err(_) if written.starts_with("#/") && self.file_set.find(0, written).is_ok() => {
                self.file_set.note(file, Note::new(Code::RefRebased, at.pointer(), written));
            }
            Err(cause) => _ = self.unread.insert(written.to_string(), cause),
        }
    }

    fn mapping(&mut self, discriminator: &mut Object, file: usize, at: &Path) {
        for (key, value) in discriminator.iter_mut() {
            let values = match (&**key, value) {
                ("mapping", Json::Object(mapping)) => mapping.iter_mut().map(|it| it.1).collect(),
                ("defaultMapping", value) => vec![value],
                _ => continue,
            };
            for value in values {
                if let Json::String(written) = value
                    && !crate::refs::is_bare_name(written)
                {
                    self.rewrite_ref(written, Kind::Schema, file, at);
                }
            }
        }
    }

    fn inline(
        &mut self,
        value: &mut Json,
        written: &str,
        role: Role,
        file: usize,
        at: &Path,
    ) -> Result<(), Error> {
        let (inner, is_noted) = match role {
            _ if file == 0 && written.starts_with('#') => return Ok(()),
            Role::Data { hops: 0, .. } => return Ok(()),
            Role::Data { hops, is_extension } => {
                (Role::Data { hops: hops - 1, is_extension }, !is_extension)
            }
            Role::Held(_) => (role, true),
            Role::Sample | Role::Literal => (Role::Literal, false),
        };
        let (code, detail) = match self.file_set.find(file, written) {
            Ok(place) if self.inside.contains(&place.key()) => (Code::RefCycle, written.into()),
            Ok(place) => return self.inline_target(value, place, inner),
            Err(cause) => (cause.code(), cause.explain(written)),
        };
        if !is_noted && code != Code::HiddenRef {
            return Ok(());
        }
        self.file_set.note(file, Note::new(code, at.pointer(), &detail));
        match (role, at) {
            // An empty requirement would allow anonymous access, while nothing meets this one.
            (Role::Data { .. }, Path::Index(Path::Key(_, "security"), _)) => {
                *value = object! { written => Vec::<Json>::new() }.into();
            }
            (Role::Data { .. }, Path::Key(_, "security")) => {
                *value = vec![Json::from(object! { written => Vec::<Json>::new() })].into();
            }
            (Role::Data { .. }, Path::Key(_, "description" | "summary")) => *value = "".into(),
            _ => _ = value.as_object_mut().map(|object| object.remove("$ref")),
        }
        Ok(())
    }

    /// Replaces a reference by its target. Fields beside the `$ref` override the target's.
    fn inline_target(
        &mut self,
        reference: &mut Json,
        mut place: Place,
        role: Role,
    ) -> Result<(), Error> {
        self.inlined += Size::of(&place.value).bytes;
        if self.inlined > INLINED_MEGABYTES << 20 {
            return Err(Error::TooLarge { megabytes: INLINED_MEGABYTES });
        }
        self.inside.push(place.key());
        self.value(&mut place.value, role, place.file, &Path::Pointer(&place.pointer))?;
        self.inside.pop();
        if let (Json::Object(target), Json::Object(beside)) = (&mut place.value, &*reference) {
            target.extend(beside.iter().filter(|(key, _)| key != "$ref").cloned());
        }
        *reference = place.value;
        Ok(())
    }
}
