//! Finding the tools that fit a query.
//!
//! Each folder is one stage, and imports only those before it:
//!
//! ```text
//! context   what is worked out once for each commit
//! query     parse -> split into steps -> embed -> link to servers -> adapt
//! retrieve  filter -> [probe servers] -> shortlist by vectors and BM25F -> one edition of each operation
//! rank      features -> score -> [rerank] -> merge the steps -> hits
//! ```
//!
//! Scores depend only on the live tools, and ties go by id, so a result does not depend on how
//! the tools are spread over segments or in which order they were written.

mod context;
pub mod hooks;
mod query;
mod rank;
mod retrieve;
mod searcher;

pub use self::query::parse::Query;
pub use self::rank::features::feature_descriptions;
pub use self::rank::hits::{Explanation, Hit};
pub use self::rank::options::{Options, Strategy};
pub use self::rank::ranker::Models;
pub use self::retrieve::filter::Filter;
pub use self::retrieve::servers::ServerHit;
pub use self::searcher::Searcher;
