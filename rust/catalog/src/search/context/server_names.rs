//! An inverted index of the words in the servers' ids and titles.

use std::collections::BTreeSet;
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
    pub(crate) labels: HashMap<String, Vec<usize>>,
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
        let mut labels: HashMap<_, Vec<_>> = HashMap::default();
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
        Self { by_term, labels, spellings, total_idfs, weights: RwLock::default() }
    }

    /// Whether some server's name has `term`.
    pub(crate) fn has(&self, term: &str) -> bool {
        self.by_term.contains_key(term)
    }

    /// Whether `part`, which is folded, starts or ends the name of some provider.
    pub(crate) fn is_part_of_label(&self, part: &str) -> bool {
        self.labels.keys().any(|label| label.starts_with(part) || label.ends_with(part))
    }

    /// The servers that `spelling` may name: each with its match to the name and to the provider.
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
            named.extend(servers.map(|&number| (number, (PART_OF_PROVIDER, PART_OF_PROVIDER))));
        }
        for &(number, is_provider) in self.by_term.get(term).into_iter().flatten() {
            let (name, provider) = named.entry(number).or_default();
            (*name, *provider) = (1.0, if is_provider { 1.0 } else { *provider });
        }
        named
    }
}

pub(crate) fn name_idf(servers: usize, doc_freq: usize) -> f32 {
    (servers as f32 / doc_freq as f32).ln()
}
