//! Which branch of a new union continues which branch of the old one.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use toolvane_spec::json::{Json, Object};

use super::constraints::{Shift, shifts};
use crate::normal_form::{Alternative, Types};
use crate::schema::holds_schemas;

/// Beyond this many candidate pairs, the branches that are left count as lost and gained.
const MAX_SCORED: usize = 40_000;

/// The alternatives of one type, sorted out.
#[derive(Default)]
pub(super) struct Pairing<'a> {
    pub pairs: Vec<(&'a Alternative, &'a Alternative)>,
    pub lost: Vec<&'a Alternative>,
    pub gained: Vec<&'a Alternative>,
}

/// Pairs by name, then by content, then by likeness. `breaks` is the shift that hurts a caller.
pub(super) fn pair<'a>(
    old: &[&'a Alternative],
    new: &[&'a Alternative],
    types: Types,
    breaks: Shift,
) -> Pairing<'a> {
    if let (&[old], &[new]) = (old, new) {
        return Pairing { pairs: vec![(old, new)], ..Pairing::default() };
    }
    let mut pairing = Pairing { pairs: Vec::new(), lost: old.to_vec(), gained: new.to_vec() };
    pairing.by_key(|it| Some(Json::from(it.name.clone()?)));
    pairing.by_key(|it| Some(Json::Array(it.parts.iter().cloned().map(Json::from).collect())));
    let is_merged = pairing.pairs.is_empty();
    if pairing.lost.len() * pairing.gained.len() <= MAX_SCORED {
        pairing.by_likeness(types, breaks);
    }
    if pairing.lost.len() * new.len() + pairing.gained.len() * old.len() <= MAX_SCORED {
        pairing.lost.retain(|lost| !new.iter().any(|wide| covers(wide, lost, types)));
        pairing.gained.retain(|gained| !old.iter().any(|wide| covers(wide, gained, types)));
    }
    // Several branches may have become one schema that takes them all, or the other way round.
    match (old, new, breaks) {
        (_, &[only], Shift::Narrowed) if is_merged => {
            pairing.pairs.extend(pairing.lost.drain(..).map(|lost| (lost, only)));
        }
        (&[only], _, Shift::Widened) if is_merged => {
            pairing.pairs.extend(pairing.gained.drain(..).map(|gained| (only, gained)));
        }
        _ => {}
    }
    pairing
}

impl Pairing<'_> {
    fn by_key(&mut self, key: impl Fn(&Alternative) -> Option<Json>) {
        let mut waiting: HashMap<Json, Vec<usize>> = HashMap::default();
        for (at, key) in self.gained.iter().map(|it| key(it)).enumerate().rev() {
            key.into_iter().for_each(|key| waiting.entry(key).or_default().push(at));
        }
        let found = self.lost.iter().enumerate();
        let found = found.filter_map(|(at, it)| Some((at, waiting.get_mut(&key(it)?)?.pop()?)));
        let found = found.collect();
        self.take(found);
    }

    fn by_likeness(&mut self, types: Types, breaks: Shift) {
        let mut scored = Vec::new();
        for (i, old) in self.lost.iter().enumerate() {
            for (j, new) in self.gained.iter().enumerate() {
                scored.extend(likeness(old, new, types, breaks).map(|it| (Reverse(it), i, j)));
            }
        }
        scored.sort_unstable();
        self.take(scored.into_iter().map(|(_, i, j)| (i, j)).collect());
    }

    /// Makes pairs of the `candidates` whose sides are still free, in their order.
    fn take(&mut self, candidates: Vec<(usize, usize)>) {
        let mut lost: Vec<_> = self.lost.drain(..).map(Some).collect();
        let mut gained: Vec<_> = self.gained.drain(..).map(Some).collect();
        for (i, j) in candidates {
            if let (Some(old), Some(new)) = (lost[i], gained[j]) {
                self.pairs.push((old, new));
                (lost[i], gained[j]) = (None, None);
            }
        }
        self.lost.extend(lost.into_iter().flatten());
        self.gained.extend(gained.into_iter().flatten());
    }
}

/// `None` for objects whose tags, the properties with one allowed value, contradict each other.
fn likeness(old: &Alternative, new: &Alternative, types: Types, breaks: Shift) -> Option<i64> {
    let (before, after) = (old.keys("properties"), new.keys("properties"));
    let (mut same, mut tags, mut clashes) = (0, 0, 0);
    for name in &before {
        let (a, b) = (old.member("properties", name), new.member("properties", name));
        same += i64::from(a == b);
        match (tag(&a), tag(&b)) {
            (Some(a), Some(b)) if a == b => tags += 1,
            (Some(_), Some(_)) => clashes += 1,
            _ => {}
        }
    }
    let item_type = |it: &Alternative| it.all("items").find_map(|items| items.get("type")).cloned();
    let items = i64::from(item_type(old) == item_type(new))
        + i64::from(old.below("items") == new.below("items"));
    let cost = |(shift, _): &(Shift, _)| if [breaks, Shift::Both].contains(shift) { 20 } else { 1 };
    let moved: i64 = shifts(old, new, types).iter().map(cost).sum();
    let overlap = 10 * jaccard(&before, &after) + jaccard(&old.required(), &new.required());
    (clashes == 0).then_some(1000 * tags + overlap + same + 50 * items - moved)
}

fn tag(schemas: &[Object]) -> Option<&Json> {
    schemas.iter().find_map(|schema| match schema.items("enum") {
        [only] => Some(only),
        _ => schema.get("const"),
    })
}

/// In per cent.
fn jaccard(a: &[&str], b: &[&str]) -> i64 {
    let all: HashSet<_> = a.iter().chain(b).collect();
    (100 * (a.len() + b.len() - all.len())).checked_div(all.len()).unwrap_or(100) as i64
}

/// Whether `wide` plainly takes all that `narrow` does.
fn covers(wide: &Alternative, narrow: &Alternative, types: Types) -> bool {
    let has_structure = |part: &Object| {
        let is_spent = |key: &str| matches!(key, "allOf" | "anyOf" | "oneOf");
        part.keys().any(|key| key == "required" || holds_schemas(key) && !is_spent(key))
    };
    wide.parts == narrow.parts
        || !wide.parts.iter().any(has_structure)
            && (narrow.types & types) - wide.types == Types::NONE
            && shifts(narrow, wide, types).iter().all(|(shift, _)| *shift == Shift::Widened)
}
