//! A catalog of tools that are in memory already. Its one segment never reaches a disk.

use std::sync::Arc;

use rayon::prelude::*;
use toolvane_ingest::Progress;
use toolvane_tools::Api;

use super::build::describe;
use super::segment_writer::{SegmentFiles, SegmentWriter};
use crate::analysis::StaticEmbeddings;
use crate::reader::segment::Segment;
use crate::store::manifest::Manifest;
use crate::store::origin::Origin;
use crate::store::sections::SectionWriter;
use crate::{Result, Snapshot};

impl Snapshot {
    /// Indexes `servers`, whose ids are distinct.
    pub fn in_memory(
        servers: &[(String, Api)],
        table: &Arc<StaticEmbeddings>,
        progress: &Progress,
    ) -> Result<Self> {
        let (records, index) = (SectionWriter::in_memory(), SectionWriter::in_memory());
        let ((), files) = SegmentWriter::write(SegmentFiles { records, index }, table, |writer| {
            servers.par_iter().try_for_each(|(id, api)| {
                progress.check()?;
                writer.add(describe(id, api, &Origin::default()), api, &[])
            })
        })?;
        let segment =
            files.map(|it| Segment::in_memory(it.records, it.index, table)).transpose()?;
        Ok(Self::new(Vec::from_iter(segment), Manifest::empty(), table))
    }
}
