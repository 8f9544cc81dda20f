//! Linking the names in a request to the servers that bear them.

use std::sync::RwLock;

use foldhash::{HashMap, HashSet};

use super::directory::domain;
use super::phrase::Word;
use super::view::View;
use crate::reader::snapshot::Row;
use crate::{Snapshot, text};

/// More words than this in common with a server's name tell no more.
const MOST_LINK: f32 = 1.5;
/// What a brand in lower case counts for: it may be an ordinary word.
const LOWER_CASE_BRAND: f32 = 0.3;
/// What one end of a brand counts for, like `Google` in `googleapis`.
const PART_OF_BRAND: f32 = 0.85;
const SHORTEST_PART: usize = 3;
/// A name may be written as this many words.
const LONGEST_RUN: usize = 3;

/// The words of all servers' ids and titles.
pub(super) struct Names {
    /// For each term, the servers whose name has it, and whether it is their brand.
    bearers: HashMap<String, Vec<(usize, bool)>>,
    /// The labels of domains, which often join several words, and their servers.
    labels: HashMap<String, Vec<usize>>,
    /// For each server, the summed rarity of its name's terms among all names.
    lengths: Vec<f32>,
    weights: RwLock<HashMap<String, f32>>,
}

/// How a request names one server.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// The weight of the capitalised words that its name has.
    pub(super) name: f32,
    /// The same for words in lower case.
    pub(super) topic: f32,
    /// The weight of its provider's name.
    pub(super) brand: f32,
    /// How surely a name in the request is its provider's, however common that word is.
    pub(super) branded: f32,
    /// The rarity of the words of its name that the request lacks.
    pub(super) unnamed: f32,
    /// A bit for each of the request's first words that surely names it.
    pub(super) words: u64,
}

impl Link {
    pub(super) fn strength(&self) -> f32 {
        self.name + self.brand + LOWER_CASE_BRAND * self.branded + LOWER_CASE_BRAND * self.topic
    }
}

impl Names {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut bearers: HashMap<_, Vec<_>> = HashMap::default();
        let mut labels: HashMap<_, Vec<_>> = HashMap::default();
        for (number, server) in snapshot.servers().enumerate() {
            let stem = domain(&server.id).and_then(|domain| Some(domain.rsplit_once('.')?.0));
            let brand = stem.or_else(|| server.id.rsplit('/').next()).unwrap_or_default();
            for (name, is_brand) in [(brand, true), (&server.id, false), (&server.title, false)] {
                for term in text::words(name).chain(text::compounds(name)).filter_map(text::term) {
                    let servers = bearers.entry(term).or_default();
                    if servers.last().is_none_or(|&(last, _)| last != number) {
                        servers.push((number, is_brand));
                    }
                }
            }
            for label in brand.split('.') {
                let label = &label.replace(['-', '_', ' '], "");
                labels.entry(text::fold(label)).or_default().push(number);
            }
        }
        // Summed as integers, so that the map's order does not matter.
        let mut lengths = vec![0; snapshot.servers().len()];
        for servers in bearers.values() {
            let rarity = (1000.0 * name_rarity(lengths.len(), servers.len())) as u64;
            servers.iter().for_each(|&(number, _)| lengths[number] += rarity);
        }
        let lengths = lengths.into_iter().map(|length| length as f32 / 1000.0).collect();
        Self { bearers, labels, lengths, weights: RwLock::default() }
    }

    /// Whether some server's name has `term`.
    pub(super) fn has(&self, term: &str) -> bool {
        self.bearers.contains_key(term)
    }

    /// The servers that `spelling` may name: how surely, and whether as their brand.
    fn named_by(&self, spelling: &str, term: &str, proper: bool) -> HashMap<usize, (f32, f32)> {
        let mut named = HashMap::default();
        let part = text::fold(spelling);
        if proper && part.len() >= SHORTEST_PART {
            let holds = |label: &str| label.starts_with(&part) || label.ends_with(&part);
            let servers = self.labels.iter().filter(|it| holds(it.0)).flat_map(|it| it.1);
            named.extend(servers.map(|&number| (number, (PART_OF_BRAND, PART_OF_BRAND))));
        }
        for &(number, is_brand) in self.bearers.get(term).into_iter().flatten() {
            let (name, brand) = named.entry(number).or_default();
            (*name, *brand) = (1.0, if is_brand { 1.0 } else { *brand });
        }
        named
    }
}

fn name_rarity(servers: usize, bearers: usize) -> f32 {
    (servers as f32 / bearers as f32).ln()
}

impl View<'_> {
    /// The link of `words` to each server.
    pub(super) fn link(&self, words: &[Word]) -> Vec<Link> {
        let names = &self.directory.names;
        let mut links: Vec<_> =
            names.lengths.iter().map(|&unnamed| Link { unnamed, ..Link::default() }).collect();
        let mut seen = HashSet::default();
        let runs = (1..=LONGEST_RUN).flat_map(|length| words.windows(length).enumerate());
        for (start, run) in runs {
            let spelling: String = run.iter().map(|word| word.spelling.as_str()).collect();
            let Some(term) = text::term(&spelling).filter(|term| seen.insert(term.clone())) else {
                continue;
            };
            let proper = run[0].proper;
            let named = names.named_by(&spelling, &term, proper > 0.0);
            if named.is_empty() {
                continue;
            }
            let weight = self.name_weight(&term);
            let owners = names.labels.get(&text::fold(&spelling));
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
    fn name_weight(&self, term: &str) -> f32 {
        let known = &self.directory.names.weights;
        if let Some(&weight) = known.read().expect("a lookup does not panic").get(term) {
            return weight;
        }
        let mut users = HashSet::default();
        for (segment, columns) in self.columns.iter().enumerate() {
            let mut rows = columns.postings.of(term).rows;
            while let Some(&row) = rows.first() {
                let slot = self.snapshot.slot_of(Row { segment, row });
                users.extend(self.directory.in_slot(slot).map(|server| server.provider));
                let end = self.snapshot.segments[segment].records.rows(slot.slot).end;
                rows = &rows[rows.partition_point(|&row| row < end)..];
            }
        }
        let weight =
            1.0 - (users.len().max(1) as f32).ln() / (self.directory.providers as f32).ln_1p();
        known.write().expect("a lookup does not panic").insert(term.to_owned(), weight);
        weight
    }
}
