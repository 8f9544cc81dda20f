//! Parses path templates, including the non-standard forms that real specs use.

/// One `{...}` of a path.
pub(crate) struct Variable<'a> {
    /// Everything between the braces.
    pub spelling: &'a str,
    /// Without the marks of `{+name}`, `{name+}`, `{*name}` and `{name=projects/*}`.
    pub name: &'a str,
}

/// The variables of `path`. What follows a `#` only tells operations apart and is never sent.
pub(crate) fn variables(path: &str) -> impl Iterator<Item = Variable<'_>> {
    let sent = path.split('#').next().unwrap_or(path);
    sent.split('{').skip(1).filter_map(|rest| {
        let (spelling, _) = rest.split_once('}')?;
        let name = spelling.split('=').next()?.trim_matches(['+', '*', ' ']);
        // `{?page,size}` lists query parameters.
        (!name.is_empty() && !name.starts_with(['?', '&'])).then_some(Variable { spelling, name })
    })
}
