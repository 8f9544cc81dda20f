//! An index of plain passages, in memory, made of the same terms and vectors as that of tools.

use foldhash::HashMap;

use super::fields::{PASSAGE, impact};
use super::postings::{Postings, RowTerms, Vocabulary, idf};
use super::vectors::{QuantizedVector, RowVectors};
use crate::store::sections::{SectionFile, SectionWriter};
use crate::{Error, Result, analysis};

/// The weight of a single ideograph, relative to a bigram.
const LONE_IDEOGRAPH: f32 = 0.5;

/// Passages by their position among the texts that the index was made from.
pub struct PassageIndex {
    postings: SectionFile,
    vectors: RowVectors,
}

impl PassageIndex {
    /// Indexes each text with its vector. The vectors are all equally long.
    pub fn new<'a>(passages: impl Iterator<Item = (&'a str, &'a [f32])>) -> Result<Self> {
        let vocabulary = Vocabulary::default();
        let (mut terms, mut vectors) = (RowTerms::default(), RowVectors::default());
        let mut numbers = HashMap::default();
        for (passage, vector) in passages {
            let number = |word: &&str| analysis::term(word).map(|term| vocabulary.number(term));
            let mut term_numbers: Vec<u32> = words(passage)
                .filter_map(|(word, _)| *numbers.entry(word).or_insert_with_key(number))
                .collect();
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
    /// A score is `keywords` × BM25 ÷ best BM25 + (1 − `keywords`) × cosine.
    pub fn search(
        &self,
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
        let matches = self.bm25(query)?;
        let best = matches.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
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

    fn bm25(&self, query: &str) -> Result<Vec<f32>> {
        let postings = Postings::open(&self.postings)?;
        let mut scores = vec![0.0; self.vectors.view().len()];
        let mut terms: Vec<_> =
            words(query).filter_map(|(word, share)| Some((analysis::term(word)?, share))).collect();
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        terms.dedup();
        for (term, share) in terms {
            let list = postings.of(&term);
            let weight = share * idf(scores.len(), list.rows.len());
            for (&row, impact) in list.rows.iter().zip(list.impacts) {
                scores[row as usize] += weight * f32::from(impact.all);
            }
        }
        Ok(scores)
    }
}

/// The words of `prose`, each with its weight in a query.
///
/// Many Chinese words are one character long, and no pair of characters would find them.
fn words(prose: &str) -> impl Iterator<Item = (&str, f32)> {
    let ideographs = prose.matches(|it| matches!(it, '\u{4E00}'..='\u{9FFF}'));
    let words = analysis::words(prose).chain(analysis::compounds(prose));
    words.map(|word| (word, 1.0)).chain(ideographs.map(|it| (it, LONE_IDEOGRAPH)))
}
