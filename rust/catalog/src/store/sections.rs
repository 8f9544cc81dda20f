//! The container of every segment file: named sections with checksums, written once and mapped.
//!
//! A section is checked the first time that it is used, so opening costs the same at any size.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::Pod;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::AtPath;
use crate::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "sections hold little-endian numbers");

const MAGIC: u64 = u64::from_le_bytes(*b"toolvane");
/// The table's length, its checksum and the magic number end the file.
type Trailer = [u64; 3];
/// A cache line, which is also enough for any number type.
const ALIGNMENT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Section {
    bytes: Range<usize>,
    checksum: u64,
    #[serde(skip)]
    intact: OnceLock<bool>,
}

pub(crate) struct SectionWriter {
    path: PathBuf,
    file: BufWriter<File>,
    length: usize,
    table: BTreeMap<String, Section>,
}

impl SectionWriter {
    pub(crate) fn create(path: PathBuf) -> Result<Self> {
        let file = BufWriter::with_capacity(1 << 18, File::create(&path).at(&path)?);
        Ok(Self { path, file, length: 0, table: BTreeMap::new() })
    }

    /// Appends bytes that belong to no section, because they carry their own checksums.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<Range<usize>> {
        self.file.write_all(bytes).at(&self.path)?;
        self.length += bytes.len();
        Ok(self.length - bytes.len()..self.length)
    }

    pub(crate) fn section<T: Pod>(&mut self, name: &str, items: &[T]) -> Result<()> {
        self.append(&[0; ALIGNMENT][..self.length.next_multiple_of(ALIGNMENT) - self.length])?;
        let content = bytemuck::cast_slice(items);
        let bytes = self.append(content)?;
        let section = Section { bytes, checksum: xxh3_64(content), intact: OnceLock::new() };
        self.table.insert(name.to_owned(), section);
        Ok(())
    }

    pub(crate) fn json_section(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.section(name, &to_json(value))
    }

    /// Completes the file and waits until it is on disk.
    pub(crate) fn finish(mut self) -> Result<()> {
        let table = to_json(&self.table);
        let trailer: Trailer = [table.len() as u64, xxh3_64(&table), MAGIC];
        self.append(&table)?;
        self.append(bytemuck::bytes_of(&trailer))?;
        self.file.flush().and_then(|()| self.file.get_ref().sync_all()).at(&self.path)
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have string keys and infallible fields")
}

pub(crate) struct SectionFile {
    path: PathBuf,
    map: Mmap,
    table: BTreeMap<String, Section>,
}

impl SectionFile {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).at(&path)?;
        // SAFETY: a segment file is complete before a manifest names it and is never written
        // again, only unlinked, which leaves the mapping valid.
        let map = unsafe { Mmap::map(&file) }.at(&path)?;
        match read_table(&map) {
            Some(table) => Ok(Self { path, map, table }),
            None => Err(Error::damaged(&path, "it is cut short or its end was overwritten")),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The whole file, unchecked.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub(crate) fn section<T: Pod>(&self, name: &str) -> Result<&[T]> {
        let checked = self.table.get(name).and_then(|section| {
            let content = self.map.get(section.bytes.clone())?;
            let intact = section.intact.get_or_init(|| xxh3_64(content) == section.checksum);
            bytemuck::try_cast_slice(intact.then_some(content)?).ok()
        });
        checked.ok_or_else(|| self.damaged(format!("its {name} section fails its checksum")))
    }

    pub(crate) fn json_section<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(self.section(name)?).map_err(|error| self.damaged(error))
    }

    pub(crate) fn damaged(&self, reason: impl ToString) -> Error {
        Error::damaged(&self.path, reason)
    }
}

fn read_table(file: &[u8]) -> Option<BTreeMap<String, Section>> {
    let (body, trailer) = file.split_last_chunk::<{ size_of::<Trailer>() }>()?;
    let [length, checksum, magic]: Trailer = bytemuck::pod_read_unaligned(trailer);
    let table = body.get(body.len().checked_sub(usize::try_from(length).ok()?)?..)?;
    (magic == MAGIC && xxh3_64(table) == checksum).then(|| serde_json::from_slice(table).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flipped_byte_or_cut_changes_what_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut writer = SectionWriter::create(path.clone()).unwrap();
        writer.section("numbers", &[7u64; 8]).unwrap();
        writer.finish().unwrap();
        let whole = std::fs::read(&path).unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            Ok(SectionFile::open(path.clone())?.section::<u64>("numbers")?.to_vec())
        };

        assert_eq!(read(&whole).unwrap(), [7; 8]);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            assert!(matches!(read(&flipped), Err(Error::Damaged { .. })), "flip at {at}");
            assert!(matches!(read(&whole[..at]), Err(Error::Damaged { .. })), "cut at {at}");
        }
    }
}
