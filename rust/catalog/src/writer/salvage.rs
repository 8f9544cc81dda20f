//! Keeping what can be kept of a damaged records file.

use std::io::ErrorKind;
use std::path::Path;

use toolvane_ingest::Progress;

use crate::store::manifest::SegmentEntry;
use crate::store::records::Records;
use crate::{Error, Result};

/// Marks the unreadable servers of `entry` as removed, so that a build loads them again.
///
/// Returns false if the whole segment is lost.
pub(super) fn drop_corrupt_servers(
    folder: &Path,
    entry: &mut SegmentEntry,
    progress: &Progress,
) -> Result<bool> {
    let records = match entry.records.open(folder).and_then(Records::open) {
        Ok(records) => records,
        // Such an error may be transient, and says nothing about the content.
        Err(Error::Io { path, source }) if source.kind() != ErrorKind::NotFound => {
            return Err(Error::Io { path, source });
        }
        Err(error) => {
            progress
                .warn(format!("{error}; its servers are dropped, so build their sources again"));
            return Ok(false);
        }
    };
    for slot in records.slots().filter(|&slot| records.check_pack(slot).is_err()) {
        let server = records.server(slot);
        if entry.removed.insert(server.id.clone()) {
            let (id, source) = (&server.id, server.source());
            progress
                .warn(format!("the server {id:?} is damaged and dropped; build {source} again"));
        }
    }
    Ok(true)
}
