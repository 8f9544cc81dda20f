//! Fingerprinting an embedder by its vector for a sample text, since a name can stand for anything.

use serde::{Deserialize, Serialize};

use super::embedder::Embedder;
use super::floats;
use crate::{Error, Result};

const SAMPLE_TEXT: &str =
    "Tracker: list issues. List the open issues of a repository, newest first.";
/// The sample's vector is folded to this length, to keep the manifest small.
const SAMPLE_LENGTH: usize = 32;
/// Between unit vectors. It leaves room for rounding and quantising; unrelated ones are 1.4 apart.
const MAX_DISTANCE: f32 = 0.3;

/// What a catalog remembers of the embedder that made its vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) name: String,
    pub(crate) dimensions: usize,
    /// In thousandths.
    sample: [i16; SAMPLE_LENGTH],
    /// A hash of the address that got the texts, if a service embedded them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) endpoint: Option<String>,
}

impl Identity {
    pub(crate) fn of(embedder: &dyn Embedder) -> Result<Self> {
        let vector = floats::normalize(embedder.embed(&[SAMPLE_TEXT])?.swap_remove(0));
        let mut sample = [0.0; SAMPLE_LENGTH];
        vector.chunks(SAMPLE_LENGTH).for_each(|part| floats::add_scaled(&mut sample, 1000.0, part));
        let (name, dimensions) = (embedder.name().to_owned(), vector.len());
        Ok(Self { name, dimensions, sample: sample.map(|value| value as i16), endpoint: None })
    }

    /// Fails unless `other` gives the same vectors as `ours`. `None` is the built-in one.
    pub(crate) fn check(ours: Option<&Self>, other: Option<&Self>) -> Result<()> {
        let agree = match (ours, other) {
            (Some(a), Some(b)) => {
                let gaps = a.sample.iter().zip(b.sample).map(|(&a, b)| f32::from(a) - f32::from(b));
                a.dimensions == b.dimensions
                    && floats::norm(&Vec::from_iter(gaps)) <= 1000.0 * MAX_DISTANCE
            }
            (a, b) => a == b,
        };
        let [ours, other] =
            [ours, other].map(|it| it.map_or("the built-in static model", |it| &it.name));
        let reason = format!(
            "the catalog was embedded by {ours}, and {other} gives other vectors; \
             a catalog for another embedder needs a folder of its own"
        );
        if agree { Ok(()) } else { Err(Error::Embedder(reason.into())) }
    }
}
