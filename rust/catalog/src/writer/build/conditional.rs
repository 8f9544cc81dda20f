//! Conditional requests (RFC 9110): a URL that answers 304 is not downloaded or read again.
//!
//! No copy of a download is kept, since it may hold secrets. So a request is conditional only while
//! the catalog has all that the URL gave, made with the same overlays, exclusions and release.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use toolvane_ingest::{Reference, Source, SourceFile};
use toolvane_spec::EMENDER_VERSION;
use toolvane_spec::files::is_url;
use xxhash_rust::xxh3::xxh3_64;

use super::report::Report;
use crate::Snapshot;
use crate::analysis::StaticEmbeddings;
use crate::reader::segment::IfOutdated;
use crate::store::manifest::{Download, Manifest};
use crate::store::records::Server;
use crate::store::sections::to_json;

/// For each of `sources`, the header that makes its download conditional, if it may be.
///
/// A catalog that is missing or cannot be opened gives none, and the build then says why.
pub fn validators(
    sources: &[Source],
    folder: &Path,
    table: &Arc<StaticEmbeddings>,
) -> Vec<Option<String>> {
    let manifest = Manifest::read(folder).ok().filter(|it| !it.downloads.is_empty());
    let catalog =
        manifest.and_then(|it| Snapshot::of(folder, &it, table, None, IfOutdated::Fail).ok());
    let downloads = catalog.as_ref().map(Downloads::of);
    sources.iter().map(|it| Some(downloads.as_ref()?.validator(it)?.to_owned())).collect()
}

/// The servers of a catalog that came from URLs.
pub(super) struct Downloads<'a> {
    catalog: &'a Snapshot,
    by_url: HashMap<&'a str, Vec<&'a Server>>,
}

impl<'a> Downloads<'a> {
    pub(super) fn of(catalog: &'a Snapshot) -> Self {
        let mut by_url = HashMap::<_, Vec<_>>::default();
        for server in catalog.servers().filter(|server| is_url(server.source())) {
            by_url.entry(Source::container_of(server.source())).or_default().push(server);
        }
        Self { catalog, by_url }
    }

    /// Stand-ins for the files of a `source` that answered 304, each with its references.
    ///
    /// There are none if another writer has changed them since the request was sent.
    pub(super) fn recall(&self, source: &Source) -> Option<Vec<(SourceFile, Vec<Reference>)>> {
        self.validator(source).filter(|&it| Some(it) == source.validator.as_deref())?;
        let origins = self.servers(source).into_iter().map(|it| (&it.origin.name, &it.origin));
        let files = BTreeMap::from_iter(origins).into_values();
        Some(files.map(|it| (source.recall(&it.name, &it.source), it.references.clone())).collect())
    }

    /// Records the validators of those `sources` that this catalog has just taken in whole.
    ///
    /// One with a skipped file is downloaded again, so that the next build reports that too.
    pub(super) fn record(
        &self,
        sources: &[Source],
        report: &Report,
        stored: &mut BTreeMap<String, Download>,
    ) {
        let files = report.skipped.iter().filter(|it| it.pointer.is_none());
        let incomplete: HashSet<_> = files.map(|it| Source::container_of(&it.source)).collect();
        for source in sources.iter().filter(|it| it.failure.is_none() && it.content.is_some()) {
            let is_whole =
                !incomplete.contains(Source::container_of(&source.path.to_string_lossy()));
            let validator = source.validator.clone().filter(|_| is_whole);
            match validator.and_then(|validator| Some((validator, self.state(source)?))) {
                Some((validator, (state, server))) => {
                    stored.insert(key(source), Download { validator, state, server })
                }
                None => stored.remove(&key(source)),
            };
        }
    }

    fn validator(&self, source: &Source) -> Option<&'a str> {
        let stored = self.catalog.manifest.downloads.get(&key(source))?;
        (self.state(source)?.0 == stored.state).then_some(&*stored.validator)
    }

    fn servers(&self, source: &Source) -> Vec<&'a Server> {
        let url = source.path.to_string_lossy();
        let from_url = self.by_url.get(Source::container_of(&url)).into_iter().flatten();
        let is_ours = |server: &&Server| match &source.name {
            Some(name) if server.source() == url => server.origin.name == *name,
            Some(name) => is_named(&server.origin.name, name),
            None => true,
        };
        from_url.copied().filter(is_ours).collect()
    }

    /// The hash for [`Download::state`], and the first of the source's servers.
    fn state(&self, source: &Source) -> Option<(u64, String)> {
        let servers = self.servers(source);
        let mut references = servers.iter().flat_map(|server| &server.origin.references);
        // A 304 says nothing of the other URLs that a spec pulls in.
        if source.scope.fetch.is_some() && references.any(|it| is_url(it.address())) {
            return None;
        }
        let state = (
            EMENDER_VERSION,
            source.scope.fetch.is_some(),
            Vec::from_iter(source.overlays.iter().map(|(ids, overlay)| (ids, overlay.text()))),
            BTreeSet::from_iter(source.exclude.patterns()),
            Vec::from_iter(servers.iter().map(|it| (&it.id, it.origin.digest))),
        );
        Some((xxh3_64(&to_json(&state)), servers.first()?.id.clone()))
    }
}

/// Whether `id` is `name`, or has it as a prefix.
pub(super) fn is_named(id: &str, name: &str) -> bool {
    id.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn key(source: &Source) -> String {
    format!("{}={}", source.name.as_deref().unwrap_or_default(), source.path.display())
}
