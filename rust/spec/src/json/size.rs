//! Measuring a tree as it would be written, with every shared part counted each time.

use super::{Json, MAX_DEPTH, Object};

/// Roughly how large a value is once written, and exactly how deep.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub bytes: usize,
    pub depth: usize,
}

impl Object {
    /// Whether this is shallow enough for [`parse`](super::parse) to read once it is written.
    pub(crate) fn is_readable(&self) -> bool {
        fn fits(value: &Json, levels: usize) -> bool {
            match value {
                Json::Object(object) => {
                    usize::from(object.summary().levels) <= levels
                        || levels > 0 && object.values().all(|it| fits(it, levels - 1))
                }
                Json::Array(items) => levels > 0 && items.iter().all(|it| fits(it, levels - 1)),
                _ => true,
            }
        }
        self.values().all(|value| fits(value, MAX_DEPTH - 1))
    }
}

impl Size {
    pub fn of(value: &Json) -> Self {
        let add = |total: Self, (key, child): (usize, &Json)| {
            let Self { bytes, depth } = Self::of(child);
            Self { bytes: total.bytes + key + bytes, depth: total.depth.max(depth + 1) }
        };
        let scalar = |length: usize| Self { bytes: length + 4, depth: 0 };
        let empty = Self { bytes: 4, depth: 1 };
        match value {
            Json::Object(object) => {
                object.iter().map(|(key, child)| (key.len(), child)).fold(empty, add)
            }
            Json::Array(items) => items.iter().map(|item| (0, item)).fold(empty, add),
            Json::String(text) => scalar(text.len()),
            Json::Number(number) => scalar(number.as_str().len()),
            Json::Null | Json::Bool(_) => scalar(0),
        }
    }
}
