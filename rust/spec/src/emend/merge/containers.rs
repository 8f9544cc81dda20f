//! Merging what two schemas say about the members of an object or the items of an array.
//!
//! `additionalProperties` and `items` cover whatever their own schema does not name,
//! so they must be applied to the other schema's names before the two are joined.

use super::{MergeError, Merged, Merger, conflict};
use crate::json::{Json, Object, Size};
use crate::keyword;

pub(super) const PROPERTIES: &[&str] = &["properties", "patternProperties", "additionalProperties"];
pub(super) const ITEMS: &[&str] = &["prefixItems", "items"];

/// Restates `unevaluated*` in `schema`, where it would otherwise see what `other` evaluates.
pub(super) fn close(schema: &mut Object, other: &Object) -> Merged<()> {
    for (unevaluated, rest, plain, conditional) in [
        ("unevaluatedProperties", "additionalProperties", PROPERTIES, "dependentSchemas"),
        ("unevaluatedItems", "items", ITEMS, "contains"),
    ] {
        if !schema.contains(unevaluated) {
            continue;
        }
        let is_conditional = |it: &Object| keyword::is_composed(it) || it.contains(conditional);
        let evaluates = plain.iter().chain([&unevaluated]).any(|key| other.contains(key));
        if !evaluates && !is_conditional(other) {
            continue;
        }
        if schema.contains(rest) {
            schema.remove(unevaluated);
        } else if is_conditional(schema) {
            return conflict(unevaluated);
        } else {
            schema.rename(unevaluated, rest);
        }
    }
    Ok(())
}

/// What one schema says about an object's members.
struct Members {
    named: Object,
    patterns: Object,
    /// `additionalProperties`, unless it accepts anything.
    rest: Option<Json>,
}

impl Members {
    fn of(schema: &Object) -> Merged<Self> {
        let map = |keyword| match schema.get(keyword) {
            None => Ok(Object::new()),
            Some(Json::Object(map)) => Ok(map.clone()),
            Some(_) => conflict(keyword),
        };
        let rest = schema.get("additionalProperties").filter(|rest| match rest {
            Json::Object(rest) => keyword::assertions(rest).next().is_some(),
            rest => rest.as_bool() != Some(true),
        });
        Ok(Self {
            named: map("properties")?,
            patterns: map("patternProperties")?,
            rest: rest.cloned(),
        })
    }
}

impl Merger<'_> {
    pub(super) fn properties(&mut self, a: &mut Object, b: &Object) -> Merged<()> {
        let (left, right) = (Members::of(a)?, Members::of(b)?);
        let (ours, theirs) = (self.restrict(&left, &right)?, self.restrict(&right, &left)?);
        let mut named = self.by_name(&ours, &theirs, Self::both)?;
        let patterns = self.by_name(&left.patterns, &right.patterns, Self::both)?;
        let rest = self.rest(a, b, "additionalProperties")?;
        if rest == Some(Json::Bool(false)) && patterns.is_empty() {
            named.retain(|_, schema| *schema != Json::Bool(false));
        }
        for (keyword, map) in [("properties", named), ("patternProperties", patterns)] {
            if a.contains(keyword) || b.contains(keyword) {
                a.insert(keyword, map);
            }
        }
        a.extend(rest.map(|rest| ("additionalProperties".into(), rest)));
        Ok(())
    }

    /// The properties of `own`, under the `additionalProperties` of `other` where that applies.
    fn restrict(&mut self, own: &Members, other: &Members) -> Merged<Object> {
        let mut named = own.named.clone();
        let Some(rest) = &other.rest else { return Ok(named) };
        // Which names a pattern matches is never decided here, since regex dialects differ.
        if own.patterns.keys().any(|pattern| !other.patterns.contains(pattern)) {
            return conflict("patternProperties");
        }
        for (_, schema) in named.iter_mut().filter(|(name, _)| !other.named.contains(name)) {
            if !other.patterns.is_empty() {
                return conflict("patternProperties");
            }
            self.charge_for(rest)?;
            *schema = self.both(schema, rest)?;
        }
        Ok(named)
    }

    pub(super) fn items(&mut self, a: &mut Object, b: &Object) -> Merged<()> {
        let anything = Json::Bool(true);
        let lengths = [&*a, b].map(|schema| schema.items("prefixItems").len());
        let (shorter, length) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
        let prefix = (0..length).map(|index| {
            let [left, right] = [&*a, b].map(|schema| {
                schema.items("prefixItems").get(index).or(schema.get("items")).unwrap_or(&anything)
            });
            if index >= shorter {
                self.charge_for(if index < a.items("prefixItems").len() { right } else { left })?;
            }
            self.both(left, right)
        });
        let prefix = prefix.collect::<Merged<Vec<_>>>()?;
        let rest = self.rest(a, b, "items")?;
        if !prefix.is_empty() {
            a.insert("prefixItems", prefix);
        }
        a.extend(rest.map(|rest| ("items".into(), rest)));
        Ok(())
    }

    /// Charges for copying `additionalProperties` or `items` to every member that it covers.
    fn charge_for(&self, rest: &Json) -> Merged<()> {
        self.context.charge(|| Size::of(rest).bytes).then_some(()).ok_or(MergeError::TooLarge)
    }

    /// Even a `true` is kept, since an enclosing `unevaluated*` can tell it from nothing.
    fn rest(&mut self, a: &Object, b: &Object, keyword: &str) -> Merged<Option<Json>> {
        match (a.get(keyword), b.get(keyword)) {
            (Some(left), Some(right)) => self.both(left, right).map(Some),
            (left, right) => Ok(left.or(right).cloned()),
        }
    }
}
