//! Marks with which a walk recognises a shared object that it has been through already.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An object keeps its latest stamp until it is edited, and its clones share it.
///
/// A stamp can be lost at any time, so it may save work but must never change a result.
#[derive(Clone, Copy)]
pub(crate) struct Stamp(pub(super) u64);

impl Stamp {
    /// What an object starts with.
    pub(super) const NONE: Self = Self(0);

    /// A stamp that no object has, in any variant.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed) << u8::BITS)
    }

    /// A walk that can take one object for different things needs a variant for each.
    #[inline]
    pub fn variant(self, variant: u8) -> Self {
        Self(self.0 | u64::from(variant))
    }
}
