//! Schemas that are right by the letter, and refuse every call that their author had in mind.
//!
//! Afterwards a schema's own keywords say what was evidently meant. Only a tool's schema is
//! changed: the emended document keeps the literal meaning.

use toolvane_spec::json::{Json, Number, Object, Text};
use toolvane_spec::{CLOSED_OUT, object};

use super::keyword::has_type;
use super::{pattern, union};

/// The kinds of repair.
#[derive(Clone, Copy)]
pub(crate) enum Repair {
    ClosedAllOf,
    ClosedBase,
    RequiredNotListed,
    DiscriminatorOnBase,
    EnumOfAnotherType,
    EnumOnArray,
    EmptyEnum,
    PatternWithSlashes,
    IntOrString,
    FileAsObject,
}

impl Repair {
    pub const ALL: [Self; 10] = [
        Self::ClosedAllOf,
        Self::ClosedBase,
        Self::RequiredNotListed,
        Self::DiscriminatorOnBase,
        Self::EnumOfAnotherType,
        Self::EnumOnArray,
        Self::EmptyEnum,
        Self::PatternWithSlashes,
        Self::IntOrString,
        Self::FileAsObject,
    ];

    /// The code of its note, which is the same in every release.
    pub fn code(self) -> &'static str {
        match self {
            Self::ClosedAllOf => "closed-all-of",
            Self::ClosedBase => "closed-base",
            Self::RequiredNotListed => "required-not-listed",
            Self::DiscriminatorOnBase => "discriminator-on-base",
            Self::EnumOfAnotherType => "enum-of-another-type",
            Self::EnumOnArray => "enum-on-array",
            Self::EmptyEnum => "empty-enum",
            Self::PatternWithSlashes => "pattern-with-slashes",
            Self::IntOrString => "int-or-string",
            Self::FileAsObject => "file-as-object",
        }
    }
}

/// The repairs of one schema: each note's code, and its message.
pub(super) type Repairs = Object;

pub(super) fn follow(schema: &mut Object) -> Repairs {
    let mut repairs = Repairs::new();
    let (mut lists, mut closed, mut marked) = (false, false, false);
    for (key, value) in &*schema {
        match (key.as_str(), value) {
            ("enum" | "const", _) => lists = true,
            ("additionalProperties", Json::Bool(false)) | (CLOSED_OUT, _) => closed = true,
            ("pattern", Json::String(text)) => marked |= text.starts_with('/'),
            ("format", Json::String(name)) => {
                marked |= matches!(name.as_str(), "int-or-string" | "binary" | "file");
            }
            ("x-kubernetes-int-or-string", _) => marked = true,
            _ => {}
        }
    }
    if closed {
        reopen(schema, &mut repairs);
    }
    if marked {
        strip_slashes(schema, &mut repairs);
        int_or_string(schema, &mut repairs);
        file_as_string(schema, &mut repairs);
    }
    if lists {
        move_enum_to_items(schema, &mut repairs);
        retype_enum(schema, &mut repairs);
    }
    repairs
}

/// The note for properties that a closed member of an `allOf` would forbid.
pub(super) fn note_closed_all_of<'a>(repairs: &mut Repairs, names: impl Iterator<Item = &'a Text>) {
    let message = "allowed properties that one member of allOf declares and a closed one forbids";
    repairs.insert(Repair::ClosedAllOf.code(), format!("{message}: {}", listed(names)));
}

/// Adds `more` to the `properties` of `schema`.
pub(super) fn allow(schema: &mut Object, more: Object) {
    match schema.object_mut("properties") {
        Some(properties) => properties.extend(more),
        None => _ = schema.insert("properties", more),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a Text>) -> String {
    names.map(Text::as_str).collect::<Vec<_>>().join(", ")
}

fn reopen(schema: &mut Object, repairs: &mut Repairs) {
    if let Some(Json::Object(lost)) = schema.remove(CLOSED_OUT) {
        note_closed_all_of(repairs, lost.keys());
        allow(schema, lost);
    }
    if schema.get("additionalProperties") != Some(&Json::Bool(false)) {
        return;
    }
    let has_subtypes =
        schema.object("discriminator").is_some_and(|it| union::subtypes(it).next().is_some());
    if has_subtypes || has_branch_that_adds(schema) {
        schema.remove("additionalProperties");
        repairs.insert(
            Repair::ClosedBase.code(),
            "allowed the properties that a closed base's subtypes add",
        );
    } else if !schema.contains("patternProperties") && !schema.contains("allOf") {
        let is_listed =
            |name: &str| schema.object("properties").is_some_and(|it| it.contains(name));
        let required = schema.items("required").iter().filter_map(Json::as_str);
        let unlisted = required.filter(|name| !is_listed(name));
        let unlisted: Object = unlisted.map(|name| (name.into(), Object::new().into())).collect();
        if !unlisted.is_empty() {
            let message = "allowed properties that a closed object requires and does not list";
            repairs.insert(
                Repair::RequiredNotListed.code(),
                format!("{message}: {}", listed(unlisted.keys())),
            );
            allow(schema, unlisted);
        }
    }
}

/// Whether a branch of a union may declare a property that `schema` does not list.
fn has_branch_that_adds(schema: &Object) -> bool {
    let mut branches = schema.items("oneOf").iter().chain(schema.items("anyOf"));
    let Some(listed) = schema.object("properties") else { return branches.next().is_some() };
    branches.filter_map(Json::as_object).any(|branch| {
        let own = branch.object("properties");
        branch.contains("$ref")
            || own.is_some_and(|own| own.keys().any(|name| !listed.contains(name)))
    })
}

fn strip_slashes(schema: &mut Object, repairs: &mut Repairs) {
    let Some(written) = schema.string("pattern") else { return };
    let Some((source, flags)) = pattern::literal(written) else { return };
    let message = format!("read the pattern {written} as a JavaScript literal");
    match pattern::with_flags(source, flags) {
        Some(meant) => {
            schema.insert("pattern", meant);
            repairs.insert(Repair::PatternWithSlashes.code(), message);
        }
        None => {
            schema.remove("pattern");
            repairs.insert(
                Repair::PatternWithSlashes.code(),
                message + ", and dropped it for its flags",
            );
        }
    }
}

fn int_or_string(schema: &mut Object, repairs: &mut Repairs) {
    let is_marked = schema.string("format") == Some("int-or-string")
        || schema.flag("x-kubernetes-int-or-string");
    if !is_marked || !matches!(schema.string("type"), Some("string" | "integer" | "object")) {
        return;
    }
    schema.remove("type");
    if !["enum", "const", "oneOf", "anyOf"].iter().any(|key| schema.contains(key)) {
        let mut branch = |name: &str, keywords: &[&str]| {
            let mut branch = object! { "type" => name };
            branch
                .extend(keywords.iter().filter_map(|&key| Some((key.into(), schema.remove(key)?))));
            Json::from(branch)
        };
        let integer = branch("integer", &["minimum", "maximum"]);
        let string = branch("string", &["pattern", "minLength", "maxLength"]);
        schema.insert("oneOf", vec![integer, string]);
    }
    repairs.insert(Repair::IntOrString.code(), "allowed both an integer and a string");
}

/// Azure and springdoc give a file the type `object`, which no file can be passed as.
fn file_as_string(schema: &mut Object, repairs: &mut Repairs) {
    if matches!(schema.string("format"), Some("binary" | "file"))
        && schema.string("type") == Some("object")
        && !schema.contains("properties")
    {
        schema.insert("type", "string");
        repairs
            .insert(Repair::FileAsObject.code(), "read an object with a file's format as a file");
    }
}

fn move_enum_to_items(schema: &mut Object, repairs: &mut Repairs) {
    // Emending keeps only the types that an `enum` allows, so a nullable array is left with null.
    let is_nullable = schema.string("type") == Some("null") && schema.contains("items");
    let values = schema.items("enum");
    if schema.string("type") != Some("array") && !is_nullable
        || values.iter().any(|value| value.as_array().is_some())
        || values.iter().all(|value| *value == Json::Null)
    {
        return;
    }
    let values = Vec::from_iter(values.iter().filter(|it| **it != Json::Null).cloned());
    let mut items = schema.object("items").cloned().unwrap_or_default();
    if !["enum", "const", "$ref", "oneOf", "anyOf"].iter().any(|key| items.contains(key)) {
        items.insert("enum", values);
    }
    schema.remove("enum");
    if is_nullable {
        schema.remove("type");
        schema.remove("items");
        let array = object! { "type" => "array", "items" => items };
        schema.insert("oneOf", vec![array.into(), Json::from(object! { "type" => "null" })]);
    } else {
        schema.insert("items", items);
    }
    repairs.insert(Repair::EnumOnArray.code(), "applied an array's enum to its items");
}

fn retype_enum(schema: &mut Object, repairs: &mut Repairs) {
    let Some(Json::String(name)) = schema.get("type").cloned() else { return };
    if schema.get("enum").and_then(Json::as_array).is_some_and(<[_]>::is_empty) {
        schema.remove("enum");
        repairs.insert(Repair::EmptyEnum.code(), "dropped an enum that lists no value of the type");
    }
    let fits = |value: &Json| *value == Json::Null || has_type(value, &name);
    let values = || schema.items("enum").iter().chain(schema.get("const"));
    if values().all(fits) {
        return;
    }
    let message = if values().all(|value| fits(value) || converted(value, &name).is_some()) {
        let convert = |value: &mut Json| {
            if let Some(meant) = converted(value, &name) {
                *value = meant;
            }
        };
        for (key, value) in schema.iter_mut() {
            match (key.as_str(), value) {
                ("enum", Json::Array(values)) => values.iter_mut().for_each(convert),
                ("const" | "default", value) => convert(value),
                _ => {}
            }
        }
        format!("gave the listed values the type {name}")
    } else if values().any(|value| *value != Json::Null && fits(value)) {
        return;
    } else {
        schema.remove("type");
        format!("dropped the type {name}, which none of the listed values has")
    };
    repairs.insert(Repair::EnumOfAnotherType.code(), message);
}

/// The value of the type `name` that is spelt like `value`, if that has another type.
fn converted(value: &Json, name: &str) -> Option<Json> {
    let meant = match (value, name) {
        (Json::Number(_) | Json::Bool(_), "string") => value.to_string().into(),
        (Json::String(text), "integer" | "number") => Number::parse(text)?.into(),
        (Json::String(text), "boolean") => text.to_ascii_lowercase().parse::<bool>().ok()?.into(),
        _ => return None,
    };
    has_type(&meant, name).then_some(meant)
}
