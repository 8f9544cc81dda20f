//! The numbers that `benches/fit.py` fits. They ship beside the token table, as JSON.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::features::{self, Features};

/// What everything counts for.
#[derive(Deserialize)]
pub struct Weights {
    pub(super) shortlist: Shortlist,
    /// What a step's best tool counts for, beside the best one for the whole request.
    pub(super) step: f32,
    raw: Models,
    hinted: Models,
}

impl Weights {
    pub(super) fn models(&self, hinted: bool) -> &Models {
        if hinted { &self.hinted } else { &self.raw }
    }
}

/// The first stage's score is a tool's cosine plus these shares.
#[derive(Deserialize)]
pub(super) struct Shortlist {
    /// How many tools go on to the second stage.
    pub(super) length: usize,
    pub(super) keyword: f32,
    /// Of the links between the request's names and the tool's server.
    pub(super) link: f32,
    /// Of the cosine to the tool's server.
    pub(super) server: f32,
    /// Of a hint's vector in the request's.
    pub(super) hint: f32,
}

/// The second stage, for one kind of request.
#[derive(Deserialize)]
pub(super) struct Models {
    pub(super) plain: Linear,
    pub(super) reranked: Linear,
    /// Gives the log-odds that a hit is what was asked for.
    pub(super) confidence: Linear,
}

/// A weight for each feature. In JSON they go by name, and one that is left out is zero.
#[derive(Deserialize)]
#[serde(try_from = "BTreeMap<String, f32>")]
pub(super) struct Linear(pub(super) Features);

impl Linear {
    pub(super) fn score(&self, features: &Features) -> f32 {
        crate::embed::floats::dot(&self.0, features)
    }
}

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
