//! The body, in the media type that the input schema was made for.

use toolvane_spec::json::{Json, Object};

use super::encoding::{Body, is_concrete, is_styled};
use super::escape::Escape;
use super::file::File;
use super::headers::declared;
use super::style::{Style, join, plain};
use super::{Call, Result, multipart, refuse};
use crate::Schemas;
use crate::http::Format;

pub(super) fn encode(call: Call, schemas: &dyn Schemas) -> Result<Option<Body>> {
    let (Some((holder, media)), Some(value)) = (call.operation.body(), call.arguments.get("body"))
    else {
        return Ok(None);
    };
    let offer = holder.object("content").and_then(|content| content.object(media.name));
    let encoding = offer.and_then(|offer| offer.object("encoding")).cloned().unwrap_or_default();
    let named = Some(media.name.to_owned()).filter(|name| is_concrete(name));
    let asked = declared(call.operation, "content-type").filter(|name| is_concrete(name));
    let or = |name: Option<String>, fallback: &str| name.unwrap_or_else(|| fallback.to_owned());

    let (media_type, bytes) = match (media.format, value) {
        (Format::Json, _) => {
            let asked = asked.filter(|name| name.contains("json"));
            (or(asked.or(named), "application/json"), value.to_bytes())
        }
        (_, Json::Null) => return Ok(None),
        (Format::Form, Json::Object(fields)) => (media.name.into(), form(fields, &encoding).into()),
        (Format::Multipart, Json::Object(fields)) => {
            return multipart::encode(fields, media, &encoding, schemas).map(Some);
        }
        (Format::Multipart, _) => return Err(refuse(["body"], "must be an object of parts")),
        (Format::Binary, Json::String(text)) => {
            let file = File::parse(text).map_err(|reason| refuse(["body"], reason))?;
            // Of several types on offer, the file's own is the one that is true.
            let offered = |name: &String| {
                named.is_none() || holder.object("content").is_some_and(|all| all.contains(name))
            };
            let own = file.media_type.filter(offered);
            (or(own.or(named).or(asked), "application/octet-stream"), file.bytes)
        }
        _ => (or(named.or(asked), "text/plain"), plain(value).into_owned().into()),
    };
    Ok(Some(Body { media_type, bytes }))
}

fn form(fields: &Object, encodings: &Object) -> String {
    let (mut pairs, none) = (Vec::new(), Object::new());
    for (name, value) in fields {
        let encoding = encodings.object(name).unwrap_or(&none);
        let style = Style::of_pairs(encoding);
        let before = pairs.len();
        if is_styled(encoding) {
            pairs.extend(style.pairs(name, value));
        } else if encoding.string("contentType").is_some_and(|name| name.contains("json")) {
            pairs.push((Escape::Value.apply(name), Escape::Value.apply(&value.to_string())));
        } else {
            style.repeat(name, value, &mut pairs);
        }
        // An empty list or object has no pairs. Left out, it would not clear the field.
        if pairs.len() == before {
            pairs.push((Escape::Value.apply(name), String::new()));
        }
    }
    join(&pairs, "&")
}
