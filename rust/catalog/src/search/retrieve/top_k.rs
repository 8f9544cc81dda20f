//! Top-k selection over a long stream of scores.

/// The `count` best items so far, and all that tie with the last of them.
///
/// Keeping ties makes the outcome independent of the order in which items are offered.
pub(crate) struct TopK<T> {
    items: Vec<(f32, T)>,
    count: usize,
    /// Lower scores can no longer be among the best.
    threshold: f32,
    prune_at: usize,
}

impl<T> TopK<T> {
    pub(crate) fn new(count: usize) -> Self {
        Self { items: Vec::new(), count, threshold: f32::MIN, prune_at: count.saturating_mul(2) }
    }

    #[inline]
    pub(crate) fn wants(&self, score: f32) -> bool {
        score >= self.threshold
    }

    #[inline]
    pub(crate) fn offer(&mut self, score: f32, item: T) {
        if self.wants(score) {
            self.items.push((score, item));
            if self.items.len() >= self.prune_at {
                self.prune();
            }
        }
    }

    /// The items, in no order.
    pub(crate) fn into_items(mut self) -> Vec<(f32, T)> {
        self.prune();
        self.items
    }

    #[cold]
    fn prune(&mut self) {
        if let Some(last) = self.count.checked_sub(1).filter(|&last| last < self.items.len()) {
            self.threshold =
                self.items.select_nth_unstable_by(last, |a, b| b.0.total_cmp(&a.0)).1.0;
            self.items.retain(|&(score, _)| score >= self.threshold);
            self.prune_at = self.items.len() * 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_and_their_ties_are_kept_in_any_order() {
        for stride in [1, 7, 999] {
            let mut best = TopK::new(15);
            for n in (0..1000).map(|n| n * stride % 1000) {
                best.offer((n / 10) as f32, n);
            }
            let mut kept: Vec<_> = best.into_items().into_iter().map(|(_, n)| n).collect();
            kept.sort_unstable();
            assert_eq!(kept, (980..1000).collect::<Vec<_>>());
        }
    }
}
