//! API descriptions as data: parsing, and emending to one OpenAPI 3.1 form.
//!
//! This crate does no I/O.

pub mod json;
pub mod pointer;
