//! A segment's records file: the packs of its servers, and a table of them.
//!
//! This is a catalog's source of truth. Every other segment file can be derived from it.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolvane_tools::make_visible;

use super::origin::Origin;
use super::pack::Pack;
use super::sections::{SectionFile, SectionWriter};
use crate::Result;

/// One API or tool list in a catalog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Server {
    /// What its tools' ids start with.
    pub id: String,
    /// Its own name for itself.
    pub title: String,
    /// The start of its description.
    pub description: String,
    /// The version of the API.
    pub version: String,
    /// How many tools it has.
    pub tools: u32,
    pub(crate) origin: Origin,
}

impl Server {
    /// The absolute path or the URL that it was read from.
    pub fn source(&self) -> &str {
        &self.origin.source
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    server: Server,
    pack: Range<usize>,
}

pub(crate) struct RecordsWriter {
    file: SectionWriter,
    servers: Vec<Stored>,
}

impl RecordsWriter {
    pub(crate) fn new(file: SectionWriter) -> Self {
        Self { file, servers: Vec::new() }
    }

    pub(crate) fn push(&mut self, server: Server, pack: &[u8]) -> Result<()> {
        self.servers.push(Stored { server, pack: self.file.append(pack)? });
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.servers.is_empty()
    }

    pub(crate) fn finish(mut self) -> Result<SectionFile> {
        self.file.json_section("servers", &self.servers)?;
        self.file.finish()
    }
}

/// Servers are numbered by slot, and their tools by row, both in the order of writing.
pub(crate) struct Records {
    pub(crate) file: Arc<SectionFile>,
    servers: Vec<Stored>,
    /// Where each server's rows start, and last where they all end.
    first_rows: Vec<u32>,
}

impl Records {
    pub(crate) fn open(file: SectionFile) -> Result<Self> {
        let mut servers: Vec<Stored> = file.json_section("servers")?;
        // Earlier releases stored a spec's invisible characters.
        for Stored { server: Server { title, description, version, .. }, .. } in &mut servers {
            [title, description, version].into_iter().for_each(make_visible);
        }
        let mut first_rows = vec![0u32];
        for (slot, stored) in servers.iter().enumerate() {
            let end = first_rows[slot].checked_add(stored.server.tools);
            first_rows.push(end.ok_or_else(|| file.damaged("it claims too many tools"))?);
        }
        Ok(Self { file: Arc::new(file), servers, first_rows })
    }

    pub(crate) fn slots(&self) -> Range<usize> {
        0..self.servers.len()
    }

    pub(crate) fn server(&self, slot: usize) -> &Server {
        &self.servers[slot].server
    }

    pub(crate) fn rows(&self, slot: usize) -> Range<u32> {
        self.first_rows[slot]..self.first_rows[slot + 1]
    }

    pub(crate) fn row_count(&self) -> usize {
        self.first_rows[self.servers.len()] as usize
    }

    pub(crate) fn slot_of(&self, row: u32) -> usize {
        self.first_rows.partition_point(|&first| first <= row) - 1
    }

    /// A server's pack as it is stored, unchecked.
    pub(crate) fn pack_bytes(&self, slot: usize) -> &[u8] {
        self.file.bytes().get(self.servers[slot].pack.clone()).unwrap_or_default()
    }

    /// Reads all of a server's pack against the checksums of its frames.
    pub(crate) fn check_pack(&self, slot: usize) -> Result<()> {
        let checked = zstd::stream::copy_decode(self.pack_bytes(slot), std::io::sink());
        checked.map_err(|error| self.file.damaged(error))
    }

    pub(crate) fn pack(&self, slot: usize) -> Result<Pack> {
        Pack::open(Arc::clone(&self.file), self.servers[slot].pack.clone())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn records(servers: usize, tools: u32, directory: serde_json::Value) -> Result<Records> {
        let mut file = SectionWriter::in_memory();
        let head = zstd::encode_all(format!("{directory}\n{{}}\n").as_bytes(), 1).unwrap();
        let origin = json!({"source": "", "name": "", "digest": 0, "references": [], "servers": 1});
        let server = json!({
            "id": "", "title": "", "description": "", "version": "", "tools": tools, "origin": origin,
        });
        let stored = json!({"server": server, "pack": file.append(&head)?});
        file.json_section("servers", &vec![stored; servers])?;
        Records::open(file.finish()?)
    }

    #[test]
    fn counts_that_would_overflow_are_damage() {
        let directory =
            |length| json!({"about": {}, "tools": 1, "schemas": [], "frames": [[1, length]]});
        assert!(records(2, 1, directory(1)).unwrap().pack(0).is_ok());
        assert!(records(2, u32::MAX, directory(1)).is_err());
        assert!(records(1, 1, directory(usize::MAX)).unwrap().pack(0).is_err());
    }
}
