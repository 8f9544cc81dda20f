//! The directions in which a request points.

use crate::embed::floats;
use crate::index::vectors::Probe;

pub(super) struct Aim {
    /// The request with its hint.
    pub(super) whole: Probe,
    /// The request without the service's name.
    pub(super) action: Probe,
    /// The whole request as a spec would put it: that is, with its shift.
    pub(super) meant: Probe,
    /// The direction of the [`super::interpreter`]'s shift.
    shift: Probe,
    shift_length: f32,
}

impl Aim {
    /// `whole` is a unit vector.
    pub(super) fn new(whole: Vec<f32>, action: &[f32], shift: &[f32]) -> Self {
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
    pub(super) fn shift(&self, cosine: impl FnOnce(&Probe) -> f32) -> f32 {
        if self.shift_length > 0.0 { self.shift_length * cosine(&self.shift) } else { 0.0 }
    }
}
