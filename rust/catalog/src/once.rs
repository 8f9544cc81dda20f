//! Values that are worked out on first use, where that can fail.

use std::sync::OnceLock;

use crate::Result;

/// The value in `cell`, made first if need be. Two threads may both make it; one result is kept.
pub(crate) fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
