//! An operation's output schema: the body of a successful response.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use super::media::Format;
use super::operation::Operation;
use crate::schema::Bundle;

/// `None` unless some successful response is JSON with a schema.
pub(crate) fn output_schema(operation: Operation, bundle: &mut Bundle) -> Option<Object> {
    let mut distinct = Vec::new();
    for media in operation.replies().filter(|media| media.format == Format::Json) {
        distinct.extend(media.schema.filter(|schema| !distinct.contains(schema)));
    }
    let mut bodies: Vec<_> = distinct.into_iter().map(|body| bundle.open(Some(body))).collect();
    let root = match bodies.len() {
        0 => return None,
        1 => bodies.remove(0),
        _ => {
            let objects = bodies.iter().all(|body| body.string("type") == Some("object"));
            let mut union = if objects {
                object! { "type" => "object" }
            } else {
                Object::new()
            };
            union.insert("anyOf", bodies.into_iter().map(Json::from).collect::<Vec<_>>());
            union
        }
    };
    Some(root)
}
