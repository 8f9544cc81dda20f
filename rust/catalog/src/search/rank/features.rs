//! The second stage's features: small facts about one request and one tool.

use std::rc::Rc;

use super::pair::Pair;
use super::word_matcher::Gloss;
use crate::analysis::verbs::Verb;
use crate::analysis::words;
use crate::index::postings::FULL_IMPACT;
use crate::index::vectors::Probe;
use crate::search::query::prepared::Role;
use crate::search::query::vectors::Aim;

type Feature = fn(&Pair<'_>) -> f32;

const FEATURES: [(&str, Feature); 60] = [
    ("bias", |_| 1.0),
    ("exact", |pair| pair.exact.into()),
    // Words
    ("keyword", keyword),
    ("keyword_long", |pair| keyword(pair) * ((pair.query.terms.len() + 1) as f32 / 7.0).ln()),
    ("purpose", purpose),
    ("purpose_small", |pair| purpose(pair) * pair.view.smallness()),
    ("inputs", inputs),
    ("covered", |pair| pair.share(Role::Action, |at, _| pair.coverage(at))),
    ("headline", |pair| pair.share(Role::Action, |at, _| pair.likeness(at))),
    ("salient", |pair| pair.salient_share(|at| pair.coverage(at))),
    ("salient_purpose", |pair| pair.salient_share(|at| f32::from(pair.impacts[at].purpose > 0))),
    ("echo", |pair| pair.echo(&pair.summary).max(pair.echo(&pair.name))),
    ("misnumbered", |pair| f32::from(pair.name.iter().any(|word| word.misnumbered))),
    ("phrase", phrase),
    ("unasked_summary", |pair| unasked(&pair.summary)),
    ("unasked_name", |pair| unasked(&pair.name)),
    ("unasked_path", |pair| unasked(&pair.path)),
    ("resource", |pair| pair.resource().map_or(0.0, |word| word.asked)),
    ("strangers", strangers),
    // Vectors
    ("cosine", |pair| pair.cosine(&pair.query.aim.whole)),
    ("action", |pair| pair.cosine(&pair.query.aim.action)),
    ("action_small", |pair| pair.cosine(&pair.query.aim.action) * pair.view.smallness()),
    ("distinct", distinct),
    ("implied", |pair| pair.card_words().map(|word| word.implied).fold(0.0, f32::max)),
    ("resource_implied", |pair| pair.resource().map_or(0.0, |word| word.implied)),
    // The interpreter's shift
    ("shift", |pair| pair.query.aim.shift(|shift| pair.cosine(shift))),
    ("shift_server", |pair| pair.query.aim.shift(|shift| pair.centroid(shift))),
    ("shift_summary", |pair| shift_of(&pair.summary)),
    ("shift_name", |pair| shift_of(&pair.name)),
    ("shift_word", |pair| pair.card_words().map(|word| word.shift).fold(0.0, f32::max)),
    // The server
    ("size", |pair| (pair.server.rows.len() as f32).ln()),
    ("about", |pair| pair.query.about(pair.view, pair.server)),
    ("centroid", |pair| pair.query.centroid(pair.view, pair.server)),
    ("service", |pair| pair.share(Role::Service, |_, impact| strength(impact.all))),
    ("name", |pair| pair.link().name),
    ("topic", |pair| pair.link().topic),
    ("brand", |pair| pair.link().brand),
    ("branded", |pair| pair.link().branded),
    ("unnamed", |pair| (pair.link().unnamed.max(0.0) / 5.0).ln_1p()),
    // The kind of action
    ("reads", reads),
    ("deletes", |pair| f32::from(pair.verb == Some(Verb::Delete) && !pair.asks(Verb::Delete))),
    ("verb", |pair| f32::from(pair.verb.is_some_and(|verb| pair.asks(verb)))),
    ("many", many),
    ("finder", finder),
    // The tool alone
    ("rich", rich),
    ("nested", |pair| (pair.route().matches('{').count() as f32).ln_1p()),
    ("depth", |pair| (pair.path.len() as f32).ln_1p()),
    ("wordy", |pair| (pair.summary.len() as f32).ln_1p()),
    ("read_only", |pair| pair.card.read_only.into()),
    ("posts", |pair| (pair.card.method.as_deref() == Some("post")).into()),
    ("deprecated", |pair| pair.card.deprecated.into()),
    ("superseded", |pair| pair.view.is_superseded(pair.server).into()),
    // The situation, which is the same for all tools and so counts only in interplay
    ("hinted", |pair| pair.query.phrase.hint.is_some().into()),
    ("named", |pair| pair.query.named),
    ("long", |pair| (pair.query.actions().len() as f32).ln_1p()),
    ("small", |pair| pair.view.smallness()),
    // Set by reranking, from the model's own vector for the tool
    ("model_cosine", |_| 0.0),
    ("model_action", |_| 0.0),
    ("model_shift", |_| 0.0),
    ("model_small", |_| 0.0),
];

/// A value for each feature.
pub(crate) type Features = [f32; FEATURES.len()];

/// The names of the second stage's features.
pub(crate) fn names() -> [&'static str; FEATURES.len()] {
    FEATURES.map(|(name, _)| name)
}

pub(crate) fn of(pair: &Pair<'_>) -> Features {
    FEATURES.map(|(_, feature)| feature(pair))
}

/// Sets the features that need the model's own `vector` for the tool.
pub(crate) fn add_model(features: &mut Features, vector: &Probe, aim: &Aim) {
    let [.., small, cosine, action, shift, action_small] = features;
    (*cosine, *action) = (vector.cosine(&aim.whole), vector.cosine(&aim.action));
    (*shift, *action_small) = (aim.shift(|shift| vector.cosine(shift)), *action * *small);
}

fn strength(impact: u8) -> f32 {
    f32::from(impact) / FULL_IMPACT
}

/// How far the shift goes towards the words' summed vector, taking them to be at right angles.
fn shift_of(words: &[Rc<Gloss>]) -> f32 {
    let length = words.iter().map(|word| word.salience.powi(2)).sum::<f32>().sqrt();
    words.iter().map(|word| word.salience * word.shift).sum::<f32>() / length.max(f32::MIN_POSITIVE)
}

/// BM25F, as a share of the best tool's.
fn keyword(pair: &Pair<'_>) -> f32 {
    pair.query.keywords.score(pair.row) * pair.query.keywords.scale
}

/// BM25F of the action alone, over the fields that say what the tool does.
fn purpose(pair: &Pair<'_>) -> f32 {
    pair.share(Role::Action, |_, impact| strength(impact.purpose))
}

/// The words that only the tool's inputs account for.
fn inputs(pair: &Pair<'_>) -> f32 {
    pair.share(Role::Action, |_, it| strength(it.inputs) / (1.0 + 4.0 * strength(it.purpose)))
}

/// How many neighbouring words of the request are neighbours on the card too.
fn phrase(pair: &Pair<'_>) -> f32 {
    let neighbours = || [&pair.summary, &pair.name].into_iter().flat_map(|it| it.windows(2));
    let best = |at: usize| {
        neighbours().map(|two| two[0].likeness[at - 1] * two[1].likeness[at]).fold(0.0, f32::max)
    };
    (1..pair.query.actions().len()).map(best).sum::<f32>().ln_1p()
}

/// How much a field says that the request does not.
fn unasked(words: &[Rc<Gloss>]) -> f32 {
    (words.iter().map(|word| word.rarity * (1.0 - word.asked)).sum::<f32>() / 5.0).ln_1p()
}

/// The names in the request that neither the tool nor its server knows.
fn strangers(pair: &Pair<'_>) -> f32 {
    let unknown = pair.terms().filter(|(term, impact)| term.role != Role::Value && impact.all == 0);
    let rarest = (pair.view.tools as f32).mul_add(2.0, 2.0).ln();
    unknown.map(|(it, _)| it.word.proper * it.term.rarity / rarest).fold(0.0, f32::max)
}

/// A thing that is known only by its name has to be searched for before other tools can take it.
///
/// In a large catalog, an unknown name is more likely that of a service.
fn finder(pair: &Pair<'_>) -> f32 {
    let searches = words(&pair.card.name).any(|word| word.eq_ignore_ascii_case("search"))
        && pair.view.traits(pair.row).input_words > 0;
    let has_name = pair.terms().any(|(term, impact)| {
        term.role != Role::Service && term.word.proper == 1.0 && impact.all == 0
    });
    f32::from(searches && has_name) * pair.view.smallness()
}

/// The action against what sets the tool apart from the others on its server.
fn distinct(pair: &Pair<'_>) -> f32 {
    // Some of the centroid stays, or nothing would be left of a server's only tool.
    const REMOVED: f32 = 0.8;
    let slot = pair.server.slot;
    let centroid = pair.view.columns[slot.segment].space.centroids.probe(slot.slot as u32);
    let along = pair.cosine(&centroid);
    let length = (1.0 - REMOVED * (2.0 - REMOVED) * along * along).sqrt();
    (pair.cosine(&pair.query.aim.action)
        - REMOVED * along * centroid.cosine(&pair.query.aim.action))
        / length
}

/// 1 if request and tool both read or both change, and -1 if they differ.
fn reads(pair: &Pair<'_>) -> f32 {
    let side = |verb: Option<Verb>| match verb {
        None | Some(Verb::Compute) => 0.0,
        Some(verb) if verb.reads() => 1.0,
        Some(_) => -1.0,
    };
    side(pair.query.phrase.verb) * side(pair.verb)
}

/// 1 if request and tool are both about one thing or both about many, and -1 if they differ.
fn many(pair: &Pair<'_>) -> f32 {
    let phrase = pair.query.phrase;
    let singles_out = |word: &str| matches!(word, "a" | "an" | "one" | "id" | "details" | "single");
    let is_single = || {
        !phrase.values.is_empty() || phrase.text.words.iter().any(|it| singles_out(&it.spelling))
    };
    let asked = match phrase.verb {
        Some(Verb::List) => 1.0,
        Some(Verb::Get) if is_single() => -1.0,
        _ => return 0.0,
    };
    match pair.verb {
        Some(Verb::List) => asked,
        Some(Verb::Get) if pair.route().trim_end_matches('/').ends_with('}') => -asked,
        Some(Verb::Get) if pair.route().trim_end_matches('/').ends_with('s') => asked,
        _ => 0.0,
    }
}

/// A server's main tools tend to have more inputs than its others.
fn rich(pair: &Pair<'_>) -> f32 {
    f32::from(pair.view.traits(pair.row).input_words).ln_1p() - pair.server.input_words.ln_1p()
}
