//! Where in the bundled document each target from another file will stand.

use foldhash::{HashMap, HashSet};

use super::Origins;
use super::library::{Library, Place};
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::{Note, Version, pointer, refs};

/// The member of the root in which targets other than schemas wait to be inlined.
pub(crate) const WAITING: &str = "x-toolvane-files";

struct Home {
    kind: Kind,
    name: Text,
    place: Place,
}

pub(super) struct Homes {
    /// The steps from the root to the named schemas.
    schemas: &'static [&'static str],
    list: Vec<Home>,
    numbers: HashMap<(bool, usize, String), usize>,
    names: HashSet<Text>,
    clashes: HashMap<String, usize>,
    filled: usize,
}

impl Homes {
    /// Starts with the spec's named schemas, so that their names are taken before any other.
    pub fn new(version: Version, library: &mut Library) -> Self {
        let (list, numbers, names, clashes) = Default::default();
        let mut homes =
            Self { schemas: version.schemas(), list, numbers, names, clashes, filled: 0 };
        let mut holders = vec![library.top(0)];
        for step in homes.schemas {
            let children: Vec<_> = holders.drain(..).filter_map(|it| it.child(step)).collect();
            for holder in children {
                match elsewhere(&holder)
                    .map(|written| (written, library.find(holder.file, written)))
                {
                    Some((_, Ok(target))) => holders.push(target),
                    // The walk meets `components`, and reports it there.
                    Some((written, Err(cause))) if *step != "components" => {
                        let detail = cause.explain(written);
                        library.note(
                            holder.file,
                            Note::new(cause.code(), holder.pointer.clone(), &detail),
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
                    homes.add_named(name, named, library);
                }
            }
        }
        homes
    }

    /// `Pet: {$ref: pet.yaml}` gives that file its name, and so is replaced by it.
    fn add_named(&mut self, name: &Text, named: Place, library: &mut Library) {
        let is_lone = named.value.as_object().is_some_and(|schema| schema.len() == 1);
        let target =
            elsewhere(&named).and_then(|it| library.find(named.file, it).ok()).filter(|it| {
                is_lone && it.file > 0 && !self.numbers.contains_key(&key(Kind::Schema, it))
            });
        self.numbers.insert(key(Kind::Schema, &named), self.list.len());
        self.add(Kind::Schema, name.clone(), target.unwrap_or(named));
    }

    fn add(&mut self, kind: Kind, name: Text, place: Place) -> usize {
        self.numbers.insert(key(kind, &place), self.list.len());
        self.names.insert(name.clone());
        self.list.push(Home { kind, name, place });
        self.list.len() - 1
    }

    /// The reference by which the bundled document will know `place`.
    pub fn reference(&mut self, kind: Kind, place: Place, library: &Library) -> Text {
        let pointer = match self.numbers.get(&key(kind, &place)) {
            _ if place.file == 0 => place.pointer,
            Some(&number) => self.pointer(number),
            None => {
                let address = library.address(place.file);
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
        let Home { kind, name, .. } = &self.list[number];
        let holder = if *kind == Kind::Schema { self.schemas } else { &[WAITING] };
        pointer::join(holder.iter().copied().chain([&**name]))
    }

    /// The schema's key in its file; if that is taken or says nothing, with the file's name too.
    fn new_name(&mut self, address: &str, at: &str) -> Text {
        let file = address.rsplit('/').next().unwrap_or_default();
        let file = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let last = pointer::steps(at).last().unwrap_or_default();
        let is_telling =
            last.parse::<usize>().is_err() && !matches!(&*last, "" | "schema" | "items");
        let short = refs::legal_name([&*last]);
        if is_telling && !self.names.contains(&*short) {
            return short.into();
        }
        let stem = refs::legal_name([file, if last == file { "" } else { &last }]);
        let count = self.clashes.entry(stem.clone()).or_default();
        refs::first_free(&stem, count, |name| !self.names.contains(name)).into()
    }

    /// The next target whose own references are still as they were written.
    pub fn next_unfilled(&mut self) -> Option<(usize, Kind, Place)> {
        let home = self.list.get(self.filled)?;
        self.filled += 1;
        Some((self.filled - 1, home.kind, home.place.clone()))
    }

    pub fn fill(&mut self, number: usize, value: Json) {
        self.list[number].place.value = value;
    }

    pub fn move_into(self, root: &mut Object, library: &Library) -> Origins {
        let (mut schemas, mut waiting, mut origins) =
            (Object::new(), Object::new(), Origins::default());
        for (number, Home { kind, name, place }) in self.list.iter().enumerate() {
            let holder = if *kind == Kind::Schema { &mut schemas } else { &mut waiting };
            holder.insert(name.clone(), place.value.clone());
            if place.file > 0 {
                origins.add(self.pointer(number), library.address(place.file), &place.pointer);
            }
        }
        root.insert(WAITING, waiting);
        refs::set_schemas(root, self.schemas, schemas);
        origins
    }
}

fn key(kind: Kind, place: &Place) -> (bool, usize, String) {
    (kind == Kind::Schema, place.file, place.pointer.clone())
}

/// The reference to another file that stands at `place`.
fn elsewhere(place: &Place) -> Option<&str> {
    place.value.get("$ref")?.as_str().filter(|written| !written.starts_with('#'))
}
