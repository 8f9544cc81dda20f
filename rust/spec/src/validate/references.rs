//! Whether each `$ref` leads somewhere, and to the right kind of thing.
//!
//! A target is checked once. The pass over the root reaches most; those in other files or in
//! extensions are queued, to be checked as what their reference stands for.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::sources::{BrokenRef, MAX_HOPS};
use super::{Checker, Fault, Problem, wording};
use crate::Version;
use crate::files::ReadError;
use crate::grammar::{Kind, Shape};
use crate::json::{Json, Object, Text};
use crate::refs::{Documents, Place, ROOT};
use crate::walk::Path;
use crate::{keyword, pointer, refs};

#[derive(Default)]
pub(super) struct Targets {
    pub unchecked: VecDeque<(Place, Shape)>,
    /// The targets that suit the shape, and are checked or queued as it.
    accepted: HashSet<(usize, Text, Shape)>,
    /// For each file, the shapes for which it has been warned of a misplaced reference.
    tolerated: HashSet<(usize, Shape)>,
}

impl Checker<'_> {
    /// Checks an object that only stands for one of `kind`.
    pub(super) fn reference_object(&mut self, kind: Kind, object: &Object, at: &Path) {
        for (key, value) in object {
            let here = &Path::Key(at, key);
            if Kind::Reference.has(key, self.version) {
                if value.as_str().is_none() {
                    let found = wording::value(value);
                    self.report(here, Problem::mismatch(Fault::WrongType, "a string", found));
                }
            } else if self.version == Version::V2_0 {
                self.report(here, beside_reference(Fault::UnknownField, "is not allowed", key));
            } else {
                self.ignored_sibling(kind, key, here);
            }
        }
        if let Some(Json::String(reference)) = object.get("$ref") {
            self.reference(Shape::OrRef(kind), reference, at);
        }
    }

    /// Warns of a field beside a `$ref` that hides it, unless the field is mere prose.
    pub(super) fn ignored_sibling(&mut self, kind: Kind, key: &str, at: &Path) {
        let matters = match kind {
            Kind::Schema => key == "nullable" || key != "$ref" && !keyword::is_annotation(key),
            _ => !matches!(key, "summary" | "description") && !key.starts_with("x-"),
        };
        if matters {
            self.report(at, beside_reference(Fault::IgnoredField, "has no effect", key));
        }
    }

    /// Deals with `value` if it is a reference where the standard has none, and says whether it is.
    pub(super) fn misplaced_reference(&mut self, shape: Shape, value: &Json, at: &Path) -> bool {
        let Json::Object(object) = value else { return false };
        match shape {
            Shape::Any | Shape::OrRef(_) | Shape::Map(Shape::Any | Shape::Text) => return false,
            Shape::One(kind) if kind.has("$ref", self.version) => return false,
            Shape::One(Kind::Swagger | Kind::Document) => return false,
            _ => {}
        }
        let Some(Json::String(reference)) = object.get("$ref") else { return false };
        // Specs that are split over files do this everywhere, and bundling repairs it.
        let is_bundled = self.file != ROOT || !reference.starts_with('#');
        let expected = wording::shape(shape);
        let mut message = format!("the standard allows no reference in place of {expected}");
        if is_bundled {
            message += ", here or later in this file: other tools may need the spec bundled first";
        }
        let problem = Problem::new(Fault::MisplacedRef, message).expecting(expected, "a reference");
        if !is_bundled || self.targets.tolerated.insert((self.file, shape)) {
            self.report(&Path::Key(at, "$ref"), problem.warning_if(is_bundled));
        }
        self.reference(shape, reference, at);
        true
    }

    /// Checks the `$ref` of the object at `at`, which should lead to something of `shape`.
    pub(super) fn reference(&mut self, shape: Shape, reference: &Text, at: &Path) {
        let problem = match self.sources.resolve(self.file, at, reference) {
            Ok(target) if self.is_cycle(&target, at) => {
                let message = format!("{} leads back to itself", wording::quote(reference));
                Some(Problem::new(Fault::RefCycle, message))
            }
            Ok(target) if refs::lacks_slash(reference, &target) => {
                _ = self.accept(target, shape);
                let found = wording::quote(reference);
                let message = format!("the JSON Pointer in {found} must start with \"/\"");
                let problem = Problem::new(Fault::InvalidValue, message);
                let meant = reference.replacen("#", "#/", 1);
                Some(
                    problem.expecting("a JSON Pointer or an anchor", found).suggesting(Some(meant)),
                )
            }
            Ok(target) => self.accept(target, shape).err().map(|found| {
                let expected = shape.kind().map_or("", Kind::noun);
                let message = format!("{} is {found}, not {expected}", wording::quote(reference));
                Problem::new(Fault::WrongRefTarget, message).expecting(expected, found)
            }),
            Err(broken) => self.broken(broken, reference),
        };
        if let Some(problem) = problem {
            self.report(&Path::Key(at, "$ref"), problem);
        }
    }

    /// Queues `target` to be checked as a `shape`, or returns what it is instead.
    pub(super) fn accept(&mut self, target: Place, shape: Shape) -> Result<(), String> {
        let key = (target.file, target.pointer.clone(), shape.kind().map_or(shape, Shape::One));
        if self.targets.accepted.contains(&key) {
            return Ok(());
        }
        match (self.shape_at(&target), shape.kind()) {
            (None, _) => self.targets.unchecked.push_back((target, shape)),
            (Some(actual), Some(kind)) if actual.kind() != Some(kind) => {
                return Err(actual
                    .kind()
                    .map_or_else(|| wording::shape(actual), |it| it.noun().into()));
            }
            _ => {}
        }
        self.targets.accepted.insert(key);
        Ok(())
    }

    /// What the pass over the root takes `target` for, if it gets there.
    fn shape_at(&self, target: &Place) -> Option<Shape> {
        let root = (target.file == ROOT).then(|| self.sources.whole(ROOT).value)?;
        let (mut shape, mut value) = (Shape::One(Kind::root(self.version)), &root);
        for step in pointer::steps(&target.pointer) {
            while let Shape::Filled(inner) | Shape::Single(inner) | Shape::Keyed(_, inner) = shape {
                shape = *inner;
            }
            shape = match (shape, value) {
                (Shape::OrRef(kind), Json::Object(it)) if self.is_reference(kind, it) => {
                    return None;
                }
                (Shape::One(kind) | Shape::OrRef(kind), Json::Object(object)) => {
                    match self.field(kind, object, &step) {
                        Some(field) => field.shape,
                        None => *kind.entries().filter(|_| !step.starts_with("x-"))?.1,
                    }
                }
                (Shape::List(item) | Shape::Set(item), Json::Array(_)) => *item,
                (Shape::Map(entry), Json::Object(_)) => *entry,
                _ => return None,
            };
            value = pointer::child(value, &step)?;
            shape = self.narrow(shape, value);
        }
        match shape {
            Shape::Any => None,
            Shape::One(Kind::FileSchema) => Some(Shape::One(Kind::Schema)),
            _ => Some(shape),
        }
    }

    fn is_cycle(&mut self, target: &Place, at: &Path) -> bool {
        if target.value.get("$ref").is_none() {
            return false;
        }
        self.sources.places_used += 1;
        let (start, mut place) = (at.pointer(), target.clone());
        for _ in 0..MAX_HOPS {
            if place.file == self.file && place.pointer == start {
                return true;
            }
            let Some(Json::String(next)) = place.value.get("$ref") else { break };
            let Ok(next) = self.sources.resolve(place.file, &place.path(), next) else { break };
            place = next;
        }
        false
    }

    fn broken(&self, broken: BrokenRef, reference: &str) -> Option<Problem> {
        let found = wording::quote(reference);
        let (code, message) = match &broken {
            BrokenRef::Dangling(_) => (Fault::DanglingRef, format!("{found} leads nowhere")),
            BrokenRef::Unreadable(ReadError::Failed(why)) => {
                (Fault::DanglingRef, format!("{found} leads nowhere: {why}"))
            }
            BrokenRef::Unreadable(why) => {
                (Fault::UncheckedRef, format!("{found} was not checked: {why}"))
            }
            BrokenRef::Unparsable => return None,
        };
        let meant = match broken {
            BrokenRef::Dangling(file) => self.corrected_ref(file, reference),
            _ => None,
        };
        let meant = meant.or_else(|| self.schema_named_by(reference));
        Some(
            Problem::new(code, message)
                .expecting("a reference that resolves", found)
                .suggesting(meant),
        )
    }

    /// `reference` with each step that `file` lacks replaced by the nearest that it has.
    fn corrected_ref(&self, file: usize, reference: &str) -> Option<String> {
        let (address, fragment) = reference.split_once('#')?;
        let fragment = format!("/{}", fragment.trim_start_matches('/'));
        let (root, mut meant) = (self.sources.whole(file).value, format!("{address}#"));
        let mut value = &root;
        for step in pointer::steps(&fragment) {
            let step = match pointer::child(value, &step) {
                Some(_) => &*step,
                None => {
                    self.suggester.nearest(&step, value.as_object()?.keys().map(Text::as_str))?
                }
            };
            pointer::push(&mut meant, step);
            value = pointer::child(value, step)?;
        }
        Some(meant)
    }

    /// The right reference, for one that has a schema's name but another version's prefix or none.
    fn schema_named_by(&self, reference: &str) -> Option<String> {
        let name = reference.rsplit(['/', '#']).next().filter(|_| self.file == ROOT)?;
        let prefix = pointer::join(self.version.schemas().iter().copied());
        let meant = format!("{prefix}/{name}");
        pointer::get(&self.sources.whole(ROOT).value, &meant).map(|_| format!("#{meant}"))
    }
}

fn beside_reference(code: Fault, verdict: &str, key: &str) -> Problem {
    let found = wording::quote(key);
    Problem::new(code, format!("{found} {verdict} beside \"$ref\""))
        .expecting("\"$ref\" alone", found)
}
