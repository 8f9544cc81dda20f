//! Text as search sees it: words, and the terms that they are matched by.

mod terms;
mod words;

pub(crate) use terms::term;
pub(crate) use words::{compounds, words};
