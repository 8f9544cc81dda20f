//! References between schemas, in a document and in a self-contained schema.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use toolvane_spec::json::{Object, Text};
use toolvane_spec::pointer;

const UNSAFE_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The name of the schema that `schema` refers to.
pub(crate) fn target(schema: &Object) -> Option<Cow<'_, str>> {
    name(schema.string("$ref")?)
}

/// The name in a reference of the emended form.
pub(super) fn name(reference: &str) -> Option<Cow<'_, str>> {
    let step = reference.strip_prefix("#/components/schemas/")?;
    if !step.bytes().any(|byte| byte == b'%' || byte == b'~') {
        return Some(step.into());
    }
    let decoded = format!("/{}", percent_decode_str(step).decode_utf8_lossy());
    pointer::steps(&decoded).next().map(|name| name.into_owned().into())
}

/// The reference to `name` under `$defs`.
pub(super) fn local(name: &str) -> Text {
    format!("#/$defs{}", utf8_percent_encode(&pointer::join([name]), UNSAFE_IN_FRAGMENT)).into()
}
