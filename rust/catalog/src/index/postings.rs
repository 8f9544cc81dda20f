//! For each term, the rows that hold it and how strongly.
//!
//! An impact is the part of a BM25F score that depends on the tool alone. Only a term's rarity is
//! left for the time of the search, where it is counted over all live rows of all segments.

use std::ops::Range;
use std::sync::Mutex;

use foldhash::HashMap;

use super::offsets;
use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

/// The impact of a term whose frequency has no bound.
pub(crate) const FULL_IMPACT: f32 = 255.0;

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
    impacts: Vec<u8>,
}

impl RowTerms {
    pub(super) fn push_row(&mut self, impacts: impl ExactSizeIterator<Item = (u32, u8)>) {
        self.counts.push(impacts.len() as u32);
        for (term, impact) in impacts {
            self.terms.push(term);
            self.impacts.push(impact);
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.counts.extend(&other.counts);
        self.terms.extend(&other.terms);
        self.impacts.extend(&other.impacts);
    }

    /// Regroups by term with a counting sort, which leaves each term's rows ascending.
    pub(super) fn invert(&self, vocabulary: &Vocabulary) -> Inverted {
        let numbers = vocabulary.0.lock().expect("numbering does not panic");
        let mut lengths = vec![0; numbers.len()];
        for &term in &self.terms {
            lengths[term as usize] += 1;
        }
        let offsets = offsets(&lengths);

        let mut next = offsets.clone();
        let (mut rows, mut impacts) = (vec![0; self.terms.len()], vec![0; self.terms.len()]);
        let mut postings = self.terms.iter().zip(&self.impacts);
        for (row, &count) in (0..).zip(&self.counts) {
            for (&term, &impact) in postings.by_ref().take(count as usize) {
                let at = &mut next[term as usize];
                (rows[*at as usize], impacts[*at as usize]) = (row, impact);
                *at += 1;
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
    impacts: Vec<u8>,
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
    pub(crate) impacts: &'a [u8],
}

impl PostingList<'_> {
    pub(crate) fn within(self, rows: &Range<u32>) -> Self {
        let position = |bound| self.rows.partition_point(|&row| row < bound);
        self.slice(position(rows.start)..position(rows.end))
    }

    fn slice(self, range: Range<usize>) -> Self {
        Self { rows: &self.rows[range.clone()], impacts: &self.impacts[range] }
    }
}
