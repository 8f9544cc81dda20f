//! Hashes that agree with equality, which ignores key order and how numbers are written.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::Json;

/// Up to this many values, comparing each pair beats hashing them.
const MAX_PAIRWISE: usize = 16;

/// Whether no two of `values` are equal.
pub(crate) fn are_distinct(values: &[Json]) -> bool {
    match values.len() {
        ..=MAX_PAIRWISE => (1..values.len()).all(|at| !values[..at].contains(&values[at])),
        count => HashSet::from_iter(values).len() == count,
    }
}

impl Eq for Json {}

impl Hash for Json {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Json::Null => state.write_u8(2),
            Json::Bool(flag) => flag.hash(state),
            // Adding zero turns -0 into 0.
            Json::Number(number) => (number.to_f64() + 0.0).to_bits().hash(state),
            Json::String(text) => text.hash(state),
            Json::Array(items) => items.hash(state),
            Json::Object(object) => {
                let members = object.iter().map(|member| FixedState::default().hash_one(member));
                members.fold(0, u64::wrapping_add).hash(state);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashSet;

    use crate::json::parse;

    #[test]
    fn equal_values_are_one_member_of_a_set() {
        let values = parse(br#"[0, -0.0, 10, 1e1, {"a":1,"b":[2]}, {"b":[2.0],"a":1}, "0"]"#);
        assert_eq!(HashSet::from_iter(values.unwrap().as_array().unwrap()).len(), 4);
    }
}
