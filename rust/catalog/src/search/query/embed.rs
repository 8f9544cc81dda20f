//! Embedding parsed queries in one batch.

use foldhash::HashMap;

use super::parse::ParsedQuery;
use crate::analysis::{Embedder, floats};
use crate::search::context::view::View;
use crate::{Error, Result};

/// Embeds the texts and hints of all the queries, with one call of the embedder.
///
/// Word order does not matter in a hint, so the static embeddings do as well for it as MiniLM.
pub(crate) fn embed<'a>(
    parts: impl IntoIterator<Item = &'a mut ParsedQuery>,
    embedder: &dyn Embedder,
    view: &View<'_>,
) -> Result<()> {
    let mut inputs = Vec::new();
    for ParsedQuery { text, hint, .. } in parts {
        inputs.push(text);
        match hint {
            Some(hint) if view.has_static_vectors() => {
                hint.vector = view.snapshot.table.embed(&hint.text);
            }
            _ => inputs.extend(hint),
        }
    }
    let (mut texts, mut numbers) = (Vec::new(), HashMap::default());
    let mut number_of = |text| {
        *numbers.entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    };
    let order: Vec<_> = inputs.iter().map(|input| number_of(input.text.as_str())).collect();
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
