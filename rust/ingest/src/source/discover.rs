//! Finding the files behind each source, and giving each file its server id.

use std::path::Path;
use std::{fs, io};

use foldhash::HashSet;
use rayon::prelude::*;
use toolvane_spec::import::is_importable;
use toolvane_spec::read::{decode, parse};
use walkdir::WalkDir;

use super::{Archive, GLOBBING, Source, SourceFile, absolute_path, without_gz};
use crate::{Error, Result};

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "yaml", "yml"];

/// The files of all `sources` in order of server id. No two may have the same id.
///
/// Of files that differ only in their extension, such as `openapi.json` and `openapi.yaml`, one is
/// taken and names the others as its `twins`.
pub fn discover(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let files = list(sources)?;
    let are_twins = |a: &SourceFile, b: &SourceFile| {
        let stem = |file: &SourceFile| without_gz(&file.path).with_extension("");
        let is_file = |file: &SourceFile| file.content.is_none() || file.member.is_some();
        a.server == b.server && is_file(a) && is_file(b) && stem(a) == stem(b)
    };
    distinct(files.par_chunk_by(are_twins).map(choose_twin).collect())
}

/// The first by name that is a spec, since `pets.json` may be sample data for `pets.yaml`.
fn choose_twin(twins: &[SourceFile]) -> SourceFile {
    let is_spec = |file: &SourceFile| {
        let tree = parse(&decode(&file.read().ok()?).ok()?).ok()?.value;
        (tree.get("openapi").or(tree.get("swagger")).is_some() || is_importable(&tree))
            .then_some(())
    };
    if let [only] = twins {
        return only.clone();
    }
    let mut twins = twins.to_vec();
    twins.sort_by(|a, b| a.path.cmp(&b.path));
    let chosen = twins.remove(twins.iter().position(|it| is_spec(it).is_some()).unwrap_or(0));
    SourceFile { twins: twins.into_iter().map(|it| it.path).collect(), ..chosen }
}

/// Like [`discover`], but `pets.yaml` beside `pets.json` keeps its extension in its id.
pub(crate) fn discover_keeping_extensions(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let mut files = list(sources)?;
    for same_id in files.chunk_by_mut(|a, b| a.server == b.server) {
        same_id.sort_by(|a, b| a.path.cmp(&b.path));
        let stem_of = |file: &SourceFile| without_gz(&file.path).with_extension("");
        let stem = stem_of(&same_id[0]);
        for other in same_id[1..].iter_mut().filter(|it| stem_of(it) == stem) {
            other.server += &format!(".{}", other.path.extension().unwrap_or_default().display());
        }
    }
    files.sort_by(|a, b| a.server.cmp(&b.server));
    distinct(files)
}

/// `files`, which are in order of server id, unless two have the same one.
pub fn distinct(files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
    match files.array_windows().find(|[a, b]| a.server == b.server) {
        Some([first, second]) => Err(Error::SameServer {
            server: first.server.clone(),
            first: first.path.clone(),
            second: second.path.clone(),
        }),
        None => Ok(files),
    }
}

/// Lists the files of all `sources` in order of server id, leaving out hidden ones.
///
/// What cannot be entered or examined is listed too, so that reading it reports the cause.
pub(crate) fn list(sources: &[Source]) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for source in sources {
        match files_of(source) {
            Ok(found) => files.extend(found),
            // One stale line of a registry's list must not stop its other sources.
            Err(error) if source.list.is_some() => {
                let (message, prefix) = (error.to_string(), format!("{}: ", source.path.display()));
                files.push(failed(source, message.strip_prefix(&prefix).unwrap_or(&message)));
            }
            Err(error) => return Err(error),
        }
    }
    // An overlay may lie among the specs that it is for.
    let names = sources.iter().flat_map(|it| &it.overlays).map(|(_, overlay)| overlay.name());
    let overlays: HashSet<_> = names.map(|name| absolute_path(Path::new(name))).collect();
    files.retain(|file| {
        overlays.is_empty()
            || !overlays.contains(&absolute_path(&file.path))
            || sources.iter().any(|source| source.path == file.path)
    });
    files.sort_by(|a, b| a.server.cmp(&b.server));
    files.dedup_by(|a, b| a.server == b.server && a.path == b.path);
    Ok(files)
}

fn files_of(source: &Source) -> Result<Vec<SourceFile>> {
    let path = &source.path;
    let whole = |bytes| {
        let server = source.name.clone().unwrap_or_else(|| id_of_file(path));
        vec![source.file(server, path.clone(), bytes)]
    };
    match (&source.failure, &source.scope.archive, &source.content) {
        (Some(reason), ..) => return Ok(vec![failed(source, reason)]),
        _ if source.not_modified => return Ok(Vec::new()),
        (_, Some(archive), _) => return Ok(members(source, archive)),
        (_, _, Some(content)) => return Ok(whole(content.len() as u64)),
        _ => {}
    }
    if let Some(pattern) = source.pattern() {
        return matches(source, pattern);
    }
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(Error::MissingSource(path.clone()));
        }
        found => found.map_err(|source| Error::Io { path: path.clone(), source })?,
    };
    if !metadata.is_dir() {
        // A shell may have expanded a pattern into this path.
        let name = Path::new(path.file_name().unwrap_or_default());
        let is_excluded =
            source.exclude.matches(if path.is_relative() { path.as_path() } else { name }, path);
        return Ok(if is_excluded { Vec::new() } else { whole(metadata.len()) });
    }
    let found = files_below(source, path, path)?;
    if found.is_empty() { Err(Error::EmptySource(path.clone())) } else { Ok(found) }
}

/// The one file that stands for a whole source which cannot be used.
fn failed(source: &Source, reason: &str) -> SourceFile {
    let file = source.file(source.failure_id(), source.path.clone(), 0);
    SourceFile { failure: Some(reason.to_owned()), ..file }
}

fn members(source: &Source, archive: &Archive) -> Vec<SourceFile> {
    let is_wanted =
        |path: &Path| has_spec_extension(path) && !source.leaves_out(path, &source.path);
    let names = archive.keys().filter(|name| is_wanted(Path::new(name)));
    let files: Vec<_> = names.map(|name| source.unpacked(name)).collect();
    match files.is_empty() {
        true => vec![failed(source, "the archive holds no JSON or YAML file")],
        false => files,
    }
}

/// The specs that a pattern matches, and those in the folders that it matches.
fn matches(source: &Source, pattern: &str) -> Result<Vec<SourceFile>> {
    let (base, mut files) = (source.base(), Vec::new());
    // `glob` leaves out a leading `./`.
    let base = base.strip_prefix(".").unwrap_or(&base);
    for path in glob::glob_with(pattern, GLOBBING).into_iter().flatten() {
        let path = path.unwrap_or_else(|unreadable| unreadable.path().to_owned());
        if source.leaves_out(path.strip_prefix(base).unwrap_or(&path), &path) {
            continue;
        }
        if path.is_dir() {
            files.extend(files_below(source, base, &path)?);
        } else if has_spec_extension(&path) || !pattern.ends_with('*') {
            let bytes = path.metadata().map_or(0, |metadata| metadata.len());
            files.push(source.found(base, path, bytes));
        }
    }
    if files.is_empty() { Err(Error::MissingSource(source.path.clone())) } else { Ok(files) }
}

fn files_below(source: &Source, base: &Path, folder: &Path) -> Result<Vec<SourceFile>> {
    fs::read_dir(folder).map_err(|source| Error::Io { path: folder.into(), source })?;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let files = walk
        .filter_entry(|entry| {
            let path = entry.path();
            !entry.file_name().as_encoded_bytes().starts_with(b".")
                && !source.leaves_out(path.strip_prefix(base).unwrap_or(path), path)
        })
        .filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_file() && has_spec_extension(entry.path()) => {
                let bytes = entry.metadata().map_or(0, |metadata| metadata.len());
                Some((entry.into_path(), bytes))
            }
            Err(error) if error.loop_ancestor().is_none() => error
                .path()
                .filter(|path| path.is_dir() || has_spec_extension(path))
                .map(|path| (path.to_owned(), 0)),
            _ => None,
        })
        .map(|(path, bytes)| source.found(base, path, bytes));
    Ok(files.collect())
}

fn has_spec_extension(path: &Path) -> bool {
    without_gz(path)
        .extension()
        .is_some_and(|found| EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

fn id_of_file(file: &Path) -> String {
    let file = &without_gz(file);
    let stem = file.file_stem().unwrap_or_default();
    let generic = ["openapi", "swagger"].iter().any(|name| stem.eq_ignore_ascii_case(name));
    let folder = generic.then(|| fs::canonicalize(file.with_file_name(".")).ok()).flatten();
    folder.as_deref().and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "{}").unwrap();
        }
        folder
    }

    fn ids(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
        let root = folder.to_str().unwrap();
        let source = |argument: &&str| {
            let (name, path) = argument.split_once('@').unwrap();
            let name = name.strip_suffix('=').map(str::to_owned);
            Source { name, ..Source::new(format!("{root}{path}")) }
        };
        let sources = Vec::from_iter(arguments.iter().map(source));
        Ok(discover(&sources)?.into_iter().map(|file| file.server).collect())
    }

    #[test]
    fn ids_follow_the_path_that_was_given() {
        let folder = folder_with(&[
            "a.com/v1.2.JSON",
            "shop/openapi.yaml",
            "k=v.yml",
            "notes.txt",
            ".git/x.json",
        ]);
        let cases: &[(&[&str], &[&str])] = &[
            (&["@"], &["a.com/v1.2", "k=v", "shop/openapi"]),
            (&["@/*/*.yaml", "all=@/*.com"], &["all/a.com/v1.2", "shop/openapi"]),
            (&["@/**/*"], &["a.com/v1.2", "k=v", "shop/openapi"]),
            (&["acme=@/a.com"], &["acme/v1.2"]),
            (&["@/shop/openapi.yaml", "@/k=v.yml"], &["k=v", "shop"]),
            (&["store=@/shop/openapi.yaml"], &["store"]),
            (&["@/a.com", "@/a.com/v1.2.JSON"], &["v1.2"]),
        ];
        for (arguments, expected) in cases {
            assert_eq!(ids(folder.path(), arguments).unwrap(), *expected, "{arguments:?}");
        }
    }

    #[test]
    fn missing_empty_and_clashing_sources_are_errors() {
        let folder =
            folder_with(&["both/a.json", "both/a.yaml", "other/a.json", "empty/notes.txt"]);
        let error = |argument| ids(folder.path(), &[argument]).unwrap_err();
        assert!(matches!(error("@/nowhere"), Error::MissingSource(_)));
        assert!(matches!(error("@/*/*.yml"), Error::MissingSource(_)));
        assert!(matches!(error("@/empty"), Error::EmptySource(_)));
        assert_eq!(ids(folder.path(), &["@/both"]).unwrap(), ["a"]);
        let clash = ids(folder.path(), &["@/both", "@/other"]).unwrap_err();
        assert!(matches!(clash, Error::SameServer { server, .. } if server == "a"));
    }
}
