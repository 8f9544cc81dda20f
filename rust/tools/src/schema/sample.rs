//! Makes up a text that a pattern matches, for an example of a tool's arguments.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_CHARS: usize = 4096;

/// What is taken from a class, if it has one of them.
const PLAIN: [char; 5] = ['a', '1', 'A', '0', '-'];

/// A short text that matches `pattern`, of `length` characters or more if the pattern allows.
///
/// There is none for a pattern with a lookaround or a backreference.
pub fn matching_text(pattern: &str, length: usize) -> Option<String> {
    let tree = regex_syntax::parse(&jsonschema_regex::to_rust_regex(pattern).ok()?).ok()?;
    let shortest = Writer::run(&tree, 0)?.chars().count();
    Writer::run(&tree, length.saturating_sub(shortest))
}

struct Writer {
    text: String,
    /// How many characters optional repetitions are still to add.
    wanted: usize,
    /// Bounds nested repetitions, even those that write nothing.
    steps: usize,
}

impl Writer {
    fn run(tree: &Hir, wanted: usize) -> Option<String> {
        let mut writer = Writer { text: String::new(), wanted, steps: 4 * MAX_CHARS };
        writer.write(tree)?;
        (writer.text.len() <= MAX_CHARS).then_some(writer.text)
    }

    fn write(&mut self, node: &Hir) -> Option<()> {
        self.steps = self.steps.checked_sub(1).filter(|_| self.text.len() <= MAX_CHARS)?;
        match node.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(bytes) => self.text.push_str(std::str::from_utf8(&bytes.0).ok()?),
            HirKind::Class(class) => self.text.push(member(class)?),
            HirKind::Capture(group) => self.write(&group.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(options) => {
                let has_text = |it: &&Hir| it.properties().maximum_len() != Some(0);
                self.write(options.iter().find(has_text).or(options.first())?)?;
            }
            HirKind::Repetition(repeated) => {
                (0..repeated.min).try_for_each(|_| self.write(&repeated.sub))?;
                for _ in repeated.min..repeated.max.unwrap_or(u32::MAX) {
                    let (before, wanted) = (self.text.len(), self.wanted);
                    if wanted == 0 {
                        break;
                    }
                    self.wanted = 0;
                    self.write(&repeated.sub)?;
                    let added = self.text[before..].chars().count();
                    self.wanted = wanted.saturating_sub(added);
                    if added == 0 {
                        break;
                    }
                }
            }
        }
        Some(())
    }
}

fn member(class: &Class) -> Option<char> {
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    let has = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
    PLAIN.into_iter().chain(' '..='~').find(has).or(class.ranges().first().map(|it| it.start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_matches_and_is_long_enough() {
        #[rustfmt::skip]
        let cases = [
            (r"^\d{3}-[A-Z]+$",       0, Some("111-A")),
            (r"^arn:[a-z]*:\w+$",    10, Some("arn:aaaa:a")),
            (r"^$|^(eu|us)-[b-d]?$",  9, Some("eu-b")),
            (r"^(?!x).+$",            1, None),
            (r"((a{999}){999}){999}", 1, None),
        ];
        for (pattern, length, expected) in cases {
            assert_eq!(matching_text(pattern, length).as_deref(), expected, "{pattern}");
        }
    }
}
