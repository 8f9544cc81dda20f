//! Ordered members with distinct keys, shared until written to.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::vec::Drain;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::narrow::Narrow;
use super::{Json, Stamp, Summary, Text};

type Member = (Text, Json);

/// Up to this many members, comparing keys in turn beats hashing one.
const MAX_LINEAR_SEARCH: usize = 24;

/// A JSON object. Cloning takes constant time, and the first write to a clone copies one level.
#[derive(Clone)]
pub struct Object(Members);

#[derive(Clone)]
enum Members {
    Narrow(Narrow<Member>),
    Wide(Arc<Indexed>),
}

#[derive(Clone, Default)]
struct Indexed {
    members: Vec<Member>,
    positions: HashTable<u32>,
    hasher: RandomState,
    summary: Option<Summary>,
}

impl Indexed {
    /// Every edit starts here.
    fn make_mut(this: &mut Arc<Self>) -> &mut Self {
        let indexed = Arc::make_mut(this);
        indexed.summary = None;
        indexed
    }

    fn position(&self, key: &str) -> Option<usize> {
        let same_key = |&at: &u32| self.members[at as usize].0 == key;
        let at = self.positions.find(self.hasher.hash_one(key), same_key)?;
        Some(*at as usize)
    }

    fn push(&mut self, member: Member) {
        let at = self.members.len() as u32;
        self.members.push(member);
        let hash = |&at: &u32| self.hasher.hash_one(self.members[at as usize].0.as_str());
        self.positions.insert_unique(hash(&at), at, hash);
    }
}

impl Object {
    /// An object without members. It allocates nothing.
    #[inline]
    pub const fn new() -> Self {
        Self(Members::Narrow(Narrow::new()))
    }

    /// An empty object with room for `capacity` members.
    pub fn with_capacity(capacity: usize) -> Self {
        if capacity <= MAX_LINEAR_SEARCH {
            return Self(Members::Narrow(Narrow::collect(capacity, std::iter::empty())));
        }
        Self(Members::Wide(Arc::new(Indexed {
            members: Vec::with_capacity(capacity),
            positions: HashTable::with_capacity(capacity),
            hasher: RandomState::default(),
            summary: None,
        })))
    }

    /// Whether [`Self::of_few_distinct`] can take these keys.
    #[inline]
    pub(crate) fn are_few_and_distinct(keys: &[Text]) -> bool {
        // A Bloom filter of one word spares most keys a comparison with the earlier ones.
        let mut filter = 0_u64;
        let is_new = |(at, key): (usize, &Text)| {
            let bit =
                1_u64 << ((5 * key.len() + usize::from(key.bytes().next().unwrap_or(0))) % 64);
            let may_repeat = filter & bit != 0;
            filter |= bit;
            !may_repeat || !keys[..at].contains(key)
        };
        keys.len() <= MAX_LINEAR_SEARCH && keys.iter().enumerate().all(is_new)
    }

    /// Moves the members in without the checks that each insertion would make.
    #[inline(always)]
    pub(crate) fn of_few_distinct(keys: Drain<'_, Text>, values: Drain<'_, Json>) -> Self {
        Self(Members::Narrow(Narrow::collect(keys.len(), keys.zip(values))))
    }

    /// What is known about all that this object holds.
    #[inline]
    pub fn summary(&self) -> Summary {
        match &self.0 {
            Members::Narrow(members) => members.summary,
            Members::Wide(indexed) => indexed.summary.unwrap_or(Summary::UNKNOWN),
        }
    }

    #[inline]
    pub(crate) fn summarize(&mut self, summary: Summary) {
        match &mut self.0 {
            Members::Narrow(members) => members.summary = summary,
            Members::Wide(indexed) => Arc::make_mut(indexed).summary = Some(summary),
        }
    }

    /// A clone, which is cheaper than [`Clone`]'s if it is the first.
    #[inline(always)]
    pub(super) fn share(&mut self) -> Self {
        match &mut self.0 {
            Members::Narrow(members) => Self(Members::Narrow(members.share())),
            Members::Wide(_) => self.clone(),
        }
    }

    /// Whether this object has clones.
    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        match &self.0 {
            Members::Narrow(members) => members.is_shared(),
            Members::Wide(indexed) => Arc::strong_count(indexed) > 1,
        }
    }

    #[inline]
    pub(crate) fn has_stamp(&self, stamp: Stamp) -> bool {
        matches!(&self.0, Members::Narrow(members) if members.has_stamp(stamp))
    }

    /// Wide objects seldom repeat, and take no stamp.
    #[inline]
    pub(crate) fn stamp(&self, stamp: Stamp) {
        if let Members::Narrow(members) = &self.0 {
            members.stamp(stamp);
        }
    }

    /// The members in order.
    #[inline]
    pub fn as_slice(&self) -> &[(Text, Json)] {
        match &self.0 {
            Members::Narrow(members) => members.as_slice(),
            Members::Wide(indexed) => &indexed.members,
        }
    }

    /// Private because changing a key would leave the index stale.
    #[inline]
    fn as_mut_slice(&mut self) -> &mut [Member] {
        match &mut self.0 {
            Members::Narrow(members) => members.make_mut(),
            Members::Wide(indexed) => &mut Indexed::make_mut(indexed).members,
        }
    }

    /// The number of members.
    #[inline]
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.as_slice().is_empty()
    }

    /// Where `key` stands among the members.
    #[inline(always)]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.0 {
            Members::Narrow(members) => members.as_slice().iter().position(|it| it.0 == key),
            Members::Wide(indexed) => indexed.position(key),
        }
    }

    /// Whether there is a member called `key`.
    #[inline(always)]
    pub fn contains(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The member called `key`.
    #[inline(always)]
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.position(key).map(|at| &self.as_slice()[at].1)
    }

    /// The member called `key`, for editing.
    #[inline]
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.position(key).map(|at| &mut self.as_mut_slice()[at].1)
    }

    /// The member called `key`, if it is a string.
    #[inline]
    pub fn string(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The member called `key`, if it is an object.
    #[inline]
    pub fn object(&self, key: &str) -> Option<&Object> {
        self.get(key)?.as_object()
    }

    /// The member called `key` for editing, if it is an object.
    #[inline]
    pub fn object_mut(&mut self, key: &str) -> Option<&mut Object> {
        self.get_mut(key)?.as_object_mut()
    }

    /// The items of the member called `key`: none unless it is an array.
    #[inline]
    pub fn items(&self, key: &str) -> &[Json] {
        self.get(key).and_then(Json::as_array).unwrap_or_default()
    }

    /// Whether the member called `key` is `true`.
    #[inline]
    pub fn flag(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Json::Bool(true)))
    }

    /// Sets a member and returns its old value. A new key goes last; an old one keeps its place.
    pub fn insert(&mut self, key: impl Into<Text>, value: impl Into<Json>) -> Option<Json> {
        let (key, value) = (key.into(), value.into());
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, value));
        }
        self.push(key, value);
        None
    }

    /// Adds a member whose key is known to be new.
    #[inline]
    pub(super) fn push(&mut self, key: Text, value: Json) {
        match &mut self.0 {
            Members::Narrow(members) if members.as_slice().len() < MAX_LINEAR_SEARCH => {
                members.push((key, value))
            }
            Members::Narrow(members) => {
                let mut indexed = Indexed::default();
                for member in members.as_slice().iter().cloned().chain([(key, value)]) {
                    indexed.push(member);
                }
                self.0 = Members::Wide(Arc::new(indexed));
            }
            Members::Wide(indexed) => Indexed::make_mut(indexed).push((key, value)),
        }
    }

    /// Takes a member out and keeps the order of the rest.
    ///
    /// This takes linear time, so drop many members with [`Object::retain`].
    #[inline]
    pub fn remove(&mut self, key: &str) -> Option<Json> {
        let at = self.position(key)?;
        let (_, value) = match &mut self.0 {
            Members::Narrow(members) => {
                members.make_mut()[at..].rotate_left(1);
                members.pop()?
            }
            Members::Wide(indexed) => {
                let indexed = Indexed::make_mut(indexed);
                indexed.positions.retain(|position| {
                    let removed = *position as usize == at;
                    *position -= u32::from(*position as usize > at);
                    !removed
                });
                indexed.members.remove(at)
            }
        };
        Some(value)
    }

    /// Gives the member called `from` the key `to`, in the same place, replacing any other `to`.
    pub fn rename(&mut self, from: &str, to: &str) {
        if from == to || !self.contains(from) {
            return;
        }
        *self = std::mem::take(self)
            .into_iter()
            .filter(|(key, _)| key != to)
            .map(|(key, value)| (if key == from { to.into() } else { key }, value))
            .collect();
    }

    /// Keeps the members that `keep` accepts. It may edit them on the way.
    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Json) -> bool) {
        match &mut self.0 {
            Members::Narrow(members) => {
                let (all, mut kept) = (members.make_mut(), 0);
                for at in 0..all.len() {
                    let (key, value) = &mut all[at];
                    if keep(key, value) {
                        all.swap(kept, at);
                        kept += 1;
                    }
                }
                for _ in kept..all.len() {
                    members.pop();
                }
            }
            Members::Wide(_) => {
                *self = std::mem::take(self)
                    .into_iter()
                    .filter_map(|(key, mut value)| keep(&key, &mut value).then_some((key, value)))
                    .collect();
            }
        }
    }

    /// A copy with the values that `map` makes of each position and value, and no other members.
    #[inline]
    pub(crate) fn filter_map(&self, mut map: impl FnMut(usize, &Json) -> Option<Json>) -> Self {
        let members = self.iter().enumerate();
        let members = members.filter_map(|(at, (key, old))| Some((key.clone(), map(at, old)?)));
        let Members::Wide(indexed) = &self.0 else {
            return Self(Members::Narrow(Narrow::collect(self.len(), members)));
        };
        let mut kept = Vec::with_capacity(self.len());
        kept.extend(members);
        if kept.len() < self.len() {
            return kept.into_iter().collect();
        }
        let (positions, hasher) = (indexed.positions.clone(), indexed.hasher.clone());
        Self(Members::Wide(Arc::new(Indexed { members: kept, positions, hasher, summary: None })))
    }

    /// The members in order.
    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, (Text, Json)> {
        self.as_slice().iter()
    }

    /// The members in order, with their values open to editing.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&Text, &mut Json)> {
        self.as_mut_slice().iter_mut().map(|(key, value)| (&*key, value))
    }

    /// The keys in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.iter().map(|(key, _)| key)
    }

    /// The values in order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Json> {
        self.iter().map(|(_, value)| value)
    }
}

impl Default for Object {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.as_slice(), other.as_slice())
            || self.len() == other.len()
                && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Extend<Member> for Object {
    fn extend<I: IntoIterator<Item = Member>>(&mut self, members: I) {
        for (key, value) in members {
            self.insert(key, value);
        }
    }
}

impl FromIterator<Member> for Object {
    fn from_iter<I: IntoIterator<Item = Member>>(members: I) -> Self {
        let members = members.into_iter();
        let mut object = Self::with_capacity(members.size_hint().0);
        object.extend(members);
        object
    }
}

impl IntoIterator for Object {
    type Item = Member;
    type IntoIter = std::vec::IntoIter<Member>;

    fn into_iter(self) -> Self::IntoIter {
        match self.0 {
            Members::Narrow(members) => members.into_vec().into_iter(),
            Members::Wide(indexed) => Arc::unwrap_or_clone(indexed).members.into_iter(),
        }
    }
}

impl<'a> IntoIterator for &'a Object {
    type Item = &'a Member;
    type IntoIter = std::slice::Iter<'a, Member>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_takes_three_words() {
        assert_eq!(size_of::<Json>(), 24);
    }

    #[test]
    fn edits_keep_order_and_lookups_at_any_width() {
        for width in [5, MAX_LINEAR_SEARCH, MAX_LINEAR_SEARCH + 1, 200] {
            let mut object = Object::new();
            for n in 0..width {
                object.insert(format!("k{n}"), n);
            }
            let original = object.clone();

            assert_eq!(object.insert("k0", "new"), Some(0usize.into()));
            assert_eq!(object.remove("k1"), Some(1usize.into()));
            assert_eq!(object.get("k4"), Some(&4usize.into()));
            object.rename("k2", "k4");
            object.retain(|key, _| key != "k3");

            let mut expected = vec!["k0".to_owned(), "k4".to_owned()];
            expected.extend((5..width).map(|n| format!("k{n}")));
            assert_eq!(object.keys().collect::<Vec<_>>(), expected.iter().collect::<Vec<_>>());
            for (at, key) in expected.iter().enumerate() {
                assert_eq!(object.position(key), Some(at));
            }
            assert_eq!(object.get("k4"), Some(&2usize.into()));
            assert_eq!((original.len(), original.get("k0")), (width, Some(&0usize.into())));
        }
    }
}
