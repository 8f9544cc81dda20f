//! Hidden arguments, which the caller supplies: their schema, and merging them with the model's.

use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{object, pointer};

use super::engine::{self, Field, Kind, Place, Shape};
use super::rules::JSON_SCHEMA;
use crate::schema::hide::{below, is_whole, slices};
use crate::schema::{Bundle, Path, opened};
use crate::{Error, Problem, Tool};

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

/// The self-contained schema of the hidden properties alone.
pub(super) fn hidden_schema(tool: &Tool, hidden: &[Path]) -> Result<Object, Error> {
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
pub(super) fn forbidden_arguments(arguments: &Json, hidden: &[Path]) -> Vec<Problem> {
    let is_given =
        |path: &&Path| path.iter().try_fold(arguments, |at, name| at.get(name)).is_some();
    let problem = |path: &Path| {
        let at = pointer::join(path.iter().map(String::as_str));
        Problem::new("hidden", at, "this is supplied for you, so leave it out".to_owned())
    };
    hidden.iter().filter(is_given).map(problem).collect()
}

/// Adds the hidden values to the model's. Objects are merged, and otherwise the hidden ones win.
pub(super) fn merge(model: &mut Json, hidden: Json) {
    match (model, hidden) {
        (Json::Object(model), Json::Object(hidden)) => {
            for (name, value) in hidden {
                match model.get_mut(&name) {
                    Some(given) => merge(given, value),
                    None => _ = model.insert(name, value),
                }
            }
        }
        (model, hidden) => *model = hidden,
    }
}
