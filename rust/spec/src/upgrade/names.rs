//! Components other than schemas get names that 3.1 allows. Older versions allow any.

use foldhash::HashMap;

use crate::json::{Json, Object, Text};
use crate::walk::Path;
use crate::{Code, Note, Version, operations, pointer, refs};

/// The extension in which a renamed security scheme keeps the name that its author gave it.
const OLD_NAME: &str = "x-toolvane-name";

pub(crate) fn sanitize(root: &mut Object, version: Version, notes: &mut Vec<Note>) {
    let illegal = |(section, map): &(Text, Json)| {
        let is_illegal = map.as_object()?.keys().any(|name| !refs::is_legal_name(name));
        (is_illegal && section != "schemas" && !section.starts_with("x-")).then(|| section.clone())
    };
    let sections =
        Vec::from_iter(root.object("components").into_iter().flatten().filter_map(illegal));
    for section in sections {
        let Some(map) = root.object_mut("components").and_then(|it| it.object_mut(&section)) else {
            continue;
        };
        let renamed = rename_members(map, section == "securitySchemes");
        let prefix = match (version, &*section) {
            (Version::V2_0, "securitySchemes") => "/securityDefinitions".into(),
            (Version::V2_0, "requestBodies") => "/parameters".into(),
            (Version::V2_0, _) => pointer::join([&*section]),
            _ => pointer::join(["components", &section]),
        };
        for (old, new) in &renamed {
            let at = Path::Key(&Path::Pointer(&prefix), old).pointer();
            notes.push(Note::new(Code::ComponentRenamed, at, new));
        }
        if section == "securitySchemes" {
            rename_requirements(root, &renamed);
        }
    }
}

fn rename_members(map: &mut Object, keeps_old_name: bool) -> HashMap<Text, Text> {
    let (before, mut renamed) = (std::mem::take(map), HashMap::default());
    let stems = refs::Stems::among(before.keys().map(Text::as_str));
    let mut clashes = HashMap::<String, usize>::default();
    for (mut name, mut value) in before.clone() {
        if !refs::is_legal_name(&name) {
            let stem = stems.of(&name);
            let count = clashes.entry(stem.clone()).or_default();
            let new =
                refs::first_free(&stem, count, |it| !before.contains(it) && !map.contains(it));
            if keeps_old_name && let Some(scheme) = value.as_object_mut() {
                scheme.insert(OLD_NAME, name.clone());
            }
            renamed.insert(std::mem::replace(&mut name, new.as_str().into()), new.into());
        }
        map.insert(name, value);
    }
    renamed
}

/// Renames the schemes that the root or an operation requires, and those in all that it holds.
fn rename_requirements(holder: &mut Object, renamed: &HashMap<Text, Text>) {
    let requirements =
        holder.get_mut("security").and_then(Json::as_array_mut).into_iter().flatten();
    for requirement in requirements.filter_map(Json::as_object_mut) {
        let rename = |(name, scopes)| (renamed.get(&name).cloned().unwrap_or(name), scopes);
        *requirement = std::mem::take(requirement).into_iter().map(rename).collect();
    }
    let at = &Path::Pointer("");
    let items = |items: &mut Object, _: &Path| {
        operations::objects(items, at, |item, at| {
            operations::each(item, at, |operation, _| rename_requirements(operation, renamed));
        });
    };
    for (key, value) in holder.iter_mut() {
        match (&**key, value) {
            ("paths" | operations::MORE_PATHS | "webhooks" | "pathItems", Json::Object(map)) => {
                items(map, at)
            }
            ("callbacks", Json::Object(callbacks)) => operations::objects(callbacks, at, items),
            ("components", Json::Object(components)) => rename_requirements(components, renamed),
            _ => {}
        }
    }
}
