//! Removes hidden arguments from an input schema.

use toolvane_spec::json::{Json, Object};

use super::{Bundle, opened};

/// How many unions and references within one another a property is looked for in.
const DEPTH: usize = 8;

/// The names that lead from a tool's arguments through objects to one of them.
pub type Path = Vec<String>;

/// The paths below `name`. An empty one among them hides all of it.
pub(crate) fn below<'a>(paths: &[&'a [String]], name: &str) -> Vec<&'a [String]> {
    let split = paths.iter().filter_map(|path| path.split_first());
    split.filter(|(first, _)| *first == name).map(|(_, rest)| rest).collect()
}

pub(crate) fn is_whole(paths: &[&[String]]) -> bool {
    paths.iter().any(|path| path.is_empty())
}

pub(crate) fn slices(paths: &[Path]) -> Vec<&[String]> {
    paths.iter().map(Vec::as_slice).collect()
}

/// `root` without the hidden properties.
pub(crate) fn without_hidden(root: Object, hidden: &[Path], source: &mut Bundle) -> Object {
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
