//! Recognising a folder of sources that has moved, since a catalog knows them by absolute path.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use toolvane_ingest::Source;

use crate::Snapshot;

/// Where each folder was, and where it is now.
pub(super) struct Moves(Vec<(PathBuf, PathBuf)>);

impl Moves {
    /// Takes the old and the new path of each server that now comes from another file.
    ///
    /// A folder has moved if it is gone, and half its servers or more are back below one of the
    /// `roots`, each in its old place. One file of the same name could be chance, while the old
    /// folder is only unmounted.
    pub(super) fn among(paths: &[(&str, String)], roots: &[Source], before: &Snapshot) -> Self {
        let bases = Vec::from_iter(roots.iter().map(Source::absolute_base));
        let mut matches = HashMap::<(&Path, &Path), usize>::default();
        for (old, new) in paths {
            for base in &bases {
                if let Some(old_base) = old_base(Path::new(old), Path::new(new), base) {
                    *matches.entry((old_base, base)).or_default() += 1;
                }
            }
        }
        matches.retain(|(old, _), count| {
            let held = before.servers().filter(|it| Path::new(it.source()).starts_with(old));
            matches!(old.try_exists(), Ok(false)) && 2 * *count >= held.count()
        });
        Self(matches.into_keys().map(|(old, new)| (old.into(), new.into())).collect())
    }

    /// Where a file that was at `source` would be now.
    pub(super) fn follow(&self, source: &Path) -> PathBuf {
        let moved =
            self.0.iter().find_map(|(old, new)| Some(new.join(source.strip_prefix(old).ok()?)));
        moved.unwrap_or_else(|| source.to_owned())
    }
}

/// The folder below which `old` stood as `new` stands below `base`.
fn old_base<'a>(old: &'a Path, new: &Path, base: &Path) -> Option<&'a Path> {
    let below = new.strip_prefix(base).ok().filter(|below| old.ends_with(below))?;
    let depth = below.iter().count();
    old.ancestors().nth(depth).filter(|_| depth > 0)
}
