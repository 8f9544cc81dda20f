//! Names for the schemas that the emended form refers to.
//!
//! Afterwards every schema target has a distinct name that OpenAPI 3.1 allows, and so
//! needs no escapes. Components keep theirs if they can.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Target, Targets};
use crate::ascii::{needs_transliteration, transliterate};
use crate::grammar::Kind;
use crate::json::{Object, Text};
use crate::{Code, Note, SCHEMA_PREFIX, pointer};

pub(super) fn assign(targets: &mut Targets, notes: &mut Vec<Note>) {
    let mut clashes = HashMap::<String, usize>::default();
    let mut stems = None;
    for number in 0..targets.list.len() {
        let target = &targets.list[number];
        let is_component = number < targets.components;
        if target.kind != Kind::Schema || is_component && is_legal_name(target.name()) {
            continue;
        }
        let old = last_step(target);
        let is_foreign = is_component && needs_transliteration(&old);
        let stem = match is_foreign {
            true => {
                let components = targets.list[..targets.components].iter().map(last_step);
                stems.get_or_insert_with(|| Stems::among(components)).of(&old)
            }
            false => stem(&target.pointer),
        };
        let count = clashes.entry(stem.clone()).or_default();
        let is_free =
            |name: &str| targets.find(Kind::Schema, &[SCHEMA_PREFIX, name].concat()).is_none();
        let reference = Text::from([SCHEMA_PREFIX, &first_free(&stem, count, is_free)].concat());
        let code = if is_component { Code::SchemaRenamed } else { Code::SchemaHoisted };
        notes.push(Note::new(code, target.pointer.clone(), &reference));
        targets.spellings[Kind::Schema as usize].insert(reference.clone(), number);
        let target = &mut targets.list[number];
        target.reference = reference;
        if is_foreign && let Some(schema) = target.value.as_object_mut() {
            keep_original(schema, &old);
        }
    }
}

fn last_step(target: &Target) -> String {
    pointer::steps(&target.pointer).last().unwrap_or_default().into_owned()
}

/// A transliteration loses the meaning of a name, which may be all that explains a schema.
fn keep_original(schema: &mut Object, name: &str) {
    let [title, description] = ["title", "description"].map(|key| schema.string(key));
    let (key, text) = match (title, description) {
        (None, _) => ("title", name.to_owned()),
        _ if title.into_iter().chain(description).any(|it| it.contains(name)) => return,
        (_, None) => ("description", name.to_owned()),
        (_, Some(description)) => ("description", format!("{description}\n\n{name}")),
    };
    schema.insert(key, text);
}

/// How many of a section's components would get each legal name.
pub(crate) struct Stems(HashMap<String, usize>);

impl Stems {
    pub fn among(names: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut counts = HashMap::default();
        names.for_each(|name| *counts.entry(legal_name([name.as_ref()])).or_default() += 1);
        Self(counts)
    }

    /// Homophones are told apart by a hash, since numbers would shift with their order.
    pub fn of(&self, name: &str) -> String {
        let stem = legal_name([name]);
        match needs_transliteration(name) && self.0.get(&stem).is_some_and(|&count| count > 1) {
            true => format!("{stem}_{:08x}", xxh3_64(name.as_bytes()) >> 32),
            false => stem,
        }
    }
}

fn is_legal(character: char) -> bool {
    character.is_ascii_alphanumeric() || "._-".contains(character)
}

/// Whether OpenAPI 3.1 allows a component to be called `name`.
pub(crate) fn is_legal_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_legal)
}

/// The legal words of `parts`, transliterated and joined by `_`.
pub(crate) fn legal_name<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let parts = Vec::from_iter(parts.into_iter().map(transliterate));
    let words = parts.iter().flat_map(|part| part.split(|letter| !is_legal(letter)));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    if words.is_empty() { "Unnamed".to_owned() } else { words.join("_") }
}

/// The first free one of `stem`, `stem_2` and so on, of which `tried` have been tried before.
pub(crate) fn first_free(stem: &str, tried: &mut usize, is_free: impl Fn(&str) -> bool) -> String {
    loop {
        *tried += 1;
        let name = if *tried == 1 { stem.to_owned() } else { format!("{stem}_{tried}") };
        if is_free(&name) {
            return name;
        }
    }
}

/// The words of a pointer that tell its target apart: `Pet_tags_items`.
fn stem(pointer: &str) -> String {
    let steps: Vec<_> = pointer::steps(pointer).collect();
    let skipped = if steps.len() > 2 && steps[0] == "components" { 2 } else { 0 };
    let is_filler = |step: &str| {
        matches!(step, "paths" | "content" | "application/json" | "schema")
            || matches!(step, "properties" | "$defs" | "definitions")
    };
    legal_name(steps[skipped..].iter().map(|step| &**step).filter(|step| !is_filler(step)))
}
