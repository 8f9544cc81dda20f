//! What one source file holds.

use toolvane_spec::{Note, Options};
use toolvane_tools::Api;

use crate::source::{Role, SourceFile};

/// Each server's id, its tools, and the notes of its repairs; or why there is no server.
pub type Servers = Result<Vec<(String, Api, Vec<Note>)>, String>;

/// Reads the `content` of `file`, as a spec or else as a tool list.
pub fn read(file: &SourceFile, content: Vec<u8>) -> (Servers, Role) {
    let loader = file.ref_loader();
    let servers = match toolvane_spec::convert_among(&content, &loader, Options::default()) {
        Ok(document) => {
            drop(content);
            vec![(file.server.clone(), Api::from_document(document.root), document.notes)]
        }
        Err(error) => match Api::from_tool_list(&content, &file.server) {
            Some(servers) => servers,
            None => return (Err(error.to_string()), Role::from(&error)),
        },
    };
    (Ok(servers), Role::Spec(loader.into_references()))
}
