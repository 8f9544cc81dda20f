//! `allOf` becomes one schema that accepts exactly the same values, or stays as it is.
//!
//! Only completed targets are inlined, and a merge happens whole or not at all. So merging
//! ends on recursive schemas, and what one run keeps, the next keeps too.

mod base;
mod closed;
mod containers;
mod keywords;
#[cfg(test)]
mod tests;

use super::context::{Context, Site};
use super::inference::Inference;
use super::{nullable, types};
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::keyword::{self, Types};
use crate::object;
use crate::walk::Path;
pub(super) use base::keep_inherited;

/// How deeply one merge may descend through members and references.
const DEPTH: usize = 24;
/// How many schemas one merge may open.
const MAX_STEPS: usize = 20_000;
/// The size and depth of the largest schema that is inlined.
const MAX_INLINED_BYTES: usize = 1 << 20;
const MAX_INLINED_DEPTH: usize = 96;
/// Each member copies the result so far, so longer lists are merged by divide and conquer.
const MAX_LINEAR_MEMBERS: usize = 32;

const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];

/// Why schemas were not merged.
enum MergeError {
    /// The two values of this keyword cannot be expressed as one.
    Conflict(Text),
    /// This target is needed, and is not completed.
    Unsettled(usize),
    TooLarge,
}

type Merged<T> = Result<T, MergeError>;

fn conflict<T>(keyword: &str) -> Merged<T> {
    Err(MergeError::Conflict(keyword.into()))
}

/// Merges the schema's `allOf`. If any `allOf` is left, returns the reason.
pub(super) fn emend(schema: &mut Object, site: &mut Site) -> Option<String> {
    let members = schema.get("allOf")?.as_array()?;
    // A target is emended on its own, from its pointer.
    let is_named = matches!(site.at, Path::Pointer(_));
    let mut merger =
        Merger { context: site.context, is_named, depth: 0, steps_left: MAX_STEPS, nested: None };
    match merger.flatten(schema, members) {
        Ok(merged) => {
            *schema = merged;
            merger.nested.map(|keyword| format!("a nested {keyword} has no exact merge"))
        }
        Err(MergeError::Conflict(keyword)) => Some(format!("{keyword} has no exact merge")),
        Err(MergeError::TooLarge) => Some("the merge would be endless or too large".to_owned()),
        Err(MergeError::Unsettled(number)) => {
            site.findings.awaited.push(number);
            let name = site.context.targets.list[number].name();
            Some(format!("{name} depends on a schema that would contain itself"))
        }
    }
}

/// What a merged schema is to the named schemas that are inlined into it.
#[derive(Clone, Copy)]
enum Relation {
    /// A component: a type of its own, which takes none of their documentation.
    Subtype,
    /// An unnamed schema with several parts that shape it. It is a subtype of objects, and only
    /// narrows anything else.
    Extension,
    /// An unnamed schema that only narrows one, as a property does with `$ref: Cents, minimum: 1`.
    /// Its reader can no longer follow the reference, and still needs to know what the value is.
    Use,
}

struct Merger<'a> {
    context: &'a Context,
    /// Whether the schema that holds the `allOf` is a component.
    is_named: bool,
    depth: usize,
    steps_left: usize,
    /// The first keyword that left an `allOf` in a subschema of the result.
    nested: Option<Text>,
}

impl Merger<'_> {
    fn flatten(&mut self, schema: &Object, members: &[Json]) -> Merged<Object> {
        let mut parts = Vec::with_capacity(members.len() + 1);
        for member in members {
            match member {
                Json::Object(member) => parts.push(member.clone()),
                Json::Bool(true) => {}
                Json::Bool(false) => parts.push(object! { "not" => Object::new() }),
                _ => return conflict("a member that is not a schema"),
            }
        }
        // The schema's own `unevaluated*` sees all members, so it waits for the result.
        let mut own = schema.clone();
        own.remove("allOf");
        let waits = UNEVALUATED.map(|keyword| own.remove(keyword)).iter().any(Option::is_some);
        parts.push(own);
        let merged = if waits { self.combine(&parts)? } else { self.all(&parts)? };

        // The schema's keys keep their order, with the members' in the place of `allOf`.
        let mut ordered = Object::with_capacity(merged.len());
        for (key, value) in schema {
            if key == "allOf" {
                let is_new = |(key, _): &&(Text, Json)| key == "allOf" || !schema.contains(key);
                ordered.extend(merged.iter().filter(is_new).cloned());
            } else if let Some(value) =
                merged.get(key).or(UNEVALUATED.contains(&&**key).then_some(value))
            {
                ordered.insert(key.clone(), value.clone());
            }
        }
        Ok(ordered)
    }

    /// One schema for all `parts`. Later annotations win.
    fn all(&mut self, parts: &[Object]) -> Merged<Object> {
        let Some(sufficient) = self.sufficient(parts) else { return self.combine(parts) };
        let mut merged = Object::new();
        for (index, part) in parts.iter().enumerate() {
            for (key, value) in part {
                if index == sufficient || keyword::is_annotation(key) {
                    keywords::overlay(&mut merged, key, value);
                }
            }
        }
        Ok(merged)
    }

    /// The part that implies all others. It can stay as it is, even if it is a reference.
    fn sufficient(&self, parts: &[Object]) -> Option<usize> {
        let asserts = |part: &Object| keyword::assertions(part).next().is_some();
        let referring = parts.iter().position(|part| part.contains("$ref"));
        let index = referring.or_else(|| parts.iter().position(asserts)).unwrap_or_default();
        let chosen = &parts[index];
        let is_implied = |part: &Object| match keyword::sole_assertion(part, "type") {
            Some(names) if referring.is_some() => Types::named(names).is_some_and(|types| {
                types.covers(Inference::new(self.context).values(&chosen.clone().into()).types())
            }),
            _ => !asserts(part) || keyword::assertions(part).eq(keyword::assertions(chosen)),
        };
        parts.iter().all(is_implied).then_some(index)
    }

    fn combine(&mut self, parts: &[Object]) -> Merged<Object> {
        let shapes = |part: &&Object| {
            keyword::is_composed(part)
                || part.keys().any(|key| keyword::constrains(key) == Types::OBJECT)
        };
        let relation = match parts.iter().filter(shapes).count() {
            _ if self.is_named && self.depth == 0 => Relation::Subtype,
            0 | 1 => Relation::Use,
            _ => Relation::Extension,
        };
        let mut merged = self.sum(parts, relation)?;
        // Inline keywords override those of a referenced base, whatever their order.
        let own = parts.iter().flatten().filter(|(key, _)| base::DOCUMENTATION.contains(&&**key));
        merged.extend(own.cloned());
        types::split(&mut merged, self.context);
        if merged.contains("allOf") { conflict("type") } else { Ok(merged) }
    }

    fn sum(&mut self, parts: &[Object], relation: Relation) -> Merged<Object> {
        if parts.len() > MAX_LINEAR_MEMBERS {
            let (first, second) = parts.split_at(parts.len() / 2);
            let (first, second) = (self.sum(first, relation)?, self.sum(second, relation)?);
            return self.pair(first, second);
        }
        parts.iter().try_fold(Object::new(), |merged, part| {
            let part = self.open(part, relation)?;
            if merged.is_empty() { Ok(part) } else { self.pair(merged, part) }
        })
    }

    /// One subschema for two. A conflict between them stays down there, as an `allOf`.
    fn both(&mut self, a: &Json, b: &Json) -> Merged<Json> {
        let parts = match (a, b) {
            // Dropping an `allOf` could end a cycle, and so let a second run merge more.
            (Json::Bool(false), other) | (other, Json::Bool(false)) if holds_all_of(other) => {
                return conflict("a forbidden member's allOf");
            }
            (Json::Bool(false), _) | (_, Json::Bool(true)) => return Ok(a.clone()),
            (_, Json::Bool(false)) | (Json::Bool(true), _) => return Ok(b.clone()),
            _ if a == b => return Ok(a.clone()),
            (Json::Object(a), Json::Object(b)) => [a.clone(), b.clone()],
            _ => return conflict("a subschema that is not a schema"),
        };
        match self.deeper(|this| this.all(&parts)) {
            Err(MergeError::Conflict(keyword)) => {
                self.nested.get_or_insert(keyword);
                Ok(object! { "allOf" => vec![a.clone(), b.clone()] }.into())
            }
            merged => merged.map(Json::from),
        }
    }

    /// Exposes a part's keywords: a reference is inlined, and a null branch joins `type`.
    fn open(&mut self, part: &Object, relation: Relation) -> Merged<Object> {
        let mut opened = if let Some(reference) = part.string("$ref") {
            let target = self.target(reference)?;
            let mut target = self.deeper(|this| this.open(&target, relation))?;
            match relation {
                Relation::Use => base::remove_identity(&mut target),
                Relation::Extension if !Types::declared(&target).meets(Types::OBJECT) => {
                    base::remove_identity(&mut target);
                }
                _ => keep_inherited(&mut target),
            }
            target
        } else if let Some(inner) = nullable::beside_null(part) {
            let mut inner = match self.deeper(|this| this.open(inner, relation)) {
                Err(MergeError::Conflict(_)) => return Ok(part.clone()),
                inner => inner?,
            };
            if Types::declared(&inner).meets(Types::NULL) || keyword::is_composed(&inner) {
                return Ok(part.clone());
            }
            nullable::widen(&mut inner);
            inner
        } else if part.contains("allOf") {
            return conflict("a member's own allOf");
        } else {
            return Ok(part.clone());
        };
        for (key, value) in part.iter().filter(|(key, _)| keyword::is_annotation(key)) {
            keywords::overlay(&mut opened, key, value);
        }
        Ok(opened)
    }

    fn target(&self, reference: &str) -> Merged<Object> {
        let context = self.context;
        let Some(number) = context.targets.find(Kind::Schema, reference) else {
            return conflict("$ref");
        };
        let target = context.completed(number).ok_or(MergeError::Unsettled(number))?;
        let size = context.size(number);
        if size.bytes > MAX_INLINED_BYTES
            || size.depth > MAX_INLINED_DEPTH
            || !context.charge(|| size.bytes)
        {
            return Err(MergeError::TooLarge);
        }
        match target {
            Some(Json::Object(target)) => Ok(target.clone()),
            Some(Json::Bool(true)) => Ok(Object::new()),
            Some(Json::Bool(false)) => Ok(object! { "not" => Object::new() }),
            _ => conflict("$ref"),
        }
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Merged<T>) -> Merged<T> {
        if self.depth == DEPTH || self.steps_left == 0 {
            return Err(MergeError::TooLarge);
        }
        self.steps_left -= 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}

fn holds_all_of(value: &Json) -> bool {
    match value {
        Json::Object(object) => object.contains("allOf") || object.values().any(holds_all_of),
        Json::Array(items) => items.iter().any(holds_all_of),
        _ => false,
    }
}
