//! Finding the tools that fit a request.
//!
//! Scores depend only on the live tools, and ties go by id, so a result does not depend on how
//! the tools are spread over segments or in which order they were written.

mod best;
mod editions;
mod first_stage;
mod keywords;

use foldhash::HashSet;
use serde::Serialize;

use self::editions::Editions;
use self::first_stage::{Candidate, FirstStage};
use crate::{Error, Result, Snapshot};

/// Candidates fetched at first beyond `k`. Editions of one API can use up dozens.
const SPARE_CANDIDATES: usize = 192;

/// What to search for.
pub struct Request<'a> {
    /// The words to match.
    pub text: &'a str,
    /// Their embedding, in the space of the token table.
    pub vector: &'a [f32],
    /// The most hits to return.
    pub k: usize,
}

/// A tool that was found.
#[derive(Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The tool's id.
    pub id: String,
    /// Its server's id.
    pub server: String,
    /// Its HTTP method, if it has one.
    pub method: Option<String>,
    /// Its path, if it has one.
    pub path: Option<String>,
    /// What it does, in one line.
    pub summary: String,
    /// How well it fits: higher is better, and at most 1.
    pub score: f32,
    /// The ids of the same operation in other editions of its API.
    pub variants: Vec<String>,
}

impl Snapshot {
    /// The best tools for `request`, best first, with one hit for all editions of an operation.
    pub fn search(&self, request: &Request<'_>) -> Result<Vec<Hit>> {
        let (given, needed) = (request.vector.len(), self.table.dimensions());
        if given != needed {
            let reason =
                format!("the model gives {given} dimensions, but the catalog has {needed}");
            return Err(Error::BadRequest(reason));
        }
        let first_stage = FirstStage::new(self, request)?;
        let mut depth = request.k.saturating_add(SPARE_CANDIDATES);
        loop {
            let candidates = first_stage.best(depth)?;
            let hits = self.collapse(&candidates, request.k)?;
            if hits.len() == request.k || candidates.len() < depth {
                return Ok(hits);
            }
            depth *= 4;
        }
    }

    /// The first `k` candidates that are not variants of an earlier one.
    fn collapse(&self, candidates: &[Candidate], k: usize) -> Result<Vec<Hit>> {
        let (mut hits, mut covered) = (Vec::new(), HashSet::default());
        let mut editions = Editions::new(self);
        for &Candidate { row, score } in candidates {
            if hits.len() == k {
                break;
            }
            if covered.contains(&row) {
                continue;
            }
            let variant_rows = editions.variants(row)?;
            let mut variants =
                variant_rows.iter().map(|&row| self.id(row)).collect::<Result<Vec<_>>>()?;
            variants.sort_unstable();
            covered.extend(variant_rows);

            let (card, server) = (self.card(row)?, self.server_in(self.slot_of(row)).id.clone());
            hits.push(Hit {
                id: format!("{server}/{}", card.name),
                server,
                method: card.method,
                path: card.path,
                summary: card.summary,
                score,
                variants,
            });
        }
        Ok(hits)
    }
}
