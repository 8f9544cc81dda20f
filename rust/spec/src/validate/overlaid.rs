//! Validating a spec as its overlays leave it. Positions still lead into the file as written.

use std::borrow::Cow;

use super::{Fault, Problem, check};
use crate::Error;
use crate::files::Files;
use crate::json::{Json, pointer};
use crate::overlay::{self, Overlay};
use crate::read::Parsed;

pub(super) fn validate(
    text: Cow<'_, str>,
    mut parsed: Parsed,
    files: &dyn Files,
    overlays: &[Overlay],
) -> Result<Vec<Problem>, Error> {
    let written = parsed.value.clone();
    let unmatched = overlay::apply_to_parsed(overlays, &mut parsed, files)?;
    let patched = parsed.value.clone();
    let mut problems = check(text, parsed, files)?;
    for problem in problems.iter_mut().filter(|problem| problem.file.is_none()) {
        if !is_in_place(&written, &patched, &problem.pointer) {
            (problem.line, problem.column, problem.excerpt) = (None, None, None);
        }
    }
    problems
        .extend(unmatched.into_iter().map(|it| Problem::new(Fault::OverlayUnmatched, it.message)));
    Ok(problems)
}

/// Whether the pointer `at` leads to the same thing in both trees. A removal shifts list items.
fn is_in_place(written: &Json, patched: &Json, at: &str) -> bool {
    let ends = pointer::steps(at).try_fold((written, patched), |nodes, step| match nodes {
        (Json::Array(old), Json::Array(new)) => {
            let index: usize = step.parse().ok()?;
            old.get(index).zip(new.get(index)).filter(|(old, new)| old == new)
        }
        (old, new) => old.get(&step).zip(new.get(&step)),
    });
    ends.is_some_and(|(old, new)| new.as_object().is_some() || old == new)
}
