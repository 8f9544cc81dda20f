//! Tools that a model cannot tell apart.

use foldhash::HashMap;
use rayon::prelude::*;
use toolvane_spec::json::{Json, Object};

use crate::Tool;

/// For each tool, another with the same words and the same names of arguments, if there is one.
pub(super) fn find(tools: &[Tool], roots: &[Object]) -> Vec<Option<usize>> {
    let looks = tools.par_iter().zip(roots).map(|(tool, root)| {
        let prose = tool.prose().to_lowercase();
        let words = prose.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let mut names = Vec::new();
        for (name, schema) in root.object("properties").into_iter().flatten() {
            names.push((name.as_str(), ""));
            let inner = schema.get("properties").and_then(Json::as_object).into_iter().flatten();
            names.extend(inner.map(|(inner, _)| (name.as_str(), inner.as_str())));
        }
        names.sort_unstable();
        (words.collect::<Vec<_>>().join(" "), tool.card().deprecated, names)
    });
    let mut alike: HashMap<_, Vec<usize>> = HashMap::default();
    for (at, look) in looks.collect::<Vec<_>>().into_iter().enumerate() {
        if !look.0.is_empty() {
            alike.entry(look).or_default().push(at);
        }
    }
    let mut twins = vec![None; tools.len()];
    for mut group in alike.into_values() {
        // By name, so that a message stays the same when the spec is reordered.
        group.sort_by_key(|&at| &tools[at].card().name);
        group.iter().for_each(|&at| twins[at] = group.iter().copied().find(|&it| it != at));
    }
    twins
}
