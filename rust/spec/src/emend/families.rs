//! A `oneOf` of subtypes is told apart by their base's discriminator, which they do not inherit.
//!
//! Afterwards such a union has that discriminator in an extension. It accepts the same values.

use super::context::{Context, Membership};
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::{BASE_DISCRIMINATOR, object};

/// A union's branch is looked up among no more bases than this.
const MAX_BASES: usize = 8;

/// Records the family of `base`, which is a member of it too.
pub(super) fn record(context: &mut Context, base: usize, discriminator: &Object) {
    let Some(property) = discriminator.string("propertyName").map(Text::from) else { return };
    let targets = &context.targets;
    let mapping = discriminator.object("mapping").into_iter().flatten();
    let mapped =
        mapping.filter_map(|(tag, to)| Some((targets.find_mapped(to.as_str()?)?, tag.clone())));
    for (member, tag) in mapped.chain([(base, targets.list[base].name().into())]) {
        let bases = context.families.entry(member).or_default();
        if bases.len() < MAX_BASES && bases.iter().all(|it| it.base != base) {
            bases.push(Membership { base, property: property.clone(), tag });
        }
    }
}

pub(super) fn mark_union(schema: &mut Object, context: &Context) {
    if !schema.contains("discriminator")
        && !schema.contains(BASE_DISCRIMINATOR)
        && let Some(discriminator) = shared_discriminator(schema.items("oneOf"), context)
    {
        schema.insert(BASE_DISCRIMINATOR, discriminator);
    }
}

fn shared_discriminator(branches: &[Json], context: &Context) -> Option<Object> {
    let references = branches.iter().filter_map(|branch| branch.get("$ref")?.as_str());
    let members = references.filter_map(|it| context.targets.find(Kind::Schema, it));
    let members = Vec::from_iter(members.filter(|it| context.families.contains_key(it)));
    let [first, _, ..] = members[..] else { return None };
    context.families[&first].iter().find_map(|Membership { base, property, .. }| {
        let entry = |member: &usize| {
            let tag = &context.families[member].iter().find(|it| it.base == *base)?.tag;
            Some((tag.clone(), context.targets.list[*member].name().into()))
        };
        let mapping = members.iter().map(entry).collect::<Option<Object>>()?;
        Some(object! { "propertyName" => property.clone(), "mapping" => mapping })
    })
}
