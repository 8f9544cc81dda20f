//! What the JSON and YAML parsers notice on their way, which the finished tree cannot show cheaply.

use super::{Json, Object, Text};
use crate::pointer;
use crate::read::{Parsed, Syntax};

/// How many repeated keys are listed for one text.
pub const MAX_REPEATS: usize = 1000;
/// How long their pointers may be together. Each repeats all the keys above it.
const REPEATS_BYTES: usize = 16 << 20;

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

    pub fn about(self, value: Json, syntax: Syntax) -> Parsed {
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
