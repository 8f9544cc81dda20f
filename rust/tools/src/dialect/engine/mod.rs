//! The one engine that makes a schema obey a grammar and fit a size.
//!
//! A schema that the consumer takes as it is passes through `verbatim`. Any other is read one
//! level at a time (`shape`) into a tree (`plan`), which is grown whole or as far as the limits
//! allow (`grow`) and then written out (`emit`). The same tree converts values both ways
//! (`codec`). Only what is shown is ever read, so cost follows the size of the result.

mod branch_match;
mod codec;
mod constraints;
mod emit;
mod fields;
mod grow;
mod keys;
mod pattern;
mod plan;
mod python_pattern;
mod shape;
mod verbatim;

use toolvane_spec::json::{Json, Object};

pub(super) use fields::{Field, fields, item, others};
pub(super) use shape::{Kind, Shape};

use super::rules::Grammar;
use super::usage::Usage;
use crate::Problem;
use crate::schema::Bundle;
use plan::Plan;

/// Writing out references can multiply a schema without end, so no rewritten one is larger.
const LARGEST: usize = 4 << 20;

/// Where a schema stands in its tool.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// What pointers to its folded parts start with.
    pub pointer: &'a str,
    /// Whether the root's properties only sort the real arguments into groups.
    pub grouped: bool,
}

pub(super) struct Rendering {
    pub schema: Object,
    pub usage: Usage,
    /// Absent if nothing was rewritten.
    plan: Option<Plan>,
    shrunk: bool,
}

/// Renders `root` in at most `bytes`, unless its required arguments alone take more.
pub(super) fn render(
    root: &Object,
    source: &mut Bundle,
    grammar: Grammar,
    bytes: usize,
    place: Place,
) -> Rendering {
    let finish = |plan: Plan, shrunk| {
        let schema = plan.emit();
        Rendering { usage: Usage::of(&schema), schema, plan: Some(plan), shrunk }
    };
    let copy = verbatim::copy(root, source, &grammar, bytes);
    if let Ok((schema, bytes)) = copy {
        let usage = Usage { bytes, ..Usage::default() };
        return Rendering { schema, usage, plan: None, shrunk: false };
    }
    let limits = Usage { bytes: bytes.min(LARGEST), ..grammar.limits };
    let seed = Plan::new(root, source, grammar, place);
    if matches!(copy, Err(verbatim::RewriteCause::Grammar))
        && let Some(plan) = grow::whole(seed.clone(), source, limits.bytes)
    {
        let rendering = finish(plan, false);
        if rendering.usage.excess(limits).is_none() {
            return rendering;
        }
    }
    finish(grow::within(seed, source, limits), true)
}

impl Rendering {
    /// The pointers to the folded parts, if anything at all gave way to a limit.
    pub fn folded(&self) -> Option<Vec<String>> {
        let pointers = self.plan.as_ref()?.folded();
        (self.shrunk || !pointers.is_empty()).then_some(pointers)
    }

    /// The value that a model means by `given`, and what could not be understood.
    pub fn decode(&self, given: Json) -> (Json, Vec<Problem>) {
        match &self.plan {
            Some(plan) => plan.decode(given),
            None => (given, Vec::new()),
        }
    }

    /// How a model would say `value`.
    pub fn encode(&self, value: Json) -> Json {
        match &self.plan {
            Some(plan) => plan.encode(value),
            None => value,
        }
    }
}
