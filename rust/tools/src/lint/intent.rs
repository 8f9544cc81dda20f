//! Arguments whose schema is read as its author meant it, and not as it is written.

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::pointer;
use toolvane_spec::validate::Severity;

use super::Flaw;
use crate::schema::{REPAIRED, Repair, subschemas};
use crate::{Error, Tool};

/// What one schema holds, without following its references.
#[derive(Default)]
struct Scan {
    /// Each one's code and message.
    repairs: BTreeSet<(&'static str, String)>,
    references: Vec<String>,
}

/// The repairs in the arguments of one API's `tools`. Those of a named schema are given once.
pub(super) fn repairs(tools: &[Tool]) -> Result<Vec<Flaw>, Error> {
    let operations = tools.par_iter().filter_map(|tool| {
        Some((tool.entry.pointer()?, Scan::of(&tool.open_input(true).0.into())))
    });
    let mut pending: Vec<_> = operations.collect();
    let Some(first) = tools.first() else { return Ok(Vec::new()) };
    let mut named = first.open_input(true).1;
    let (mut flaws, mut seen) = (Vec::new(), HashSet::default());
    pending.reverse();
    while let Some((place, Scan { repairs, references })) = pending.pop() {
        let flaw = |(code, message)| Flaw::new(Severity::Warning, code, &place, message);
        flaws.extend(repairs.into_iter().map(flaw));
        let unseen = references.into_iter().filter(|it| seen.insert(it.clone()));
        for (name, schema) in unseen.filter_map(|it| named.named(&it)) {
            pending.push((pointer::join(["components", "schemas", &name]), Scan::of(&schema)));
        }
    }
    named.close().map(|()| flaws)
}

impl Scan {
    fn of(schema: &Json) -> Self {
        let mut scan = Self::default();
        schema.as_object().into_iter().for_each(|schema| scan.visit(schema));
        scan
    }

    fn visit(&mut self, schema: &Object) {
        if let Some(made) = schema.object(REPAIRED) {
            let codes = Repair::ALL.into_iter().map(Repair::code);
            self.repairs.extend(codes.filter_map(|it| Some((it, made.string(it)?.to_owned()))));
        }
        self.references.extend(schema.string("$ref").map(str::to_owned));
        subschemas(schema, |below| below.as_object().into_iter().for_each(|it| self.visit(it)));
    }
}
