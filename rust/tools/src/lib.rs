//! Tools that a language model can call, made from emended API descriptions.
//!
//! [`Api::from_document`] reduces a document to what is worth storing. A [`Tool`] joins one
//! stored [`Entry`] to its API and derives schemas and definitions on demand. This crate does no
//! I/O.

mod api;
mod card;
mod check;
mod dialect;
mod error;
mod http;
mod invisible;
mod listed;
mod name;
mod prose;
mod request;
mod schema;
mod search_text;
mod secrets;
mod tool;

pub use api::{About, Api, Skipped};
pub use card::{Card, Entry, ToolKind};
pub use check::{ARGUMENT_DEPTH, Dropped, Problem, nearest};
pub use dialect::{Dialect, Parameter, Path, Toolset};
pub use error::Error;
pub use http::Omitted;
pub use invisible::{make_visible, visible};
pub use request::{Request, RequestOptions};
pub use schema::{Memo, Schemas};
pub use search_text::Field;
pub use tool::{Hints, Tool};
