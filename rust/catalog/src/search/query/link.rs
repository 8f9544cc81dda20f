//! Entity linking: matching the names in a query to servers.

use foldhash::HashSet;

use super::parse::Word;
use crate::analysis;
use crate::search::context::server_names::name_idf;
use crate::search::context::view::View;

/// The cap on the summed weight of the words shared with a server's name.
const MAX_LINK: f32 = 1.5;
/// The weight of a provider's name in lower case, which may be an ordinary word.
const LOWER_CASE_PROVIDER: f32 = 0.3;
/// A word in lower case starts to count as a name at the first weight, and does fully at the second.
const NAME_WEIGHTS: (f32, f32) = (0.4, 0.7);
/// What is left of the links to other servers, when one is named by its id.
const BESIDE_AN_ID: f32 = 0.5;
/// A name may be written as this many words.
const MAX_NGRAM: usize = 3;

/// How a query names one server.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    /// The weight of the capitalised words that its name has.
    pub(crate) name: f32,
    /// The same for words in lower case.
    pub(crate) topic: f32,
    /// The weight of its provider's name.
    pub(crate) provider: f32,
    /// How likely a name in the query is its provider's, however common that word is.
    pub(crate) provider_named: f32,
    /// The IDF of the words of its name that the query lacks.
    pub(crate) unmatched_idf: f32,
    /// A bit for each of the query's first words that clearly names it.
    pub(crate) words: u64,
}

impl Link {
    pub(crate) fn strength(&self) -> f32 {
        self.name
            + self.provider
            + LOWER_CASE_PROVIDER * self.provider_named
            + LOWER_CASE_PROVIDER * self.topic
    }
}

/// The links of a query to the servers. Few servers have one, so only those take room.
pub(crate) struct Links<'a> {
    linked: Vec<(usize, Link)>,
    /// By server: one more than its position in `linked`, or zero.
    positions: Vec<u32>,
    total_idfs: &'a [f32],
}

impl Links<'_> {
    pub(crate) fn to(&self, server: usize) -> Link {
        match self.positions[server] {
            0 => Link { unmatched_idf: self.total_idfs[server], ..Link::default() },
            position => self.linked[position as usize - 1].1,
        }
    }

    /// The servers that have a link, with its strength.
    pub(crate) fn strengths(&self) -> impl Iterator<Item = (usize, f32)> {
        self.linked.iter().map(|(server, link)| (*server, link.strength()))
    }

    pub(crate) fn strongest(&self) -> Link {
        let strongest = self.strengths().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        strongest.map_or_else(Link::default, |(server, _)| self.to(server))
    }

    /// Weakens the links to all but `server`, whose siblings' ids have most of the same words.
    pub(super) fn single_out(&mut self, server: usize) {
        for (_, link) in self.linked.iter_mut().filter(|it| it.0 != server) {
            link.name *= BESIDE_AN_ID;
            link.topic *= BESIDE_AN_ID;
        }
    }

    fn entry(&mut self, server: usize) -> &mut Link {
        if self.positions[server] == 0 {
            self.linked.push((server, self.to(server)));
            self.positions[server] = self.linked.len() as u32;
        }
        &mut self.linked[self.positions[server] as usize - 1].1
    }
}

/// The links of `words` to the servers.
pub(crate) fn link<'a>(view: &View<'a>, words: &[Word]) -> Links<'a> {
    let names = &view.server_table.names;
    let total_idfs = &names.total_idfs;
    let mut links = Links { linked: Vec::new(), positions: vec![0; total_idfs.len()], total_idfs };
    let mut seen = HashSet::default();
    let ngrams = (1..=MAX_NGRAM).flat_map(|length| words.windows(length).enumerate());
    for (start, ngram) in ngrams {
        let spelling: String = ngram.iter().map(|word| word.spelling.as_str()).collect();
        let Some(term) = analysis::term(&spelling).filter(|term| seen.insert(term.clone())) else {
            continue;
        };
        let proper = ngram[0].proper.max(name_likelihood(view, &spelling, &term));
        let named = names.named_by(&spelling, &term, proper > 0.0);
        if named.is_empty() {
            continue;
        }
        let weight = name_weight(view, &term);
        let owners = names.labels.get(&analysis::fold(&spelling));
        let is_whole = |number| owners.is_some_and(|it| it.binary_search(&number).is_ok());
        for (number, name, provider) in named {
            let link = links.entry(number);
            link.name = MAX_LINK.min(link.name + weight * name * proper);
            link.topic = MAX_LINK.min(link.topic + weight * name * (1.0 - proper));
            link.provider = link.provider.max(weight * provider * proper.max(LOWER_CASE_PROVIDER));
            link.provider_named =
                link.provider_named.max(provider * proper * f32::from(is_whole(number)));
            if weight * proper >= LOWER_CASE_PROVIDER {
                link.words |= ((1_u64 << ngram.len()) - 1).unbounded_shl(start as u32);
            }
        }
        let servers = names.by_term.get(&term).map_or(&[][..], Vec::as_slice);
        let idf = name_idf(total_idfs.len(), servers.len());
        servers.iter().for_each(|&(number, _)| links.entry(number).unmatched_idf -= idf);
    }
    links
}

/// How likely `spelling` is a server's name, whatever its case: few providers use the word, and it
/// is a provider's name or no English word.
fn name_likelihood(view: &View<'_>, spelling: &str, term: &str) -> f32 {
    let (names, folded) = (&view.server_table.names, analysis::fold(spelling));
    let is_label = names.labels.contains_key(&folded);
    if !is_label && !names.has(term) {
        return 0.0;
    }
    let (low, high) = NAME_WEIGHTS;
    let likelihood = ((name_weight(view, term) - low) / (high - low)).clamp(0.0, 1.0);
    let is_name = || {
        is_label || !view.snapshot.table.is_one_piece(spelling) || names.is_part_of_label(&folded)
    };
    if likelihood > 0.0 && is_name() { likelihood } else { 0.0 }
}

/// 1 for a term that one provider uses, falling towards 0 for one that all use somewhere.
fn name_weight(view: &View<'_>, term: &str) -> f32 {
    let known = &view.server_table.names.weights;
    if let Some(&weight) = known.read().expect("a lookup does not panic").get(term) {
        return weight;
    }
    let providers = &view.server_table.providers;
    let users = providers.among(view.columns.iter().map(|it| it.postings.of(term).rows));
    let weight = 1.0 - (users.max(1) as f32).ln() / (providers.count as f32).ln_1p();
    known.write().expect("a lookup does not panic").insert(term.to_owned(), weight);
    weight
}
