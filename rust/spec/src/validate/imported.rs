//! The problems of a collection or a Discovery document, which are what importing it finds.

use super::{Fault, Problem, position};
use crate::read::Parsed;
use crate::{Code, Error, Note, import};

pub(super) fn validate(mut parsed: Parsed, text: &str) -> Result<Vec<Problem>, Error> {
    let mut notes = import::to_openapi(&mut parsed)?;
    notes.extend(Note::of_repeats(parsed.repeated));
    crate::notes::sort(&mut notes);
    let problem = |Note { code, pointer, message, .. }| {
        let fault = match code {
            Code::DanglingRef => Fault::DanglingRef,
            Code::RequestDropped => Fault::MissingField,
            Code::RepeatedKey => Fault::DuplicateKey,
            _ => Fault::IgnoredField,
        };
        Problem { pointer, ..Problem::new(fault, message) }
    };
    let mut problems = notes.into_iter().map(problem).collect();
    position::locate(&mut problems, text, parsed.syntax);
    // The line of a problem may hold a credential.
    Ok(problems.into_iter().map(|problem| Problem { excerpt: None, ..problem }).collect())
}
