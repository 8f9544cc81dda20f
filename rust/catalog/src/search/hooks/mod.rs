//! The internals of a search, for `training/` and `benches/`.
//!
//! Only the bindings' `hooks` feature calls these, so the linker leaves them out of the wheel. A
//! feature here as well would compile this crate a second time for the tests.

mod recall;
mod study;

pub use self::study::Study;
