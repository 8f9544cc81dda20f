//! Rules between the fields of one object, such as mutual exclusion.

use std::ops::RangeInclusive;

use super::structure::missing;
use super::{Checker, Fault, Problem, syntax_rules};
use crate::Version::{self, V2_0, V3_0, V3_1, V3_2};
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::refs::Place;
use crate::walk::Path;

type Names = &'static [&'static str];

/// The versions in which a field rules out each of some others.
fn exclusions(kind: Kind) -> &'static [(RangeInclusive<Version>, &'static str, Names)] {
    match kind {
        Kind::Parameter | Kind::Header => &[
            (V3_0..=V3_2, "content", &["schema", "style", "explode", "allowReserved"]),
            (V3_0..=V3_1, "content", &["example", "examples"]),
            (V3_0..=V3_2, "example", &["examples"]),
        ],
        Kind::MediaType | Kind::Encoding => &[
            (V3_0..=V3_2, "example", &["examples"]),
            (V3_2..=V3_2, "encoding", &["prefixEncoding", "itemEncoding"]),
        ],
        Kind::Example => &[
            (V3_1..=V3_2, "value", &["externalValue"]),
            (V3_2..=V3_2, "value", &["dataValue", "serializedValue"]),
            (V3_2..=V3_2, "serializedValue", &["externalValue"]),
        ],
        Kind::Link => &[(V3_0..=V3_2, "operationId", &["operationRef"])],
        Kind::License => &[(V3_1..=V3_2, "identifier", &["url"])],
        Kind::Xml => &[(V3_2..=V3_2, "nodeType", &["attribute", "wrapped"])],
        _ => &[],
    }
}

/// The version from which an object must have at least one of some fields.
fn alternatives(kind: Kind) -> Option<(Version, Names)> {
    match kind {
        Kind::Document => Some((V3_1, &["paths", "components", "webhooks"])),
        Kind::Parameter | Kind::Header => Some((V3_0, &["schema", "content"])),
        Kind::Link => Some((V3_1, &["operationId", "operationRef"])),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn rules(&mut self, kind: Kind, object: &Object, at: &Path) {
        for (versions, field, others) in exclusions(kind) {
            if versions.contains(&self.version) && object.contains(field) {
                for other in others.iter().filter(|other| object.contains(other)) {
                    self.conflict(&format!("{field:?}"), other, at);
                }
            }
        }
        if let Some((since, names)) = alternatives(kind)
            && self.version >= since
            && !names.iter().any(|name| object.contains(name))
        {
            self.report(at, missing(kind, names));
        }
        let file = self.file;
        let place = || Place { file, pointer: at.text(), value: object.clone().into() };
        match kind {
            Kind::Schema => self.schema(object, at),
            Kind::Parameter => self.parameter(object, at),
            Kind::Header | Kind::Items if self.version == V2_0 => self.typed(kind, object, at),
            Kind::Responses => self.responses(object, at),
            Kind::Server => self.server(object, at),
            Kind::ServerVariable => self.default(object, at),
            Kind::Paths => self.templates(&place()),
            Kind::PathItem => self.parameter_lists(&place()),
            Kind::Operation if object.contains("operationId") => self.operation_id(place()),
            Kind::Link => {
                self.sources.places_used += 1;
                self.names.links.push(place());
            }
            Kind::Discriminator => self.mapping(object, at),
            Kind::Swagger | Kind::Document => self.tags(object, at),
            _ => {}
        }
    }

    fn conflict(&mut self, cause: &str, field: &str, at: &Path) {
        let problem = Problem::new(
            Fault::ConflictingFields,
            format!("{field:?} is not allowed beside {cause}"),
        )
        .expecting(format!("{cause} or {field:?}"), "both");
        self.report(&Path::Key(at, field), problem);
    }

    fn schema(&mut self, schema: &Object, at: &Path) {
        self.typed(Kind::Schema, schema, at);
        if self.version == V2_0 && schema.contains("$ref") {
            for key in schema.keys() {
                self.ignored_sibling(Kind::Schema, key, &Path::Key(at, key));
            }
        }
    }

    fn parameter(&mut self, parameter: &Object, at: &Path) {
        if self.version == V2_0 {
            self.typed(Kind::Parameter, parameter, at);
        }
        if parameter.string("style") == Some("cookie") && parameter.contains("allowReserved") {
            self.conflict("the style \"cookie\"", "allowReserved", at);
        }
        if parameter.string("in") != Some("path") {
            return;
        }
        // One of the standard's own examples leaves it out beside `content`.
        let tolerated = self.version >= V3_1 && parameter.contains("content");
        let message = "a path parameter must have \"required\": true";
        let problem = |code, found| {
            Problem::new(code, message).expecting("\"required\": true", found).warning_if(tolerated)
        };
        match parameter.get("required") {
            None => self.report(at, problem(Fault::MissingField, "no such field")),
            Some(Json::Bool(false)) => {
                self.report(&Path::Key(at, "required"), problem(Fault::InvalidValue, "false"));
            }
            _ => {}
        }
    }

    /// The rules for anything that has a `type`.
    fn typed(&mut self, kind: Kind, object: &Object, at: &Path) {
        let needs_items = self.version == V3_0 || self.version == V2_0 && kind != Kind::Schema;
        if needs_items && object.string("type") == Some("array") && !object.contains("items") {
            let problem = missing(kind, &["items"]).warning_if(true);
            self.report(
                at,
                Problem {
                    message: problem.message.clone() + " if its type is \"array\"",
                    ..problem
                },
            );
        }
        self.default(object, at);
    }

    fn responses(&mut self, responses: &Object, at: &Path) {
        if responses.keys().all(|key| key.starts_with("x-")) {
            let problem =
                Problem::mismatch(Fault::MissingField, "at least one response", "none".into());
            // The official schema of 3.0 counts extensions as responses.
            self.report(at, problem.warning_if(self.version == V3_0 && !responses.is_empty()));
        }
    }

    fn server(&mut self, server: &Object, at: &Path) {
        let none = Object::new();
        let declared = server.object("variables").unwrap_or(&none);
        for name in syntax_rules::variables(server.string("url").unwrap_or_default()) {
            if !declared.contains(name) {
                let problem = self.unknown_name(
                    Fault::UnknownVariable,
                    "server variable",
                    name,
                    declared.keys(),
                );
                self.report(&Path::Key(at, "url"), problem);
            }
        }
    }
}
