//! Bringing a catalog up to date with its sources, in one commit.

mod collisions;
mod conditional;
mod corruption;
mod distributed;
mod job;
mod lists;
mod moves;
mod reconcile;
mod report;
mod stored;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use toolvane_ingest::pipeline::Outcome;
use toolvane_ingest::warnings::warn_of_twins;
use toolvane_ingest::{Progress, Source, SourceFile, discover, distinct, partition};
use toolvane_tools::Wildcard;

use self::conditional::Downloads;
pub use self::conditional::validators;
pub use self::distributed::{TaskOutput, run_task};
pub(super) use self::job::describe;
use self::job::{Job, Outcomes, Update};
use self::lists::List;
use self::reconcile::Reconciler;
pub use self::report::Report;
use self::stored::Stored;
use crate::Result;
use crate::analysis::identity::Identity;
use crate::analysis::{Embedder, StaticEmbeddings};
use crate::store::manifest::IndexKind;
use crate::writer::Writer;

/// Source bytes that go into one segment, whose index is in memory until it is written.
const SEGMENT_SOURCE_BYTES: u64 = 768 << 20;

/// A build under way. It holds the catalog's lock, and dropping it changes nothing.
pub struct Build {
    writer: Writer,
    /// The sources. A stored server below one of them is removed if its file is gone.
    roots: Vec<Source>,
    /// Servers that their MCP config no longer names.
    unlisted: Vec<String>,
    /// Servers that were listed live, each with the hash of its MCP entry.
    launches: Vec<(String, String)>,
    list: Option<List>,
    files: Vec<SourceFile>,
    outcomes: Outcomes,
    embedder: Option<Box<dyn Embedder + Send + Sync>>,
}

impl Build {
    /// Finds the files of `sources`, and takes the catalog in `folder` or a new one.
    pub fn begin(
        sources: &[Source],
        folder: &Path,
        table: &Arc<StaticEmbeddings>,
        progress: &Progress,
    ) -> Result<Self> {
        let files = discover(sources)?;
        let roots = sources.to_vec();
        let writer = Writer::begin(folder, table, progress)?;
        let outcomes = Outcomes::default();
        let (unlisted, launches) = (Vec::new(), Vec::new());
        let (list, embedder) = (None, None);
        let mut build = Self { writer, roots, unlisted, launches, list, files, outcomes, embedder };
        build.recall_unmodified()?;
        warn_of_twins(&build.files, progress);
        build.warn_of_unused_overlays(progress);
        Ok(build)
    }

    /// Takes the files of each URL that answered 304 as unchanged.
    fn recall_unmodified(&mut self) -> Result<()> {
        let downloads = Downloads::of(&self.writer.before);
        let listed = self.files.len();
        for root in self.roots.iter_mut().filter(|root| root.not_modified) {
            let Some(files) = downloads.recall(root) else {
                root.failure = Some("another build changed it meanwhile".into());
                self.files.extend(discover(std::slice::from_ref(root))?);
                continue;
            };
            for (file, references) in files {
                let unchanged = Outcome::Done(Update::Unchanged, references);
                self.outcomes.insert(file.server.clone(), unchanged);
                self.files.push(file);
            }
        }
        if self.files.len() > listed {
            self.files.sort_by(|a, b| a.server.cmp(&b.server));
            self.files.dedup_by(|a, b| a.server == b.server && a.path == b.path);
            self.files = distinct(std::mem::take(&mut self.files))?;
        }
        Ok(())
    }

    fn warn_of_unused_overlays(&self, progress: &Progress) {
        // The ids of a source that failed as a whole are not known.
        if self.files.iter().any(|file| file.failure.is_some()) {
            return;
        }
        let overlays = self.roots.iter().flat_map(|root| &root.overlays);
        for (pattern, name) in BTreeSet::from_iter(overlays.map(|(ids, it)| (ids, it.name()))) {
            let ids = Wildcard::new(pattern);
            if !self.files.iter().any(|file| ids.matches(&file.server)) {
                progress.warn(format!(
                    "the overlay {name} is for {pattern:?}, which matches no server"
                ));
            }
        }
    }

    /// Removes the servers that the sources file at `path` gave earlier and no longer gives.
    ///
    /// `configs` are the origins of the MCP configs that it may name.
    pub fn follow_list(&mut self, path: String, configs: Vec<String>) {
        self.list = Some(List { path, configs: configs.into_iter().collect() });
    }

    /// The name of the embedder that the catalog has, unless it uses the static embeddings.
    pub fn recorded_embedder(&self) -> Option<&str> {
        self.writer.before.embedder()
    }

    /// The hash of that embedder's endpoint, if the catalog has one.
    pub fn recorded_endpoint(&self) -> Option<&str> {
        self.writer.before.endpoint()
    }

    /// Has `embedder` make the vectors. It must be the one that made the catalog's, if any.
    ///
    /// `endpoint` is a hash of the address that it sends texts to.
    pub fn embed_with(
        &mut self,
        embedder: Box<dyn Embedder + Send + Sync>,
        endpoint: Option<String>,
    ) -> Result<()> {
        let mut identity = Identity::of(&*embedder)?;
        identity.endpoint = endpoint;
        self.writer.expect_vectors_of(Some(&identity))?;
        self.embedder = Some(embedder);
        Ok(())
    }

    /// Removes the servers that came from the MCP config `origin` and are no longer `listed` in it.
    pub fn relist(&mut self, origin: &str, listed: &[String]) {
        let stored = self.writer.before.servers().filter(|it| it.source() == origin);
        self.unlisted.extend(stored.map(|it| it.id.clone()).filter(|id| !listed.contains(id)));
    }

    /// Stores the `hash` of the MCP entry that `server` was listed from, if its list can be read.
    pub fn pin_launch(&mut self, server: String, hash: String) {
        self.launches.push((server, hash));
    }

    /// Loads the files that no worker has, removes the servers whose files are gone, and commits.
    ///
    /// Unchanged files are skipped. Without an `index`, the catalog keeps its kind.
    pub fn finish(mut self, index: Option<IndexKind>, progress: &Progress) -> Result<Report> {
        let report = self.stage(progress)?;
        self.writer.embed(self.embedder.as_deref().map(|it| it as _), progress)?;
        self.writer.commit(index, progress)?;
        Ok(report)
    }

    /// Reports what [`Self::finish`] would do, and commits nothing.
    pub fn dry_run(mut self, progress: &Progress) -> Result<Report> {
        self.stage(progress)
    }

    fn stage(&mut self, progress: &Progress) -> Result<Report> {
        let left = self.files.iter().filter(|file| !self.outcomes.contains_key(&file.server));
        progress.expect(left.clone().map(|file| file.bytes).sum());
        for job in self.jobs(left, 1) {
            let out = self.writer.new_files()?;
            let (outcomes, files) = job.run(out, &self.writer.before.table, progress)?;
            self.outcomes.extend(outcomes);
            if let Some(files) = files {
                self.writer.push(&files);
            }
        }
        let mut reconciler = Reconciler::new(&self.writer.before, &self.roots);
        reconciler.apply_outcomes(&self.files, &self.outcomes)?;
        reconciler.drop_deleted()?;
        let lists = reconciler.drop_delisted(self.list.as_ref());
        let (mut report, dropped) = reconciler.finish(&self.unlisted, progress)?;
        dropped.iter().try_for_each(|server| self.writer.remove(server))?;
        for (server, hash) in &self.launches {
            if let Some(Outcome::Done(..)) = self.outcomes.get(server) {
                self.writer.pin_launch(server, hash);
            }
        }
        let after = self.writer.current()?;
        report.compare(&self.writer.before, &after)?;
        let manifest = &mut self.writer.transaction.manifest;
        manifest.lists = lists;
        manifest.unreadable = report.unreadable(&self.files, &after);
        Downloads::of(&after).record(&self.roots, &report, &mut manifest.downloads);
        Ok(report)
    }

    fn jobs<'a>(&self, files: impl Iterator<Item = &'a SourceFile>, min_count: usize) -> Vec<Job> {
        let files: Vec<_> = files.cloned().collect();
        let bytes: u64 = files.iter().map(|file| file.bytes).sum();
        let count = min_count.max(bytes.div_ceil(SEGMENT_SOURCE_BYTES) as usize);
        let stored = Stored::in_catalog(&self.writer.before);
        let known = |file: &SourceFile| {
            let mut origin = stored.origin(file)?.clone();
            if file.scope.fetch.is_some() && origin.has_redacted_references() {
                // It counts as changed, and is still guarded against broken parts.
                origin.digest = !origin.digest;
            }
            Some((file.server.clone(), origin))
        };
        let job = |files: Vec<_>| Job { stored: files.iter().filter_map(known).collect(), files };
        partition(files, count).into_iter().map(job).collect()
    }
}
