//! One level of any schema, reduced to a single kind of value or a flat union of such.
//!
//! References are followed, `allOf` is merged, and what stands beside a union moves into its
//! branches. Where an exact merge does not exist, the shape accepts more than the schema. A schema
//! without a type is taken to mean the type that its keywords speak of.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use crate::schema::{Bundle, Holds, TYPES, has_type, holds};

/// How many schemas one shape may be read from. Unions of unions multiply.
const MAX_STEPS: usize = 4096;
const DEPTH: usize = 48;

#[derive(Clone)]
pub(in crate::dialect) struct Shape {
    pub kind: Kind,
    pub nullable: bool,
    /// What it says itself. Subschemas are still unread.
    pub keywords: Object,
    /// Annotations from around it, which win over its own.
    pub remarks: Object,
    /// The reference to a named schema that has just this kind and these keywords.
    pub name: Option<Text>,
}

#[derive(Clone)]
pub(in crate::dialect) enum Kind {
    Any,
    /// No value, or only null if it is nullable.
    Nothing,
    Scalar(&'static str),
    List,
    Record,
    /// At least two branches, each a scalar, a list or a record, and none nullable.
    Union(Vec<Shape>),
}

impl Shape {
    pub fn read(schema: &Json, source: &mut Bundle) -> Shape {
        Reader { source, path: Vec::new(), steps_left: MAX_STEPS }.read(schema, DEPTH)
    }

    pub fn new(kind: Kind, keywords: Object) -> Shape {
        Shape { kind, nullable: false, keywords, remarks: Object::new(), name: None }
    }

    /// Its branches, or itself.
    pub fn alternatives(&self) -> &[Shape] {
        match &self.kind {
            Kind::Union(branches) => branches,
            _ => std::slice::from_ref(self),
        }
    }

    /// The JSON type of all its values other than null, if they share one.
    pub fn type_name(&self) -> Option<&'static str> {
        match &self.kind {
            Kind::Any | Kind::Nothing => None,
            Kind::Scalar(name) => Some(name),
            Kind::List => Some("array"),
            Kind::Record => Some("object"),
            Kind::Union(branches) => {
                let first = branches.first()?.type_name();
                first.filter(|_| branches.iter().all(|branch| branch.type_name() == first))
            }
        }
    }

    pub fn annotation(&self, keyword: &str) -> Option<&Json> {
        self.remarks.get(keyword).or_else(|| self.keywords.get(keyword))
    }

    fn remarked(mut self, around: &Object) -> Shape {
        self.remarks.extend(around.iter().filter(|(key, _)| is_plain_annotation(key)).cloned());
        self
    }
}

/// `format` and its like are annotations too, but they belong to a type.
pub(super) fn is_plain_annotation(keyword: &str) -> bool {
    holds(keyword) == Some(Holds::Annotation)
        && keyword != "format"
        && !keyword.starts_with("content")
}

struct Reader<'a, 'b> {
    source: &'a mut Bundle<'b>,
    /// The references that already apply to this value.
    path: Vec<Text>,
    steps_left: usize,
}

/// The conjunction of several schemas.
#[derive(Default)]
struct Sum {
    keywords: Object,
    unions: Vec<Vec<Json>>,
    /// The properties of each member that allows no others.
    closed: Vec<Object>,
}

impl Reader<'_, '_> {
    fn read(&mut self, schema: &Json, depth: usize) -> Shape {
        let Some(schema) = schema.as_object().filter(|_| depth > 0 && self.steps_left > 0) else {
            let kind = if *schema == Json::Bool(false) { Kind::Nothing } else { Kind::Any };
            return Shape::new(kind, Object::new());
        };
        self.steps_left -= 1;
        if !schema.keys().any(|key| matches!(&**key, "$ref" | "allOf" | "anyOf" | "oneOf")) {
            return typed(schema.clone());
        }
        let mark = self.path.len();
        let shape = match schema.get("$ref") {
            Some(Json::String(to))
                if schema.keys().all(|key| key == "$ref" || is_plain_annotation(key)) =>
            {
                let target = self.follow(to).unwrap_or(Json::Bool(true));
                let mut shape = self.read(&target, depth - 1).remarked(schema);
                shape.name.get_or_insert_with(|| to.clone());
                shape
            }
            _ => {
                let mut sum = Sum::default();
                self.gather(schema, &mut sum, depth);
                self.distribute(sum, depth - 1)
            }
        };
        self.path.truncate(mark);
        shape
    }

    /// The target of a reference, unless it applies already.
    fn follow(&mut self, reference: &Text) -> Option<Json> {
        if self.path.contains(reference) {
            return None;
        }
        self.path.push(reference.clone());
        Some(self.source.named(reference)?.1)
    }

    fn gather(&mut self, schema: &Object, sum: &mut Sum, depth: usize) {
        let mut members = Vec::new();
        for (keyword, value) in schema {
            match (keyword.as_str(), value) {
                ("$ref", Json::String(to)) => members.extend(self.follow(to)),
                ("allOf", Json::Array(list)) => members.extend_from_slice(list),
                ("anyOf" | "oneOf", Json::Array(list)) => sum.unions.push(list.clone()),
                _ => merge(&mut sum.keywords, keyword, value),
            }
        }
        if schema.get("additionalProperties") == Some(&Json::Bool(false))
            && !schema.contains("patternProperties")
        {
            sum.closed.push(schema.object("properties").cloned().unwrap_or_default());
        }
        if members.contains(&Json::Bool(false)) {
            sum.keywords.insert("not", Object::new());
        }
        for member in members.iter().filter_map(Json::as_object) {
            if depth > 0 && self.steps_left > 0 {
                self.steps_left -= 1;
                self.gather(member, sum, depth - 1);
            }
        }
    }

    fn distribute(&mut self, sum: Sum, depth: usize) -> Shape {
        let Sum { mut keywords, mut unions, closed } = sum;
        let is_allowed = |name: &str| closed.iter().all(|listed| listed.contains(name));
        if !closed.is_empty() {
            keywords.insert("additionalProperties", false);
            keywords
                .object_mut("properties")
                .into_iter()
                .for_each(|all| all.retain(|name, _| is_allowed(name)));
            if !keywords.items("required").iter().filter_map(Json::as_str).all(is_allowed) {
                keywords.insert("not", Object::new());
            }
        }
        // A subtype inherits its base's list of subtypes, and is one of them already.
        let applies = |branch: &Json| {
            branch
                .get("$ref")
                .and_then(Json::as_str)
                .is_some_and(|to| self.path.iter().any(|it| it == to))
        };
        unions.retain(|branches| !branches.iter().any(applies));
        // "One of these is required" is better as a description than as a copy for each.
        for conditions in unions.extract_if(.., |branches| branches.iter().all(is_condition)) {
            keywords.insert("anyOf", conditions);
        }
        if unions.is_empty() {
            return typed(keywords);
        }
        let branches = unions.remove(0);
        let mut base: Object =
            keywords.iter().filter(|(key, _)| !is_plain_annotation(key)).cloned().collect();
        if !unions.is_empty() {
            let rest = unions.into_iter().map(|it| object! { "anyOf" => it }.into());
            base.insert("allOf", rest.collect::<Vec<Json>>());
        }
        let shapes = branches.into_iter().map(|branch| {
            // Reading a branch alone keeps its name, by which it can be shared.
            if base.keys().all(|key| key == "type") {
                let alone = self.read(&branch, depth);
                let type_name = alone.type_name().filter(|_| !alone.nullable);
                if base.is_empty() || type_name.is_some() && type_name == base.string("type") {
                    return alone;
                }
            }
            self.read(&object! { "allOf" => vec![branch, base.clone().into()] }.into(), depth)
        });
        union(shapes.collect()).remarked(&keywords)
    }
}

fn is_condition(branch: &Json) -> bool {
    let is_said = |key: &Text| matches!(&**key, "required" | "not") || is_plain_annotation(key);
    branch.as_object().is_some_and(|it| it.contains("required") && it.keys().all(is_said))
}

/// Adds one keyword to a conjunction. Of two that cannot be joined, the first stays.
fn merge(sum: &mut Object, keyword: &Text, value: &Json) {
    let Some(known) = sum.get_mut(keyword) else {
        sum.insert(keyword.clone(), value.clone());
        return;
    };
    let both = |first: &Json, second: &Json| match first == second {
        true => first.clone(),
        false => object! { "allOf" => vec![first.clone(), second.clone()] }.into(),
    };
    match (keyword.as_str(), known, value) {
        ("properties", Json::Object(known), Json::Object(more)) => {
            for (name, schema) in more {
                let joined = known.get(name).map_or_else(|| schema.clone(), |it| both(it, schema));
                known.insert(name.clone(), joined);
            }
        }
        ("required", Json::Array(known), Json::Array(more)) => known.extend_from_slice(more),
        ("items" | "additionalProperties", known, _) if *known != Json::Bool(false) => {
            *known = both(known, value);
        }
        ("type", known, _) => {
            let (first, second) = (type_names(known), type_names(value));
            let allows = |names: &[&str], name| {
                names.contains(&name) || name == "integer" && names.contains(&"number")
            };
            let common = TYPES.into_iter().filter(|&name| {
                (first.contains(&name) || second.contains(&name))
                    && allows(&first, name)
                    && allows(&second, name)
            });
            *known = common.map(Json::from).collect::<Vec<_>>().into();
        }
        _ => {}
    }
}

fn type_names(written: &Json) -> Vec<&'static str> {
    let names = written.as_array().unwrap_or(std::slice::from_ref(written));
    names
        .iter()
        .filter_map(|name| TYPES.into_iter().find(|&it| name.as_str() == Some(it)))
        .collect()
}

/// The shape of a schema that composes no others.
fn typed(mut keywords: Object) -> Shape {
    if let Some(only) = keywords.remove("const") {
        keywords.insert("enum", vec![only]);
    }
    if keywords.object("not").is_some_and(Object::is_empty) {
        return Shape::new(Kind::Nothing, Object::new());
    }
    let Some(names) = keywords.get("type").map(type_names).or_else(|| implied(&keywords)) else {
        return Shape::new(Kind::Any, keywords);
    };
    if let [name] = names[..] {
        return of_type(name, keywords);
    }
    let listed = keywords.get("enum").and_then(Json::as_array);
    let is_possible =
        |name: &&str| listed.is_none_or(|all| all.iter().any(|it| has_type(it, name)));
    let own: Object =
        keywords.iter().filter(|(key, _)| !is_plain_annotation(key)).cloned().collect();
    let branches = names.into_iter().filter(is_possible).map(|name| of_type(name, own.clone()));
    union(branches.collect()).remarked(&keywords)
}

fn implied(keywords: &Object) -> Option<Vec<&'static str>> {
    if let Some(Json::Array(values)) = keywords.get("enum") {
        let is_listed = |name: &&str| values.iter().any(|value| value.type_name() == *name);
        return Some(TYPES.into_iter().filter(is_listed).collect());
    }
    let has = |any: &[&str]| any.iter().any(|keyword| keywords.contains(keyword));
    let name = if has(&["properties", "additionalProperties", "patternProperties"]) {
        "object"
    } else if has(&["items", "prefixItems"]) {
        "array"
    } else if has(&["required"]) {
        "object"
    } else {
        return None;
    };
    Some(vec![name])
}

fn of_type(name: &'static str, mut keywords: Object) -> Shape {
    let listed = keywords.items("enum");
    if !listed.iter().all(|value| has_type(value, name)) {
        let own: Vec<Json> = listed.iter().filter(|it| has_type(it, name)).cloned().collect();
        // A list with no value of the type is the author's mistake, and is shown in the
        // description.
        if !own.is_empty() {
            keywords.insert("enum", own);
        }
    }
    match name {
        "null" => Shape { nullable: true, ..Shape::new(Kind::Nothing, keywords) },
        "object" => Shape::new(Kind::Record, keywords),
        "array" => Shape::new(Kind::List, keywords),
        _ => Shape::new(Kind::Scalar(name), keywords),
    }
}

fn union(mut shapes: Vec<Shape>) -> Shape {
    let nullable = shapes.iter().any(|shape| shape.nullable);
    shapes.retain(|shape| !matches!(shape.kind, Kind::Nothing));
    let kind = match shapes.len() {
        0 => Kind::Nothing,
        1 => return Shape { nullable, ..shapes.remove(0) },
        _ if shapes.iter().any(|shape| matches!(shape.kind, Kind::Any)) => Kind::Any,
        _ => {
            let flat = shapes.into_iter().flat_map(|shape| match shape.kind {
                Kind::Union(branches) => branches,
                _ => vec![Shape { nullable: false, ..shape }],
            });
            Kind::Union(flat.collect())
        }
    };
    Shape { nullable, ..Shape::new(kind, Object::new()) }
}
