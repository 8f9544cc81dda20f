//! A pack: one server's records, as lines of JSON in small zstd frames.
//!
//! The first frame is a directory of the rest. The lines after it are the tools (a card, a tab
//! and a record), then the schemas, then the diagnostics. Showing one tool therefore reads a few
//! frames, however large its spec. A pack holds no outside offset, so it can be copied as it is.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolvane_spec::Note;
use toolvane_spec::json::{self, Json, Object, Text, Writer};
use toolvane_tools::{About, Api, Entry, Memo, Schemas, Skipped};
use zstd::bulk::Compressor;

use super::redaction::{redact_strings, redact_urls};
use super::sections::{SectionFile, append_json, to_json};
use crate::{Error, Result};

/// A frame ends with the first line that takes it past this size.
const FRAME_BYTES: usize = 64 << 10;
const LINES_PER_JOB: usize = 512;
const ZSTD_LEVEL: i32 = 1;

#[derive(Serialize, Deserialize)]
struct Directory {
    about: About,
    tools: usize,
    schemas: Vec<Text>,
    /// The lines and the compressed bytes of each frame.
    frames: Vec<(usize, usize)>,
}

/// What was repaired in a server's spec, and what was left out.
#[derive(Serialize, Deserialize)]
struct Diagnostics<'a, N> {
    notes: N,
    skipped: Cow<'a, [Skipped]>,
}

pub(crate) fn write(api: &Api, notes: &[Note]) -> Vec<u8> {
    write_with(api, &Diagnostics { notes, skipped: Cow::from(&api.skipped) })
}

/// Like [`write`], for a server whose notes may quote a URL with a key.
pub(crate) fn write_redacted(api: &Api, notes: &[Note]) -> Vec<u8> {
    redacted(api, serde_json::json!(Diagnostics { notes, skipped: Cow::from(&api.skipped) }))
}

fn redacted(api: &Api, mut diagnostics: serde_json::Value) -> Vec<u8> {
    redact_strings(&mut diagnostics, redact_urls);
    write_with(api, &diagnostics)
}

fn write_with<'a>(api: &'a Api, diagnostics: &(impl Serialize + Sync)) -> Vec<u8> {
    let (tools, schemas) = (api.entries.len(), api.schemas.as_slice());
    let write_line = |line: usize, out: &mut Writer<'a>| {
        if let Some(entry) = api.entries.get(line) {
            append_json(&entry.card, out);
            out.raw(b"\t");
            out.object(&entry.record);
        } else if let Some((_, schema)) = schemas.get(line - tools) {
            out.value(schema);
        } else {
            append_json(diagnostics, out);
        }
        out.raw(b"\n");
    };
    let lines = tools + schemas.len() + 1;
    let frames: Vec<_> = (0..lines)
        .into_par_iter()
        .step_by(LINES_PER_JOB)
        .flat_map_iter(|first| into_frames(first..lines.min(first + LINES_PER_JOB), write_line))
        .collect();

    let mut head = to_json(&Directory {
        about: api.about.clone(),
        tools,
        schemas: api.schemas.keys().cloned().collect(),
        frames: frames.iter().map(|(lines, bytes)| (*lines, bytes.len())).collect(),
    });
    head.push(b'\n');
    api.context.write(&mut head);
    head.push(b'\n');
    let mut pack = compress(&head);
    pack.reserve_exact(frames.iter().map(|(_, bytes)| bytes.len()).sum());
    for (_, bytes) in frames {
        pack.extend(bytes);
    }
    pack
}

fn into_frames<'a>(
    lines: Range<usize>,
    write: impl Fn(usize, &mut Writer<'a>),
) -> Vec<(usize, Vec<u8>)> {
    let (mut frames, mut first) = (Vec::new(), lines.start);
    let mut out = Writer::with_capacity(2 * FRAME_BYTES);
    for line in lines.clone() {
        write(line, &mut out);
        if out.text().len() >= FRAME_BYTES || line + 1 == lines.end {
            frames.push((line + 1 - first, compress(out.text())));
            out.clear();
            first = line + 1;
        }
    }
    frames
}

fn compress(text: &[u8]) -> Vec<u8> {
    thread_local! {
        static COMPRESSOR: RefCell<Compressor<'static>> = {
            let mut compressor = Compressor::new(ZSTD_LEVEL).expect("the level is valid");
            compressor.include_checksum(true).expect("no frame is under way");
            RefCell::new(compressor)
        };
    }
    COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(text)).expect("the buffer fits any input")
}

/// A pack open for reading. It keeps the schemas that it has parsed.
pub(crate) struct Pack {
    pub(crate) context: Object,
    about: About,
    file: Arc<SectionFile>,
    tools: usize,
    frames: Vec<Frame>,
    schemas: HashMap<Text, (usize, OnceLock<Json>)>,
    memo: Memo,
    /// Tools are mostly read in order, and theirs are most of the frames, so only one is kept.
    last_tool_frame: Mutex<Option<(usize, Arc<Lines>)>>,
}

struct Frame {
    first_line: usize,
    bytes: Range<usize>,
    lines: OnceLock<Arc<Lines>>,
}

struct Lines {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Lines {
    fn decompress(file: &SectionFile, bytes: Range<usize>) -> Result<Self> {
        let frame = file.bytes().get(bytes).ok_or_else(|| file.damaged("a frame is missing"))?;
        let text = zstd::decode_all(frame).map_err(|error| file.damaged(error))?;
        Ok(Self { ends: memchr::memchr_iter(b'\n', &text).collect(), text })
    }

    /// A line that is not there is empty, and so fails to parse.
    fn get(&self, line: usize) -> &[u8] {
        let Some(&end) = self.ends.get(line) else { return &[] };
        &self.text[line.checked_sub(1).map_or(0, |before| self.ends[before] + 1)..end]
    }
}

impl Pack {
    pub(crate) fn open(file: Arc<SectionFile>, bytes: Range<usize>) -> Result<Self> {
        let pack = file.bytes().get(bytes.clone()).unwrap_or_default();
        let head_length = zstd::zstd_safe::find_frame_compressed_size(pack)
            .map_err(|_| file.damaged("a server's directory is unreadable"))?;
        let mut offset = bytes.start + head_length;
        let head = Lines::decompress(&file, bytes.start..offset)?;
        let directory: Directory = deserialize(&file, head.get(0))?;

        // With every count bounded, no sum of them overflows.
        let counts = directory.frames.iter().flat_map(|&(lines, length)| [lines, length]);
        if counts.chain([directory.tools]).any(|count| u32::try_from(count).is_err()) {
            return Err(file.damaged("a server's directory has impossible counts"));
        }
        let mut first_line = 0;
        let mut frames = Vec::with_capacity(directory.frames.len());
        for (lines, length) in directory.frames {
            frames.push(Frame {
                first_line,
                bytes: offset..offset + length,
                lines: OnceLock::new(),
            });
            first_line += lines;
            offset += length;
        }
        let lines = (directory.tools..).map(|line| (line, OnceLock::new()));
        Ok(Self {
            context: parse_object(&file, head.get(1))?,
            about: directory.about,
            tools: directory.tools,
            schemas: directory.schemas.into_iter().zip(lines).collect(),
            memo: Memo::default(),
            frames,
            last_tool_frame: Mutex::default(),
            file,
        })
    }

    /// The tool at `position` in the order of its spec.
    pub(crate) fn entry(&self, position: usize) -> Result<Entry> {
        self.with_line(position, |line| self.parse_entry(line))
    }

    /// The notes as they were stored: a later version may no longer know their codes.
    pub(crate) fn notes(&self) -> Result<serde_json::Value> {
        let read = |line: &[u8]| deserialize::<Diagnostics<'_, _>>(&self.file, line);
        Ok(self.with_line(self.tools + self.schemas.len(), read)?.notes)
    }

    /// What did not become a tool.
    pub(crate) fn skipped(&self) -> Result<Vec<Skipped>> {
        type Unread = serde::de::IgnoredAny;
        let read = |line: &[u8]| deserialize::<Diagnostics<'_, Unread>>(&self.file, line);
        Ok(self.with_line(self.tools + self.schemas.len(), read)?.skipped.into_owned())
    }

    /// Its bytes, as [`write_redacted`] would have written them.
    pub(crate) fn redacted(&self) -> Result<Vec<u8>> {
        let read = |line: &[u8]| deserialize(&self.file, line);
        Ok(redacted(&self.api()?, self.with_line(self.tools + self.schemas.len(), read)?))
    }

    /// All of it that an index is derived from.
    pub(crate) fn api(&self) -> Result<Api> {
        let entries_in = |frame: &Frame| -> Result<Vec<Entry>> {
            let lines = Lines::decompress(&self.file, frame.bytes.clone())?;
            let count = lines.ends.len().min(self.tools - frame.first_line);
            (0..count).map(|line| self.parse_entry(lines.get(line))).collect()
        };
        let frames = self.frames.par_iter().filter(|frame| frame.first_line < self.tools);
        let entries = frames.map(entries_in).collect::<Result<Vec<_>>>()?;

        let mut names: Vec<_> = self.schemas.iter().map(|(name, (line, _))| (line, name)).collect();
        names.sort_unstable();
        let named =
            |(_, name): (_, &Text)| Ok((name.clone(), self.schema(name)?.unwrap_or_default()));
        Ok(Api {
            about: self.about.clone(),
            context: self.context.clone(),
            entries: entries.into_iter().flatten().collect(),
            schemas: names.into_iter().map(named).collect::<Result<_>>()?,
            skipped: Vec::new(),
        })
    }

    /// [`Self::api`], with its entries normalized by this release's rules.
    pub(crate) fn current_api(&self) -> Result<Api> {
        let mut api = self.api()?;
        api.entries.par_iter_mut().for_each(|entry| *entry = entry.current());
        Ok(api)
    }

    fn parse_entry(&self, line: &[u8]) -> Result<Entry> {
        let (card, record) = line.split_at(memchr::memchr(b'\t', line).unwrap_or(0));
        Ok(Entry {
            card: deserialize(&self.file, card)?,
            record: parse_object(&self.file, record)?,
        })
    }

    fn schema(&self, name: &str) -> Result<Option<Json>> {
        let Some((line, parsed)) = self.schemas.get(name) else { return Ok(None) };
        let parse = || self.with_line(*line, |text| parse(&self.file, text));
        Ok(Some(crate::once::get_or_try(parsed, parse)?.clone()))
    }

    fn with_line<T>(&self, line: usize, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let after = self.frames.partition_point(|frame| frame.first_line <= line);
        let at = after.checked_sub(1).ok_or_else(|| self.file.damaged("a pack has no frames"))?;
        let frame = &self.frames[at];
        let decompress = || Lines::decompress(&self.file, frame.bytes.clone()).map(Arc::new);
        let lines = if line < self.tools {
            let mut last = self.last_tool_frame.lock().expect("decompressing does not panic");
            match &*last {
                Some((kept, lines)) if *kept == at => Arc::clone(lines),
                _ => Arc::clone(&last.insert((at, decompress()?)).1),
            }
        } else {
            Arc::clone(crate::once::get_or_try(&frame.lines, decompress)?)
        };
        read(lines.get(line - frame.first_line))
    }
}

impl Schemas for Pack {
    fn get(&self, name: &str) -> Result<Option<Json>, toolvane_tools::Error> {
        self.schema(name).map_err(|error| toolvane_tools::Error::Storage(error.to_string()))
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.memo)
    }
}

fn deserialize<T: DeserializeOwned>(file: &SectionFile, text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|error| file.damaged(error))
}

fn parse(file: &SectionFile, text: &[u8]) -> Result<Json> {
    json::parse(text).map_err(|error| file.damaged(error))
}

fn parse_object(file: &SectionFile, text: &[u8]) -> Result<Object> {
    match parse(file, text)? {
        Json::Object(object) => Ok(object),
        _ => Err(Error::damaged(file.path(), "a record is not an object")),
    }
}
