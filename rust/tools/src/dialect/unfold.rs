//! The part of a tool's schema that a pointer names.
//!
//! A pointer follows the arguments, not the keywords: `/body/tags/*/name`. Steps in parentheses
//! name what has no name. A JSON Pointer into the input schema is understood too.

use toolvane_spec::json::{Json, Object};
use toolvane_spec::{object, pointer};

use super::engine::{self, Kind, Place, Shape};
use super::rules::JSON_SCHEMA;
use crate::schema::{Bundle, distinct, holds_schemas, opened};
use crate::{Error, Tool, ToolKind};

/// What pointers into the output schema start with.
pub(crate) const OUTPUT: &str = "/(output)";

impl Tool {
    /// The self-contained schema at `pointer`, folded in its turn if it takes over `budget` bytes.
    ///
    /// Its first level is always given, so following pointers reaches everything.
    pub fn unfold(&self, pointer: &str, budget: usize) -> Result<Object, Error> {
        let missing =
            |why: &str| Error::Usage(format!("{} has nothing at {pointer:?}: {why}", self.id()));
        let ((root, mut source), path) = match pointer.strip_prefix(OUTPUT) {
            Some(path) => {
                (self.open_output().ok_or_else(|| missing("it has no output schema"))?, path)
            }
            None => (self.open_input(false), pointer.trim_start_matches('#')),
        };
        if !path.is_empty() && !path.starts_with('/') {
            return Err(missing("a pointer starts with /"));
        }
        let root = Json::from(root);
        let found = pointer::steps(path)
            .try_fold(root.clone(), |schema, step| follow(&schema, &step, &mut source).ok_or(step));
        let part = found.or_else(|step| by_keywords(&root, path, &mut source).ok_or(step));
        let rendering = part.map(|part| {
            let place =
                Place { pointer, grouped: pointer.is_empty() && self.kind() == ToolKind::Http };
            engine::render(&opened(part, &mut source), &mut source, JSON_SCHEMA, budget, place)
        });
        source.close()?;
        Ok(rendering.map_err(|step| missing(&format!("there is no {step:?}")))?.schema)
    }
}

fn follow(schema: &Json, step: &str, source: &mut Bundle) -> Option<Json> {
    let shape = Shape::read(schema, source);
    let parts = shape.alternatives().iter().filter_map(|branch| member(branch, step));
    let mut found = distinct(&Vec::from_iter(parts));
    match found.len() {
        0 => unnamed(&shape, step.strip_prefix('(')?.strip_suffix(')')?),
        1 => found.pop(),
        _ => Some(object! { "anyOf" => found }.into()),
    }
}

fn member(shape: &Shape, step: &str) -> Option<Json> {
    match shape.kind {
        Kind::List if step == "*" || step.parse::<usize>().is_ok() => {
            Some(engine::item(&shape.keywords))
        }
        Kind::Record => {
            let field =
                engine::fields(&shape.keywords).into_iter().find(|field| field.name == step);
            field
                .map(|field| field.schema)
                .or_else(|| engine::others(&shape.keywords).filter(|_| step == "*"))
        }
        _ => None,
    }
}

/// A branch by its number, the optional fields from a number on, or a keyword.
fn unnamed(shape: &Shape, step: &str) -> Option<Json> {
    if let Ok(at) = step.parse::<usize>() {
        let branch = shape.alternatives().get(at)?;
        let mut schema = branch.keywords.clone();
        schema.extend(branch.remarks.clone());
        schema.insert("type", branch.type_name()?);
        return Some(schema.into());
    }
    if let (Some(start), Kind::Record) = (step.strip_suffix(".."), &shape.kind) {
        let optional = engine::fields(&shape.keywords).into_iter().filter(|field| !field.required);
        let rest: Object =
            optional.skip(start.parse().ok()?).map(|it| (it.name, it.schema)).collect();
        let mut schema = object! { "type" => "object", "properties" => rest };
        schema
            .extend(engine::others(&shape.keywords).map(|it| ("additionalProperties".into(), it)));
        return Some(schema.into());
    }
    let value = shape.keywords.get(step).filter(|_| holds_schemas(step))?;
    Some(if step == "contentSchema" {
        value.clone()
    } else {
        object! { step => value.clone() }.into()
    })
}

/// Reads `path` as a JSON Pointer to a subschema, looking through references.
fn by_keywords(root: &Json, path: &str, source: &mut Bundle) -> Option<Json> {
    let mut steps = pointer::steps(path);
    let mut schema = root.clone();
    while let Some(keyword) = steps.next() {
        if keyword == "$defs" {
            schema = source.named(&format!("#{}", pointer::join(["$defs", &steps.next()?])))?.1;
            continue;
        }
        let holder = opened(schema, source);
        schema = match holder.get(&keyword).filter(|_| holds_schemas(&keyword))? {
            Json::Array(list) => list.get(steps.next()?.parse::<usize>().ok()?)?,
            named
                if matches!(&*keyword, "properties" | "patternProperties" | "dependentSchemas") =>
            {
                named.get(&steps.next()?)?
            }
            one => one,
        }
        .clone();
    }
    Some(schema)
}
