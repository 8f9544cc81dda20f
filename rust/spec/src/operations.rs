//! Where a path item of the emended form keeps its operations.

use crate::grammar::METHODS;
use crate::json::{Json, Object};
use crate::walk::Path;

/// The extension of a path item that holds, by method, the operations that 3.1 has no field for.
pub const MORE_OPERATIONS: &str = "x-oai-additionalOperations";

/// API Gateway's extension of a path item, for the operation that takes every other method.
pub const ANY_METHOD: &str = "x-amazon-apigateway-any-method";

/// Azure's second `paths`, for operations that only their query tells apart.
pub const MORE_PATHS: &str = "x-ms-paths";

/// Calls `edit` on each operation of the path item at `at`.
pub(crate) fn each(item: &mut Object, at: &Path, mut edit: impl FnMut(&mut Object, &Path)) {
    for (key, value) in item.iter_mut() {
        let at = &Path::Key(at, key);
        match value {
            Json::Object(operation) if METHODS.contains(&&**key) || key == ANY_METHOD => {
                edit(operation, at)
            }
            Json::Object(more) if key == MORE_OPERATIONS => objects(more, at, &mut edit),
            _ => {}
        }
    }
}

/// Calls `edit` on each object in `map`.
pub(crate) fn objects(map: &mut Object, at: &Path, mut edit: impl FnMut(&mut Object, &Path)) {
    for (key, value) in map.iter_mut() {
        if let Json::Object(object) = value {
            edit(object, &Path::Key(at, key));
        }
    }
}

/// Moves the operation in the field `method` among the others that have no field of their own.
pub(crate) fn move_to_additional(item: &mut Object, method: &str) {
    let Some(operation) = item.get(method).filter(|it| it.as_object().is_some()) else { return };
    let mut more = item.object(MORE_OPERATIONS).cloned().unwrap_or_default();
    more.insert(method.to_ascii_uppercase(), operation.clone());
    item.rename(method, MORE_OPERATIONS);
    item.insert(MORE_OPERATIONS, more);
}
