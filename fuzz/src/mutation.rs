//! Edits to a spec as a tree, since nearly all edits to its bytes would only reach the parser.

use std::sync::LazyLock;

use fastrand::Rng;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::{contents, pointer, read};

use crate::values;

/// Values for each field, under `schema` for keywords and under `other` for the rest.
static FIELDS: LazyLock<Json> =
    LazyLock::new(|| read::parse(include_str!("fields.yaml")).unwrap().value);

/// A mutator for libFuzzer. It reads JSON or YAML, and writes JSON.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let parsed = read::decode(&data[..size]).and_then(|text| read::parse(&text));
    let Ok(read::Parsed { value: mut document, .. }) = parsed else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    let mut editor = Editor {
        rng: Rng::with_seed(seed.into()),
        schemas: contents::schemas(&document).unwrap_or_default(),
        objects: Vec::new(),
    };
    editor.list_objects(&document, "");
    for _ in 0..editor.rng.usize(1..4) {
        editor.edit(&mut document);
    }
    let text = document.to_bytes();
    if text.len() > max_size {
        return size;
    }
    data[..text.len()].copy_from_slice(&text);
    text.len()
}

struct Editor {
    rng: Rng,
    /// Pointers to the schemas, and to all objects.
    schemas: Vec<String>,
    objects: Vec<String>,
}

impl Editor {
    fn list_objects(&mut self, value: &Json, at: &str) {
        let below = |step: &str| at.to_owned() + &pointer::join([step]);
        match value {
            Json::Object(object) => {
                self.objects.push(at.to_owned());
                object.iter().for_each(|(key, member)| self.list_objects(member, &below(key)));
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.list_objects(item, &below(&index.to_string()));
                }
            }
            _ => {}
        }
    }

    fn edit(&mut self, document: &mut Json) -> Option<()> {
        let in_schema = !self.schemas.is_empty() && self.rng.bool();
        let places = if in_schema { &self.schemas } else { &self.objects };
        let (at, other) = (self.rng.choice(places)?, self.rng.choice(places)?);
        let other = pointer::get(document, other)?.as_object()?.clone();
        let object = pointer::get_mut(document, at)?.as_object_mut()?;
        let key = self.rng.choice(object.keys()).cloned();
        match self.rng.u8(..10) {
            0 | 1 => _ = object.remove(&key?),
            2 => object.extend(self.rng.choice(&other).cloned()),
            3 => _ = object.insert(key?, values::any(&mut self.rng, 2)),
            4 => object.rename(&key?, values::text(&mut self.rng)),
            _ => object.extend(self.field(if in_schema { "schema" } else { "other" }, object, 2)),
        }
        Some(())
    }

    /// One field for `holder`. Outside schemas, one that it has already is the likelier to matter.
    fn field(&mut self, section: &str, holder: &Object, depth: u8) -> Object {
        let fields = FIELDS.get(section).and_then(Json::as_object).unwrap();
        let known = self.rng.choice(holder.keys()).filter(|_| section == "other");
        let key = known.filter(|key| fields.contains(key) && self.rng.bool());
        let key = key.unwrap_or_else(|| self.rng.choice(fields.keys()).unwrap());
        let template = self.rng.choice(fields.items(key)).unwrap();
        Object::from_iter([(key.clone(), self.fill(template, depth))])
    }

    fn fill(&mut self, template: &Json, depth: u8) -> Json {
        match template {
            Json::Array(items) => {
                Json::Array(items.iter().map(|it| self.fill(it, depth)).collect())
            }
            Json::Object(members) => Json::Object(
                members.iter().map(|(key, it)| (key.clone(), self.fill(it, depth))).collect(),
            ),
            Json::String(word) if word == "SCHEMA" => {
                let count = if depth == 0 { 0 } else { self.rng.usize(..4) };
                let keyword = |_| self.field("schema", &Object::new(), depth - 1);
                Json::Object((0..count).flat_map(keyword).collect())
            }
            Json::String(word) if word == "REF" || word == "PLACE" => {
                let places = if word == "REF" { &self.schemas } else { &self.objects };
                format!("#{}", self.rng.choice(places).map_or("", String::as_str)).into()
            }
            Json::String(word) if word == "TEXT" => values::text(&mut self.rng).into(),
            Json::String(word) if word == "VALUE" => values::any(&mut self.rng, 2),
            other => other.clone(),
        }
    }
}
