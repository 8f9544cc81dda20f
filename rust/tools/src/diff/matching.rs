//! Which tool of a new version continues which tool of the old one.

use foldhash::HashMap;
use toolvane_spec::json::Json;

use crate::{Card, Entry, ToolKind, name};

/// What makes two tools the same one, from the surest sign on. A sign counts only where one tool
/// of each side has it.
const SIGNS: [fn(&Entry) -> Option<Json>; 6] = [
    |it| Some(it.card.name.as_str().into()),
    |it| it.card.path.is_some().then(|| route(&it.card).into()),
    |it| it.card.path.is_some().then(|| unnamed(&route(&it.card)).into()),
    |it| Some(name::given_id(&it.card)).filter(|id| !id.is_empty()).map(Json::from),
    |it| Some(vec![description(it)?, it.record.get("inputSchema")?.clone()].into()),
    description,
];

/// For each `old` entry, the position of the `new` one that continues it.
pub(super) fn successors(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let (mut found, mut taken) = (vec![None; old.len()], vec![false; new.len()]);
    for sign in SIGNS {
        let mut holders: HashMap<Json, [Vec<usize>; 2]> = HashMap::default();
        let before = (0..old.len()).filter(|&at| found[at].is_none()).map(|at| (0, at, &old[at]));
        let after = (0..new.len()).filter(|&at| !taken[at]).map(|at| (1, at, &new[at]));
        for (side, at, entry) in before.chain(after) {
            if let Some(sign) = sign(entry) {
                holders.entry(sign).or_default()[side].push(at);
            }
        }
        for [before, after] in holders.into_values() {
            if let (&[i], &[j]) = (&before[..], &after[..])
                && old[i].card.kind() == new[j].card.kind()
            {
                (found[i], taken[j]) = (Some(j), true);
            }
        }
    }
    found
}

/// Such as `GET /pets/{id}`, or nothing for an MCP tool.
pub(super) fn route(card: &Card) -> String {
    match (&card.method, &card.path) {
        (Some(method), Some(path)) => format!("{} {path}", method.to_ascii_uppercase()),
        _ => String::new(),
    }
}

/// `path` without the names of its variables, which are not sent.
pub(super) fn unnamed(path: &str) -> String {
    let mut pieces = path.split('{');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once('}').map_or(piece, |(_, after)| after));
    std::iter::once(first).chain(rest).collect::<Vec<_>>().join("{}")
}

/// An MCP tool has no route to be known by.
fn description(entry: &Entry) -> Option<Json> {
    let text = entry.record.string("description").filter(|text| !text.is_empty())?;
    (entry.card.kind() == ToolKind::Mcp).then(|| text.into())
}
