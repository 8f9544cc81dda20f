//! Replaces a `mutualTLS` scheme, which older versions lack, with a placeholder of the same name.
//!
//! Requirements are never edited: without this scheme, one would ask for less, or for nothing.

use super::Site;
use crate::json::Object;
use crate::upgrade::ORIGINAL_SCHEME;
use crate::walk::Path;
use crate::{Code, object};

/// A header of its own, so that no credential for another scheme satisfies the placeholder.
const HEADER: &str = "X-Mutual-TLS";
const EXPLANATION: &str = "Stands for a client certificate (mutual TLS), which this version of \
    OpenAPI cannot describe. Present the certificate in the TLS handshake, not in this header.";

pub(super) fn placeholder(scheme: &mut Object, site: &mut Site, at: &Path) {
    if scheme.string("type") != Some("mutualTLS") {
        return;
    }
    let description = match scheme.string("description") {
        Some(own) => format!("{own}\n\n{EXPLANATION}"),
        None => EXPLANATION.to_owned(),
    };
    let mut placeholder = object! {
        "type" => "apiKey", "name" => HEADER, "in" => "header", "description" => description.as_str()
    };
    placeholder.extend(scheme.iter().filter(|(key, _)| key.starts_with("x-")).cloned());
    placeholder.insert(ORIGINAL_SCHEME, scheme.clone());
    *scheme = placeholder;
    let detail = format!("an API key in the {HEADER} header stands for a client certificate");
    site.note(Code::Approximated, at, &detail);
}
