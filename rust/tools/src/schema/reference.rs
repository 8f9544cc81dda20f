//! References between schemas, in a document and in a self-contained schema.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use toolvane_spec::json::{Object, Text};
use toolvane_spec::{SCHEMA_PREFIX, pointer};

const UNSAFE_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The name of the schema that `schema` refers to.
pub(crate) fn target(schema: &Object) -> Option<&str> {
    schema.string("$ref")?.strip_prefix(SCHEMA_PREFIX)
}

/// The reference to `name` under `$defs`.
pub(super) fn local(name: &str) -> Text {
    format!("#/$defs{}", utf8_percent_encode(&pointer::join([name]), UNSAFE_IN_FRAGMENT)).into()
}

/// The name of the schema under `$defs` that `schema` refers to.
pub(crate) fn local_target(schema: &Object) -> Option<Cow<'_, str>> {
    local_name(schema.string("$ref")?)
}

pub(super) fn local_name(reference: &str) -> Option<Cow<'_, str>> {
    // Emended names hold neither `/` nor `~`, so only percent signs escape anything.
    percent_decode_str(reference.strip_prefix("#/$defs/")?).decode_utf8().ok()
}
