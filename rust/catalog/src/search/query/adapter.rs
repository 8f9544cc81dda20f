//! The query adapter, which moves a query in everyday words towards the words that specs use.
//!
//! An MLP with one hidden ReLU layer gives a residual to add to the query's vector. It is trained
//! so that "the payment went through twice" moves towards the tools that refund one.

use crate::analysis::floats;
use crate::index::vectors::{QuantizedVector, RowVectors};

/// The hidden units. On disk, each is a run of bfloat16 numbers in little-endian order: a bias, a
/// weight for each dimension, and an output weight for each dimension.
///
/// In memory the weights are int8, since reading them is most of the work.
#[derive(Default)]
pub(crate) struct QueryAdapter {
    units: Vec<Unit>,
    inputs: RowVectors,
    outputs: RowVectors,
}

struct Unit {
    bias: f32,
    input_norm: f32,
    output_norm: f32,
}

impl QueryAdapter {
    /// Reads the units for vectors of this length, unless `bytes` are not a whole number of them.
    pub(crate) fn read(bytes: &[u8], dimensions: usize) -> Option<Self> {
        let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
        let (mut adapter, units) = (Self::default(), bytes.chunks_exact(2 * (1 + 2 * dimensions)));
        let is_whole = units.remainder().is_empty();
        for unit in units {
            let numbers: Vec<_> = unit.as_chunks().0.iter().map(widen).collect();
            let (input, output) = numbers[1..].split_at(dimensions);
            adapter.inputs.push_row(input);
            adapter.outputs.push_row(output);
            let (input_norm, output_norm) = (floats::norm(input), floats::norm(output));
            adapter.units.push(Unit { bias: numbers[0], input_norm, output_norm });
        }
        is_whole.then_some(adapter)
    }

    /// What to add to the unit vector of a query whose action has the direction `action`.
    pub(crate) fn residual(&self, action: &QuantizedVector) -> Vec<f32> {
        let mut cosines = vec![0.0; self.units.len()];
        self.inputs.view().cosines(action, 0, &mut cosines);
        let (outputs, mut residual) = (self.outputs.view(), vec![0.0; action.bytes.len()]);
        for (row, (unit, cosine)) in (0..).zip(self.units.iter().zip(cosines)) {
            let activation = unit.bias + unit.input_norm * cosine;
            if activation > 0.0 {
                outputs.add_to(row, activation * unit.output_norm, &mut residual);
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
        let action = QuantizedVector::new(&[1.0, 0.0]);
        let residual = QueryAdapter::read(&bytes, 2).unwrap().residual(&action);
        assert_eq!(QuantizedVector::new(&residual).bytes, [64, -127]);
        assert!((floats::norm(&residual) - floats::norm(&[3.0, -6.0])).abs() < 1e-4);
        assert!(QueryAdapter::read(&bytes[1..], 2).is_none());
    }
}
