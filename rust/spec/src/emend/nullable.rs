//! `nullable: true` becomes a null branch.
//!
//! By the standard it only widens `type`, so an `enum` or a `$ref` beside it still
//! refuses null. Authors mean that null is accepted, and afterwards it is.

use super::context::Site;
use super::inference::Inference;
use super::{types, unions};
use crate::Version;
use crate::json::{Json, Object};
use crate::{BASE_DISCRIMINATOR, CLOSED_OUT, Code, keyword, object};

/// Removes `nullable` and returns whether it was set. This precedes merging, which hides intent.
pub(super) fn take(schema: &mut Object, site: &mut Site) -> bool {
    let is_nullable = site.context.is_nullable(schema);
    schema.remove("nullable");
    if site.context.version == Version::V2_0 {
        schema.remove("x-nullable");
    }
    if !is_nullable {
        return false;
    }
    let mut standard = schema.clone();
    if site.context.version < Version::V3_1 {
        if !keyword::is_composed(schema) && !schema.contains("enum") && !schema.contains("const") {
            return true;
        }
        standard.remove("type");
    }
    if Inference::new(site.context).accepts_null(&standard.into()) != Some(true) {
        site.note(Code::NullableIntent, "the keywords beside it refuse null");
    }
    true
}

pub(super) fn admit_null(schema: &mut Object, site: &mut Site) {
    if !keyword::is_composed(schema) && (widen(schema) || !schema.contains("type")) {
        types::split(schema, site.context);
        return;
    }
    let accepts = |schema: &Json| Inference::new(site.context).accepts_null(schema);
    let accepted = accepts(&schema.clone().into());
    if accepted == Some(true) {
        return;
    }
    let null = Json::from(object! { "type" => "null" });
    for union in ["oneOf", "anyOf"] {
        if let Some(Json::Array(branches)) = keyword::sole_assertion(schema, union)
            && branches.iter().all(|branch| accepts(branch) == Some(false))
        {
            schema.insert(union, [branches, &[null][..]].concat());
            return;
        }
    }
    let (mut outer, mut inner) = (Object::new(), Object::new());
    let union = if accepted.is_some() { "oneOf" } else { "anyOf" };
    for (key, value) in std::mem::take(schema) {
        let stays_inside = matches!(&*key, "discriminator" | BASE_DISCRIMINATOR | CLOSED_OUT);
        if keyword::is_annotation(&key) && !stays_inside {
            outer.insert(key, value);
        } else {
            outer.insert(union, Json::Null);
            inner.insert(key, value);
        }
    }
    outer.insert(union, vec![inner.into(), null]);
    *schema = outer;
    unions::emend(schema, site);
}

/// The other branch, if all that `schema` asserts is a choice between null and that.
pub(super) fn beside_null(schema: &Object) -> Option<&Object> {
    let is_null = |branch| keyword::sole_assertion(branch, "type") == Some(&"null".into());
    match keyword::sole_assertion(schema, "oneOf")?.as_array()? {
        [Json::Object(other), Json::Object(null)] if is_null(null) => Some(other),
        [Json::Object(null), Json::Object(other)] if is_null(null) => Some(other),
        _ => None,
    }
}

/// Adds null to `enum`, `const` and `type`, and returns whether that left a type array.
pub(super) fn widen(schema: &mut Object) -> bool {
    if let Some(only) = schema.get("const").cloned() {
        let allowed =
            schema.get("enum").and_then(Json::as_array).is_none_or(|it| it.contains(&only));
        schema.rename("const", "enum");
        schema.insert("enum", Vec::from_iter(allowed.then_some(only)));
    }
    if let Some(Json::Array(values)) = schema.get_mut("enum")
        && !values.contains(&Json::Null)
    {
        values.push(Json::Null);
    }
    let Some(name) = schema.get_mut("type") else { return false };
    let is_known = keyword::Types::named(name).is_some();
    if is_known {
        *name = vec![std::mem::take(name), "null".into()].into();
    }
    is_known
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn nullable_schemas_accept_null() {
        test_table::schemas("3.0.3", &[
            ("{'type':'string','nullable':false}", "{'type':'string'}", &[]),
            ("{'nullable':true}", "{}", &[]),
            ("{'type':'string','format':'date','nullable':true,'title':'t'}", "{'oneOf':[{'type':'string','format':'date'},{'type':'null'}],'title':'t'}", &[]),
            ("{'type':'string','enum':['a',null],'nullable':true}", "{'oneOf':[{'type':'string','enum':['a']},{'type':'null'}]}", &[]),
            ("{'type':'string','enum':['a'],'nullable':true}", "{'oneOf':[{'type':'string','enum':['a']},{'type':'null'}]}", &[NullableIntent]),
            ("{'const':1,'nullable':true}", "{'enum':[1,null]}", &[NullableIntent]),
            ("{'$ref':'@Pet','nullable':true,'title':'t'}", "{'oneOf':[{'$ref':'@Pet'},{'type':'null'}],'title':'t'}", &[NullableIntent]),
            ("{'allOf':[{'$ref':'@MaybePet'}],'nullable':true}", "{'$ref':'@MaybePet'}", &[]),
            ("{'$ref':'@Loose','nullable':true}", "{'$ref':'@Loose'}", &[]),
            ("{'anyOf':[{'$ref':'@Pet'},{'$ref':'@Word'}],'nullable':true}", "{'oneOf':[{'$ref':'@Pet'},{'$ref':'@Word'},{'type':'null'}]}", &[NullableIntent]),
            ("{'oneOf':[{},true],'nullable':true}", "{'oneOf':[{'oneOf':[{},true]},{'type':'null'}]}", &[NullableIntent]),
            ("{'type':7,'nullable':true}", "{}", &[UnknownType]),
        ]);
    }
}
