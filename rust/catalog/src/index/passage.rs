//! Tools as prose, for a model that reads whole sentences.

use toolvane_tools::Tool;

use crate::analysis;
use crate::store::records::Server;

/// Bounds a text without spaces, as in Chinese.
const BYTES_PER_WORD: usize = 10;

/// The server's title, the tool's name and its description, up to `max_words`.
pub(crate) fn of_tool(server: &Server, tool: &Tool, max_words: usize) -> String {
    start(&format!("{}: {}", title(server), text_of(tool)), max_words)
}

/// The same without the title, which would make the tools of one server look alike.
pub(crate) fn of_tool_alone(tool: &Tool, max_words: usize) -> String {
    start(&text_of(tool), max_words)
}

fn text_of(tool: &Tool) -> String {
    let card = tool.card();
    let name: Vec<_> = analysis::words(card.operation_id.as_ref().unwrap_or(&card.name)).collect();
    format!("{}: {}", name.join(" "), tool.description())
}

pub(crate) fn of_server(server: &Server, max_words: usize) -> String {
    start(&format!("{}: {}", title(server), server.description), max_words)
}

fn title(server: &Server) -> &str {
    if server.title.is_empty() { &server.id } else { &server.title }
}

/// The first words of `text`, without markup.
fn start(text: &str, max_words: usize) -> String {
    let mut start = analysis::prose(text).take(max_words).collect::<Vec<_>>().join(" ");
    start.truncate(start.floor_char_boundary(max_words * BYTES_PER_WORD));
    start
}
