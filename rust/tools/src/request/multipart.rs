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
use crate::http::Media;
use crate::schema::target;

/// How many schemas are looked at to learn whether one field is a file.
const MAX_STEPS: usize = 256;

pub(super) fn encode(
    fields: &Object,
    media: Media,
    encodings: &Object,
    schemas: &dyn Schemas,
) -> Result<Body> {
    let (mut parts, none) = (Vec::new(), Object::new());
    for (name, value) in fields.iter().filter(|(_, value)| *value != Json::Null) {
        let encoding = encodings.object(name).unwrap_or(&none);
        let listed = encoding.string("contentType").and_then(|all| all.split(',').next());
        let listed = listed.map(str::trim).filter(|name| is_concrete(name) && fits_header(name));
        let items = value.as_array().unwrap_or(slice::from_ref(value));
        let is_json = listed.is_some_and(|name| name.contains("json"));

        if items.iter().all(|item| item.as_str().is_some()) && is_file(media, name, schemas)? {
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

/// Whether the body's schema, in any of its branches, says that `field` holds files.
fn is_file(media: Media, field: &str, schemas: &dyn Schemas) -> Result<bool> {
    // Each schema to look at, and whether it describes the field or still the whole body.
    let mut pending: Vec<(Json, bool)> =
        media.schema.map(|s| (s.clone(), false)).into_iter().collect();
    for _ in 0..MAX_STEPS {
        let Some((schema, of_field)) = pending.pop() else { break };
        let Json::Object(schema) = schema else { continue };
        let has_bytes = schema.contains("contentMediaType") && !schema.contains("contentEncoding");
        if of_field && (has_bytes || matches!(schema.string("format"), Some("binary" | "file"))) {
            return Ok(true);
        }
        let below = match of_field {
            true => schema.get("items"),
            false => schema.get("properties").and_then(|properties| properties.get(field)),
        };
        let branches = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| schema.items(key));
        let referred = target(&schema).map(|name| schemas.get(name)).transpose()?.flatten();
        pending.extend(branches.cloned().chain(referred).map(|next| (next, of_field)));
        pending.extend(below.map(|next| (next.clone(), true)));
    }
    Ok(false)
}
