//! A subtype does not inherit the union in which its base lists it.
//!
//! `Pet: {oneOf: [Cat, Dog]}` with `Cat: {allOf: [Pet, ...]}` is a common way to write a family.
//! Taken literally, checking a `Cat` never ends. Afterwards a `Cat` has the rest of `Pet`.

use foldhash::HashSet;

use super::context::Context;
use super::merge;
use crate::grammar::Kind;
use crate::json::{Json, Size};
use crate::refs::Targets;
use crate::{Code, Note};

const UNIONS: [&str; 2] = ["oneOf", "anyOf"];
/// The limit on bases nested in bases.
const MAX_NESTING: usize = 96;

pub(super) fn cut_cycles(context: &mut Context, notes: &mut Vec<Note>) {
    for base in 0..context.targets.list.len() {
        let Some(mut rest) = context.targets.list[base].value.as_object().cloned() else {
            continue;
        };
        let branches = UNIONS.iter().flat_map(|union| rest.items(union));
        let inherits = |subtype: &usize| position(&context.targets, *subtype, base).is_some();
        let subtypes: HashSet<_> =
            branches.filter_map(|it| target(&context.targets, it)).filter(inherits).collect();
        if subtypes.is_empty() {
            continue;
        }
        rest.retain(|key, _| !UNIONS.contains(&&**key));
        merge::keep_inherited(&mut rest);
        let rest = Json::from(rest);
        let size = Size::of(&rest);
        if size.depth > MAX_NESTING || !context.charge(|| size.bytes * subtypes.len()) {
            continue;
        }
        for subtype in subtypes {
            let index = position(&context.targets, subtype, base);
            let name = context.targets.list[base].reference.clone();
            let subtype = &mut context.targets.list[subtype];
            let members =
                subtype.value.as_object_mut().and_then(|it| it.get_mut("allOf")?.as_array_mut());
            if let Some((members, index)) = members.zip(index) {
                members[index] = rest.clone();
                notes.push(Note::new(Code::UnionNotInherited, subtype.pointer.clone(), &name));
            }
        }
    }
}

fn target(targets: &Targets, schema: &Json) -> Option<usize> {
    targets.find(Kind::Schema, schema.get("$ref")?.as_str()?)
}

/// Which member of the subtype's `allOf` is the base.
fn position(targets: &Targets, subtype: usize, base: usize) -> Option<usize> {
    let members = targets.list[subtype].value.as_object()?.items("allOf");
    members.iter().position(|member| target(targets, member) == Some(base))
}

#[cfg(test)]
mod tests {
    use crate::Code::*;
    use crate::test_table;

    #[test]
    #[rustfmt::skip]
    fn a_subtype_has_the_rest_of_its_base() {
        test_table::components(&[(
            "{'Pet':{'required':['k'],'oneOf':[{'$ref':'@Cat'}]},'Cat':{'allOf':[{'$ref':'@Pet'},{'required':['c']}]}}",
            "{'Pet':{'required':['k'],'oneOf':[{'$ref':'@Cat'}]},'Cat':{'required':['k','c']}}", &[UnionNotInherited],
        )]);
    }
}
