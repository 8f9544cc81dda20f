//! The recall of a catalog's HNSW graphs, by which `benches/scale.py` judges their settings.

use crate::index::vectors::QuantizedVector;
use crate::{Result, Snapshot};

impl Snapshot {
    /// The share of the `k` tools nearest to `vector` that the graphs find, against a scan.
    ///
    /// A tool exactly as near as the scan's last counts as found.
    pub fn graph_recall(&self, vector: &[f32], k: usize) -> Result<f64> {
        let quantized = QuantizedVector::new(vector);
        let (mut scanned, mut found) = (Vec::new(), Vec::new());
        for segment in &self.segments {
            let vectors = segment.index.space()?.tools;
            let cosine = |row| vectors.cosine(&quantized, row);
            let live = segment.live_rows.iter().cloned().flatten();
            scanned.extend(live.clone().map(cosine));
            match &segment.graph {
                Some(graph) => {
                    found.extend(
                        graph.nearest(&quantized.bytes, k, |it| segment.is_live(it))?.map(cosine),
                    );
                }
                None => found.extend(live.map(cosine)),
            }
        }
        let k = k.min(scanned.len());
        let Some(last) = k.checked_sub(1) else { return Ok(1.0) };
        let floor = *scanned.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1;
        Ok(found.iter().filter(|&&cosine| cosine >= floor).count().min(k) as f64 / k as f64)
    }
}
