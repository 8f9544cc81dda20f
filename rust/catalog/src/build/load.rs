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
    let document = match converted {
        Ok(document) => document,
        Err(error) => return tool_list(file, &content).ok_or_else(|| error.to_string()),
    };
    drop(content);
    let server = (file.server.clone(), Api::from_document(document.root), document.notes);
    Ok(Content { servers: vec![server], references: Vec::new() })
}

/// The servers in the `content` of `file` by their ids, as a build would store them.
pub fn read_apis(file: &SourceFile, content: Vec<u8>) -> Result<Vec<(String, Api)>, String> {
    Ok(read(file, content)?.servers.into_iter().map(|(id, api, _)| (id, api)).collect())
}

fn tool_list(file: &SourceFile, content: &[u8]) -> Option<Content> {
    let servers = Api::from_tool_list(content, &file.server)?;
    Some(Content { servers, references: Vec::new() })
}
