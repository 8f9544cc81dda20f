//! A `mutualTLS` scheme, which older versions lack, gives way to a stand-in of the same name.
//!
//! Requirements are never edited: without this scheme, one would ask for less, or for nothing.

use super::Site;
use crate::json::Object;
use crate::upgrade::ORIGINAL_SCHEME;
use crate::walk::Path;
use crate::{Code, object};

/// A header of its own, so that no credential for another scheme meets the stand-in.
const HEADER: &str = "X-Mutual-TLS";
const EXPLANATION: &str = "Stands for a client certificate (mutual TLS), which this version of \
    OpenAPI cannot describe. Present the certificate in the TLS handshake, not in this header.";

pub(super) fn stand_in(scheme: &mut Object, site: &mut Site, at: &Path) {
    if scheme.string("type") != Some("mutualTLS") {
        return;
    }
    let description = match scheme.string("description") {
        Some(own) => format!("{own}\n\n{EXPLANATION}"),
        None => EXPLANATION.to_owned(),
    };
    let mut stand_in = object! {
        "type" => "apiKey", "name" => HEADER, "in" => "header", "description" => description.as_str()
    };
    stand_in.extend(scheme.iter().filter(|(key, _)| key.starts_with("x-")).cloned());
    stand_in.insert(ORIGINAL_SCHEME, scheme.clone());
    *scheme = stand_in;
    let detail = format!("an API key in the {HEADER} header stands for a client certificate");
    site.note(Code::Approximated, at, &detail);
}
