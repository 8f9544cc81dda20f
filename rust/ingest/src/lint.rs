//! Linting many files at once, and placing each flaw in its file.

use std::collections::BTreeMap;

use serde::Serialize;
use toolvane_spec::pointer;
use toolvane_spec::read::{decode, parse};
use toolvane_spec::validate::{self, Position, Severity};
use toolvane_tools::lint::{Flaw, lint};
use toolvane_tools::{Api, other_places};

use crate::load::load_file;
use crate::pipeline::{Outcome, process_files, without_parts};
use crate::source::{Source, SourceFile, list};
use crate::{Progress, Result};

/// The flaws of one server, each of which names its file.
#[derive(Serialize)]
pub struct ServerLint {
    server: String,
    source: String,
    tools: usize,
    problems: Vec<Placed>,
}

#[derive(Serialize)]
struct Placed {
    #[serde(flatten)]
    flaw: Flaw,
    #[serde(flatten)]
    position: Position,
}

impl ServerLint {
    /// The report on a server with this many `tools`, whose `flaws` have no lines yet.
    pub fn new(server: &str, source: &str, tools: usize, flaws: Vec<Flaw>) -> Self {
        let placed = flaws.into_iter().map(|mut flaw| {
            flaw.file.get_or_insert_with(|| source.to_owned());
            Placed { flaw, position: Position::default() }
        });
        Self { server: server.into(), source: source.into(), tools, problems: placed.collect() }
    }
}

/// Lints every server of `sources`, in order of id. A definition may take `budget` bytes.
pub fn lint_all(sources: &[Source], budget: usize, progress: &Progress) -> Result<Vec<ServerLint>> {
    let files = list(sources)?;
    progress.expect(files.iter().map(|file| file.bytes).sum());
    let outcomes = process_files(&files, progress, |file, content, loader| -> Result<_> {
        let linted = load_file(file, content.clone(), loader).map(|servers| {
            let mut reports = Vec::new();
            let mut addresses = Vec::new();
            for (server, api, notes) in servers {
                let flaws =
                    lint(&server, &api, &notes, budget).expect("schemas in memory always load");
                addresses.extend(flaws.iter().map(|flaw| flaw.file.clone()));
                let source = file.path.to_string_lossy();
                reports.push(ServerLint::new(&server, &source, api.entries.len(), flaws));
            }
            place(&mut reports, addresses, file, &content);
            reports
        });
        Ok(Outcome::of(linted, loader))
    })?;
    let reports = without_parts(&files, outcomes).flat_map(|(file, outcome)| {
        outcome.into_result().unwrap_or_else(|reason| {
            let flaw = Flaw::new(Severity::Error, "unreadable", "", reason);
            vec![ServerLint::new(&file.server, &file.path.to_string_lossy(), 0, vec![flaw])]
        })
    });
    Ok(reports.collect())
}

/// Gives each flaw its line. `addresses` has, for each, the other file that it is in, if any.
fn place(
    reports: &mut [ServerLint],
    addresses: Vec<Option<String>>,
    file: &SourceFile,
    content: &[u8],
) {
    let mut listed = None;
    let mut by_file: BTreeMap<_, Vec<&mut Placed>> = BTreeMap::new();
    let problems = reports
        .iter_mut()
        .flat_map(|ServerLint { server, problems, .. }| std::iter::repeat(&*server).zip(problems));
    for ((server, problem), address) in problems.zip(addresses) {
        if let (Some(name), "") = (&problem.flaw.tool, &*problem.flaw.pointer) {
            let listed = listed.get_or_insert_with(|| Api::tool_pointers(content, &file.server));
            problem.flaw.pointer =
                listed.get(&(server.clone(), name.clone())).cloned().unwrap_or_default();
        }
        by_file.entry(address).or_default().push(problem);
    }
    for (address, mut problems) in by_file {
        let part = address.as_ref().map(|it| file.ref_loader().get(it).unwrap_or_default());
        if address.is_none() {
            point_as_written(&mut problems, content);
        }
        let is_patched = address.is_none() && !file.overlays.is_empty();
        let pointers = problems.iter().map(|it| it.flaw.pointer.as_str());
        let pointers: Vec<_> =
            pointers.map(|it| if is_patched { before_any_index(it) } else { it }).collect();
        let positions = validate::positions(part.as_deref().unwrap_or(content), &pointers);
        for (problem, position) in problems.iter_mut().zip(positions) {
            problem.position = position;
            if let Some(address) = &address {
                problem.flaw.file = Some(file.locate(address).to_string_lossy().into());
            }
        }
    }
}

/// A tool's flaws point to where OpenAPI 3 has it, and its spec may have it elsewhere.
fn point_as_written(problems: &mut [&mut Placed], content: &[u8]) {
    let Some(parsed) = decode(content).ok().and_then(|text| parse(&text).ok()) else { return };
    let exists = |at: &String| pointer::get(&parsed.value, at).is_some();
    for Placed { flaw, .. } in problems.iter_mut().map(|it| &mut **it) {
        if !exists(&flaw.pointer)
            && let Some(found) = other_places(&flaw.pointer).into_iter().find(exists)
        {
            flaw.pointer = found;
        }
    }
}

/// An overlay may have shifted the items of a list, so only the list's own place is sure.
fn before_any_index(pointer: &str) -> &str {
    let mut slashes = pointer.match_indices('/').map(|(at, _)| at);
    let index = slashes.find(|&at| pointer[at + 1..].starts_with(|it: char| it.is_ascii_digit()));
    &pointer[..index.unwrap_or(pointer.len())]
}
