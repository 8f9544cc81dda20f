//! A catalog as one commit left it. Later commits do not change what a snapshot sees.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use toolvane_tools::{Card, Tool};

use crate::analysis::StaticEmbeddings;
use crate::index::Index;
use crate::index::keys::{Keys, id_key};
use crate::reader::segment::{IfOutdated, Segment};
use crate::store::manifest::{IndexKind, Manifest};
use crate::store::pack::Pack;
use crate::store::records::Server;
use crate::{Error, Result};

/// How many servers' parsed schemas are kept for the next tool.
const RECENT_PACKS: usize = 16;

/// Where a server is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub(crate) segment: usize,
    pub(crate) slot: usize,
}

/// Where a tool is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Row {
    pub(crate) segment: usize,
    pub(crate) row: u32,
}

/// The size and the kind of a catalog.
#[derive(Serialize)]
pub struct Info {
    format: u32,
    servers: usize,
    tools: usize,
    segments: usize,
    bytes: usize,
    /// What searches use, so never `auto`.
    index: IndexKind,
    embedder: Option<String>,
}

/// An open catalog.
pub struct Snapshot {
    pub(crate) table: Arc<StaticEmbeddings>,
    pub(crate) segments: Vec<Segment>,
    pub(crate) manifest: Manifest,
    /// The live servers in order of id.
    pub(crate) slots: Vec<Slot>,
    recent_packs: Mutex<VecDeque<(Slot, Arc<Pack>)>>,
}

impl Snapshot {
    /// The catalog as `manifest` has it, sharing whatever files an `earlier` snapshot has open.
    pub(crate) fn of(
        folder: &Path,
        manifest: &Manifest,
        table: &Arc<StaticEmbeddings>,
        earlier: Option<&Snapshot>,
        if_outdated: IfOutdated<'_>,
    ) -> Result<Self> {
        let open = earlier.map_or(&[][..], |earlier| &earlier.segments);
        let open = |entry| Segment::open(folder, entry, table, open, if_outdated);
        let segments = manifest.segments.iter().map(open).collect::<Result<Vec<_>>>()?;
        Ok(Self::new(segments, manifest.clone(), table))
    }

    pub(crate) fn new(
        segments: Vec<Segment>,
        manifest: Manifest,
        table: &Arc<StaticEmbeddings>,
    ) -> Self {
        let mut slots = Vec::new();
        for (segment, Segment { live_slots, .. }) in segments.iter().enumerate() {
            slots.extend(live_slots.iter().map(|&slot| Slot { segment, slot }));
        }
        slots.sort_unstable_by_key(|at| &segments[at.segment].records.server(at.slot).id);
        Self { table: Arc::clone(table), segments, manifest, slots, recent_packs: Mutex::default() }
    }

    /// How many tools there are.
    pub fn tool_count(&self) -> usize {
        self.segments.iter().map(Segment::live_tools).sum()
    }

    /// The name of the embedder that made the vectors, unless they are static embeddings.
    pub fn embedder(&self) -> Option<&str> {
        self.manifest.embedder.as_ref().map(|identity| identity.name.as_str())
    }

    /// The catalog's size and kind.
    pub fn info(&self) -> Info {
        let has_graph = self.segments.iter().any(|segment| segment.graph.is_some());
        Info {
            format: self.manifest.format,
            servers: self.slots.len(),
            tools: self.tool_count(),
            segments: self.segments.len(),
            bytes: self.segments.iter().map(Segment::bytes).sum(),
            index: if has_graph { IndexKind::Hnsw } else { IndexKind::Exact },
            embedder: self.embedder().map(str::to_owned),
        }
    }

    /// The servers in order of id.
    pub fn servers(&self) -> impl ExactSizeIterator<Item = &Server> {
        self.slots.iter().map(|&slot| self.server_in(slot))
    }

    /// The server with this id.
    pub fn server(&self, id: &str) -> Result<&Server> {
        Ok(self.server_in(self.slot_named(id)?))
    }

    /// The notes of a server's repairs, as a JSON array.
    pub fn notes(&self, server: &str) -> Result<serde_json::Value> {
        self.pack(self.slot_named(server)?)?.notes()
    }

    /// The operations of a server that gave no tool.
    pub fn skipped(&self, server: &str) -> Result<Vec<toolvane_tools::Skipped>> {
        self.pack(self.slot_named(server)?)?.skipped()
    }

    /// The positions of a server's tools that have each word of `filter` in their name, method,
    /// path or summary, in any case.
    pub fn positions_with(&self, server: &str, filter: &str) -> Result<Vec<usize>> {
        let at = self.slot_named(server)?;
        let all = 0..self.segments[at.segment].records.rows(at.slot).count();
        if filter.trim().is_empty() {
            return Ok(all.collect());
        }
        let (pack, filter) = (self.pack(at)?, filter.to_lowercase());
        let mut found = Vec::new();
        for position in all {
            let card = pack.entry(position)?.card;
            let (method, path) = (card.method.unwrap_or_default(), card.path.unwrap_or_default());
            let text = format!("{} {method} {path} {}", card.name, card.summary).to_lowercase();
            if filter.split_whitespace().all(|word| text.contains(word)) {
                found.push(position);
            }
        }
        Ok(found)
    }

    /// The tool with this id.
    pub fn tool(&self, id: &str) -> Result<Tool> {
        let mut rows = self.rows_with(Index::ids, id_key(id))?;
        // An MCP tool's name may hold a `/`, so two servers can spell one id. The first wins.
        rows.sort_by_key(|&row| &self.server_in(self.slot_of(row)).id);
        for row in rows {
            if self.id(row)? == id {
                return self.tool_in(row);
            }
        }
        Err(Error::UnknownTool { id: id.to_owned(), nearest: self.nearest_ids(id)? })
    }

    /// A server's tool at `position` in the order of its source, unless it has fewer.
    pub fn tool_at(&self, server: &str, position: usize) -> Result<Option<Tool>> {
        let Slot { segment, slot } = self.slot_named(server)?;
        let row = self.segments[segment].records.rows(slot).nth(position);
        row.map(|row| self.tool_in(Row { segment, row })).transpose()
    }

    /// The live rows that have `key` in one of the index's columns of keys.
    pub(crate) fn rows_with(
        &self,
        column: fn(&Index) -> Result<Keys<'_>>,
        key: u64,
    ) -> Result<Vec<Row>> {
        let mut found = Vec::new();
        for (number, segment) in self.segments.iter().enumerate() {
            let rows = column(&segment.index)?.rows(key).iter().copied();
            let live = rows.filter(|&row| segment.is_live(row));
            found.extend(live.map(|row| Row { segment: number, row }));
        }
        Ok(found)
    }

    pub(crate) fn slot_of(&self, Row { segment, row }: Row) -> Slot {
        Slot { segment, slot: self.segments[segment].records.slot_of(row) }
    }

    pub(crate) fn server_in(&self, Slot { segment, slot }: Slot) -> &Server {
        self.segments[segment].records.server(slot)
    }

    pub(crate) fn card(&self, Row { segment, row }: Row) -> Result<Card> {
        self.segments[segment].index.card(row)
    }

    pub(crate) fn id(&self, row: Row) -> Result<String> {
        Ok(format!("{}/{}", self.server_in(self.slot_of(row)).id, self.card(row)?.name))
    }

    pub(crate) fn slot_named(&self, id: &str) -> Result<Slot> {
        let at = self.slots.binary_search_by_key(&id, |&slot| &self.server_in(slot).id);
        at.map(|at| self.slots[at]).map_err(|_| Error::UnknownServer(id.to_owned()))
    }

    pub(crate) fn tool_in(&self, row: Row) -> Result<Tool> {
        let at = self.slot_of(row);
        let first_row = self.segments[at.segment].records.rows(at.slot).start;
        let pack = self.pack(at)?;
        let entry = pack.entry((row.row - first_row) as usize)?;
        Ok(Tool::new(&self.server_in(at).id, entry, pack.context.clone(), pack))
    }

    fn pack(&self, at: Slot) -> Result<Arc<Pack>> {
        let mut recent = self.recent_packs.lock().expect("opening a pack does not panic");
        let kept = recent.iter().position(|(slot, _)| *slot == at);
        let pack = match kept.and_then(|position| recent.remove(position)) {
            Some((_, pack)) => pack,
            None => Arc::new(self.segments[at.segment].records.pack(at.slot)?),
        };
        recent.push_front((at, Arc::clone(&pack)));
        recent.truncate(RECENT_PACKS);
        Ok(pack)
    }
}
