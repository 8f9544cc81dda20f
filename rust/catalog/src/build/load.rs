//! What one source file holds.

use toolvane_spec::{Note, Options};
use toolvane_tools::Api;

use crate::sources::SourceFile;
use crate::store::origin::Reference;

pub(super) struct Content {
    /// Each server's id, its tools, and the notes of its repairs.
    pub(super) servers: Vec<(String, Api, Vec<Note>)>,
    /// The other files that were asked for.
    pub(super) references: Vec<Reference>,
}

/// Reads the `content` of `file`, or says why it cannot be used.
pub(super) fn read(file: &SourceFile, content: Vec<u8>) -> Result<Content, String> {
    let converted = toolvane_spec::convert(&content, Options::default());
    drop(content);
    let document = converted.map_err(|error| error.to_string())?;
    let server = (file.server.clone(), Api::from_document(document.root), document.notes);
    Ok(Content { servers: vec![server], references: Vec::new() })
}
