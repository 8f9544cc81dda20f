//! A schema in disjunctive normal form, one level deep: what it accepts, however it is spelt.
//!
//! References and `allOf` are followed, and `oneOf` and `anyOf` multiplied out. So `enum: [a, b]`
//! and a union of two `const`s list the same values, and a schema reads alike named or inline.
//! Properties and items stay as they are written, which is what lets a recursive schema end.

mod alternative;

use foldhash::HashSet;
use toolvane_spec::json::{Json, Object, Text};

pub(crate) use alternative::{Alternative, RANGES};
pub(crate) use toolvane_spec::Types;

use crate::schema::{Bundle, Holds, as_object, holds};

/// How many alternatives several unions of one schema may multiply to. A lone union has no limit.
const MAX_PRODUCT: usize = 1024;
/// How many references and branches one normal form may go through.
const MAX_STEPS: usize = 100_000;
/// How deep references, `allOf` and unions may nest around one value.
const MAX_DEPTH: usize = 64;

/// Schemas that all apply to one value. With none, any value fits.
pub(crate) type Conjunction = Vec<Object>;

/// Tells schemas apart without reading them. It holds only while they are alive and unedited.
pub(crate) fn identity(schemas: &[Object]) -> Vec<usize> {
    schemas.iter().map(|schema| schema.as_slice().as_ptr().addr()).collect()
}

/// The ways in which a value can fit `schemas`. `None` if there are too many to list.
pub(crate) fn alternatives(schemas: &[Object], named: &mut Bundle) -> Option<Vec<Alternative>> {
    let mut expansion = Expansion { named, open: Vec::new(), steps: 0 };
    let mut terms = vec![Term::default()];
    for schema in schemas {
        terms = product(terms, expansion.terms(schema, 0)?)?;
    }
    Some(terms.into_iter().map(|term| Alternative::new(term.name, term.parts)).collect())
}

/// `schemas` with each plain reference replaced by its target, so that all uses of a named schema
/// have one [`identity`].
pub(crate) fn resolved(schemas: &[Object], named: &mut Bundle) -> Conjunction {
    let mut found = Conjunction::new();
    for schema in schemas {
        let mut schema = schema.clone();
        for _ in 0..MAX_DEPTH {
            let is_plain = schema.keys().all(|key| key == "$ref" || !constrains(key));
            let Some((_, target)) = is_plain.then(|| target(&schema, named)).flatten() else {
                break;
            };
            schema = target;
        }
        if !schema.is_empty() && !found.iter().any(|it| is_identical(it, &schema)) {
            found.push(schema);
        }
    }
    found
}

/// The outermost value of an annotation such as `description`, through references and nullables.
pub(crate) fn annotation(schemas: &[Object], keyword: &str, named: &mut Bundle) -> Option<Json> {
    let mut queue: Vec<Object> = schemas.to_vec();
    for at in 0..MAX_DEPTH {
        let schema = queue.get(at)?.clone();
        if let Some(value) = schema.get(keyword) {
            return Some(value.clone());
        }
        queue.extend(target(&schema, named).map(|(_, target)| target));
        queue.extend(schema.items("allOf").iter().filter_map(Json::as_object).cloned());
        let branches = schema.items("oneOf").iter().chain(schema.items("anyOf"));
        let mut values = branches.filter_map(Json::as_object);
        let mut next = || values.find(|branch| branch.string("type") != Some("null"));
        if let (Some(only), None) = (next(), next()) {
            queue.push(only.clone());
        }
    }
    None
}

/// The branches of the unions around one value, each of which has annotations of its own. A
/// nullable's only other branch is not one: [`annotation`] reads it as the value's.
pub(crate) fn branches(schemas: &[Object], named: &mut Bundle) -> Vec<Object> {
    let (mut pending, mut found) = (schemas.to_vec(), Vec::new());
    let mut seen = HashSet::default();
    while let Some(schema) = pending.pop() {
        let first_use = target(&schema, named).filter(|(name, _)| seen.insert(name.clone()));
        pending.extend(first_use.map(|(_, target)| target));
        pending.extend(schema.items("allOf").iter().filter_map(Json::as_object).cloned());
        let union = schema.items("oneOf").iter().chain(schema.items("anyOf"));
        let union = union.filter_map(Json::as_object).cloned();
        let (nulls, values): (Vec<_>, Vec<_>) =
            union.partition(|branch| branch.string("type") == Some("null"));
        if values.len() > 1 {
            found.extend_from_slice(&values);
        }
        found.extend(nulls);
        pending.extend(values);
    }
    found
}

fn target(schema: &Object, named: &mut Bundle) -> Option<(Text, Object)> {
    let (name, target) = named.named(schema.string("$ref")?)?;
    Some((name, as_object(Some(&target))))
}

fn is_identical(a: &Object, b: &Object) -> bool {
    std::ptr::eq(a.as_slice(), b.as_slice())
}

/// Whether a keyword says which values fit. A server may enforce a format, so those count.
fn constrains(keyword: &str) -> bool {
    matches!(keyword, "format" | "contentMediaType" | "contentEncoding")
        || holds(keyword).is_some_and(|holds| holds != Holds::Annotation)
}

#[derive(Clone, Default)]
struct Term {
    name: Option<Text>,
    parts: Conjunction,
}

struct Expansion<'a, 'b> {
    named: &'a mut Bundle<'b>,
    /// The named schemas that are being expanded. One that includes itself adds nothing.
    open: Vec<Text>,
    steps: usize,
}

impl Expansion<'_, '_> {
    fn terms(&mut self, schema: &Object, depth: usize) -> Option<Vec<Term>> {
        self.steps += 1;
        if depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        let is_own = |key: &Text| constrains(key) && !matches!(&**key, "allOf" | "anyOf" | "oneOf");
        let parts = Vec::from_iter(schema.keys().any(is_own).then(|| schema.clone()));
        let mut terms = vec![Term { name: None, parts }];
        if let Some((name, target)) = target(schema, self.named)
            && !self.open.contains(&name)
        {
            self.open.push(name.clone());
            let mut inner = self.terms(&target, depth + 1)?;
            self.open.pop();
            if let [only] = &mut inner[..] {
                only.name = Some(name);
            }
            terms = product(terms, inner)?;
        }
        for member in schema.items("allOf") {
            terms = product(terms, self.terms(&as_object(Some(member)), depth + 1)?)?;
        }
        for branches in ["oneOf", "anyOf"].map(|keyword| schema.items(keyword)) {
            let mut union = Vec::new();
            for branch in branches {
                union.extend(self.terms(&as_object(Some(branch)), depth + 1)?);
            }
            if !branches.is_empty() {
                terms = product(terms, union)?;
            }
        }
        Some(terms)
    }
}

fn product(left: Vec<Term>, right: Vec<Term>) -> Option<Vec<Term>> {
    if matches!(&left[..], [Term { name: None, parts }] if parts.is_empty()) {
        return Some(right);
    }
    if left.len().min(right.len()) > 1 && left.len() * right.len() > MAX_PRODUCT {
        return None;
    }
    let join = |a: &Term, b: &Term| {
        let more = b.parts.iter().filter(|part| !a.parts.iter().any(|it| is_identical(it, part)));
        // The name is the one that tells a union's branches apart.
        let (first, second) = if left.len() > 1 { (a, b) } else { (b, a) };
        let name = first.name.clone().or_else(|| second.name.clone());
        Term { name, parts: a.parts.iter().chain(more).cloned().collect() }
    };
    Some(left.iter().flat_map(|a| right.iter().map(move |b| join(a, b))).collect())
}
