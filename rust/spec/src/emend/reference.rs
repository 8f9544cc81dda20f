//! Points schema references at components, and inlines all other references.
//!
//! Afterwards no reference dangles, and only annotations stand beside a `$ref`.

use super::context::{Context, Site};
use super::inference::Inference;
use crate::grammar::Kind;
use crate::json::{Json, Object, Text};
use crate::keyword::{self, Types};
use crate::refs::{Target, Targets};
use crate::upgrade::is_old_draft;
use crate::{Code, Note, object};

/// Whether `keyword` serves only to resolve references, which is over by now.
pub(super) fn is_scoping(keyword: &str) -> bool {
    matches!(keyword, "$defs" | "definitions" | "$id" | "$schema" | "$anchor")
        || matches!(
            keyword,
            "$recursiveAnchor" | "$recursiveRef" | "$dynamicAnchor" | "$dynamicRef"
        )
}

pub(super) fn unscope(schema: &mut Object, site: &mut Site) {
    schema.retain(|key, value| {
        match &**key {
            "$defs" | "definitions" => site.note(Code::DefinitionsMoved, key),
            "$schema"
                if !site.context.predates_2019 && value.as_str().is_some_and(is_old_draft) =>
            {
                site.note(Code::DialectIgnored, value.as_str().unwrap_or_default());
            }
            "$recursiveRef" | "$dynamicRef" => site.note(Code::DanglingRef, key),
            _ => {}
        }
        !is_scoping(key)
    });
}

pub(super) fn point_at_component(schema: &mut Object, site: &mut Site) {
    let targets = &site.context.targets;
    let written = schema.string("$ref").unwrap_or("$ref is not a string");
    let Some(number) = targets.find(Kind::Schema, written) else {
        site.note_dangling(written);
        schema.remove("$ref");
        return;
    };
    let reference = &targets.list[number].reference;
    if reference != written {
        schema.insert("$ref", reference.clone());
    }
    if site.context.predates_2019 && keyword::sole_assertion(schema, "$ref").is_none() {
        let possible = Inference::new(site.context).values(&targets.list[number].value).types();
        let type_is_implied = Types::declared(schema).covers(possible);
        schema.retain(|key, _| {
            let stays = key == "$ref" || keyword::is_annotation(key);
            if !(stays || key == "type" && type_is_implied) {
                site.note(Code::RefSiblingIgnored, key);
            }
            stays
        });
    }
}

/// Turns a `$ref` that has constraints beside it into the `allOf` that it amounts to.
pub(super) fn isolate(schema: &mut Object) {
    if keyword::sole_assertion(schema, "$ref").is_none()
        && let Some(reference) = schema.remove("$ref")
    {
        keyword::demand(schema, object! { "$ref" => reference });
    }
}

/// Breaks each cycle of schemas that only alias one another, at its first member.
pub(super) fn break_cycles(context: &mut Context, notes: &mut Vec<Note>) {
    let (targets, ignores_siblings) = (&mut context.targets, context.predates_2019);
    for number in 0..targets.list.len() {
        let Target { value, pointer, .. } = &targets.list[number];
        let mut drops = |written: &str| {
            let is_own = targets.find(Kind::Schema, written) == Some(number);
            notes.extend(is_own.then(|| Note::new(Code::RefCycle, pointer.clone(), written)));
            is_own
        };
        // A schema gains nothing by being in its own `allOf`, and merging could leave only that.
        if let Some(rest) =
            value.as_object().and_then(|it| without_bases(it, ignores_siblings, &mut drops))
        {
            targets.list[number].value = rest.into();
        }
    }
    let mut reached_from = vec![None; targets.list.len()];
    for start in 0..targets.list.len() {
        let mut next = Some(start).filter(|&number| targets.list[number].kind == Kind::Schema);
        while let Some(number) = next.filter(|&number| reached_from[number].is_none()) {
            reached_from[number] = Some(start);
            next = alias(targets, number, ignores_siblings).map(|alias| alias.target);
        }
        let Some(number) = next.filter(|&number| reached_from[number] == Some(start)) else {
            continue;
        };
        // With its `$ref` gone, the schema may close the cycle by its `allOf` instead. Every
        // schema that this walk has reached leads here.
        while let Some(Alias { keyword, written, .. }) = alias(targets, number, ignores_siblings)
            .filter(|alias| reached_from[alias.target] == Some(start))
        {
            let target = &mut targets.list[number];
            notes.push(Note::new(Code::RefCycle, target.pointer.clone(), &written));
            target.value.as_object_mut().map(|schema| schema.remove(keyword));
        }
    }
}

/// `schema` without the references that `drops` picks from its `allOf` at any depth, if it picks any.
fn without_bases(
    schema: &Object,
    ignores_siblings: bool,
    drops: &mut impl FnMut(&str) -> bool,
) -> Option<Object> {
    let (members, mut edited) = (schema.items("allOf"), None);
    for (at, member) in members.iter().enumerate() {
        let Some(member) = member.as_object() else { continue };
        let mut rest = without_bases(member, ignores_siblings, drops);
        if member.string("$ref").is_some_and(&mut *drops) {
            let stays =
                |key: &str| key != "$ref" && (!ignores_siblings || keyword::is_annotation(key));
            rest.get_or_insert_with(|| member.clone()).retain(|key, _| stays(key));
        }
        if let Some(rest) = rest {
            edited.get_or_insert_with(|| members.to_vec())[at] = rest.into();
        }
    }
    let (members, mut schema) = (edited?, schema.clone());
    schema.insert("allOf", members);
    Some(schema)
}

struct Alias {
    keyword: &'static str,
    written: Text,
    target: usize,
}

/// What a schema applies, directly or as all that its `allOf` asserts. A broken `$ref` is dropped
/// later, and so does not count.
fn alias(targets: &Targets, number: usize, ignores_siblings: bool) -> Option<Alias> {
    let schema = targets.list[number].value.as_object()?;
    let found = |keyword, written: &Json| {
        let Json::String(written) = written else { return None };
        let target = targets.find(Kind::Schema, written)?;
        Some(Alias { keyword, written: written.clone(), target })
    };
    schema.get("$ref").and_then(|written| found("$ref", written)).or_else(|| {
        let mut members = schema.items("allOf").iter().filter(|it| asserts(targets, it));
        let sole = members.next().filter(|_| members.next().is_none())?;
        let is_pure = ignores_siblings || keyword::assertions(sole.as_object()?).count() == 1;
        found("allOf", sole.get("$ref").filter(|_| is_pure)?)
    })
}

/// Whether `schema` will still refuse anything once its broken references are dropped.
fn asserts(targets: &Targets, schema: &Json) -> bool {
    let Some(schema) = schema.as_object() else { return true };
    keyword::assertions(schema).any(|(key, value)| match (&**key, value) {
        ("$ref", _) => value.as_str().is_some_and(|it| targets.find(Kind::Schema, it).is_some()),
        ("allOf", Json::Array(members)) => members.iter().any(|it| asserts(targets, it)),
        _ => true,
    })
}

/// The object that a reference to anything but a schema stands for, if anything is left of it.
pub(super) fn inline(kind: Kind, node: &Object, site: &mut Site) -> Option<Object> {
    let (context, written) = (site.context, node.string("$ref")?);
    let number = context.targets.find(kind, written);
    let target = match number.map(|number| (number, context.completed(number))) {
        Some((number, Some(Some(Json::Object(target))))) => {
            context.charge_target(number).then(|| target.clone())
        }
        Some((number, None)) => {
            site.findings.awaited.push(number);
            site.note(Code::RefCycle, written);
            None
        }
        _ => {
            site.note_dangling(written);
            None
        }
    };
    let mut target = match (target, kind) {
        (Some(target), _) => target,
        // A response must have a description, and its status code is worth keeping.
        (None, Kind::Response) => object! { "description" => "" },
        (None, _) if adds_fields(kind) && node.len() > 1 => Object::new(),
        (None, _) => {
            if matches!(kind, Kind::Parameter | Kind::RequestBody) {
                site.findings.unresolved.push(written.into());
            }
            return None;
        }
    };
    for (key, value) in node.iter().filter(|(key, _)| key != "$ref") {
        let overrides = match &**key {
            _ if adds_fields(kind) => true,
            "description" => kind != Kind::Callback,
            "summary" => {
                kind == Kind::Example
                    || kind == Kind::Response && context.version == crate::Version::V3_2
            }
            key => key.starts_with("x-"),
        };
        if overrides {
            target.insert(key.clone(), value.clone());
        } else if target.get(key) != Some(value) {
            site.note(Code::RefSiblingIgnored, key);
        }
    }
    Some(target)
}

/// Whether `$ref` is one field among others in this kind, rather than standing for the whole.
fn adds_fields(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Paths | Kind::PathItem | Kind::Operation | Kind::Responses | Kind::MediaType
    )
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn schema_references_name_components() {
        test_table::components(&[
            ("{'A':{'properties':{'b':{'type':'null'}}},'B':{'$ref':'@A/properties/b'},'A_b':true}",
             "{'A':{'properties':{'b':{'type':'null'}}},'B':{'$ref':'@A_b_2'},'A_b':true,'A_b_2':{'type':'null'}}", &[SchemaHoisted]),
            ("{'a b':{},'c/d':{},'E':{'anyOf':[false],'not':{'$ref':'@a%20b'},'if':{'$ref':'@c~1d'},'then':{'$ref':'@c/d'}}}",
             "{'a_b':{},'c_d':{},'E':{'oneOf':[false],'not':{'$ref':'@a_b'},'if':{'$ref':'@c_d'},'then':{'$ref':'@c_d'}}}", &[SchemaRenamed, SchemaRenamed]),
            ("{'Größe':{},'A':{'$ref':'@Gr%C3%B6%C3%9Fe'}}", "{'Grosse':{'title':'Größe'},'A':{'$ref':'@Grosse'}}", &[SchemaRenamed]),
            ("{'A':{'$ref':'@Gone','title':'t'},'B':{'$ref':'https://example.com/b.json'}}", "{'A':{'title':'t'},'B':{}}", &[DanglingRef, RemoteRef]),
            ("{'A':{'$ref':'@B/example'},'B':{'example':{'get':{'$ref':'gone.yaml'}}}}",
             "{'A':{'$ref':'@B_example'},'B':{'example':{'get':{'$ref':'gone.yaml'}}},'B_example':{'get':{}}}", &[SchemaHoisted]),
            ("{'A':{'$ref':'@B'},'B':{'allOf':[{'$ref':'@A'}]}}", "{'A':{},'B':{'$ref':'@A'}}", &[RefCycle]),
            ("{'A':{'$ref':'@Gone','allOf':[{'$ref':'@A'}]}}", "{'A':{}}", &[DanglingRef, RefCycle]),
            ("{'A':{'allOf':[{'$ref':'@Gone'},{'allOf':[{'$ref':1}]},{'$ref':'@A'}]}}", "{'A':{}}", &[RefCycle, DanglingRef, DanglingRef]),
            ("{'A':{'allOf':[{'$ref':'@Gone'},{'$ref':'@B'}]},'B':{'$ref':'@A'}}", "{'A':{},'B':{'$ref':'@A'}}", &[RefCycle]),
            ("{'A':{'allOf':[{'$ref':'@A'},{'type':'object'},{'allOf':[{'$ref':'@A'}]}]}}", "{'A':{'type':'object'}}", &[RefCycle]),
            ("{'A':{'$ref':'@A','allOf':[{'$ref':'@A'}]}}", "{'A':{}}", &[RefCycle]),
            ("{'A':{'properties':{'$ref':{'type':'null'}},'example':{'$ref':'#/x'}}}", "{'A':{'properties':{'$ref':{'type':'null'}},'example':{'$ref':'#/x'}}}", &[]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn scoped_references_become_plain() {
        test_table::components(&[
            ("{'A':{'items':{'$ref':'#/$defs/b'},'$defs':{'b':false}}}", "{'A':{'items':{'$ref':'@A_b'}},'A_b':false}", &[DefinitionsMoved, SchemaHoisted, RefRebased]),
            ("{'A':{'$ref':'#b'},'B':{'$anchor':'b'}}", "{'A':{'$ref':'@B'},'B':{}}", &[]),
            ("{'A':{'$id':'https://example.com/x/a.json','items':{'$ref':'../b.json'},'not':{'$ref':'@B'}},'B':{'$id':'https://example.com/b.json'}}",
             "{'A':{'items':{'$ref':'@B'},'not':{'$ref':'@B'}},'B':{}}", &[]),
            ("{'A':{'$recursiveAnchor':true,'items':{'$recursiveRef':'#'}}}", "{'A':{'items':{'$ref':'@A'}}}", &[]),
            ("{'A':{'$id':'a','$dynamicAnchor':'n','items':{'$dynamicRef':'#n'}},'B':{'$id':'b','$dynamicAnchor':'n'}}",
             "{'A':{'items':{'$ref':'@A'}},'B':{}}", &[DynamicRefFixed]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn constraints_beside_a_reference_follow_the_version() {
        let source = "{'$ref':'@Word','maxLength':3,'title':'t'}";
        test_table::schemas("3.0.3", &[(source, "{'$ref':'@Word','title':'t'}", &[RefSiblingIgnored])]);
        test_table::schemas("3.0.3", &[("{'$ref':'@Word','type':'string'}", "{'$ref':'@Word'}", &[])]);
        test_table::schemas("3.0.3", &[("{'allOf':[{'$ref':'@It','maxItems':1}],'const':1}", "{'const':1}", &[RefCycle])]);
        test_table::schemas("3.1.0", &[(source, "{'maxLength':3,'title':'t','type':'string'}", &[])]);
    }

    #[test]
    #[rustfmt::skip]
    fn other_references_give_way_to_their_targets() {
        let frame = "{'openapi':'3.0.0','paths':{'/a':HERE,'/b':{'parameters':[{'$ref':'#/x-p'}],'get':{}}},
            'x-p':{'$ref':'#/x-q'},'x-q':{'name':'q','schema':{'type':['null']}},'x-loop':{'$ref':'#/x-loop'},'definitions':{'A':{}}}";
        test_table::check(frame, "/paths/~1a", Default::default(), &[
            ("{'$ref':'#/paths/~1b','summary':'s'}", "{'get':{'parameters':[{'name':'q','schema':{'type':'null'}}]},'summary':'s'}", &[]),
            ("{'get':{'parameters':[{'$ref':'#/paths/~1b/parameters/0','description':'d','required':true}]}}",
             "{'get':{'parameters':[{'name':'q','schema':{'type':'null'},'description':'d'}]}}", &[RefSiblingIgnored]),
            ("{'get':{'responses':{'200':{'$ref':'#/gone'}}}}", "{'get':{'responses':{'200':{'description':''}}}}", &[DanglingRef]),
            ("{'get':{'responses':{'200':{'$ref':'#/definitions'}}}}", "{'get':{'responses':{'200':{'description':''}}}}", &[DanglingRef]),
            ("{'get':{'requestBody':{'$ref':'#/paths/~1a/x-b'}},'x-b':{'get':{'$ref':'gone.yaml'}}}",
             "{'get':{'requestBody':{'get':{}}},'x-b':{'get':{'$ref':'gone.yaml'}}}", &[]),
            ("{'get':{'requestBody':{'$ref':'#/x-loop'}}}", "{'get':{'x-toolvane-unresolved':['#/x-loop']}}", &[DanglingRef, RefCycle]),
        ]);
    }
}
