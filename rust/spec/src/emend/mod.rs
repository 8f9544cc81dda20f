//! From OpenAPI 3.0 or 3.1 to the emended form, which `docs/converting.md` defines.
//!
//! Whatever is referred to is emended first, once, and then shared: schemas, then
//! parameters, responses and the like. One last walk does the rest of the document.

mod bounds;
mod context;
mod discriminator;
mod merge;
mod nullable;
mod outline;
mod parameters;
mod reference;
mod schedule;
#[cfg(test)]
mod table;
mod tuples;
mod types;
mod unions;
mod visitor;

use crate::Version;
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::refs::Targets;
use crate::walk::{self, Path};
use crate::{Document, Error, Options};
use context::Context;
use visitor::Emender;

pub(crate) fn emend(
    mut root: Object,
    version: Version,
    options: Options,
) -> Result<Document, Error> {
    let mut notes = Vec::new();
    let mut targets = Targets::resolve(&mut root, &mut notes)?;
    reference::break_cycles(&mut targets, &mut notes);
    let mut context = Context::new(targets, version, options);
    discriminator::list_subtypes(&mut context);

    let (schemas, others): (Vec<_>, Vec<_>) = (0..context.targets.list.len())
        .partition(|&number| context.targets.list[number].kind == Kind::Schema);
    // Schemas that are caught in a cycle stay unsettled, so that nothing ever inlines them.
    let mut cyclic = schedule::settle(&mut context, schemas.clone(), &mut notes);
    for (number, value) in schedule::settle(&mut context, others, &mut notes) {
        context.settle(number, value);
    }

    set_schemas(&mut root, Object::new());
    let mut emender = Emender::new(&context);
    let edited = walk::children(&mut emender, Kind::Document, &root, &Path::Pointer(""));
    notes.append(&mut emender.findings.notes);
    context.check_budget()?;

    let mut root = edited.unwrap_or(root);
    let named = schemas.into_iter().filter_map(|number| {
        let schema = cyclic.remove(&number).unwrap_or_else(|| context.settled(number)?.cloned());
        Some((context.targets.list[number].name().into(), schema?))
    });
    set_schemas(&mut root, named.collect());
    if version != Version::V3_1 || root.string("openapi").is_none_or(|it| !it.starts_with("3.1.")) {
        root.insert("openapi", "3.1.0");
    }

    // A target is also met where it stands, so its notes can arise twice.
    notes.sort_unstable_by(|a, b| {
        (&a.pointer, a.code, &a.message).cmp(&(&b.pointer, b.code, &b.message))
    });
    notes.dedup();
    Ok(Document { root, notes })
}

fn set_schemas(root: &mut Object, schemas: Object) {
    let mut components = root.object("components").cloned().unwrap_or_default();
    if !schemas.is_empty() || matches!(components.get("schemas"), Some(Json::Object(_))) {
        components.insert("schemas", schemas);
        root.insert("components", components);
    }
}
