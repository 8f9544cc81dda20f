//! Security schemes, from auth blocks and from headers and queries that carry a credential.
//!
//! Only the kind of a credential and its place are read, never its value.

use foldhash::HashMap;

use super::entries::entries;
use super::secrecy::{is_secret_name, words};
use super::url::server;
use super::values::Values;
use crate::json::{Json, Object};
use crate::object;

/// Each request repeats the scopes that it inherits.
const MAX_SCOPE_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Schemes {
    pub by_name: Object,
    /// The name of each definition, by its JSON.
    names: HashMap<String, String>,
}

impl Schemes {
    /// The security requirement of an auth block: empty for `noauth`, and `None` if it inherits.
    pub fn of_block(&mut self, auth: Option<&Json>, values: &Values) -> Option<Object> {
        let kind = auth?.get("type")?.as_str().filter(|kind| *kind != "inherit")?;
        let settings = entries(auth?.get(kind));
        let setting = |key: &str| {
            let found = settings.iter().find(|setting| setting.key == key);
            found.map(|setting| values.resolve(&setting.value)).unwrap_or_default()
        };
        Some(match kind {
            "noauth" => Object::new(),
            "basic" | "bearer" | "digest" => self.http(kind),
            "jwt" | "asap" => self.http("bearer"),
            "apikey" => {
                let name = Some(setting("key")).filter(|it| is_name(it) && !values.is_in(it));
                let place = if setting("in") == "query" { "query" } else { "header" };
                self.api_key(place, name.as_deref().unwrap_or("Authorization"))
            }
            "oauth2" => self.oauth2(setting, values),
            _ => {
                let kind = if is_name(kind) && !values.is_in(kind) { kind } else { "custom" };
                let mut scheme = api_key("header", "Authorization");
                scheme.insert("description", format!("Each request is signed, with {kind}."));
                self.require(kind, scheme, Vec::new())
            }
        })
    }

    /// The requirement for a header or a query parameter, if it carries the caller's credential.
    pub fn of_entry(
        &mut self,
        place: &str,
        key: &str,
        saved: &str,
        values: &Values,
    ) -> Option<Object> {
        let name = words(key).concat();
        if place == "header" && name == "authorization" {
            let word = saved.split_once(' ').map(|(word, _)| word.to_ascii_lowercase());
            return Some(match word.as_deref() {
                Some(word @ ("basic" | "bearer" | "digest" | "token" | "bot")) => self.http(word),
                _ => self.api_key(place, "Authorization"),
            });
        }
        // In a query, `key` and `token` are as often ordinary arguments.
        let endings = ["apikey", "accesskey", "accesstoken", "authtoken", "apitoken", "appid"];
        let is_credential = match place {
            "header" => is_secret_name(key),
            _ if matches!(name.as_str(), "key" | "token") => values.is_credential(saved),
            _ => endings.iter().any(|ending| name.ends_with(ending)),
        };
        is_credential.then(|| self.api_key(place, key))
    }

    pub fn http(&mut self, scheme: &str) -> Object {
        self.require(scheme, object! { "type" => "http", "scheme" => scheme }, Vec::new())
    }

    fn api_key(&mut self, place: &str, name: &str) -> Object {
        self.require(name, api_key(place, name), Vec::new())
    }

    fn oauth2(&mut self, setting: impl Fn(&str) -> String, values: &Values) -> Object {
        let (token, authorization) =
            (("tokenUrl", "accessTokenUrl"), ("authorizationUrl", "authUrl"));
        let (name, urls) = match setting("grant_type").as_str() {
            "client_credentials" => ("clientCredentials", vec![token]),
            "password_credentials" => ("password", vec![token]),
            "implicit" => ("implicit", vec![authorization]),
            _ => ("authorizationCode", vec![authorization, token]),
        };
        let mut flow = Object::new();
        for (field, key) in urls {
            let url = server(&setting(key), values);
            if url.is_empty() || url.contains('{') {
                // All that is known is that a token is sent.
                return self.http("bearer");
            }
            flow.insert(field, url);
        }
        let scope = Some(setting("scope")).filter(|it| it.len() <= MAX_SCOPE_BYTES);
        let scopes = scope.iter().flat_map(|scope| scope.split_whitespace());
        let scopes = scopes
            .filter(|scope| !scope.contains('{') && *scope != "$ref" && !values.is_known(scope));
        let scopes = Object::from_iter(scopes.map(|scope| (scope.into(), "".into())));
        let required = scopes.keys().map(|scope| scope.clone().into()).collect();
        flow.insert("scopes", scopes);
        let scheme = object! { "type" => "oauth2", "flows" => object! { name => flow } };
        self.require("oauth2", scheme, required)
    }

    fn require(&mut self, wanted: &str, scheme: Object, scopes: Vec<Json>) -> Object {
        let name = self.names.entry(Json::from(scheme.clone()).to_string()).or_insert_with(|| {
            let mut name = wanted.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
            while self.by_name.contains(&name) {
                name += &format!("_{}", self.by_name.len() + 1);
            }
            self.by_name.insert(name.as_str(), scheme);
            name
        });
        object! { name.as_str() => scopes }
    }
}

fn api_key(place: &str, name: &str) -> Object {
    object! { "type" => "apiKey", "in" => place, "name" => name }
}

/// Whether `text` can name a header.
pub(super) fn is_name(text: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_alphanumeric() || b"-_.$!*+~".contains(&it);
    (1..=200).contains(&text.len()) && text.bytes().all(is_allowed)
}
