//! Names for the schemas that the emended form refers to.
//!
//! Afterwards every schema target has a distinct name that a reference spells
//! without escapes. Components keep theirs if they can.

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
        let is_named = !target.name().is_empty() && target.name().chars().all(needs_no_escape);
        if target.kind != Kind::Schema || is_component && is_named {
            continue;
        }
        let stem = stem(&target.pointer);
        let count = clashes.entry(stem.clone()).or_default();
        let reference: Text = loop {
            *count += 1;
            let suffix = if *count == 1 { String::new() } else { format!("_{count}") };
            let reference = [SCHEMA_PREFIX, &stem, &suffix].concat();
            if targets.find(Kind::Schema, &reference).is_none() {
                break reference.into();
            }
        };
        let code = if is_component { Code::SchemaRenamed } else { Code::SchemaHoisted };
        notes.push(Note::new(code, target.pointer.clone(), &reference));
        targets.spellings[Kind::Schema as usize].insert(reference.clone(), number);
        targets.list[number].reference = reference;
    }
}

fn needs_no_escape(character: char) -> bool {
    character.is_alphanumeric() || "._-!$&'()*+,;=:@".contains(character)
}

/// The words of a pointer that tell its target apart: `Pet_tags_items`.
fn stem(pointer: &str) -> String {
    let steps: Vec<_> = pointer::steps(pointer).collect();
    let skipped = if steps.len() > 2 && steps[0] == "components" { 2 } else { 0 };
    let is_filler = |step: &str| {
        matches!(step, "paths" | "content" | "application/json" | "schema")
            || matches!(step, "properties" | "$defs" | "definitions")
    };
    let words: Vec<_> = steps[skipped..]
        .iter()
        .filter(|step| !is_filler(step))
        .flat_map(|step| {
            step.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter))
        })
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "Schema".to_owned() } else { words.join("_") }
}
