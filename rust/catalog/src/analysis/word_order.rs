//! Putting a glossed Chinese clause in the order of an English request, which starts with its verb.

use super::verbs::Verb;

/// A verb after one of these is a noun, or tells what has happened.
#[rustfmt::skip]
const BEFORE_NO_ACTION: &[&str] = &[
    "的", "把", "将", "个", "一个", "这个", "那个", "这条", "这次", "所有", "已", "已经", "被", "刚",
    "刚才", "刚刚", "误", "不小心", "未", "没", "没有", "待", "正在", "不能", "无法",
];
/// With one of these, a question is a polite request.
const REQUESTS: &[&str] =
    &["能", "能不能", "能否", "可以", "帮", "帮我", "请", "麻烦", "怎么", "如何"];
const QUESTIONS: &[&str] =
    &["which", "what", "who", "when", "where", "why", "how many", "how much", "how long", "is"];

pub(super) struct Token<'a> {
    pub(super) source: &'a str,
    /// Empty for a particle.
    pub(super) english: &'a str,
    pub(super) is_verb: bool,
}

/// The clause's English words, starting with its main verb or else its question word.
pub(super) fn verb_first(mut clause: Vec<Token<'_>>) -> impl Iterator<Item = &str> {
    // In "车位不租了", 不 and 了 around a verb say to do it no longer.
    if let [.., not, verb, last] = &mut clause[..]
        && (not.source, verb.is_verb, last.source) == ("不", true, "了")
    {
        not.english = "don't";
        clause.pop();
    }
    if let Some(at) = head(&clause) {
        let is_negated = at > 0 && clause[at - 1].english == "don't";
        clause[..=at].rotate_right(1 + usize::from(is_negated));
    }
    clause.into_iter().map(|token| token.english).filter(|word| !word.is_empty())
}

fn head(clause: &[Token<'_>]) -> Option<usize> {
    let has = |words: &[&str]| clause.iter().any(|token| words.contains(&token.source));
    // 把 and 将 put the object first, and then 了 does not mark the past.
    let object_first = has(&["把", "将", "帮我"]);
    let is_action = |&at: &usize| {
        let after = clause.get(at + 1).map_or("", |token| token.source);
        clause[at].is_verb
            && (at == 0 || !BEFORE_NO_ACTION.contains(&clause[at - 1].source))
            && !matches!(after, "的" | "过")
            && (after != "了" || object_first || at == 0)
    };
    let verb = (0..clause.len()).find(is_action);
    let kind = verb.and_then(|at| Verb::of(clause[at].english.split(' ').next()?));
    let question = clause.iter().position(|token| QUESTIONS.contains(&token.english));
    // In "登录日志列表", the first verb only says which logs to list.
    let list = clause.iter().rposition(|token| token.source == "列表");
    match kind {
        Some(Verb::Get | Verb::List) => verb,
        _ if question.is_some() && !has(REQUESTS) => question,
        None | Some(Verb::Change) if !object_first && list == clause.len().checked_sub(1) => list,
        _ => verb.or(list),
    }
}
