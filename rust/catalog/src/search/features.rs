//! The second stage's features: small facts about one request and one tool.

use std::rc::Rc;

use toolvane_tools::Card;

use super::directory::Listing;
use super::glossary::{Gloss, Glossary};
use super::intent;
use super::links::Link;
use super::query::{Query, QueryTerm, Role};
use super::view::View;
use crate::index::postings::{FULL_IMPACT, Impact};
use crate::index::vectors::Probe;
use crate::snapshot::Row;
use crate::text::verbs::Verb;
use crate::text::words;

type Feature = fn(&Pair<'_>) -> f32;

const FEATURES: [(&str, Feature); 44] = [
    ("bias", |_| 1.0),
    ("exact", |pair| pair.exact.into()),
    // Words
    ("keyword", keyword),
    ("keyword_long", |pair| keyword(pair) * ((pair.query.terms.len() + 1) as f32 / 7.0).ln()),
    ("purpose", purpose),
    ("purpose_small", |pair| purpose(pair) * pair.smallness()),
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
    ("cosine", |pair| pair.cosine(&pair.query.whole)),
    ("action", |pair| pair.cosine(&pair.query.action)),
    ("action_small", |pair| pair.cosine(&pair.query.action) * pair.smallness()),
    ("distinct", distinct),
    ("implied", |pair| pair.card_words().map(|word| word.implied).fold(0.0, f32::max)),
    ("resource_implied", |pair| pair.resource().map_or(0.0, |word| word.implied)),
    // The server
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
    ("deprecated", |pair| pair.card.deprecated.into()),
    ("superseded", |pair| pair.view.is_superseded(pair.server).into()),
    // Set by reranking, from the model's own vector for the tool
    ("model_cosine", |_| 0.0),
    ("model_action", |_| 0.0),
];

/// A value for each feature.
pub(super) type Features = [f32; FEATURES.len()];

/// The names of the second stage's features.
pub(super) fn names() -> [&'static str; FEATURES.len()] {
    FEATURES.map(|(name, _)| name)
}

/// Sets the features that need the model's own `vector` for the tool.
pub(super) fn add_model(features: &mut Features, vector: &Probe, [whole, action]: &[Probe; 2]) {
    let [.., model_cosine, model_action] = features;
    (*model_cosine, *model_action) = (vector.cosine(whole), vector.cosine(action));
}

/// A request and a tool, with what several features need.
pub(super) struct Pair<'a> {
    view: &'a View<'a>,
    query: &'a Query<'a>,
    row: Row,
    server: &'a Listing,
    card: &'a Card,
    exact: bool,
    verb: Option<Verb>,
    /// Of each of the query's terms.
    impacts: Vec<Impact>,
    saliences: Rc<[f32]>,
    /// Its first sentence.
    summary: Vec<Rc<Gloss>>,
    name: Vec<Rc<Gloss>>,
    /// Without its variables.
    path: Vec<Rc<Gloss>>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        query: &'a Query<'a>,
        glossary: &mut Glossary<'_>,
        (row, card): (Row, &'a Card),
        exact: bool,
    ) -> Self {
        let steps = card.path.as_deref().unwrap_or_default().split('/');
        let fixed_steps: Vec<_> = steps.filter(|step| !step.starts_with('{')).collect();
        Self {
            server: view.server_of(row),
            verb: intent::of_tool(card),
            impacts: query.terms.iter().map(|it| it.term.impact(row)).collect(),
            saliences: Rc::clone(&glossary.saliences),
            summary: glossary.read(card.summary.split(". ").next().unwrap_or_default()),
            name: glossary.read(card.operation_id.as_ref().unwrap_or(&card.name)),
            path: glossary.read(&fixed_steps.join(" ")),
            view,
            query,
            row,
            card,
            exact,
        }
    }

    pub(super) fn features(&self) -> Features {
        FEATURES.map(|(_, feature)| feature(self))
    }

    /// The request's words that the tool or its server has.
    pub(super) fn matched_words(&self) -> Vec<String> {
        let matched = self.terms().filter(|(_, impact)| impact.all > 0);
        matched.map(|(term, _)| term.word.spelling.clone()).collect()
    }

    pub(super) fn cosine(&self, probe: &Probe) -> f32 {
        self.view.columns[self.row.segment].space.tools.cosine(probe, self.row.row)
    }

    fn terms(&self) -> impl Iterator<Item = (&QueryTerm<'a>, Impact)> {
        self.query.terms.iter().zip(self.impacts.iter().copied())
    }

    /// The mean of `value` over the terms with this role, weighted by their rarity.
    fn share(&self, role: Role, value: impl Fn(usize, Impact) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (at, (term, impact)) in self.terms().enumerate().filter(|(_, it)| it.0.role == role) {
            sum += term.term.rarity * value(at, impact);
            total += term.term.rarity;
        }
        sum / total
    }

    /// How well the best word on the card matches the action term at `at`.
    fn likeness(&self, at: usize) -> f32 {
        self.card_words().map(|word| word.likeness[at]).fold(0.0, f32::max)
    }

    fn card_words(&self) -> impl Iterator<Item = &Rc<Gloss>> {
        [&self.summary, &self.name, &self.path].into_iter().flatten()
    }

    /// The mean of `value` over the action's terms, weighted by how much each says.
    fn salient_share(&self, value: impl Fn(usize) -> f32) -> f32 {
        let weighted = self.saliences.iter().enumerate().map(|(at, salience)| salience * value(at));
        weighted.sum::<f32>() / self.saliences.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Whether the tool has the action term at `at` anywhere, or has the like of it on its card.
    fn coverage(&self, at: usize) -> f32 {
        self.likeness(at).max(f32::from(self.impacts[at].all > 0))
    }

    /// 1 if `line` says all that the action does and nothing more, and falling fast from there.
    fn echo(&self, line: &[Rc<Gloss>]) -> f32 {
        let said =
            self.salient_share(|at| line.iter().map(|it| it.likeness[at]).fold(0.0, f32::max));
        let asked = line.iter().map(|word| word.asked).sum::<f32>() / line.len().max(1) as f32;
        (said * asked).powi(2)
    }

    /// The word that the path, or else the name, ends in.
    fn resource(&self) -> Option<&Rc<Gloss>> {
        self.path.last().or(self.name.last())
    }

    /// 1 for a catalog of up to 100 tools, falling to 0 at 100,000.
    fn smallness(&self) -> f32 {
        ((5.0 - (self.view.tools as f32).log10()) / 3.0).clamp(0.0, 1.0)
    }

    fn link(&self) -> Link {
        self.query.links[self.server.number]
    }

    fn asks(&self, verb: Verb) -> bool {
        self.query.phrase.verb == Some(verb)
    }

    fn route(&self) -> &str {
        self.card.path.as_deref().unwrap_or_default()
    }
}

fn strength(impact: u8) -> f32 {
    f32::from(impact) / FULL_IMPACT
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
    f32::from(searches && has_name) * pair.smallness()
}

/// The action against what sets the tool apart from the others on its server.
fn distinct(pair: &Pair<'_>) -> f32 {
    // Some of the centroid stays, or nothing would be left of a server's only tool.
    const REMOVED: f32 = 0.8;
    let slot = pair.server.slot;
    let centroid = pair.view.columns[slot.segment].space.centroids.probe(slot.slot as u32);
    let along = pair.cosine(&centroid);
    let length = (1.0 - REMOVED * (2.0 - REMOVED) * along * along).sqrt();
    (pair.cosine(&pair.query.action) - REMOVED * along * centroid.cosine(&pair.query.action))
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
