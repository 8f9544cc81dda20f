//! Decides where each `$ref` target from another file goes in the bundled document.

use foldhash::{HashMap, HashSet};

use super::Origins;
use super::file_set::FileSet;
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::refs::{Documents, Place};
use crate::{Note, Version, pointer, refs};

/// A temporary root key that holds targets other than schemas until they are inlined.
pub(crate) const PENDING_KEY: &str = "x-toolvane-files";

struct Slot {
    kind: Kind,
    name: Text,
    place: Place,
}

pub(super) struct Placement {
    /// The steps from the root to the named schemas.
    schemas: &'static [&'static str],
    list: Vec<Slot>,
    numbers: HashMap<(bool, usize, Text), usize>,
    names: HashSet<Text>,
    clashes: HashMap<String, usize>,
    filled: usize,
}

impl Placement {
    /// Starts with the spec's named schemas, so that their names are taken before any other.
    pub fn new(version: Version, file_set: &mut FileSet) -> Self {
        let (list, numbers, names, clashes) = Default::default();
        let mut placement =
            Self { schemas: version.schemas(), list, numbers, names, clashes, filled: 0 };
        let mut holders = vec![file_set.whole(0)];
        for step in placement.schemas {
            let children: Vec<_> = holders.drain(..).filter_map(|it| it.child(step)).collect();
            for holder in children {
                match external_ref(&holder)
                    .map(|written| (written, file_set.find(holder.file, written)))
                {
                    Some((_, Ok(target))) => holders.push(target),
                    // The walk meets `components`, and reports it there.
                    Some((written, Err(cause))) if *step != "components" => {
                        let detail = cause.explain(written);
                        file_set.note(
                            holder.file,
                            Note::new(cause.code(), holder.pointer.to_string(), &detail),
                        );
                    }
                    _ => {}
                }
                holders.push(holder);
            }
        }
        for holder in holders {
            for name in holder.value.as_object().into_iter().flat_map(Object::keys) {
                let named = holder.child(name).filter(|it| it.value.as_str().is_none());
                if let Some(named) = named {
                    placement.add_named(name, named, file_set);
                }
            }
        }
        placement
    }

    /// `Pet: {$ref: pet.yaml}` gives that file its name, and so is replaced by it.
    fn add_named(&mut self, name: &Text, named: Place, file_set: &mut FileSet) {
        let is_lone = named.value.as_object().is_some_and(|schema| schema.len() == 1);
        let target =
            external_ref(&named).and_then(|it| file_set.find(named.file, it).ok()).filter(|it| {
                is_lone && it.file > 0 && !self.numbers.contains_key(&key(Kind::Schema, it))
            });
        self.numbers.insert(key(Kind::Schema, &named), self.list.len());
        self.add(Kind::Schema, name.clone(), target.unwrap_or(named));
    }

    fn add(&mut self, kind: Kind, name: Text, place: Place) -> usize {
        self.numbers.insert(key(kind, &place), self.list.len());
        self.names.insert(name.clone());
        self.list.push(Slot { kind, name, place });
        self.list.len() - 1
    }

    /// The reference by which the bundled document will know `place`.
    pub fn reference(&mut self, kind: Kind, place: Place, file_set: &FileSet) -> Text {
        let pointer = match self.numbers.get(&key(kind, &place)) {
            _ if place.file == 0 => place.pointer.to_string(),
            Some(&number) => self.pointer(number),
            None => {
                let address = file_set.address(place.file);
                let name = match kind {
                    Kind::Schema => self.new_name(address, &place.pointer),
                    _ => format!("{address}#{}", place.pointer).into(),
                };
                let number = self.add(kind, name, place);
                self.pointer(number)
            }
        };
        format!("#{}", pointer.replace('%', "%25")).into()
    }

    fn pointer(&self, number: usize) -> String {
        let Slot { kind, name, .. } = &self.list[number];
        let holder = if *kind == Kind::Schema { self.schemas } else { &[PENDING_KEY] };
        pointer::join(holder.iter().copied().chain([&**name]))
    }

    /// The schema's key in its file; if that is taken or says nothing, with the file's name too.
    fn new_name(&mut self, address: &str, at: &str) -> Text {
        let file = address.rsplit('/').next().unwrap_or_default();
        let file = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let last = pointer::steps(at).last().unwrap_or_default();
        let is_descriptive =
            last.parse::<usize>().is_err() && !matches!(&*last, "" | "schema" | "items");
        let short = refs::legal_name([&*last]);
        if is_descriptive && !self.names.contains(&*short) {
            return short.into();
        }
        let stem = refs::legal_name([file, if last == file { "" } else { &last }]);
        let count = self.clashes.entry(stem.clone()).or_default();
        refs::first_free(&stem, count, |name| !self.names.contains(name)).into()
    }

    /// The next target whose own references have not been rewritten yet.
    pub fn next_unfilled(&mut self) -> Option<(usize, Kind, Place)> {
        let home = self.list.get(self.filled)?;
        self.filled += 1;
        Some((self.filled - 1, home.kind, home.place.clone()))
    }

    pub fn fill(&mut self, number: usize, value: Json) {
        self.list[number].place.value = value;
    }

    pub fn move_into(self, root: &mut Object, file_set: &FileSet) -> Origins {
        let (mut schemas, mut pending, mut origins) =
            (Object::new(), Object::new(), Origins::default());
        for (number, Slot { kind, name, place }) in self.list.iter().enumerate() {
            let holder = if *kind == Kind::Schema { &mut schemas } else { &mut pending };
            holder.insert(name.clone(), place.value.clone());
            if place.file > 0 {
                origins.add(self.pointer(number), file_set.address(place.file), &place.pointer);
            }
        }
        root.insert(PENDING_KEY, pending);
        refs::set_schemas(root, self.schemas, schemas);
        origins
    }
}

fn key(kind: Kind, place: &Place) -> (bool, usize, Text) {
    (kind == Kind::Schema, place.file, place.pointer.clone())
}

/// The `$ref` at `place`, if it names another file.
fn external_ref(place: &Place) -> Option<&str> {
    place.value.get("$ref")?.as_str().filter(|written| !written.starts_with('#'))
}
