//! Grouping a segment's vectors into small clusters, by spherical k-means.

use std::ops::Range;

use rayon::prelude::*;
use toolvane_ingest::Progress;

use super::vectors::{QuantizedVector, Vectors};
use crate::Result;

/// The mean number of rows in a cluster.
const CLUSTER_ROWS: usize = 64;
/// Rows are clustered only with their neighbours, which are mostly of the same provider. That
/// keeps the cost linear.
const WINDOW_ROWS: usize = 8192;
const ROUNDS: usize = 2;

pub(super) struct Cluster {
    pub(super) centroid: QuantizedVector,
    /// Ascending, and never empty.
    pub(super) rows: Vec<u32>,
}

/// Clusters that hold each row once.
pub(super) fn of(vectors: Vectors<'_>, progress: &Progress) -> Result<Vec<Cluster>> {
    let windows = (0..vectors.len()).into_par_iter().step_by(WINDOW_ROWS).map(|first| {
        progress.check()?;
        Ok(k_means(vectors, first as u32..vectors.len().min(first + WINDOW_ROWS) as u32))
    });
    Ok(windows.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Starts from runs of adjacent rows, since a spec lists related operations together.
fn k_means(vectors: Vectors<'_>, window: Range<u32>) -> Vec<Cluster> {
    let cluster = |rows: Vec<u32>| {
        let mut sum = vec![0.0; vectors.dimensions()];
        rows.iter().for_each(|&row| vectors.add_to(row, 1.0, &mut sum));
        Cluster { centroid: QuantizedVector::new(&sum), rows }
    };
    let rows = Vec::from_iter(window.clone());
    let mut clusters = Vec::from_iter(rows.chunks(CLUSTER_ROWS).map(|run| cluster(run.to_vec())));
    for _ in 0..ROUNDS {
        let (mut nearest, mut cosines) = (vec![(f32::MIN, 0); rows.len()], vec![0.0; rows.len()]);
        for (number, Cluster { centroid, .. }) in clusters.iter().enumerate() {
            vectors.cosines(centroid, window.start, &mut cosines);
            for (best, &cosine) in nearest.iter_mut().zip(&cosines).filter(|it| *it.1 > it.0.0) {
                *best = (cosine, number);
            }
        }
        let mut members = vec![Vec::new(); clusters.len()];
        rows.iter().zip(nearest).for_each(|(&row, (_, number))| members[number].push(row));
        clusters = members.into_iter().filter(|rows| !rows.is_empty()).map(cluster).collect();
    }
    clusters
}

#[cfg(test)]
mod tests {
    use super::super::vectors::RowVectors;
    use super::*;

    #[test]
    fn every_row_joins_one_cluster_of_its_like() {
        // Runs of three topics, with stray rows among them. The last window is not full.
        let topic = |row: u32| (row as usize / CLUSTER_ROWS + usize::from(row % 50 == 7)) % 3;
        let (mut vectors, count) = (RowVectors::default(), WINDOW_ROWS as u32 + 200);
        for row in 0..count {
            vectors.push_row(&[0, 1, 2].map(|axis| f32::from(axis == topic(row))));
        }
        let clusters = of(vectors.view(), &Progress::default()).unwrap();
        assert!(
            clusters.iter().all(|it| it.rows.iter().all(|&row| topic(row) == topic(it.rows[0])))
        );
        let mut rows = Vec::from_iter(clusters.into_iter().flat_map(|it| it.rows));
        rows.sort_unstable();
        assert_eq!(rows, Vec::from_iter(0..count));
    }
}
