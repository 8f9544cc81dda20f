//! A collection's variables and credentials, and so which of its saved values may be copied.
//!
//! Every saved value passes through here on its way into the document. The credentials are found
//! first, in the whole collection, because one that is named in an auth block may stand unnamed in
//! a path or a description.

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::{HashMap, HashSet};

use super::entries::{Entry, Piece, entries, pairs, parse_body, pieces, split_login, text};
use super::secrecy::{PLACEHOLDERS, is_doubtful_name, is_plain, is_secret_name, looks_generated};
use crate::json::Json;
use crate::walk::Path;
use crate::{Code, Error, Note};

/// How many variables are replaced in one value, those within others included.
const MAX_SUBSTITUTIONS: usize = 32;
/// How long a variable may be and still be replaced.
const MAX_VARIABLE_BYTES: usize = 2048;
/// A shorter credential would be found within most words.
const MIN_SECRET_BYTES: usize = 4;
/// A longer credential is recognised by its start.
const MAX_SECRET_BYTES: usize = 256;
const REDACTED: &str = "REDACTED";

/// The settings of an auth block that say how to log in. All the others are credentials.
#[rustfmt::skip]
const AUTH_SETTINGS: [&str; 19] = [
    "accessTokenUrl", "addTokenTo", "algorithm", "authUrl", "challengeAlgorithm",
    "client_authentication", "grant_type", "headerPrefix", "in", "realm", "redirect_uri",
    "refreshTokenUrl", "region", "scope", "service", "signatureMethod", "tokenName", "tokenType",
    "version",
];

pub(super) struct Values {
    /// Those that hold no credential.
    variables: HashMap<String, String>,
    secret_variables: HashSet<String>,
    secrets: AhoCorasick,
}

impl Values {
    pub fn of(collection: &Json, at: &Path, notes: &mut Vec<Note>) -> Result<Self, Error> {
        let mut survey = Survey::default();
        survey.node(collection, at);
        let Survey { definitions, mut pending, places } = survey;
        let note = |place| Note::new(Code::CredentialDropped, place, "set it under `auth`");
        notes.extend(places.into_iter().map(note));

        // A variable that is used as a credential is one, whatever it is called.
        let (mut secret_variables, mut secrets) = (HashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            let mut is_literal = true;
            for piece in pieces(&value) {
                if let Piece::Variable(name) = piece {
                    is_literal = false;
                    if secret_variables.insert(name.to_owned()) {
                        pending.extend(definitions.get(name).into_iter().flatten().cloned());
                    }
                }
            }
            if is_literal {
                // The token of `Bearer token`, and each value of `a=1; b=2` or `user:password`.
                let parts = value
                    .split(';')
                    .filter_map(|it| it.rsplit([' ', '=', ':']).find(|it| !it.is_empty()));
                let all = parts.chain([value.as_str()]).filter(|it| it.len() >= MIN_SECRET_BYTES);
                let all =
                    all.filter(|it| !PLACEHOLDERS.iter().any(|word| it.eq_ignore_ascii_case(word)));
                secrets.extend(
                    all.map(|it| it[..it.floor_char_boundary(MAX_SECRET_BYTES)].to_owned()),
                );
            }
        }
        let secrets = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(secrets);
        let secrets = secrets.map_err(|error| Error::NotASpec(error.to_string()))?;
        let variables = definitions.into_iter().filter_map(|(name, values)| {
            let value = values.into_iter().find(|value| !value.is_empty())?;
            let is_usable = value.len() <= MAX_VARIABLE_BYTES && !secret_variables.contains(&name);
            is_usable.then_some((name, value))
        });
        Ok(Self { variables: variables.collect(), secret_variables, secrets })
    }

    /// `text` with its variables replaced. Those that are secret or have no value stay.
    pub fn resolve(&self, text: &str) -> String {
        let mut resolved = String::new();
        self.substitute(text, &mut resolved, &mut { MAX_SUBSTITUTIONS });
        resolved
    }

    fn substitute(&self, text: &str, resolved: &mut String, left: &mut usize) {
        for piece in pieces(text) {
            match piece {
                Piece::Literal(literal) => *resolved += literal,
                Piece::Variable(name) => match self.variables.get(name).filter(|_| *left > 0) {
                    Some(value) => {
                        *left -= 1;
                        self.substitute(value, resolved, left);
                    }
                    None => resolved.extend(["{{", name, "}}"]),
                },
            }
        }
    }

    /// The value saved under `name`, if neither gives any reason for doubt.
    pub fn example(&self, name: &str, saved: &str) -> Option<String> {
        let value = Some(self.resolve(saved)).filter(|it| !it.is_empty() && is_plain(it))?;
        let is_safe = !is_secret_name(name) && !is_doubtful_name(name);
        (is_safe && !self.secrets.is_match(&value)).then_some(value)
    }

    /// Whether `saved` is a variable that holds a credential, or looks like a credential itself.
    pub fn is_credential(&self, saved: &str) -> bool {
        pieces(saved).any(|piece| match piece {
            Piece::Variable(name) => self.secret_variables.contains(name),
            Piece::Literal(literal) => looks_generated(literal),
        })
    }

    /// Whether a name or a part of a URL holds a credential, known or by its looks.
    pub fn is_in(&self, text: &str) -> bool {
        looks_generated(text) || self.is_known(text)
    }

    /// Whether a name or a part of a URL holds one of the collection's credentials.
    ///
    /// A password that is an ordinary word does not count: `/admin` is a path all the same.
    pub fn is_known(&self, text: &str) -> bool {
        let is_ordinary = |found: &str| {
            let is_name = found.chars().all(|it| it.is_alphabetic() || "-_".contains(it));
            found.len() <= 5 || found.len() <= 14 && is_name
        };
        self.secrets.find_iter(text).any(|found| !is_ordinary(&text[found.range()]))
    }

    /// A title or a description, without the credentials that it quotes.
    pub fn prose(&self, text: &str) -> String {
        let is_within_word = |letter: char| letter.is_alphanumeric() || "-_+~%".contains(letter);
        let (mut known, mut done) = (String::new(), 0);
        for found in self.secrets.find_iter(text) {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let is_whole = !before.ends_with(is_within_word) && !after.starts_with(is_within_word);
            if found.start() >= done && (is_whole || found.len() >= 8) {
                known.extend([&text[done..found.start()], REDACTED]);
                done = match found.len() + 4 > MAX_SECRET_BYTES {
                    true => found.end() + after.find(char::is_whitespace).unwrap_or(after.len()),
                    false => found.end(),
                };
            }
        }
        known += &text[done..];

        // Others show by their looks, or by a label as in `password: hunter2` and `Bearer abc1`.
        let (mut clean, mut label, mut is_labelled) = (String::new(), "", false);
        for part in known.split_inclusive(|letter| !is_within_word(letter)) {
            let word = part.trim_end_matches(|letter| !is_within_word(letter));
            let separator = &part[word.len()..];
            if !word.is_empty() {
                let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
                let is_secret = is_labelled && has_digit && word.len() > 4 || looks_generated(word);
                clean += if is_secret { REDACTED } else { word };
                (label, is_labelled) = (word, matches!(word, "Bearer" | "Basic"));
            }
            if matches!(separator, ":" | "=") {
                is_labelled |= is_secret_name(std::mem::take(&mut label));
            }
            clean += separator;
        }
        clean.trim().to_owned()
    }
}

/// One pass over a collection.
#[derive(Default)]
struct Survey {
    /// The values of each variable, outermost first.
    definitions: HashMap<String, Vec<String>>,
    /// Credentials as they were saved, variables and all.
    pending: Vec<String>,
    /// Where the first of them are.
    places: Vec<String>,
}

impl Survey {
    const MAX_PLACES: usize = 1000;

    fn node(&mut self, node: &Json, at: &Path) {
        match node {
            Json::Array(items) => {
                items.iter().enumerate().for_each(|(n, it)| self.node(it, &Path::Index(at, n)));
            }
            Json::Object(members) => {
                // A URL's `variable` lists its path parameters.
                if members.contains("item") || members.contains("request") {
                    self.define(members.get("variable").or(members.get("variables")));
                }
                for (key, value) in members {
                    self.member(key, value, &Path::Key(at, key));
                }
            }
            _ => {}
        }
    }

    fn define(&mut self, variables: Option<&Json>) {
        for Entry { key, value, kind, is_disabled, .. } in entries(variables) {
            if kind == "secret" || is_secret_name(&key) {
                self.pending.push(["{{", &key, "}}"].concat());
            }
            if !is_disabled {
                self.definitions.entry(key).or_default().push(value);
            }
        }
    }

    fn member(&mut self, key: &str, value: &Json, at: &Path) {
        match (key, value) {
            ("auth", Json::Object(auth)) => {
                for (kind, settings) in auth.iter().filter(|(key, _)| key != "type") {
                    for Entry { key, value, .. } in entries(Some(settings)) {
                        let is_name = kind == "apikey" && key == "key";
                        let is_flag = matches!(value.as_str(), "true" | "false");
                        if !is_name && !is_flag && !AUTH_SETTINGS.contains(&key.as_str()) {
                            self.add(value, at);
                        }
                    }
                }
            }
            ("cookie", _) => entries(Some(value)).into_iter().for_each(|it| self.add(it.value, at)),
            ("header" | "query" | "variable" | "variables" | "urlencoded" | "formdata", _) => {
                self.named(entries(Some(value)), at);
                if let Json::String(text) = value {
                    self.text(text, at);
                }
            }
            ("url" | "request" | "raw" | "body", Json::String(text)) => self.text(text, at),
            _ => self.node(value, at),
        }
    }

    fn named(&mut self, entries: Vec<Entry>, at: &Path) {
        for Entry { key, value, kind, .. } in entries {
            if kind == "secret" || is_secret_name(&key) {
                self.add(value, at);
            } else {
                self.address(&value, at);
            }
        }
    }

    /// The login and the query of a URL, which a variable or a header may hold too.
    fn address(&mut self, url: &str, at: &Path) {
        if let Some(login) = login(url) {
            self.add(login.into(), at);
        }
        let query = url.split_once('?').map(|(_, query)| pairs(query)).unwrap_or_default();
        for entry in query.into_iter().filter(|entry| is_secret_name(&entry.key)) {
            self.add(entry.value, at);
        }
    }

    /// A URL or a body.
    fn text(&mut self, text: &str, at: &Path) {
        if let Some(body) = parse_body(text, |name| ["{{", name, "}}"].concat().into()) {
            return self.body(&body, false, at);
        }
        if let Some(login) = login(text) {
            self.add(login.into(), at);
        }
        self.named(pairs(text.split_once('?').map_or(text, |(_, query)| query)), at);
    }

    fn body(&mut self, body: &Json, is_secret: bool, at: &Path) {
        match body {
            Json::Array(items) => items.iter().for_each(|item| self.body(item, is_secret, at)),
            Json::Object(members) => {
                for (key, value) in members {
                    // As in `{"key": "colour", "value": "red"}`.
                    let is_label = key == "key" && value.as_str().is_some_and(is_plain);
                    self.body(value, is_secret_name(key) && !is_label, at);
                }
            }
            Json::String(_) | Json::Number(_) if is_secret => self.add(text(Some(body)), at),
            _ => {}
        }
    }

    fn add(&mut self, secret: String, at: &Path) {
        let is_saved = !secret.is_empty() && !secret.contains("{{");
        if is_saved && self.places.len() < Self::MAX_PLACES {
            self.places.push(at.pointer());
        }
        self.pending.push(secret);
    }
}

/// The `user:password` of the first URL in `text`.
fn login(text: &str) -> Option<&str> {
    split_login(text.split_whitespace().find(|word| word.contains("://"))?).1
}
