//! A read-only walk that lists the references that have no target yet.

use foldhash::HashSet;

use super::Targets;
use crate::grammar::Kind;
use crate::json::{Json, Object, Stamp, Text};
use crate::walk::{self, Edit, Path, Visitor};

pub(super) struct RefCollector<'a> {
    known: &'a Targets,
    references: HashSet<(Kind, Text)>,
    scoped: bool,
    /// Marks the objects that this collector or one of its forks has been through.
    seen: Stamp,
}

impl<'a> RefCollector<'a> {
    pub fn new(known: &'a Targets) -> Self {
        Self { known, references: HashSet::default(), scoped: false, seen: Stamp::fresh() }
    }

    /// The new references in a fixed order, and whether any schema needs [`super::scopes`].
    pub fn finish(self) -> (Vec<(Kind, Text)>, bool) {
        let mut references = Vec::from_iter(self.references);
        references.sort_unstable();
        (references, self.scoped)
    }

    fn record(&mut self, kind: Kind, reference: &Text) {
        if self.known.find(kind, reference).is_none() {
            self.references.insert((kind, reference.clone()));
        }
    }
}

impl Visitor for RefCollector<'_> {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        let seen = self.seen.variant(kind as u8);
        if !node.summary().may_refer || node.has_stamp(seen) {
            return Edit::Keep;
        }
        node.stamp(seen);
        let mut is_leaf = true;
        for (key, value) in node {
            match (value, &**key) {
                (Json::String(reference), "$ref") if kind.is_referable() => {
                    self.record(kind, reference);
                }
                (Json::String(_), "$id" | "$recursiveRef" | "$dynamicRef") => self.scoped = true,
                (Json::Object(mapping), "mapping") if kind == Kind::Discriminator => {
                    for value in mapping.values() {
                        match value {
                            Json::String(to) if to.starts_with('#') => {
                                self.record(Kind::Schema, to)
                            }
                            _ => {}
                        }
                    }
                }
                (Json::String(to), "defaultMapping") if to.starts_with('#') => {
                    self.record(Kind::Schema, to)
                }
                (Json::Object(_) | Json::Array(_), _) => is_leaf = false,
                _ => {}
            }
        }
        if !is_leaf {
            walk::children(self, kind, node, at);
        }
        Edit::Keep
    }

    fn fork(&self) -> Self {
        Self { seen: self.seen, ..Self::new(self.known) }
    }

    fn join(&mut self, fork: Self) {
        self.references.extend(fork.references);
        self.scoped |= fork.scoped;
    }
}
