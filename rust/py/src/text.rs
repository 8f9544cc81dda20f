//! Bytes as text, by the WHATWG Encoding Standard, whose labels Python's codecs read differently.

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(decode_text, module)?)
}

/// Returns `None` for malformed bytes. A byte order mark wins over the label.
#[pyfunction]
fn decode_text(
    py: Python<'_>,
    content: &[u8],
    label: Option<&str>,
    partial: bool,
) -> Option<String> {
    py.detach(|| {
        let declared = label.and_then(|label| Encoding::for_label(label.as_bytes()));
        let mut decoder = declared.unwrap_or(UTF_8).new_decoder();
        let room = decoder.max_utf8_buffer_length_without_replacement(content.len())?;
        let mut text = String::with_capacity(room);
        let (result, _) =
            decoder.decode_to_string_without_replacement(content, &mut text, !partial);
        (result == DecoderResult::InputEmpty).then_some(text)
    })
}
