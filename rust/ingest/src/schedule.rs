//! Spreading files over tasks, and over the threads of the current rayon pool.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Mutex;

use crate::source::SourceFile;
use crate::{Error, Progress, Result};

/// Source bytes being worked on at once. Their trees take several times as much memory.
const BYTES_IN_FLIGHT: u64 = 128 << 20;

/// Deals `files` into at most `count` partitions of about equal bytes, none of them empty.
pub fn partition(mut files: Vec<SourceFile>, count: usize) -> Vec<Vec<SourceFile>> {
    let mut partitions = vec![Vec::new(); count.max(1).min(files.len())];
    let mut lightest: BinaryHeap<_> =
        (0..partitions.len()).map(|partition| Reverse((0, partition))).collect();
    files.sort_by_key(|file| Reverse(file.bytes));
    for file in files {
        let Reverse((bytes, partition)) =
            &mut *lightest.peek_mut().expect("files make a partition");
        *bytes += file.bytes.max(1);
        partitions[*partition].push(file);
    }
    partitions
}

/// Runs `work` on every file, largest first, and returns the results in the order of `files`.
///
/// A thread that finds no file left helps with the parallel parts of the others' files.
/// The first error, or a cancellation, stops the rest.
pub(crate) fn map_files<T: Send, E: From<Error> + Send>(
    files: &[SourceFile],
    progress: &Progress,
    work: impl Fn(&SourceFile) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let mut by_size: Vec<_> = files.iter().enumerate().collect();
    by_size.sort_by_key(|(_, file)| file.bytes);
    let queue = Mutex::new(Queue { waiting: by_size.into(), bytes_in_flight: 0 });
    let queue = || queue.lock().expect("the queue is not held while working");

    let by_thread = rayon::broadcast(|_| {
        let mut results = Vec::new();
        loop {
            let Some((position, file)) = queue().take() else { return Ok(results) };
            let result = progress.check().map_err(E::from).and_then(|()| work(file));
            results.push((position, result.inspect_err(|_| queue().waiting.clear())?));
            queue().bytes_in_flight -= file.bytes;
            progress.advance(file.bytes);
        }
    });
    let by_thread = by_thread.into_iter().collect::<Result<Vec<_>, E>>()?;
    let mut results: Vec<_> = by_thread.into_iter().flatten().collect();
    results.sort_by_key(|&(position, _)| position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

struct Queue<'a> {
    /// Smallest first.
    waiting: VecDeque<(usize, &'a SourceFile)>,
    bytes_in_flight: u64,
}

impl<'a> Queue<'a> {
    /// The largest file that fits beside those in flight. If none fits, the caller leaves the
    /// loop and steals work from other threads, one of which takes what is left. Nobody blocks.
    fn take(&mut self) -> Option<(usize, &'a SourceFile)> {
        let room = match self.bytes_in_flight {
            0 => u64::MAX,
            bytes => BYTES_IN_FLIGHT.saturating_sub(bytes).max(BYTES_IN_FLIGHT / 16),
        };
        let fitting = self.waiting.partition_point(|(_, file)| file.bytes <= room);
        let taken = self.waiting.remove(fitting.checked_sub(1)?)?;
        self.bytes_in_flight += taken.1.bytes;
        Some(taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partitions_are_balanced_by_bytes() {
        let file =
            |bytes| serde_json::json!({"server": "", "path": "", "bytes": bytes, "scope": {}});
        let files = [1, 9, 2, 3, 4, 8].map(|bytes| serde_json::from_value(file(bytes)).unwrap());
        let totals = |count| -> Vec<u64> {
            let total = |partition: &Vec<SourceFile>| partition.iter().map(|file| file.bytes).sum();
            partition(files.to_vec(), count).iter().map(total).collect()
        };
        assert_eq!(totals(3), [9, 9, 9]);
        assert_eq!(totals(100), [9, 8, 4, 3, 2, 1]);
    }
}
