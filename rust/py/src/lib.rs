//! `toolvane._core`: the bindings under the Python package.
//!
//! A binding only forwards: it extracts its arguments, releases the GIL, calls another crate and
//! translates the error. Each module adds its own functions and classes in its `register`.

use pyo3::prelude::*;

mod allocator;
mod application;
mod build;
mod catalog;
mod contents;
mod convert;
mod errors;
mod export;
#[cfg(feature = "hooks")]
mod hooks;
mod knowledge;
mod objects;
mod request;
mod review;
mod search;
mod sources;
mod stack;
mod static_embeddings;
mod text;
mod threads;
mod tool;
mod toolset;
mod validate;
mod wildcard;

#[global_allocator]
static ALLOCATOR: allocator::Prefetching = allocator::Prefetching;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    sources::register(module)?;
    static_embeddings::register(module)?;
    text::register(module)?;
    convert::register(module)?;
    validate::register(module)?;
    contents::register(module)?;
    tool::register(module)?;
    request::register(module)?;
    toolset::register(module)?;
    wildcard::register(module)?;
    application::register(module)?;
    catalog::register(module)?;
    export::register(module)?;
    build::register(module)?;
    review::register(module)?;
    search::register(module)?;
    knowledge::register(module)?;
    #[cfg(feature = "hooks")]
    hooks::register(module)?;
    Ok(())
}
