//! Whether a tool hands out credentials, as Key Vault's `GetSecret` does.
//!
//! What counts is the thing that is fetched, which is the last noun of a phrase: `getUserPassword`
//! gives a password, and `getPasswordPolicy` a policy.

use toolvane_spec::json::Json;

use crate::http::words;
use crate::name::given_id;
use crate::schema::{properties, target};
use crate::{Entry, Error, Schemas};

/// How many schemas are looked at to find the outermost properties of a result.
const MAX_STEPS: usize = 16;

/// A user's record often lists a password that is only ever written. Up to this many properties,
/// an object with a password is a login.
const LOGIN_PROPERTIES: usize = 6;

const CHINESE: &str =
    "密码 密碼 密钥 密鑰 秘钥 秘鑰 私钥 私鑰 金鑰 令牌 權杖 口令 访问凭证 存取憑證";

/// Whether the name, the path or the summary says so.
pub(crate) fn are_named(Entry { card, record }: &Entry) -> bool {
    if record.string("description").is_some_and(|text| text.contains("without revealing")) {
        return false;
    }
    let summary = words(card.summary.split(". ").next().unwrap_or_default());
    let mentions = |word: &str| summary.iter().any(|it| it == word);
    // "Get an item, with its password"
    let mut parts = summary.split(|word| matches!(word.as_str(), "with" | "and"));
    let chinese = card.summary.trim_end_matches(['。', '值']).trim_end_matches("列表");
    fetches_secret(&words(given_id(card)))
        || card.path.as_deref().is_some_and(path_leads_to_secret)
        || parts.next().is_some_and(fetches_secret)
        || parts.any(|part| part.first().is_some_and(|it| is_own(it)) && fetches_secret(part))
        || summary.split(|word| word == "including").nth(1).is_some_and(fetches_secret)
        || mentions("vault") && mentions("item") && !mentions("backup")
        || CHINESE.split(' ').any(|noun| chinese.ends_with(noun))
}

fn is_own(word: &str) -> bool {
    matches!(word, "its" | "their")
}

fn fetches_secret(words: &[String]) -> bool {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    if matches!(words[..], ["check" | "validate" | "verify" | "is" | "has" | "test" | "count", ..])
    {
        return false;
    }
    let mut rest = &words[..];
    loop {
        let (phrase, after) =
            rest.split_at(rest.iter().position(|word| ends_phrase(word)).unwrap_or(rest.len()));
        let end = phrase.iter().rposition(|word| !is_filler(word)).map_or(0, |at| at + 1);
        match (&phrase[..end], after) {
            // "Get the value of a secret"
            (
                [] | ["gets" | "retrieve" | "retrieves" | "return" | "returns"],
                ["of", more @ ..],
            ) => {
                rest = more;
            }
            (phrase, _) => return ends_in_secret(phrase),
        }
    }
}

#[rustfmt::skip]
fn ends_phrase(word: &str) -> bool {
    matches!(word, "about" | "associated" | "at" | "by" | "for" | "from" | "in" | "including"
        | "of" | "on" | "that" | "to" | "used" | "using" | "via" | "with" | "without")
}

/// A word after which the noun before it is still what is fetched.
#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(word, "a" | "access" | "all" | "content" | "contents" | "data" | "details"
        | "download" | "export" | "file" | "get" | "json" | "list" | "plaintext" | "raw" | "read"
        | "reveal" | "show" | "the" | "v" | "value" | "values" | "yaml")
}

#[rustfmt::skip]
fn ends_in_secret(words: &[&str]) -> bool {
    let [before @ .., last] = words else { return false };
    let before = before.last().copied().unwrap_or_default();
    match last.strip_suffix('s').unwrap_or(last) {
        "apikey" | "accesskey" | "accesstoken" | "authtoken" | "connectionstring" | "cred"
        | "credential" | "keypair" | "kubeconfig" | "listkey" | "mnemonic" | "passphrase"
        | "passwd" | "password" | "privatekey" | "psk" | "secret" | "secretkey" | "totp" => true,
        "key" => matches!(before, "access" | "account" | "admin" | "api" | "app" | "application"
            | "auth" | "client" | "encryption" | "master" | "private" | "recovery" | "sdk"
            | "secret" | "shared" | "signing" | "stream" | "subscription"),
        "token" => matches!(before, "access" | "admin" | "api" | "auth" | "authentication"
            | "authorization" | "bearer" | "client" | "jwt" | "login" | "oauth" | "refresh"
            | "sas" | "secret" | "security" | "service" | "session"),
        "code" => matches!(before, "backup" | "recovery"),
        "config" => before == "kube",
        "phrase" => matches!(before, "recovery" | "seed"),
        "string" => matches!(before, "connection" | "secret"),
        _ => false,
    }
}

fn path_leads_to_secret(path: &str) -> bool {
    let route = path.split(['?', '#']).next().unwrap_or(path);
    let segments = route.split(['/', ':']).filter(|it| !it.is_empty() && !it.starts_with('{'));
    let segments: Vec<_> = segments.map(words).collect();
    let mut all: Vec<_> = segments.iter().flatten().map(String::as_str).collect();
    while all.pop_if(|word| is_filler(word)).is_some() {}
    let is_one = route.ends_with('}');
    match all[..] {
        // A password manager's item, or a file in it.
        [.., "vault" | "vaults", "item" | "items"] => is_one,
        [.., "vault" | "vaults", "item" | "items", "files"] => true,
        [.., "secrets", "versions"] => route.ends_with(":access"),
        // `/token` gives one, and `/token/{address}` describes a currency.
        [.., "token"] if !is_one && segments.last().is_some_and(|it| it.len() == 1) => true,
        [.., "account" | "admin" | "auth" | "me" | "self" | "user", "tokens"] => true,
        // In `/accounts/{id}/keys` the two words are not one noun.
        [.., "key" | "keys"] if segments.last().is_some_and(|it| it.len() == 1) => false,
        _ => ends_in_secret(&all),
    }
}

/// Whether one of the results, or each item of it, has a credential among its own properties.
pub(crate) fn are_in(results: Vec<&Json>, schemas: &dyn Schemas) -> Result<bool, Error> {
    let mut open: Vec<Json> = results.into_iter().cloned().collect();
    for _ in 0..MAX_STEPS {
        let Some(schema) = open.pop() else { break };
        let Some(schema) = schema.as_object() else { continue };
        let is_login = properties(schema).count() <= LOGIN_PROPERTIES;
        if properties(schema).any(|(name, it)| is_secret_property(name, it, is_login)) {
            return Ok(true);
        }
        if let Some(name) = target(schema) {
            open.extend(schemas.get(name)?);
        }
        open.extend(schema.get("items").into_iter().chain(schema.items("allOf")).cloned());
    }
    Ok(false)
}

#[rustfmt::skip]
fn is_secret_property(name: &str, schema: &Json, is_login: bool) -> bool {
    let Some(schema) = schema.as_object() else { return false };
    let is_text = schema.string("type").is_none_or(|kind| kind == "string");
    is_text && !schema.flag("writeOnly") && match words(name).concat().as_str() {
        "accesstoken" | "apisecret" | "connectionstring" | "kubeconfig" | "primaryconnectionstring"
        | "privatekey" | "refreshtoken" | "secondarykey" | "secretaccesskey" | "secretkey"
        | "secretstring" | "secretvalue" | "sharedsecret" => true,
        "apikey" | "clientsecret" | "password" | "secret" => is_login,
        _ => false,
    }
}
