//! Arguments that the model neither sees nor gives: its half of a schema, the human's, their merge.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{object, pointer};

use super::engine::{self, Field, Kind, Place, Shape};
use super::rules::JSON_SCHEMA;
use super::unfold::opened;
use crate::schema::Bundle;
use crate::{Error, Problem, Tool};

/// How many unions and references within one another a property is looked for in.
const DEPTH: usize = 8;

/// The names that lead from a tool's arguments through objects to one of them.
pub type Path = Vec<String>;

/// One of a tool's arguments, or a property inside one.
pub struct Parameter {
    /// Its name in the object that holds it.
    pub name: String,
    /// Its own keywords. Its references are not resolved.
    pub schema: Object,
    /// Whether the object that holds it requires it.
    pub required: bool,
}

impl Tool {
    /// The properties of the object at `path`, in any of its alternatives.
    pub fn parameters(&self, path: &[String]) -> Result<Vec<Parameter>, Error> {
        let (root, mut source) = self.open_input(false);
        let mut schema = Some(Json::from(root));
        for name in path {
            schema = schema
                .and_then(|it| {
                    properties(&it, &mut source).into_iter().find(|field| field.name == **name)
                })
                .map(|field| field.schema);
        }
        let found = schema.map(|it| properties(&it, &mut source)).unwrap_or_default();
        let parameters = found.into_iter().map(|Field { name, schema, required }| Parameter {
            name: name.into(),
            schema: opened(schema, &mut source),
            required,
        });
        let parameters = parameters.collect();
        source.close().map(|()| parameters)
    }
}

/// A property that several alternatives list has any of their schemas.
fn properties(schema: &Json, source: &mut Bundle) -> Vec<Field> {
    let shape = Shape::read(schema, source);
    let records = shape.alternatives().iter().filter(|it| matches!(it.kind, Kind::Record));
    let (mut schemas, mut demands) = (Object::new(), foldhash::HashMap::<Text, usize>::default());
    for field in records.flat_map(|record| engine::fields(&record.keywords)) {
        *demands.entry(field.name.clone()).or_default() += usize::from(field.required);
        let joined = match schemas.get(&field.name) {
            Some(other) if *other != field.schema => {
                object! { "anyOf" => vec![other.clone(), field.schema] }.into()
            }
            _ => field.schema,
        };
        schemas.insert(field.name, joined);
    }
    let always = |name: &Text| demands[name] == shape.alternatives().len();
    schemas
        .into_iter()
        .map(|(name, schema)| Field { required: always(&name), name, schema })
        .collect()
}

/// The paths below `name`. An empty one among them hides all of it.
fn below<'a>(paths: &[&'a [String]], name: &str) -> Vec<&'a [String]> {
    let split = paths.iter().filter_map(|path| path.split_first());
    split.filter(|(first, _)| *first == name).map(|(_, rest)| rest).collect()
}

fn is_whole(paths: &[&[String]]) -> bool {
    paths.iter().any(|path| path.is_empty())
}

fn slices(paths: &[Path]) -> Vec<&[String]> {
    paths.iter().map(Vec::as_slice).collect()
}

/// `root` without the hidden properties.
pub(crate) fn model_half(root: Object, hidden: &[Path], source: &mut Bundle) -> Object {
    if hidden.is_empty() { root } else { without(root.into(), &slices(hidden), source, DEPTH) }
}

fn without(schema: Json, paths: &[&[String]], source: &mut Bundle, depth: usize) -> Object {
    let mut schema = opened(schema, source);
    if depth > 0 && schema.contains("$ref") {
        return without(schema.into(), paths, source, depth - 1);
    }
    let mut excused: Vec<Json> = Vec::new();
    if let Some(properties) = schema.object_mut("properties") {
        properties.retain(|name, property| {
            let paths = below(paths, name);
            if paths.is_empty() || is_whole(&paths) {
                return paths.is_empty();
            }
            let had_demands = !opened(property.clone(), source).items("required").is_empty();
            let rest = without(property.clone(), &paths, source, DEPTH);
            let is_spent = rest.object("properties").is_some_and(Object::is_empty)
                && rest.get("additionalProperties") == Some(&Json::Bool(false));
            // The merge makes the object, so the model need not if it has nothing to put in it.
            if is_spent || had_demands && rest.items("required").is_empty() {
                excused.push(name.clone().into());
            }
            *property = rest.into();
            !is_spent
        });
    }
    if let Some(Json::Array(required)) = schema.get_mut("required") {
        let is_hidden = |name: &Json| name.as_str().is_some_and(|it| is_whole(&below(paths, it)));
        required.retain(|name| !is_hidden(name) && !excused.contains(name));
        if required.is_empty() {
            schema.remove("required");
        }
    }
    // Examples would show what is hidden, and branches may have differed only by it.
    schema.retain(|keyword, _| !matches!(&**keyword, "examples" | "default" | "minProperties"));
    if !schema.contains("anyOf") {
        schema.rename("oneOf", "anyOf");
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        if let (1.., Some(Json::Array(members))) = (depth, schema.get_mut(keyword)) {
            for member in members {
                *member = without(std::mem::take(member), paths, source, depth - 1).into();
            }
        }
    }
    schema
}

/// The self-contained schema of the hidden properties alone.
pub(super) fn human_half(tool: &Tool, hidden: &[Path]) -> Result<Object, Error> {
    let (root, mut source) = tool.open_input(false);
    let half = only(&root.into(), &slices(hidden), &mut source);
    let place = Place { pointer: "", grouped: false };
    let rendering = engine::render(&half, &mut source, JSON_SCHEMA, usize::MAX, place);
    source.close().map(|()| rendering.schema)
}

fn only(schema: &Json, paths: &[&[String]], source: &mut Bundle) -> Object {
    let (mut kept, mut demanded) = (Object::new(), Vec::new());
    for Field { name, schema: mut property, mut required } in properties(schema, source) {
        let paths = below(paths, &name);
        if paths.is_empty() {
            continue;
        }
        if !is_whole(&paths) {
            let part = only(&property, &paths, source);
            required &= part.contains("required");
            property = part.into();
        }
        demanded.extend(required.then(|| Json::from(name.clone())));
        kept.insert(name, property);
    }
    let mut half = object! { "type" => "object", "properties" => kept };
    if !demanded.is_empty() {
        half.insert("required", demanded);
    }
    half.insert("additionalProperties", false);
    half
}

/// A problem for each hidden argument that the model gave all the same.
pub(super) fn trespasses(arguments: &Json, hidden: &[Path]) -> Vec<Problem> {
    let is_given =
        |path: &&Path| path.iter().try_fold(arguments, |at, name| at.get(name)).is_some();
    let problem = |path: &Path| {
        let at = pointer::join(path.iter().map(String::as_str));
        Problem::new("hidden", at, "this is supplied for you, so leave it out".to_owned())
    };
    hidden.iter().filter(is_given).map(problem).collect()
}

/// Adds the human's values to the model's. Objects are joined, and otherwise the human's win.
pub(super) fn merge(model: &mut Json, human: Json) {
    match (model, human) {
        (Json::Object(model), Json::Object(human)) => {
            for (name, value) in human {
                match model.get_mut(&name) {
                    Some(given) => merge(given, value),
                    None => _ = model.insert(name, value),
                }
            }
        }
        (model, human) => *model = human,
    }
}
