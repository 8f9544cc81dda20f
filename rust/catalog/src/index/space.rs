//! All the vectors that one embedder gives a segment: one for each tool and two for each server.

use std::ops::Range;

use super::binary;
use super::vectors::{RowVectors, Vectors};
use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

/// The vectors of some consecutive tools and servers.
#[derive(Default)]
pub(crate) struct SpaceRows {
    tools: RowVectors,
    descriptions: RowVectors,
    centroids: RowVectors,
}

impl SpaceRows {
    pub(super) fn reserve_tools(&mut self, count: usize, dimensions: usize) {
        self.tools.reserve(count, dimensions);
    }

    pub(crate) fn push_tool(&mut self, vector: &[f32]) {
        self.tools.push_row(vector);
    }

    /// Adds the server whose own text has the vector `about`, and whose tools are all in `parts`.
    pub(crate) fn push_server<'a>(&mut self, about: &[f32], parts: impl Iterator<Item = &'a Self>) {
        let mut centroid = vec![0.0; about.len()];
        for tools in parts.map(|part| part.tools.view()) {
            (0..tools.len() as u32).for_each(|row| tools.add_to(row, 1.0, &mut centroid));
        }
        self.descriptions.push_row(about);
        self.centroids.push_row(&centroid);
    }

    pub(crate) fn extend(&mut self, stored: Space<'_>) {
        self.tools.extend(stored.tools);
        self.descriptions.extend(stored.descriptions);
        self.centroids.extend(stored.centroids);
    }

    /// The binary-quantized vectors of all tools, row after row.
    pub(super) fn binary_vectors(&self) -> Vec<u64> {
        let tools = self.tools.view();
        (0..tools.len() as u32).flat_map(|row| binary::quantize(tools.row(row))).collect()
    }

    /// Writes the vectors of all `parts`, one after another.
    pub(crate) fn write<'a>(
        parts: impl Iterator<Item = &'a Self> + Clone,
        file: &mut SectionWriter,
    ) -> Result<()> {
        RowVectors::write(parts.clone().map(|part| &part.tools), file, "vectors")?;
        RowVectors::write(parts.clone().map(|part| &part.descriptions), file, "abouts")?;
        RowVectors::write(parts.map(|part| &part.centroids), file, "centroids")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    /// By row.
    pub(crate) tools: Vectors<'a>,
    /// By slot: each server's name and description.
    pub(crate) descriptions: Vectors<'a>,
    /// By slot: the mean of each server's tools.
    pub(crate) centroids: Vectors<'a>,
}

impl<'a> Space<'a> {
    pub(crate) fn open(file: &'a SectionFile) -> Result<Self> {
        Ok(Self {
            tools: Vectors::open(file, "vectors")?,
            descriptions: Vectors::open(file, "abouts")?,
            centroids: Vectors::open(file, "centroids")?,
        })
    }

    /// The vectors of the server in `slot`, whose tools are in `rows`.
    pub(crate) fn of_server(self, slot: usize, rows: Range<u32>) -> Self {
        Self {
            tools: self.tools.slice(rows.start as usize..rows.end as usize),
            descriptions: self.descriptions.slice(slot..slot + 1),
            centroids: self.centroids.slice(slot..slot + 1),
        }
    }
}
