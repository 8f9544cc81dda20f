//! Edits to a tree whose grammar is known only from examples: the parts of one are put in another.

use std::collections::BTreeMap;

use fastrand::Rng;
use toolvane_spec::json::{Json, Text};
use toolvane_spec::read;

use crate::values;

/// A mutator for libFuzzer. It reads JSON or YAML, and writes JSON.
pub struct Splicer {
    /// The values that each field has in the examples.
    values: BTreeMap<Text, Vec<Json>>,
    /// The fields that stand beside each field.
    siblings: BTreeMap<Text, Vec<Text>>,
    /// What is put into strings.
    tokens: &'static [&'static str],
}

impl Splicer {
    pub fn new(examples: &[&str], tokens: &'static [&'static str]) -> Self {
        let mut splicer = Self { values: BTreeMap::new(), siblings: BTreeMap::new(), tokens };
        examples.iter().for_each(|text| splicer.learn(&read::parse(text).unwrap().value));
        splicer
    }

    pub fn mutate(&self, data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
        let rng = &mut Rng::with_seed(seed.into());
        let parsed = read::decode(&data[..size]).and_then(|text| read::parse(&text));
        let Some(mut tree) = parsed.ok().filter(|_| rng.u8(..50) > 0).map(|it| it.value) else {
            return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
        };
        for _ in 0..rng.usize(1..4) {
            let mut index = rng.usize(..count(&tree));
            self.edit(nth(&mut tree, &mut index).unwrap(), rng);
        }
        let text = tree.to_bytes();
        if text.len() > max_size {
            return size;
        }
        data[..text.len()].copy_from_slice(&text);
        text.len()
    }

    fn learn(&mut self, node: &Json) {
        node.as_array().into_iter().flatten().for_each(|item| self.learn(item));
        let Json::Object(object) = node else { return };
        for (key, value) in object {
            self.values.entry(key.clone()).or_default().push(value.clone());
            self.siblings.entry(key.clone()).or_default().extend(object.keys().cloned());
            self.learn(value);
        }
    }

    fn edit(&self, node: &mut Json, rng: &mut Rng) -> Option<()> {
        match (node, rng.u8(..10)) {
            (Json::String(text), 1..) => *text = self.respell(text, rng).into(),
            (Json::Array(items), 1..4) => _ = items.remove(rng.choice(0..items.len())?),
            (Json::Array(items), 4..8) => items.push(rng.choice(&*items)?.clone()),
            (Json::Array(items), 8..) => rng.shuffle(items),
            (Json::Object(object), kind @ 1..) => {
                let key = rng.choice(object.keys())?.clone();
                match kind {
                    1 | 2 => _ = object.remove(&key),
                    3 => object.rename(&key, &self.respell(&key, rng)),
                    _ => {
                        let key = rng.choice(self.siblings.get(&key)?)?;
                        object.insert(key.clone(), rng.choice(&self.values[key])?.clone());
                    }
                }
            }
            (node, _) => *node = values::any(rng, 2),
        }
        Some(())
    }

    /// `text` with a token in place of a part of it, which may be all or nothing.
    fn respell(&self, text: &str, rng: &mut Rng) -> String {
        let token =
            if rng.u8(..4) > 0 { rng.choice(self.tokens).unwrap() } else { values::text(rng) };
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let (start, end) = match rng.u8(..6) {
            0 => (0, text.len()),
            1 => (text.len(), text.len()),
            2 => (start, text.floor_char_boundary(rng.usize(start..=text.len()))),
            _ => (start, start),
        };
        [&text[..start], token, &text[end..]].concat()
    }
}

fn count(node: &Json) -> usize {
    1 + match node {
        Json::Array(items) => items.iter().map(count).sum(),
        Json::Object(object) => object.values().map(count).sum(),
        _ => 0,
    }
}

/// The node that is `index` steps on, parents first.
fn nth<'a>(node: &'a mut Json, index: &mut usize) -> Option<&'a mut Json> {
    if *index == 0 {
        return Some(node);
    }
    *index -= 1;
    match node {
        Json::Array(items) => items.iter_mut().find_map(|item| nth(item, index)),
        Json::Object(object) => object.iter_mut().find_map(|(_, member)| nth(member, index)),
        _ => None,
    }
}
