//! The table as plain data, against which the Python types are tested.

use super::{Kind, Shape};
use crate::Version;

/// Each field of `version`: its kind, its name, whether it is always required, and its types.
///
/// A type is a path such as `map/list/string`, `list/Parameter` or, for one value, `=query`.
pub fn fields(version: Version) -> Vec<(String, &'static str, bool, Vec<String>)> {
    let mut listing = Vec::new();
    for &kind in Kind::ALL {
        for &name in kind.names().iter().filter(|name| kind.has(name, version)) {
            let (mut required, mut all) = (false, Vec::new());
            for field in kind.meanings(name).iter().filter(|it| it.versions.contains(version)) {
                all.extend(types(field.shape, version));
                if field.condition.is_none() {
                    required = field.required;
                    break;
                }
            }
            listing.push((format!("{kind:?}"), name, required, all));
        }
    }
    listing
}

fn types(shape: Shape, version: Version) -> Vec<String> {
    let of = |shape: &Shape| types(*shape, version);
    let within = |outer, inner| of(inner).iter().map(|it| format!("{outer}/{it}")).collect();
    let only = |name: &str| vec![name.to_owned()];
    match shape {
        Shape::Any => only("any"),
        Shape::Text | Shape::Formatted(_) | Shape::Release(_) | Shape::Address(_) => only("string"),
        Shape::Flag => only("boolean"),
        Shape::Number | Shape::Positive => only("number"),
        Shape::Count => only("integer"),
        Shape::Choice(names) => names.iter().map(|name| format!("={name}")).collect(),
        Shape::One(Kind::SecurityRequirement) => only("map/list/string"),
        Shape::One(kind) => match kind.entries() {
            Some((_, entry)) => within("map", entry),
            None => only(&format!("{kind:?}")),
        },
        Shape::OrRef(kind) => {
            let other = match kind.has("$ref", version) {
                true => (version >= Version::V3_1).then_some("boolean"),
                false => Some("Reference"),
            };
            of(&Shape::One(kind)).into_iter().chain(other.map(String::from)).collect()
        }
        Shape::List(item) | Shape::Set(item) => within("list", item),
        Shape::Map(entry) => within("map", entry),
        Shape::Filled(inner) | Shape::Single(inner) | Shape::Keyed(_, inner) => of(inner),
        Shape::Either(first, second) => [of(first), of(second)].concat(),
    }
}
