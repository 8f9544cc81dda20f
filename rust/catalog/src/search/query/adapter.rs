//! The query adapter, which moves a query in everyday words towards the words that specs use.
//!
//! An MLP with one hidden ReLU layer gives a residual to add to the query's vector. It is trained
//! so that "the payment went through twice" moves towards the tools that refund one.

use crate::analysis::floats;

/// The hidden units. On disk, each is a run of bfloat16 numbers in little-endian order: a bias, a
/// weight for each dimension, and an output weight for each dimension.
pub(crate) struct QueryAdapter {
    units: Vec<f32>,
    dimensions: usize,
}

impl QueryAdapter {
    /// Reads the units for vectors of this length, unless `bytes` are not a whole number of them.
    pub(crate) fn read(bytes: &[u8], dimensions: usize) -> Option<Self> {
        let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
        let units = bytes.as_chunks().0.iter().map(widen).collect();
        bytes.len().is_multiple_of(2 * (1 + 2 * dimensions)).then_some(Self { units, dimensions })
    }

    /// What to add to the unit vector of a query whose action has the unit vector `action`.
    pub(crate) fn residual(&self, action: &[f32]) -> Vec<f32> {
        let mut residual = vec![0.0; self.dimensions];
        for unit in self.units.chunks_exact(1 + 2 * self.dimensions) {
            let (weights, output) = unit[1..].split_at(self.dimensions);
            let activation = unit[0] + floats::dot(weights, action);
            if activation > 0.0 {
                floats::add_scaled(&mut residual, activation, output);
            }
        }
        residual
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_active_units_add_to_the_residual() {
        let units = [[0.5_f32, 1.0, 0.0, 2.0, -4.0], [0.25, -1.0, 8.0, 3.0, 3.0]];
        let numbers = units.as_flattened().iter();
        let bytes: Vec<_> = numbers.flat_map(|it| it.to_le_bytes().into_iter().skip(2)).collect();
        assert_eq!(QueryAdapter::read(&bytes, 2).unwrap().residual(&[1.0, 0.0]), [3.0, -6.0]);
        assert!(QueryAdapter::read(&bytes[1..], 2).is_none());
    }
}
