//! Which branch of a union a value belongs to, told by its structure.
//!
//! Branches are encoded in different forms, so one must be chosen before a value can be converted.
//! The nearest is chosen even if none fits, so that validation reports the tool's own names.

use toolvane_spec::json::{Json, Object};

use super::emit::NULL;
use super::plan::{Form, Id, Plan, Slot};
use super::shape::Kind;
use crate::schema::has_type;

/// Whether a value is in the model's form or the tool's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Model,
    Tool,
}

const WRONG_TYPE: usize = 1 << 30;
const WRONG_VALUE: usize = 1 << 20;
const WRONG_KEY: usize = 1 << 10;

/// How many nodes are tried for one branch. Unions within unions would multiply without it.
const MAX_STEPS: usize = 2048;

impl Plan {
    pub fn branch(&self, union: Id, value: &Json, side: Side) -> Option<Id> {
        let mismatch =
            |id| BranchMatcher { plan: self, side, steps_left: MAX_STEPS }.mismatch(id, value);
        let scores = self.nodes[union].children.iter().map(|&id| (mismatch(id), id));
        scores.min().filter(|(mismatch, _)| *mismatch < WRONG_TYPE).map(|(_, id)| id)
    }

    /// The value inside the one-key wrapper object of `id`, if `given` is such a wrapper.
    pub fn unboxed<'a>(&self, id: Id, given: &'a Json) -> Option<&'a Json> {
        given.as_object().filter(|it| it.len() == 1)?.get(self.box_key(id)?)
    }
}

struct BranchMatcher<'a> {
    plan: &'a Plan,
    side: Side,
    steps_left: usize,
}

impl BranchMatcher<'_> {
    fn mismatch(&mut self, id: Id, mut value: &Json) -> usize {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return 0 };
        self.steps_left = steps_left;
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
                if fits { unexplained_size(value) } else { WRONG_TYPE }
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
                node.children.iter().map(|&it| self.mismatch(it, value)).min().unwrap_or(WRONG_TYPE)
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
        let mut mismatch = missing.count() * WRONG_KEY;
        let takes_others = members.others.is_some() || plan.nodes[id].progress.stop.is_some();
        let mut known = Vec::new();
        for (key, value) in given {
            match (members.fields.get(key).copied().or(members.value), &members.others) {
                (Some(child), _) => known.push((child, value)),
                (None, Some((others, _))) if self.side == Side::Model => {
                    mismatch += if others == key { 0 } else { WRONG_KEY };
                }
                (None, _) => {
                    mismatch += if takes_others { 1 + unexplained_size(value) } else { WRONG_KEY }
                }
            }
        }
        (mismatch + self.total(known.into_iter())).min(WRONG_TYPE - 1)
    }

    /// Mismatched members always score less than a value of the wrong type.
    fn total<'a>(&mut self, parts: impl Iterator<Item = (Id, &'a Json)>) -> usize {
        let mismatches = parts.map(|(id, value)| self.mismatch(id, value).min(WRONG_VALUE));
        mismatches.fold(0, |sum, mismatch| (sum + mismatch).min(WRONG_TYPE - 1))
    }
}

/// For a value that fits only because nothing is known of its place: how much goes unexplained.
/// A branch that lists any of its parts therefore wins over one that lists none.
fn unexplained_size(value: &Json) -> usize {
    let parts = match value {
        Json::Array(items) => items.iter().map(unexplained_size).sum(),
        Json::Object(members) => members.values().map(unexplained_size).sum(),
        _ => 0,
    };
    (1 + parts).min(WRONG_KEY - 1)
}
