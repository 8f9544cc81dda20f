//! Building partitions of a catalog on other machines.

use toolvane_ingest::Progress;
use toolvane_ingest::task::{self, Task};

use super::Build;
use super::job::{Job, Outcomes};
use crate::Result;
use crate::analysis::StaticEmbeddings;
use crate::store::sections::SectionWriter;
use crate::writer::segment_writer::SegmentFiles;

/// What a worker sends back.
pub struct TaskOutput<B> {
    /// What became of each file.
    pub outcomes: B,
    /// The records and the index, unless no file had changed.
    pub segment: Option<(B, B)>,
}

impl Build {
    /// Splits the files that other machines can read into at least `count` tasks of similar size.
    pub fn tasks(&self, count: usize) -> Vec<Task> {
        let jobs = self.jobs(self.files.iter().filter(|file| task::is_distributable(file)), count);
        jobs.iter().map(|job| task::write(job, &job.files)).collect()
    }

    /// Takes in what [`run_task`] made of one of [`Self::tasks`].
    pub fn accept(&mut self, output: &TaskOutput<impl AsRef<[u8]>>) -> Result<()> {
        if let Some((records, index)) = &output.segment {
            self.writer.import_segment(records.as_ref(), index.as_ref())?;
        }
        let mut outcomes: Outcomes = task::decode(output.outcomes.as_ref())?;
        // The fault may be the worker's, such as a stale mount, so these are tried again here.
        outcomes.retain(|_, outcome| !outcome.has_failed());
        self.outcomes.extend(outcomes);
        Ok(())
    }
}

/// Runs one task. It reads sources and writes nothing, so it can be repeated or lost at any point.
pub fn run_task(
    task: &[u8],
    table: &StaticEmbeddings,
    progress: &Progress,
) -> Result<TaskOutput<Vec<u8>>> {
    let job: Job = task::read(task, |job: &Job| &job.files)?;
    let out =
        SegmentFiles { records: SectionWriter::in_memory(), index: SectionWriter::in_memory() };
    let (outcomes, files) = job.run(out, table, progress)?;
    let segment = files.map(|files| (files.records.bytes().to_vec(), files.index.bytes().to_vec()));
    Ok(TaskOutput { outcomes: task::encode(&outcomes), segment })
}
