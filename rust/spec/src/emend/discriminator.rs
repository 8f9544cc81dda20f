//! Discriminators keep resolving once `allOf` is merged and schemas are renamed.
//!
//! Afterwards `mapping` lists explicitly whatever inheritance or an old name implied.

use foldhash::{HashMap, HashSet};

use super::context::{Context, Site};
use super::families;
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::refs::{self, Targets};
use crate::{keyword, object, pointer};

/// Points the references in a discriminator's `mapping` at the emended components.
pub(super) fn emend(discriminator: &Object, site: &mut Site) -> Object {
    let targets = &site.context.targets;
    let mut resolves = |value: &mut Json| {
        let Some(written) = value.as_str() else { return true };
        match targets.find_mapped(written).map(|number| &targets.list[number]) {
            Some(target) if target.name() != written => *value = target.reference.clone().into(),
            None if !refs::is_bare_name(written) => {
                site.note_dangling(written);
                return false;
            }
            _ => {}
        }
        true
    };
    let mut edited = discriminator.clone();
    edited.retain(|key, value| match (&**key, value) {
        ("mapping", Json::Object(mapping)) => {
            mapping.retain(|_, value| resolves(value));
            true
        }
        ("defaultMapping", value) => resolves(value),
        _ => true,
    });
    edited
}

/// Swagger's discriminator is only the name of the property.
pub(super) fn to_object_form(schema: &mut Object) {
    if let Some(name) = schema.string("discriminator") {
        schema.insert("discriminator", object! { "propertyName" => name });
    }
}

/// Maps the old names of a union's renamed branches, since values still carry those.
pub(super) fn keep_implicit_names(schema: &mut Object, source: &Object, site: &Site) {
    let targets = &site.context.targets;
    let renamed = (source.items("oneOf").iter().chain(source.items("anyOf")))
        .filter_map(|branch| targets.find(Kind::Schema, branch.get("$ref")?.as_str()?))
        .filter(|&number| old_name(targets, number) != targets.list[number].name());
    if let Some(discriminator) = schema.object_mut("discriminator") {
        map(discriminator, renamed, targets);
    }
}

/// Writes each base's descendants into its `mapping`, while `allOf` still shows who they are.
pub(super) fn list_subtypes(context: &mut Context) {
    let components = &context.targets.list[..context.targets.components];
    let bases = Vec::from_iter((0..components.len()).filter(|&n| is_base(&components[n].value)));
    if bases.is_empty() {
        return;
    }
    let mut children = HashMap::<usize, Vec<usize>>::default();
    for (child, component) in components.iter().enumerate() {
        parents(&component.value, false, &mut |reference| {
            if let Some(parent) = context.targets.find(Kind::Schema, reference) {
                children.entry(parent).or_default().push(child);
            }
        });
    }
    for base in bases {
        let (mut family, mut seen) = (vec![base], HashSet::from_iter([base]));
        let mut next = 0;
        while let Some(parent) = family.get(next) {
            let unseen = children.get(parent).into_iter().flatten().filter(|&&it| seen.insert(it));
            family.extend(unseen);
            next += 1;
        }
        let targets = &context.targets;
        if !context.charge(|| family.iter().map(|&it| 2 * targets.list[it].reference.len()).sum()) {
            return;
        }
        let mut schema = targets.list[base].value.clone();
        if let Some(discriminator) = discriminator_of(&mut schema) {
            map(discriminator, family.into_iter().skip(1), targets);
            families::record(context, base, discriminator);
        }
        context.targets.list[base].value = schema;
    }
}

fn is_base(schema: &Json) -> bool {
    schema.as_object().is_some_and(|schema| {
        schema.contains("discriminator") || schema.items("allOf").iter().any(is_base)
    })
}

/// The discriminator that will be the schema's own after merging.
fn discriminator_of(schema: &mut Json) -> Option<&mut Object> {
    let schema = schema.as_object_mut()?;
    if schema.contains("discriminator") {
        to_object_form(schema);
        return schema.object_mut("discriminator");
    }
    schema.get_mut("allOf")?.as_array_mut()?.iter_mut().rev().find_map(discriminator_of)
}

fn parents(schema: &Json, in_all_of: bool, found: &mut impl FnMut(&str)) {
    let Some(schema) = schema.as_object() else { return };
    // A lone `$ref` is another name for its target, not a subtype.
    if let Some(reference) = schema.string("$ref")
        && (in_all_of || keyword::sole_assertion(schema, "$ref").is_none())
    {
        found(reference);
    }
    schema.items("allOf").iter().for_each(|member| parents(member, true, found));
}

/// Adds the subtypes that are not mapped yet, under their names in the source.
fn map(discriminator: &mut Object, subtypes: impl Iterator<Item = usize>, targets: &Targets) {
    let mut mapping = discriminator.object("mapping").cloned().unwrap_or_default();
    let mapped: HashSet<_> =
        mapping.values().filter_map(|value| targets.find_mapped(value.as_str()?)).collect();
    for subtype in subtypes.filter(|subtype| !mapped.contains(subtype)) {
        let chosen = ["x-discriminator-value", "x-ms-discriminator-value"]
            .into_iter()
            .find_map(|extension| targets.list[subtype].value.get(extension)?.as_str());
        let name = chosen.map_or_else(|| old_name(targets, subtype), Into::into);
        if !mapping.contains(&name) {
            mapping.insert(name, targets.list[subtype].reference.clone());
        }
    }
    if !mapping.is_empty() {
        discriminator.insert("mapping", mapping);
    }
}

fn old_name(targets: &Targets, number: usize) -> String {
    pointer::steps(&targets.list[number].pointer).last().unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn subtypes_stay_reachable() {
        test_table::components(&[
            ("{'Pet':{'required':['k'],'discriminator':{'propertyName':'k','mapping':{'dog':'Dog'}}},
               'Dog':{'allOf':[{'$ref':'@Pet'},{'required':['d']}]},'Pug':{'allOf':[{'$ref':'@Dog'},{'required':['p']}]}}",
             "{'Pet':{'required':['k'],'discriminator':{'propertyName':'k','mapping':{'dog':'Dog','Pug':'@Pug'}}},
               'Dog':{'required':['k','d']},'Pug':{'required':['k','d','p']}}", &[]),
            ("{'U':{'oneOf':[{'$ref':'@a b'},{'$ref':'@C'}],'discriminator':{'mapping':{'x':'@Gone'}}},'a b':{},'C':{}}",
             "{'U':{'oneOf':[{'$ref':'@a_b'},{'$ref':'@C'}],'discriminator':{'mapping':{'a b':'@a_b'}}},'a_b':{},'C':{}}", &[DanglingRef, SchemaRenamed]),
        ]);
    }
}
