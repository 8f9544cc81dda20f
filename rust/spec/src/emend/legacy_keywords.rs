//! Rewrites legacy keywords and type names from Swagger, older drafts and other languages.

use super::context::Site;
use crate::json::{Json, Number, Object};
use crate::keyword::{self, Types};
use crate::{Code, Version, object};

/// Whether this member of a schema is one that [`emend`] changes.
#[inline]
pub(super) fn is_legacy(key: &str, value: &Json) -> bool {
    match (key, value) {
        ("type", _) => value.as_array().is_none() && Types::named(value).is_none(),
        ("required", Json::Bool(_)) | ("dependencies", Json::Object(_)) => true,
        _ => quoted_number(key, value).is_some(),
    }
}

fn quoted_number(key: &str, value: &Json) -> Option<Number> {
    let is_bound = ["min", "max", "exclusiveM", "multipleOf"].iter().any(|it| key.starts_with(it));
    value.as_str().filter(|_| is_bound && !keyword::is_annotation(key)).and_then(Number::parse)
}

pub(super) fn emend(schema: &mut Object, site: &mut Site) {
    if let Some(written) = schema.get("type").filter(|it| is_legacy("type", it)).cloned() {
        match keyword::intended_type(&written) {
            Some(intended) => schema.insert("type", intended),
            None => schema.remove("type"),
        };
        let is_file = written.as_str() == Some("file");
        if is_file {
            schema.insert("format", "binary");
        }
        if !is_file || site.context.version != Version::V2_0 {
            site.note(Code::UnknownType, &format!("{:.80}", written.to_string()));
        }
    }
    for (key, value) in schema.iter_mut() {
        if let Some(number) = quoted_number(key, value) {
            *value = number.into();
            site.note(Code::NumberQuoted, key);
        }
    }
    if let Some(&Json::Bool(is_required)) = schema.get("required") {
        schema.remove("required");
        site.findings.required_flags += usize::from(is_required);
        site.note(Code::RequiredFlag, if is_required { "true" } else { "false" });
    }
    // In 2020-12 it asserts nothing, so there it stays the annotation that it is.
    if site.context.predates_2019 && schema.object("dependencies").is_some() {
        split_dependencies(schema);
    }
}

fn split_dependencies(schema: &mut Object) {
    let Some(Json::Object(dependencies)) = schema.remove("dependencies") else { return };
    for (name, dependency) in dependencies {
        let is_list = dependency.as_array().is_some();
        let keyword = if is_list { "dependentRequired" } else { "dependentSchemas" };
        match schema.object_mut(keyword) {
            Some(map) => map.insert(name, dependency),
            None => schema.insert(keyword, object! { name => dependency }),
        };
    }
}

/// Lists in `required` the properties that say `required: true` themselves in the `source`.
pub(super) fn list_required(schema: &mut Object, source: &Object) {
    let listed = schema.items("required");
    let is_listed = keyword::among(listed);
    let flagged = keyword::flagged_required(source).map(|name| Json::from(name.clone()));
    let added = Vec::from_iter(flagged.filter(|name| !is_listed(name)));
    drop(is_listed);
    if !added.is_empty() {
        schema.insert("required", [listed, &added].concat());
    }
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn slips_are_read_as_they_were_meant() {
        test_table::schemas("3.0.3", &[
            ("{'type':'file'}", "{'type':'string','format':'binary'}", &[UnknownType]),
            ("{'type':'dict'}", "{'type':'object'}", &[UnknownType]),
            ("{'type':'Integer'}", "{'type':'integer'}", &[UnknownType]),
            ("{'type':{'type':'string'}}", "{}", &[UnknownType]),
            ("{'minimum':'-1.50','minimal':'1'}", "{'minimum':-1.50,'minimal':'1'}", &[NumberQuoted]),
            ("{'type':null}", "{'type':'null'}", &[UnknownType]),
            ("{'type':'any','title':'t'}", "{'title':'t'}", &[UnknownType]),
            ("{'properties':{'a':{'required':true},'b':{'required':false}}}", "{'properties':{'a':{},'b':{}},'required':['a']}", &[RequiredFlag; 2]),
            ("{'dependencies':{'a':['b'],'c':{}}}", "{'dependentRequired':{'a':['b']},'dependentSchemas':{'c':{}}}", &[]),
        ]);
    }
}
