//! "Did you mean" suggestions for an unknown tool id.

use strsim::normalized_damerau_levenshtein;

use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

const MAX_SUGGESTIONS: usize = 3;
/// Longer texts are not ids, and would be slow to compare.
const MAX_ID_BYTES: usize = 256;
const MIN_SIMILARITY: f64 = 0.5;
/// Bounds the work when the id names no server at all.
const MAX_TOOLS: usize = 50_000;

impl Snapshot {
    /// The ids most like `id`, the most similar first.
    pub(crate) fn nearest_ids(&self, id: &str) -> Result<Vec<String>> {
        if id.len() > MAX_ID_BYTES {
            return Ok(Vec::new());
        }
        let (server, name) = id.rsplit_once('/').unwrap_or(("", id));
        let mut servers: Vec<_> =
            self.servers().map(|it| (similarity(server, &it.id), it)).collect();
        servers.sort_by(|a, b| b.0.total_cmp(&a.0));
        if servers.first().is_some_and(|(score, _)| *score >= MIN_SIMILARITY) {
            servers.truncate(MAX_SUGGESTIONS);
        }
        let (mut found, mut left) = (Vec::new(), MAX_TOOLS);
        for (server_similarity, server) in servers {
            let at = self.slot_named(&server.id)?;
            for row in self.segments[at.segment].records.rows(at.slot).take(left) {
                left -= 1;
                let card = self.card(Row { segment: at.segment, row })?;
                let score = similarity(name, &card.name);
                if score >= MIN_SIMILARITY {
                    found.push((score + server_similarity, format!("{}/{}", server.id, card.name)));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().take(MAX_SUGGESTIONS).map(|(_, id)| id).collect())
    }
}

/// From 0 to 1, ignoring case and punctuation. A part of a name is fairly like the whole.
fn similarity(given: &str, known: &str) -> f64 {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let (given, known) = (letters(given), letters(known));
    if given.len() >= 3 && known.contains(&given) {
        0.6 + 0.4 * given.len() as f64 / known.len() as f64
    } else if given.len().abs_diff(known.len()) * 2 > given.len().max(known.len()) {
        0.0
    } else {
        normalized_damerau_levenshtein(&given, &known)
    }
}
