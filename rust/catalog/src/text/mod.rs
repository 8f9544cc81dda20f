//! Text as search sees it: words, and the terms that they are matched by.

mod terms;
pub(crate) mod verbs;
mod words;

pub(crate) use terms::{fold, term};
pub(crate) use words::{compounds, prose, words};
