//! The HTTP request that a tool's arguments stand for.
//!
//! A value stays a value: nothing in the arguments can reach another host, path, parameter, header
//! or part than the one that it was given for. Nothing here reads a file or checks a schema.

mod body;
mod empty;
mod encoding;
mod escape;
mod file;
mod headers;
mod multipart;
mod path;
mod query;
mod server;
mod style;
#[cfg(test)]
mod tests;

use foldhash::HashSet;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::{object, pointer};

pub(crate) use self::server::url as server_url;
use crate::http::{Media, Operation, Parameter, with_braces};
use crate::{Error, Problem, Tool};

/// A request that is ready to send, but for credentials.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// In upper case.
    pub method: String,
    /// Relative if the spec names no absolute server and none was given.
    pub url: String,
    /// Names are in lower case, and none repeats.
    pub headers: Vec<(String, String)>,
    /// The encoded body, if one was given.
    pub body: Option<Vec<u8>>,
    /// The pointers of the empty lists and objects that it cannot represent.
    pub left_out: Vec<String>,
}

/// What the caller knows better than the spec.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestOptions<'a> {
    /// Replaces the spec's server, base path included.
    pub base_url: Option<&'a str>,
    /// The path parameters whose `/` separates segments, besides those that the spec marks.
    pub multi_segment: &'a [String],
}

type Result<T> = std::result::Result<T, Error>;

/// The error for an argument that is valid and still cannot be sent.
fn refuse<'a>(steps: impl IntoIterator<Item = &'a str>, reason: impl Into<String>) -> Error {
    Error::Arguments(vec![Problem::new("unsendable", pointer::join(steps), reason)])
}

/// An operation and the arguments of one call.
#[derive(Clone, Copy)]
struct Call<'a> {
    operation: Operation<'a>,
    arguments: &'a Json,
    /// The body, and the media type that it chose.
    body: Option<(Media<'a>, &'a Json)>,
}

impl<'a> Call<'a> {
    fn value(self, parameter: Parameter) -> Option<&'a Json> {
        self.arguments.get(parameter.place)?.get(parameter.name)
    }

    /// The parameters of `place` that have a value, in the order of their first declaration.
    ///
    /// As in RFC 6570, null is no value, though a required parameter is then still sent, empty.
    fn given(self, place: &str) -> Vec<(Parameter<'a>, &'a Json)> {
        let (mut given, mut seen) = (Vec::new(), HashSet::default());
        for parameter in self.operation.parameters().filter(|parameter| parameter.place == place) {
            if let Some(value) = self.value(parameter)
                && (*value != Json::Null || parameter.fields.flag("required"))
                && !empty::is_left_out(parameter, value)
                && seen.insert(parameter.name)
            {
                given.push((parameter, value));
            }
        }
        given
    }
}

impl Tool {
    /// The request for `arguments`, which should have passed validation.
    pub fn request(&self, arguments: &Json, options: RequestOptions) -> Result<Request> {
        let card = self.card();
        let (Some(operation), Some(method), Some(template)) =
            (self.operation(), &card.method, &card.path)
        else {
            return Err(Error::Unsendable(format!("{} is not an HTTP tool", self.id())));
        };
        if !escape::is_token(method) {
            return Err(Error::Unsendable(format!("{method:?} is not an HTTP method")));
        }
        let body = match (operation.request_body(), arguments.get("body")) {
            (Some(body), Some(value)) => Some((body.media_for(value, &*self.schemas)?, value)),
            _ => None,
        };
        let call = Call { operation, arguments, body };
        let template = path::Template::parse(template);
        let is_parameter =
            |name: &str| operation.parameters().any(|it| it.place == "path" && it.name == name);
        let route = with_braces(template.route, is_parameter);

        let base =
            options.base_url.map_or_else(|| server::url(operation, &self.context), Into::into);
        let (base, base_query) = base.split_once('?').unwrap_or((&base, ""));
        let mut url = base.trim_end_matches('/').to_owned();
        url += &path::expand(call, &route, options.multi_segment)?;
        let left_out = empty::check(call, card)?;
        let query = query::build(call, &template, base_query)?;
        if !query.is_empty() {
            url = format!("{url}?{query}");
        }

        let body = body::encode(call, &*self.schemas)?;
        let headers =
            headers::build(call, &template, body.as_ref().map(|b| b.media_type.as_str()))?;
        let body = body.map(|body| body.bytes);
        Ok(Request { method: method.to_ascii_uppercase(), url, headers, body, left_out })
    }

    /// The spec's `server`, the security `requirements` of which a call must meet one, the API's
    /// security `schemes` by name, and whether the operation is `anonymous`, which it says with
    /// `security: []`.
    pub fn access(&self) -> Object {
        let own = self.operation().and_then(|operation| operation.0.get("security"));
        let listed = own.or(self.context.get("security")).and_then(Json::as_array);
        let objects =
            |all: &[Json]| all.iter().filter(|j| j.as_object().is_some()).cloned().collect();
        let requirements: Vec<Json> = listed.map(objects).unwrap_or_default();
        let mut schemes = self.context.object("securitySchemes").cloned().unwrap_or_default();
        schemes.retain(|_, scheme| scheme.as_object().is_some());
        let server = self.operation().map(|operation| server::url(operation, &self.context));
        let anonymous = own.and_then(Json::as_array).is_some_and(<[Json]>::is_empty);
        let declared = self.operation().into_iter().flat_map(|operation| operation.reply_headers());
        object! {
            "reply_headers" => declared.map(Json::from).collect::<Vec<_>>(),
            "server" => server.unwrap_or_default(),
            "requirements" => requirements,
            "schemes" => schemes,
            "anonymous" => Json::Bool(anonymous),
        }
    }
}
