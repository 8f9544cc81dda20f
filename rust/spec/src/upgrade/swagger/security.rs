//! A security definition becomes a security scheme.

use crate::json::Object;
use crate::object;

/// Each OAuth flow's name in Swagger and in OpenAPI 3.
pub(crate) const FLOWS: [(&str, &str); 4] = [
    ("accessCode", "authorizationCode"),
    ("application", "clientCredentials"),
    ("password", "password"),
    ("implicit", "implicit"),
];

pub(super) fn reshape(scheme: &mut Object) {
    if scheme.string("type") == Some("basic") {
        scheme.insert("type", "http");
        scheme.insert("scheme", "basic");
    }
    let Some(&(_, name)) = FLOWS.iter().find(|(old, _)| scheme.string("flow") == Some(old)) else {
        return;
    };
    let fields = ["authorizationUrl", "tokenUrl", "scopes"].into_iter();
    let mut flow: Object =
        fields.filter_map(|key| Some((key.into(), scheme.remove(key)?))).collect();
    if !flow.contains("scopes") {
        flow.insert("scopes", Object::new());
    }
    scheme.rename("flow", "flows");
    scheme.insert("flows", object! { name => flow });
}
