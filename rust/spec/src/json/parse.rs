//! JSON text to a tree.

use super::diagnose::{MAX_DEPTH, SyntaxError, first_fault};
use super::object_cache::{Key, ObjectCache};
use super::scan::{Malformed, Scanner};
use super::{Json, Object, Observations, Parsed, Summary, Syntax, Text};

/// Parses UTF-8 JSON. Of two members with one key, the later value is kept.
pub fn parse(text: &[u8]) -> Result<Json, SyntaxError> {
    read(str::from_utf8(text).map_err(|_| refusal(text))?).map(|parsed| parsed.value)
}

pub(crate) fn read(text: &str) -> Result<Parsed, SyntaxError> {
    let mut parser = Parser::new(text);
    let value = parser.document().map_err(|Malformed| refusal(text.as_bytes()))?;
    Ok(parser.observed.into_parsed(value, Syntax::Json))
}

fn refusal(text: &[u8]) -> SyntaxError {
    first_fault(text).unwrap_or(SyntaxError { reason: "invalid JSON".into(), line: 1, column: 1 })
}

/// Children wait on the two stacks, so each container is allocated once, at its exact size.
struct Parser<'a> {
    scanner: Scanner<'a>,
    keys: Vec<Text>,
    values: Vec<Json>,
    object_cache: ObjectCache<'a>,
    /// The deepest level that the innermost open object has reached.
    deepest: usize,
    /// The offset past the latest key that [`Summary::may_refer`] is about.
    last_reference: usize,
    observed: Observations,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let (scanner, object_cache) = (Scanner::new(text), ObjectCache::for_text(text.as_bytes()));
        let (keys, values, observed) = Default::default();
        Self { scanner, keys, values, object_cache, deepest: 0, last_reference: 0, observed }
    }

    fn document(&mut self) -> Result<Json, Malformed> {
        self.value(0)?;
        self.values.pop().filter(|_| self.scanner.peek().is_none()).ok_or(Malformed)
    }

    /// Puts the next value on the stack. Returning it would copy it through memory at each level.
    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<(), Malformed> {
        let Self { scanner, values, .. } = self;
        match scanner.peek().ok_or(Malformed)? {
            b'"' => {
                if let Json::String(slot) = push_with(values, || Text::new().into()) {
                    scanner.string(slot)?;
                }
            }
            b'{' | b'[' if depth == MAX_DEPTH => return Err(Malformed),
            b'{' => self.object(depth + 1)?,
            b'[' => self.array(depth + 1)?,
            b't' => values.push(scanner.literal("true").map(|()| Json::Bool(true))?),
            b'f' => values.push(scanner.literal("false").map(|()| Json::Bool(false))?),
            b'n' => values.push(scanner.literal("null").map(|()| Json::Null)?),
            _ => values.push(scanner.number()?.into()),
        }
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<(), Malformed> {
        let (start, rest) = (self.scanner.at, self.scanner.rest());
        let key = Key::of(rest);
        if let Some(cached) = self.object_cache.get(key, rest)
            && depth + cached.levels_below <= MAX_DEPTH
        {
            push_with(&mut self.values, || cached.object.clone().into());
            self.scanner.at += cached.text.len();
            self.deepest = self.deepest.max(depth + cached.levels_below);
            if cached.object.summary().may_refer {
                self.last_reference = self.scanner.at;
            }
            if !cached.object.summary().is_ascii {
                self.scanner.ascii_from = self.scanner.at;
            }
            return Ok(());
        }
        let (mark, outer) = (self.observed.mark(), std::mem::replace(&mut self.deepest, depth));
        let count = self.members(depth)?;
        let levels_below = self.deepest - depth;
        self.deepest = self.deepest.max(outer);

        let keys = self.keys.drain(self.keys.len() - count..);
        let values = self.values.drain(self.values.len() - count..);
        let mut object = match Object::are_few_and_distinct(keys.as_slice()) {
            true => Object::of_few_distinct(keys, values),
            false => self.observed.object(keys.zip(values)),
        };
        object.summarize(Summary {
            levels: levels_below as u16 + 1,
            may_refer: self.last_reference > start,
            is_ascii: self.scanner.ascii_from <= start,
        });
        // A repeated key must be reported at each of its places.
        if self.observed.mark() == mark {
            let text = &rest[..self.scanner.at - start];
            self.object_cache.insert(key, text, &mut object, levels_below);
        }
        push_with(&mut self.values, || object.into());
        Ok(())
    }

    /// Puts an object's members on the stacks, and returns how many there are.
    #[inline(always)]
    fn members(&mut self, depth: usize) -> Result<usize, Malformed> {
        self.scanner.expect(b'{')?;
        if self.scanner.accept(b'}') {
            return Ok(0);
        }
        let first = self.keys.len();
        loop {
            let key = push_with(&mut self.keys, Text::new);
            self.scanner.string(key)?;
            if Summary::is_referring(key) {
                self.last_reference = self.scanner.at;
            }
            self.scanner.expect(b':')?;
            let mark = self.observed.mark();
            self.value(depth)?;
            if let (Some(key), Some(value)) = (self.keys.last(), self.values.last()) {
                self.observed.member(mark, key, value);
            }
            if self.scanner.accept(b'}') {
                return Ok(self.keys.len() - first);
            }
            self.scanner.expect(b',')?;
        }
    }

    fn array(&mut self, depth: usize) -> Result<(), Malformed> {
        let first = self.values.len();
        self.deepest = self.deepest.max(depth);
        self.scanner.expect(b'[')?;
        while !self.scanner.accept(b']') {
            let (mark, index) = (self.observed.mark(), self.values.len() - first);
            if index > 0 {
                self.scanner.expect(b',')?;
            }
            self.value(depth)?;
            self.observed.item(mark, index);
        }
        let items = self.values.drain(first..).collect();
        push_with(&mut self.values, || Json::Array(items));
        Ok(())
    }
}

/// Makes room before it makes the item, which is then written straight to its place.
#[inline(always)]
fn push_with<T>(stack: &mut Vec<T>, make: impl FnOnce() -> T) -> &mut T {
    stack.extend(std::iter::once_with(make));
    stack.last_mut().expect("an item was just pushed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_digits_and_escapes_survive() {
        let text = r#"{"z":[1.50,-0,1E400,18446744073709551616],"a":{"é\n\"":null},"t":true}"#;
        assert_eq!(parse(text.as_bytes()).unwrap().to_string(), text);
    }

    /// Enough text that objects seldom compete for a slot.
    fn padded(text: &str) -> String {
        format!("{text}{}", " ".repeat(1 << 20))
    }

    #[test]
    fn only_objects_with_the_same_text_are_shared() {
        let text = r#"[{"a":{},"b":"}"},{"a":{},"b":"}"},{"a":{},"b":"}"},{"a":{},"b":"}!"},{"a":{},"b":"}","c":1}]"#;
        let value = parse(padded(text).as_bytes()).unwrap();
        assert_eq!(value.to_string(), text);
        let members = |at: usize| value.as_array().unwrap()[at].as_object().unwrap().as_slice();
        assert!(std::ptr::eq(members(1), members(2)));
    }

    #[test]
    fn sharing_hides_no_repeated_key_and_no_depth() {
        let repeats = &format!("[{0},{0},{0}]", r#"{"a":{"b":1,"b":2}}"#);
        assert_eq!(read(&padded(repeats)).unwrap().repeated, ["/0/a/b", "/1/a/b", "/2/a/b"]);

        // The later objects have three levels, two of which they share with the first.
        let nested = |levels| {
            let (open, close) = ("[".repeat(levels), "]".repeat(levels));
            padded(&format!(
                r#"[{{"a":[]}},{{"b":{{"a":[]}}}},{{"b":{{"a":[]}}}},{{"b":{{"a":[]}}}},{open}{{"b":{{"a":[]}}}}{close}]"#
            ))
        };
        assert!(parse(nested(MAX_DEPTH - 4).as_bytes()).is_ok());
        assert!(parse(nested(MAX_DEPTH - 3).as_bytes()).is_err());
    }

    #[test]
    fn summaries_cover_shared_parts_and_end_with_an_edit() {
        for (part, expected) in [
            (r#"{"a":"b"}"#, (2, false, true)),
            (r#"{"a":[{"$ref":1}]}"#, (4, true, true)),
            (r#"{"\u006dapping":1}"#, (2, true, false)),
            (r#"{"a":"\n and then é"}"#, (2, false, false)),
        ] {
            let all = parse(padded(&format!(r#"[{part},{part},{{"b":{part}}}]"#)).as_bytes());
            let mut last = all.unwrap().as_array().unwrap()[2].as_object().unwrap().clone();
            let Summary { levels, may_refer, is_ascii } = last.summary();
            assert_eq!((levels, may_refer, is_ascii), expected, "{part}");
            last.get_mut("b");
            let Summary { levels, may_refer, is_ascii } = last.summary();
            assert_eq!((levels, may_refer, is_ascii), (u16::MAX, true, false));
        }
    }

    #[test]
    fn any_damaged_text_is_read_as_other_parsers_read_it() {
        let text =
            r#" {"a":[true,false,null,-1.5,{},[]],"é€":"x\n\"\\\/\b\f\r\t\u00e9\ud83c\udf6ey",
            "fifteen bytes..":"sixteen bytes...","b":{"c":"ends in the 15é"}} "#
                .as_bytes();
        for at in 0..text.len() {
            let (head, tail) = text.split_at(at);
            let edited = b"\0\t\x1f \"\\,:[]{}0+-.dDuN\x7f\xc3".iter().flat_map(|&byte| {
                [[head, &[byte], tail].concat(), [head, &[byte], &tail[1..]].concat()]
            });
            for text in edited.chain([head.to_vec(), [head, &tail[1..]].concat()]) {
                let value = |text: &[u8]| serde_json::from_slice::<serde_json::Value>(text).ok();
                let (ours, shown) = (parse(&text), String::from_utf8_lossy(&text));
                assert_eq!(ours.as_ref().err(), first_fault(&text).as_ref(), "{shown}");
                assert_eq!(ours.ok().and_then(|it| value(&it.to_bytes())), value(&text), "{shown}");
            }
        }
    }

    #[test]
    fn errors_name_the_cause_and_the_place() {
        let deep = "[".repeat(MAX_DEPTH + 1);
        for (text, message) in [
            ("{\n\"a\": 1,\n}", "trailing comma at line 3, column 1"),
            ("{\"a\": \"b", "EOF while parsing a string at line 1, column 8"),
            ("[{\"a\":1},\n{\"a\":1},?]", "expected value at line 2, column 9"),
            ("<html>", "expected value at line 1, column 1"),
            (&deep, "nesting deeper than 256 levels at line 1, column 257"),
        ] {
            assert_eq!(parse(text.as_bytes()).unwrap_err().to_string(), message);
        }
    }

    /// Prefetching relies on this layout for its gain, and Rust does not promise it.
    #[cfg(target_arch = "x86_64")]
    #[test]
    fn the_middle_word_of_a_value_points_at_its_content() {
        for text in [r#""a string too long to be inline""#, "[1]", r#"{"a": 1}"#] {
            let value = parse(text.as_bytes()).unwrap();
            let content = match &value {
                Json::String(text) => text.as_ptr().addr(),
                Json::Array(items) => items.as_ptr().addr(),
                _ => std::ptr::from_ref(value.get("a").unwrap()).addr(),
            };
            assert_eq!(size_of::<Json>(), 24);
            // SAFETY: the word lies within `value`, and is no padding in these three variants.
            let word = unsafe { std::ptr::from_ref(&value).cast::<usize>().add(1).read() };
            assert!(content.wrapping_sub(word) <= 24, "{text}");
        }
    }
}
