//! Restructures a document as Swagger 2.0. Its schemas have been downgraded already.

mod content;
mod security;
mod servers;
mod simple;

use super::Site;
use crate::bundle::INLINED_MEGABYTES;
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::upgrade::{CALLBACKS, COOKIES, WEBHOOKS};
use crate::walk::Path;
use crate::{Code, Error, Version, operations};
use servers::Address;

/// Everything else among the components has been inlined wherever it is used.
pub(super) fn drop_unused_components(root: &mut Object, site: &mut Site) {
    let Some(components) = root.object_mut("components") else { return };
    components.retain(|section, members| {
        let stays = matches!(&**section, "schemas" | "securitySchemes");
        if !stays && members.as_object().is_none_or(|members| !members.is_empty()) {
            site.note(Code::ComponentsDropped, &Path::Pointer("/components"), section);
        }
        stays
    });
}

struct Reshaper<'a> {
    site: &'a mut Site,
    definitions: Object,
    address: Address,
    /// The bytes by which parameters and headers have grown, since they cannot refer to schemas.
    inlined: usize,
}

pub(super) fn reshape(mut source: Object, site: &mut Site) -> Result<Object, Error> {
    let at = &Path::Pointer("");
    let components = source.object("components").cloned().unwrap_or_default();
    let definitions = components.object("schemas").cloned().unwrap_or_default();
    let address = Address::of(source.items("servers"));
    if !address.is_exact {
        site.note(
            Code::Approximated,
            at,
            "one host and base path stand for the servers in x-servers",
        );
        source.insert("x-servers", source.items("servers").to_vec());
    }
    let mut reshaper = Reshaper { site, definitions, address, inlined: 0 };
    let mut root = Object::new();
    for (key, mut value) in source {
        match (&*key, &mut value) {
            ("openapi", _) => _ = root.insert("swagger", "2.0"),
            ("servers", _) => root.extend(reshaper.address.fields()),
            ("components", _) => {
                if !reshaper.definitions.is_empty() {
                    root.insert("definitions", reshaper.definitions.clone());
                }
                if let Some(mut schemes) = components.object("securitySchemes").cloned() {
                    let at = &Path::Pointer("/components/securitySchemes");
                    operations::objects(&mut schemes, at, |it, at| {
                        security::reshape(it, reshaper.site, at)
                    });
                    root.insert("securityDefinitions", schemes);
                }
            }
            ("paths" | operations::MORE_PATHS | WEBHOOKS, Json::Object(items)) => {
                reshaper.path_items(
                    items,
                    &Path::Key(&Path::Pointer(""), if key == WEBHOOKS { "webhooks" } else { &key }),
                );
                root.insert(key.clone(), value);
            }
            _ => _ = root.insert(key.clone(), value),
        }
    }
    if reshaper.is_too_large() {
        Err(Error::TooLarge { megabytes: INLINED_MEGABYTES })
    } else {
        Ok(root)
    }
}

impl Reshaper<'_> {
    fn is_too_large(&self) -> bool {
        self.inlined > INLINED_MEGABYTES << 20
    }

    fn move_to_extensions(&mut self, kind: Kind, object: &mut Object, at: &Path) {
        self.site.move_to_extensions(kind, object, Version::V2_0, at);
    }

    fn path_items(&mut self, items: &mut Object, at: &Path) {
        for (path, item) in items.iter_mut().filter(|(path, _)| !path.starts_with("x-")) {
            let (Json::Object(item), at) = (item, &Path::Key(at, path)) else { continue };
            let servers = item.remove("servers");
            operations::each(item, at, |operation, at| {
                self.operation(operation, servers.as_ref(), at)
            });
            if item.contains("trace") {
                operations::move_to_additional(item, "trace");
                self.site.note(
                    Code::FieldParked,
                    at,
                    &format!("trace, in {}", operations::MORE_OPERATIONS),
                );
            }
            self.move_to_extensions(Kind::PathItem, item, at);
        }
    }

    fn operation(&mut self, operation: &mut Object, shared_servers: Option<&Json>, at: &Path) {
        if let Some(servers) = operation.get("servers").or(shared_servers).cloned() {
            let own = Address::of(servers.as_array().unwrap_or_default());
            operation.insert("servers", servers);
            if own.is_exact && own.differs_only_in_scheme(&self.address) {
                operation.remove("servers");
                operation.extend(own.fields().into_iter().filter(|(key, _)| key == "schemes"));
            }
        }

        let (mut parameters, mut cookies) = (Vec::new(), Vec::new());
        for (index, parameter) in operation.items("parameters").iter().enumerate() {
            let mut parameter = parameter.clone();
            if let Some(parameter) = parameter.as_object_mut() {
                self.simple(
                    Kind::Parameter,
                    parameter,
                    &Path::Index(&Path::Key(at, "parameters"), index),
                );
            }
            let is_cookie = parameter.get("in").and_then(Json::as_str) == Some("cookie");
            if is_cookie { &mut cookies } else { &mut parameters }.push(parameter);
        }
        if let Some(Json::Object(body)) = operation.remove("requestBody") {
            let mut others = body.object("content").cloned().unwrap_or_default();
            let (parts, consumes) = self.request_body(body, &Path::Key(at, "requestBody"));
            let kept = foldhash::HashSet::from_iter(&consumes);
            others.retain(|name, _| !kept.contains(name));
            content::keep_others(others, operation);
            parameters.extend(parts);
            set_list(operation, "consumes", consumes);
        }
        set_list(operation, "parameters", parameters);
        if !cookies.is_empty() {
            operation.insert(COOKIES, cookies);
            self.site.note(Code::FieldParked, at, &format!("cookie parameters, as {COOKIES}"));
        }

        if let Some(responses) = operation.object_mut("responses") {
            let produces = self.responses(responses, &Path::Key(at, "responses"));
            set_list(operation, "produces", Vec::from_iter(produces.keys().map(Text::clone)));
        }
        if let Some(callbacks) = operation.object_mut("callbacks") {
            operations::objects(callbacks, &Path::Key(at, "callbacks"), |items, at| {
                self.path_items(items, at)
            });
        }
        self.site.move_to_reversible_extension(operation, "callbacks", CALLBACKS, at);
        self.move_to_extensions(Kind::Operation, operation, at);
    }
}

fn set_list(object: &mut Object, key: &str, items: Vec<impl Into<Json>>) {
    match items.is_empty() {
        true => object.remove(key),
        false => object.insert(key, Vec::from_iter(items.into_iter().map(Into::into))),
    };
}
