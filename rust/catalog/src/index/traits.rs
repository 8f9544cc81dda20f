//! A few fixed-size facts for each row.

use bytemuck::{Pod, Zeroable};

/// What ranking needs to know about a row without parsing its card.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Traits {
    /// How many words its parameters and its body have.
    pub(crate) input_words: u8,
    /// 1 or 0.
    pub(crate) deprecated: u8,
}
