//! Finds a document's operations, wherever generators put them, and reports what only looks like one.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{ANY_METHOD, METHODS, MORE_OPERATIONS, MORE_PATHS, object, pointer};

use crate::{http, strays};

/// The tools that API Gateway's ANY gives, but for those that the path has an operation for.
const ANY: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// An operation as it stands in its path item.
pub(crate) struct Found {
    /// `paths` or [`MORE_PATHS`].
    section: &'static str,
    pub path: Text,
    pub method: Text,
    /// The extension of the path item that holds it, if one does.
    extension: Option<&'static str>,
    pub operation: Json,
    /// What stands in for its `operationId` in its name.
    alias: Option<String>,
}

impl Found {
    /// The id that its name is made of.
    pub fn id(&self) -> Option<&str> {
        self.alias.as_deref().or_else(|| self.operation.get("operationId")?.as_str())
    }

    /// Whether it stands in a vendor's extension.
    pub fn is_vendors(&self) -> bool {
        self.section == MORE_PATHS || self.extension == Some(ANY_METHOD)
    }

    pub fn pointer(&self) -> String {
        let method = (self.extension != Some(ANY_METHOD)).then_some(self.method.as_str());
        pointer::join([self.section, &self.path].into_iter().chain(self.extension).chain(method))
    }
}

/// Where else a spec may hold what OpenAPI 3 has at `pointer`: in an extension, or as Swagger does.
pub fn other_places(pointer: &str) -> Vec<String> {
    match Vec::from_iter(pointer.splitn(5, '/'))[..] {
        ["", "paths", path] => vec![format!("/{MORE_PATHS}/{path}")],
        ["", "paths", path, MORE_OPERATIONS, rest] => {
            let method = rest.split('/').next().unwrap_or_default();
            vec![
                format!("/paths/{path}/{MORE_OPERATIONS}/{method}"),
                format!("/paths/{path}/additionalOperations/{method}"),
                format!("/paths/{path}/{}", method.to_ascii_lowercase()),
            ]
        }
        ["", "paths", path, method, ..] => vec![
            format!("/paths/{path}/{method}"),
            format!("/{MORE_PATHS}/{path}/{method}"),
            format!("/paths/{path}/{ANY_METHOD}"),
        ],
        ["", "components", "schemas", name] => vec![format!("/definitions/{name}")],
        _ => Vec::new(),
    }
}

/// A document's operations, and the pointer and reason of each that cannot be used.
#[derive(Default)]
pub(crate) struct Operations {
    /// Those in vendors' extensions come last.
    pub found: Vec<Found>,
    pub unusable: Vec<(String, String)>,
}

impl Operations {
    pub fn take_from(root: &mut Object) -> Self {
        let mut all = Self { unusable: strays::find(root), ..Self::default() };
        for section in ["paths", MORE_PATHS] {
            let Some(Json::Object(items)) = root.remove(section) else { continue };
            let is_item = |(path, item): &(Text, Json)| {
                !path.starts_with("x-") && *item != Json::Null && !strays::is_operation(path, item)
            };
            for (path, item) in items.into_iter().filter(is_item) {
                match http::members(item, "the path item") {
                    Ok(item) => all.add_item(section, &path, item),
                    Err(reason) => all.unusable.push((pointer::join([section, &path]), reason)),
                }
            }
        }
        if all.found.iter().any(Found::is_vendors) {
            all.found.sort_by_key(Found::is_vendors);
        }
        if all.found.is_empty() && all.unusable.is_empty() {
            let reason = match root.object("webhooks").is_some_and(|it| !it.is_empty()) {
                true => "the spec gives no tools: it has only webhooks, which cannot be called",
                false => "the spec gives no tools: it has no operations",
            };
            all.unusable.push(("/paths".to_owned(), reason.to_owned()));
        }
        all
    }

    /// Adds a path item's operations, each with what it inherits from the item.
    fn add_item(&mut self, section: &'static str, path: &Text, mut item: Object) {
        let inherited = ["servers", "summary", "description"].map(|key| (key, item.remove(key)));
        let mut add = |method, extension, mut operation: Json, alias| {
            if let Json::Object(operation) = &mut operation {
                inherit(operation, &inherited);
            }
            self.found.push(Found {
                section,
                path: path.clone(),
                method,
                extension,
                operation,
                alias,
            });
        };
        if let Some(any) = item.remove(ANY_METHOD) {
            let id =
                any.get("operationId").and_then(Json::as_str).filter(|it| !it.trim().is_empty());
            for method in ANY.into_iter().filter(|method| !item.contains(method)) {
                let alias = id.map(|id| format!("{method}_{id}"));
                add(method.into(), Some(ANY_METHOD), for_method(any.clone(), method), alias);
            }
        }
        for (key, value) in item {
            match value {
                Json::Object(more) if key == MORE_OPERATIONS => {
                    more.into_iter()
                        .for_each(|(it, one)| add(it, Some(MORE_OPERATIONS), one, None));
                }
                operation if METHODS.contains(&key.as_str()) => add(key, None, operation, None),
                Json::Object(other)
                    if other.contains("responses") || other.contains("operationId") =>
                {
                    let reason = format!("{:?} is not one of OpenAPI's methods", key.as_str());
                    self.unusable.push((pointer::join([section, path, &key]), reason));
                }
                _ => {}
            }
        }
    }
}

fn inherit(operation: &mut Object, inherited: &[(&str, Option<Json>)]) {
    for (key, value) in inherited {
        // Prose about the whole path only stands in for an operation that has none.
        let has_own = match *key {
            "servers" => !operation.items(key).is_empty(),
            _ => operation.contains("summary") || operation.contains("description"),
        };
        if let (false, Some(value)) = (has_own, value) {
            operation.insert(*key, value.clone());
        }
    }
}

/// An ANY route passes on whatever body it gets, and seldom declares one.
fn for_method(mut any: Json, method: &str) -> Json {
    if let Json::Object(operation) = &mut any {
        if matches!(method, "get" | "delete") {
            operation.remove("requestBody");
        } else if !operation.contains("requestBody") {
            let content = object! { "application/json" => Object::new() };
            operation.insert("requestBody", object! { "content" => content });
        }
    }
    any
}
