//! Checks and repairs strings that have a syntax, such as hosts, paths and status codes.

use std::cell::Cell;

use crate::Version;
use crate::grammar::{METHODS, Syntax};

pub(super) fn conforms(text: &str, syntax: Syntax, version: Version) -> bool {
    let made_of = |extra: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
    };
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match syntax {
        Syntax::Free => true,
        Syntax::Version if version == Version::V2_0 => text == "2.0",
        Syntax::Version => {
            let release = text.split_once('-').map_or(text, |(release, _)| release);
            !text.ends_with('-') && release.split('.').map(digits).eq([true; 3])
        }
        Syntax::Host => {
            let (host, port) = text.split_once(':').unwrap_or((text, "0"));
            !host.is_empty() && !host.contains(['{', '}', '/', ' ', '\\']) && digits(port)
        }
        Syntax::Path => text.starts_with('/'),
        Syntax::Status if text == "default" => true,
        Syntax::Status if version == Version::V2_0 => text.len() == 3 && digits(text),
        Syntax::Status => matches!(
            text.as_bytes(),
            [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'X', b'X']
        ),
        Syntax::Component => made_of("._-"),
        Syntax::Token => made_of("!#$%&'*+.^_`|~-"),
        Syntax::OtherMethod => {
            let mut fields = METHODS.iter().chain(&["query"]);
            conforms(text, Syntax::Token, version) && fields.all(|it| it.to_uppercase() != text)
        }
        Syntax::PathParameter => !text.is_empty() && !text.contains(['{', '}']),
        Syntax::Anchor => {
            made_of("._-") && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        }
        Syntax::Base => !text.strip_suffix('#').unwrap_or(text).contains('#'),
    }
}

/// `text` corrected to conform to `syntax`, if there is exactly one way to do that.
pub(super) fn repair(text: &str, syntax: Syntax, version: Version) -> Option<String> {
    let repaired = match syntax {
        Syntax::Version if version == Version::V2_0 => "2.0".into(),
        Syntax::Version => format!("{text}.0"),
        Syntax::Host => text.rsplit("://").next()?.split('/').next()?.into(),
        Syntax::Path if !text.contains("://") => format!("/{text}"),
        Syntax::Status if strsim::osa_distance(&text.to_lowercase(), "default") <= 2 => {
            "default".into()
        }
        Syntax::Status => text.trim().to_uppercase(),
        Syntax::PathParameter => text.replace(['{', '}'], ""),
        _ => return None,
    };
    conforms(&repaired, syntax, version).then_some(repaired)
}

/// The names between braces in a path or a server's URL.
pub(super) fn variables(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// Finds near names until its budget is spent, so thousands of faults among thousands of names do
/// not take quadratic time.
pub(super) struct Suggester {
    /// In pairs of characters compared.
    budget: Cell<usize>,
}

impl Suggester {
    pub fn new() -> Self {
        Self { budget: Cell::new(100_000_000) }
    }

    /// The candidate that needs the fewest edits, if they touch at most a third of `name`.
    pub fn nearest<'a>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let name = name.to_lowercase();
        let (mut best, mut limit) = (None, (name.len() / 3).clamp(1, 4) + 1);
        for candidate in candidates {
            let is_close = candidate.len().abs_diff(name.len()) < limit;
            let cost = if is_close { candidate.len() * name.len() } else { 0 };
            self.budget.set(self.budget.get().checked_sub(cost + 1)?);
            if is_close {
                let edits = strsim::osa_distance(&name, &candidate.to_lowercase());
                if edits < limit {
                    (best, limit) = (Some(candidate), edits);
                }
            }
        }
        best
    }
}
