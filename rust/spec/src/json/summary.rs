//! What the parser saw within an object, so that a walk can skip what holds nothing for it.

/// Bounds on an object and all that is below it. Editing the object makes them unknown.
#[derive(Clone, Copy)]
pub struct Summary {
    /// It nests no deeper than this, itself included.
    pub levels: u16,
    /// If false, no key starts with `$` or is a discriminator's `mapping` or `defaultMapping`.
    pub may_refer: bool,
    /// If true, every key and string is ASCII.
    pub is_ascii: bool,
}

impl Summary {
    pub(super) const UNKNOWN: Self = Self { levels: u16::MAX, may_refer: true, is_ascii: false };

    /// Whether a member called `key` makes [`Self::may_refer`] true.
    #[inline]
    pub(crate) fn is_referring(key: &str) -> bool {
        key.starts_with('$') || key == "mapping" || key == "defaultMapping"
    }
}
