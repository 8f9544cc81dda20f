//! Emends targets in waves, each as soon as those that it copies from are completed.
//!
//! A wave reads only what earlier waves completed, so its targets run in parallel with
//! the same result on any number of threads, and long chains need no recursion.

use foldhash::HashMap;
use rayon::prelude::*;

use super::context::{Context, Findings};
use super::visitor::Emender;
use crate::Note;
use crate::grammar::Kind;
use crate::json::Json;
use crate::walk::{self, Path};

/// Fewer targets than this are not worth waking another thread for.
const MIN_TASK_SIZE: usize = 64;

/// Completes what it can of `wave`. The rest depend on a cycle, and are returned partly emended.
pub(super) fn complete(
    context: &mut Context,
    mut wave: Vec<usize>,
    notes: &mut Vec<Note>,
) -> HashMap<usize, Option<Json>> {
    let mut waiters = HashMap::<usize, Vec<usize>>::default();
    let mut missing = HashMap::<usize, usize>::default();
    while !wave.is_empty() {
        let mut completed = Vec::new();
        for (number, value, mut findings) in attempt(context, &wave) {
            if findings.awaited.is_empty() {
                notes.append(&mut findings.notes);
                context.complete(number, value);
                completed.push(number);
            }
            for awaited in findings.awaited {
                waiters.entry(awaited).or_default().push(number);
                *missing.entry(number).or_default() += 1;
            }
        }
        wave = completed.iter().filter_map(|number| waiters.remove(number)).flatten().collect();
        wave.retain(|&waiter| {
            let count = missing.entry(waiter).or_default();
            *count -= 1;
            *count == 0
        });
    }
    wave.extend(missing.into_iter().filter(|&(_, count)| count > 0).map(|(number, _)| number));
    let finish = |(number, value, mut findings): (_, _, Findings)| {
        notes.append(&mut findings.notes);
        (number, value)
    };
    attempt(context, &wave).into_iter().map(finish).collect()
}

fn attempt(context: &Context, wave: &[usize]) -> Vec<(usize, Option<Json>, Findings)> {
    let emend = |&number: &usize| {
        let target = &context.targets.list[number];
        let mut emender = Emender::new(context);
        let at = Path::Pointer(&target.pointer);
        let edit = walk::node(&mut emender, target.kind, &target.value, &at);
        let mut findings = emender.findings;
        // Schemas are done first, so for anything else it is pointless to wait for one.
        let is_schema = |number: usize| context.targets.list[number].kind == Kind::Schema;
        findings.awaited.retain(|&awaited| is_schema(awaited) == is_schema(number));
        (number, edit.apply(&target.value), findings)
    };
    wave.par_iter().with_min_len(MIN_TASK_SIZE).map(emend).collect()
}
