//! An index of plain passages, in memory, made of the same terms and vectors as that of tools.

use foldhash::HashMap;

use super::fields::{PASSAGE, impact};
use super::postings::{FULL_IMPACT, Postings, RowTerms, Vocabulary, idf};
use super::vectors::{QuantizedVector, RowVectors};
use crate::analysis::StaticEmbeddings;
use crate::analysis::glossary::is_han;
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result, analysis};

/// The weight of a single ideograph, relative to a bigram.
const LONE_IDEOGRAPH: f32 = 0.5;
/// A passage gets the whole keyword score only with this share of the most that BM25 could give.
const GOOD_MATCH: f32 = 0.25;

/// Passages by their position among the texts that the index was made from.
pub struct PassageIndex {
    postings: SectionFile,
    vectors: RowVectors,
}

impl PassageIndex {
    /// Indexes each text with its vector. The vectors are all equally long.
    pub fn new<'a>(
        table: &StaticEmbeddings,
        passages: impl Iterator<Item = (&'a str, &'a [f32])>,
    ) -> Result<Self> {
        let vocabulary = Vocabulary::default();
        let (mut terms, mut vectors) = (RowTerms::default(), RowVectors::default());
        let mut numbers: HashMap<String, Option<u32>> = HashMap::default();
        for (passage, vector) in passages {
            let mut term_numbers = Vec::new();
            visit_words(table, passage, |word, _| {
                if !numbers.contains_key(word) {
                    let number = analysis::term(word).map(|term| vocabulary.number(term));
                    numbers.insert(word.to_owned(), number);
                }
                term_numbers.extend(numbers[word]);
            });
            term_numbers.sort_unstable();
            let occurrence = PASSAGE.occurrence(term_numbers.len());
            let runs = term_numbers.chunk_by(u32::eq);
            terms.push_row(
                runs.map(|run| (run[0], impact([run.len() as f32 * occurrence, 0., 0.]))),
            );
            vectors.push_row(vector);
        }
        let mut file = SectionWriter::in_memory();
        RowTerms::invert(&[&terms], &vocabulary).write(&mut file)?;
        Ok(Self { postings: file.finish()?, vectors })
    }

    /// The `k` best passages and their scores, best first. Of equals, the earlier comes first.
    ///
    /// A score is `keywords` × BM25 ÷ best BM25 + (1 − `keywords`) × cosine. If even the best
    /// passage has few of the query's words, BM25 is divided by that of a good match instead.
    pub fn search(
        &self,
        table: &StaticEmbeddings,
        query: &str,
        vector: &[f32],
        keywords: f32,
        k: usize,
    ) -> Result<Vec<(usize, f32)>> {
        let vectors = self.vectors.view();
        if vectors.len() > 0 && vector.len() != vectors.dimensions() {
            let (given, stored) = (vector.len(), vectors.dimensions());
            let reason = format!("the query has {given} dimensions and the passages {stored}");
            return Err(Error::Embedder(reason.into()));
        }
        let mut cosines = vec![0.0; vectors.len()];
        vectors.cosines(&QuantizedVector::new(vector), 0, &mut cosines);
        let (matches, most) = self.bm25(table, query)?;
        let best = matches.iter().copied().fold(GOOD_MATCH * most, f32::max);
        let score = |(bm25, cosine)| keywords * (bm25 / best) + (1.0 - keywords) * cosine;
        let scores = std::iter::zip(matches, cosines).map(|pair: (f32, f32)| score(pair));
        let mut ranked: Vec<(usize, f32)> = scores.enumerate().collect();
        let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if k < ranked.len() {
            ranked.select_nth_unstable_by(k, order);
            ranked.truncate(k);
        }
        ranked.sort_unstable_by(order);
        Ok(ranked)
    }

    /// Each passage's score, and the most that one could get, which is above zero.
    fn bm25(&self, table: &StaticEmbeddings, query: &str) -> Result<(Vec<f32>, f32)> {
        let postings = Postings::open(&self.postings)?;
        let (mut scores, mut terms) = (vec![0.0; self.vectors.view().len()], Vec::new());
        visit_words(table, query, |word, kind| terms.extend(analysis::term(word).zip(Some(kind))));
        terms.sort_unstable();
        terms.dedup_by(|a, b| a.0 == b.0);
        let mut most = 1e-6;
        for (term, kind) in terms {
            let list = postings.of(&term);
            let share = if kind == Kind::Ideograph { LONE_IDEOGRAPH } else { 1.0 };
            let weight = share * idf(scores.len(), list.rows.len());
            // A passage in English cannot be blamed for lacking Chinese characters.
            if kind == Kind::Word || !list.rows.is_empty() {
                most += weight * FULL_IMPACT;
            }
            for (&row, impact) in list.rows.iter().zip(list.impacts) {
                scores[row as usize] += weight * f32::from(impact.all);
            }
        }
        Ok((scores, most))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Word,
    /// Another sense or a bigram of a Chinese word.
    Related,
    /// Many Chinese words are one character long, and no pair of characters would find them.
    Ideograph,
}

fn visit_words(table: &StaticEmbeddings, prose: &str, mut visit: impl FnMut(&str, Kind)) {
    let (gloss, simplified) = (table.glossary.gloss(prose), table.glossary.simplify(prose));
    let words = analysis::words(&gloss.text).chain(analysis::compounds(prose));
    words.for_each(|word| visit(word, Kind::Word));
    gloss.related().for_each(|word| visit(word, Kind::Related));
    simplified.matches(is_han).for_each(|word| visit(word, Kind::Ideograph));
}
