//! The documents of a stream, with their markers and directives.

use super::Parser;
use crate::yaml::fault::{Result, refuse};
use crate::yaml::scan::OUTSIDE;
use crate::yaml::scan::bytes::{END, is_blank, is_space};
use crate::yaml::sink::Sink;

const BYTE_ORDER_MARK: char = '\u{feff}';

impl<'a, S: Sink> Parser<'a, S> {
    pub(super) fn documents(&mut self) -> Result {
        loop {
            self.cursor.skip_to_content();
            if self.cursor.column() == 0 && self.cursor.rest().starts_with(BYTE_ORDER_MARK) {
                self.cursor.enter_line(self.cursor.at + BYTE_ORDER_MARK.len_utf8());
            } else if self.cursor.take_marker("...") {
                if !self.cursor.skip_to_content() {
                    return refuse(self.cursor.at, "text follows the `...` that ends a document");
                }
            } else if self.cursor.peek() == END {
                return Ok(());
            } else {
                self.document()?;
            }
        }
    }

    fn document(&mut self) -> Result {
        (self.anchors, self.tag_prefixes) = Default::default();
        let has_directives = self.directives()?;
        if !self.cursor.take_marker("---") && has_directives {
            return refuse(
                self.cursor.at,
                "`---` must follow the directives, which start with `%`",
            );
        }
        self.cursor.skip_to_content();
        let start = self.cursor.at;
        self.root()?;
        self.sink.end_document(start)?;
        if self.cursor.indent == OUTSIDE { Ok(()) } else { self.misplaced_line() }
    }

    /// Returns whether there were any.
    fn directives(&mut self) -> Result<bool> {
        let (start, mut has_version) = (self.cursor.at, false);
        while self.cursor.peek() == b'%' && self.cursor.column() == 0 {
            let at = self.cursor.at;
            let is_sound = match self.word() {
                "%YAML" => !std::mem::replace(&mut has_version, true) && is_version_1(self.word()),
                "%TAG" => self.tag_directive(),
                "%" => false,
                // Other directives are reserved, and are to be ignored.
                _ => {
                    while !self.word().is_empty() {}
                    true
                }
            };
            if !is_sound || !self.cursor.skip_to_content() {
                return refuse(at, "a directive is malformed or repeated, or is not for YAML 1");
            }
        }
        Ok(self.cursor.at > start)
    }

    /// Returns whether it is well formed and its handle is new.
    fn tag_directive(&mut self) -> bool {
        if self.cursor.peek() != b'!' {
            return false;
        }
        let handle = self.tag_handle();
        let is_separated = is_blank(self.cursor.peek());
        self.cursor.skip_blanks();
        let prefix = self.cursor.take_while(|byte| !is_space(byte));
        is_separated && !prefix.is_empty() && self.tag_prefixes.insert(handle, prefix).is_none()
    }

    /// Reads up to the next white space, and passes the blanks there.
    fn word(&mut self) -> &'a str {
        let word = self.cursor.take_while(|byte| !is_space(byte));
        self.cursor.skip_blanks();
        word
    }
}

fn is_version_1(version: &str) -> bool {
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'));
    let (major, minor) = version.split_once('.').unwrap_or_default();
    number(major) == Some(1) && number(minor).is_some()
}
