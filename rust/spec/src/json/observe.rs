//! What the JSON and YAML parsers record beside the tree: duplicate keys and external references.

use super::{Json, Object, Text, pointer};

/// How many repeated keys are listed for one text.
pub const MAX_REPEATS: usize = 1000;
/// How long their pointers may be together. Each repeats all the keys above it.
const REPEATS_BYTES: usize = 16 << 20;

/// The two ways to write a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the variants are the formats' names")]
pub enum Syntax {
    #[default]
    Json,
    Yaml,
}

/// A tree, and what its text showed that the tree cannot.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The tree.
    pub value: Json,
    /// How the text was read.
    pub syntax: Syntax,
    /// Pointers to the first [`MAX_REPEATS`] members whose key came twice. The last one won.
    pub repeated: Vec<String>,
    /// Whether a `$ref` anywhere names something other than a place in this text.
    pub(crate) refers_outside: bool,
}

#[derive(Default)]
pub(crate) struct Observations {
    /// The steps to each repeated key, innermost first. Each container adds its own on the way out.
    repeated: Vec<Vec<Text>>,
    refers_outside: bool,
}

impl Observations {
    /// To be taken before a child is parsed, and handed back afterwards.
    #[inline]
    pub fn mark(&self) -> usize {
        self.repeated.len()
    }

    #[inline]
    pub fn item(&mut self, mark: usize, index: usize) {
        self.repeated[mark..].iter_mut().for_each(|steps| steps.push(index.to_string().into()));
    }

    #[inline]
    pub fn member(&mut self, mark: usize, key: &Text, value: &Json) {
        self.repeated[mark..].iter_mut().for_each(|steps| steps.push(key.clone()));
        self.refers_outside |=
            key == "$ref" && value.as_str().is_some_and(|it| !it.starts_with('#'));
    }

    #[inline]
    pub fn object(&mut self, members: impl ExactSizeIterator<Item = (Text, Json)>) -> Object {
        let mut object = Object::with_capacity(members.len());
        for (key, value) in members {
            match object.get_mut(&key) {
                None => object.push(key, value),
                Some(earlier) => {
                    *earlier = value;
                    self.repeated.extend((self.mark() < MAX_REPEATS).then(|| vec![key]));
                }
            }
        }
        object
    }

    pub fn into_parsed(self, value: Json, syntax: Syntax) -> Parsed {
        let spell = |steps: &Vec<Text>| pointer::join(steps.iter().rev().map(Text::as_str));
        let mut bytes = 0;
        let fits = |pointer: &String| {
            bytes += pointer.len();
            bytes <= REPEATS_BYTES
        };
        let repeated = self.repeated.iter().map(spell).take_while(fits).collect();
        Parsed { value, syntax, repeated, refers_outside: self.refers_outside }
    }
}
