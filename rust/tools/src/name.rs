//! Tool names, which match `^[A-Za-z_][A-Za-z0-9_-]{0,63}$`.
//!
//! Names reach prompts, allow-lists and logs. They depend on which operations an API has, never
//! on their order, and these rules must not change between releases.

use foldhash::{HashMap, HashMapExt};
use sha2::{Digest, Sha256};

use crate::Card;

const MAX_LENGTH: usize = 64;

/// What a cut keeps of each end. The verb is often last.
const HEAD: usize = 24;
const TAIL: usize = 31;

/// An operation that needs a name.
pub(crate) struct NameRequest<'a> {
    pub id: Option<&'a str>,
    pub method: &'a str,
    pub path: &'a str,
}

impl NameRequest<'_> {
    /// The name that it gets if that is short enough and nobody else wants it.
    fn stem(&self) -> String {
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let mut stem = String::new();
        match self.id.filter(|id| !id.trim().is_empty()) {
            Some(id) => stem.extend(id.chars().map(|c| if allowed(c) { c } else { '_' })),
            None => {
                let method = self.method.to_ascii_lowercase();
                let parts = method.split(|c| !allowed(c)).chain(self.path.split(|c| !allowed(c)));
                stem = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
            }
        }
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, '_');
        }
        stem
    }

    fn is_named(&self, name: &str) -> bool {
        let stem = self.stem();
        stem == name || self.hashed(&stem) == name
    }

    fn hashed(&self, stem: &str) -> String {
        let hash = Sha256::digest(format!("{} {}", self.method.to_ascii_lowercase(), self.path));
        let hash = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
        match stem.len() > HEAD + TAIL {
            true => format!("{}{}_{hash:08x}", &stem[..HEAD], &stem[stem.len() - TAIL..]),
            false => format!("{stem}_{hash:08x}"),
        }
    }
}

/// An operation's `operationId`, or nothing if it has none.
pub(crate) fn given_id(card: &Card) -> &str {
    // A card leaves out an id that is its name, so a name is the id unless the route made it.
    match &card.operation_id {
        Some(id) => id,
        None if name_request(card).is_some_and(|it| it.is_named(&card.name)) => "",
        None => &card.name,
    }
}

/// The name before it was given a hash: whole, and as it was cut. Empty if it has no hash.
pub(crate) fn without_hash(card: &Card) -> Vec<String> {
    let Some(name_request) = name_request(card) else { return Vec::new() };
    let stem = name_request.stem();
    match card.name.rsplit_once('_') {
        Some((cut, _)) if name_request.hashed(&stem) == card.name => vec![stem, cut.to_owned()],
        _ => Vec::new(),
    }
}

fn name_request(card: &Card) -> Option<NameRequest<'_>> {
    let (method, path) = (card.method.as_deref()?, card.path.as_deref()?);
    Some(NameRequest { id: card.operation_id.as_deref(), method, path })
}

/// A distinct name for each claim, or `None` for one whose very hash clashes.
pub(crate) fn assign(name_requests: &[NameRequest]) -> Vec<Option<String>> {
    let stems: Vec<String> = name_requests.iter().map(NameRequest::stem).collect();
    let mut plain: HashMap<&str, Option<usize>> = HashMap::with_capacity(name_requests.len());
    let mut to_hash = Vec::new();
    for (at, stem) in stems.iter().enumerate() {
        let holder = plain.entry(stem).or_insert(Some(at));
        if *holder != Some(at) {
            to_hash.extend(holder.take());
            to_hash.push(at);
        } else if stem.len() > MAX_LENGTH {
            to_hash.extend(holder.take());
        }
    }

    let mut hashed: HashMap<String, usize> = HashMap::with_capacity(to_hash.len());
    let route = |at: usize| (name_requests[at].path, name_requests[at].method);
    while let Some(at) = to_hash.pop() {
        let name = name_requests[at].hashed(&stems[at]);
        // A hashed name may be what another operation calls itself, which is a clash too.
        to_hash.extend(plain.get_mut(name.as_str()).and_then(Option::take));
        let holder = hashed.entry(name).or_insert(at);
        if route(at) < route(*holder) {
            *holder = at;
        }
    }

    let mut names = vec![None; name_requests.len()];
    let plain = plain.into_iter().filter_map(|(name, holder)| Some((name.to_owned(), holder?)));
    for (name, at) in plain.chain(hashed) {
        names[at] = Some(name);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored allow-lists depend on these. The hashes come from Python's `hashlib`.
    #[rustfmt::skip]
    const GOLDEN: &[(Option<&str>, &str, &str, &str)] = &[
        (Some("listPets"), "get", "/pets",                  "listPets"),
        (Some("repos/get-content"), "get", "/repos",        "repos_get-content"),
        (Some("3000 m café"), "get", "/summit",             "_3000_m_caf_"),
        (Some("-x"), "get", "/x",                           "_-x"),
        (None, "get", "/pets/{id}/toys.json",               "get_pets_id_toys_json"),
        (Some(" "), "delete", "/",                          "delete"),
        (None, "PURGE", "/cache",                           "purge_cache"),
        (Some("list"), "get", "/pylons",                    "list_8557cd8a"),
        (Some("list"), "get", "/cables",                    "list_b5f84958"),
        (Some("List"), "get", "/towers",                    "List"),
        (Some("weather/now"), "get", "/wind",               "weather_now_d70ab989"),
        (Some("weather.now"), "post", "/snow",              "weather_now_2c149eee"),
        (Some("list_8557cd8a"), "put", "/copy",             "list_8557cd8a_d13e327d"),
        (Some("retrieveTheCompleteMaintenanceHistoryOfEveryCabinOnTheMountainCablewayGoingUphill"), "get", "/cabins/uphill",
            "retrieveTheCompleteMaintnTheMountainCablewayGoingUphill_90cfc86f"),
        (Some("cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"), "get", "/c",
            "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"),
        (Some("aaaaaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbbbbb"), "get", "/a",
            "aaaaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbbbbb_ea27e86b"),
        (Some("aaaaaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbbbbb"), "get", "/b",
            "aaaaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbbbbb_16a73f7a"),
    ];

    #[test]
    fn names_are_pinned_and_independent_of_order() {
        let mut rows = GOLDEN.to_vec();
        for turn in 0..2 * rows.len() {
            rows.rotate_left(1);
            if turn == rows.len() {
                rows.reverse();
            }
            let name_requests: Vec<_> = rows
                .iter()
                .map(|&(id, method, path, _)| NameRequest { id, method, path })
                .collect();
            let expected: Vec<_> = rows.iter().map(|row| Some(row.3.to_owned())).collect();
            assert_eq!(assign(&name_requests), expected);
        }
    }

    #[test]
    fn a_name_is_never_given_twice() {
        let name_requests =
            ["get", "GET"].map(|method| NameRequest { id: Some("a"), method, path: "/a" });
        assert_eq!(assign(&name_requests), [None, Some("a_ea27e86b".to_owned())]);
    }
}
