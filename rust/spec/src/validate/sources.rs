//! The files of one spec, read as references reach them. They are never bundled, so every problem
//! keeps its own file and line.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{Fault, Problem, position};
use crate::files::{self, Files, ReadError};
use crate::json::{Json, Text};
use crate::read::{self, Parsed, Syntax};
use crate::refs::{Declarations, Documents, Place, ROOT, Unresolved};
use crate::walk::Path;
use crate::{pointer, refs};

/// How many references in a row are followed.
pub(super) const MAX_HOPS: usize = 32;

/// How many errors are listed, and how many warnings. YAML aliases can multiply one into millions.
const MAX_LISTED: usize = 50_000;
/// How long their pointers may be together, for each severity.
const POINTER_BYTES: usize = 32 << 20;

/// Why a reference has no target.
#[derive(Clone)]
pub(super) enum BrokenRef {
    /// This file lacks it.
    Dangling(usize),
    /// Its file is missing, or may not be read.
    Unreadable(ReadError),
    /// Its file is unparsable, which is reported there.
    Unparsable,
}

struct File<'a> {
    address: String,
    text: Cow<'a, str>,
    syntax: Syntax,
    value: Json,
    declarations: OnceCell<Declarations>,
    problems: Vec<Problem>,
}

pub(super) struct Sources<'a> {
    reader: &'a dyn Files,
    files: Vec<File<'a>>,
    numbers: HashMap<String, Result<usize, BrokenRef>>,
    /// The targets of the references that mean the same wherever they stand in their file.
    targets: HashMap<(usize, Text), Place>,
    /// The root with `$id` and anchors resolved, and the places where that needed a guess.
    flattened: Option<(Json, HashSet<String>)>,
    unparsable: Vec<Problem>,
    /// For each severity, how many problems are listed and the bytes of their pointers.
    listed: [(usize, usize); 2],
    unlisted: usize,
    /// How often it has mattered where a value stands: for a problem, a name or a scoped reference.
    pub places_used: usize,
}

impl<'a> Sources<'a> {
    pub fn new(text: Cow<'a, str>, parsed: Parsed, reader: &'a dyn Files) -> Self {
        let names = [Some(reader.address()), parsed.value.get("$self").and_then(Json::as_str)];
        let numbers = names.into_iter().flatten().map(|name| (name.into(), Ok(ROOT))).collect();
        let files = vec![File::new(reader.address(), text, parsed)];
        let (targets, flattened, unparsable, listed, unlisted) = Default::default();
        Self {
            reader,
            files,
            numbers,
            targets,
            flattened,
            unparsable,
            listed,
            unlisted,
            places_used: 0,
        }
    }

    pub fn report(&mut self, file: usize, at: &Path, problem: Problem) {
        self.places_used += 1;
        let (count, bytes) = &mut self.listed[problem.severity as usize];
        if *count == MAX_LISTED || *bytes > POINTER_BYTES {
            self.unlisted += 1;
            return;
        }
        let pointer = at.pointer();
        (*count, *bytes) = (*count + 1, *bytes + pointer.len());
        self.files[file].problems.push(Problem { pointer, ..problem });
    }

    /// Where `place` is, for a message about something in the file `from`.
    pub fn name(&self, place: &Place, from: usize) -> String {
        let address = if place.file == from { "" } else { &self.files[place.file].address };
        format!("{address}#{}", place.pointer)
    }

    /// What `reference` names, as written in the object at `at` of `file`.
    pub fn resolve(
        &mut self,
        file: usize,
        at: &Path,
        reference: &Text,
    ) -> Result<Place, BrokenRef> {
        let key = (file, reference.clone());
        if let Some(target) = self.targets.get(&key) {
            return Ok(target.clone());
        }
        let (address, fragment) = refs::split(reference.trim());
        let is_local_pointer = address.is_empty() && fragment.starts_with('/');
        let target = match is_local_pointer.then(|| refs::resolve(self, file, reference)) {
            Some(Ok(target)) => target,
            _ => {
                if let Some(scoped) = self.find_scoped(file, at) {
                    return Ok(scoped);
                }
                let named = if address.is_empty() { file } else { self.open(file, address)? };
                refs::resolve(self, file, reference).map_err(|failure| match failure {
                    Unresolved::File(cause) => cause,
                    Unresolved::Step(_) => BrokenRef::Dangling(named),
                })?
            }
        };
        self.targets.insert(key, target.clone());
        Ok(target)
    }

    /// What `place` stands for once its references are followed, unless they are broken.
    pub fn dereference(&mut self, mut place: Place) -> Option<Place> {
        for _ in 0..MAX_HOPS {
            let Some(Json::String(reference)) = place.value.get("$ref") else { return Some(place) };
            place = self.resolve(place.file, &place.path(), reference).ok()?;
        }
        None
    }

    /// The value at the end of `steps` from the root, through any references on the way.
    pub fn descend(&mut self, steps: &[&str]) -> Option<Place> {
        steps.iter().try_fold(self.whole(ROOT), |place, step| self.dereference(place.child(step)?))
    }

    /// All problems with their positions: the root's first, and each file's from top to bottom.
    pub fn finish(mut self) -> Vec<Problem> {
        self.files[1..].sort_by(|a, b| a.address.cmp(&b.address));
        let mut all = Vec::new();
        for (number, mut file) in self.files.into_iter().enumerate() {
            position::locate(&mut file.problems, &file.text, file.syntax);
            let address = (number != ROOT).then_some(file.address);
            let named = |problem| Problem { file: address.clone(), ..problem };
            all.extend(file.problems.into_iter().map(named));
        }
        all.extend(self.unparsable);
        if self.unlisted > 0 {
            let message = format!("{} more problems are not listed", self.unlisted);
            all.push(Problem::new(Fault::TooManyProblems, message));
        }
        all
    }

    /// The target of the `$ref` at `at`, if identifiers or anchors give it one in the root.
    fn find_scoped(&mut self, file: usize, at: &Path) -> Option<Place> {
        let root = self.files[ROOT].value.as_object().filter(|_| file == ROOT)?;
        let (flattened, guessed) = self.flattened.get_or_insert_with(|| {
            let mut notes = Vec::new();
            let flattened = refs::flatten(root, &mut notes).map_or(Json::Null, Json::from);
            let guesses = notes.into_iter().filter(|note| note.code == crate::Code::RefRebased);
            (flattened, guesses.map(|note| note.pointer).collect())
        });
        // Most specs have nothing to flatten, and spelling a pointer takes time.
        flattened.as_object()?;
        self.places_used += 1;
        let here = Some(at.pointer()).filter(|here| !guessed.contains(here))?;
        let plain = pointer::get(flattened, &here)?.get("$ref")?.as_str()?.to_owned();
        plain.starts_with('#').then(|| refs::resolve(self, ROOT, &plain).ok())?
    }

    fn read(&mut self, address: &str) -> Result<usize, BrokenRef> {
        if self.numbers.len() > files::MAX_FILES {
            let reason = crate::Error::TooManyFiles(files::MAX_FILES).to_string();
            return Err(BrokenRef::Unreadable(ReadError::Failed(reason)));
        }
        let bytes = self.reader.read(address).map_err(BrokenRef::Unreadable)?;
        let file = read::decode(&bytes)
            .and_then(|text| Ok((read::parse_part(address, &text)?, text.into_owned())))
            .map(|(parsed, text)| File::new(address, text.into(), parsed))
            .map_err(|error| {
                let problem = super::refusal(&error, &bytes);
                self.unparsable.push(Problem { file: Some(address.into()), ..problem });
                BrokenRef::Unparsable
            })?;
        self.files.push(file);
        Ok(self.files.len() - 1)
    }
}

impl Documents for Sources<'_> {
    type Error = BrokenRef;

    fn open(&mut self, from: usize, written: &str) -> Result<usize, BrokenRef> {
        let address = files::join(&self.files[from].address, written);
        if let Some(known) = self.numbers.get(&address) {
            return known.clone();
        }
        let opened = self.read(&address);
        self.numbers.insert(address, opened.clone());
        opened
    }

    fn whole(&self, file: usize) -> Place {
        Place { file, pointer: Text::new(), value: self.files[file].value.clone() }
    }

    fn anchor(&self, file: usize, name: &str) -> Option<String> {
        let File { value, declarations, .. } = &self.files[file];
        declarations.get_or_init(|| Declarations::of(value)).anchors.get(name).cloned()
    }
}

impl<'a> File<'a> {
    fn new(address: &str, text: Cow<'a, str>, parsed: Parsed) -> Self {
        let repeat = |pointer| {
            let message = "this key is repeated, and only its last value counts";
            Problem { pointer, ..Problem::new(Fault::DuplicateKey, message) }
        };
        let problems = parsed.repeated.into_iter().map(repeat).collect();
        Self {
            address: address.into(),
            text,
            syntax: parsed.syntax,
            value: parsed.value,
            declarations: OnceCell::new(),
            problems,
        }
    }
}
