//! A catalog's tools and vectors as plain data, in the order of their servers and then their specs.

use rayon::prelude::*;
use toolvane_tools::Export;

use crate::Result;
use crate::reader::snapshot::{Row, Slot, Snapshot};

/// Some consecutive lines of an export.
#[derive(Default)]
pub struct Lines {
    /// JSON Lines.
    pub bytes: Vec<u8>,
    /// Why each tool that has no line has none.
    pub failures: Vec<String>,
    /// How many lines have a folded input schema.
    pub folded: usize,
}

impl Snapshot {
    /// The lines of `count` tools from the `first` on, made on the current thread pool.
    pub fn export(&self, first: usize, count: usize, export: Export) -> Result<Lines> {
        let rows: Vec<Row> = self.rows().skip(first).take(count).collect();
        let parts = rows.par_iter().try_fold(Lines::default, |mut lines, &row| {
            match self.tool_in(row)?.export(export) {
                Ok(line) => {
                    lines.folded += usize::from(line.contains("folded"));
                    line.write(&mut lines.bytes);
                    lines.bytes.push(b'\n');
                }
                Err(error) => lines.failures.push(format!("{}: {error}", self.id(row)?)),
            }
            Ok(lines)
        });
        let mut all = Lines::default();
        for part in parts.collect::<Result<Vec<Lines>>>()? {
            all.bytes.extend(part.bytes);
            all.failures.extend(part.failures);
            all.folded += part.folded;
        }
        Ok(all)
    }

    /// Every tool's id, and their unit vectors one after another.
    pub fn vectors(&self) -> Result<(Vec<String>, Vec<f32>)> {
        let rows: Vec<Row> = self.rows().collect();
        let ids = rows.par_iter().map(|&row| self.id(row)).collect::<Result<_>>()?;
        let spaces = self.segments.iter().map(|it| it.space()).collect::<Result<Vec<_>>>()?;
        let floats = |at: &Row| spaces[at.segment].tools.quantized(at.row).floats();
        let dimensions = rows.first().map_or(0, |row| floats(row).len());
        let mut values = Vec::with_capacity(rows.len() * dimensions);
        values.extend(rows.iter().flat_map(floats));
        Ok((ids, values))
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        self.slots.iter().flat_map(|&Slot { segment, slot }| {
            self.segments[segment].records.rows(slot).map(move |row| Row { segment, row })
        })
    }
}
