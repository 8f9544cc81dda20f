//! An inverted index of the words in the servers' ids and titles.

use std::sync::RwLock;

use foldhash::HashMap;

use super::domain::domain;
use crate::{Snapshot, analysis};

/// What one end of a brand counts for, like `Google` in `googleapis`.
const PART_OF_BRAND: f32 = 0.85;
const SHORTEST_PART: usize = 3;

/// The words of all servers' ids and titles.
pub(crate) struct Names {
    /// For each term, the servers whose name has it, and whether it is their brand.
    pub(crate) bearers: HashMap<String, Vec<(usize, bool)>>,
    /// The labels of domains, which often join several words, and their servers.
    pub(crate) labels: HashMap<String, Vec<usize>>,
    /// For each server, the summed rarity of its name's terms among all names.
    pub(crate) lengths: Vec<f32>,
    pub(crate) weights: RwLock<HashMap<String, f32>>,
}

impl Names {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        let mut bearers: HashMap<_, Vec<_>> = HashMap::default();
        let mut labels: HashMap<_, Vec<_>> = HashMap::default();
        for (number, server) in snapshot.servers().enumerate() {
            let stem = domain(&server.id).and_then(|domain| Some(domain.rsplit_once('.')?.0));
            let brand = stem.or_else(|| server.id.rsplit('/').next()).unwrap_or_default();
            for (name, is_brand) in [(brand, true), (&server.id, false), (&server.title, false)] {
                for term in analysis::words(name)
                    .chain(analysis::compounds(name))
                    .filter_map(analysis::term)
                {
                    let servers = bearers.entry(term).or_default();
                    if servers.last().is_none_or(|&(last, _)| last != number) {
                        servers.push((number, is_brand));
                    }
                }
            }
            for label in brand.split('.') {
                let label = &label.replace(['-', '_', ' '], "");
                labels.entry(analysis::fold(label)).or_default().push(number);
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
    pub(crate) fn has(&self, term: &str) -> bool {
        self.bearers.contains_key(term)
    }

    /// The servers that `spelling` may name: how surely, and whether as their brand.
    pub(crate) fn named_by(
        &self,
        spelling: &str,
        term: &str,
        proper: bool,
    ) -> HashMap<usize, (f32, f32)> {
        let mut named = HashMap::default();
        let part = analysis::fold(spelling);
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

pub(crate) fn name_rarity(servers: usize, bearers: usize) -> f32 {
    (servers as f32 / bearers as f32).ln()
}
