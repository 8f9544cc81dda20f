//! The directions in which a request points.

use crate::analysis::floats;
use crate::index::vectors::Probe;

pub(crate) struct Aim {
    /// The request with its hint.
    pub(crate) whole: Probe,
    /// The request without the service's name.
    pub(crate) action: Probe,
    /// The whole request as a spec would put it: that is, with its shift.
    pub(crate) meant: Probe,
    /// The direction of the interpreter's shift.
    shift: Probe,
    shift_length: f32,
}

impl Aim {
    /// `whole` is a unit vector.
    pub(crate) fn new(whole: Vec<f32>, action: &[f32], shift: &[f32]) -> Self {
        let mut meant = whole.clone();
        floats::add(&mut meant, 1.0, shift);
        Self {
            whole: Probe::new(&whole),
            action: Probe::new(action),
            meant: Probe::new(&meant),
            shift: Probe::new(shift),
            shift_length: floats::length(shift),
        }
    }

    /// How far the shift goes towards some vector, given a way to take that vector's cosines.
    pub(crate) fn shift(&self, cosine: impl FnOnce(&Probe) -> f32) -> f32 {
        if self.shift_length > 0.0 { self.shift_length * cosine(&self.shift) } else { 0.0 }
    }
}
