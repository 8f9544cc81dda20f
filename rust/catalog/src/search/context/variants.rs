//! Telling which tools are one operation in several editions of an API, and which is current.
//!
//! Sharing an operation is not enough: unrelated services all have `GET /health`. Their servers
//! must also be of one family, with the same name but for its version, or share most of a
//! sizeable API.

use foldhash::HashSet;

use super::scope::Scope;
use super::server_table::ServerStats;
use super::view::View;
use crate::reader::snapshot::Row;

const MIN_SHARED_TOOLS: usize = 10;
/// Of the smaller server's tools.
const MIN_SHARED_PERCENT: usize = 60;

impl View<'_> {
    /// Each of `rows` that is not a variant of an earlier one, with those of its
    /// [`variants`](Self::variants) that no earlier one has.
    pub(crate) fn distinct(
        &self,
        rows: impl Iterator<Item = Row>,
        scope: &Scope<'_>,
    ) -> impl Iterator<Item = (Row, Vec<Row>)> {
        let mut covered = HashSet::default();
        rows.filter_map(move |row| {
            let mut variants = covered.insert(row).then(|| self.variants(row, scope))?;
            variants.retain(|&variant| covered.insert(variant));
            Some((row, variants))
        })
    }

    /// The same operation as `row` on the other editions of its server: those of its family, and
    /// any others in `scope`.
    pub(crate) fn variants(&self, row: Row, scope: &Scope<'_>) -> Vec<Row> {
        let (key, server) =
            (self.columns[row.segment].editions.by_row[row.row as usize], self.server_of(row));
        let is_edition = |other: &ServerStats| {
            other.number != server.number
                && (server.edition.same_family(&other.edition)
                    || scope.has(other) && self.overlap(server, other))
        };
        let may_hold = |segment| {
            let is_there = |it: &ServerStats| it.slot.segment == segment && it.slot != server.slot;
            scope.has_another(segment, server) || self.server_table.namesakes(server).any(is_there)
        };
        let mut variants = Vec::new();
        for (segment, columns) in self.columns.iter().enumerate().filter(|it| may_hold(it.0)) {
            let rows = columns.editions.rows(key).iter().map(|&row| Row { segment, row });
            variants
                .extend(rows.filter(|&it| self.server_table.of_row(it).is_some_and(is_edition)));
        }
        variants
    }

    /// Whether two servers share most of a sizeable API.
    fn overlap(&self, a: &ServerStats, b: &ServerStats) -> bool {
        let smaller = a.rows.len().min(b.rows.len());
        let needed = MIN_SHARED_TOOLS.max((smaller * MIN_SHARED_PERCENT).div_ceil(100));
        smaller >= needed && self.shared_tools(a, b) >= needed
    }

    /// Whether `a` and `b` are one API at two times. Some providers give one title to many APIs.
    pub(crate) fn same_api(&self, a: &ServerStats, b: &ServerStats) -> bool {
        a.edition.same_family(&b.edition)
            && (a.edition.id == b.edition.id
                || self.shared_tools(a, b) * 3 >= a.rows.len().min(b.rows.len()))
    }

    /// Whether the catalog has a more current edition of `server`.
    pub(crate) fn is_superseded(&self, server: &ServerStats) -> bool {
        *self.server_table.edition_cache.superseded[server.number].get_or_init(|| {
            self.server_table.namesakes(server).any(|other| {
                other.edition.same_family(&server.edition)
                    && other.edition.cmp_recency(&server.edition).is_gt()
                    && self.same_api(server, other)
            })
        })
    }

    fn shared_tools(&self, a: &ServerStats, b: &ServerStats) -> usize {
        let known = &self.server_table.edition_cache.shared;
        let pair = (a.number.min(b.number), a.number.max(b.number));
        if let Some(&shared) = known.read().expect("a lookup does not panic").get(&pair) {
            return shared;
        }
        let mut keys = [a, b].map(|ServerStats { slot, rows, .. }| {
            &self.columns[slot.segment].editions.by_row[rows.start as usize..rows.end as usize]
        });
        keys.sort_by_key(|keys| keys.len());
        let mut unmatched: HashSet<_> = keys[0].iter().collect();
        let shared = keys[1].iter().filter(|key| unmatched.remove(key)).count();
        known.write().expect("a lookup does not panic").insert(pair, shared);
        shared
    }
}
