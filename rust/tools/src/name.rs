//! Tool names, which match `^[A-Za-z_][A-Za-z0-9_-]{0,63}$`.
//!
//! Names reach prompts, allow-lists and logs. They depend on which operations an API has, never
//! on their order, and these rules must not change between releases. So the operations that earlier
//! releases named in the same way are named first, and no other can take a name from them.

use foldhash::{HashMap, HashMapExt, HashSet};
use sha2::{Digest, Sha256};
use toolvane_spec::ascii::{needs_transliteration, transliterate};

use crate::Card;

pub(crate) const MAX_LENGTH: usize = 64;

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
        let (id, path) = (self.id.map(transliterate), transliterate(self.path));
        NameRequest { id: id.as_deref(), method: self.method, path: &path }.literal_stem()
    }

    /// The text that its name is made of.
    fn wording(&self) -> &str {
        self.id.filter(|id| !id.trim().is_empty()).unwrap_or(self.path)
    }

    fn is_transliterated(&self) -> bool {
        needs_transliteration(self.wording())
    }

    /// The stem without transliteration, under which stored catalogs and configs may know it.
    fn literal_stem(&self) -> String {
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
        let gives = |stem: String| stem == name || self.hashed(&stem) == name;
        gives(self.literal_stem()) || self.is_transliterated() && gives(self.stem())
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

/// The name that a tool would have had, if a clash or its length gave it a hash.
pub(crate) fn before_hash(card: &Card) -> Option<String> {
    let name_request = name_request(card)?;
    let stem = name_request.stem();
    (name_request.hashed(&stem) == card.name).then_some(stem)
}

/// The other names by which a policy may know a tool.
///
/// These are its name without transliteration, with and without a hash, and then its name before it
/// was given a hash: whole, and as it was cut.
pub(crate) fn without_hash(card: &Card) -> Vec<String> {
    let Some(name_request) = name_request(card) else { return Vec::new() };
    let cut = |hashed: &str| hashed.rsplit_once('_').map_or(hashed, |(cut, _)| cut).to_owned();
    let mut names = Vec::new();
    if name_request.is_transliterated() {
        let literal = name_request.literal_stem();
        let hashed = name_request.hashed(&literal);
        names.extend([literal, cut(&hashed), hashed]);
    }
    let stem = name_request.stem();
    if name_request.hashed(&stem) == card.name {
        names.extend([stem, cut(&card.name)]);
    }
    names
}

/// The id or path in another script, of which a model sees only a transliteration as the name.
pub(crate) fn original(card: &Card) -> Option<&str> {
    let path =
        || card.path.as_deref().filter(|it| needs_transliteration(it) && given_id(card).is_empty());
    let wording = card.operation_id.as_deref().or_else(path).unwrap_or(&card.name);
    needs_transliteration(wording).then_some(wording)
}

fn name_request(card: &Card) -> Option<NameRequest<'_>> {
    let (method, path) = (card.method.as_deref()?, card.path.as_deref()?);
    Some(NameRequest { id: card.operation_id.as_deref(), method, path })
}

/// A distinct name for each claim, or `None` for one whose very hash clashes.
pub(crate) fn assign(name_requests: &[NameRequest]) -> Vec<Option<String>> {
    assign_in_turn(name_requests, name_requests.len())
}

/// Like [`assign`], where the requests from `late` on cannot change the names of those before.
pub(crate) fn assign_in_turn(name_requests: &[NameRequest], late: usize) -> Vec<Option<String>> {
    let early = Vec::from_iter(&name_requests[..late]);
    let mut names = resolve(&early, NameRequest::literal_stem, &HashSet::default());
    let waits = |&at: &usize| at >= late || name_requests[at].is_transliterated();
    let waiting = Vec::from_iter((0..name_requests.len()).filter(waits));
    if waiting.is_empty() {
        return names;
    }
    names.resize(name_requests.len(), None);
    waiting.iter().for_each(|&at| names[at] = None);
    let taken = names.iter().flatten().cloned().collect();
    let rest = Vec::from_iter(waiting.iter().map(|&at| &name_requests[at]));
    for (at, name) in waiting.into_iter().zip(resolve(&rest, NameRequest::stem, &taken)) {
        names[at] = name.filter(|name| !taken.contains(name));
    }
    names
}

fn resolve<'a>(
    name_requests: &[&NameRequest<'a>],
    stem: impl Fn(&NameRequest<'a>) -> String,
    taken: &HashSet<String>,
) -> Vec<Option<String>> {
    let stems: Vec<String> = name_requests.iter().map(|it| stem(it)).collect();
    let mut plain: HashMap<&str, Option<usize>> = HashMap::with_capacity(name_requests.len());
    let mut to_hash = Vec::new();
    for (at, stem) in stems.iter().enumerate() {
        let holder = plain.entry(stem).or_insert(Some(at));
        if *holder != Some(at) {
            to_hash.extend(holder.take());
            to_hash.push(at);
        } else if stem.len() > MAX_LENGTH || taken.contains(stem) {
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
        (Some("3000 m café"), "get", "/summit",             "_3000_m_cafe"),
        (Some("开具发票"), "post", "/invoices",             "KaiJuFaPiao"),
        (None, "get", "/用户",                              "get_YongHu"),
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
