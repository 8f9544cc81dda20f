//! Parses path templates, including the non-standard forms that real specs use.

use std::borrow::Cow;

/// One `{...}` of a path.
pub(crate) struct Variable<'a> {
    /// Everything between the braces.
    pub spelling: &'a str,
    /// Without the marks of `{+name}`, `{name+}`, `{*name}`, `{name...}`, `{name?}`,
    /// `{name=projects/*}`, `{name:int}` and `{name<\d+>}`.
    pub name: &'a str,
}

/// The variables of `path`. What follows a `#` only tells operations apart and is never sent.
pub(crate) fn variables(path: &str) -> impl Iterator<Item = Variable<'_>> {
    let mut rest = split_outside_variables(path, b"#").0;
    let spellings = std::iter::from_fn(move || {
        let inside = rest.split_once('{')?.1;
        let end = closing_brace(inside)?;
        rest = &inside[end + 1..];
        Some(&inside[..end])
    });
    // `{?page,size}` lists query parameters.
    spellings.filter(|spelling| !spelling.starts_with(['?', '&'])).filter_map(|spelling| {
        let name = spelling.split(['=', ':']).next()?;
        let name = name.split('<').next().filter(|it| !it.is_empty()).unwrap_or(name);
        let name = name.trim_end_matches("...").trim_matches(['+', '*', '?', ' ']);
        (!name.is_empty()).then_some(Variable { spelling, name })
    })
}

/// A route constraint may hold braces of its own, as `{year:\d{4}}` does.
fn closing_brace(inside: &str) -> Option<usize> {
    let mut depth = 1usize;
    let balanced = inside.bytes().position(|byte| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    });
    balanced.or_else(|| inside.find('}'))
}

/// What precedes and what follows the first of the `separators` that is not in a variable.
pub(crate) fn split_outside_variables<'a>(path: &'a str, separators: &[u8]) -> (&'a str, &'a str) {
    // Most paths have none, which a search for each finds out far sooner.
    if !separators.iter().any(|separator| path.as_bytes().contains(separator)) {
        return (path, "");
    }
    let mut depth = 0usize;
    let found = path.bytes().position(|byte| {
        depth = (depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        depth == 0 && separators.contains(&byte)
    });
    found.map_or((path, ""), |at| (&path[..at], &path[at + 1..]))
}

/// `route` with only a name in each variable, so that a constraint is not read as its words.
pub(crate) fn without_constraints(route: &str) -> Cow<'_, str> {
    if !route.contains(':') {
        return route.into();
    }
    let (mut plain, mut rest) = (String::new(), route);
    for Variable { spelling, name } in variables(route).filter(|it| it.spelling.contains(':')) {
        if let Some((before, after)) = rest.split_once(&format!("{{{spelling}}}")) {
            plain.extend([before, "{", name, "}"]);
            rest = after;
        }
    }
    (plain + rest).into()
}

/// `route` with braces for each `:name`, `*name` and `<type:name>` that names a parameter.
pub(crate) fn with_braces(route: &str, is_parameter: impl Fn(&str) -> bool) -> Cow<'_, str> {
    if !["/:", "/*", "/<"].iter().any(|start| route.contains(*start)) {
        return route.into();
    }
    let braced = |segment: &str| -> Option<String> {
        let angled = segment.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
        let (spans, name, suffix) = match angled {
            Some(inside) => {
                let (kind, name) = inside.split_once(':').unwrap_or(("", inside));
                (kind == "path", name, "")
            }
            None => {
                // As in `:id.json` and `:id(\d+)`.
                let named = segment.strip_prefix([':', '*'])?.split('(').next()?;
                let end = named.find('.').filter(|_| !is_parameter(named));
                let (name, suffix) = named.split_at(end.unwrap_or(named.len()));
                (segment.starts_with('*'), name, suffix)
            }
        };
        let mark = if spans { "+" } else { "" };
        is_parameter(name).then(|| format!("{{{mark}{name}}}{suffix}"))
    };
    let segments = route.split('/').map(|it| braced(it).unwrap_or_else(|| it.to_owned()));
    segments.collect::<Vec<_>>().join("/").into()
}
