//! The recall of a catalog's HNSW graphs, by which `benches/scale.py` judges their settings.

use crate::index::vectors::QuantizedVector;
use crate::reader::snapshot::Row;
use crate::search::retrieve::nearest;
use crate::{Result, Snapshot};

impl Snapshot {
    /// The share of the `k` tools nearest to `vector` that the graphs find, against a scan.
    ///
    /// A tool exactly as near as the scan's last counts as found.
    pub fn graph_recall(&self, vector: &[f32], k: usize) -> Result<f64> {
        let quantized = QuantizedVector::new(vector);
        let graphs = Vec::from_iter(self.segments.iter().map(|it| it.graph.as_deref()));
        let is_live = |Row { segment, row }| self.segments[segment].is_live(row);
        let near = nearest::by_vector(self, &graphs, &quantized, k, is_live)?;
        let (mut scanned, mut found) = (Vec::new(), Vec::new());
        for (number, segment) in self.segments.iter().enumerate() {
            let vectors = segment.space()?.tools;
            let cosine = |row| vectors.cosine(&quantized, row);
            let live = segment.live_rows.iter().cloned().flatten();
            scanned.extend(live.clone().map(cosine));
            match segment.graph {
                Some(_) => found
                    .extend(near.iter().filter(|it| it.segment == number).map(|it| cosine(it.row))),
                None => found.extend(live.map(cosine)),
            }
        }
        let k = k.min(scanned.len());
        let Some(last) = k.checked_sub(1) else { return Ok(1.0) };
        let floor = *scanned.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1;
        Ok(found.iter().filter(|&&cosine| cosine >= floor).count().min(k) as f64 / k as f64)
    }
}
