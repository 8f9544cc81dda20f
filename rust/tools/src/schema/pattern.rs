//! Patterns that were written as JavaScript literals, such as `/^[a-z]+$/i`.

/// The source and the flags of `pattern`, if its slashes are evidently no part of a value.
pub(crate) fn literal(pattern: &str) -> Option<(&str, &str)> {
    let (source, flags) = pattern.strip_prefix('/')?.rsplit_once('/')?;
    let is_anchored = source.starts_with('^') || source.ends_with('$') && !source.ends_with("\\$");
    // `/api/v1/` is a path. Where both readings are possible, this one only accepts more.
    let is_expression = source.contains(['[', '\\', '(', '|']) && segments(source).count() == 1;
    let has_flags = flags.chars().all(|flag| "dgimsuvxy".contains(flag));
    (has_flags && (is_anchored || is_expression)).then_some((source, flags))
}

/// The parts of `pattern` between the slashes that are neither escaped nor in a class.
pub(crate) fn segments(pattern: &str) -> impl Iterator<Item = &str> {
    let (mut in_class, mut escaped) = (false, false);
    pattern.split(move |character| {
        let is_plain = !std::mem::replace(&mut escaped, false);
        match character {
            '\\' if is_plain => escaped = true,
            '[' | ']' if is_plain => in_class = character == '[',
            _ => {}
        }
        character == '/' && is_plain && !in_class
    })
}

/// A pattern that means what `source` does under `flags`, which JSON Schema does not have.
pub(super) fn with_flags(source: &str, flags: &str) -> Option<String> {
    match flags {
        _ if flags.contains(['m', 's', 'x']) => None,
        _ if flags.contains('i') => in_any_case(source),
        _ => Some(source.to_owned()),
    }
}

fn in_any_case(source: &str) -> Option<String> {
    // Letters in these are no letters of the value.
    let has_names = ["\\p", "\\P", "\\u", "\\x", "\\c", "\\k", "(?<", "(?P", "[:"];
    if !source.is_ascii() || has_names.iter().any(|it| source.contains(it)) {
        return None;
    }
    let swap = |letter: u8| char::from(letter ^ 0x20);
    let (mut folded, mut in_class, mut rest) = (String::new(), false, source.as_bytes());
    while let [first, after @ ..] = rest {
        let own = char::from(*first);
        rest = match (first, after) {
            (b'\\', [next, after @ ..]) => {
                folded.extend([own, char::from(*next)]);
                after
            }
            (_, [b'-', last, after @ ..]) if in_class && *last != b']' && own.is_alphabetic() => {
                folded.extend([own, '-', char::from(*last)]);
                if last.is_ascii_alphabetic() && (first ^ last) & 0x20 == 0 {
                    folded.extend([swap(*first), '-', swap(*last)]);
                }
                after
            }
            _ if own.is_alphabetic() => {
                let both = [own, swap(*first)];
                folded.extend((!in_class).then_some('[').into_iter().chain(both));
                folded.extend((!in_class).then_some(']'));
                after
            }
            _ => {
                in_class = own == '[' || in_class && own != ']';
                folded.push(own);
                after
            }
        };
    }
    Some(folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_evident_literals_lose_their_slashes() {
        for (written, meant) in [
            ("/^[A-Z]\\d$/", Some("^[A-Z]\\d$")),
            ("/^a/b$/g", Some("^a/b$")),
            ("/[0-9]+/", Some("[0-9]+")),
            ("/^id-[a-f0-9x_-]\\d$/i", Some("^[iI][dD]-[a-fA-F0-9xX_-]\\d$")),
            ("/^\\p{L}$/iu", None),
            ("/api/v1/", None),
            ("/users/[0-9]+/", None),
            ("/files/.*", None),
        ] {
            let found = literal(written).and_then(|(source, flags)| with_flags(source, flags));
            assert_eq!(found.as_deref(), meant, "{written}");
        }
    }
}
