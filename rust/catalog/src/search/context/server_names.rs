//! An inverted index of the words in the servers' ids and titles.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::RwLock;

use foldhash::HashMap;

use super::domain::domain;
use crate::{Snapshot, analysis};

/// The weight of a prefix or suffix of a provider's name, like `Google` in `googleapis`.
const PART_OF_PROVIDER: f32 = 0.85;
const SHORTEST_PART: usize = 3;

/// The words of all servers' ids and titles.
pub(crate) struct ServerNames {
    /// For each term, the servers whose name has it, and whether it is in their provider's name.
    pub(crate) by_term: HashMap<String, Vec<(usize, bool)>>,
    /// The labels of domains, which often join several words, and their servers.
    pub(crate) labels: BTreeMap<String, Vec<usize>>,
    /// The same, spelt backwards.
    reversed_labels: BTreeMap<String, Vec<usize>>,
    /// The labels and the first words of titles, sorted. A typo is corrected to one of these.
    pub(crate) spellings: Vec<String>,
    /// For each server, the summed IDF of its name's terms among all names.
    pub(crate) total_idfs: Vec<f32>,
    /// A cache of how distinctive each term is as a name.
    pub(crate) weights: RwLock<HashMap<String, f32>>,
}

impl ServerNames {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        let mut by_term: HashMap<_, Vec<_>> = HashMap::default();
        let mut labels: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut spellings = BTreeSet::new();
        for (number, server) in snapshot.servers().enumerate() {
            let stem = domain(&server.id).and_then(|domain| Some(domain.rsplit_once('.')?.0));
            let provider = stem.or_else(|| server.id.rsplit('/').next()).unwrap_or_default();
            for (name, is_provider) in
                [(provider, true), (&server.id, false), (&server.title, false)]
            {
                let name = &snapshot.table.glossary.gloss(name).text;
                for term in analysis::words(name)
                    .chain(analysis::compounds(name))
                    .filter_map(analysis::term)
                {
                    let servers = by_term.entry(term).or_default();
                    if servers.last().is_none_or(|&(last, _)| last != number) {
                        servers.push((number, is_provider));
                    }
                }
            }
            spellings.extend(analysis::prose(&server.title).next().map(analysis::fold));
            for label in provider.split('.') {
                let label = &label.replace(['-', '_', ' '], "");
                labels.entry(analysis::fold(label)).or_default().push(number);
            }
        }
        // Summed as integers, so that the map's order does not matter.
        let mut total_idfs = vec![0; snapshot.servers().len()];
        for servers in by_term.values() {
            let idf = (1000.0 * name_idf(total_idfs.len(), servers.len())) as u64;
            servers.iter().for_each(|&(number, _)| total_idfs[number] += idf);
        }
        let total_idfs = total_idfs.into_iter().map(|length| length as f32 / 1000.0).collect();
        spellings.extend(labels.keys().cloned());
        let spellings = spellings.into_iter().collect();
        let reversed_labels = labels.iter().map(|it| (reversed(it.0), it.1.clone())).collect();
        Self { by_term, labels, reversed_labels, spellings, total_idfs, weights: RwLock::default() }
    }

    /// Whether some server's name has `term`.
    pub(crate) fn has(&self, term: &str) -> bool {
        self.by_term.contains_key(term)
    }

    /// Whether `part`, which is folded, starts or ends the name of some provider.
    pub(crate) fn is_part_of_label(&self, part: &str) -> bool {
        !self.with_part_of_label(part).is_empty()
    }

    /// The servers whose provider's name `part` starts or ends, ascending.
    fn with_part_of_label(&self, part: &str) -> Vec<usize> {
        let mut servers = Vec::new();
        for (labels, start) in [(&self.labels, part), (&self.reversed_labels, &reversed(part))] {
            let rest = labels.range::<str, _>((Bound::Included(start), Bound::Unbounded));
            servers.extend(rest.take_while(|it| it.0.starts_with(start)).flat_map(|it| it.1));
        }
        servers.sort_unstable();
        servers.dedup();
        servers
    }

    /// The servers that `spelling` may name: each with its match to the name and to the provider.
    pub(crate) fn named_by(
        &self,
        spelling: &str,
        term: &str,
        proper: bool,
    ) -> Vec<(usize, f32, f32)> {
        let part = analysis::fold(spelling);
        let may_be_part = proper && part.len() >= SHORTEST_PART;
        let by_part = if may_be_part { self.with_part_of_label(&part) } else { Vec::new() };
        let by_term = self.by_term.get(term).map_or(&[][..], Vec::as_slice);
        let whole = by_term.iter().map(|&(number, is_provider)| match is_provider {
            true => (number, 1.0, 1.0),
            false if by_part.binary_search(&number).is_ok() => (number, 1.0, PART_OF_PROVIDER),
            false => (number, 1.0, 0.0),
        });
        let rest =
            by_part.iter().filter(|it| by_term.binary_search_by_key(it, |it| &it.0).is_err());
        whole.chain(rest.map(|&number| (number, PART_OF_PROVIDER, PART_OF_PROVIDER))).collect()
    }
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

pub(crate) fn name_idf(servers: usize, doc_freq: usize) -> f32 {
    (servers as f32 / doc_freq as f32).ln()
}
