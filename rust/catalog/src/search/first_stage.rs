//! Scoring tools by keywords and vectors together, and keeping the best.

use super::best::Best;
use super::{Request, keywords};
use crate::index::graph::Graph;
use crate::index::vectors::Probe;
use crate::snapshot::Row;
use crate::{Result, Snapshot};

/// The share of the score that goes to BM25F, relative to its best. The cosine has the rest.
const KEYWORD_SHARE: f32 = 0.2;
/// Rows compared at a time: their cosines stay in the nearest cache.
const SCAN_ROWS: usize = 1024;

pub(super) struct Candidate {
    pub(super) row: Row,
    pub(super) score: f32,
}

pub(super) struct FirstStage<'a> {
    snapshot: &'a Snapshot,
    probe: Probe,
    keywords: Vec<Vec<f32>>,
    keyword_weight: f32,
}

impl<'a> FirstStage<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, request: &Request<'_>) -> Result<Self> {
        let keywords = keywords::scores(snapshot, request.text)?;
        // No score is negative, so their bits are ordered as they are, and integers vectorise.
        let bits = keywords.iter().flatten().map(|score| score.to_bits());
        let best = f32::from_bits(bits.fold(0, u32::max));
        let keyword_weight = if best > 0.0 { KEYWORD_SHARE / best } else { 0.0 };
        Ok(Self { snapshot, probe: Probe::new(request.vector), keywords, keyword_weight })
    }

    /// The `depth` best tools in order, or all if there are fewer.
    pub(super) fn best(&self, depth: usize) -> Result<Vec<Candidate>> {
        let mut best = Best::new(depth);
        for (number, segment) in self.snapshot.segments.iter().enumerate() {
            match &segment.graph {
                Some(graph) if depth < segment.live_tools() => {
                    self.follow(number, graph, depth, &mut best)?;
                }
                _ => self.scan(number, &mut best)?,
            }
        }
        let mut best = best.into_items();
        let place = |row: Row| (&self.snapshot.server_in(self.snapshot.slot_of(row)).id, row.row);
        best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| place(a.1).cmp(&place(b.1))));
        Ok(best.into_iter().take(depth).map(|(score, row)| Candidate { row, score }).collect())
    }

    fn scan(&self, number: usize, best: &mut Best<Row>) -> Result<()> {
        let segment = &self.snapshot.segments[number];
        let vectors = segment.index.vectors()?;
        let mut buffer = [0.0; SCAN_ROWS];
        for rows in &segment.live_rows {
            let keywords = &self.keywords[number][rows.start as usize..rows.end as usize];
            for (first, keywords) in rows.clone().step_by(SCAN_ROWS).zip(keywords.chunks(SCAN_ROWS))
            {
                let cosines = &mut buffer[..keywords.len()];
                vectors.cosines(&self.probe, first, cosines);
                for (row, (&keyword, &cosine)) in (first..).zip(keywords.iter().zip(&*cosines)) {
                    best.offer(self.fuse(keyword, cosine), Row { segment: number, row });
                }
            }
        }
        Ok(())
    }

    /// Scores only the rows that the graph finds nearest and those that match the most words.
    fn follow(
        &self,
        number: usize,
        graph: &Graph,
        depth: usize,
        best: &mut Best<Row>,
    ) -> Result<()> {
        let (segment, keywords) = (&self.snapshot.segments[number], &self.keywords[number]);
        let mut by_keyword = Best::new(depth);
        for (row, &score) in (0..).zip(keywords).filter(|(_, score)| **score > 0.0) {
            by_keyword.offer(score, row);
        }
        let nearest = graph.nearest(&self.probe.bytes, depth, |row| segment.is_live(row))?;
        let matching = by_keyword.into_items().into_iter().map(|(_, row)| row);
        let mut rows: Vec<_> = nearest.chain(matching).collect();
        rows.sort_unstable();
        rows.dedup();

        let vectors = segment.index.vectors()?;
        for row in rows {
            let mut cosine = [0.0];
            vectors.cosines(&self.probe, row, &mut cosine);
            best.offer(self.fuse(keywords[row as usize], cosine[0]), Row { segment: number, row });
        }
        Ok(())
    }

    fn fuse(&self, keyword: f32, cosine: f32) -> f32 {
        self.keyword_weight * keyword + (1.0 - KEYWORD_SHARE) * cosine
    }
}
