//! "Did you mean" suggestions for an unknown tool id.

use toolvane_spec::suggest::distance;

use crate::reader::snapshot::Row;
use crate::{Result, Snapshot};

const MAX_SUGGESTIONS: usize = 3;
/// Longer texts are not ids, and would be slow to compare.
const MAX_ID_BYTES: usize = 256;
/// The distance that stands for a server whose id is nothing like the given one.
const UNLIKE: usize = 1000;
/// Bounds the work when the id names no server at all.
const MAX_TOOLS: usize = 50_000;

impl Snapshot {
    /// The ids most like `id`, the closest first.
    pub(crate) fn nearest_ids(&self, id: &str) -> Result<Vec<String>> {
        if id.len() > MAX_ID_BYTES {
            return Ok(Vec::new());
        }
        let (server, name) = id.rsplit_once('/').unwrap_or(("", id));
        let mut servers: Vec<_> =
            self.servers().map(|it| (distance(server, &it.id).unwrap_or(UNLIKE), it)).collect();
        servers.sort_by_key(|(edits, _)| *edits);
        if servers.first().is_some_and(|(edits, _)| *edits < UNLIKE) {
            servers.truncate(MAX_SUGGESTIONS);
        }
        let (mut found, mut left) = (Vec::new(), MAX_TOOLS);
        for (server_edits, server) in servers {
            let at = self.slot_named(&server.id)?;
            for row in self.segments[at.segment].records.rows(at.slot).take(left) {
                left -= 1;
                let card = self.card(Row { segment: at.segment, row })?;
                if let Some(edits) = distance(name, &card.name) {
                    found.push((edits + server_edits, format!("{}/{}", server.id, card.name)));
                }
            }
        }
        found.sort_by_key(|(edits, _)| *edits);
        Ok(found.into_iter().take(MAX_SUGGESTIONS).map(|(_, id)| id).collect())
    }
}
