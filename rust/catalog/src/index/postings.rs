//! The inverted index: for each term, the rows that have it, each with a precomputed impact.
//!
//! An impact is the part of a BM25F score that depends on the tool alone. Only the IDF is left
//! for query time, when it is counted over the live rows of all segments.

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::offsets::offsets;
use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

/// The limit of a term's impact as its frequency grows.
pub(crate) const FULL_IMPACT: f32 = 255.0;

/// The inverse document frequency (IDF) of a term that `doc_freq` of the `rows` have, in Lucene's
/// form, which is never negative.
pub(crate) fn idf(rows: usize, doc_freq: usize) -> f32 {
    (((rows - doc_freq) as f32 + 0.5) / (doc_freq as f32 + 0.5)).ln_1p()
}

/// BM25F's saturated term frequency in one row, up to [`FULL_IMPACT`].
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Impact {
    /// In all its fields and its server's.
    pub(crate) all: u8,
    /// In the fields that say what the tool does.
    pub(crate) purpose: u8,
    /// In its parameters and its body.
    pub(crate) inputs: u8,
}

/// A value that a filter can match. It is indexed as a term with a space, which no word has.
pub(crate) enum Label<'a> {
    Method(&'a str),
    Tag(&'a str),
    ReadOnly,
}

impl Label<'_> {
    pub(crate) fn term(&self) -> String {
        match self {
            Self::Method(method) => format!("method {}", method.to_ascii_lowercase()),
            Self::Tag(tag) => format!("tag {}", crate::analysis::fold(tag)),
            Self::ReadOnly => "read only".to_owned(),
        }
    }
}

/// Numbers for the terms of one segment, shared by the threads that build it.
#[derive(Default)]
pub(crate) struct Vocabulary(Mutex<HashMap<String, u32>>);

impl Vocabulary {
    pub(super) fn number(&self, term: String) -> u32 {
        let mut numbers = self.0.lock().expect("numbering does not panic");
        let next = numbers.len() as u32;
        *numbers.entry(term).or_insert(next)
    }
}

/// The terms of some rows, row after row.
#[derive(Default)]
pub(super) struct RowTerms {
    counts: Vec<u32>,
    terms: Vec<u32>,
    impacts: Vec<Impact>,
}

impl RowTerms {
    pub(super) fn reserve(&mut self, terms: usize) {
        self.terms.reserve(terms);
        self.impacts.reserve(terms);
    }

    pub(super) fn push_row(&mut self, impacts: impl Iterator<Item = (u32, Impact)>) {
        let before = self.terms.len();
        for (term, impact) in impacts {
            self.terms.push(term);
            self.impacts.push(impact);
        }
        self.counts.push((self.terms.len() - before) as u32);
    }

    /// Regroups the rows of all `parts` by term. A counting sort leaves each term's rows ascending.
    pub(super) fn invert(parts: &[&Self], vocabulary: &Vocabulary) -> Inverted {
        let numbers = vocabulary.0.lock().expect("numbering does not panic");
        let mut lengths = vec![0; numbers.len()];
        parts.iter().flat_map(|part| &part.terms).for_each(|&term| lengths[term as usize] += 1);
        let offsets = offsets(&lengths);

        let (mut next, total) = (offsets.clone(), offsets[lengths.len()] as usize);
        let (mut rows, mut impacts) = (vec![0; total], vec![Impact::default(); total]);
        let mut numbering = 0u32..;
        for part in parts {
            let mut postings = part.terms.iter().zip(&part.impacts);
            for (&count, row) in part.counts.iter().zip(&mut numbering) {
                for (&term, &impact) in postings.by_ref().take(count as usize) {
                    let at = &mut next[term as usize];
                    (rows[*at as usize], impacts[*at as usize]) = (row, impact);
                    *at += 1;
                }
            }
        }

        let mut sorted: Vec<_> = numbers.iter().map(|(term, &n)| (term, u64::from(n))).collect();
        sorted.sort_unstable();
        let terms = fst::Map::from_iter(sorted).expect("the terms are sorted and distinct");
        Inverted { terms, offsets, rows, impacts }
    }
}

pub(super) struct Inverted {
    terms: fst::Map<Vec<u8>>,
    offsets: Vec<u64>,
    rows: Vec<u32>,
    impacts: Vec<Impact>,
}

impl Inverted {
    pub(super) fn write(&self, file: &mut SectionWriter) -> Result<()> {
        file.section("terms", self.terms.as_fst().as_bytes())?;
        file.section("posting-offsets", &self.offsets)?;
        file.section("posting-rows", &self.rows)?;
        file.section("posting-impacts", &self.impacts)
    }
}

pub(crate) struct Postings<'a> {
    terms: fst::Map<&'a [u8]>,
    offsets: &'a [u64],
    all: PostingList<'a>,
}

impl<'a> Postings<'a> {
    pub(super) fn open(file: &'a SectionFile) -> Result<Self> {
        Ok(Self {
            terms: fst::Map::new(file.section("terms")?).map_err(|error| file.damaged(error))?,
            offsets: file.section("posting-offsets")?,
            all: PostingList {
                rows: file.section("posting-rows")?,
                impacts: file.section("posting-impacts")?,
            },
        })
    }

    pub(crate) fn of(&self, term: &str) -> PostingList<'a> {
        let offset = |number: u64| self.offsets[number as usize] as usize;
        self.all.slice(self.terms.get(term).map_or(0..0, |n| offset(n)..offset(n + 1)))
    }
}

/// Ascending rows, each with its impact.
#[derive(Clone, Copy)]
pub(crate) struct PostingList<'a> {
    pub(crate) rows: &'a [u32],
    pub(crate) impacts: &'a [Impact],
}

impl PostingList<'_> {
    pub(crate) fn within(self, rows: &Range<u32>) -> Self {
        let start = match self.rows.first() {
            Some(&first) if first < rows.start => {
                self.rows.partition_point(|&row| row < rows.start)
            }
            _ => 0,
        };
        let reach = &self.rows[start..self.rows.len().min(start + rows.len())];
        let length = match reach.last() {
            Some(&last) if last >= rows.end => reach.partition_point(|&row| row < rows.end),
            _ => reach.len(),
        };
        self.slice(start..start + length)
    }

    /// Zeros if `row` does not hold the term.
    pub(crate) fn impact(self, row: u32) -> Impact {
        self.rows.binary_search(&row).map_or_else(|_| Impact::default(), |at| self.impacts[at])
    }

    fn slice(self, range: Range<usize>) -> Self {
        Self { rows: &self.rows[range.clone()], impacts: &self.impacts[range] }
    }
}
