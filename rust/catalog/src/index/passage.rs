//! Tools as prose, for a model that reads whole sentences.

use crate::reader::snapshot::Row;
use crate::{Result, Server, Snapshot, text};

/// Bounds a text without spaces, as in Chinese.
const BYTES_PER_WORD: usize = 10;

/// The server's title, the tool's name and its description, up to `most_words`.
pub(crate) fn of_tool(snapshot: &Snapshot, row: Row, most_words: usize) -> Result<String> {
    let server = snapshot.server_in(snapshot.slot_of(row));
    Ok(start(&format!("{}: {}", title(server), text_of(snapshot, row)?), most_words))
}

/// The same without the title, which would make the tools of one server look alike.
pub(crate) fn of_tool_alone(snapshot: &Snapshot, row: Row, most_words: usize) -> Result<String> {
    Ok(start(&text_of(snapshot, row)?, most_words))
}

fn text_of(snapshot: &Snapshot, row: Row) -> Result<String> {
    let tool = snapshot.tool_in(row)?;
    let card = tool.card();
    let name: Vec<_> = text::words(card.operation_id.as_ref().unwrap_or(&card.name)).collect();
    Ok(format!("{}: {}", name.join(" "), tool.description()))
}

pub(super) fn of_server(server: &Server, most_words: usize) -> String {
    start(&format!("{}: {}", title(server), server.description), most_words)
}

fn title(server: &Server) -> &str {
    if server.title.is_empty() { &server.id } else { &server.title }
}

/// The first words of `text`, without markup.
fn start(text: &str, most_words: usize) -> String {
    let mut start = text::prose(text).take(most_words).collect::<Vec<_>>().join(" ");
    start.truncate(start.floor_char_boundary(most_words * BYTES_PER_WORD));
    start
}
