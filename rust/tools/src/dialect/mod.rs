//! A tool in the form that one consumer accepts, and that consumer's arguments in the tool's form.
//!
//! `rules` says as data what each consumer needs, `engine` makes a schema obey and fit, and
//! `definition` wraps the result. Only this module may lose meaning, so arguments are always
//! checked against the tool's own schema.

mod definition;
mod engine;
mod envelope;
mod hide;
mod names;
mod rules;
mod toolset;
mod unfold;
mod usage;

pub use hide::Parameter;
pub use toolset::Toolset;
pub(crate) use unfold::OUTPUT;

use crate::Error;
use rules::{DIALECTS, Rules};

/// One consumer's form of tool definitions.
#[derive(Clone, Copy)]
pub struct Dialect(&'static Rules);

impl Dialect {
    /// The names of all dialects, without their aliases.
    pub fn names() -> impl Iterator<Item = &'static str> {
        DIALECTS.iter().filter(|rules| !rules.strict).map(|rules| rules.name)
    }

    /// The dialect with this name or alias, in its strict mode if asked.
    pub fn new(name: &str, strict: bool) -> Result<Self, Error> {
        let is_named = |rules: &&Rules| rules.name == name || rules.alias == Some(name);
        let mut modes = DIALECTS.iter().filter(is_named).peekable();
        if modes.peek().is_none() {
            let known = listed(false);
            return Err(Error::Usage(format!(
                "unknown dialect {name:?}; the dialects are {known}"
            )));
        }
        modes.find(|rules| rules.strict == strict).map(Dialect).ok_or_else(|| {
            Error::Usage(format!("{name} has no strict mode; these have one: {}", listed(true)))
        })
    }
}

fn listed(strict: bool) -> String {
    let modes = DIALECTS.iter().filter(|rules| rules.strict == strict);
    let names = modes.map(|rules| match rules.alias {
        Some(alias) => format!("{} (or {alias})", rules.name),
        None => rules.name.to_owned(),
    });
    names.collect::<Vec<_>>().join(", ")
}
