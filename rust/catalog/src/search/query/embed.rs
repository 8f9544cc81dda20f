//! Embedding parsed queries in one batch.

use foldhash::HashMap;

use super::parse::Phrase;
use crate::analysis::{Embedder, floats};
use crate::search::context::view::View;
use crate::{Error, Result};

/// Gives all passages their vectors, with one call of the embedder.
///
/// A hint is a few words in no order that matters, so the token table reads it as well as MiniLM.
pub(crate) fn embed<'a>(
    phrases: impl IntoIterator<Item = &'a mut Phrase>,
    embedder: &dyn Embedder,
    view: &View<'_>,
) -> Result<()> {
    let mut passages = Vec::new();
    for Phrase { text, hint, .. } in phrases {
        passages.push(text);
        match hint {
            Some(hint) if view.has_table_vectors() => {
                hint.vector = view.snapshot.table.embed(&hint.text);
            }
            _ => passages.extend(hint),
        }
    }
    let (mut texts, mut numbers) = (Vec::new(), HashMap::default());
    let mut number_of = |text| {
        *numbers.entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    };
    let order: Vec<_> = passages.iter().map(|passage| number_of(passage.text.as_str())).collect();
    let vectors = embedder.embed_requests(&texts)?;
    drop(numbers);
    let needed = view.columns.first().map(|columns| columns.space.abouts.dimensions());
    for (passage, number) in passages.iter_mut().zip(order) {
        let given = vectors[number].len();
        if let Some(needed) = needed.filter(|&needed| needed != given) {
            return Err(Error::dimensions(given, needed));
        }
        passage.vector = floats::unit(vectors[number].clone());
    }
    Ok(())
}
