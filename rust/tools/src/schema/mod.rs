//! Named schemas, and how they become part of a tool's own.

mod bundle;
pub(crate) mod hide;
mod intent;
mod keyword;
mod memo;
pub(crate) mod pattern;
mod reachable;
mod reference;
mod sample;
pub(crate) mod union;
mod wellformed;

use toolvane_spec::json::{Json, Object};

pub(crate) use bundle::{Bundle, DROPPED, LEFT_OUT, REPAIRED, opened};
pub use hide::Path;
pub(crate) use intent::Repair;
pub(crate) use keyword::{
    Holds, TYPES, as_object, distinct, edit_subschemas, has_type, holds, holds_schemas, properties,
    subschemas,
};
pub use memo::Memo;
pub(crate) use reachable::{Reachable, references};
pub(crate) use reference::{local_target, target};
pub use sample::matching_text;

use crate::Error;

/// Whether a schema describes a request or a response.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Request,
    Response,
    /// Outside OpenAPI, `readOnly` and `writeOnly` exclude no property.
    Either,
}

/// An API's named schemas, wherever they are kept. A tool asks only for those that it reaches.
pub trait Schemas: Send + Sync {
    /// The emended schema called `name`, if there is one.
    fn get(&self, name: &str) -> Result<Option<Json>, Error>;

    /// Where its tools may keep what they derive from these schemas, if anywhere.
    fn memo(&self) -> Option<&Memo> {
        None
    }
}

impl Schemas for Object {
    fn get(&self, name: &str) -> Result<Option<Json>, Error> {
        Ok(Object::get(self, name).cloned())
    }
}
