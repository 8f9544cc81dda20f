//! Bringing a catalog up to date with its sources, in one commit.

mod load;
mod report;
mod segment_writer;

use std::path::Path;
use std::sync::Arc;

use self::load::{load, location};
use self::report::Outcome;
pub use self::report::{Report, Skipped};
use self::segment_writer::SegmentWriter;
use crate::embed::Table;
use crate::index::graph;
use crate::index::postings::Vocabulary;
use crate::schedule::map_files;
use crate::sources::{Source, SourceFile, discover};
use crate::store::manifest::{FileKind, IndexKind};
use crate::store::transaction::Transaction;
use crate::{Progress, Result, Snapshot};

/// Source bytes that go into one segment, whose index is in memory until it is written.
const SEGMENT_SOURCE_BYTES: u64 = 768 << 20;
/// From this many tools up, [`IndexKind::Auto`] builds graphs.
const AUTO_GRAPH_TOOLS: usize = 200_000;

/// Creates or updates the catalog in `folder`. Without an `index`, it keeps its kind.
///
/// Files that are unchanged are skipped, and servers that have vanished from below `sources` are
/// removed. On an error, the catalog stays as it was.
pub fn build(
    sources: &[Source],
    folder: &Path,
    table: &Arc<Table>,
    index: Option<IndexKind>,
    progress: &Progress,
) -> Result<Report> {
    let files = discover(sources)?;
    progress.expect(files.iter().map(|file| file.bytes).sum());
    let mut transaction = Transaction::begin(folder, progress)?;
    let before = Snapshot::of(folder, &transaction.manifest, Arc::clone(table))?;

    let mut outcomes = Vec::with_capacity(files.len());
    for batch in batches(&files) {
        outcomes.extend(write_segment(batch, &before, &mut transaction, progress)?);
    }
    let vanished = vanished(&before, sources, &files, &outcomes);
    let loaded = files.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Outcome::Loaded { .. }));
    for id in loaded.map(|(file, _)| file.server.as_str()).chain(vanished.iter().copied()) {
        if let Ok(at) = before.slot_named(id) {
            transaction.manifest.segments[at.segment].removed.insert(id.to_owned());
        }
    }
    transaction.manifest.index = index.unwrap_or(transaction.manifest.index);
    settle_segments(&mut transaction, table, progress)?;

    let mut report = Report { removed: vanished.len(), ..Report::default() };
    for (file, outcome) in files.iter().zip(outcomes) {
        report.add(file, outcome);
    }
    transaction.commit(progress)?;
    Ok(report)
}

/// Runs of files that each fill one segment.
fn batches(mut files: &[SourceFile]) -> impl Iterator<Item = &[SourceFile]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let overflows = |file: &SourceFile| {
            bytes += file.bytes;
            bytes > SEGMENT_SOURCE_BYTES
        };
        let length = files.iter().position(overflows).unwrap_or(files.len());
        files.split_off(..length.max(1))
    })
}

fn write_segment(
    files: &[SourceFile],
    before: &Snapshot,
    transaction: &mut Transaction,
    progress: &Progress,
) -> Result<Vec<Outcome>> {
    let (number, vocabulary) = (transaction.manifest.next_number, Vocabulary::default());
    let folder = transaction.folder.clone();
    let segment = SegmentWriter::create(&folder, number, &before.table, &vocabulary)?;
    let outcomes = map_files(files, progress, |file| {
        load(file, before.server(&file.server).ok(), &segment, progress)
    })?;
    if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Loaded { .. })) {
        transaction.next_number();
        transaction.manifest.segments.push(segment.finish()?);
    }
    Ok(outcomes)
}

/// The servers that came from below `sources` and are no longer found there.
fn vanished<'a>(
    before: &'a Snapshot,
    sources: &[Source],
    files: &[SourceFile],
    outcomes: &[Outcome],
) -> Vec<&'a str> {
    let roots: Vec<_> = sources.iter().map(|source| location(&source.path)).collect();
    // A folder that could not be entered hides its files; they have not vanished.
    let failed = files.iter().zip(outcomes).filter(|(_, it)| matches!(it, Outcome::Failed(_)));
    let hidden: Vec<_> = failed
        .filter(|(file, _)| file.path.is_dir())
        .map(|(file, _)| location(&file.path))
        .collect();
    let is_below =
        |source: &str, folders: &[_]| folders.iter().any(|it| Path::new(source).starts_with(it));
    before
        .servers()
        .filter(|server| files.binary_search_by_key(&&server.id, |file| &file.server).is_err())
        .filter(|server| is_below(&server.source, &roots) && !is_below(&server.source, &hidden))
        .map(|server| server.id.as_str())
        .collect()
}

/// Drops the segments with no server left, and gives the others a graph if they should have one.
fn settle_segments(
    transaction: &mut Transaction,
    table: &Arc<Table>,
    progress: &Progress,
) -> Result<()> {
    let after = Snapshot::of(&transaction.folder, &transaction.manifest, Arc::clone(table))?;
    let wants_graphs = match transaction.manifest.index {
        IndexKind::Auto => after.tool_count() >= AUTO_GRAPH_TOOLS,
        kind => kind == IndexKind::Hnsw,
    };
    let entries = std::mem::take(&mut transaction.manifest.segments);
    for (mut entry, segment) in entries.into_iter().zip(&after.segments) {
        if segment.live_slots.is_empty() {
            continue;
        }
        if !wants_graphs {
            entry.graph = None;
        } else if entry.graph.is_none() && segment.live_tools() > 0 {
            let number = *entry.graph.insert(transaction.next_number());
            let path = FileKind::Graph.path(&transaction.folder, number);
            graph::write(path, segment.index.vectors()?, progress)?;
        }
        transaction.manifest.segments.push(entry);
    }
    Ok(())
}
