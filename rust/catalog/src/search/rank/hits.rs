//! From the rankings of a query and of its steps to its hits.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::describer::Ranked;
use super::features;
use super::options::Options;
use super::ranking::Ranking;
use crate::Result;
use crate::reader::snapshot::Row;
use crate::search::context::scope::Scope;
use crate::search::context::view::View;
use crate::search::retrieve::filter::Allowed;

/// The floor under the confidence by which a step is weighted.
const MIN_STEP_CONFIDENCE: f32 = 0.02;

/// A tool that was found.
#[derive(Debug, PartialEq)]
pub struct Hit {
    /// The tool's id.
    pub id: String,
    /// Its server's id.
    pub server: String,
    /// Its HTTP method, if it has one.
    pub method: Option<String>,
    /// Its path, if it has one.
    pub path: Option<String>,
    /// What it does, in one line.
    pub summary: String,
    /// How well it fits, beside the other hits: higher is better.
    pub score: f32,
    /// How likely it does what was asked, from 0 to 1.
    pub confidence: f32,
    /// The ids of the same operation in other editions of its API.
    pub variants: Vec<String>,
    /// Why it was found, if that was asked for.
    pub explanation: Option<Explanation>,
}

/// How a hit's score came about.
#[derive(Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The query's words that the tool or its server has.
    pub words: Vec<String>,
    /// Its BM25F score.
    pub keyword: f32,
    /// The cosine of its vector to the query's.
    pub vector: f32,
    /// The value of each feature.
    pub features: BTreeMap<&'static str, f32>,
    /// The parts of the score that are not zero.
    pub points: BTreeMap<&'static str, f32>,
}

/// A tool's score for the whole query, and the ranking that did most for it.
struct Merged<'a> {
    score: f32,
    ranking: &'a Ranking<'a>,
    tool: &'a Ranked,
}

pub(crate) fn of(
    view: &View<'_>,
    rankings: &[Ranking<'_>],
    allowed: &Allowed,
    options: &Options,
) -> Result<Vec<Hit>> {
    let merged = merge(view, rankings);
    let rows = view.sort_by_score(merged.iter().map(|(&row, it)| (it.score, row)).collect());
    // Steps may each choose another edition of one operation.
    let mut groups: Vec<_> =
        view.distinct(rows.iter().copied(), &Scope::All).take(options.k).collect();
    // Being editions is not transitive, so collapsing twice can leave too few.
    if groups.len() < options.k.min(rankings[0].tools.len()) {
        groups = rows
            .iter()
            .take(options.k)
            .map(|&row| (row, view.variants(row, &Scope::All)))
            .collect();
    }
    let hits = groups.into_iter().map(|(row, variants)| {
        let Merged { score, ranking, tool } = merged[&row];
        let variants = variants.into_iter().filter(|&row| allowed.has(view, row));
        let mut variants = variants.map(|row| view.snapshot.id(row)).collect::<Result<Vec<_>>>()?;
        variants.sort_unstable();
        let server = view.snapshot.server_in(view.server_of(row).slot).id.clone();
        Ok(Hit {
            id: format!("{server}/{}", tool.card.name),
            method: tool.card.method.clone(),
            path: tool.card.path.clone(),
            summary: tool.card.summary.clone(),
            confidence: ranking.confidence(view, tool),
            explanation: options.explain.then(|| explain(score, ranking, tool)),
            server,
            score,
            variants,
        })
    });
    hits.collect()
}

/// Fuses the rankings of a query and its steps, much as reciprocal rank fusion does.
///
/// In each ranking, a tool gets its odds relative to that ranking's best tool, divided by its rank.
/// These are summed, so every step's best tool comes before any step's long tail.
fn merge<'a>(view: &View<'_>, rankings: &'a [Ranking<'a>]) -> HashMap<Row, Merged<'a>> {
    let mut sums: HashMap<Row, (f64, Merged<'a>)> = HashMap::default();
    let top = |ranking: &Ranking<'_>| ranking.tools.first().map_or(0.0, |tool| tool.score);
    for (step, ranking) in rankings.iter().enumerate() {
        // Not every clause asks for something that the catalog has.
        let confidence = |best| ranking.confidence(view, best);
        let weight = match step {
            0 => 1.0,
            _ => {
                ranking.weights.step
                    * ranking.tools.first().map_or(0.0, confidence).max(MIN_STEP_CONFIDENCE)
            }
        };
        for (rank, tool) in (1_u32..).zip(&ranking.tools) {
            let score = match rankings {
                [_] => tool.score,
                _ => top(&rankings[0]) + tool.score - top(ranking) + (weight / rank as f32).ln(),
            };
            let part = || Merged { score, ranking, tool };
            let (sum, best) = sums.entry(tool.row).or_insert_with(|| (0.0, part()));
            *sum += f64::from(score).exp();
            if score > best.score {
                *best = part();
            }
        }
    }
    let total =
        |(row, (sum, best)): (_, (f64, _))| (row, Merged { score: sum.ln() as f32, ..best });
    sums.into_iter().map(total).collect()
}

fn explain(score: f32, ranking: &Ranking<'_>, tool: &Ranked) -> Explanation {
    let mut points = match ranking.scorer {
        Some(scorer) => scorer.points(&tool.features),
        None => [(features::MCP_ZERO, tool.score)].into(),
    };
    points.insert(features::MULTI_STEP, score - tool.score);
    points.retain(|_, points| points.abs() > 1e-6);
    Explanation {
        words: tool.words.clone(),
        keyword: tool.keyword,
        vector: tool.cosine,
        features: features::names().into_iter().zip(tool.features).collect(),
        points,
    }
}
