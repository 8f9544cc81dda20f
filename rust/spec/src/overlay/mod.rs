//! OpenAPI Overlay 1.0 and 1.1: a list of edits to a document, each aimed by a JSONPath query.
//!
//! An overlay is checked once, when it is read, and can then be applied to any number of trees.

mod edit;
mod parts;
mod read;
mod target;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::edit::Editor;
use self::read::Action;
use crate::bundle::refers_outside;
use crate::files::Files;
use crate::json::Json;
use crate::read::{Parsed, decode, parse};
use crate::{Code, Error, Note, Version};

/// A valid overlay. It is cheap to clone, and is serialized as its name and text.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "(String, String)", try_from = "(String, String)")]
pub struct Overlay {
    name: Arc<str>,
    text: Arc<str>,
    /// Version 1.1 makes it an error to merge values of different kinds. 1.0 leaves that open.
    checks_kinds: bool,
    actions: Arc<[Action]>,
}

impl Overlay {
    /// Reads JSON or YAML. Messages call the overlay by `name`.
    pub fn read(name: &str, source: &[u8]) -> Result<Self, Error> {
        let invalid = |reason| Error::Overlay(format!("{name}: not a valid overlay: {reason}"));
        let text = decode(source).map_err(|error| invalid(error.to_string()))?;
        let parsed = parse(&text).map_err(|error| invalid(error.to_string()))?;
        // Without its `-`, an action joins the one before, and would change another target.
        if let Some(key) = parsed.repeated.first() {
            return Err(invalid(format!("#{key} is given twice; each action starts with a `-`")));
        }
        let (checks_kinds, actions) = read::overlay(&parsed.value).map_err(invalid)?;
        Ok(Self { name: name.into(), text: (*text).into(), checks_kinds, actions: actions.into() })
    }

    /// What messages call it, which is usually its path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Applies `overlays` in order, and returns a note for each target that matched nothing.
///
/// After an error, `tree` is half edited and must not be used.
pub fn apply(overlays: &[Overlay], tree: &mut Json) -> Result<Vec<Note>, Error> {
    if overlays.is_empty() {
        return Ok(Vec::new());
    }
    let (mut editor, mut notes) = (Editor::new(tree), Vec::new());
    for overlay in overlays {
        for (index, action) in overlay.actions.iter().enumerate() {
            let which = || format!("action {} of {}", index + 1, overlay.name);
            let matched = editor
                .run(action, overlay.checks_kinds)
                .map_err(|reason| Error::Overlay(format!("cannot apply {}: {reason}", which())))?;
            if !matched {
                let detail = format!("{}, in {}", action.written, which());
                notes.push(Note::new(Code::OverlayUnmatched, String::new(), &detail));
            }
        }
    }
    Ok(notes)
}

/// The same for a spec that has yet to be bundled, and may be spread over `files`.
pub(crate) fn apply_to_parsed(
    overlays: &[Overlay],
    parsed: &mut Parsed,
    files: &dyn Files,
) -> Result<Vec<Note>, Error> {
    if overlays.is_empty() {
        return Ok(Vec::new());
    }
    // A part of a multi-file spec must be refused as that, and not because of an overlay.
    Version::of(&parsed.value)?;
    if parsed.refers_outside {
        parts::inline_operations(&mut parsed.value, files)?;
    }
    let notes = apply(overlays, &mut parsed.value)?;
    // An overlay may add references.
    parsed.refers_outside |= refers_outside(&parsed.value);
    Ok(notes)
}

impl From<Overlay> for (String, String) {
    fn from(overlay: Overlay) -> Self {
        (overlay.name().to_owned(), overlay.text().to_owned())
    }
}

impl TryFrom<(String, String)> for Overlay {
    type Error = Error;

    fn try_from((name, text): (String, String)) -> Result<Self, Error> {
        Self::read(&name, text.as_bytes())
    }
}

impl fmt::Debug for Overlay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Overlay({:?})", self.name)
    }
}
