//! What the name of a value, or the value itself, says about its being a credential.
//!
//! These tests lean towards yes, since a wrong yes costs only an example.

/// Parts of a name, wherever they stand in it.
#[rustfmt::skip]
const SECRET_PARTS: [&str; 24] = [
    "apikey", "authoriz", "authoris", "authentic", "bearer", "cookie", "credential", "csrf", "hmac",
    "jwt", "mnemonic", "passcode", "passphrase", "passw", "secret", "sess", "signature", "token",
    "webhook", "xsrf", "密码", "密钥", "令牌", "contraseña",
];

/// Whole words of a name.
#[rustfmt::skip]
const SECRET_WORDS: [&str; 22] = [
    "appid", "assertion", "auth", "cred", "creds", "cvc", "cvv", "keys", "oauth", "otp", "pass",
    "pat", "pin", "psk", "pw", "pwd", "sas", "senha", "sid", "sig", "totp", "verifier",
];

/// `token_url` and `auth_type` only tell about a credential.
#[rustfmt::skip]
const HARMLESS_LAST: [&str; 16] = [
    "algorithm", "domain", "endpoint", "host", "in", "method", "mode", "name", "path", "prefix",
    "scope", "server", "type", "uri", "url", "version",
];

/// `Idempotency-Key` and `page_token` unlock nothing.
#[rustfmt::skip]
const HARMLESS_BEFORE: [&str; 11] = [
    "cache", "continuation", "idempotency", "issue", "max", "next", "page", "partition", "project",
    "sort", "sync",
];

/// What authors save in place of a credential. Redacting these would spoil "Reset password".
#[rustfmt::skip]
pub(super) const PLACEHOLDERS: [&str; 14] = [
    "admin", "api_key", "apikey", "basic", "bearer", "false", "null", "password", "secret",
    "string", "token", "true", "user", "username",
];

/// The words of a name, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        before = letter;
    }
    spaced
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// Whether `name` is that of a credential.
pub(super) fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let words = Vec::from_iter(words.iter().map(|it| it.trim_end_matches(char::is_numeric)));
    match words[..] {
        // Whoever has the address of a webhook can post to it.
        [.., "webhook", "url" | "uri"] => true,
        [.., last] if HARMLESS_LAST.contains(&last) => false,
        [.., before, "key" | "token" | "tokens"] if HARMLESS_BEFORE.contains(&before) => false,
        _ => words.iter().any(|word| {
            word.ends_with("key")
                || SECRET_WORDS.contains(word)
                || SECRET_PARTS.iter().any(|part| word.contains(part))
        }),
    }
}

/// Whether a value under `name` may be half of a login, or a credential that is named elsewhere.
pub(super) fn is_doubtful_name(name: &str) -> bool {
    #[rustfmt::skip]
    let doubtful = |word: &String| matches!(word.as_str(),
        "access" | "answer" | "client" | "code" | "hash" | "license" | "login" | "nonce" | "p"
        | "private" | "refresh" | "seed" | "ticket" | "user" | "username" | "value");
    words(name).last().is_some_and(doubtful)
}

/// Whether `text` is a few ordinary words or small numbers, as no generated credential is.
pub(super) fn is_plain(text: &str) -> bool {
    let is_word = |word: &str| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        let length = word.chars().count();
        match digits {
            0 => length <= 20 && case_changes(word) <= 2,
            _ => length <= if digits == length { 5 } else { 3 },
        }
    };
    let is_separator = |letter| " -_.,/+@".contains(letter);
    let mut parts = text.split(is_separator);
    text.len() <= 48
        && text.chars().all(|letter| letter.is_alphanumeric() || is_separator(letter))
        && parts.all(is_word)
        && !is_secret_name(text)
}

/// Whether `text` holds a run of characters that looks random.
pub(super) fn looks_generated(text: &str) -> bool {
    let is_random = |run: &str| {
        let bytes = run.as_bytes();
        let turns = bytes.windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
        let count = |is_kind: fn(&u8) -> bool| bytes.iter().filter(|it| is_kind(it)).count();
        // In `getUserByIdAndName`, fewer than a third of the letters are capitals.
        let is_mixed = case_changes(run) >= 3 && count(u8::is_ascii_uppercase) * 3 > run.len();
        run.len() >= 12 && turns.count() >= 5
            || run.len() >= 20 && is_mixed
            || run.len() >= 28 && count(u8::is_ascii_digit) >= 3
    };
    let prefixes =
        ["sk_live_", "sk_test_", "ghp_", "github_pat_", "glpat-", "xoxb-", "PMAK-", "AKIA"];
    text.len() >= 16 && prefixes.iter().any(|prefix| text.starts_with(prefix))
        || text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random)
}

fn case_changes(word: &str) -> usize {
    let pairs = word.as_bytes().windows(2);
    pairs.filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count()
}
