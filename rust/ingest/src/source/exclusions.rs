//! The files that a source leaves out.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::absolute_path;

const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// Glob patterns that work as in a `.gitignore`: a name matches at any depth, and a folder takes
/// all that is in it.
#[derive(Clone, Debug, Default)]
pub struct Exclusions(Vec<Pattern>);

impl Exclusions {
    /// Compiles `patterns`. In one that is malformed, `**` is `*` and `[` an ordinary character.
    pub fn new(patterns: &[String]) -> Self {
        let compile = |text: &String| {
            let mut plain = text.replace('[', "[[]");
            while plain.contains("**") {
                plain = plain.replace("**", "*");
            }
            Pattern::new(text).or_else(|_| Pattern::new(&plain)).ok()
        };
        Self(patterns.iter().filter_map(compile).collect())
    }

    /// The patterns as text.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(Pattern::as_str)
    }

    /// Whether one matches the file at `path`, which is at `relative` within its source.
    pub(super) fn matches(&self, relative: &Path, path: &Path) -> bool {
        self.0.iter().any(|pattern| {
            let fits = |it: &Path| pattern.matches_path_with(it, MATCHING);
            match Path::new(pattern.as_str()).is_absolute() {
                true => absolute_path(path).ancestors().any(fits),
                false => relative.ancestors().any(fits) || relative.iter().map(Path::new).any(fits),
            }
        })
    }
}
