//! The order in which a plan is expanded, which decides what is left out under a size limit.
//!
//! First comes all that is required, then the optional fields beside it, then their descriptions,
//! then optional parts level by level, and last examples. Each step is kept only if the whole
//! still fits, so the deepest optional parts are the first to stay folded.

use std::ops::Range;

use toolvane_spec::json::{Json, Object};

use super::plan::{Detail, Id, Plan, ROOT, Slot, State};
use super::shape::Kind;
use crate::dialect::usage::Usage;
use crate::schema::Bundle;

/// About the least that a listed field takes, used to skip steps that cannot fit.
const FIELD_BYTES: usize = 24;

/// The plan with everything shown, unless that is sure to take more than `bytes`.
pub(super) fn whole(mut plan: Plan, source: &mut Bundle, bytes: usize) -> Option<Plan> {
    plan.nodes[ROOT].progress.detail = Detail::Examples;
    let (mut id, mut counted, mut least) = (ROOT, 0, 0);
    while id < plan.nodes.len() {
        if plan.nodes[id].progress.state == State::Folded {
            plan.open(id, true, Detail::Examples, source);
        }
        for node in &plan.nodes[counted..] {
            let shape = &node.shape;
            // A node that may become a link would not repeat its target's description.
            let own = shape.keywords.get("description").filter(|_| shape.name.is_none());
            let said = shape.remarks.get("description").or(own).and_then(Json::as_str);
            let typed = if shape.type_name().is_some() { r#"{"anyOf":[]}"# } else { "{}" };
            least += typed.len() + said.map_or(0, |text| text.trim().len());
            if let Slot::Field { key, .. } = &node.slot {
                least += key.len() + r#""":,"#.len();
            }
        }
        if least > bytes {
            return None;
        }
        (id, counted) = (id + 1, plan.nodes.len());
    }
    Some(plan)
}

/// As much of the plan as fits `limits`. The arguments that the root and its groups require are
/// listed even if they do not.
pub(super) fn within(plan: Plan, source: &mut Bundle, limits: Usage) -> Plan {
    let costs = vec![plan.cost(ROOT)];
    let used = costs[ROOT] + plan.overhead();
    let mut grower = Grower { plan, source, limits, used, costs };

    grower.open_required();
    grower.describe(ROOT..grower.count(), Detail::Brief);
    for id in ROOT..grower.count() {
        grower.list_optional(id);
    }
    // A few words for every field are worth more than a sentence for some.
    grower.describe(ROOT..grower.count(), Detail::Terse);
    grower.describe(ROOT..grower.count(), Detail::Brief);
    let mut level = ROOT..grower.count();
    while !level.is_empty() {
        grower.describe(level.clone(), Detail::Full);
        for id in level.clone() {
            grower.open(id, true, Detail::Brief);
        }
        level = level.end..grower.count();
    }
    grower.describe(ROOT..grower.count(), Detail::Examples);
    grower.plan
}

struct Grower<'a, 'b> {
    plan: Plan,
    source: &'a mut Bundle<'b>,
    limits: Usage,
    /// Never less than what the plan would take if it were written now.
    used: Usage,
    /// Each node's share of that.
    costs: Vec<Usage>,
}

impl Grower<'_, '_> {
    fn count(&self) -> usize {
        self.plan.nodes.len()
    }

    fn open_required(&mut self) {
        let limits = self.limits;
        self.limits = Usage::UNLIMITED;
        self.open(ROOT, false, Detail::Bare);
        if self.plan.grouped {
            // An optional group is no detail: it holds the tool's arguments like any other.
            self.list_optional(ROOT);
            self.limits = Usage { bytes: usize::MAX, ..limits };
            for group in self.plan.nodes[ROOT].children.clone() {
                let is_record = matches!(self.plan.nodes[group].shape.kind, Kind::Record);
                if is_record && !self.plan.is_optional(group) {
                    self.open(group, false, Detail::Bare);
                }
            }
        }
        self.limits = limits;
        let mut id = ROOT;
        while id < self.count() {
            self.open(id, false, Detail::Bare);
            id += 1;
        }
    }

    /// Lists a record's optional fields in their order, as far as they fit.
    fn list_optional(&mut self, id: Id) {
        if self.plan.nodes[id].progress.stop.is_none() {
            return;
        }
        let mut optional = self.plan.fields(id);
        optional.retain(|(field, _)| !field.required);
        if self.has_room_for(optional.len())
            && self.attempt(id, |plan, source| plan.complete(id, &optional, Detail::Bare, source))
        {
            return;
        }
        for (at, field) in optional.chunks(1).enumerate() {
            if at + 1 == optional.len() {
                self.attempt(id, |plan, source| plan.complete(id, field, Detail::Bare, source));
                return;
            }
            let listed = self.attempt(id, |plan, source| {
                plan.nodes[id].progress.stop = Some(at + 1);
                plan.list(id, field, Detail::Bare, source);
            });
            if !listed {
                return;
            }
        }
    }

    fn open(&mut self, id: Id, all: bool, detail: Detail) {
        let node = &self.plan.nodes[id];
        let fields = node.shape.keywords.object("properties").map_or(0, Object::len);
        let least = if all && !self.plan.is_repetition(id) { fields } else { 0 };
        if node.progress.state == State::Folded && self.has_room_for(least) {
            self.attempt(id, |plan, source| plan.open(id, all, detail, source));
        }
    }

    fn describe(&mut self, ids: Range<Id>, detail: Detail) {
        for id in ids {
            if self.plan.nodes[id].progress.detail < detail
                && self.has_room_for(1)
                && self.plan.says_more_at(id, detail)
            {
                self.attempt(id, |plan, _| plan.nodes[id].progress.detail = detail);
            }
        }
    }

    fn has_room_for(&self, fields: usize) -> bool {
        self.used.bytes + fields * FIELD_BYTES <= self.limits.bytes
    }

    /// Changes `id` and its subtree, and rolls back if the plan no longer fits.
    fn attempt(&mut self, id: Id, change: impl FnOnce(&mut Plan, &mut Bundle)) -> bool {
        let (count, node) = (self.count(), &self.plan.nodes[id]);
        let (progress, children) = (node.progress, node.children.len());
        change(&mut self.plan, self.source);

        let cost = self.plan.cost(id);
        let mut used = self.used - self.costs[id] + cost;
        let mut added = count..self.count();
        while used.excess(self.limits).is_none() {
            let Some(new) = added.next() else {
                (self.used, self.costs[id]) = (used, cost);
                return true;
            };
            self.costs.push(self.plan.cost(new));
            used = used + self.costs[new];
        }
        self.plan.nodes.truncate(count);
        self.costs.truncate(count);
        self.plan.nodes[id].progress = progress;
        self.plan.nodes[id].children.truncate(children);
        false
    }
}
