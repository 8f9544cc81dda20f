//! Joining catalogs. A shard is an ordinary catalog, and its segments are copied as they are.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use toolvane_ingest::Progress;
use toolvane_tools::Api;

use crate::analysis::StaticEmbeddings;
use crate::store::manifest::IndexKind;
use crate::store::records::Records;
use crate::store::sections::to_json;
use crate::store::transaction::FileKind;
use crate::writer::Writer;
use crate::{Error, Result, Snapshot};

/// Adds the servers of `shards` to the catalog in `folder`, or to a new one, in one commit.
///
/// A server that is there already is left as it is if its content is the same, and is an error
/// if not.
pub fn merge(
    shards: &[PathBuf],
    folder: &Path,
    table: &Arc<StaticEmbeddings>,
    index: Option<IndexKind>,
    progress: &Progress,
) -> Result<()> {
    let opened = shards.iter().map(|shard| Snapshot::read_only(shard, table, progress));
    let opened = opened.collect::<Result<Vec<_>>>()?;
    let mut writer = Writer::begin(folder, table, progress)?;

    let mut claims = Claims::default();
    claims.add(folder, &writer.before)?;
    let mut segments = Vec::new();
    for (path, shard) in shards.iter().zip(&opened) {
        segments.extend(
            shard.segments.iter().zip(claims.add(path, shard)?).map(|it| (it, &shard.manifest)),
        );
    }
    segments.retain(|((segment, excluded), _)| excluded.len() < segment.records.slots().len());

    progress.expect(segments.iter().map(|((segment, _), _)| segment.bytes() as u64).sum());
    for ((segment, excluded), manifest) in segments {
        progress.check()?;
        writer.expect_segments_of(manifest.embedder.as_ref())?;
        let servers = segment.live_slots.iter().map(|&slot| &segment.records.server(slot).id);
        for server in servers.filter(|&id| !excluded.contains(id)) {
            if let Some(hash) = manifest.launches.get(server) {
                writer.pin_launch(server, hash);
            }
        }
        // A copy is checked too, but this names the file that is at fault.
        segment.files().try_for_each(|file| file.verify())?;
        let mut import =
            |kind, file: Option<_>| file.map(|it| writer.import_file(kind, it)).transpose();
        let graph = import(FileKind::Graph, segment.graph.as_ref().map(|graph| &graph.file))?;
        let vectors = import(FileKind::Vectors, segment.vectors.as_deref())?;
        let entry =
            writer.import_segment(segment.records.file.bytes(), segment.index.file.bytes())?;
        (entry.graph, entry.vectors, entry.removed) = (graph, vectors, excluded);
        progress.advance(segment.bytes() as u64);
    }
    writer.commit(index, progress)
}

/// For each server id, the first catalog that has it, and where in that.
#[derive(Default)]
struct Claims<'a>(HashMap<&'a str, (&'a Path, &'a Records, usize)>);

impl<'a> Claims<'a> {
    /// Returns, for each segment, its servers that are removed or that an earlier catalog has.
    fn add(&mut self, path: &'a Path, catalog: &'a Snapshot) -> Result<Vec<BTreeSet<String>>> {
        let entries = catalog.manifest.segments.iter();
        let mut excluded: Vec<_> = entries.map(|entry| entry.removed.clone()).collect();
        for (segment, excluded) in catalog.segments.iter().zip(&mut excluded) {
            let records = &*segment.records;
            for &slot in &segment.live_slots {
                let server = &records.server(slot).id;
                let (first, theirs, their_slot) = match self.0.entry(server) {
                    Entry::Occupied(claim) => *claim.get(),
                    Entry::Vacant(vacant) => {
                        vacant.insert((path, records, slot));
                        continue;
                    }
                };
                if theirs.pack_bytes(their_slot) != records.pack_bytes(slot)
                    && !same_tools(&theirs.pack(their_slot)?.api()?, &records.pack(slot)?.api()?)
                {
                    let (server, first, second) = (server.clone(), first.into(), path.into());
                    return Err(Error::Conflict { server, first, second });
                }
                excluded.insert(server.clone());
            }
        }
        Ok(excluded)
    }
}

/// Packs may also differ in their compressor's version, and in the paths that their notes quote.
fn same_tools(a: &Api, b: &Api) -> bool {
    let tools = |api: &Api| -> Vec<_> {
        api.entries.iter().map(|entry| (to_json(&entry.card), entry.record.clone())).collect()
    };
    (&a.about, &a.context, &a.schemas) == (&b.about, &b.context, &b.schemas) && tools(a) == tools(b)
}
