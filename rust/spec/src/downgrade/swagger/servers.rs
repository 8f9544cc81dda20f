//! Swagger has one host and one base path, under any number of schemes.

use crate::MAX_URL_BYTES;
use crate::json::{Json, Object};

#[derive(Default)]
pub(super) struct Address {
    schemes: Vec<Json>,
    host: String,
    base: String,
    /// Whether this says all that the servers did.
    pub is_exact: bool,
}

impl Address {
    /// The first server, and the schemes of those that differ in nothing else.
    pub fn of(servers: &[Json]) -> Self {
        let mut each = servers.iter().map(Self::of_one);
        let mut first = each.next().unwrap_or(Self { is_exact: true, ..Self::default() });
        for other in each {
            let is_same = other.differs_only_in_scheme(&first);
            first.is_exact &= is_same && other.is_exact;
            if let Some(scheme) =
                other.schemes.first().filter(|it| is_same && !first.schemes.contains(it))
            {
                first.schemes.push(scheme.clone());
            }
        }
        first
    }

    fn of_one(server: &Json) -> Self {
        let written = server.get("url").and_then(Json::as_str).unwrap_or_default();
        let mut url = String::new();
        for (index, piece) in written.split(['{', '}']).enumerate() {
            let default = || server.get("variables")?.get(piece)?.get("default")?.as_str();
            url.push_str(if index % 2 == 0 { piece } else { default().unwrap_or(piece) });
            if url.len() > MAX_URL_BYTES {
                return Self::default();
            }
        }
        let (scheme, rest) = url.split_once("://").unwrap_or(("", &url));
        let (host, base) = match rest.strip_prefix("//").or((!scheme.is_empty()).then_some(rest)) {
            Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
            None => ("", rest),
        };
        let scheme = scheme.to_ascii_lowercase();
        let is_known = matches!(&*scheme, "http" | "https" | "ws" | "wss");
        let (name, port) = host.split_once(':').unwrap_or((host, "0"));
        let is_host =
            !name.is_empty() && !name.contains([' ', '\\']) && port.parse::<u16>().is_ok();
        Self {
            schemes: Vec::from_iter(is_known.then(|| Json::from(&*scheme))),
            host: if is_host { host.to_owned() } else { String::new() },
            base: base.trim_matches('/').to_owned(),
            is_exact: url == written
                && (is_known || scheme.is_empty())
                && (is_host || host.is_empty()),
        }
    }

    pub fn differs_only_in_scheme(&self, other: &Self) -> bool {
        (&self.host, &self.base) == (&other.host, &other.base)
    }

    pub fn fields(&self) -> Object {
        let mut fields = Object::new();
        if !self.host.is_empty() {
            fields.insert("host", &*self.host);
        }
        if !self.base.is_empty() {
            fields.insert("basePath", format!("/{}", self.base));
        }
        super::set_list(&mut fields, "schemes", self.schemes.clone());
        fields
    }
}
