//! The files of one spec, each read once, and the places in them that references name.

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;

use crate::files::{self, Files, MAX_FILES, Unread};
use crate::json::{Json, Object, Text};
use crate::refs::MAX_INDIRECTIONS;
use crate::walk::Path;
use crate::{Error, Note, pointer, read};

/// A value, and where it stands.
#[derive(Clone)]
pub(super) struct Place {
    /// The spec's own file has the number 0.
    pub file: usize,
    pub pointer: String,
    pub value: Json,
}

impl Place {
    pub fn key(&self) -> (usize, String) {
        (self.file, self.pointer.clone())
    }

    pub fn child(&self, step: &str) -> Option<Place> {
        let value = pointer::child(&self.value, step)?.clone();
        let mut pointer = self.pointer.clone();
        pointer::push(&mut pointer, step);
        Some(Place { file: self.file, pointer, value })
    }
}

struct File {
    address: String,
    value: Json,
    /// The pointer to each `$anchor`.
    anchors: HashMap<Text, String>,
}

pub(super) struct FileSet<'a> {
    source: &'a dyn Files,
    files: Vec<File>,
    numbers: HashMap<String, Result<usize, Unread>>,
    /// Every `$id` so far. These name schemas that are here already, however much like files they
    /// look.
    identifiers: HashSet<Text>,
    notes: Vec<Note>,
}

impl<'a> FileSet<'a> {
    pub fn new(root: Object, source: &'a dyn Files) -> Self {
        let own = [Some(source.address()), root.string("$self")].into_iter().flatten();
        let numbers = own.map(|address| (address.to_owned(), Ok(0))).collect();
        let (files, identifiers, notes) = Default::default();
        let mut file_set = Self { source, files, numbers, identifiers, notes };
        file_set.add(source.address(), root.into());
        file_set
    }

    pub fn address(&self, file: usize) -> &str {
        &self.files[file].address
    }

    pub fn top(&self, file: usize) -> Place {
        Place { file, pointer: String::new(), value: self.files[file].value.clone() }
    }

    /// The place that `reference` names, when it is written in the file `from`.
    pub fn find(&mut self, from: usize, reference: &str) -> Result<Place, Unread> {
        self.follow(from, reference, &mut { MAX_INDIRECTIONS })
    }

    /// Keeps a note whose pointer leads into `file`.
    pub fn note(&mut self, file: usize, note: Note) {
        self.notes.push(Note { file: (file > 0).then(|| self.address(file).to_owned()), ..note });
    }

    pub fn finish(self) -> Result<Vec<Note>, Error> {
        if self.is_full() { Err(Error::TooManyFiles(MAX_FILES)) } else { Ok(self.notes) }
    }

    fn is_full(&self) -> bool {
        self.numbers.len() > MAX_FILES
    }

    fn follow(
        &mut self,
        from: usize,
        reference: &str,
        indirections_left: &mut usize,
    ) -> Result<Place, Unread> {
        let reference = reference.trim();
        let (name, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let file = if name.is_empty() { from } else { self.open(from, name)? };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let path = match self.files[file].anchors.get(&*fragment) {
            Some(anchored) => anchored.clone(),
            None if fragment.is_empty() || fragment == "/" => String::new(),
            None => format!("/{}", fragment.strip_prefix('/').unwrap_or(&fragment)),
        };
        let mut place = self.top(file);
        for step in pointer::steps(&path) {
            place = loop {
                match (place.child(&step), place.value.get("$ref").and_then(Json::as_str)) {
                    (Some(child), _) => break child,
                    (None, Some(onward)) if *indirections_left > 0 => {
                        *indirections_left -= 1;
                        place = self.follow(place.file, onward, indirections_left)?;
                    }
                    _ => return Err(Unread::Failed(format!("there is no {step:?} on its way"))),
                }
            };
        }
        Ok(place)
    }

    fn open(&mut self, from: usize, name: &str) -> Result<usize, Unread> {
        let address = files::join(self.address(from), name);
        if let Some(known) = self.numbers.get(&address) {
            return known.clone();
        }
        if self.is_full() || files::is_url(name) && self.identifiers.contains(name) {
            return Err(Unread::Failed("the schema with this $id has no such part".into()));
        }
        let number = self.source.read(&address).and_then(|content| {
            let parsed = read::decode(&content).and_then(|text| read::parse_part(&address, &text));
            let parsed = parsed.map_err(|error| Unread::Failed(error.to_string()))?;
            let number = self.add(&address, parsed.value);
            Note::of_repeats(parsed.repeated).for_each(|note| self.note(number, note));
            Ok(number)
        });
        self.numbers.insert(address, number.clone());
        number
    }

    fn add(&mut self, address: &str, value: Json) -> usize {
        let mut anchors = HashMap::default();
        declarations(&value, &Path::Pointer(""), &mut |keyword, name, at| match keyword {
            "$id" => _ = self.identifiers.insert(name.clone()),
            _ => _ = anchors.entry(name.clone()).or_insert_with(|| at.pointer()),
        });
        self.files.push(File { address: address.to_owned(), value, anchors });
        self.files.len() - 1
    }
}

/// Reports every `$id` and anchor. What kind of thing a file holds is not known yet, so all count.
fn declarations(value: &Json, at: &Path, found: &mut impl FnMut(&str, &Text, &Path)) {
    for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
        declarations(item, &Path::Index(at, index), found);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        match (&**key, member) {
            ("$id" | "$anchor" | "$dynamicAnchor", Json::String(name)) => found(key, name, at),
            _ => declarations(member, &Path::Key(at, key), found),
        }
    }
}
