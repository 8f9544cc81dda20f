//! Comparing two specs, or two folders of them, server by server.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use toolvane_spec::read::decode;
use toolvane_tools::diff::{Change, Code, diff};
use toolvane_tools::{Api, Schemas, Tool, ToolKind};

use crate::load::{Servers, load_file};
use crate::pipeline::{Outcome, process_files, without_parts};
use crate::source::{RefLoader, Reference, Source, SourceFile, discover};
use crate::{Error, Progress, Result};

/// How one server differs.
pub struct ServerDiff {
    /// Its id.
    pub server: String,
    /// The file of its new version, if it has one.
    pub source: Option<String>,
    /// In the order of its tools.
    pub changes: Vec<Change>,
    /// Its old and its new tools, if they were asked for.
    pub tools: Option<[Vec<Tool>; 2]>,
}

impl ServerDiff {
    /// Compares two versions of `server`, and keeps their tools if it is among the `watched`.
    pub fn new(
        server: &str,
        sides: [Option<&Api>; 2],
        watched: &HashSet<String>,
    ) -> Result<Self, toolvane_tools::Error> {
        let tools_of = |api: &Api| -> Vec<Tool> {
            let schemas: Arc<dyn Schemas> = Arc::new(api.schemas.clone());
            let entries = api.entries.iter().cloned();
            entries.map(|it| Tool::new(server, it, api.context.clone(), schemas.clone())).collect()
        };
        let changes = diff(server, sides[0], sides[1])?;
        let tools =
            watched.contains(server).then(|| sides.map(|it| it.map(tools_of).unwrap_or_default()));
        Ok(Self { server: server.to_owned(), source: None, changes, tools })
    }

    /// A server whose tools are not known on one side.
    pub fn unreadable(server: &str, breaking: bool, message: String) -> Self {
        let changes = vec![Change::new(server, Code::Unreadable, breaking, message)];
        Self { server: server.to_owned(), source: None, changes, tools: None }
    }

    fn of_bad_file(file: &SourceFile, breaking: bool, reason: &str) -> Self {
        let message = format!("{} cannot be read: {reason}", file.name());
        Self::unreadable(&file.server, breaking, message)
    }
}

/// What one pair of files gave.
#[derive(Default)]
struct Compared {
    done: Vec<ServerDiff>,
    /// MCP servers that one side lacks, with the side that has them. Another file may have them.
    unpaired: Vec<(usize, String, Api)>,
}

struct Job<'a> {
    watched: &'a HashSet<String>,
    /// Whether the sides are two files that were named, whose failure is the job's.
    lone: bool,
}

/// The servers that differ between two files, or else between two folders, in order of id.
pub fn diff_sources(
    old: &Source,
    new: &Source,
    watched: &HashSet<String>,
    progress: &Progress,
) -> Result<Vec<ServerDiff>> {
    // A registry starts empty, but one that has become so is more likely a failed download.
    let mut before = match discover(std::slice::from_ref(old)) {
        Err(Error::EmptySource(_)) => Vec::new(),
        files => files?,
    };
    let after = discover(std::slice::from_ref(new))?;
    let is_named =
        |files: &[SourceFile], side: &Source| matches!(files, [only] if only.path == side.path);
    let lone = is_named(&before, old) && is_named(&after, new);
    if lone {
        before[0].server.clone_from(&after[0].server);
    }
    let job = Job { watched, lone };
    let mut by_server: HashMap<_, _> = before.iter().map(|file| (&*file.server, file)).collect();
    progress.expect(after.iter().map(|file| file.bytes).sum());
    let outcomes = process_files(&after, progress, |file, content, loader| {
        job.compare(by_server.get(&*file.server).copied(), file, content, loader)
    })?;

    let (mut found, mut paths) = (Vec::new(), HashMap::default());
    for (file, outcome) in without_parts(&after, outcomes) {
        let was_there = by_server.contains_key(&*file.server);
        let breaking = was_there && matches!(outcome, Outcome::Unreadable(_));
        let result = if lone { Ok(outcome.required(file)?) } else { outcome.into_result() };
        let compared: Compared =
            result.unwrap_or_else(|reason| ServerDiff::of_bad_file(file, breaking, &reason).into());
        let ids = compared.done.iter().map(|it| &it.server);
        for id in ids.chain(compared.unpaired.iter().map(|it| &it.1)) {
            paths.insert(id.clone(), &file.path);
        }
        found.push(compared);
    }
    after.iter().for_each(|file| _ = by_server.remove(&*file.server));
    let mut gone: Vec<_> = by_server.into_values().cloned().collect();
    gone.sort_by(|a, b| a.server.cmp(&b.server));
    progress.expect(gone.iter().map(|file| file.bytes).sum());
    let outcomes = process_files(&gone, progress, |file, content, loader| -> Result<_> {
        let servers = load_file(file, content, loader).unwrap_or_default();
        Ok(Outcome::<_>::Done(job.pair(servers, Vec::new()), Vec::new()))
    })?;
    found.extend(outcomes.into_iter().filter_map(|outcome| outcome.into_result().ok()));

    let (mut done, mut unpaired) = (Vec::new(), BTreeMap::<_, [Option<Api>; 2]>::new());
    for compared in found {
        done.extend(compared.done);
        for (side, server, api) in compared.unpaired {
            unpaired.entry(server).or_default()[side] = Some(api);
        }
    }
    done.extend(
        unpaired.iter().map(|(id, sides)| job.diff(id, sides.each_ref().map(Option::as_ref))),
    );
    done.retain(|server| !server.changes.is_empty());
    for server in &mut done {
        server.source = paths.get(&server.server).map(|path| path.display().to_string());
    }
    done.sort_by(|a, b| a.server.cmp(&b.server));
    Ok(done)
}

impl From<ServerDiff> for Compared {
    fn from(server: ServerDiff) -> Self {
        Self { done: vec![server], unpaired: Vec::new() }
    }
}

impl Job<'_> {
    fn compare(
        &self,
        old: Option<&SourceFile>,
        new: &SourceFile,
        content: Vec<u8>,
        loader: &RefLoader<'_>,
    ) -> Result<Outcome<Compared>> {
        let Some(old) = old else {
            let loaded = load_file(new, content, loader);
            return Ok(Outcome::of(loaded.map(|it| self.pair(Vec::new(), it)), loader));
        };
        let earlier = old.read();
        let is_same = earlier.as_ref().is_ok_and(|it| *it == content);
        // Two named files are read even so, lest two copies of an error page pass for no change.
        if is_same && !self.lone && !may_refer_outside(&content) && new.overlays.is_empty() {
            return Ok(Outcome::Done(Compared::default(), Vec::new()));
        }
        let old_loader = old.ref_loader();
        let (before, after) = rayon::join(
            || {
                load_file(old, earlier.map_err(|it| it.to_string())?, &old_loader)
                    .map_err(|it| it.to_string())
            },
            || load_file(new, content, loader),
        );
        let references = loader.references();
        let failure = |file: &SourceFile, breaking, reason: String| match self.lone {
            true => Err(Error::Invalid { path: file.path.clone(), reason }),
            false => Ok(ServerDiff::of_bad_file(file, breaking, &reason).into()),
        };
        let compared = match (before, after) {
            (Err(_), Err(_)) if is_same && !self.lone => Compared::default(),
            (Err(_), Err(error)) => return Ok(Outcome::refused(&error, error.to_string())),
            (Ok(_), Err(error)) => failure(new, true, error.to_string())?,
            (Err(reason), Ok(_)) => failure(old, false, reason)?,
            (Ok(_), Ok(_)) if let Some(why) = lost_part(old, new, &references) => {
                failure(new, true, why)?
            }
            (Ok(_), Ok(_)) if let Some(why) = lost_part(new, old, &old_loader.references()) => {
                failure(old, false, why)?
            }
            (Ok(before), Ok(after)) => {
                if self.lone {
                    check_kinds([(old, &before), (new, &after)])?;
                }
                self.pair(before, after)
            }
        };
        Ok(Outcome::Done(compared, references))
    }

    fn pair(&self, old: Servers, new: Servers) -> Compared {
        let mut sides = BTreeMap::<_, [Option<Api>; 2]>::new();
        for (side, servers) in [old, new].into_iter().enumerate() {
            servers
                .into_iter()
                .for_each(|(id, api, _)| sides.entry(id).or_default()[side] = Some(api));
        }
        // A list that was cut short or damaged may have lost whole servers.
        let damage =
            |side: usize| sides.values().flat_map(move |it| &it[side]).flat_map(|api| &api.skipped);
        let known: HashSet<_> = damage(0).map(|it| &it.reason).collect();
        let damage = damage(1).find(|it| !known.contains(&it.reason)).map(|it| it.reason.clone());
        let mut compared = Compared::default();
        for (id, sides) in sides {
            match sides {
                [Some(_), None] if let Some(reason) = &damage => {
                    let message = format!("its tool list cannot be read whole: {reason}");
                    compared.done.push(ServerDiff::unreadable(&id, true, message));
                }
                [Some(api), None] if kind(&api) == Some(ToolKind::Mcp) => {
                    compared.unpaired.push((0, id, api))
                }
                [None, Some(api)] if kind(&api) == Some(ToolKind::Mcp) => {
                    compared.unpaired.push((1, id, api))
                }
                sides => compared.done.push(self.diff(&id, sides.each_ref().map(Option::as_ref))),
            }
        }
        compared
    }

    fn diff(&self, server: &str, sides: [Option<&Api>; 2]) -> ServerDiff {
        ServerDiff::new(server, sides, self.watched).expect("schemas in memory always load")
    }
}

fn kind(api: &Api) -> Option<ToolKind> {
    api.entries.first().map(|entry| entry.card.kind())
}

fn check_kinds(sides: [(&SourceFile, &Servers); 2]) -> Result<()> {
    let [old, new] = sides.map(|(file, servers)| {
        let noun = match servers.iter().find_map(|(_, api, _)| kind(api))? {
            ToolKind::Http => "an API spec",
            ToolKind::Mcp | ToolKind::Function => "an MCP tool list",
        };
        Some((file.name(), noun))
    });
    match old.zip(new) {
        Some((old, new)) if old.1 != new.1 => {
            Err(Error::DifferentKinds(format!("{} is {} and {} is {}", old.0, old.1, new.0, new.1)))
        }
        _ => Ok(()),
    }
}

/// Why `file` is not whole, if one of its `references` is broken there but not beside `other`.
fn lost_part(other: &SourceFile, file: &SourceFile, references: &[Reference]) -> Option<String> {
    let mut addresses = references.iter().map(Reference::address);
    let lost = addresses.find(|address| !file.is_usable(address) && other.is_usable(address))?;
    Some(format!("its part {lost} is missing or cannot be parsed"))
}

/// Whether some `$ref` may lead to another file. A scan of the text is cheaper than parsing it.
fn may_refer_outside(content: &[u8]) -> bool {
    let Ok(text) = decode(content) else { return false };
    let is_local = |rest: &str| {
        let value = rest.trim_start_matches(['"', '\'']).trim_start().trim_start_matches(':');
        let value = value.trim_start();
        value.starts_with("\"#") || value.starts_with("'#")
    };
    text.contains("\\u0024") || !text.split("$ref").skip(1).all(is_local)
}
