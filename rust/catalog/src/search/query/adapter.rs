//! From a request in everyday words towards the words that specs use.
//!
//! A network with one hidden layer gives a shift for the request's vector. It is fitted so that
//! "the payment went through twice" moves towards the tools that refund one.

use crate::analysis::floats;

/// The hidden units. On disk, each is a run of bfloat16 numbers in little-endian order: a bias, a
/// weight for each dimension, and the shift that it adds when it is active.
pub(crate) struct Interpreter {
    units: Vec<f32>,
    dimensions: usize,
}

impl Interpreter {
    /// Reads the units for vectors of this length, unless `bytes` are not a whole number of them.
    pub(crate) fn read(bytes: &[u8], dimensions: usize) -> Option<Self> {
        let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
        let units = bytes.as_chunks().0.iter().map(widen).collect();
        bytes.len().is_multiple_of(2 * (1 + 2 * dimensions)).then_some(Self { units, dimensions })
    }

    /// What to add to the unit vector of a request whose action has the unit vector `action`.
    pub(crate) fn shift(&self, action: &[f32]) -> Vec<f32> {
        let mut shift = vec![0.0; self.dimensions];
        for unit in self.units.chunks_exact(1 + 2 * self.dimensions) {
            let (weights, output) = unit[1..].split_at(self.dimensions);
            let activity = unit[0] + floats::dot(weights, action);
            if activity > 0.0 {
                floats::add(&mut shift, activity, output);
            }
        }
        shift
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_active_units_shift() {
        let units = [[0.5_f32, 1.0, 0.0, 2.0, -4.0], [0.25, -1.0, 8.0, 3.0, 3.0]];
        let numbers = units.as_flattened().iter();
        let bytes: Vec<_> = numbers.flat_map(|it| it.to_le_bytes().into_iter().skip(2)).collect();
        assert_eq!(Interpreter::read(&bytes, 2).unwrap().shift(&[1.0, 0.0]), [3.0, -6.0]);
        assert!(Interpreter::read(&bytes[1..], 2).is_none());
    }
}
