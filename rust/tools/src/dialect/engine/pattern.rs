//! Which patterns mean the same to every consumer's regular expression engine.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassSet, ClassSetItem, GroupKind, HexLiteralKind, Literal,
    LiteralKind, RepetitionKind, RepetitionRange, SpecialLiteralKind,
};

const MAX_LENGTH: usize = 512;

/// Constrained decoders unroll counted repetitions, and RE2 stops at this many.
const MAX_REPEATS: u32 = 1000;

/// Whether `pattern` has no lookaround, backreference, word boundary, flag, named or Unicode
/// class, and no anchor except at its ends.
pub(super) fn is_portable(pattern: &str) -> bool {
    let inner = pattern.strip_prefix('^').unwrap_or(pattern);
    let end = pattern.len();
    !inner.is_empty()
        && end <= MAX_LENGTH
        && ast::parse::Parser::new().parse(pattern).is_ok_and(|tree| portable(&tree, end))
}

fn portable(tree: &Ast, end: usize) -> bool {
    match tree {
        Ast::Empty(_) | Ast::Dot(_) | Ast::ClassPerl(_) => true,
        Ast::Flags(_) | Ast::ClassUnicode(_) => false,
        Ast::Literal(it) => literal(it),
        Ast::Assertion(it) => match it.kind {
            AssertionKind::StartLine => it.span.start.offset == 0,
            AssertionKind::EndLine => it.span.end.offset == end,
            _ => false,
        },
        Ast::ClassBracketed(class) => matches!(&class.kind, ClassSet::Item(it) if member(it)),
        Ast::Repetition(it) => {
            let repeats = match it.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(n)
                    | RepetitionRange::AtLeast(n)
                    | RepetitionRange::Bounded(_, n),
                ) => n,
                _ => 1,
            };
            repeats <= MAX_REPEATS
                && !matches!(*it.ast, Ast::Repetition(_) | Ast::Assertion(_))
                && portable(&it.ast, end)
        }
        Ast::Group(group) => {
            let is_plain = match &group.kind {
                GroupKind::CaptureIndex(_) => true,
                GroupKind::NonCapturing(flags) => flags.items.is_empty(),
                GroupKind::CaptureName { .. } => false,
            };
            is_plain && portable(&group.ast, end)
        }
        Ast::Alternation(it) => it.asts.iter().all(|part| portable(part, end)),
        Ast::Concat(it) => it.asts.iter().all(|part| portable(part, end)),
    }
}

fn member(item: &ClassSetItem) -> bool {
    match item {
        ClassSetItem::Perl(_) => true,
        ClassSetItem::Literal(it) => literal(it),
        ClassSetItem::Range(range) => literal(&range.start) && literal(&range.end),
        ClassSetItem::Union(union) => union.items.iter().all(member),
        _ => false,
    }
}

fn literal(literal: &Literal) -> bool {
    !matches!(
        literal.kind,
        LiteralKind::Octal
            | LiteralKind::HexBrace(_)
            | LiteralKind::HexFixed(HexLiteralKind::UnicodeShort | HexLiteralKind::UnicodeLong)
            | LiteralKind::Special(SpecialLiteralKind::Bell)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_common_core_is_portable() {
        for pattern in [r"^[a-z\d_-]{1,64}$", r"(?:a|b)+?\.\x41", r"\$"] {
            assert!(is_portable(pattern), "{pattern}");
        }
        #[rustfmt::skip]
        let others = [
            r"(?=a)", r"(a)\1", r"\bword", r"\p{L}", r"(?i)a", r"(?<n>a)", r"[[:alpha:]]",
            r"a$|^b", r"a++", r"a{1,5000}", r"[a&&b]", r"\Aa", r"(", "",
        ];
        for pattern in others {
            assert!(!is_portable(pattern), "{pattern}");
        }
    }
}
