//! One source file to one server in a new segment.

use std::path::{Path, PathBuf};

use toolvane_spec::{EMENDER_VERSION, Options};
use toolvane_tools::Api;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::report::Outcome;
use super::segment_writer::SegmentWriter;
use crate::sources::SourceFile;
use crate::store::records::Server;
use crate::{Progress, Result};

/// How much of a server's description its entry in the table of servers repeats.
const DESCRIPTION_BYTES: usize = 300;

/// Adds `file` to `segment`, unless it is what `stored` was made from or is not a usable spec.
pub(super) fn load(
    file: &SourceFile,
    stored: Option<&Server>,
    segment: &SegmentWriter<'_>,
    progress: &Progress,
) -> Result<Outcome> {
    let content = match file.read() {
        Ok(content) => content,
        Err(error) => return Ok(Outcome::Failed(error.to_string())),
    };
    let digest = xxh3_64_with_seed(&content, EMENDER_VERSION.into());
    let source = location(&file.path).to_string_lossy().into_owned();
    if stored.is_some_and(|stored| stored.digest == digest && stored.source == source) {
        return Ok(Outcome::Unchanged);
    }
    let document = match toolvane_spec::convert(&content, Options::default()) {
        Ok(document) => document,
        Err(error) => return Ok(Outcome::Failed(error.to_string())),
    };
    drop(content);
    progress.check()?;

    let api = Api::from_document(document.root);
    let about = &api.about;
    let description =
        &about.description[..about.description.floor_char_boundary(DESCRIPTION_BYTES)];
    let server = Server {
        id: file.server.clone(),
        title: about.title.clone(),
        description: description.to_owned(),
        version: about.version.clone(),
        tools: api.entries.len() as u32,
        source,
        digest,
    };
    segment.add(server, &api, &document.notes)?;
    let codes = document.notes.iter().map(|note| note.code);
    let repairs = codes.filter(|code| code.is_repair()).map(|code| code.as_str()).collect();
    Ok(Outcome::Loaded { repairs, skipped: api.skipped })
}

/// `path` as a catalog remembers it, whatever the working folder.
pub(super) fn location(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path_clean::clean(absolute)
}
