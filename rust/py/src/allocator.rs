//! mimalloc, with a prefetch of the next free block.
//!
//! Parsing is mostly small allocations, made on one thread and often freed on another. A large
//! tree outgrows the cache, so each allocation would miss the cache as it follows the free list.
//!
//! Against plain mimalloc, this saved about 6% of the CPU time of `convert_all` and of
//! `Catalog.build` on a sample of the corpus. Delete it if the gain falls below 3%.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

/// A block up to this size nearly always moves as it grows, so that is done here, with a prefetch.
const SMALL_BYTES: usize = 1024;

pub struct Prefetching;

// SAFETY: every block comes from mimalloc and goes back to it, and a prefetch changes no memory.
unsafe impl GlobalAlloc for Prefetching {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that mimalloc asks for.
        let block = unsafe { MiMalloc.alloc(layout) };
        // mimalloc leaves the link in the block. If it ever stops, only the gain is lost.
        #[cfg(target_arch = "x86_64")]
        if !block.is_null() && layout.size() >= size_of::<usize>() {
            // SAFETY: the block has a word, which assembly may read before it is initialised.
            // A prefetch of any address is harmless.
            unsafe {
                std::arch::asm!(
                    "mov {next}, [{next}]",
                    "prefetcht0 [{next}]",
                    "prefetcht0 [{next} + 64]",
                    next = inout(reg) block => _,
                    options(nostack, readonly, preserves_flags),
                );
            }
        }
        block
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and the block is mimalloc's. The caller promises that `size`
        // makes a valid layout, and the copy is between two live blocks that both hold it.
        unsafe {
            if size > SMALL_BYTES {
                return MiMalloc.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`, and the block is mimalloc's.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
