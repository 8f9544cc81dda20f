//! Removing servers from a catalog, and verifying and repairing its files.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use toolvane_ingest::Progress;

use crate::analysis::StaticEmbeddings;
use crate::store::lock::IfLocked;
use crate::store::manifest::{FileId, Manifest};
use crate::store::transaction::Transaction;
use crate::writer::{Verification, Writer};
use crate::{Error, Result};

/// Removes all of `servers`, or none if one of them is unknown.
pub fn remove(
    folder: &Path,
    servers: &[String],
    table: &Arc<StaticEmbeddings>,
    progress: &Progress,
) -> Result<()> {
    Manifest::read(folder)?;
    let mut writer = Writer::begin(folder, table, progress)?;
    servers.iter().try_for_each(|server| writer.remove(server))?;
    writer.commit(None, progress)
}

/// Reads every byte of the catalog, and returns an error for each file that is missing or damaged.
pub fn verify(folder: &Path) -> Result<Vec<Error>> {
    loop {
        let manifest = Manifest::read(folder)?;
        let files: Vec<_> = manifest.files().collect();
        let check = |id: &&FileId| id.open(folder)?.verify();
        let faults: Vec<_> = files.par_iter().map(check).filter_map(Result::err).collect();
        // A file is not missing if a writer has replaced it in the meantime.
        if faults.is_empty() || Manifest::read(folder)? == manifest {
            return Ok(faults);
        }
    }
}

/// Rebuilds every index and graph that is missing or damaged, and drops unreadable servers.
pub fn repair(folder: &Path, table: &Arc<StaticEmbeddings>, progress: &Progress) -> Result<()> {
    Manifest::read(folder)?;
    let transaction = Transaction::begin(folder, IfLocked::Wait, progress)?;
    Writer::recover(transaction, table, Verification::Checksum, progress)?.commit(None, progress)
}
