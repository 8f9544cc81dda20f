//! Reading a stored operation.

use toolvane_spec::json::{Json, Object};

use super::body::RequestBody;
use super::media::Media;

/// The places a parameter can go, in the order of the input schema's groups.
pub(super) const PLACES: [&str; 4] = ["path", "query", "header", "cookie"];

/// A view of an HTTP tool's record.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a>(pub &'a Object);

/// A view of one of its parameters.
#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub name: &'a str,
    /// One of [`PLACES`].
    pub place: &'a str,
    pub fields: &'a Object,
}

impl<'a> Operation<'a> {
    /// The parameters in the order of their declaration.
    pub fn parameters(self) -> impl Iterator<Item = Parameter<'a>> {
        self.0.items("parameters").iter().filter_map(|parameter| {
            let fields = parameter.as_object()?;
            Some(Parameter { name: fields.string("name")?, place: fields.string("in")?, fields })
        })
    }

    /// The request body and the media type in which it is usually sent.
    pub fn body(self) -> Option<(&'a Object, Media<'a>)> {
        self.request_body().map(|body| (body.fields, body.usual))
    }

    /// The request body with all its media types.
    pub fn request_body(self) -> Option<RequestBody<'a>> {
        RequestBody::new(self.0.object("requestBody")?)
    }

    /// The preferred media type of each successful response that has content.
    pub fn replies(self) -> impl Iterator<Item = Media<'a>> {
        let responses = self.0.object("responses").into_iter().flat_map(Object::values);
        responses.filter_map(|response| Media::choose(response.as_object()?))
    }

    /// The names of the headers that its successful responses declare.
    pub fn reply_headers(self) -> impl Iterator<Item = &'a str> {
        let responses = self.0.object("responses").into_iter().flat_map(Object::values);
        let headers = responses.filter_map(|response| response.as_object()?.object("headers"));
        headers.flat_map(Object::keys).map(|name| name.as_str())
    }

    /// Every outermost schema in the record.
    pub fn schemas(self) -> impl Iterator<Item = &'a Json> {
        let below = |parent: &'a Json, key| {
            parent.get(key).and_then(Json::as_object).into_iter().flat_map(Object::values)
        };
        let offers = self.0.get("requestBody").into_iter().flat_map(move |b| below(b, "content"));
        let sent = offers.flat_map(move |media| {
            let part_headers = below(media, "encoding").flat_map(move |e| below(e, "headers"));
            part_headers.chain([media]).filter_map(|holder| holder.get("schema"))
        });
        let parameters = self.parameters().filter_map(Parameter::schema);
        parameters.chain(sent).chain(self.replies().filter_map(|media| media.schema))
    }
}

impl<'a> Parameter<'a> {
    /// Its own schema, or that of its `content`.
    pub fn schema(self) -> Option<&'a Json> {
        self.fields.get("schema").or_else(|| Media::choose(self.fields)?.schema)
    }
}

/// The members of `value`, or the reason why `what` cannot be used.
pub(crate) fn members(value: Json, what: &str) -> Result<Object, String> {
    match value {
        Json::Object(object) => match object.string("$ref") {
            Some(target) => Err(format!("{what} refers to {target:?}, which cannot be found")),
            None => Ok(object),
        },
        other => Err(format!("{what} should be an object, not {}", other.type_name())),
    }
}
