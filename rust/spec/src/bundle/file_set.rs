//! The files of one spec, each loaded once, for bundling.

use foldhash::{HashMap, HashSet};

use crate::files::{self, Files, MAX_FILES, ReadError};
use crate::json::{Json, Object, Text};
use crate::refs::{self, Declarations, Documents, Place, Unresolved};
use crate::{Error, Note, read};

struct File {
    address: String,
    value: Json,
    /// The pointer to each `$anchor`.
    anchors: HashMap<Text, String>,
}

pub(super) struct FileSet<'a> {
    source: &'a dyn Files,
    files: Vec<File>,
    numbers: HashMap<String, Result<usize, ReadError>>,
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

    /// The place that `reference` names, when it is written in the file `from`.
    pub fn find(&mut self, from: usize, reference: &str) -> Result<Place, ReadError> {
        refs::resolve(self, from, reference).map_err(|failure| match failure {
            Unresolved::File(cause) => cause,
            Unresolved::Step(step) => ReadError::Failed(format!("there is no {step:?} on its way")),
        })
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

    fn add(&mut self, address: &str, value: Json) -> usize {
        let Declarations { ids, anchors } = Declarations::of(&value);
        self.identifiers.extend(ids);
        self.files.push(File { address: address.to_owned(), value, anchors });
        self.files.len() - 1
    }
}

impl Documents for FileSet<'_> {
    type Error = ReadError;

    fn open(&mut self, from: usize, name: &str) -> Result<usize, ReadError> {
        let address = files::join(self.address(from), name);
        if let Some(known) = self.numbers.get(&address) {
            return known.clone();
        }
        if self.is_full() || files::is_url(name) && self.identifiers.contains(name) {
            return Err(ReadError::Failed("the schema with this $id has no such part".into()));
        }
        let number = self.source.read(&address).and_then(|content| {
            let parsed = read::decode(&content).and_then(|text| read::parse_part(&address, &text));
            let parsed = parsed.map_err(|error| ReadError::Failed(error.to_string()))?;
            let number = self.add(&address, parsed.value);
            Note::of_repeats(parsed.repeated).for_each(|note| self.note(number, note));
            Ok(number)
        });
        self.numbers.insert(address, number.clone());
        number
    }

    fn whole(&self, file: usize) -> Place {
        Place { file, pointer: Text::new(), value: self.files[file].value.clone() }
    }

    fn anchor(&self, file: usize, name: &str) -> Option<String> {
        self.files[file].anchors.get(name).cloned()
    }
}
