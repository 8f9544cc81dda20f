//! Names for the schemas that the emended form refers to.
//!
//! Afterwards every schema target has a distinct name that OpenAPI 3.1 allows, and so
//! needs no escapes. Components keep theirs if they can.

use foldhash::HashMap;

use super::Targets;
use crate::grammar::Kind;
use crate::json::Text;
use crate::{Code, Note, SCHEMA_PREFIX, pointer};

pub(super) fn assign(targets: &mut Targets, notes: &mut Vec<Note>) {
    let mut clashes = HashMap::<String, usize>::default();
    for number in 0..targets.list.len() {
        let target = &targets.list[number];
        let is_component = number < targets.components;
        if target.kind != Kind::Schema || is_component && is_legal_name(target.name()) {
            continue;
        }
        let stem = stem(&target.pointer);
        let count = clashes.entry(stem.clone()).or_default();
        let is_free =
            |name: &str| targets.find(Kind::Schema, &[SCHEMA_PREFIX, name].concat()).is_none();
        let reference = Text::from([SCHEMA_PREFIX, &first_free(&stem, count, is_free)].concat());
        let code = if is_component { Code::SchemaRenamed } else { Code::SchemaHoisted };
        notes.push(Note::new(code, target.pointer.clone(), &reference));
        targets.spellings[Kind::Schema as usize].insert(reference.clone(), number);
        let target = &mut targets.list[number];
        target.reference = reference;
        // A name in another script leaves nothing of itself, and may be all that explains a schema.
        let old = pointer::steps(&target.pointer).last().unwrap_or_default();
        if is_component
            && old.chars().any(|letter| letter.is_alphabetic() && !letter.is_ascii())
            && let Some(schema) = target.value.as_object_mut().filter(|it| !it.contains("title"))
        {
            schema.insert("title", &*old);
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

/// The legal words of `parts`, joined by `_`.
pub(crate) fn legal_name<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let words = parts.into_iter().flat_map(|part| part.split(|letter| !is_legal(letter)));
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
