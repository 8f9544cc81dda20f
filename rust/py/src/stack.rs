//! Recursion on the caller's thread, whose stack may be as small as musl's 128 KiB.

use std::{panic, thread};

use pyo3::prelude::*;

/// Schemas are walked by recursion, within depth limits that assume this much stack.
pub const STACK_BYTES: usize = 64 << 20;
/// The usual thread of 8 MiB has this much left, and so pays for no second stack.
const ENOUGH_BYTES: usize = 6 << 20;
/// A search only parses schemas, which takes less.
const SEARCH_BYTES: usize = 1 << 20;
/// What a call into Python may need.
const RESERVE_BYTES: usize = 24 << 10;

/// Releases the GIL and runs `work`, on a temporary stack if the thread's own is small.
///
/// `work` must not call Python, which checks its depth against the bounds of the thread's stack.
pub fn detach<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| stacker::maybe_grow(ENOUGH_BYTES, STACK_BYTES, work))
}

/// Like `detach`, for a search, whose embedder calls Python. A small stack costs it a thread.
pub fn detach_search<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| {
        if stacker::remaining_stack().is_none_or(|left| left >= SEARCH_BYTES) {
            return Ok(work());
        }
        thread::scope(|scope| {
            let thread =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
            Ok(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    })
}

/// Whether recursion that calls Python, and so cannot change stacks, must stop here.
pub fn is_nearly_full() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < RESERVE_BYTES)
}
