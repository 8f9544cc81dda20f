//! Checking arguments, and saying what is wrong so that a model can correct it.
//!
//! The `jsonschema` crate decides what fits (`compile`). `shape` finds the names that a schema
//! lists, `unions` picks the branch that was meant, `feedback` words what they found, and `repair`
//! fixes unambiguous mistakes.

mod compile;
mod dropped;
mod feedback;
mod finding;
mod repair;
mod shape;
mod unions;
mod wording;

use std::sync::{Arc, Mutex, PoisonError};

use toolvane_spec::json::{Json, Object};

use crate::{Error, Omitted, Problem, Schemas};
use compile::{Compiled, Names};
pub use dropped::Dropped;
use finding::{Fault, Finding};
use shape::Shapes;

/// The deepest nesting of arrays and objects in arguments, which are walked by recursion.
pub const ARGUMENT_DEPTH: usize = 128;

/// One tool's input schema, and as much of it compiled as its arguments have reached so far.
pub(crate) struct Checker {
    /// Annotated, and with its `$defs`.
    root: Json,
    definitions: Object,
    /// Where the subtypes are that only a discriminator names.
    schemas: Arc<dyn Schemas>,
    /// `None` unless the arguments are an HTTP tool's groups.
    omitted: Option<Vec<Omitted>>,
    compiled: Mutex<Option<Arc<Compiled>>>,
}

impl Checker {
    pub fn new(root: Object, schemas: Arc<dyn Schemas>, omitted: Option<Vec<Omitted>>) -> Self {
        let definitions = root.object("$defs").cloned().unwrap_or_default();
        Self { root: root.into(), definitions, schemas, omitted, compiled: Mutex::default() }
    }

    pub fn validate(&self, arguments: &Json) -> Result<Vec<Problem>, Error> {
        let mut shapes = Shapes::new(self);
        let findings = self.examine(arguments, &mut shapes)?;
        Ok(feedback::problems(&findings, arguments, &mut shapes))
    }

    pub fn repair(&self, arguments: &mut Json) -> Result<Vec<Problem>, Error> {
        let mut shapes = Shapes::new(self);
        let mut findings = self.examine(arguments, &mut shapes)?;
        for _ in 0..repair::MAX_ROUNDS {
            if !repair::repair(&findings, arguments, self) {
                break;
            }
            findings = self.examine(arguments, &mut shapes)?;
        }
        Ok(feedback::problems(&findings, arguments, &mut shapes))
    }

    pub fn dropped(&self) -> Vec<Dropped> {
        dropped::list(&self.root)
    }

    fn examine(&self, arguments: &Json, shapes: &mut Shapes) -> Result<Vec<Finding>, Error> {
        let misspelt = shapes.find_typos(arguments)?;
        let compiled = self.compiled(&shapes.reached)?;
        let mut findings = unions::explain(&compiled, arguments, shapes);
        findings.extend(misspelt);
        // If a name is forbidden, other findings about it are redundant.
        findings.sort_by(|a, b| a.pointer.cmp(&b.pointer));
        findings.dedup_by(|later, first| {
            later == first
                || later.pointer == first.pointer
                    && matches!(
                        (&first.fault, &later.fault),
                        (Fault::Forbidden, Fault::Misspelt(_))
                    )
        });
        Ok(findings)
    }

    /// Compiling all that a large API's tool refers to would take a thousand times longer than
    /// checking, so the schema is compiled again only when a value goes further than any before.
    fn compiled(&self, needed: &Names) -> Result<Arc<Compiled>, Error> {
        let mut kept = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let names = match &*kept {
            Some(compiled) if needed.is_subset(&compiled.names) => return Ok(Arc::clone(compiled)),
            Some(compiled) => needed.union(&compiled.names).cloned().collect(),
            None => needed.clone(),
        };
        let compiled = Arc::new(Compiled::new(&self.root, &self.definitions, names)?);
        Ok(Arc::clone(kept.insert(compiled)))
    }

    /// Whether `pointer` names a parameter of an HTTP tool, and then its group.
    fn group_of<'a>(&self, pointer: &'a str) -> Option<&'a str> {
        let (group, name) = pointer.strip_prefix('/')?.split_once('/')?;
        (self.omitted.is_some() && group != "body" && !name.contains('/')).then_some(group)
    }

    /// Whether `pointer` names a group of an HTTP tool.
    fn is_group(&self, pointer: &str) -> bool {
        self.omitted.is_some() && pointer.rfind('/') == Some(0)
    }
}
