//! `multipart/form-data` (RFC 7578).

use std::slice;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use toolvane_spec::json::{Json, Object};

use super::encoding::{Body, is_concrete, is_styled};
use super::escape::{Escape, fits_header};
use super::file::File;
use super::style::{Style, is_container, plain};
use super::{Result, refuse};
use crate::Schemas;
use crate::http::{Fields, Media};

pub(super) fn encode(fields: &Object, media: Media, schemas: &dyn Schemas) -> Result<Body> {
    let (mut parts, none) = (Vec::new(), Object::new());
    let declared = Fields::of(media, schemas)?;
    // A server that streams an upload reads the parts before it in the order that it lists them.
    let mut given = Vec::from_iter(fields.iter().filter(|(_, value)| *value != Json::Null));
    given.sort_by_key(|(name, _)| declared.position(name));
    for (name, value) in given {
        let encoding = media.encoding(name).unwrap_or(&none);
        let listed = encoding.string("contentType").and_then(|all| all.split(',').next());
        let listed = listed.map(str::trim).filter(|name| is_concrete(name) && fits_header(name));
        let items = value.as_array().unwrap_or(slice::from_ref(value));
        let is_json = listed.is_some_and(|name| name.contains("json"));
        let is_file =
            |text| declared.is_file(name) || is_unmarked_file(text, declared.schema(name));

        if !items.is_empty() && items.iter().all(|item| item.as_str().is_some_and(is_file)) {
            for text in items.iter().filter_map(Json::as_str) {
                let file = File::parse(text).map_err(|reason| refuse(["body", name], reason))?;
                let media_type = file.media_type.as_deref().or(listed);
                let media_type = media_type.or(Some("application/octet-stream"));
                let file_name = file.name.as_deref().unwrap_or(name);
                parts.push(part(name, Some(file_name), media_type, &file.bytes));
            }
        } else if is_styled(encoding) {
            let pairs = Style::new(encoding, "form", Escape::Nothing).pairs(name, value);
            let is_other = |key: &str| {
                key != name.as_str() && fields.keys().any(|field| field.eq_ignore_ascii_case(key))
            };
            if let Some((key, _)) = pairs.iter().find(|(key, _)| is_other(key)) {
                let reason = "would be sent as a part that has another meaning";
                return Err(refuse(["body", name, key], reason));
            }
            parts.extend(pairs.iter().map(|(name, text)| part(name, None, None, text.as_bytes())));
        } else if is_json && is_container(value) {
            parts.push(part(name, None, listed, &value.to_bytes()));
        } else {
            parts.extend(items.iter().map(|item| {
                let media_type = if is_container(item) { Some("application/json") } else { listed };
                part(name, None, media_type, plain(item).as_bytes())
            }));
        }
    }

    // No part can contain the hash of all the parts, and equal arguments give equal bytes.
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    let boundary = HEXLOWER.encode(&digest[..16]);
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend([b"--", boundary.as_bytes(), b"\r\n", &part, b"\r\n"].concat());
    }
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    let essence = media.name.split(';').next().filter(|name| name.starts_with("multipart/"));
    let essence = essence.filter(|name| is_concrete(name)).unwrap_or("multipart/form-data");
    Ok(Body { media_type: format!("{essence}; boundary={boundary}"), bytes })
}

fn part(name: &str, file_name: Option<&str>, media_type: Option<&str>, content: &[u8]) -> Vec<u8> {
    let mut head = format!("Content-Disposition: form-data; name={}", quoted(name));
    if let Some(path) = file_name {
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        head += &format!("; filename={}", quoted(file_name));
    }
    if let Some(media_type) = media_type {
        head += &format!("\r\nContent-Type: {media_type}");
    }
    [head.as_bytes(), b"\r\n\r\n", content].concat()
}

/// As browsers quote names, and with `\` encoded too, since some parsers read it as an escape.
fn quoted(name: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\0'..='\x1f' => format!("%{:02X}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// Whether `text` is a file although its field is not marked as one.
///
/// A field that takes any value is bytes by default, and a data URL with a name is always a file.
fn is_unmarked_file(text: &str, schema: Option<&Json>) -> bool {
    let takes_any = |schema: &Json| {
        ["type", "$ref", "oneOf", "anyOf"].iter().all(|it| schema.get(it).is_none())
    };
    let item = schema.map(|schema| schema.get("items").unwrap_or(schema));
    text.starts_with("data:")
        && File::parse(text).is_ok_and(|file| {
            file.name.is_some() || file.media_type.is_some() && item.is_none_or(takes_any)
        })
}
