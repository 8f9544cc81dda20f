//! Jobs and their results as bytes, for whatever carries them between machines.

use serde::{Deserialize, Serialize};

use super::Build;
use super::job::{Job, Outcomes};
use crate::embed::Table;
use crate::sources::SourceFile;
use crate::store::sections::{SectionWriter, to_json};
use crate::write::segment_writer::SegmentFiles;
use crate::{Error, Progress, Result};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Order<J> {
    release: String,
    job: J,
}

/// What a worker sends back.
pub struct Shard<B> {
    /// What became of each file.
    pub outcomes: B,
    /// The records and the index, unless no file had changed.
    pub segment: Option<(B, B)>,
}

impl Build {
    /// The files that other machines can read, as at least `count` jobs of about equal bytes.
    ///
    /// Each comes with the size of its files.
    pub fn orders(&self, count: usize) -> Vec<(Vec<u8>, u64)> {
        let travels = |file: &&SourceFile| {
            file.content.is_none()
                && file.reach.fetch.is_none()
                && file.path.is_absolute()
                && file.path.to_str().is_some()
        };
        let jobs = self.jobs(self.files.iter().filter(travels), count).into_iter();
        let order = |job: Job| {
            let bytes = job.files.iter().map(|file| file.bytes).sum();
            (to_json(&Order { release: RELEASE.to_owned(), job }), bytes)
        };
        jobs.map(order).collect()
    }

    /// Takes in what [`run_order`] made of one of [`Self::orders`].
    pub fn accept(&mut self, shard: &Shard<impl AsRef<[u8]>>) -> Result<()> {
        if let Some((records, index)) = &shard.segment {
            self.writer.adopt(records.as_ref(), index.as_ref())?;
        }
        self.outcomes.extend(decode::<Outcomes>(shard.outcomes.as_ref())?);
        Ok(())
    }
}

/// Does one job. It reads sources and writes nothing, so it can be repeated or lost at any point.
pub fn run_order(order: &[u8], table: &Table, progress: &Progress) -> Result<Shard<Vec<u8>>> {
    let Order::<serde_json::Value> { release, job } = decode(order)?;
    if release != RELEASE {
        return Err(Error::Worker(format!("it has toolvane {RELEASE}, not {release}")));
    }
    let job: Job = serde_json::from_value(job).map_err(|error| Error::Worker(error.to_string()))?;
    // Otherwise a worker without the shared folder would report all its specs as unreadable.
    if let Some(file) = job.files.first().filter(|_| !job.files.iter().any(|it| it.path.exists())) {
        let path = file.path.display();
        return Err(Error::Worker(format!("it cannot see {path}; all need the same source paths")));
    }
    let out =
        SegmentFiles { records: SectionWriter::in_memory(), index: SectionWriter::in_memory() };
    let (outcomes, files) = job.run(out, table, progress)?;
    let segment = files.map(|files| (files.records.bytes().to_vec(), files.index.bytes().to_vec()));
    Ok(Shard { outcomes: to_json(&outcomes), segment })
}

fn decode<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::Worker(error.to_string()))
}
