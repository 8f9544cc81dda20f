//! Which providers have the tools of a posting list.

use std::ops::Range;

use crate::reader::snapshot::Slot;

/// The rows of each provider. Its servers mostly adjoin, so there are far fewer runs than servers.
pub(crate) struct Providers {
    pub(crate) count: usize,
    /// By segment and in order: runs of live rows, each with its provider's number.
    runs: Vec<Vec<(Range<u32>, u32)>>,
}

impl Providers {
    /// Each of `servers` is given by its slot, its rows and its provider's number.
    pub(super) fn new(segments: usize, mut servers: Vec<(Slot, Range<u32>, u32)>) -> Self {
        servers.sort_unstable_by_key(|server| server.0);
        let (mut count, mut runs) = (0, vec![Vec::<(Range<u32>, u32)>::new(); segments]);
        for (Slot { segment, .. }, rows, provider) in servers {
            count = count.max(provider as usize + 1);
            match runs[segment].last_mut() {
                Some(last) if last.1 == provider && last.0.end == rows.start => {
                    last.0.end = rows.end
                }
                _ => runs[segment].push((rows, provider)),
            }
        }
        Self { count, runs }
    }

    /// How many providers have one of the ascending rows that `lists` gives for each segment.
    pub(crate) fn among<'a>(&self, lists: impl Iterator<Item = &'a [u32]>) -> usize {
        let mut is_among = vec![false; self.count];
        for (mut rows, runs) in lists.zip(&self.runs) {
            let mut runs = &runs[..];
            while let Some(row) = rows.first() {
                runs = skip_while(runs, |run| run.0.end <= *row);
                let Some((run, provider)) = runs.first() else { break };
                is_among[*provider as usize] |= run.contains(row);
                let next = if run.contains(row) { run.end } else { run.start };
                rows = skip_while(rows, |&row| row < next);
            }
        }
        is_among.iter().filter(|&&it| it).count()
    }
}

/// What follows the start of `items` that `is_skipped`. It gallops, as that is mostly short.
fn skip_while<T>(items: &[T], is_skipped: impl Fn(&T) -> bool) -> &[T] {
    let mut reach = 1;
    while items.get(reach - 1).is_some_and(&is_skipped) {
        reach *= 2;
    }
    let start = reach / 2;
    &items[start + items[start..items.len().min(reach - 1)].partition_point(is_skipped)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_provider_with_a_live_row_counts_once() {
        // Rows 40 to 49 of the first segment were removed.
        let servers = [
            (0, 0..5, 0),
            (0, 5..40, 0),
            (0, 50..50, 3),
            (0, 50..51, 1),
            (1, 0..9, 2),
            (1, 9..20, 0),
        ];
        let slots = servers.iter().cloned().enumerate().rev();
        let slots = slots.map(|(slot, (segment, rows, it))| (Slot { segment, slot }, rows, it));
        let providers = Providers::new(2, slots.collect());
        assert_eq!(providers.count, 4);
        for (first, step) in (0..60).flat_map(|first| [1, 3, 50].map(|step| (first, step))) {
            let rows = Vec::from_iter((first..60).step_by(step));
            let users = servers.iter().filter(|it| rows.iter().any(|row| it.1.contains(row)));
            let expected = foldhash::HashSet::from_iter(users.map(|it| it.2)).len();
            assert_eq!(providers.among([&rows[..]; 2].into_iter()), expected, "{rows:?}");
        }
    }
}
