//! Characters that a model reads and a person does not see, with which a spec can smuggle in
//! instructions: Unicode tags, bidi controls, variation selectors and zero-width characters.
//!
//! What scripts and emoji need stays, but never in a run, which could spell a message.

use std::borrow::Cow;
use std::sync::Arc;

use toolvane_spec::json::{Json, Object};

use crate::{Error, Memo, Schemas};

const BLACK_FLAG: char = '\u{1F3F4}';

/// The tags after a black flag that make it England's, Scotland's or Wales's. No others are drawn.
const FLAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// Unicode's `Default_Ignorable_Code_Point`, and the interlinear annotation marks.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}'
        | '\u{FFF0}'..='\u{FFFB}' | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}'
        | '\u{E0000}'..='\u{E0FFF}')
}

pub(crate) fn has_invisible(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_invisible)
}

/// Whether the invisible `c` shapes the text `before` it, or makes a keycap with what is `after`.
fn is_needed(c: char, before: &str, after: &str) -> bool {
    let Some(last) = before.chars().next_back() else { return false };
    let is_base = !last.is_ascii() && !is_invisible(last);
    match c {
        '\u{FE0E}' | '\u{FE0F}' if last.is_ascii_graphic() => after.starts_with('\u{20E3}'),
        '\u{FE0E}' | '\u{FE0F}' => is_base && !last.is_alphabetic(),
        '\u{200D}' => is_base || last == '\u{FE0F}',
        '\u{200C}' | '\u{200E}' | '\u{200F}' | '\u{61C}' | '\u{180B}'..='\u{180F}' => is_base,
        _ => false,
    }
}

/// `text` without the invisible characters that its visible ones do not need.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !has_invisible(text) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if !is_invisible(c) || is_needed(c, &kept, rest) {
            kept.push(c);
        }
        if c == BLACK_FLAG
            && let Some(tags) = FLAGS.iter().find(|tags| rest.starts_with(**tags))
        {
            kept.push_str(tags);
            rest = &rest[tags.len()..];
        }
    }
    kept.into()
}

/// [`visible`], in place.
pub fn make_visible(text: &mut String) {
    if has_invisible(text) {
        *text = visible(text).into_owned();
    }
}

/// `object` with every key and string made [`visible`]. What needs no change stays shared.
pub(crate) fn visible_object(object: &Object) -> Object {
    if !object_hides(object) {
        return object.clone();
    }
    let member = |key: &str, value: &Json| match value {
        Json::String(pattern) if key == "pattern" => escaped(pattern).as_str().into(),
        _ => visible_json(value),
    };
    object.iter().map(|(key, value)| ((&*visible(key)).into(), member(key, value))).collect()
}

fn visible_json(value: &Json) -> Json {
    match value {
        Json::String(text) if has_invisible(text) => (&*visible(text)).into(),
        Json::Array(items) => Json::Array(items.iter().map(visible_json).collect()),
        Json::Object(object) => visible_object(object).into(),
        _ => value.clone(),
    }
}

pub(crate) fn object_hides(object: &Object) -> bool {
    !object.summary().is_ascii
        && object.iter().any(|(key, value)| has_invisible(key) || hides(value))
}

fn hides(value: &Json) -> bool {
    match value {
        Json::String(text) => has_invisible(text),
        Json::Array(items) => items.iter().any(hides),
        Json::Object(object) => object_hides(object),
        _ => false,
    }
}

/// A regular expression would mean something else without them, so they are escaped.
fn escaped(pattern: &str) -> String {
    let spelt = |c: char| match u32::from(c) {
        _ if !is_invisible(c) => c.to_string(),
        code @ ..=0xFFFF => format!("\\u{code:04X}"),
        code => format!("\\u{{{code:X}}}"),
    };
    pattern.chars().map(spelt).collect()
}

/// Named schemas, each made visible as it is loaded.
pub(crate) struct VisibleSchemas(pub Arc<dyn Schemas>);

impl Schemas for VisibleSchemas {
    fn get(&self, name: &str) -> Result<Option<Json>, Error> {
        Ok(self.0.get(name)?.as_ref().map(visible_json))
    }

    fn memo(&self) -> Option<&Memo> {
        self.0.memo()
    }
}
