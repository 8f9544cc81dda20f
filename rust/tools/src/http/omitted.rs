//! The parameters that a model is not asked for, because something else sets them.
//!
//! They stay in the record, where their defaults can still shape a request.

use toolvane_spec::json::{Json, Object};

use super::operation::{Operation, Parameter};

const TRANSPORT_HEADERS: [&str; 12] = [
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "expect",
    "host",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// A parameter that the spec declares and the input schema leaves out.
#[derive(Clone, Debug, PartialEq)]
pub struct Omitted {
    /// The group that it would be in: `query`, `header` or `cookie`.
    pub group: String,
    /// Its name as the spec spells it.
    pub name: String,
    /// What sets it instead.
    pub reason: String,
}

/// The parameters of `operation` that a security scheme or the transport sets.
pub(crate) fn omitted(operation: Operation, context: &Object) -> Vec<Omitted> {
    let supplied = Supplied::new(operation, context);
    let omit = |parameter: Parameter| {
        let reason = supplied.reason(parameter)?;
        Some(Omitted { group: parameter.place.into(), name: parameter.name.into(), reason })
    };
    operation.parameters().filter_map(omit).collect()
}

/// The API key schemes that apply to one operation, by name.
pub(super) struct Supplied<'a>(Vec<(&'a str, &'a Object)>);

impl<'a> Supplied<'a> {
    pub fn new(operation: Operation<'a>, context: &'a Object) -> Self {
        let holder = if operation.0.contains("security") { operation.0 } else { context };
        let names = holder.items("security").iter().filter_map(Json::as_object);
        let keys = names.flat_map(Object::keys).filter_map(|name| {
            let scheme = context.object("securitySchemes")?.object(name)?;
            (scheme.string("type") == Some("apiKey")).then_some((name.as_str(), scheme))
        });
        Self(keys.collect())
    }

    /// Why the model is not asked for `parameter`, if it is not.
    pub fn reason(&self, parameter: Parameter) -> Option<String> {
        let is = |place: &str, name: &str| match parameter.place {
            "header" => place == "header" && name.eq_ignore_ascii_case(parameter.name),
            other => place == other && name == parameter.name,
        };
        let sets = |key: &Object| Some(is(key.string("in")?, key.string("name")?));
        if let Some((scheme, _)) = self.0.iter().find(|(_, key)| sets(key) == Some(true)) {
            Some(format!("set by the security scheme {scheme:?}"))
        } else if is("header", "authorization") {
            Some("set from credentials".into())
        } else {
            let by_transport = TRANSPORT_HEADERS.iter().any(|name| is("header", name));
            by_transport.then(|| "set by the transport".into())
        }
    }
}
