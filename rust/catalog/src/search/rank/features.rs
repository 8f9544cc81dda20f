//! The ranking features: the name, the description and the value of each, for a query and a tool.

use std::rc::Rc;

use super::pair::Pair;
use super::word_matcher::WordMatch;
use crate::analysis::glossary::has_chinese;
use crate::analysis::verbs::Verb;
use crate::analysis::words;
use crate::index::postings::FULL_IMPACT;
use crate::index::vectors::QuantizedVector;
use crate::search::query::prepared::Role;
use crate::search::query::vectors::QueryVectors;

struct Feature {
    /// Its key in `ranking.json` and in an explanation.
    name: &'static str,
    /// One line for users, which `--explain` shows.
    description: &'static str,
    value: Value,
}

enum Value {
    Always(fn(&Pair<'_>) -> f32),
    /// Zero unless the search reranks.
    Reranked(fn(&RerankPair<'_>) -> f32),
}

/// What reranking knows about a query and a tool.
pub(crate) struct RerankPair<'a> {
    pub(crate) query: &'a QueryVectors,
    /// MiniLM's own vector for the tool.
    pub(crate) tool: &'a QuantizedVector,
    pub(crate) smallness: f32,
}

const fn feature(
    name: &'static str,
    value: fn(&Pair<'_>) -> f32,
    description: &'static str,
) -> Feature {
    Feature { name, description, value: Value::Always(value) }
}

const fn rerank(
    name: &'static str,
    value: fn(&RerankPair<'_>) -> f32,
    description: &'static str,
) -> Feature {
    Feature { name, description, value: Value::Reranked(value) }
}

/// Below, the "action" is the query without the service's name and without literal values.
#[rustfmt::skip]
const FEATURES: [Feature; 82] = [
    feature("bias", |_| 1.0,
        "A constant that every tool gets"),
    feature("exact_match", |pair| pair.exact.into(),
        "The query is the tool's id, name or path"),
    feature("verbatim",
        |pair| f32::from(pair.verbatim && pair.query.may_mean(pair.view, pair.server.stats)),
        "The summary or an example has the query's very words, on a server that may be meant"),
    // Keywords
    feature("bm25", |pair| pair.bm25,
        "Keyword score (BM25F), relative to the best tool's"),
    feature("bm25_long_query", |pair| pair.bm25 * ((pair.query.terms.len() + 1) as f32 / 7.0).ln(),
        "The keyword score, scaled by the query's length"),
    feature("purpose_bm25", purpose_bm25,
        "Keyword score in the summary, description, name, path and tags"),
    feature("purpose_bm25_small_catalog", |pair| purpose_bm25(pair) * pair.view.smallness(),
        "purpose_bm25, counted more in a small catalog"),
    feature("input_bm25", input_bm25,
        "Keyword score of words found mainly in the parameters or body"),
    feature("chinese_bm25", chinese_bm25,
        "Keyword score of the query's Chinese as it was written, by pairs of characters"),
    feature("word_coverage", |pair| pair.mean_by_idf(Role::Action, |at, _| pair.coverage(at)),
        "Share of the query's words that the tool has, weighted by IDF"),
    feature("headline_coverage", |pair| pair.mean_by_idf(Role::Action, |at, _| pair.similarity(at)),
        "Share of the query's words matched in the summary, name or path"),
    feature("content_word_coverage", |pair| pair.mean_by_norm(|at| pair.coverage(at)),
        "Share of the query's most meaningful words that the tool has"),
    feature("content_word_purpose",
        |pair| pair.mean_by_norm(|at| f32::from(pair.impacts[at].purpose > 0)),
        "Share of the query's most meaningful words in what the tool says it does"),
    feature("summary_match", |pair| pair.line_match(&pair.summary).max(pair.line_match(&pair.name)),
        "The summary or name says what the query does, and no more"),
    feature("plural_mismatch", |pair| f32::from(pair.name.iter().any(|word| word.plural_mismatch)),
        "A word is plural in the name and singular in the query, or the reverse"),
    feature("bigram_match", bigram_match,
        "Adjacent words of the query are adjacent in the summary or name"),
    feature("extra_summary_words", |pair| extra_words(&pair.summary),
        "The summary has words that the query lacks"),
    feature("extra_name_words", |pair| extra_words(&pair.name),
        "The tool's name has words that the query lacks"),
    feature("extra_path_words", |pair| extra_words(&pair.path),
        "The path has words that the query lacks"),
    feature("resource_match", |pair| pair.resource().map_or(0.0, |word| word.best_match),
        "The query has the last word of the path, or else of the name"),
    feature("unmatched_entity", unmatched_entity,
        "The query has a proper name that the tool and its server lack"),
    feature("path_coverage", path_coverage,
        "Share of the path's words that the query has, weighted by IDF"),
    feature("missing_word", missing_word,
        "The tool lacks one of the query's most meaningful words"),
    feature("server_vocabulary",
        |pair| pair.mean_by_norm(|at| pair.server.terms[at].occurs().into()),
        "Share of the query's most meaningful words that any tool of the server has"),
    // The clause that says what to do
    feature("main_clause_match",
        |pair| pair.mean_over(&pair.main_clause().terms, |at| pair.similarity(at)),
        "Share of the main clause's words matched in the summary, name or path"),
    feature("main_verb_match", main_verb_match,
        "The query's verb is in the summary, name or path"),
    feature("object_match",
        |pair| pair.mean_over(&pair.main_clause().object, |at| pair.similarity(at)),
        "The object of the query's verb is in the summary, name or path"),
    feature("object_missing", object_missing,
        "A word of that object is not in what the tool says it does"),
    feature("object_is_resource", |pair| resource_among(pair, &pair.main_clause().object),
        "That object is the last word of the path, or else of the name"),
    feature("verb_is_resource", verb_is_resource,
        "The tool posts the thing that the query's verb names, such as a refund"),
    feature("summary_verb_match", |pair| pair.summary.first().map_or(0.0, |word| word.best_match),
        "The query has the first word of the summary"),
    feature("unasked_word", unasked_word,
        "The most meaningful word of the summary, or else of the name, is not in the query"),
    // Vectors
    feature("query_similarity", |pair| pair.cosine(&pair.query.vectors.whole),
        "How close the tool is in meaning to the query (cosine)"),
    feature("action_similarity", |pair| pair.action_cosine,
        "How close the tool is to the query without the service's name"),
    feature("action_similarity_small_catalog",
        |pair| pair.action_cosine * pair.view.smallness(),
        "action_similarity, counted more in a small catalog"),
    feature("similarity_within_server", similarity_within_server,
        "How close the query is to what sets the tool apart on its server"),
    feature("best_word_similarity",
        |pair| pair.card_words().map(|word| word.action_cosine).fold(0.0, f32::max),
        "How close the best word of the summary, name or path is to the query"),
    feature("resource_similarity", |pair| pair.resource().map_or(0.0, |word| word.action_cosine),
        "How close the last word of the path or name is to the query"),
    // The query adapter's residual
    feature("adapter_tool", |pair| pair.query.vectors.residual(|residual| pair.cosine(residual)),
        "The query, translated into API terms, points to this tool"),
    feature("adapter_server", |pair| pair.server.residual,
        "The query, translated into API terms, points to this server"),
    feature("adapter_summary", |pair| residual_towards(&pair.summary),
        "The query, translated into API terms, points to the summary"),
    feature("adapter_name", |pair| residual_towards(&pair.name),
        "The query, translated into API terms, points to the tool's name"),
    feature("adapter_best_word",
        |pair| pair.card_words().map(|word| word.residual).fold(0.0, f32::max),
        "The query, translated into API terms, points to one of the tool's words"),
    // The server
    feature("server_size", |pair| (pair.server.stats.rows.len() as f32).ln(),
        "How many tools the server has"),
    feature("server_description_similarity", |pair| pair.server.description_cosine,
        "How close the server's title and description are to the hint or query"),
    feature("server_tools_similarity", |pair| pair.server.centroid_cosine,
        "How close the server's tools are on average to the hint or query"),
    feature("service_bm25",
        |pair| pair.mean_by_idf(Role::Service, |_, impact| strength(impact.all)),
        "Keyword score of the words that name the service"),
    feature("server_name_match", |pair| pair.server.link.name,
        "Capitalised words of the hint or query are in the server's name"),
    feature("server_topic_match", |pair| pair.server.link.topic,
        "Lower-case words of the hint or query are in the server's name"),
    feature("provider_match", |pair| pair.server.link.provider,
        "A distinctive word of the hint or query is in the provider's name"),
    feature("provider_named", |pair| pair.server.link.provider_named,
        "The hint or query has the provider's whole name"),
    feature("extra_server_name_words", |pair| (pair.server.link.unmatched_idf.max(0.0) / 5.0).ln_1p(),
        "The server's name has words that the hint or query lacks"),
    // The kind of action
    feature("read_write_match", read_write_match,
        "Query and tool both read or both write; negative if they differ"),
    feature("unrequested_delete",
        |pair| f32::from(pair.verb == Some(Verb::Delete) && !pair.asks(Verb::Delete)),
        "The tool deletes, and the query does not ask for that"),
    feature("verb_match", |pair| f32::from(pair.verb.is_some_and(|verb| pair.asks(verb))),
        "Query and tool have the same kind of verb, such as create or list"),
    feature("verb_conflict", verb_conflict,
        "Query and tool differ in which of read, create, update and delete they do"),
    feature("unrequested_update",
        |pair| f32::from(pair.verb == Some(Verb::Update) && !pair.asks(Verb::Update)),
        "The tool updates, and the query does not ask for that"),
    feature("unrequested_change",
        |pair| f32::from(!pair.card.read_only && pair.query.parsed.verb.is_none()),
        "The tool changes something, and the query has no known verb"),
    feature("unrequested_item",
        |pair| f32::from(pair.route().ends_with('}') && pair.asks(Verb::Create)),
        "The query asks to create, and the tool's path names an item that exists"),
    feature("unoffered_delete",
        |pair| f32::from(pair.asks(Verb::Delete) && pair.verb != Some(Verb::Delete)),
        "The query asks to delete, and the tool does not"),
    feature("negated_verb", negated_verb,
        "The tool does what the query says not to do"),
    feature("one_or_many_match", one_or_many_match,
        "Query and tool agree on one item or a list; negative if they differ"),
    feature("entity_search", entity_search,
        "The tool is a search that could look up a name in the query"),
    // These only lower the confidence.
    feature("unknown_object", unknown_object,
        "Of a short query's words, the tool's server has at most the verb"),
    feature("unknown_action", unknown_action,
        "The tool creates, updates or deletes, and a short query has another verb"),
    feature("unmatched_change",
        |pair| f32::from(!pair.card.read_only && pair.impacts.iter().all(|it| it.purpose == 0)),
        "The tool changes something, and what it says it does has no word of the query"),
    // The tool alone
    feature("relative_input_count", relative_input_count,
        "How many inputs the tool has, relative to the others on its server"),
    feature("path_variable_count", |pair| (pair.route().matches('{').count() as f32).ln_1p(),
        "How many variables the path has"),
    feature("path_length", |pair| (pair.path.len() as f32).ln_1p(),
        "How many words the path has"),
    feature("summary_length", |pair| (pair.summary.len() as f32).ln_1p(),
        "How many words the summary has"),
    feature("read_only", |pair| pair.card.read_only.into(),
        "The tool changes nothing"),
    feature("post_method", |pair| (pair.card.method.as_deref() == Some("post")).into(),
        "The tool's HTTP method is POST"),
    feature("deprecated", |pair| pair.card.deprecated.into(),
        "The tool is deprecated"),
    feature("superseded", |pair| pair.view.is_superseded(pair.server.stats).into(),
        "The catalog has a newer edition of the tool's API"),
    // These are the same for all tools, so they count only through the hidden layer.
    feature("has_server_hint", |pair| pair.query.parsed.hint.is_some().into(),
        "The search has a server hint"),
    feature("names_a_service", |pair| pair.query.named,
        "How clearly the hint or query names any server of the catalog"),
    feature("query_length", |pair| (pair.query.actions().len() as f32).ln_1p(),
        "How many words the query has"),
    feature("small_catalog", |pair| pair.view.smallness(),
        "How small the catalog is: 1 up to 100 tools, 0 from 100,000"),
    // Reranking
    rerank("rerank_query_similarity", |it| it.tool.cosine(&it.query.whole),
        "query_similarity, with MiniLM's own vector for the tool"),
    rerank("rerank_action_similarity", |it| it.tool.cosine(&it.query.action),
        "action_similarity, with MiniLM's own vector for the tool"),
    rerank("rerank_adapter", |it| it.query.residual(|residual| it.tool.cosine(residual)),
        "adapter_tool, with MiniLM's own vector for the tool"),
    rerank("rerank_action_small_catalog", |it| it.tool.cosine(&it.query.action) * it.smallness,
        "rerank_action_similarity, counted more in a small catalog"),
];

// The parts of a score that belong to no single feature.
pub(crate) const HIDDEN_LAYER: &str = "hidden_layer";
pub(crate) const MULTI_STEP: &str = "multi_step";
pub(crate) const MCP_ZERO: &str = "mcp_zero";
const OTHER_PARTS: [(&str, &str); 3] = [
    (HIDDEN_LAYER, "What the ranking model adds for combinations of features"),
    (MULTI_STEP, "What the tool gains from the separate steps of a query"),
    (MCP_ZERO, "The mcp-zero strategy's score, from the server's and the tool's similarity"),
];

/// A value for each feature.
pub(crate) type Features = [f32; FEATURES.len()];

pub(crate) fn names() -> [&'static str; FEATURES.len()] {
    FEATURES.map(|feature| feature.name)
}

/// The name and a one-line description of everything that an explanation can list.
pub fn feature_descriptions() -> impl Iterator<Item = (&'static str, &'static str)> {
    FEATURES.iter().map(|feature| (feature.name, feature.description)).chain(OTHER_PARTS)
}

pub(crate) fn of(pair: &Pair<'_>) -> Features {
    FEATURES.each_ref().map(|feature| match feature.value {
        Value::Always(value) => value(pair),
        Value::Reranked(_) => 0.0,
    })
}

/// Fills in the features that only reranking can compute.
pub(crate) fn add_reranked(features: &mut Features, pair: &RerankPair<'_>) {
    for (slot, feature) in features.iter_mut().zip(&FEATURES) {
        if let Value::Reranked(value) = feature.value {
            *slot = value(pair);
        }
    }
}

/// An impact, scaled to lie between 0 and 1.
fn strength(impact: u8) -> f32 {
    f32::from(impact) / FULL_IMPACT
}

/// The residual's dot product with the words' summed unit vector, taking the words as orthogonal.
fn residual_towards(words: &[Rc<WordMatch>]) -> f32 {
    let length = words.iter().map(|word| word.norm.powi(2)).sum::<f32>().sqrt();
    words.iter().map(|word| word.norm * word.residual).sum::<f32>() / length.max(f32::MIN_POSITIVE)
}

fn path_coverage(pair: &Pair<'_>) -> f32 {
    let line = if pair.path.is_empty() { &pair.name } else { &pair.path };
    let matched = line.iter().map(|word| word.idf * word.best_match).sum::<f32>();
    matched / line.iter().map(|word| word.idf).sum::<f32>().max(f32::MIN_POSITIVE)
}

/// The highest norm of an action term that the tool lacks, relative to the highest of all.
fn missing_word(pair: &Pair<'_>) -> f32 {
    let lacking = pair.norms.iter().enumerate().map(|(at, norm)| norm * (1.0 - pair.coverage(at)));
    lacking.fold(0.0, f32::max) / pair.norms.iter().copied().fold(f32::MIN_POSITIVE, f32::max)
}

fn object_missing(pair: &Pair<'_>) -> f32 {
    pair.positions(&pair.main_clause().object).map(|at| 1.0 - pair.stated(at)).fold(0.0, f32::max)
}

/// 1 up to three action terms, and 0 from six. A longer query has other words to go by.
fn brevity(pair: &Pair<'_>) -> f32 {
    ((6.0 - pair.query.actions().len() as f32) / 3.0).clamp(0.0, 1.0)
}

/// "Rent a canoe" has the verb of "Rent a parking space", and nothing else.
fn unknown_object(pair: &Pair<'_>) -> f32 {
    let clause = pair.main_clause();
    if clause.object.is_empty() {
        return 0.0;
    }
    let verb = pair.positions(clause.verb.as_slice()).next();
    let known = (0..pair.query.actions().len()).filter(|&at| Some(at) != verb).map(|at| {
        // A name is an argument, as in "play Yesterday".
        let is_name = pair.query.terms[at].word.proper;
        pair.similarity(at).max(is_name).max(pair.server.terms[at].occurs().into())
    });
    brevity(pair) * (1.0 - known.reduce(f32::max).unwrap_or(1.0))
}

/// "Reserve a book" has the object of "Add a book", and nothing else.
fn unknown_action(pair: &Pair<'_>) -> f32 {
    if pair.query.parsed.negated.is_all {
        return f32::from(!pair.card.read_only) * brevity(pair);
    }
    let Some(verb @ (Verb::Create | Verb::Update | Verb::Delete)) = pair.verb else { return 0.0 };
    // APIs say "create" and "update" for many other changes, such as sending or closing.
    let may_be_meant = match pair.query.parsed.verb {
        Some(Verb::Change | Verb::Compute) => true,
        asked => asked == Some(verb),
    };
    let verb_match =
        pair.positions(pair.main_clause().verb.as_slice()).map(|at| pair.stated(at)).next();
    f32::from(!may_be_meant) * brevity(pair) * (1.0 - verb_match.unwrap_or(1.0))
}

/// How well the tool's resource matches the best of `terms`.
fn resource_among(pair: &Pair<'_>, terms: &[String]) -> f32 {
    let Some(resource) = pair.resource() else { return 0.0 };
    pair.positions(terms).map(|at| resource.similarity[at]).fold(0.0, f32::max)
}

/// "Refund a charge" asks for `POST /refunds`, and not for `POST /refunds/{id}`.
fn verb_is_resource(pair: &Pair<'_>) -> f32 {
    let posts = pair.card.method.as_deref() == Some("post") && !pair.route().ends_with('}');
    f32::from(posts) * resource_among(pair, pair.main_clause().verb.as_slice())
}

/// The same as [`missing_word`], from the tool's side.
fn unasked_word(pair: &Pair<'_>) -> f32 {
    let line = if pair.summary.is_empty() { &pair.name } else { &pair.summary };
    let lacking = line.iter().map(|word| word.norm * (1.0 - word.best_match));
    lacking.fold(0.0, f32::max) / line.iter().map(|it| it.norm).fold(f32::MIN_POSITIVE, f32::max)
}

fn verb_conflict(pair: &Pair<'_>) -> f32 {
    let basic = |verb: Option<Verb>| match verb? {
        Verb::List => Some(Verb::Get),
        Verb::Change | Verb::Compute => None,
        other => Some(other),
    };
    f32::from(basic(pair.query.parsed.verb).zip(basic(pair.verb)).is_some_and(|(a, b)| a != b))
}

fn negated_verb(pair: &Pair<'_>) -> f32 {
    let deletes = pair.verb == Some(Verb::Delete);
    // "Remove her from the team, don't delete her" may well need a tool that says "delete".
    if deletes && pair.asks(Verb::Delete) {
        return 0.0;
    }
    let (negated, has_verb) = (&pair.query.parsed.negated, pair.query.parsed.verb.is_some());
    // Nor is every DELETE a deletion: "archive it, don't delete it" may need one that archives.
    let does_otherwise = negated.is_all || has_verb && main_verb_match(pair) < 0.5;
    // A name may start with its group, as `share_stop` does, so a summary goes first.
    let says_it = pair.summary.first().or(pair.name.first()).is_some_and(|word| word.negated)
        || pair.name.first().is_some_and(|word| word.negated) && main_verb_match(pair) < 0.5;
    f32::from(deletes && negated.deleting && does_otherwise || says_it)
}

fn main_verb_match(pair: &Pair<'_>) -> f32 {
    pair.mean_over(pair.main_clause().verb.as_slice(), |at| pair.similarity(at))
}

/// BM25F of the action alone, over the fields that say what the tool does.
fn purpose_bm25(pair: &Pair<'_>) -> f32 {
    pair.mean_by_idf(Role::Action, |_, impact| strength(impact.purpose))
}

/// The words that only the tool's inputs account for.
fn input_bm25(pair: &Pair<'_>) -> f32 {
    pair.mean_by_idf(Role::Action, |_, it| strength(it.inputs) / (1.0 + 4.0 * strength(it.purpose)))
}

/// A gloss may be wrong, but the same characters in query and tool are the same word.
fn chinese_bm25(pair: &Pair<'_>) -> f32 {
    // Starting at one rare term's IDF keeps a lone, chance match from counting fully.
    let (mut sum, mut total) = (0.0, (pair.view.tools as f32).ln_1p());
    for (it, impact) in pair.terms().filter(|(it, _)| has_chinese(&it.word.spelling)) {
        sum += it.term.idf * strength(impact.all);
        total += it.term.idf;
    }
    sum / total
}

/// How many adjacent words of the query are also adjacent in the summary or the name.
fn bigram_match(pair: &Pair<'_>) -> f32 {
    let neighbours = || [&pair.summary, &pair.name].into_iter().flat_map(|it| it.windows(2));
    let best = |at: usize| {
        neighbours()
            .map(|two| two[0].similarity[at - 1] * two[1].similarity[at])
            .fold(0.0, f32::max)
    };
    (1..pair.query.actions().len()).map(best).sum::<f32>().ln_1p()
}

/// The summed IDF of a field's words that the query does not match, on a log scale.
fn extra_words(words: &[Rc<WordMatch>]) -> f32 {
    (words.iter().map(|word| word.idf * (1.0 - word.best_match)).sum::<f32>() / 5.0).ln_1p()
}

/// The highest relative IDF of a proper name in the query that the tool and its server lack.
fn unmatched_entity(pair: &Pair<'_>) -> f32 {
    let unknown = pair.terms().filter(|(term, impact)| term.role != Role::Value && impact.all == 0);
    let max_idf = (pair.view.tools as f32).mul_add(2.0, 2.0).ln();
    unknown.map(|(it, _)| it.word.proper * it.term.idf / max_idf).fold(0.0, f32::max)
}

/// Whether the tool is a search and the query has an unknown name. "Play Yesterday" needs a search
/// first, since the other tools take an id.
///
/// In a large catalog, an unknown name is more likely that of a service.
fn entity_search(pair: &Pair<'_>) -> f32 {
    let searches = words(&pair.card.name).any(|word| word.eq_ignore_ascii_case("search"))
        && pair.view.traits(pair.row).input_words > 0;
    let has_name = pair.terms().any(|(term, impact)| {
        term.role != Role::Service && term.word.proper == 1.0 && impact.all == 0
    });
    f32::from(searches && has_name) * pair.view.smallness()
}

/// The action's cosine to the tool's vector, with most of its server's centroid projected out.
fn similarity_within_server(pair: &Pair<'_>) -> f32 {
    // Some of the centroid stays, or nothing would be left of a server's only tool.
    const REMOVED: f32 = 0.8;
    let along = pair.cosine(&pair.server.centroid);
    let length = (1.0 - REMOVED * (2.0 - REMOVED) * along * along).sqrt();
    (pair.action_cosine - REMOVED * along * pair.server.action_cosine) / length
}

/// 1 if query and tool both read or both change, and -1 if they differ.
fn read_write_match(pair: &Pair<'_>) -> f32 {
    let side = |verb: Option<Verb>| match verb {
        None | Some(Verb::Compute) => 0.0,
        Some(verb) if verb.reads() => 1.0,
        Some(_) => -1.0,
    };
    side(pair.query.parsed.verb) * side(pair.verb)
}

/// 1 if query and tool are both about one thing or both about many, and -1 if they differ.
fn one_or_many_match(pair: &Pair<'_>) -> f32 {
    let parsed = pair.query.parsed;
    let singles_out = |word: &str| matches!(word, "a" | "an" | "one" | "id" | "details" | "single");
    let is_single = || {
        !parsed.values.is_empty() || parsed.text.words.iter().any(|it| singles_out(&it.spelling))
    };
    let wanted = match parsed.verb {
        Some(Verb::List) => 1.0,
        Some(Verb::Get) if is_single() => -1.0,
        _ => return 0.0,
    };
    match pair.verb {
        Some(Verb::List) => wanted,
        Some(Verb::Get) if pair.route().trim_end_matches('/').ends_with('}') => -wanted,
        Some(Verb::Get) if pair.route().trim_end_matches('/').ends_with('s') => wanted,
        _ => 0.0,
    }
}

/// A server's main tools tend to have more inputs than its others.
fn relative_input_count(pair: &Pair<'_>) -> f32 {
    f32::from(pair.view.traits(pair.row).input_words).ln_1p()
        - pair.server.stats.input_words.ln_1p()
}
