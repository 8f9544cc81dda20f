//! Embedding parsed queries in one batch.

use foldhash::HashMap;

use super::parse::ParsedQuery;
use crate::analysis::{Embedder, floats};
use crate::search::context::view::View;
use crate::{Error, Result};

/// Embeds the texts and hints of all the queries, with at most one call of the embedder.
///
/// A hinted query is in a spec's kind of words already, so static embeddings do as well as MiniLM.
pub(crate) fn embed<'a>(
    parts: impl IntoIterator<Item = &'a mut ParsedQuery>,
    embedder: &dyn Embedder,
    view: &View<'_>,
) -> Result<()> {
    let (mut inputs, is_static) = (Vec::new(), view.has_static_vectors());
    for ParsedQuery { text, hint, .. } in parts {
        match hint {
            Some(hint) if is_static => {
                text.vector = view.snapshot.table.embed(&text.text);
                hint.vector = view.snapshot.table.embed(&hint.text);
            }
            _ => inputs.extend([text].into_iter().chain(hint)),
        }
    }
    if inputs.is_empty() {
        return Ok(());
    }
    let (mut texts, mut numbers) = (Vec::new(), HashMap::default());
    let mut number_of = |text| {
        *numbers.entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    };
    // A user's own embedder may well know Chinese.
    let sources =
        inputs.iter().map(|it| it.chinese.as_ref().filter(|_| !is_static).unwrap_or(&it.text));
    let order: Vec<_> = sources.map(|text| number_of(text.as_str())).collect();
    let vectors = embedder.embed_queries(&texts)?;
    drop(numbers);
    let needed = view.columns.first().map(|columns| columns.space.descriptions.dimensions());
    for (input, number) in inputs.iter_mut().zip(order) {
        let given = vectors[number].len();
        if let Some(needed) = needed.filter(|&needed| needed != given) {
            return Err(Error::dimensions(given, needed));
        }
        input.vector = floats::normalize(vectors[number].clone());
    }
    Ok(())
}
