//! What a caller says about servers, which is searched beside what their specs say.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::server_table::ServerTable;
use crate::index::vectors::QuantizedVector;
use crate::{Snapshot, analysis};

/// By the server's number.
pub(crate) type Descriptions = HashMap<usize, Description>;

pub(crate) struct Description {
    pub(crate) terms: HashSet<String>,
    /// In the space of the static embeddings.
    pub(crate) vector: QuantizedVector,
}

/// Analyses `texts`, which go by server id. Those of other catalogs' servers are left out.
pub(crate) fn analyse(
    snapshot: &Snapshot,
    servers: &ServerTable,
    texts: &BTreeMap<String, String>,
) -> Descriptions {
    let describe = |(id, text): (&String, &String)| {
        let server = servers.in_slot(snapshot.slot_named(id).ok()?)?;
        let gloss = snapshot.table.glossary.gloss(text);
        let words = analysis::words(&gloss.text).chain(gloss.related());
        let terms = words.filter_map(analysis::term).collect();
        let vector = QuantizedVector::new(&snapshot.table.embed(&gloss.text));
        Some((server.number, Description { terms, vector }))
    };
    texts.iter().filter_map(describe).collect()
}
