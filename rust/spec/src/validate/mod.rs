//! Checking a spec as it was written against the standard of its version.
//!
//! One pass finds every problem: `structure` holds each object against the grammar, and calls on
//! `references`, `rules`, `paths` and `names` for what no table of fields can say.

mod defaults;
mod imported;
mod names;
mod overlaid;
mod paths;
mod position;
mod problem;
mod references;
mod rules;
mod sources;
mod structure;
mod suggester;
mod syntax_rules;
#[cfg(test)]
mod tests;
pub(crate) mod values;
mod wording;

pub use position::{Position, positions};
pub use problem::{Fault, Problem, Severity};

use std::borrow::Cow;

use crate::Version;
use crate::files::Files;
use crate::grammar::{Kind, Shape};
use crate::import::is_importable;
use crate::json::Stamp;
use crate::overlay::Overlay;
use crate::read::Parsed;
use crate::walk::Path;
use crate::{Error, read};

use crate::refs::{Documents, ROOT};
use sources::Sources;

/// Every problem of the spec in `source` and of the parts of other `files` that it refers to.
///
/// It fails if `source` cannot be read as a spec at all; [`refusal`] makes a problem of that.
pub fn validate(source: &[u8], files: &dyn Files) -> Result<Vec<Problem>, Error> {
    validate_overlaid(source, files, &[])
}

/// Like [`validate`], once `overlays` have been applied.
pub fn validate_overlaid(
    source: &[u8],
    files: &dyn Files,
    overlays: &[Overlay],
) -> Result<Vec<Problem>, Error> {
    let text = read::decode(source)?;
    let parsed = read::parse(&text)?;
    match overlays {
        _ if is_importable(&parsed.value) => imported::validate(&text, parsed, files, overlays),
        [] => check(text, parsed, files),
        _ => overlaid::validate(text, parsed, files, overlays),
    }
}

fn check(text: Cow<'_, str>, parsed: Parsed, files: &dyn Files) -> Result<Vec<Problem>, Error> {
    let version = Version::of(&parsed.value)?;
    let mut checker = Checker {
        version,
        sources: Sources::new(text, parsed, files),
        file: ROOT,
        in_foreign_schema: false,
        clean: Stamp::fresh(),
        targets: references::Targets::default(),
        names: names::Names::default(),
        patterns: defaults::Patterns::default(),
        suggester: suggester::Suggester::new(),
    };
    checker.collect_names();
    let mut next = Some((checker.sources.whole(ROOT), Shape::One(Kind::root(version))));
    while let Some((place, shape)) = next {
        if checker.file != place.file {
            (checker.file, checker.clean) = (place.file, Stamp::fresh());
        }
        checker.value(shape, &place.value, &place.path());
        next = checker.targets.unchecked.pop_front();
    }
    checker.check_links();
    Ok(checker.sources.finish())
}

/// The one problem of a file that was refused whole.
pub fn refusal(error: &Error, source: &[u8]) -> Problem {
    if let Error::Overlay(reason) = error {
        return Problem::new(Fault::OverlayFailed, reason);
    }
    let Some((line, column)) = error.position() else {
        return Problem {
            line: Some(1),
            column: Some(1),
            ..Problem::new(Fault::NotASpec, error.to_string())
        };
    };
    let column = column.unwrap_or(1);
    let text = read::decode(source).unwrap_or_default();
    Problem {
        line: Some(line),
        column: Some(column),
        excerpt: position::excerpt_at(&text, line, column),
        ..Problem::new(Fault::Unparsable, error.to_string())
    }
}

struct Checker<'a> {
    version: Version,
    sources: Sources<'a>,
    /// The file that is being checked.
    file: usize,
    /// Whether this is a schema of an unknown dialect, of which only references can be checked.
    in_foreign_schema: bool,
    /// Marks the objects that would pass anywhere in this file.
    clean: Stamp,
    targets: references::Targets,
    names: names::Names,
    patterns: defaults::Patterns,
    suggester: suggester::Suggester,
}

impl Checker<'_> {
    fn report(&mut self, at: &Path, problem: Problem) {
        let is_about_reference =
            matches!(problem.code, Fault::DanglingRef | Fault::RefCycle | Fault::UncheckedRef);
        if is_about_reference || !self.in_foreign_schema {
            self.sources.report(self.file, at, problem);
        }
    }
}
