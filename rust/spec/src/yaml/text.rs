//! The text that the YAML parser is given.
//!
//! YAML allows neither DEL nor the C1 controls, but JSON does, and real specs have them where text
//! was once decoded wrongly. They pass the parser as Unicode's 32 noncharacters, which are set
//! aside for such use. Lines and columns stay as they were.

use std::borrow::Cow;

use granit_parser::{Parser, StrInput};

use crate::json::MAX_DEPTH;

const FIRST_PLACEHOLDER: u32 = 0xfdd0;
/// A line break in YAML 1.1, which the parser takes. That frees its placeholder for DEL.
const NEXT_LINE: u32 = 0x85;
const DELETE: u32 = 0x7f;

pub(crate) struct Prepared<'a>(Cow<'a, str>);

impl<'a> Prepared<'a> {
    pub fn new(text: &'a str) -> Self {
        // Both kinds of control start with one of these bytes, which most specs lack.
        let has_controls = [DELETE as u8, 0xc2].iter().any(|byte| text.as_bytes().contains(byte))
            && text.contains(|character| placeholder(character).is_some());
        Self(match has_controls && !may_hold_placeholders(text) {
            true => text.chars().map(|it| placeholder(it).unwrap_or(it)).collect(),
            false => text.into(),
        })
    }

    /// What the byte offsets of events refer to.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The events, without comments.
    pub fn events(&self) -> Parser<'_, StrInput<'_>> {
        // One more than our own limit, whose message is clearer.
        let options = granit_parser::options! {
            emit_comments: false,
            flow_nesting_limit: MAX_DEPTH + 1,
            block_nesting_limit: MAX_DEPTH + 1,
        };
        Parser::new_from_str_with_options(&self.0, options)
    }

    /// A scalar, or any other part of the text, with the characters that it had in the source.
    pub fn restore<'b>(&self, part: Cow<'b, str>) -> Cow<'b, str> {
        match self.0 {
            Cow::Borrowed(_) => part,
            Cow::Owned(_) => part.chars().map(|it| control(it).unwrap_or(it)).collect(),
        }
    }
}

fn placeholder(control: char) -> Option<char> {
    let code = match control.into() {
        NEXT_LINE => return None,
        DELETE => NEXT_LINE,
        code @ 0x80..0xa0 => code,
        _ => return None,
    };
    char::from_u32(FIRST_PLACEHOLDER + code - 0x80)
}

fn control(placeholder: char) -> Option<char> {
    let code =
        0x80 + u32::from(placeholder).checked_sub(FIRST_PLACEHOLDER).filter(|&at| at < 32)?;
    char::from_u32(if code == NEXT_LINE { DELETE } else { code })
}

/// Whether `text` has one of the noncharacters itself, as it is or as an escape.
fn may_hold_placeholders(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    text.contains(|character| control(character).is_some())
        || [r"\ufdd", r"\ufde", r"\u0000fdd", r"\u0000fde"].iter().any(|it| lower.contains(it))
}
