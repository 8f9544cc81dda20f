//! Linking the names in a request to the servers that bear them.

use foldhash::HashSet;

use super::parse::Word;
use crate::analysis;
use crate::reader::snapshot::Row;
use crate::search::context::server_names::name_rarity;
use crate::search::context::view::View;

/// More words than this in common with a server's name tell no more.
const MOST_LINK: f32 = 1.5;
/// What a brand in lower case counts for: it may be an ordinary word.
const LOWER_CASE_BRAND: f32 = 0.3;
/// A name may be written as this many words.
const LONGEST_RUN: usize = 3;

/// How a request names one server.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    /// The weight of the capitalised words that its name has.
    pub(crate) name: f32,
    /// The same for words in lower case.
    pub(crate) topic: f32,
    /// The weight of its provider's name.
    pub(crate) brand: f32,
    /// How surely a name in the request is its provider's, however common that word is.
    pub(crate) branded: f32,
    /// The rarity of the words of its name that the request lacks.
    pub(crate) unnamed: f32,
    /// A bit for each of the request's first words that surely names it.
    pub(crate) words: u64,
}

impl Link {
    pub(crate) fn strength(&self) -> f32 {
        self.name + self.brand + LOWER_CASE_BRAND * self.branded + LOWER_CASE_BRAND * self.topic
    }
}

/// The link of `words` to each server.
pub(crate) fn link(view: &View<'_>, words: &[Word]) -> Vec<Link> {
    let names = &view.directory.names;
    let mut links: Vec<_> =
        names.lengths.iter().map(|&unnamed| Link { unnamed, ..Link::default() }).collect();
    let mut seen = HashSet::default();
    let runs = (1..=LONGEST_RUN).flat_map(|length| words.windows(length).enumerate());
    for (start, run) in runs {
        let spelling: String = run.iter().map(|word| word.spelling.as_str()).collect();
        let Some(term) = analysis::term(&spelling).filter(|term| seen.insert(term.clone())) else {
            continue;
        };
        let proper = run[0].proper;
        let named = names.named_by(&spelling, &term, proper > 0.0);
        if named.is_empty() {
            continue;
        }
        let weight = name_weight(view, &term);
        let owners = names.labels.get(&analysis::fold(&spelling));
        let is_whole = |number| owners.is_some_and(|it| it.binary_search(&number).is_ok());
        for (number, (name, brand)) in named {
            let link = &mut links[number];
            link.name = MOST_LINK.min(link.name + weight * name * proper);
            link.topic = MOST_LINK.min(link.topic + weight * name * (1.0 - proper));
            link.brand = link.brand.max(weight * brand * proper.max(LOWER_CASE_BRAND));
            link.branded = link.branded.max(brand * proper * f32::from(is_whole(number)));
            if weight * proper >= LOWER_CASE_BRAND {
                link.words |= ((1_u64 << run.len()) - 1).unbounded_shl(start as u32);
            }
        }
        let bearers = names.bearers.get(&term).map_or(&[][..], Vec::as_slice);
        for &(number, _) in bearers {
            links[number].unnamed -= name_rarity(names.lengths.len(), bearers.len());
        }
    }
    links
}

/// 1 for a term that one provider uses, falling towards 0 for one that all use somewhere.
fn name_weight(view: &View<'_>, term: &str) -> f32 {
    let known = &view.directory.names.weights;
    if let Some(&weight) = known.read().expect("a lookup does not panic").get(term) {
        return weight;
    }
    let mut users = HashSet::default();
    for (segment, columns) in view.columns.iter().enumerate() {
        let mut rows = columns.postings.of(term).rows;
        while let Some(&row) = rows.first() {
            let slot = view.snapshot.slot_of(Row { segment, row });
            users.extend(view.directory.in_slot(slot).map(|server| server.provider));
            let end = view.snapshot.segments[segment].records.rows(slot.slot).end;
            rows = &rows[rows.partition_point(|&row| row < end)..];
        }
    }
    let weight = 1.0 - (users.len().max(1) as f32).ln() / (view.directory.providers as f32).ln_1p();
    known.write().expect("a lookup does not panic").insert(term.to_owned(), weight);
    weight
}
