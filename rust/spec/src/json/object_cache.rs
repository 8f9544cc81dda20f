//! A direct-mapped cache of recently parsed objects, keyed by their source text.
//!
//! Specs repeat themselves. An object ends where its own text says, so wherever the same bytes
//! come again they are the same object, which can be shared instead of parsed and allocated.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Object;

/// An object is looked up by its text up to the first `}`, but by no more bytes than this.
const KEY_BYTES: usize = 192;
/// This bounds what a false match costs. Longer objects are still made of shared parts.
const MAX_OBJECT_BYTES: usize = 4096;
const BYTES_PER_SLOT: usize = 128;
const MAX_SLOTS: usize = 8192;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(u64);

impl Key {
    /// The key of the object that `rest` starts with.
    #[inline]
    pub fn of(rest: &[u8]) -> Self {
        let start = &rest[..rest.len().min(KEY_BYTES)];
        let end = memchr::memchr(b'}', start).unwrap_or(start.len());
        Self(FixedState::default().hash_one(&start[..end]))
    }
}

#[derive(Clone)]
pub(super) struct CachedObject<'a> {
    key: Key,
    pub text: &'a [u8],
    pub object: Object,
    pub levels_below: usize,
}

/// Each key has one slot, which the latest object takes.
pub(super) struct ObjectCache<'a>(Vec<Option<CachedObject<'a>>>);

impl<'a> ObjectCache<'a> {
    pub fn for_text(text: &[u8]) -> Self {
        Self(vec![None; (text.len() / BYTES_PER_SLOT).next_power_of_two().min(MAX_SLOTS)])
    }

    /// The object that `rest` starts with, if it is cached.
    #[inline]
    pub fn get(&self, key: Key, rest: &[u8]) -> Option<&CachedObject<'a>> {
        self.0[self.slot(key)].as_ref().filter(|it| it.key == key && rest.starts_with(it.text))
    }

    #[inline]
    pub fn insert(&mut self, key: Key, text: &'a [u8], object: &Object, levels_below: usize) {
        if text.len() <= MAX_OBJECT_BYTES {
            let slot = self.slot(key);
            self.0[slot] = Some(CachedObject { key, text, object: object.clone(), levels_below });
        }
    }

    #[inline]
    fn slot(&self, key: Key) -> usize {
        key.0 as usize & (self.0.len() - 1)
    }
}
