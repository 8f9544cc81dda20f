//! A catalog whose files were altered, and given right checksums again, is read or refused.
//!
//! What only searches read stays as it is: fst and usearch trust their bytes, so a checksum is all
//! that guards postings, vectors and graphs.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use toolvane_catalog::Result;
use toolvane_catalog::search::Query;
use toolvane_fuzz::catalog::{self, StaticEmbedder};
use toolvane_tools::Dialect;
use xxhash_rust::xxh3::xxh3_64;

/// The table's length and checksum, the file's checksum and the magic number.
const TRAILER_BYTES: usize = 32;
const ALTERED: [&str; 7] =
    ["servers", "cards", "card-offsets", "ids", "ids-order", "ids-buckets", "editions-order"];

static SAMPLE: LazyLock<Sample> = LazyLock::new(Sample::build);

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |input: &[u8]| {
    let edits = Vec::from_iter(input.as_chunks().0.iter().take(6).map(Edit::from));
    let mut part = 0;
    let mut alter = |bytes: &[u8]| {
        part += 1;
        edits.iter().filter(|edit| edit.part == part).fold(bytes.to_vec(), Edit::apply)
    };
    for (path, original) in &SAMPLE.files {
        fs::write(path, rewrite(original, &mut alter)).unwrap();
    }
    _ = SAMPLE.read();
});

/// One change to one of the sections and frames, which are numbered through all files.
struct Edit {
    part: usize,
    at: usize,
    kind: u8,
    byte: u8,
}

impl From<&[u8; 5]> for Edit {
    fn from(&[part, low, high, kind, byte]: &[u8; 5]) -> Self {
        Self {
            part: usize::from(part % 16),
            at: u16::from_le_bytes([low, high]).into(),
            kind,
            byte,
        }
    }
}

impl Edit {
    fn apply(mut bytes: Vec<u8>, edit: &Edit) -> Vec<u8> {
        let Some(at) = edit.at.checked_rem(bytes.len()) else { return bytes };
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
        match edit.kind % 4 {
            0 => bytes[at] = edit.byte,
            1 => bytes.truncate(at & !7),
            2 => bytes[digit] = b'0' + edit.byte % 10,
            _ => _ = bytes.splice(digit..digit, (1u64 << (edit.byte % 60)).to_string().bytes()),
        }
        bytes
    }
}

type Alter<'a> = dyn FnMut(&[u8]) -> Vec<u8> + 'a;

/// A segment file with each part altered. It claims its old checksum, which the manifest names.
fn rewrite(file: &[u8], alter: &mut Alter) -> Vec<u8> {
    let (body, trailer) = file.split_last_chunk::<TRAILER_BYTES>().unwrap();
    let length = usize::from_le_bytes(*trailer.first_chunk().unwrap());
    let mut table: Value = serde_json::from_slice(&body[body.len() - length..]).unwrap();
    let mut out = Vec::new();
    for (name, section) in table.as_object_mut().unwrap() {
        let mut content = slice(file, &section["bytes"]).to_vec();
        if name == "servers" {
            let mut servers: Vec<Value> = serde_json::from_slice(&content).unwrap();
            for server in &mut servers {
                let pack = repack(slice(file, &server["pack"]), alter);
                server["pack"] = append(&mut out, &pack);
            }
            content = serde_json::to_vec(&servers).unwrap();
        }
        let content = if ALTERED.contains(&name.as_str()) { alter(&content) } else { content };
        *section = json!({"bytes": append(&mut out, &content), "checksum": xxh3_64(&content)});
    }
    let table = table.to_string().into_bytes();
    let lead = [table.len() as u64, xxh3_64(&table)].map(u64::to_le_bytes).concat();
    [&out, &table, &lead, &trailer[lead.len()..]].concat()
}

/// A server's pack with each frame altered, and last the directory, which has their lengths.
fn repack(pack: &[u8], alter: &mut Alter) -> Vec<u8> {
    let compress = |text: &[u8]| zstd::bulk::compress(text, 1).unwrap();
    let (head, mut rest) =
        pack.split_at(zstd::zstd_safe::find_frame_compressed_size(pack).unwrap());
    let head = String::from_utf8(zstd::decode_all(head).unwrap()).unwrap();
    let (directory, context) = head.split_once('\n').unwrap();
    let mut directory: Value = serde_json::from_str(directory).unwrap();
    let mut frames = Vec::new();
    for frame in directory["frames"].as_array_mut().unwrap() {
        let stored = rest.split_off(..frame[1].as_u64().unwrap() as usize).unwrap();
        let altered = compress(&alter(&zstd::decode_all(stored).unwrap()));
        frame[1] = altered.len().into();
        frames.extend(altered);
    }
    [compress(&alter(format!("{directory}\n{context}").as_bytes())), frames].concat()
}

fn slice<'a>(file: &'a [u8], range: &Value) -> &'a [u8] {
    &file[serde_json::from_value::<std::ops::Range<usize>>(range.clone()).unwrap()]
}

fn append(out: &mut Vec<u8>, bytes: &[u8]) -> Value {
    let start = out.len().next_multiple_of(64);
    out.resize(start, 0);
    out.extend(bytes);
    json!({"start": start, "end": out.len()})
}

/// The example specs as a catalog.
struct Sample {
    folder: PathBuf,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Sample {
    fn build() -> Self {
        let folder = catalog::build("segment", &["examples/specs"]);
        let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let mut files = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())));
        files.retain(|(_, content)| content.ends_with(b"toolvane"));
        files.sort();
        let sample = Self { folder, files };

        for (path, original) in &sample.files {
            fs::write(path, rewrite(original, &mut <[u8]>::to_vec)).unwrap();
        }
        sample.read().expect("unaltered files are rewritten in a form that can be read");
        sample
    }

    fn read(&self) -> Result<()> {
        let snapshot = catalog::open(&self.folder)?;
        for server in snapshot.servers() {
            _ = snapshot.notes(&server.id);
            for position in [0, (server.tools as usize).saturating_sub(1)] {
                let Ok(Some(tool)) = snapshot.tool_at(&server.id, position) else { continue };
                _ = tool.definition(Dialect::new("openai", true).unwrap(), 4096);
                _ = snapshot.tool(&tool.id());
            }
        }
        _ = snapshot.tool("payments/createRefnud");
        let queries = [Query { text: "refund a payment".into(), hint: Some("payments".into()) }];
        catalog::searcher(snapshot).search(&queries, &catalog::options(5), &StaticEmbedder)?;
        Ok(())
    }
}
