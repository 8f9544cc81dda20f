//! A tool in the form that one consumer accepts.
//!
//! `rules` says as data what each consumer needs, `rewrite` makes a schema obey, and `envelope`
//! wraps the result. Only this module may lose meaning.

mod envelope;
mod rewrite;
mod rules;

use std::str::FromStr;

use toolvane_spec::json::Object;

use crate::{Error, Tool, prose};
use rules::{DIALECTS, Rules};

/// One consumer's form of tool definitions. Parse its name to get one.
#[derive(Clone, Copy)]
pub struct Dialect(&'static Rules);

impl Dialect {
    /// The definition of `tool`, ready for this consumer's SDK.
    pub fn define(self, tool: &Tool) -> Result<Object, Error> {
        let mut input = tool.input_schema()?;
        rewrite::apply(self.0.rewrites, &mut input);
        let mut description = tool.description();
        if let Some(limit) = self.0.description_chars {
            description = prose::shorten(&description, limit).into_owned();
        }
        self.0.envelope.wrap(tool, description, input)
    }

    /// The names and aliases of all dialects, for a message.
    pub(crate) fn known() -> String {
        let list = DIALECTS.iter().map(|rules| match rules.alias {
            Some(alias) => format!("{} (or {alias})", rules.name),
            None => rules.name.to_owned(),
        });
        list.collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let rules = DIALECTS.iter().find(|rules| rules.name == name || rules.alias == Some(name));
        rules.map(Dialect).ok_or_else(|| Error::UnknownDialect(name.to_owned()))
    }
}
