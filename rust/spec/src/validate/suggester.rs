//! Limits the time that one validation spends on suggestions.

use std::cell::Cell;

use crate::suggest;

/// Finds near names until its budget is spent, so thousands of faults among thousands of names do
/// not take quadratic time.
pub(super) struct Suggester {
    /// In pairs of characters compared.
    budget: Cell<usize>,
}

impl Suggester {
    pub fn new() -> Self {
        Self { budget: Cell::new(100_000_000) }
    }

    /// [`suggest::nearest`], while the budget lasts.
    pub fn nearest<'a>(
        &self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let nearest =
            suggest::nearest(name, known.into_iter().take_while(|it| self.charge(name, it)));
        nearest.filter(|_| self.budget.get() > 0)
    }

    /// Returns whether the budget allows comparing two names.
    fn charge(&self, a: &str, b: &str) -> bool {
        // Normalizing a name allocates, which costs about as much as this many comparisons.
        const OVERHEAD: usize = 32;
        self.budget.set(self.budget.get().saturating_sub(a.len() * b.len() + OVERHEAD));
        self.budget.get() > 0
    }
}
