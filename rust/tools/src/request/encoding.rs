//! What the encoders of request bodies share.

use toolvane_spec::json::Object;

pub(super) struct Body {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

pub(super) fn is_concrete(media_type: &str) -> bool {
    media_type.contains('/') && !media_type.contains('*')
}

/// Whether an Encoding Object asks for a style, which then outranks its `contentType`.
pub(super) fn is_styled(encoding: &Object) -> bool {
    ["style", "explode", "allowReserved", "x-collectionFormat"].iter().any(|k| encoding.contains(k))
}

/// Whether a field is named as Rails and PHP name a list, whose items they read from brackets.
pub(super) fn asks_for_brackets(field: &str) -> bool {
    field.ends_with("[]")
}
