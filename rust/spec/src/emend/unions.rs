//! `anyOf` becomes `oneOf` where no value can fit two branches.

use super::context::{Context, Site};
use super::families;
use super::inference::Inference;
use crate::json::{Json, Object};
use crate::keyword::{self, Types};
use crate::{Code, object};

pub(super) fn emend(schema: &mut Object, site: &mut Site) {
    let Some(Json::Array(branches)) = schema.get("anyOf") else { return };
    let overlap = overlap(branches, site.context)
        .map(|(first, second)| format!("a value may fit both branch {first} and branch {second}"));
    match (overlap, site.context.options.force_one_of) {
        (Some(overlap), false) => return site.note(Code::AnyOfKept, &overlap),
        (Some(overlap), true) => site.note(Code::OneOfForced, &overlap),
        (None, false) if schema.contains("oneOf") => {
            return site.note(Code::AnyOfKept, "the schema has a oneOf already");
        }
        (None, _) => {}
    }
    if !schema.contains("oneOf") {
        schema.rename("anyOf", "oneOf");
    } else if let Some(branches) = schema.remove("anyOf") {
        let mut union = object! { "oneOf" => branches };
        families::mark_union(&mut union, site.context);
        keyword::demand(schema, union);
    }
}

/// The first two branches that cannot be proved disjoint.
fn overlap(branches: &[Json], context: &Context) -> Option<(usize, usize)> {
    let mut outliner = Inference::new(context);
    let mut outlines = Vec::with_capacity(branches.len());
    for (second, b) in branches.iter().enumerate() {
        let (values, required) = (outliner.values(b), outliner.required(b));
        for (first, (other_values, other_required)) in outlines.iter().enumerate() {
            let a = &branches[first];
            let disjoint = match values.common(other_values).types() {
                _ if !outliner.spend() => false,
                Types::NONE => true,
                // An object that fits both has every member that either requires.
                Types::OBJECT => required
                    .iter()
                    .chain(other_required)
                    .filter_map(|name| name.as_str())
                    .any(|name| {
                        let (left, right) = (outliner.member(a, name), outliner.member(b, name));
                        left.common(&right).types() == Types::NONE
                    }),
                _ => false,
            };
            if !disjoint {
                return Some((first, second));
            }
        }
        outlines.push((values, required));
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::Options;
    use crate::test_table;

    #[test]
    fn only_disjoint_branches_become_one_of() {
        let tagged = |tag, more| format!("{{{more}'properties':{{'k':{{'const':{tag}}}}}}}");
        let pair = |more| format!("[{},{}]", tagged(1, more), tagged(2, more));
        for (branches, disjoint) in [
            ("[{'$ref':'@Word'},{'$ref':'@MaybePet'}]", true),
            ("[{'enum':[1,'a']},{'const':2},{'type':'boolean'}]", true),
            ("[{'enum':[1.0]},{'type':'integer'}]", false),
            ("[{'type':'integer'},{'type':'number'}]", false),
            ("[{'$ref':'@Word'},{'$ref':'@Loose'}]", false),
            ("[{'type':'object','required':['a']},{'additionalProperties':false}]", true),
            (&pair("'type':'object','required':['k'],"), true),
            (&pair("'type':'object',"), false),
            (&pair("'required':['k'],"), false),
        ] {
            let (source, exclusive) =
                (format!("{{'anyOf':{branches}}}"), format!("{{'oneOf':{branches}}}"));
            match disjoint {
                true => test_table::schemas("3.1.0", &[(&source, &exclusive, &[])]),
                false => test_table::schemas("3.1.0", &[(&source, &source, &[AnyOfKept])]),
            }
        }
    }

    #[test]
    #[rustfmt::skip]
    fn forcing_leaves_no_any_of() {
        let frame = "{'openapi':'3.1.0','components':{'schemas':{'It':HERE}}}";
        test_table::check(frame, "/components/schemas/It", Options { force_one_of: true }, &[
            ("{'anyOf':[{},true]}", "{'oneOf':[{},true]}", &[OneOfForced]),
            ("{'anyOf':[true],'oneOf':[{}]}", "{'oneOf':[{}],'allOf':[{'oneOf':[true]}]}", &[AllOfKept]),
        ]);
    }

    #[test]
    fn a_forced_union_beside_another_gets_its_familys_discriminator() {
        let source = br##"{"openapi": "3.1.0", "components": {"schemas": {
            "Pet": {"type": "object", "discriminator": {"propertyName": "kind"}},
            "Cat": {"allOf": [{"$ref": "#/components/schemas/Pet"}, {"required": ["a"]}]},
            "Any": {"oneOf": [{"required": ["b"]}, {"required": ["c"]}], "anyOf": [
                {"$ref": "#/components/schemas/Pet"}, {"$ref": "#/components/schemas/Cat"}]}}}}"##;
        let document = crate::convert(source, crate::Options { force_one_of: true }).unwrap();
        let text = crate::json::Json::from(document.root).to_string();
        assert!(text.contains(crate::BASE_DISCRIMINATOR), "{text}");
    }
}
