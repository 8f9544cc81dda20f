//! Adapted schemas, kept for the next tool of the same API.

use std::sync::RwLock;

use foldhash::HashMap;
use toolvane_spec::json::{Json, Text};

use super::Direction;

/// A name and its adapted schema.
pub(crate) type Adapted = (Text, Json);

/// What an API's tools have derived from its named schemas. Large APIs use a few in every tool.
#[derive(Default)]
pub struct Memo([RwLock<HashMap<Text, Adapted>>; 3]);

impl Memo {
    pub(super) fn get(&self, direction: Direction, reference: &str) -> Option<Adapted> {
        self.0[direction as usize].read().ok()?.get(reference).cloned()
    }

    pub(super) fn keep(&self, direction: Direction, reference: &str, adapted: Adapted) {
        if let Ok(mut kept) = self.0[direction as usize].write() {
            kept.insert(reference.into(), adapted);
        }
    }
}
