//! The vectors of one query.

use crate::analysis::floats;
use crate::index::vectors::QuantizedVector;

#[derive(Clone)]
pub(crate) struct QueryVectors {
    /// The query with its hint.
    pub(crate) whole: QuantizedVector,
    /// The query without the service's name.
    pub(crate) action: QuantizedVector,
    /// The whole query plus the query adapter's residual.
    pub(crate) adapted: QuantizedVector,
    /// The residual's direction.
    residual: QuantizedVector,
    residual_norm: f32,
}

impl QueryVectors {
    /// `whole` is a unit vector.
    pub(crate) fn new(whole: Vec<f32>, action: &[f32], residual: &[f32]) -> Self {
        let mut adapted = whole.clone();
        floats::add_scaled(&mut adapted, 1.0, residual);
        Self {
            whole: QuantizedVector::new(&whole),
            action: QuantizedVector::new(action),
            adapted: QuantizedVector::new(&adapted),
            residual: QuantizedVector::new(residual),
            residual_norm: floats::norm(residual),
        }
    }

    /// The residual's dot product with a unit vector, given a function that takes cosines to it.
    pub(crate) fn residual(&self, cosine: impl FnOnce(&QuantizedVector) -> f32) -> f32 {
        if self.residual_norm > 0.0 { self.residual_norm * cosine(&self.residual) } else { 0.0 }
    }
}
