//! The warnings that every job over many files gives alike.

use std::collections::BTreeMap;

use toolvane_spec::{Code, Note};

use crate::Progress;
use crate::source::SourceFile;

/// Names the files that were left out because a twin of theirs has their server id.
pub fn warn_of_twins(files: &[SourceFile], progress: &Progress) {
    progress.warn_once(files.iter().flat_map(|file| {
        file.twins.iter().map(move |twin| {
            let (twin, taken) = (twin.display(), file.path.display());
            format!("{twin} is left out, since {taken} has the same server id")
        })
    }));
}

/// The notes about overlay targets that matched nothing.
pub fn unmatched(notes: &[Note]) -> impl Iterator<Item = &Note> {
    notes.iter().filter(|note| note.code == Code::OverlayUnmatched)
}

/// Warns once of each such target, given the id or path of each file that it missed.
pub fn warn_of_unmatched<'a>(
    misses: impl IntoIterator<Item = (&'a str, &'a Note)>,
    progress: &Progress,
) {
    let mut by_target = BTreeMap::<&str, Vec<&str>>::new();
    for (server, note) in misses {
        by_target.entry(&note.message).or_default().push(server);
    }
    for (message, servers) in by_target {
        progress.warn_once(servers.iter().map(|server| match *server {
            "" => message.to_owned(),
            _ => format!("{server}: {message}"),
        }));
    }
}
