//! The body, in the media type that its value chose.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use super::encoding::{Body, asks_for_brackets, is_concrete, is_styled};
use super::escape::Escape;
use super::file::File;
use super::headers::declared;
use super::style::{Style, join, plain};
use super::{Call, Result, multipart, refuse};
use crate::Schemas;
use crate::http::{Fields, Format, Media};

/// The name of the part of a multipart body that is only a file.
const ONLY_PART: &str = "file";

pub(super) fn encode(call: Call, schemas: &dyn Schemas) -> Result<Option<Body>> {
    let Some((media, value)) = call.body else { return Ok(None) };
    let named = Some(media.name.to_owned()).filter(|name| is_concrete(name));
    let asked = declared(call.operation, "content-type").filter(|name| is_concrete(name));
    let or = |name: Option<String>, fallback: &str| name.unwrap_or_else(|| fallback.to_owned());

    let (media_type, bytes) = match (media.format, value) {
        (Format::Json, _) => {
            let asked = asked.filter(|name| name.contains("json"));
            (or(asked.or(named), "application/json"), value.to_bytes())
        }
        (_, Json::Null) => return Ok(None),
        (Format::Form, Json::Object(fields)) => (media.name.into(), form(fields, media).into()),
        (Format::Multipart, Json::Object(fields)) => {
            return multipart::encode(fields, media, schemas).map(Some);
        }
        // Springfox declares the one file of a form as the whole body.
        (Format::Multipart, Json::String(_)) if Fields::of(media, schemas)?.is_file(ONLY_PART) => {
            let part = object! { ONLY_PART => value.clone() };
            return multipart::encode(&part, media, schemas).map(Some);
        }
        (Format::Multipart, _) => return Err(refuse(["body"], "must be an object of parts")),
        (Format::Binary, Json::String(text)) => {
            let file = File::parse(text).map_err(|reason| refuse(["body"], reason))?;
            // Of several types on offer, the file's own is the one that is true.
            let offers =
                call.operation.request_body().and_then(|body| body.fields.object("content"));
            let offered =
                |name: &String| named.is_none() || offers.is_some_and(|all| all.contains(name));
            let own = file.media_type.filter(offered);
            (or(own.or(named).or(asked), "application/octet-stream"), file.bytes)
        }
        _ => (or(named.or(asked), "text/plain"), plain(value).into_owned().into()),
    };
    Ok(Some(Body { media_type, bytes }))
}

fn form(fields: &Object, media: Media) -> String {
    let (mut pairs, none) = (Vec::new(), Object::new());
    for (name, value) in fields {
        let encoding = media.encoding(name).unwrap_or(&none);
        let style = Style::of_pairs(encoding);
        let before = pairs.len();
        if is_styled(encoding) {
            pairs.extend(style.pairs(name, value));
        } else if encoding.string("contentType").is_some_and(|name| name.contains("json")) {
            pairs.push((Escape::Value.apply(name), Escape::Value.apply(&value.to_string())));
        } else if asks_for_brackets(name) {
            style.repeat(name, value, &mut pairs);
        } else {
            // By default each item is a pair, and an object is JSON text.
            let items = value.as_array().unwrap_or(std::slice::from_ref(value));
            let pair = |item| (Escape::Value.apply(name), Escape::Value.apply(&plain(item)));
            pairs.extend(items.iter().map(pair));
        }
        // An empty list or object has no pairs. Left out, it would not clear the field.
        if pairs.len() == before {
            pairs.push((Escape::Value.apply(name), String::new()));
        }
    }
    join(&pairs, "&")
}
