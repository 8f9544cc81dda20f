//! How much a catalog's graphs miss, for the benchmark that their settings are chosen by.

use crate::index::vectors::Probe;
use crate::{Result, Snapshot};

impl Snapshot {
    /// The share of the `k` tools nearest to `vector` that the graphs find, against a scan.
    ///
    /// A tool exactly as near as the scan's last counts as found.
    pub fn graph_recall(&self, vector: &[f32], k: usize) -> Result<f64> {
        let probe = Probe::new(vector);
        let (mut scanned, mut found) = (Vec::new(), Vec::new());
        for segment in &self.segments {
            let vectors = segment.index.space()?.tools;
            let cosine = |row| vectors.cosine(&probe, row);
            let live = segment.live_rows.iter().cloned().flatten();
            scanned.extend(live.clone().map(cosine));
            match &segment.graph {
                Some(graph) => {
                    found.extend(
                        graph.nearest(&probe.bytes, k, |it| segment.is_live(it))?.map(cosine),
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
