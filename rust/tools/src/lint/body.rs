//! Bodies that leave a model to guess what they hold.

use toolvane_spec::json::{Json, Object};

use crate::Tool;
use crate::http::Format;
use crate::normal_form::{self, Alternative, Types};
use crate::schema::{Bundle, Direction};

/// The keywords that say what an object or an array holds.
const MEMBERS: [&str; 5] =
    ["properties", "patternProperties", "additionalProperties", "items", "prefixItems"];

/// Whether the body is JSON or a form, and may be anything, any object or any array.
pub(super) fn is_untyped(tool: &Tool, root: &Object) -> bool {
    let format = tool.operation().and_then(|it| it.body()).map(|(_, media)| media.format);
    let body = root.object("properties").and_then(|groups| groups.object("body"));
    let (Some(body), Some(Format::Json | Format::Form | Format::Multipart)) = (body, format) else {
        return false;
    };
    let mut named = Bundle::new(&*tool.schemas, Direction::Request);
    let forms = normal_form::alternatives(std::slice::from_ref(body), &mut named);
    let mut forms = forms.iter().flatten().filter(|it| it.types != Types::NULL).peekable();
    forms.peek().is_some() && forms.all(has_unknown_members)
}

fn has_unknown_members(form: &Alternative) -> bool {
    let mut members = MEMBERS.into_iter().flat_map(|keyword| form.all(keyword));
    form.is_open(Types::OBJECT | Types::ARRAY)
        && members.all(|it| *it == Json::Bool(true) || it.as_object().is_some_and(Object::is_empty))
}
