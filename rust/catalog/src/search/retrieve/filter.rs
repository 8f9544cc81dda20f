//! Hard limits on which tools a search may find. They apply before scoring, so `k` hits remain.

use serde::Deserialize;
use toolvane_tools::Wildcard;

use crate::index::postings::Label;
use crate::reader::snapshot::Row;
use crate::search::context::server_table::ServerStats;
use crate::search::context::view::View;

/// A tool must meet every condition that is given, and within one, any of its alternatives.
#[derive(Default, Deserialize)]
pub struct Filter {
    /// [`Wildcard`] patterns of server ids.
    pub servers: Option<Vec<String>>,
    /// HTTP methods, in any case.
    pub methods: Option<Vec<String>>,
    /// Tags, in any case.
    pub tags: Option<Vec<String>>,
    /// Whether only reads may be found.
    pub read_only: bool,
}

/// The live tools that pass a filter.
pub(crate) struct Allowed {
    /// By server, if the filter looks at servers.
    servers: Option<Vec<bool>>,
    /// By segment and row, if the filter looks at more than servers.
    rows: Option<Vec<Vec<bool>>>,
}

impl Filter {
    pub(crate) fn apply(&self, view: &View<'_>) -> Allowed {
        let servers = self.servers.as_ref().map(|globs| {
            let globs: Vec<_> = globs.iter().map(|it| Wildcard::new(it)).collect();
            let passes = |id| globs.iter().any(|it| it.matches(id));
            view.snapshot.servers().map(|server| passes(&server.id)).collect()
        });

        let conditions: [Option<Vec<_>>; 3] = [
            self.methods.as_ref().map(|all| all.iter().map(|it| Label::Method(it)).collect()),
            self.tags.as_ref().map(|all| all.iter().map(|it| Label::Tag(it)).collect()),
            self.read_only.then(|| vec![Label::ReadOnly]),
        ];
        let rows =
            conditions.into_iter().flatten().fold(None, |so_far: Option<Vec<Vec<_>>>, labels| {
                let narrowed = view.columns.iter().enumerate().map(|(segment, columns)| {
                    let mut passed = vec![false; columns.traits.len()];
                    for &row in
                        labels.iter().flat_map(|label| columns.postings.of(&label.term()).rows)
                    {
                        let row = row as usize;
                        passed[row] = so_far.as_ref().is_none_or(|so_far| so_far[segment][row]);
                    }
                    passed
                });
                Some(narrowed.collect())
            });
        Allowed { servers, rows }
    }
}

impl Allowed {
    pub(crate) fn has_server(&self, server: &ServerStats) -> bool {
        self.servers.as_ref().is_none_or(|servers| servers[server.number])
    }

    /// Whether `row` is live and passes.
    pub(crate) fn has(&self, view: &View<'_>, row: Row) -> bool {
        let server = || view.server_table.of_row(row);
        self.rows.as_ref().is_none_or(|rows| rows[row.segment][row.row as usize])
            && server().is_some_and(|server| self.has_server(server))
    }

    /// Which of a server's tools pass, unless all do.
    pub(crate) fn within(&self, ServerStats { slot, rows, .. }: &ServerStats) -> Option<&[bool]> {
        Some(&self.rows.as_ref()?[slot.segment][rows.start as usize..rows.end as usize])
    }

    pub(crate) fn count(&self, server: &ServerStats) -> usize {
        match self.within(server) {
            _ if !self.has_server(server) => 0,
            Some(passed) => passed.iter().filter(|&&passed| passed).count(),
            None => server.rows.len(),
        }
    }
}
