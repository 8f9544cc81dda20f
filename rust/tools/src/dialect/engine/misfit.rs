//! Which branch of a union a value belongs to, told by its structure.
//!
//! Branches travel in different forms, so one must be chosen before a value can be converted. The
//! nearest is chosen even if none fits, so that validation speaks of the tool's own names.

use toolvane_spec::json::{Json, Object};

use super::emit::NULL;
use super::plan::{Form, Id, Plan, Slot};
use super::shape::Kind;
use crate::schema::has_type;

/// Whose form a value is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Model,
    Tool,
}

const WRONG_TYPE: usize = 1 << 30;
const WRONG_VALUE: usize = 1 << 20;
const WRONG_KEY: usize = 1 << 10;

/// How many nodes are tried for one branch. Unions within unions would multiply without it.
const FUEL: usize = 2048;

impl Plan {
    pub fn branch(&self, union: Id, value: &Json, side: Side) -> Option<Id> {
        let misfit = |id| Judge { plan: self, side, fuel: FUEL }.misfit(id, value);
        let scores = self.nodes[union].children.iter().map(|&id| (misfit(id), id));
        scores.min().filter(|(misfit, _)| *misfit < WRONG_TYPE).map(|(_, id)| id)
    }

    /// What is in the box of `id`, if it has one and `given` is that.
    pub fn unboxed<'a>(&self, id: Id, given: &'a Json) -> Option<&'a Json> {
        given.as_object().filter(|it| it.len() == 1)?.get(self.box_key(id)?)
    }
}

struct Judge<'a> {
    plan: &'a Plan,
    side: Side,
    fuel: usize,
}

impl Judge<'_> {
    fn misfit(&mut self, id: Id, mut value: &Json) -> usize {
        let Some(fuel) = self.fuel.checked_sub(1) else { return 0 };
        self.fuel = fuel;
        let plan = self.plan;
        let unless = |fits: bool, otherwise| if fits { 0 } else { otherwise };
        let form = plan.form(id);
        if self.side == Side::Model {
            if *value == Json::Null && plan.null_omits(id)
                || value.as_str() == Some(NULL) && plan.needs_null_word(id)
            {
                return 0;
            }
            match plan.unboxed(id, value) {
                Some(inner) => value = inner,
                None if plan.box_key(id).is_some() => return WRONG_TYPE,
                None => {}
            }
            if form == Form::Text {
                return unless(value.as_str().is_some(), WRONG_TYPE);
            }
        }
        let node = &plan.nodes[plan.owner(id)];
        if *value == Json::Null {
            let is_any = matches!(node.shape.kind, Kind::Any);
            return unless(plan.nodes[id].shape.nullable || is_any, WRONG_TYPE);
        }
        let child = node.children.first().copied();
        match (form, &node.shape.kind, value) {
            (Form::Free | Form::Text, ..) => {
                let fits = node.shape.type_name().is_none_or(|name| has_type(value, name));
                if fits { vagueness(value) } else { WRONG_TYPE }
            }
            (Form::Entries, _, Json::Array(entries)) if self.side == Side::Model => {
                self.total(entries.iter().filter_map(|entry| child.zip(entry.get("value"))))
            }
            (Form::Entries, _, Json::Object(map)) if self.side == Side::Tool => {
                self.total(map.values().filter_map(|value| child.zip(Some(value))))
            }
            (Form::Shown, Kind::List, Json::Array(items)) => {
                self.total(items.iter().filter_map(|item| child.zip(Some(item))))
            }
            (Form::Shown, Kind::Record, Json::Object(given)) => self.record(plan.owner(id), given),
            (Form::Shown, Kind::Union(_), _) => {
                node.children.iter().map(|&it| self.misfit(it, value)).min().unwrap_or(WRONG_TYPE)
            }
            (Form::Shown, Kind::Scalar(name), _) if has_type(value, name) => {
                let listed = node.shape.keywords.items("enum");
                unless(listed.is_empty() || listed.contains(value), WRONG_VALUE)
            }
            _ => WRONG_TYPE,
        }
    }

    fn record(&mut self, id: Id, given: &Object) -> usize {
        let plan = self.plan;
        let members = plan.members(id, self.side);
        let is_expected = |child: Id| {
            matches!(plan.nodes[child].slot, Slot::Field { required: true, .. })
                || self.side == Side::Model && plan.grammar.all_required
        };
        let missing =
            members.fields.iter().filter(|(key, it)| is_expected(**it) && !given.contains(key));
        let mut misfit = missing.count() * WRONG_KEY;
        let takes_others = members.others.is_some() || plan.nodes[id].progress.stop.is_some();
        let mut known = Vec::new();
        for (key, value) in given {
            match (members.fields.get(key).copied().or(members.value), &members.others) {
                (Some(child), _) => known.push((child, value)),
                (None, Some((others, _))) if self.side == Side::Model => {
                    misfit += if others == key { 0 } else { WRONG_KEY };
                }
                (None, _) => misfit += if takes_others { 1 + vagueness(value) } else { WRONG_KEY },
            }
        }
        (misfit + self.total(known.into_iter())).min(WRONG_TYPE - 1)
    }

    /// A wrong part counts for less than a wrong whole.
    fn total<'a>(&mut self, parts: impl Iterator<Item = (Id, &'a Json)>) -> usize {
        let misfits = parts.map(|(id, value)| self.misfit(id, value).min(WRONG_VALUE));
        misfits.fold(0, |sum, misfit| (sum + misfit).min(WRONG_TYPE - 1))
    }
}

/// For a value that fits only because nothing is known of its place: how much goes unexplained.
/// A branch that lists any of its parts therefore wins over one that lists none.
fn vagueness(value: &Json) -> usize {
    let parts = match value {
        Json::Array(items) => items.iter().map(vagueness).sum(),
        Json::Object(members) => members.values().map(vagueness).sum(),
        _ => 0,
    };
    (1 + parts).min(WRONG_KEY - 1)
}
