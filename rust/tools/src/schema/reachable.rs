//! Which named schemas an API's tools can reach. Each is walked once, by whichever thread is first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use toolvane_spec::json::{Json, Object};

use super::{keyword, reference, union};

/// The named schemas that `schema` itself leads to: its target, and a discriminator's subtypes.
pub(crate) fn references(schema: &Object) -> impl Iterator<Item = &str> {
    let subtypes = schema.object("discriminator").into_iter().flat_map(union::subtypes);
    reference::target(schema).into_iter().chain(subtypes.map(|(_, name)| name))
}

pub(crate) struct Reachable<'a> {
    schemas: &'a Object,
    reached: Vec<AtomicBool>,
}

impl<'a> Reachable<'a> {
    pub fn new(schemas: &'a Object) -> Self {
        Self { schemas, reached: schemas.keys().map(|_| AtomicBool::new(false)).collect() }
    }

    /// Marks all that `roots` lead to, a discriminator's subtypes included.
    pub fn mark_from(&self, roots: impl Iterator<Item = &'a Json>) {
        let mut pending: Vec<&Json> = roots.collect();
        while let Some(schema) = pending.pop() {
            let Some(schema) = schema.as_object().filter(|it| it.summary().may_refer) else {
                continue;
            };
            for name in references(schema) {
                if let Some(at) = self.schemas.position(name)
                    && !self.reached[at].swap(true, Relaxed)
                {
                    pending.push(&self.schemas.as_slice()[at].1);
                }
            }
            keyword::subschemas(schema, |below| pending.push(below));
        }
    }

    /// The schemas that were reached, in their order.
    pub fn finish(self) -> Object {
        let marked = self.schemas.iter().zip(self.reached);
        marked.filter_map(|(named, reached)| reached.into_inner().then(|| named.clone())).collect()
    }
}
