//! Merging two opened schemas, keyword by keyword.

use super::containers::{self, ITEMS, PROPERTIES};
use super::{Merged, Merger, closed, conflict};
use crate::json::{Json, Object, Text};
use crate::keyword::{self, Types};

/// Keywords that depend on one another, so that they cannot be taken from different schemas.
const GROUPS: [&[&str]; 4] =
    [PROPERTIES, ITEMS, &["contains", "minContains", "maxContains"], &["if", "then", "else"]];

impl Merger<'_> {
    pub(super) fn pair(&mut self, mut a: Object, mut b: Object) -> Merged<Object> {
        containers::close(&mut a, &b)?;
        containers::close(&mut b, &a)?;
        let declared = closed::declared(&a, &b);
        let uses = |schema: &Object, group: &[&str]| group.iter().any(|key| schema.contains(key));
        let contested =
            GROUPS.map(|group| if uses(&b, group) && uses(&a, group) { group } else { &[] });

        for (key, right) in &b {
            if contested.iter().any(|group| group.contains(&&**key)) {
                continue;
            }
            match a.get(key) {
                Some(left) if left != right && !keyword::is_annotation(key) => {
                    let value = self.keyword(key, left, right)?;
                    a.insert(key.clone(), value);
                }
                _ => overlay(&mut a, key, right),
            }
        }
        for group in contested {
            match group {
                _ if group.iter().all(|key| a.get(key) == b.get(key)) => {}
                PROPERTIES => self.properties(&mut a, &b)?,
                ITEMS => self.items(&mut a, &b)?,
                _ => return conflict(group[0]),
            }
        }
        if let Some(declared) = declared {
            closed::keep_lost(&mut a, declared);
        }
        Ok(a)
    }

    /// One value of `keyword` that is equivalent to both given values.
    fn keyword(&mut self, keyword: &str, left: &Json, right: &Json) -> Merged<Json> {
        use Json::{Array, Bool, Number, Object};
        let merged = match (keyword, left, right) {
            ("type", ..) => common_types(left, right),
            ("enum", Array(left), Array(right)) => {
                let is_right = keyword::among(right);
                let common = Vec::from_iter(left.iter().filter(|it| is_right(it)).cloned());
                (!common.is_empty()).then(|| common.into())
            }
            ("required", Array(left), Array(right)) => {
                let is_left = keyword::among(left);
                let all = left.iter().chain(right.iter().filter(|it| !is_left(it)));
                Some(Vec::from_iter(all.cloned()).into())
            }
            ("uniqueItems", Bool(_), Bool(_)) => Some(true.into()),
            ("multipleOf", Number(a), Number(b)) => {
                let (small, large) = (a.min(b), a.max(b));
                let whole =
                    small.as_str().parse::<u64>().ok().zip(large.as_str().parse::<u64>().ok());
                whole
                    .filter(|&(small, large)| large.is_multiple_of(small))
                    .map(|_| large.clone().into())
            }
            (_, Number(a), Number(b))
                if keyword.starts_with("min") || keyword == "exclusiveMinimum" =>
            {
                Some(a.max(b).clone().into())
            }
            (_, Number(a), Number(b))
                if keyword.starts_with("max") || keyword == "exclusiveMaximum" =>
            {
                Some(a.min(b).clone().into())
            }
            ("propertyNames", ..) => Some(self.both(left, right)?),
            ("dependentSchemas", Object(left), Object(right)) => {
                Some(self.by_name(left, right, Self::both)?.into())
            }
            ("dependentRequired", Object(left), Object(right)) => {
                Some(self.by_name(left, right, |this, a, b| this.keyword("required", a, b))?.into())
            }
            _ => None,
        };
        merged.map_or_else(|| conflict(keyword), Ok)
    }

    /// The members of both maps, with `merge` applied where they share a name.
    pub(super) fn by_name(
        &mut self,
        left: &Object,
        right: &Object,
        merge: impl Fn(&mut Self, &Json, &Json) -> Merged<Json>,
    ) -> Merged<Object> {
        let mut merged = Object::with_capacity(left.len() + right.len());
        merged.extend(left.iter().cloned());
        for (name, b) in right {
            let value = left.get(name).map_or_else(|| Ok(b.clone()), |a| merge(self, a, b))?;
            merged.insert(name.clone(), value);
        }
        Ok(merged)
    }
}

/// Sets a keyword, except that a flag stays true if any part sets it.
pub(super) fn overlay(schema: &mut Object, key: &Text, value: &Json) {
    if !(matches!(&**key, "readOnly" | "writeOnly" | "deprecated") && schema.flag(key)) {
        schema.insert(key.clone(), value.clone());
    }
}

fn common_types(left: &Json, right: &Json) -> Option<Json> {
    let common = Types::named(left)? & Types::named(right)?;
    let mut names: Vec<_> = [left, right]
        .into_iter()
        .flat_map(|names| names.as_array().unwrap_or(std::slice::from_ref(names)))
        .filter(|name| Types::named(name).is_some_and(|types| common.covers(types)))
        .cloned()
        .collect();
    if names.len() > 1 { Some(names.into()) } else { names.pop() }
}
