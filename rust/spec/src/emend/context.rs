//! What the passes share: the targets, those that are emended already, and a budget for copies.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Version;
use crate::json::{Json, Size, Text};
use crate::refs::Targets;
use crate::walk::Path;
use crate::{Code, Error, Note, Options};

/// How much one document may copy. Copies are shared in memory, but not once they are written.
const BUDGET_MEGABYTES: usize = 512;

pub(super) struct Context {
    pub targets: Targets,
    pub version: Version,
    pub options: Options,
    settled: Vec<Option<Settled>>,
    copied: AtomicUsize,
}

/// A target in its final form. It has no value if it was itself a broken reference.
struct Settled {
    value: Option<Json>,
    size: OnceLock<Size>,
}

impl Context {
    pub fn new(targets: Targets, version: Version, options: Options) -> Self {
        let settled = targets.list.iter().map(|_| None).collect();
        Self { targets, version, options, settled, copied: AtomicUsize::new(0) }
    }

    pub fn settle(&mut self, number: usize, value: Option<Json>) {
        self.settled[number] = Some(Settled { value, size: OnceLock::new() });
    }

    /// Nothing while the target is unsettled, and then its value, if it has one.
    pub fn settled(&self, number: usize) -> Option<Option<&Json>> {
        Some(self.settled[number].as_ref()?.value.as_ref())
    }

    /// The size of a settled target.
    pub fn size(&self, number: usize) -> Size {
        match &self.settled[number] {
            Some(Settled { value: Some(value), size }) => *size.get_or_init(|| Size::of(value)),
            _ => Size::default(),
        }
    }

    /// Pays for a copy. After one refusal the whole conversion fails, so callers may just stop.
    pub fn afford(&self, bytes: impl FnOnce() -> usize) -> bool {
        self.check_budget().is_ok() && {
            self.copied.fetch_add(bytes(), Relaxed);
            self.check_budget().is_ok()
        }
    }

    pub fn check_budget(&self) -> Result<(), Error> {
        match self.copied.load(Relaxed) <= BUDGET_MEGABYTES << 20 {
            true => Ok(()),
            false => Err(Error::TooLarge { megabytes: BUDGET_MEGABYTES }),
        }
    }
}

/// What emending some part of the document brought to light.
#[derive(Default)]
pub(super) struct Findings {
    pub notes: Vec<Note>,
    /// The targets that were needed but are not settled yet.
    pub awaited: Vec<usize>,
    /// Broken references to parameters and bodies, until their operation takes them.
    pub unresolved: Vec<Text>,
}

/// The place that a pass is working on.
pub(super) struct Site<'a> {
    pub context: &'a Context,
    pub findings: &'a mut Findings,
    pub at: &'a Path<'a>,
}

impl Site<'_> {
    pub fn note(&mut self, code: Code, detail: &str) {
        self.findings.notes.push(Note::new(code, self.at.pointer(), detail));
    }
}
