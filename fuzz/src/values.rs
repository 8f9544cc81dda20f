//! Values to give to tools: awkward ones, and ones that roughly follow a schema.

use fastrand::Rng;
use toolvane_spec::json::{Json, Number, Object};
use toolvane_spec::pointer;

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "", " ", "a", "b", "c", "A", "id", "1", "true", "null", "__null__", "_more", "value", "key",
    "..", ".", "a/../b", "%2e%2e", "/", "~", "%", "%41", "a b", "a&b=c", "a#b", "?", ";", "{a}",
    "a\r\nb: c", "\0", "\u{85}", "\u{2028}", "\"", "\\", "é", "名", "😀", "İ", "- a", "a: b",
    "[1]", "{\"a\":1}", "Action", "data:,a", "data:a/b;name=\"\r\n;base64,YQ==", "$ref", "*", "(0)",
];
const NUMBERS: &[&str] =
    &["0", "-0", "1", "-1", "2", "1.0", "0.5", "1e3", "1e400", "1e-400", "18446744073709551616"];

/// A string that means something to some parser.
pub fn text(rng: &mut Rng) -> &'static str {
    TEXTS[rng.usize(..TEXTS.len())]
}

/// Any value of at most `depth` levels.
pub fn any(rng: &mut Rng, depth: u8) -> Json {
    let count = 0..rng.usize(..3);
    match rng.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Json::Null,
        1 => rng.bool().into(),
        2 => number(rng),
        3 | 4 => text(rng).into(),
        5 => Json::Array(count.map(|_| any(rng, depth - 1)).collect()),
        _ => Json::Object(count.map(|_| (text(rng).into(), any(rng, depth - 1))).collect()),
    }
}

/// A value that often fits the self-contained schema `root`, and otherwise nearly does.
pub fn like(root: &Object, rng: &mut Rng) -> Json {
    let root = Json::from(root.clone());
    Imitator { root: &root, rng, fuel: 200 }.value(&root)
}

fn number(rng: &mut Rng) -> Json {
    Number::parse(NUMBERS[rng.usize(..NUMBERS.len())]).unwrap().into()
}

struct Imitator<'a> {
    root: &'a Json,
    rng: &'a mut Rng,
    fuel: usize,
}

impl Imitator<'_> {
    fn value(&mut self, schema: &Json) -> Json {
        self.fuel = self.fuel.saturating_sub(1);
        let Some(schema) = schema.as_object().filter(|_| self.fuel > 0 && self.rng.u8(..30) > 0)
        else {
            return any(self.rng, 2);
        };
        let target = schema.string("$ref").and_then(|to| pointer::get(self.root, &to[1..]));
        let branch =
            ["oneOf", "anyOf", "allOf"].iter().find_map(|it| self.rng.choice(schema.items(it)));
        if let Some(inner) = target.or(branch) {
            return self.value(inner);
        }
        if let Some(listed) = schema.get("const").or_else(|| self.rng.choice(schema.items("enum")))
        {
            return listed.clone();
        }
        match schema.string("type") {
            Some("string") => text(self.rng).into(),
            Some("integer" | "number") => number(self.rng),
            Some("boolean") => self.rng.bool().into(),
            Some("array") => {
                let item = schema.get("items").unwrap_or(&Json::Null);
                Json::Array((0..self.rng.usize(..3)).map(|_| self.value(item)).collect())
            }
            _ if schema.contains("properties") => self.object(schema).into(),
            _ => any(self.rng, 2),
        }
    }

    fn object(&mut self, schema: &Object) -> Object {
        let mut object = Object::new();
        for (name, property) in schema.object("properties").into_iter().flatten() {
            if schema.items("required").contains(&name.clone().into()) || self.rng.u8(..4) > 0 {
                object.insert(name.clone(), self.value(property));
            }
        }
        if let Some(rest @ Json::Object(_)) = schema.get("additionalProperties") {
            object.insert(text(self.rng), self.value(rest));
        }
        object
    }
}
