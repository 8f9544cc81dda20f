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
pub(crate) struct Key(u64);

impl Key {
    /// The key of the object that `rest` starts with.
    #[inline]
    pub fn of(rest: &[u8]) -> Self {
        let start = &rest[..rest.len().min(KEY_BYTES)];
        let end = memchr::memchr(b'}', start).unwrap_or(start.len());
        Self::of_text(&start[..end])
    }

    /// The key of the objects whose text starts with `start`.
    #[inline]
    pub fn of_text(start: &[u8]) -> Self {
        Self(FixedState::default().hash_one(start))
    }
}

#[derive(Clone)]
pub(crate) struct CachedObject<'a> {
    pub text: &'a [u8],
    pub object: Object,
    pub levels_below: usize,
}

/// Each key has one slot, which the latest object takes.
pub(crate) struct ObjectCache<'a> {
    /// The top of each slot's key. Most lookups miss, and these few bytes stay in the CPU cache.
    tags: Vec<u16>,
    objects: Vec<Option<CachedObject<'a>>>,
}

impl<'a> ObjectCache<'a> {
    pub fn for_text(text: &[u8]) -> Self {
        let slots = (text.len() / BYTES_PER_SLOT).next_power_of_two().min(MAX_SLOTS);
        Self { tags: vec![0; slots], objects: vec![None; slots] }
    }

    /// The object that `rest` starts with, if it is cached.
    #[inline]
    pub fn get(&self, key: Key, rest: &[u8]) -> Option<&CachedObject<'a>> {
        let (slot, tag) = self.place(key);
        let cached = (self.tags[slot] == tag).then(|| self.objects[slot].as_ref())?;
        cached.filter(|it| rest.starts_with(it.text))
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Key, text: &'a [u8], object: &mut Object, levels_below: usize) {
        if text.len() <= MAX_OBJECT_BYTES {
            let (slot, tag) = self.place(key);
            self.tags[slot] = tag;
            self.objects[slot] = Some(CachedObject { text, object: object.share(), levels_below });
        }
    }

    /// The slot and the tag of `key`.
    #[inline]
    fn place(&self, key: Key) -> (usize, u16) {
        (key.0 as usize & (self.tags.len() - 1), (key.0 >> 48) as u16)
    }
}
