//! A walk of a large tree mostly waits for memory. Asking for all of a node's children at once
//! overlaps those waits, which saves about 7% of converting (x86-64 only).

/// Starts to load what `values`, which are [`Json`](super::Json) or end with one, point at.
///
/// The pointer of a string, array or object is the middle one of a value's three words. Taking
/// that word whatever the value is spares a branch that the CPU could not predict. Where it is no
/// pointer, only the gain is lost.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch_children<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for value in values.iter().take(MAX_CHILDREN).filter(|_| size_of::<T>() >= 16) {
        // SAFETY: the word lies within `value`, and assembly may read it even if it is padding.
        // A prefetch of any address is harmless. A header of 16 bytes precedes most targets.
        unsafe {
            std::arch::asm!(
                "mov {at}, [{at} - 16]",
                "prefetcht0 [{at} - 16]",
                "prefetcht0 [{at} + 48]",
                at = inout(reg) std::ptr::from_ref(value).add(1) => _,
                options(nostack, readonly, preserves_flags),
            );
        }
    }
}

/// Later ones would be evicted before their turn.
#[cfg(target_arch = "x86_64")]
const MAX_CHILDREN: usize = 64;
