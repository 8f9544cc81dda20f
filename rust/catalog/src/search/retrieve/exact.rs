//! The tools that a query names outright: by id, by name or `operationId`, or by path; and
//! those whose summary it repeats.

use crate::Result;
use crate::index::Index;
use crate::index::keys::{id_key, wording_key};
use crate::reader::snapshot::Row;
use crate::search::context::view::View;
use crate::search::query::prepared::PreparedQuery;

/// The live rows that `query` spells exactly. A path may follow a method.
pub(crate) fn rows(view: &View<'_>, query: &PreparedQuery<'_>) -> Result<Vec<Row>> {
    let (snapshot, text) = (view.snapshot, query.parsed.source.as_str());
    for row in snapshot.rows_with(Index::ids, id_key(text))? {
        if snapshot.id(row)? == text {
            return Ok(vec![row]);
        }
    }
    let mut found = Vec::new();
    // `search` is many tools' name, but beside a hint it is more likely just a word.
    let is_word = query.parsed.hint.is_some() && text.chars().all(|c| c.is_lowercase() || c == ' ');
    let by_name = snapshot.rows_with(Index::names, id_key(text))?;
    for row in [by_name, snapshot.rows_with(Index::operation_ids, id_key(text))?].concat() {
        let card = snapshot.card(row)?;
        let is_hinted = || query.links.to(view.server_of(row).number).name > 0.0;
        let is_named = card.name == text || card.operation_id.as_deref() == Some(text);
        if is_named && (!is_word || is_hinted()) {
            found.push(row);
        }
    }
    let (method, path) = match text.split_once(' ') {
        Some((method, path)) if !method.starts_with('/') => (Some(method), path.trim_start()),
        _ => (None, text),
    };
    for row in snapshot.rows_with(Index::paths, id_key(path))? {
        let card = snapshot.card(row)?;
        let has_method =
            |method| card.method.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(method));
        if card.path.as_deref() == Some(path) && method.is_none_or(has_method) {
            found.push(row);
        }
    }
    Ok(found)
}

/// The live rows whose summary starts with a sentence in the very words of `query`, on the servers
/// that it may mean.
pub(super) fn verbatim(view: &View<'_>, query: &PreparedQuery<'_>) -> Result<Vec<Row>> {
    if query.parsed.wording.is_empty() {
        return Ok(Vec::new());
    }
    let mut rows = view.snapshot.rows_with(Index::wordings, wording_key(&query.parsed.wording))?;
    rows.retain(|&row| query.may_mean(view, view.server_of(row)));
    Ok(rows)
}
