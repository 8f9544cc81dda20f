//! Choosing the segments that are worth writing again.

use std::collections::BTreeMap;

/// A segment of this many tools is never joined to others for its size.
const FULL: usize = 131_072;
/// Segments below this size are all of one class.
const TINY: usize = 4096;
/// A size class spans this factor.
const CLASS_WIDTH: usize = 8;
/// A class is joined once it has this many segments.
const CROWD: usize = 6;

/// Servers count beside their tools, so that even empty ones weigh something.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) live: usize,
    pub(super) stored: usize,
}

/// Groups of segments, each to be written as one.
///
/// A tool is only ever joined into a class several times larger, so it is rewritten a few times
/// in its life, and a catalog has a few segments of each class beside its full ones.
pub(super) fn plan(sizes: &[Size]) -> Vec<Vec<usize>> {
    let mut classes: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (number, size) in sizes.iter().enumerate().filter(|(_, size)| size.live > 0) {
        let class = if size.live < FULL { size.live.max(TINY - 1).ilog(CLASS_WIDTH) } else { 0 };
        classes.entry(class).or_default().push(number);
    }
    let mut groups = Vec::new();
    for (class, members) in classes {
        let crowded = class > 0 && members.len() >= CROWD;
        let wasteful = |Size { live, stored }| (stored - live) * 3 > stored;
        let mut room = 0;
        for number in members.into_iter().filter(|&it| crowded || wasteful(sizes[it])) {
            if sizes[number].live > room {
                groups.push(Vec::new());
                room = 2 * FULL;
            }
            room = room.saturating_sub(sizes[number].live);
            groups.last_mut().expect("one was just started").push(number);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crowded_classes_and_wasteful_segments_are_rewritten() {
        let whole = |live| Size { live, stored: live };
        let cases: &[(&[Size], &[&[usize]])] = &[
            (&[whole(10); 5], &[]),
            (&[whole(10); 6], &[&[0, 1, 2, 3, 4, 5]]),
            (&[whole(FULL); 9], &[]),
            (&[whole(100_000); 6], &[&[0, 1], &[2, 3], &[4, 5]]),
            (&[whole(9000), whole(1), whole(1), whole(1), whole(1), whole(1)], &[]),
            (&[Size { live: 67, stored: 100 }, Size { live: 66, stored: 100 }], &[&[1]]),
            (&[Size { live: 3 * FULL, stored: 5 * FULL }], &[&[0]]),
            (&[Size { live: 0, stored: 100 }], &[]),
        ];
        for (number, (sizes, groups)) in cases.iter().enumerate() {
            assert_eq!(plan(sizes), *groups, "case {number}");
        }
    }
}
