//! JSON Pointers (RFC 6901).

use std::borrow::Cow;

use super::Json;

/// Appends one step to `pointer`.
pub fn push(pointer: &mut String, step: &str) {
    pointer.push('/');
    let mut done = 0;
    for (at, byte) in step.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&step[done..at]);
        pointer.push_str(if byte == b'~' { "~0" } else { "~1" });
        done = at + 1;
    }
    pointer.push_str(&step[done..]);
}

/// The pointer that takes `steps` from the root.
pub fn join<'a>(steps: impl IntoIterator<Item = &'a str>) -> String {
    let mut pointer = String::new();
    for step in steps {
        push(&mut pointer, step);
    }
    pointer
}

/// The unescaped steps of `pointer`.
pub fn steps(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|step| match step.contains('~') {
        true => step.replace("~1", "/").replace("~0", "~").into(),
        false => step.into(),
    })
}

/// The value that `pointer` names below `root`.
pub fn get<'a>(root: &'a Json, pointer: &str) -> Option<&'a Json> {
    if !pointer.is_empty() && !pointer.starts_with('/') {
        return None;
    }
    steps(pointer).try_fold(root, |value, step| child(value, &step))
}

/// The same for editing.
pub fn get_mut<'a>(root: &'a mut Json, pointer: &str) -> Option<&'a mut Json> {
    steps(pointer).try_fold(root, |value, step| match value {
        Json::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        other => other.as_object_mut()?.get_mut(&step),
    })
}

/// The member or item that one unescaped step names.
pub(crate) fn child<'a>(value: &'a Json, step: &str) -> Option<&'a Json> {
    match value {
        Json::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::parse;

    #[test]
    fn escaped_steps_lead_back_to_their_value() {
        let root = parse(br#"{"/a~1": [0, {"": true}]}"#).unwrap();
        let pointer = join(["/a~1", "1", ""]);
        assert_eq!(pointer, "/~1a~01/1/");
        assert_eq!(get(&root, &pointer), Some(&Json::Bool(true)));
        assert_eq!(get(&root, "/~1a~01/2"), None);
        assert_eq!(get(&root, "anchor"), None);
    }
}
