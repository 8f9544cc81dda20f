//! Named schemas, and how they become part of a tool's own.

mod bundle;
mod keyword;
mod reach;
mod reference;
pub(crate) mod union;
mod wellformed;

use toolvane_spec::json::{Json, Object};

pub(crate) use bundle::{Bundle, DROPPED, Direction, LEFT_OUT};
pub(crate) use keyword::{Holds, edit_subschemas, holds};
pub(crate) use reach::Reach;
pub(crate) use reference::{local_target, target};

use crate::Error;

/// An API's named schemas, wherever they are kept. A tool asks only for those that it reaches.
pub trait Schemas: Send + Sync {
    /// The emended schema called `name`, if there is one.
    fn get(&self, name: &str) -> Result<Option<Json>, Error>;
}

impl Schemas for Object {
    fn get(&self, name: &str) -> Result<Option<Json>, Error> {
        Ok(Object::get(self, name).cloned())
    }
}
