//! Building shares of a catalog on other machines.

use super::Build;
use super::job::{Job, Outcome, Outcomes};
use crate::embed::Table;
use crate::order::{self, Order};
use crate::store::sections::{SectionWriter, to_json};
use crate::write::segment_writer::SegmentFiles;
use crate::{Progress, Result};

/// What a worker sends back.
pub struct Shard<B> {
    /// What became of each file.
    pub outcomes: B,
    /// The records and the index, unless no file had changed.
    pub segment: Option<(B, B)>,
}

impl Build {
    /// The files that other machines can read, in at least `count` shares of about equal bytes.
    pub fn orders(&self, count: usize) -> Vec<Order> {
        let jobs = self.jobs(self.files.iter().filter(|file| order::travels(file)), count);
        jobs.iter().map(|job| order::write(job, &job.files)).collect()
    }

    /// Takes in what [`run_order`] made of one of [`Self::orders`].
    pub fn accept(&mut self, shard: &Shard<impl AsRef<[u8]>>) -> Result<()> {
        if let Some((records, index)) = &shard.segment {
            self.writer.adopt(records.as_ref(), index.as_ref())?;
        }
        let mut outcomes: Outcomes = order::decode(shard.outcomes.as_ref())?;
        // The fault may be the worker's, such as a stale mount, so these are tried again here.
        outcomes.retain(|_, outcome| !matches!(outcome, Outcome::Failed(_)));
        self.outcomes.extend(outcomes);
        Ok(())
    }
}

/// Does one share. It reads sources and writes nothing, so it can be repeated or lost at any point.
pub fn run_order(order: &[u8], table: &Table, progress: &Progress) -> Result<Shard<Vec<u8>>> {
    let job: Job = order::read(order, |job: &Job| &job.files)?;
    let out =
        SegmentFiles { records: SectionWriter::in_memory(), index: SectionWriter::in_memory() };
    let (outcomes, files) = job.run(out, table, progress)?;
    let segment = files.map(|files| (files.records.bytes().to_vec(), files.index.bytes().to_vec()));
    Ok(Shard { outcomes: to_json(&outcomes), segment })
}
