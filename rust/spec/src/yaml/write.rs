//! A tree to block YAML that loaders of YAML 1.1 and 1.2 read alike.

use std::io::Write;

use crate::json::{Json, Object};

/// YAML allows no longer key without a `?` before it. An escape takes up to 6 characters.
const SIMPLE_KEY_BYTES: usize = 1024 / 6;

/// Appends `root` to `out` as one YAML document.
pub fn write(root: &Object, out: &mut Vec<u8>) {
    // At the very start, these would be taken for a comment in a JSON file.
    if root.keys().next().is_some_and(|key| key.starts_with("/*") || key.starts_with("//")) {
        out.extend(b"---\n");
    }
    match root.is_empty() {
        true => out.extend(b"{}\n"),
        false => members(root, 0, out),
    }
}

/// Writes a collection's entries, of which the first continues the current line.
fn members(object: &Object, indent: usize, out: &mut Vec<u8>) {
    for (index, (key, value)) in object.iter().enumerate() {
        pad(if index == 0 { 0 } else { indent }, out);
        if key.len() > SIMPLE_KEY_BYTES {
            out.extend(b"? ");
            line(key, out);
            out.push(b'\n');
            pad(indent, out);
        } else {
            line(key, out);
        }
        out.push(b':');
        if value.as_object().is_some_and(|it| !it.is_empty())
            || value.as_array().is_some_and(|it| !it.is_empty())
        {
            out.push(b'\n');
            pad(indent + 2, out);
        } else {
            out.push(b' ');
        }
        node(value, indent + 2, out);
    }
}

fn node(value: &Json, indent: usize, out: &mut Vec<u8>) {
    match value {
        Json::Object(object) if !object.is_empty() => return members(object, indent, out),
        Json::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                pad(if index == 0 { 0 } else { indent }, out);
                out.extend(b"- ");
                node(item, indent + 2, out);
            }
            return;
        }
        Json::String(text) if suits_a_block(text) => return block(text, indent, out),
        Json::String(text) => line(text, out),
        // YAML 1.1 takes most numbers with an exponent for strings.
        Json::Number(number) if number.as_str().contains(['e', 'E']) => {
            out.extend(b"!!float ");
            value.write(out);
        }
        _ => value.write(out),
    }
    out.push(b'\n');
}

fn pad(indent: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + indent, b' ');
}

/// Whether no version of YAML needs `character` escaped.
fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.strip_suffix('\n').unwrap_or(text).ends_with([' ', '\n'])
        && text.chars().all(|character| character == '\n' || is_printable(character))
}

fn block(text: &str, indent: usize, out: &mut Vec<u8>) {
    out.extend(if text.ends_with('\n') { "|\n" } else { "|-\n" }.bytes());
    for line in text.lines() {
        pad(if line.is_empty() { 0 } else { indent }, out);
        out.extend(line.bytes());
        out.push(b'\n');
    }
}

fn line(text: &str, out: &mut Vec<u8>) {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || "/$_(".contains(first))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        && text.chars().all(is_printable);
    if is_plain {
        return out.extend(text.bytes());
    }
    out.push(b'"');
    for character in text.chars() {
        // Writing to a vector cannot fail.
        _ = match character {
            '"' | '\\' => write!(out, "\\{character}"),
            '\n' => write!(out, "\\n"),
            _ if is_printable(character) => write!(out, "{character}"),
            _ => write!(out, "\\u{:04x}", u32::from(character)),
        };
    }
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::parse;
    use crate::object;

    fn yaml(root: &Object) -> String {
        let mut out = Vec::new();
        write(root, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_layout_is_the_usual_one() {
        let root = parse(br#"{"a":[{"b":"no","c":[]},[1e3]],"200":{"d":"x\n y\n"}}"#).unwrap();
        let expected =
            "a:\n  - b: \"no\"\n    c: []\n  - - !!float 1e3\n\"200\":\n  d: |\n    x\n     y\n";
        assert_eq!(yaml(root.as_object().unwrap()), expected);
    }

    #[test]
    fn a_first_key_like_a_comment_is_marked_as_yaml() {
        assert_eq!(yaml(&object! { "/*" => true }), "---\n/*: true\n");
        assert_eq!(yaml(&object! { "//a" => true }), "---\n//a: true\n");
    }

    #[test]
    fn any_text_comes_back_as_key_and_as_value() {
        let long = "k".repeat(2000);
        let pieces = [
            "", "a", " ", "\n", "\r", "\t", ":", "#", "-", "\"", "\\", "1", "<<", "é", "\u{85}",
            &long,
        ];
        for a in pieces {
            for (b, c) in pieces.iter().flat_map(|&b| pieces.map(|c| (b, c))) {
                let text = &*[a, b, c].concat();
                let root = object! { "z" => vec![text.into()], text => object! { text => text } };
                assert_eq!(
                    super::super::read(&yaml(&root)).unwrap().value,
                    root.into(),
                    "{text:?}"
                );
            }
        }
    }
}
