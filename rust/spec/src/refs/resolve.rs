//! The one `$ref` resolver, shared by the bundler, the emender and the validator.
//!
//! A fragment is a JSON Pointer or an anchor. As other tools do, it also takes a pointer that
//! passes through another `$ref`, or that lacks its escapes or, in another file, its first `/`.

use std::borrow::Cow;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::{Json, Text};
use crate::walk::Path;
use crate::{SCHEMA_PREFIX, pointer};

/// The number of the spec's own file.
pub(crate) const ROOT: usize = 0;

/// How many other references one pointer may pass through on its way.
const MAX_INDIRECTIONS: usize = 8;

/// A value, its file and its pointer.
#[derive(Clone)]
pub(crate) struct Place {
    pub file: usize,
    pub pointer: Text,
    pub value: Json,
}

impl Place {
    pub fn key(&self) -> (usize, Text) {
        (self.file, self.pointer.clone())
    }

    pub fn child(&self, step: &str) -> Option<Self> {
        let value = pointer::child(&self.value, step)?.clone();
        let pointer = Path::Key(&self.path(), step).text();
        Some(Self { file: self.file, pointer, value })
    }

    pub fn path(&self) -> Path<'_> {
        Path::Pointer(&self.pointer)
    }
}

/// The numbered files that references may lead into.
pub(crate) trait Documents {
    /// Why a file cannot be opened.
    type Error;

    /// The number of the file that `name` means in the file `from`, which is loaded if need be.
    fn open(&mut self, from: usize, name: &str) -> Result<usize, Self::Error>;

    /// The root of an open file.
    fn whole(&self, file: usize) -> Place;

    /// The pointer to an anchor of an open file.
    fn anchor(&self, file: usize, name: &str) -> Option<String>;
}

/// Why a reference has no target.
pub(crate) enum Unresolved<E> {
    File(E),
    /// This step of its pointer does not exist.
    Step(String),
}

type Resolved<D> = Result<Place, Unresolved<<D as Documents>::Error>>;

/// The target of `reference`, which is written in the file `from`.
///
/// The root file's references to its own anchors depend on `$id`, and are left to `scopes`.
pub(crate) fn resolve<D: Documents>(files: &mut D, from: usize, reference: &str) -> Resolved<D> {
    match split(reference.trim()) {
        ("", fragment) if from == ROOT && is_anchor(fragment) => {
            Err(Unresolved::Step(fragment.into()))
        }
        _ => follow(files, from, reference, &mut { MAX_INDIRECTIONS }),
    }
}

fn follow<D: Documents>(
    files: &mut D,
    from: usize,
    reference: &str,
    indirections_left: &mut usize,
) -> Resolved<D> {
    let reference = reference.trim();
    let (name, written) = split(reference);
    let file =
        if name.is_empty() { from } else { files.open(from, name).map_err(Unresolved::File)? };
    let is_local_to_root = name.is_empty() && file == ROOT;
    let decoded = match written.contains('%') {
        true => percent_decode_str(written).decode_utf8_lossy(),
        false => written.into(),
    };
    let anchored = is_anchor(&decoded).then(|| files.anchor(file, &decoded)).flatten();
    let path: Cow<str> = match anchored {
        Some(pointer) => pointer.into(),
        None if is_local_to_root && is_anchor(written) => {
            return Err(Unresolved::Step(written.into()));
        }
        None if is_anchor(&decoded) => format!("/{decoded}").into(),
        None if decoded == "/" && !is_local_to_root => "".into(),
        None => decoded,
    };
    descend(files, file, &path, indirections_left).or_else(|failure| {
        // Authors often leave out the escapes, of `%` and of a `/` in a schema's name alike.
        let undecoded = (written.starts_with('/') && written != path).then(|| written.to_owned());
        let schema = reference[name.len()..].strip_prefix(SCHEMA_PREFIX);
        let schema = schema.map(|name| pointer::join(["components", "schemas", name]));
        let mut others = undecoded.into_iter().chain(schema).filter(|other| *other != path);
        others.find_map(|path| descend(files, file, &path, indirections_left).ok()).ok_or(failure)
    })
}

fn descend<D: Documents>(
    files: &mut D,
    file: usize,
    path: &str,
    indirections_left: &mut usize,
) -> Resolved<D> {
    let (mut start, mut steps) = (files.whole(file), pointer::steps(path).peekable());
    loop {
        // Only the last value is cloned, since cloning an array on the way would copy it.
        let (mut at, mut value) = (start.pointer.to_string(), &start.value);
        while let Some(step) = steps.peek()
            && let Some(child) = pointer::child(value, step)
        {
            pointer::push(&mut at, step);
            value = child;
            steps.next();
        }
        let Some(missing) = steps.peek() else {
            return Ok(Place { file: start.file, pointer: at.into(), value: value.clone() });
        };
        match value.get("$ref").and_then(Json::as_str) {
            Some(next) if *indirections_left > 0 => {
                *indirections_left -= 1;
                start = follow(files, start.file, next, indirections_left)?;
            }
            _ => return Err(Unresolved::Step(missing.to_string())),
        }
    }
}

/// The parts of a reference before and after its `#`.
pub(crate) fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

pub(super) fn is_anchor(fragment: &str) -> bool {
    !fragment.is_empty() && !fragment.starts_with('/')
}

/// Whether `reference` reached `target` only by being read as a pointer without its first `/`.
pub(crate) fn lacks_slash(reference: &str, target: &Place) -> bool {
    if reference.starts_with("#/") {
        return false;
    }
    let fragment = percent_decode_str(split(reference.trim()).1).decode_utf8_lossy();
    let declares = |keyword| {
        let name = target.value.get(keyword).and_then(Json::as_str);
        name.is_some_and(|name| name.rsplit('#').next() == Some(&*fragment))
    };
    is_anchor(&fragment) && !["$anchor", "$dynamicAnchor", "$id"].into_iter().any(declares)
}

/// The identifiers that one file declares. What the file holds is not known yet, so all count.
#[derive(Default)]
pub(crate) struct Declarations {
    /// Every `$id`.
    pub ids: Vec<Text>,
    /// The pointer to the first declaration of each anchor.
    pub anchors: HashMap<Text, String>,
}

impl Declarations {
    pub fn of(file: &Json) -> Self {
        let mut found = Self::default();
        found.scan(file, &Path::Pointer(""));
        found
    }

    fn scan(&mut self, value: &Json, at: &Path) {
        for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
            self.scan(item, &Path::Index(at, index));
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            match (&**key, member) {
                ("$id", Json::String(id)) => self.ids.push(id.clone()),
                ("$anchor" | "$dynamicAnchor", Json::String(name)) => {
                    self.anchors.entry(name.clone()).or_insert_with(|| at.pointer());
                }
                _ => self.scan(member, &Path::Key(at, key)),
            }
        }
    }
}
