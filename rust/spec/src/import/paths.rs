//! The `paths` of an imported document, in which several operations may share a method and a path.

use foldhash::HashMap;

use crate::grammar::METHODS;
use crate::json::{Json, Object};
use crate::operations::MORE_OPERATIONS;

#[derive(Default)]
pub(super) struct Paths {
    items: Object,
    /// Each `operationId` in use, with the last number that was put after it.
    ids: HashMap<String, usize>,
}

impl Paths {
    /// Adds an operation. If its place is taken or `is_shared`, `#` and its id follow the path.
    pub fn add(&mut self, method: &str, path: &str, id: &str, is_shared: bool, fields: Object) {
        let id = self.distinct(id);
        let lower = method.to_ascii_lowercase();
        let is_standard = METHODS.contains(&lower.as_str());
        let taken = self.items.get(path).and_then(|item| match is_standard {
            true => item.get(&lower),
            false => item.get(MORE_OPERATIONS)?.get(method),
        });
        let key = match is_shared || taken.is_some() {
            true => format!("{path}#{id}"),
            false => path.to_owned(),
        };
        let mut operation = crate::object! { "operationId" => id };
        operation.extend(fields);
        let item = child(&mut self.items, &key);
        match is_standard {
            true => item.insert(lower, operation),
            false => child(item, MORE_OPERATIONS).insert(method, operation),
        };
    }

    pub fn finish(self) -> Object {
        self.items
    }

    fn distinct(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        while self.ids.contains_key(&id) {
            let number = self.ids.entry(wanted.to_owned()).or_default();
            *number += 1;
            id = format!("{wanted}_{number}");
        }
        self.ids.insert(id.clone(), 1);
        id
    }
}

/// The object under `key`, which is added if there is none.
pub(super) fn child<'a>(parent: &'a mut Object, key: &str) -> &'a mut Object {
    if parent.object(key).is_none() {
        parent.insert(key, Object::new());
    }
    parent.object_mut(key).expect("it was just added")
}

/// Sets `key`, unless `value` is an empty string, list or object.
pub(super) fn put(object: &mut Object, key: &str, value: impl Into<Json>) {
    match value.into() {
        Json::String(text) if text.trim().is_empty() => {}
        Json::Array(items) if items.is_empty() => {}
        Json::Object(members) if members.is_empty() => {}
        value => _ = object.insert(key, value),
    }
}

/// The `content` of a body or a response with one media type.
pub(super) fn content(media_type: &str, schema: Object) -> Object {
    crate::object! { media_type => crate::object! { "schema" => schema } }
}

/// The schema of a file.
pub(super) fn binary() -> Object {
    crate::object! { "type" => "string", "format" => "binary" }
}

/// Whether `method` is an HTTP token of the kind that methods are.
pub(super) fn is_method(method: &str) -> bool {
    !method.is_empty() && method.bytes().all(|it| it.is_ascii_alphabetic() || b"-_".contains(&it))
}
