//! The merge policy: size-tiered compaction, which also rewrites segments with many deletions.

use std::collections::BTreeMap;

/// A segment of this many tools is never merged with others for its size.
const FULL_SEGMENT: usize = 131_072;
/// Segments below this size are all of one tier.
const SMALLEST_TIER: usize = 4096;
/// A tier spans this factor.
const TIER_FACTOR: usize = 8;
/// A tier is merged once it has this many segments.
const SEGMENTS_PER_TIER: usize = 6;

/// Servers count beside their tools, so that even empty ones weigh something.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) live: usize,
    pub(super) stored: usize,
}

/// Groups of segments, each to be written as one.
///
/// A tool is only ever merged into a tier several times larger, so it is rewritten a few times
/// in its life, and a catalog has a few segments of each tier beside its full ones.
pub(super) fn plan(sizes: &[Size]) -> Vec<Vec<usize>> {
    let mut tiers: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (number, size) in sizes.iter().enumerate().filter(|(_, size)| size.live > 0) {
        let tier = if size.live < FULL_SEGMENT {
            size.live.max(SMALLEST_TIER - 1).ilog(TIER_FACTOR)
        } else {
            0
        };
        tiers.entry(tier).or_default().push(number);
    }
    let mut groups = Vec::new();
    for (tier, members) in tiers {
        let tier_is_full = tier > 0 && members.len() >= SEGMENTS_PER_TIER;
        let has_many_deletions = |Size { live, stored }| (stored - live) * 3 > stored;
        let mut room = 0;
        for number in
            members.into_iter().filter(|&it| tier_is_full || has_many_deletions(sizes[it]))
        {
            if sizes[number].live > room {
                groups.push(Vec::new());
                room = 2 * FULL_SEGMENT;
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
    fn full_tiers_and_segments_with_many_deletions_are_rewritten() {
        let whole = |live| Size { live, stored: live };
        let cases: &[(&[Size], &[&[usize]])] = &[
            (&[whole(10); 5], &[]),
            (&[whole(10); 6], &[&[0, 1, 2, 3, 4, 5]]),
            (&[whole(FULL_SEGMENT); 9], &[]),
            (&[whole(100_000); 6], &[&[0, 1], &[2, 3], &[4, 5]]),
            (&[whole(9000), whole(1), whole(1), whole(1), whole(1), whole(1)], &[]),
            (&[Size { live: 67, stored: 100 }, Size { live: 66, stored: 100 }], &[&[1]]),
            (&[Size { live: 3 * FULL_SEGMENT, stored: 5 * FULL_SEGMENT }], &[&[0]]),
            (&[Size { live: 0, stored: 100 }], &[]),
        ];
        for (number, (sizes, groups)) in cases.iter().enumerate() {
            assert_eq!(plan(sizes), *groups, "case {number}");
        }
    }
}
