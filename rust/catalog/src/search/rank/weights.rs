//! The ranking model: a linear part plus an MLP with one hidden layer, over the features.
//!
//! `training/ranking` fits the weights, which ship as `ranking.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::features::{self, Features};
use crate::analysis::floats::{add_scaled, dot};
use crate::search::context::view::View;
use crate::search::retrieve::retriever::ShortlistWeights;

/// The contents of `ranking.json`.
#[derive(Deserialize)]
pub(crate) struct Weights {
    pub(crate) shortlist: ShortlistWeights,
    /// The weight of a step's best tool, relative to the best one for the whole query.
    pub(crate) step: f32,
    raw: Models,
    hinted: Models,
    /// ReLU units over the features, for what matters only in combination.
    hidden_layer: HiddenLayer,
}

/// The linear models for queries with a hint, or for those without.
#[derive(Deserialize)]
struct Models {
    plain: Linear,
    reranked: Linear,
    custom_embedder: Linear,
    confidence: Linear,
    custom_embedder_confidence: Linear,
}

#[derive(Deserialize)]
struct HiddenUnit {
    weights: Linear,
    output: f32,
}

/// The units' weights go by feature, so that the many features that are zero cost nothing.
#[derive(Deserialize)]
#[serde(from = "Vec<HiddenUnit>")]
struct HiddenLayer {
    /// For each feature, its weight in each unit.
    inputs: Vec<Vec<f32>>,
    outputs: Vec<f32>,
}

impl From<Vec<HiddenUnit>> for HiddenLayer {
    fn from(units: Vec<HiddenUnit>) -> Self {
        let of_feature = |at: usize| units.iter().map(|unit| unit.weights.0[at]).collect();
        let inputs = (0..features::names().len()).map(of_feature).collect();
        Self { inputs, outputs: units.iter().map(|unit| unit.output).collect() }
    }
}

impl HiddenLayer {
    fn score(&self, features: &Features) -> f32 {
        let mut activations = vec![0.0; self.outputs.len()];
        for (&value, weights) in features.iter().zip(&self.inputs).filter(|it| *it.0 != 0.0) {
            add_scaled(&mut activations, value, weights);
        }
        activations.iter_mut().for_each(|activation| *activation = activation.max(0.0));
        dot(&activations, &self.outputs)
    }
}

/// Where the tool vectors behind the features come from.
#[derive(Clone, Copy)]
pub(crate) enum VectorSource {
    /// The static embeddings.
    Static,
    /// Those, and MiniLM's own for the tool.
    Reranked,
    /// A user's embedder. Its cosines may lie outside the range that the hidden layer was trained
    /// on, so only a linear model is used.
    CustomEmbedder,
}

impl VectorSource {
    /// What the features come from, before any reranking.
    pub(crate) fn of(view: &View<'_>) -> Self {
        if view.has_static_vectors() { Self::Static } else { Self::CustomEmbedder }
    }
}

impl Weights {
    pub(crate) fn scorer(&self, hinted: bool, source: VectorSource) -> Scorer<'_> {
        let (models, hidden_layer) = (self.models(hinted), Some(&self.hidden_layer));
        match source {
            VectorSource::Static => Scorer { linear: &models.plain, hidden_layer },
            VectorSource::Reranked => Scorer { linear: &models.reranked, hidden_layer },
            VectorSource::CustomEmbedder => {
                Scorer { linear: &models.custom_embedder, hidden_layer: None }
            }
        }
    }

    /// How likely a tool with these features is what was asked for.
    pub(crate) fn confidence(
        &self,
        hinted: bool,
        source: VectorSource,
        features: &Features,
    ) -> f32 {
        let Linear(weights) = match source {
            VectorSource::Static | VectorSource::Reranked => &self.models(hinted).confidence,
            VectorSource::CustomEmbedder => &self.models(hinted).custom_embedder_confidence,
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
    hidden_layer: Option<&'a HiddenLayer>,
}

impl Scorer<'_> {
    pub(crate) fn score(self, features: &Features) -> f32 {
        dot(&self.linear.0, features) + self.hidden_layer(features)
    }

    /// The parts of [`Self::score`], by name.
    pub(crate) fn points(self, features: &Features) -> BTreeMap<&'static str, f32> {
        let parts = features.iter().zip(self.linear.0).map(|(value, weight)| value * weight);
        let named = features::names().into_iter().zip(parts);
        named.chain([(features::HIDDEN_LAYER, self.hidden_layer(features))]).collect()
    }

    fn hidden_layer(self, features: &Features) -> f32 {
        self.hidden_layer.map_or(0.0, |layer| layer.score(features))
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
