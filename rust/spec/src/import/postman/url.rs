//! A request's URL, as a server, a path template and parameters.

use foldhash::HashSet;

use super::entries::{Entry, Piece, decoded, entries, pairs, pieces, split_login, text};
use super::secrecy::{is_secret_name, words};
use super::values::Values;
use crate::json::{Json, Object};
use crate::object;

pub(super) struct Url {
    /// With `{name}` for each variable that has no value.
    pub server: String,
    pub path: String,
    pub path_parameters: Vec<Entry>,
    pub query: Vec<Entry>,
    /// Whether it had a `user:password@`.
    pub has_login: bool,
}

impl Url {
    /// Reads a string or an object. Of the latter, Postman sends the parts and not `raw`.
    pub fn of(given: &Json, values: &Values) -> Option<Self> {
        let written = match given {
            Json::Object(parts) if parts.contains("host") => assemble(parts),
            _ => text(Some(given.get("raw").unwrap_or(given))),
        };
        let (written, login) = split_login(written.trim());
        let written = written.split('#').next().filter(|it| !it.is_empty())?;
        let (address, query) = written.split_once('?').unwrap_or((written, ""));
        let (origin, route) = split(address, values);

        // A variable such as `baseUrl` may bring a base path and a query with it.
        let base = values.resolve(origin);
        let (base, base_login) = split_login(&base);
        let (base, base_query) = base.split_once('?').unwrap_or((&base, ""));
        let (base, route) = if route.is_empty() { split(base, values) } else { (base, route) };
        let mut url = Url {
            server: server(base, values),
            path: String::new(),
            path_parameters: Vec::new(),
            query: pairs(base_query),
            has_login: login.or(base_login).is_some(),
        };
        url.query.extend(match given.get("query") {
            Some(listed @ Json::Array(_)) => {
                let decode =
                    |it: Entry| Entry { key: decoded(&it.key), value: decoded(&it.value), ..it };
                entries(Some(listed)).into_iter().map(decode).collect()
            }
            _ => pairs(query),
        });
        url.read_route(route, given.get("variable"), values);
        Some(url)
    }

    fn read_route(&mut self, route: &str, declared: Option<&Json>, values: &Values) {
        let declared = entries(declared).into_iter().map(|entry| (entry.key.clone(), entry));
        let mut declared = foldhash::HashMap::from_iter(declared);
        let mut seen = HashSet::default();
        let is_hook = route.contains("hook") || self.server.contains("hook");
        let taken = HashSet::from_iter(route.split(['/', ':', '.', '{', '}']));
        let numbered = (2..).map(|number| format!("value{number}"));
        let mut stand_ins = ["value".to_owned()]
            .into_iter()
            .chain(numbered)
            .filter(|it| !taken.contains(it.as_str()));
        let mut before = "";
        for segment in route.strip_prefix('/').unwrap_or(route).split('/') {
            self.path.push('/');
            let mut parameter = |path: &mut String, name: Option<&str>, value: String| {
                // A credential may have been pasted where a name belongs.
                let name = name.filter(|name| !values.is_known(name));
                let entry = name.and_then(|name| declared.remove(name));
                let entry = entry.unwrap_or(Entry { value, ..Entry::default() });
                let key = name.map(identifier).or_else(|| stand_ins.next()).unwrap_or_default();
                path.extend(["{", &key, "}"]);
                if seen.insert(key.clone()) {
                    self.path_parameters.push(Entry { key, ..entry });
                }
            };
            let mut rest = segment;
            if let Some(named) = segment.strip_prefix(':').filter(|name| !name.is_empty()) {
                let name;
                (name, rest) = named.split_at(named.find(['.', ':']).unwrap_or(named.len()));
                parameter(&mut self.path, Some(name), String::new());
            }
            for piece in pieces(rest) {
                match piece {
                    Piece::Variable(name) => {
                        let saved = ["{{", name, "}}"].concat();
                        match values.example(name, &saved).filter(|it| is_fixed(name, it)) {
                            Some(value) => self.path += value.trim_matches('/'),
                            None => parameter(&mut self.path, Some(name), saved),
                        }
                    }
                    Piece::Literal(literal) if is_secret(literal, before, is_hook, values) => {
                        parameter(&mut self.path, None, String::new());
                    }
                    // Authors also write `{id}`, for the reader to replace.
                    Piece::Literal(literal) => {
                        match literal.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
                            name @ Some(_) => parameter(&mut self.path, name, String::new()),
                            None => self.path += &literal.replace('{', "%7B").replace('}', "%7D"),
                        }
                    }
                }
            }
            before = segment;
        }
    }
}

/// An address as its origin and its route.
fn split<'a>(address: &'a str, values: &Values) -> (&'a str, &'a str) {
    // In `{{baseUrl}}orders`, the slash is the variable's.
    if let Some(end) = address.find("}}").filter(|_| address.starts_with("{{")) {
        let (variable, rest) = address.split_at(end + 2);
        let value = values.resolve(variable);
        if value.ends_with('/') && !value.ends_with("://")
            || value == variable && rest.starts_with(char::is_alphabetic)
        {
            return (variable, rest);
        }
    }
    let scheme = address.find("://").filter(|&at| !address[..at].contains('/'));
    let host = scheme.map_or(0, |at| at + 3);
    address.split_at(address[host..].find('/').map_or(address.len(), |at| host + at))
}

/// Whether a variable in a path is a part of the route, and not an argument.
fn is_fixed(name: &str, value: &str) -> bool {
    let is_setting = |word: &String| matches!(word.as_str(), "version" | "ver" | "prefix" | "base");
    value.contains('/') || words(name).iter().any(is_setting)
}

/// Whether a literal segment is a credential. A UUID is one only in a webhook or after its name.
fn is_secret(segment: &str, before: &str, is_hook: bool, values: &Values) -> bool {
    let is_uuid = segment.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    match is_uuid {
        true => is_hook || is_secret_name(before) || values.is_known(segment),
        false => values.is_in(&decoded(segment)),
    }
}

fn assemble(parts: &Object) -> String {
    let joined = |key, separator| match parts.get(key) {
        Some(Json::Array(items)) => {
            let piece = |item: &Json| text(Some(item.get("value").unwrap_or(item)));
            Vec::from_iter(items.iter().map(piece)).join(separator)
        }
        other => text(other),
    };
    let around = |before, key, after| match joined(key, "/") {
        part if part.is_empty() => part,
        part => format!("{before}{}{after}", part.strip_prefix('/').unwrap_or(&part)),
    };
    let login = if parts.object("auth").is_some() { "@" } else { "" };
    let (scheme, port) = (around("", "protocol", "://"), around(":", "port", ""));
    format!("{scheme}{login}{}{port}{}", joined("host", "."), around("/", "path", ""))
}

/// A resolved base URL without its credentials.
pub(super) fn server(base: &str, values: &Values) -> String {
    let (base, _) = split_login(base);
    let base = base.split(['?', '#']).next().unwrap_or(&base);
    let (scheme, rest) = base.split_once("://").unwrap_or(("", base));
    let rest = rest.trim_end_matches('/');
    let (mut url, mut before) = (String::new(), "");
    if !scheme.is_empty() {
        url = format!("{}://", if values.is_in(scheme) { "{{value}}" } else { scheme });
    } else if !rest.is_empty() && !rest.starts_with("{{") {
        // As Postman does.
        url += "http://";
    }
    for (at, segment) in rest.split('/').enumerate() {
        let is_hidden = match at {
            0 => values.is_known(segment),
            _ => is_secret(segment, before, base.contains("hook"), values),
        };
        url.extend([if at > 0 { "/" } else { "" }, if is_hidden { "{{value}}" } else { segment }]);
        before = segment;
    }
    let spell = |piece| match piece {
        Piece::Literal(literal) => literal.to_owned(),
        Piece::Variable(name) => format!("{{{}}}", identifier(name)),
    };
    pieces(&url).map(spell).collect()
}

/// A Server Object. No host is made up: a server that is one unknown variable is an empty URL.
pub(super) fn server_object(url: &str) -> Object {
    let mut server = object! { "url" => url };
    let name = url.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    if let Some(name) = name.filter(|name| !name.contains('}')) {
        server.insert("variables", object! { name => object! { "default" => "" } });
    }
    server
}

/// A variable's name as it can stand between braces.
fn identifier(name: &str) -> String {
    let name = name.replace(|it: char| !it.is_alphanumeric() && !"_-.".contains(it), "_");
    Some(name.trim_start_matches('_')).filter(|it| !it.is_empty()).unwrap_or("value").to_owned()
}
