//! What the passes share: the targets, those that are emended already, and a budget for copies.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;

use crate::Version;
use crate::files::ReadError;
use crate::grammar::Kind;
use crate::json::{Json, MAX_DEPTH, Object, Size, Stamp, Text};
use crate::refs::{self, Targets};
use crate::validate::values;
use crate::walk::Path;
use crate::{Code, Error, Note, Options, upgrade};

/// How much one document may copy. Copies are shared in memory, but not once they are written.
const BUDGET_MEGABYTES: usize = 512;

pub(super) struct Context {
    pub targets: Targets,
    pub version: Version,
    /// Whether schemas follow a draft in which nothing beside a `$ref` counts.
    pub predates_2019: bool,
    pub options: Options,
    pub families: Families,
    /// Marks the objects that need no edit and no note, wherever they stand.
    pub clean: Stamp,
    unread: HashMap<String, ReadError>,
    completed: Vec<Option<Completed>>,
    copied: AtomicUsize,
    too_deep: AtomicBool,
}

/// For each schema, the discriminators that map it.
type Families = HashMap<usize, Vec<Membership>>;

/// A base, its discriminator's property, and the value of that which names one schema.
pub(super) struct Membership {
    pub base: usize,
    pub property: Text,
    pub tag: Text,
}

/// A target that is fully emended. It has no value if it was itself a broken reference.
struct Completed {
    value: Option<Json>,
    size: OnceLock<Size>,
}

impl Context {
    pub fn new(
        targets: Targets,
        root: &Object,
        version: Version,
        options: Options,
        unread: HashMap<String, ReadError>,
    ) -> Self {
        let completed = targets.list.iter().map(|_| None).collect();
        let predates_2019 = version < Version::V3_1
            || root.string("jsonSchemaDialect").is_some_and(upgrade::is_old_draft);
        let (families, copied, too_deep) = Default::default();
        Self {
            targets,
            version,
            predates_2019,
            options,
            families,
            clean: Stamp::fresh(),
            unread,
            completed,
            copied,
            too_deep,
        }
    }

    /// Whether the author of `schema` flagged it as nullable.
    pub fn is_nullable(&self, schema: &Object) -> bool {
        schema.flag("nullable") || self.version == Version::V2_0 && schema.flag("x-nullable")
    }

    pub fn complete(&mut self, number: usize, value: Option<Json>) {
        self.completed[number] = Some(Completed { value, size: OnceLock::new() });
    }

    /// `None` until the target is completed, and then its value, if it has one.
    pub fn completed(&self, number: usize) -> Option<Option<&Json>> {
        Some(self.completed[number].as_ref()?.value.as_ref())
    }

    /// The size of a completed target.
    pub fn size(&self, number: usize) -> Size {
        match &self.completed[number] {
            Some(Completed { value: Some(value), size }) => *size.get_or_init(|| Size::of(value)),
            _ => Size::default(),
        }
    }

    /// Charges a copy to the budget. After one refusal the whole conversion fails, so callers may
    /// just stop.
    pub fn charge(&self, bytes: impl FnOnce() -> usize) -> bool {
        self.check_limits().is_ok() && {
            self.copied.fetch_add(bytes(), Relaxed);
            self.check_limits().is_ok()
        }
    }

    /// Charges a copy of a completed target, unless a chain of such copies has grown too deep.
    pub fn charge_target(&self, number: usize) -> bool {
        self.charge(|| {
            let size = self.size(number);
            if size.depth > MAX_DEPTH {
                self.too_deep.store(true, Relaxed);
            }
            size.bytes
        })
    }

    pub fn check_limits(&self) -> Result<(), Error> {
        match self.copied.load(Relaxed) <= BUDGET_MEGABYTES << 20 {
            true if self.too_deep.load(Relaxed) => Err(Error::TooDeep),
            true => Ok(()),
            false => Err(Error::TooLarge { megabytes: BUDGET_MEGABYTES }),
        }
    }
}

/// The notes and other results of emending one part of the document.
#[derive(Default)]
pub(super) struct Findings {
    pub notes: Vec<Note>,
    /// The targets that were needed but are not completed yet.
    pub awaited: Vec<usize>,
    /// Broken references to parameters and bodies, until their operation takes them.
    pub unresolved: Vec<Text>,
    /// How many schemas said `required: true`, so that their parents know when to look.
    pub required_flags: usize,
}

impl Findings {
    /// How many there are of all sorts.
    pub fn count(&self) -> usize {
        self.notes.len() + self.awaited.len() + self.unresolved.len() + self.required_flags
    }
}

/// The place that a pass is working on.
pub(super) struct Site<'a> {
    pub context: &'a Context,
    pub findings: &'a mut Findings,
    pub at: &'a Path<'a>,
}

impl Site<'_> {
    pub fn note(&mut self, code: Code, detail: &str) {
        // A pointer copies every key above it, however long.
        self.context.charge(|| {
            let pointer = self.at.pointer();
            let bytes = pointer.len();
            self.findings.notes.push(Note::new(code, pointer, detail));
            bytes
        });
    }

    /// Notes the values in `object` that the standard does not allow.
    pub fn note_invalid(&mut self, kind: Kind, object: &Object) {
        let Self { context, findings, at } = self;
        values::fields(kind, object, context.version, at, &mut |at, detail| {
            Site { context, findings, at }.note(Code::InvalidValue, &detail);
        });
    }

    /// Notes the loss of a reference that leads nowhere.
    pub fn note_dangling(&mut self, written: &str) {
        match self.context.unread.get(written) {
            Some(cause) => self.note(cause.code(), &cause.explain(written)),
            None => self.note(refs::loss(written), written),
        }
    }
}
