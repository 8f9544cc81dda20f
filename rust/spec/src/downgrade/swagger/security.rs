//! A security scheme becomes a security definition: at worst, the header that it ends up in.

use super::super::Site;
use crate::json::Object;
use crate::upgrade::ORIGINAL_SCHEME;
use crate::upgrade::swagger::FLOWS;
use crate::walk::Path;
use crate::{Code, object};

pub(super) fn reshape(scheme: &mut Object, site: &mut Site, at: &Path) {
    let flows = scheme.object("flows").cloned().unwrap_or_default();
    let flow = FLOWS.iter().find_map(|&(old, new)| Some((old, flows.object(new)?)));
    let is_basic = scheme.string("scheme").is_some_and(|it| it.eq_ignore_ascii_case("basic"));
    let mut reshaped = match (scheme.string("type"), flow) {
        (Some("apiKey"), _) if scheme.string("in") != Some("cookie") => return,
        (Some("http"), _) if is_basic => object! { "type" => "basic" },
        (Some("oauth2"), Some((name, flow))) => {
            let mut reshaped = object! { "type" => "oauth2", "flow" => name };
            reshaped.extend(flow.clone());
            site.move_to_extension(&mut reshaped, "refreshUrl", Code::FieldParked, at);
            if flows.len() > 1 {
                site.note(
                    Code::Approximated,
                    at,
                    &format!("of the flows in x-flows, only {name} is offered"),
                );
                reshaped.insert("x-flows", flows.clone());
            }
            reshaped
        }
        (kind, _) => {
            let header = if kind == Some("apiKey") { "Cookie" } else { "Authorization" };
            site.note(
                Code::Approximated,
                at,
                &format!("an API key in the {header} header stands for x-scheme"),
            );
            object! { "type" => "apiKey", "name" => header, "in" => "header", ORIGINAL_SCHEME => scheme.clone() }
        }
    };
    reshaped.extend(
        scheme.iter().filter(|(key, _)| key == "description" || key.starts_with("x-")).cloned(),
    );
    *scheme = reshaped;
}
