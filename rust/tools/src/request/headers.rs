//! Header and cookie parameters, `Accept` and `Content-Type`.

use toolvane_spec::json::{Json, Object};

use super::escape::{Escape, fits_header, is_token};
use super::path::Template;
use super::query::keep_operation;
use super::style::{Style, join, plain};
use super::{Call, Result, refuse};
use crate::Error;
use crate::http::{Format, Operation, Parameter};

pub(super) fn build(
    call: Call,
    template: &Template,
    media_type: Option<&str>,
) -> Result<Vec<(String, String)>> {
    let mut headers = Headers::default();
    for (parameter, value) in call.given("header") {
        keep_operation(parameter, value, template.in_suffix(parameter.name))?;
        let style = Style::new(parameter.fields, "simple", Escape::Nothing);
        let text = style.text(parameter.name, value);
        if !fits_header(&text) {
            let reason = "cannot hold a line break or another control character";
            return Err(refuse(["header", parameter.name], reason));
        }
        headers.add(parameter.name, &text)?;
    }
    if let Some(cookies) = cookies(call)? {
        match headers.0.string("cookie") {
            // A spec may declare `Cookie` as a header too. Of two cookies, the first counts.
            Some(header) => _ = headers.0.insert("cookie", format!("{cookies}; {header}")),
            None => headers.add("cookie", &cookies)?,
        }
    }
    if let Some(target) = template.in_suffix("X-Amz-Target") {
        headers.add("x-amz-target", target)?;
    }
    if let Some(accept) = declared(call.operation, "accept").or_else(|| accept(call.operation)) {
        headers.add("accept", &accept)?;
    }
    if let Some(media_type) = media_type {
        headers.add("content-type", media_type)?;
    } else if header(call.operation, "content-type").is_some_and(|it| it.fields.flag("required")) {
        let declared = declared(call.operation, "content-type");
        headers.add("content-type", declared.as_deref().unwrap_or("application/json"))?;
    }
    Ok(headers.0.iter().map(|(name, value)| (name.into(), plain(value).into())).collect())
}

#[derive(Default)]
struct Headers(Object);

impl Headers {
    /// Does nothing if there is a header of this name.
    fn add(&mut self, name: &str, value: &str) -> Result<()> {
        if !is_token(name) || !fits_header(value) {
            return Err(Error::Unsendable(format!("the spec's header {name:?} cannot be sent")));
        }
        let name = name.to_ascii_lowercase();
        if !self.0.contains(&name) {
            self.0.insert(name, value.trim_matches([' ', '\t']));
        }
        Ok(())
    }
}

fn cookies(call: Call) -> Result<Option<String>> {
    let mut cookies = Vec::new();
    for (parameter, value) in call.given("cookie") {
        // OpenAPI 3.2's `cookie` style encodes nothing.
        let raw = parameter.fields.string("x-oai-style") == Some("cookie");
        let escape = if raw { Escape::Nothing } else { Escape::Value };
        for (name, text) in
            Style::new(parameter.fields, "form", escape).pairs(parameter.name, value)
        {
            let mut others = call.operation.parameters().filter(|other| other.place == "cookie");
            let taken = name != parameter.name && others.any(|other| other.name == name);
            if taken || !is_token(&name) || !fits_header(&text) || text.contains(';') {
                return Err(refuse(["cookie", parameter.name], "would set another cookie"));
            }
            cookies.push((name, text));
        }
    }
    Ok((!cookies.is_empty()).then(|| join(&cookies, "; ")))
}

fn header<'a>(operation: Operation<'a>, name: &str) -> Option<Parameter<'a>> {
    operation.parameters().find(|it| it.place == "header" && it.name.eq_ignore_ascii_case(name))
}

/// The media type that the spec gives a header which no model is asked for.
pub(super) fn declared(operation: Operation, name: &str) -> Option<String> {
    let schema = header(operation, name)?.schema()?;
    let only = || schema.get("enum")?.as_array().filter(|all| all.len() == 1)?.first();
    let value = schema.get("const").or_else(only).or_else(|| schema.get("default"));
    value.and_then(Json::as_str).filter(|value| value.contains('/')).map(str::to_owned)
}

/// JSON where a success offers it, and else all that it offers.
fn accept(operation: Operation) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    let responses = operation.0.object("responses").into_iter().flat_map(Object::values);
    let offered = responses.filter_map(|response| response.get("content")?.as_object());
    let json = operation.replies().filter(|media| media.format == Format::Json);
    let mut wanted: Vec<&str> = json.map(|media| media.name).collect();
    if wanted.is_empty() {
        wanted.extend(offered.flat_map(Object::keys).map(|name| name.as_str()));
    }
    for name in wanted {
        if name.contains('/') && fits_header(name) && !names.contains(&name) {
            names.push(name);
        }
    }
    (!names.is_empty()).then(|| names.join(", "))
}
