//! From a document of any version to the emended form, which `docs/converting.md` defines.
//!
//! Whatever is referred to is emended first, once, and then shared: schemas, then
//! parameters, responses and the like. One last walk does the rest of the document.

mod bounds;
mod context;
mod discriminator;
mod families;
mod inference;
mod inheritance;
mod legacy_keywords;
mod merge;
mod nullable;
mod parameters;
mod reference;
mod schedule;
mod tuples;
mod types;
mod unions;
mod visitor;

use crate::bundle::{self, Bundle, PENDING_KEY};
use crate::grammar::{Kind, Shape};
use crate::json::{Json, Object};
use crate::refs::{self, Targets};
use crate::upgrade::{self, swagger};
use crate::validate::values;
use crate::walk::{Edit, Path, Visitor};
use crate::{Code, Document, Error, Note, Options, Version, notes};
use context::Context;
use visitor::Emender;

pub(crate) fn emend(bundle: Bundle, version: Version, options: Options) -> Result<Document, Error> {
    let Bundle { mut root, origins, unread, mut notes } = bundle;
    let located = notes.len();
    let mut targets = Targets::resolve(&mut root, version, &mut notes);
    for target in &mut targets.list[targets.components..] {
        bundle::as_target(&mut target.value, target.kind, version)?;
    }
    let mut context = Context::new(targets, &root, version, options, unread);
    reference::break_cycles(&mut context, &mut notes);
    discriminator::list_subtypes(&mut context);
    inheritance::cut_cycles(&mut context, &mut notes);

    let (schemas, others): (Vec<_>, Vec<_>) = (0..context.targets.list.len())
        .partition(|&number| context.targets.list[number].kind == Kind::Schema);
    // The walker enters only objects, so it never meets a component that is something else.
    for target in schemas.iter().map(|&number| &context.targets.list[number]) {
        let (shape, at) = (Shape::OrRef(Kind::Schema), &Path::Pointer(&target.pointer));
        values::check(shape, &target.value, version, at, &mut |at, detail| {
            notes.push(Note::new(Code::InvalidValue, at.pointer(), &detail));
        });
    }
    // Schemas that are caught in a cycle stay incomplete, so that nothing ever inlines them.
    let mut cyclic = schedule::complete(&mut context, schemas.clone(), &mut notes);
    for (number, value) in schedule::complete(&mut context, others, &mut notes) {
        context.complete(number, value);
    }

    root.remove(PENDING_KEY);
    refs::set_schemas(&mut root, version.schemas(), Object::new());
    let mut emender = Emender::new(&context);
    let edit = emender.visit(Kind::root(version), &root, &Path::Pointer(""));
    notes.append(&mut emender.findings.notes);
    if let Edit::Replace(Json::Object(edited)) = edit {
        root = edited;
    }
    if version == Version::V2_0 {
        root = swagger::reshape(root, &mut notes, &|bytes| context.charge(|| bytes));
    }
    context.check_limits()?;

    let named = schemas.into_iter().filter_map(|number| {
        let schema = cyclic.remove(&number).unwrap_or_else(|| context.completed(number)?.cloned());
        Some((context.targets.list[number].name().into(), schema?))
    });
    refs::set_schemas(&mut root, Version::V3_1.schemas(), named.collect());
    upgrade::declare(&mut root, version);
    upgrade::names::sanitize(&mut root, version, &mut notes);
    if !root.is_readable() {
        return Err(Error::TooDeep);
    }

    notes[located..].iter_mut().for_each(|note| origins.relocate(note));
    notes::sort(&mut notes);
    Ok(Document { root, notes })
}
