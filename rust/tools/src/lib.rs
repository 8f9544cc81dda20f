//! Tools that a language model can call, made from emended API descriptions.
//!
//! [`Api::from_document`] reduces a document to what is worth storing. A [`Tool`] joins one
//! stored [`Entry`] to its API and derives schemas and definitions on demand. This crate does no
//! I/O.

mod api;
mod card;
mod check;
mod dialect;
pub mod diff;
mod error;
mod export;
mod http;
mod invisible;
pub mod lint;
mod mcp;
mod name;
mod normal_form;
mod operations;
mod problem;
mod prose;
mod regroup;
mod request;
mod schema;
mod search_text;
mod secrets;
mod serialize;
mod strays;
mod tool;
mod wildcard;

pub use api::{About, Api, Skipped};
pub use card::{Card, Entry, Hints, ToolKind};
pub use check::{ARGUMENT_DEPTH, Dropped};
pub use dialect::{Dialect, Parameter, Toolset};
pub use error::Error;
pub use export::Export;
pub use http::Omitted;
pub use invisible::{make_visible, visible};
pub use operations::other_places;
pub use problem::Problem;
pub use request::{Request, RequestOptions};
pub use schema::{Memo, Path, Schemas, matching_text};
pub use search_text::Field;
pub use serialize::{deserialize, serialize};
pub use tool::Tool;
pub use wildcard::Wildcard;
