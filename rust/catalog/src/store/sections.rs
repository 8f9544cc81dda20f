//! The container of every segment file: named sections with checksums, written once and mapped.
//!
//! A section is checked the first time that it is used, so opening costs the same at any size.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::Pod;
use foldhash::HashMap;
use memmap2::{Mmap, MmapMut};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::disk::DiskFile;
use crate::error::AtPath;
use crate::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "sections hold little-endian numbers");

const MAGIC: u64 = u64::from_le_bytes(*b"toolvane");
/// The table's length and checksum, the checksum of all that comes before, and the magic number.
type Trailer = [u64; 4];
/// A cache line, which is also enough for any number type.
const ALIGNMENT: usize = 64;

#[derive(Serialize, Deserialize)]
struct Section {
    bytes: Range<usize>,
    checksum: u64,
    #[serde(skip)]
    intact: OnceLock<bool>,
}

enum Sink {
    File(DiskFile),
    Memory(Vec<u8>),
}

pub(crate) struct SectionWriter {
    path: PathBuf,
    sink: Sink,
    length: usize,
    hasher: Box<Xxh3Default>,
    table: BTreeMap<String, Section>,
}

impl SectionWriter {
    pub(super) fn create(path: PathBuf, block_bytes: usize) -> Result<Self> {
        let file = DiskFile::create(&path, block_bytes).at(&path)?;
        Ok(Self::new(path, Sink::File(file)))
    }

    /// A file that never reaches a disk.
    pub(crate) fn in_memory() -> Self {
        Self::new("<memory>".into(), Sink::Memory(Vec::new()))
    }

    fn new(path: PathBuf, sink: Sink) -> Self {
        Self { path, sink, length: 0, hasher: Box::default(), table: BTreeMap::new() }
    }

    /// Appends bytes that belong to no section, because they carry their own checksums.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<Range<usize>> {
        match &mut self.sink {
            Sink::File(file) => file.append(bytes).at(&self.path)?,
            Sink::Memory(memory) => memory.extend_from_slice(bytes),
        }
        self.hasher.update(bytes);
        self.length += bytes.len();
        Ok(self.length - bytes.len()..self.length)
    }

    pub(crate) fn section<T: Pod>(&mut self, name: &str, items: &[T]) -> Result<()> {
        self.joined_section(name, [items])
    }

    /// Writes `parts` as one section, without joining them in memory first.
    pub(crate) fn joined_section<'a, T: Pod>(
        &mut self,
        name: &str,
        parts: impl IntoIterator<Item = &'a [T]>,
    ) -> Result<()> {
        self.append(&[0; ALIGNMENT][..self.length.next_multiple_of(ALIGNMENT) - self.length])?;
        let (start, mut hasher) = (self.length, Xxh3Default::new());
        for part in parts.into_iter().map(bytemuck::cast_slice::<T, u8>) {
            self.append(part)?;
            hasher.update(part);
        }
        let (bytes, checksum) = (start..self.length, hasher.digest());
        self.table.insert(name.to_owned(), Section { bytes, checksum, intact: OnceLock::new() });
        Ok(())
    }

    pub(crate) fn json_section(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.section(name, &to_json(value))
    }

    /// Completes the file, waits until it is on disk, and opens it for reading.
    pub(crate) fn finish(mut self) -> Result<SectionFile> {
        let table = to_json(&self.table);
        self.append(&table)?;
        let trailer: Trailer = [table.len() as u64, xxh3_64(&table), self.hasher.digest(), MAGIC];
        self.append(bytemuck::bytes_of(&trailer))?;
        self.close()
    }

    /// Writes the bytes of a finished file instead, and checks the copy.
    pub(crate) fn copy(mut self, whole: &[u8]) -> Result<SectionFile> {
        self.append(whole)?;
        let copy = self.close()?;
        copy.verify().map(|()| copy)
    }

    fn close(self) -> Result<SectionFile> {
        match self.sink {
            Sink::File(file) => {
                file.close().at(&self.path)?;
                SectionFile::open(self.path)
            }
            Sink::Memory(bytes) => {
                let map = page_aligned(&bytes).at(&self.path)?;
                SectionFile::new(self.path, map)
            }
        }
    }
}

fn page_aligned(bytes: &[u8]) -> io::Result<Mmap> {
    let mut map = MmapMut::map_anon(bytes.len())?;
    map.copy_from_slice(bytes);
    map.make_read_only()
}

pub(crate) fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut json = Vec::new();
    append_json(value, &mut json);
    json
}

pub(crate) fn append_json(value: &impl Serialize, out: &mut impl io::Write) {
    serde_json::to_writer(out, value).expect("stored types have string keys and infallible fields");
}

pub(crate) struct SectionFile {
    path: PathBuf,
    map: Mmap,
    table: HashMap<String, Section>,
    checksum: u64,
}

impl SectionFile {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).at(&path)?;
        // SAFETY: a segment file is complete before it is opened and is never written again,
        // only unlinked, which leaves the mapping valid.
        let map = unsafe { Mmap::map(&file) }.at(&path)?;
        Self::new(path, map)
    }

    fn new(path: PathBuf, map: Mmap) -> Result<Self> {
        match read_end(&map) {
            Some((table, checksum)) => Ok(Self { path, map, table, checksum }),
            None => Err(Error::damaged(&path, "it is cut short or its end was overwritten")),
        }
    }

    /// Asks that what has to be read from disk again is cached in huge pages.
    pub(crate) fn prefer_huge_pages(&self) {
        // A kernel that refuses only makes searches a little slower.
        #[cfg(target_os = "linux")]
        let _ = self.map.advise(memmap2::Advice::HugePage);
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The whole file, unchecked.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// The checksum that the file claims for itself.
    pub(super) fn checksum(&self) -> u64 {
        self.checksum
    }

    /// Reads every byte.
    pub(crate) fn verify(&self) -> Result<()> {
        match xxh3_64(&self.map[..self.map.len() - size_of::<Trailer>()]) == self.checksum {
            true => Ok(()),
            false => Err(self.damaged("it fails its checksum")),
        }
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

fn read_end(file: &[u8]) -> Option<(HashMap<String, Section>, u64)> {
    let (body, trailer) = file.split_last_chunk::<{ size_of::<Trailer>() }>()?;
    let [length, table_checksum, checksum, magic]: Trailer = bytemuck::pod_read_unaligned(trailer);
    let table = body.get(body.len().checked_sub(usize::try_from(length).ok()?)?..)?;
    if magic != MAGIC || xxh3_64(table) != table_checksum {
        return None;
    }
    Some((serde_json::from_slice(table).ok()?, checksum))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(bytes: &[u8]) -> Result<SectionFile> {
        SectionFile::new("file".into(), page_aligned(bytes).unwrap())
    }

    #[test]
    fn every_flipped_byte_and_cut_is_found_and_none_changes_what_is_read() {
        let mut writer = SectionWriter::in_memory();
        writer.append(b"loose").unwrap();
        writer.section("numbers", &[7u64; 8]).unwrap();
        let whole = writer.finish().unwrap();
        whole.verify().unwrap();
        assert_eq!(whole.section::<u64>("numbers").unwrap(), [7; 8]);

        for at in 0..whole.bytes().len() {
            assert!(open(&whole.bytes()[..at]).is_err(), "cut at {at}");
            let mut flipped = whole.bytes().to_vec();
            flipped[at] ^= 1;
            let Ok(file) = open(&flipped) else { continue };
            assert!(file.verify().is_err(), "flip at {at}");
            assert!(file.section::<u64>("numbers").ok().is_none_or(|read| read == [7; 8]));
        }
    }
}
