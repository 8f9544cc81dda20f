//! The ids that someone who asked for an unknown one may have meant.

use strsim::normalized_damerau_levenshtein;

use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

const SUGGESTED: usize = 3;
/// Longer texts are not ids, and would be slow to compare.
const LONGEST: usize = 256;
const LEAST_LIKENESS: f64 = 0.5;
/// Bounds the work when the id names no server at all.
const MOST_TOOLS: usize = 50_000;

impl Snapshot {
    /// The ids most like `id`, the likest first.
    pub(crate) fn nearest_ids(&self, id: &str) -> Result<Vec<String>> {
        if id.len() > LONGEST {
            return Ok(Vec::new());
        }
        let (server, name) = id.rsplit_once('/').unwrap_or(("", id));
        let mut servers: Vec<_> = self.servers().map(|it| (likeness(server, &it.id), it)).collect();
        servers.sort_by(|a, b| b.0.total_cmp(&a.0));
        if servers.first().is_some_and(|(alike, _)| *alike >= LEAST_LIKENESS) {
            servers.truncate(SUGGESTED);
        }
        let (mut found, mut left) = (Vec::new(), MOST_TOOLS);
        for (server_likeness, server) in servers {
            let at = self.slot_named(&server.id)?;
            for row in self.segments[at.segment].records.rows(at.slot).take(left) {
                left -= 1;
                let card = self.card(Row { segment: at.segment, row })?;
                let alike = likeness(name, &card.name);
                if alike >= LEAST_LIKENESS {
                    found.push((alike + server_likeness, format!("{}/{}", server.id, card.name)));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().take(SUGGESTED).map(|(_, id)| id).collect())
    }
}

/// From 0 to 1, ignoring case and punctuation. A part of a name is fairly like the whole.
fn likeness(given: &str, known: &str) -> f64 {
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
