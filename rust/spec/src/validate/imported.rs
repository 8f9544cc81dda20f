//! The problems of a collection or a Discovery document: what importing it finds, and what its
//! overlays break.

use foldhash::HashSet;

use super::{Fault, Problem, check, overlaid, position};
use crate::files::Files;
use crate::overlay::Overlay;
use crate::read::Parsed;
use crate::{Code, Error, Note, import};

pub(super) fn validate(
    text: &str,
    mut parsed: Parsed,
    files: &dyn Files,
    overlays: &[Overlay],
) -> Result<Vec<Problem>, Error> {
    let mut notes = import::to_openapi(&mut parsed)?;
    notes.extend(Note::of_repeats(std::mem::take(&mut parsed.repeated)));
    crate::notes::sort(&mut notes);
    let mut problems: Vec<_> = notes.into_iter().map(problem).collect();
    position::locate(&mut problems, text, parsed.syntax);
    // The line of a problem may hold a credential.
    problems.iter_mut().for_each(|problem| problem.excerpt = None);
    if !overlays.is_empty() {
        problems.extend(of_overlays(parsed, files, overlays)?);
    }
    Ok(problems)
}

fn problem(Note { code, pointer, message, .. }: Note) -> Problem {
    let fault = match code {
        Code::DanglingRef => Fault::DanglingRef,
        Code::RequestDropped => Fault::MissingField,
        Code::RepeatedKey => Fault::DuplicateKey,
        _ => Fault::IgnoredField,
    };
    Problem { pointer, ..Problem::new(fault, message) }
}

/// The problems that only the patched document has. It has no text, so they have no line.
fn of_overlays(
    imported: Parsed,
    files: &dyn Files,
    overlays: &[Overlay],
) -> Result<Vec<Problem>, Error> {
    let before = check("".into(), imported.clone(), files)?;
    let before = HashSet::from_iter(before.iter().map(|it| (&it.pointer, &it.message)));
    let mut problems = overlaid::validate("".into(), imported, files, overlays)?;
    problems.retain(|it| !before.contains(&(&it.pointer, &it.message)));
    for problem in problems.iter_mut().filter(|problem| problem.file.is_none()) {
        (problem.line, problem.column, problem.excerpt) = (None, None, None);
    }
    Ok(problems)
}
