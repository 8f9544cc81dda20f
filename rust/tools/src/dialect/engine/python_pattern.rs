//! Which patterns Python's `re` compiles. OpenAI fails a whole request over one that it does not.
//!
//! No Rust crate reads this syntax. Rare forms that Python does take, such as named groups, count
//! as refused, which only moves them into a description.

/// Python's parser recurses into groups.
const MAX_DEPTH: usize = 64;

pub(super) fn compiles(pattern: &str) -> bool {
    let rest = pattern.strip_prefix("(?i)").unwrap_or(pattern);
    let mut parser = Parser { rest, closed: Vec::new() };
    parser.alternatives(0, false).is_some() && parser.rest.is_empty()
}

struct Parser<'a> {
    rest: &'a str,
    /// For each capturing group so far, whether it has ended.
    closed: Vec<bool>,
}

enum Member {
    Character(u32),
    /// Such as `\d`, which cannot be an end of a range.
    Category,
}

impl Parser<'_> {
    /// Reads up to a `)` or the end. A lookbehind needs a `fixed` width.
    fn alternatives(&mut self, depth: usize, fixed: bool) -> Option<()> {
        let mut repeatable = false;
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            if self.quantifier()? {
                (std::mem::take(&mut repeatable) && !fixed).then_some(())?;
                continue;
            }
            repeatable = match self.take()? {
                '|' if fixed => return None,
                '|' | '^' | '$' => false,
                '(' => self.group(depth + 1, fixed).map(|()| true)?,
                '[' => self.class().map(|()| true)?,
                '\\' => match self.take()? {
                    'A' | 'Z' | 'b' | 'B' => false,
                    digit @ '1'..='9' => {
                        let is_longer = self.rest.starts_with(|it: char| it.is_ascii_digit());
                        let is_closed = *self.closed.get(digit as usize - '1' as usize)?;
                        (is_closed && !is_longer && !fixed).then_some(true)?
                    }
                    other => self.escape(other).map(|_| true)?,
                },
                _ => true,
            };
        }
        Some(())
    }

    /// Whether a quantifier was read. A brace that starts none is a literal.
    fn quantifier(&mut self) -> Option<bool> {
        if let Some(inner) = self.rest.strip_prefix('{') {
            let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
            let (least, after) = inner.split_at(digits(inner));
            let (most, after) =
                after.strip_prefix(',').map_or((least, after), |it| it.split_at(digits(it)));
            let Some(after) = after.strip_prefix('}').filter(|_| !inner.starts_with('}')) else {
                return Some(false);
            };
            let count = |text: &str, or| if text.is_empty() { Some(or) } else { text.parse().ok() };
            (count(least, 0)? <= count(most, i32::MAX)?).then_some(())?;
            self.rest = after;
        } else if !(self.eat("*") || self.eat("+") || self.eat("?")) {
            return Some(false);
        }
        self.eat("?");
        Some(true)
    }

    fn group(&mut self, depth: usize, fixed: bool) -> Option<()> {
        (depth <= MAX_DEPTH).then_some(())?;
        let looks_behind = self.eat("?<=") || self.eat("?<!");
        let captures = !(looks_behind || self.eat("?:") || self.eat("?=") || self.eat("?!"));
        let number = self.closed.len();
        self.closed.extend(captures.then_some(false));
        // Any other `(?` fails here, as a quantifier with nothing to repeat.
        self.alternatives(depth, fixed || looks_behind)?;
        if captures {
            self.closed[number] = true;
        }
        self.eat(")").then_some(())
    }

    fn class(&mut self) -> Option<()> {
        self.eat("^");
        // The first member may be a `]`.
        loop {
            let low = self.member()?;
            if !self.rest.starts_with("-]") && self.eat("-") {
                match (low, self.member()?) {
                    (Member::Character(low), Member::Character(high)) if low <= high => {}
                    _ => return None,
                }
            }
            if self.eat("]") {
                return Some(());
            }
        }
    }

    fn member(&mut self) -> Option<Member> {
        match self.take()? {
            '\\' => self.take().and_then(|it| self.escape(it)),
            other => Some(Member::Character(other.into())),
        }
    }

    /// What a backslash and `first` start.
    fn escape(&mut self, first: char) -> Option<Member> {
        Some(Member::Character(match first {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Some(Member::Category),
            'x' => self.hexadecimal(2)?,
            'u' => self.hexadecimal(4)?,
            '0' if !self.rest.starts_with(|it: char| it.is_ascii_digit()) => 0,
            // The control characters from 7 to 13, in order.
            _ if first.is_ascii_alphanumeric() => 7 + u32::try_from("abtnvfr".find(first)?).ok()?,
            _ => first.into(),
        }))
    }

    fn hexadecimal(&mut self, length: usize) -> Option<u32> {
        (0..length).try_fold(0, |code, _| Some(code * 16 + self.take()?.to_digit(16)?))
    }

    fn take(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}
