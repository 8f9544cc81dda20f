//! The numbers that `benches/fit.py` fits. They ship beside the token table.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::features::{self, Features};
use crate::analysis::floats::dot;
use crate::search::context::view::View;
use crate::search::retrieve::shortlist::ShortlistWeights;

/// What everything counts for.
#[derive(Deserialize)]
pub(crate) struct Weights {
    pub(crate) shortlist: ShortlistWeights,
    /// What a step's best tool counts for, beside the best one for the whole request.
    pub(crate) step: f32,
    raw: Models,
    hinted: Models,
    /// A hidden layer over the features, for what counts only in some situations.
    interplay: Vec<Unit>,
}

/// The second stage, for requests with a hint or for those without.
#[derive(Deserialize)]
struct Models {
    plain: Linear,
    reranked: Linear,
    foreign: Linear,
    confidence: Linear,
    foreign_confidence: Linear,
}

#[derive(Deserialize)]
struct Unit {
    weights: Linear,
    output: f32,
}

/// Whose vectors the features come from.
#[derive(Clone, Copy)]
pub(crate) enum Evidence {
    /// The token table's.
    Table,
    /// Those, and MiniLM's own for the tool.
    Reranked,
    /// Another embedder's. Their cosines may lie anywhere, which only a linear model forgives.
    Foreign,
}

impl Evidence {
    /// What the features come from, before any reranking.
    pub(crate) fn of(view: &View<'_>) -> Self {
        if view.has_table_vectors() { Self::Table } else { Self::Foreign }
    }
}

impl Weights {
    pub(crate) fn scorer(&self, hinted: bool, evidence: Evidence) -> Scorer<'_> {
        let (models, interplay) = (self.models(hinted), self.interplay.as_slice());
        match evidence {
            Evidence::Table => Scorer { linear: &models.plain, interplay },
            Evidence::Reranked => Scorer { linear: &models.reranked, interplay },
            Evidence::Foreign => Scorer { linear: &models.foreign, interplay: &[] },
        }
    }

    /// How likely a tool with these features is what was asked for.
    pub(crate) fn confidence(&self, hinted: bool, evidence: Evidence, features: &Features) -> f32 {
        let Linear(weights) = match evidence {
            Evidence::Table | Evidence::Reranked => &self.models(hinted).confidence,
            Evidence::Foreign => &self.models(hinted).foreign_confidence,
        };
        1.0 / (1.0 + (-dot(weights, features)).exp())
    }

    fn models(&self, hinted: bool) -> &Models {
        if hinted { &self.hinted } else { &self.raw }
    }
}

/// Turns features into a score.
#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    linear: &'a Linear,
    interplay: &'a [Unit],
}

impl Scorer<'_> {
    pub(crate) fn score(self, features: &Features) -> f32 {
        dot(&self.linear.0, features) + self.interplay(features)
    }

    /// The parts of [`Self::score`], by name.
    pub(crate) fn points(self, features: &Features) -> BTreeMap<&'static str, f32> {
        let parts = features.iter().zip(self.linear.0).map(|(value, weight)| value * weight);
        let named = features::names().into_iter().zip(parts);
        named.chain([("interplay", self.interplay(features))]).collect()
    }

    fn interplay(self, features: &Features) -> f32 {
        self.interplay
            .iter()
            .map(|unit| unit.output * dot(&unit.weights.0, features).max(0.0))
            .sum()
    }
}

/// A weight for each feature. In JSON they go by name, and one that is left out is zero.
#[derive(Deserialize)]
#[serde(try_from = "BTreeMap<String, f32>")]
struct Linear(Features);

impl TryFrom<BTreeMap<String, f32>> for Linear {
    type Error = String;

    fn try_from(mut named: BTreeMap<String, f32>) -> Result<Self, String> {
        let weights = features::names().map(|name| named.remove(name).unwrap_or(0.0));
        match named.keys().next() {
            Some(name) => Err(format!("there is no feature {name:?}")),
            None => Ok(Self(weights)),
        }
    }
}
