//! Which named schemas an API's tools can reach. Each is walked once, by whichever thread is first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use toolvane_spec::SCHEMA_PREFIX;
use toolvane_spec::json::{Json, Object};

use super::keyword;

pub(crate) struct Reach<'a> {
    schemas: &'a Object,
    reached: Vec<AtomicBool>,
}

impl<'a> Reach<'a> {
    pub fn new(schemas: &'a Object) -> Self {
        Self { schemas, reached: schemas.keys().map(|_| AtomicBool::new(false)).collect() }
    }

    /// Marks all that `roots` lead to, a discriminator's subtypes included.
    pub fn mark_from(&self, roots: impl Iterator<Item = &'a Json>) {
        let mut pending: Vec<&Json> = roots.collect();
        while let Some(schema) = pending.pop() {
            let Json::Object(schema) = schema else { continue };
            let mapping = schema.object("discriminator").and_then(|d| d.object("mapping"));
            let subtypes = mapping.into_iter().flat_map(Object::values);
            for link in schema.get("$ref").into_iter().chain(subtypes) {
                if let Some(name) = link.as_str().and_then(|to| to.strip_prefix(SCHEMA_PREFIX))
                    && let Some(at) = self.schemas.position(name)
                    && !self.reached[at].swap(true, Relaxed)
                {
                    pending.push(&self.schemas.as_slice()[at].1);
                }
            }
            keyword::subschemas(schema, |below| pending.push(below));
        }
    }

    /// Whether each schema was reached, in their order.
    pub fn finish(self) -> Vec<bool> {
        self.reached.into_iter().map(AtomicBool::into_inner).collect()
    }
}
