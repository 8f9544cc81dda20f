//! What differs between two versions of a tool outside its schemas.

use std::collections::BTreeSet;

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::pointer;

use super::change::{Change, Code, list, was_now};
use super::matching::{route, unnamed};
use super::{security, wording};
use crate::dialect::OUTPUT;
use crate::http::{Media, Operation, Parameter};
use crate::normal_form::{self, Types};
use crate::request::server_url;
use crate::schema::{Bundle, Direction};
use crate::{Hints, Tool};

struct Facts {
    tool: String,
    changes: Vec<Change>,
}

pub(super) fn compare(old: &Tool, new: &Tool) -> Vec<Change> {
    let mut facts = Facts { tool: old.id(), changes: Vec::new() };
    if old.card().name != new.card().name {
        let message = format!("{} is now called {}", old.card().name, new.card().name);
        let change = Change::new(&facts.tool, Code::ToolRenamed, true, message);
        facts.changes.push(Change { renamed: Some(new.id()), ..change });
    }
    facts.effect(old.hints(), new.hints(), old.operation().is_none());
    if let (Some(before), Some(after)) = (old.operation(), new.operation()) {
        facts.address([(old, before), (new, after)]);
        if let Some((breaking, message)) =
            security::compare((before, &old.context), (after, &new.context))
        {
            facts.add(Code::SecurityChanged, breaking, "", message);
        }
        facts.request(before, after, new);
        facts.response(before, after);
    }
    for message in wording::of_tool(old, new) {
        facts.add(Code::DescriptionChanged, false, "", message);
    }
    if old.card().deprecated != new.card().deprecated {
        let state = if new.card().deprecated { "now" } else { "no longer" };
        facts.add(Code::DeprecationChanged, false, "", format!("the tool is {state} deprecated"));
    }
    facts.changes
}

impl Facts {
    fn add(&mut self, code: Code, breaking: bool, pointer: &str, message: impl Into<String>) {
        let change = Change::new(&self.tool, code, breaking, message);
        self.changes.push(Change { pointer: pointer.to_owned(), ..change });
    }

    /// An operation's other hints follow from its method, which is reported with its route.
    fn effect(&mut self, old: Hints, new: Hints, are_claimed: bool) {
        match (old.read_only, new.read_only) {
            (true, false) => {
                self.add(Code::BecameChange, true, "", "it was a read, and is now a change")
            }
            (false, true) => {
                self.add(Code::BecameRead, false, "", "it was a change, and is now a read")
            }
            _ if are_claimed && old != new => {
                let [before, after] = [old, new].map(|hints| {
                    let claims =
                        [("destructive", hints.destructive), ("idempotent", hints.idempotent)];
                    list(claims.into_iter().filter(|it| it.1).map(|it| it.0))
                });
                let breaking =
                    new.destructive && !old.destructive || old.idempotent && !new.idempotent;
                self.add(Code::HintsChanged, breaking, "", was_now("its hint", &before, &after));
            }
            _ => {}
        }
    }

    /// A prefix may move between the server's URL and the path, and the request stay the same.
    fn address(&mut self, sides: [(&Tool, Operation); 2]) {
        let [before, after] = sides.map(|(tool, operation)| {
            let base = server_url(operation, &tool.context).trim_end_matches('/').to_owned();
            (base, unnamed(tool.card().path.as_deref().unwrap_or_default()))
        });
        let [old, new] = sides.map(|(tool, _)| tool.card());
        let is_same_url = [&*before.0, &before.1].concat() == [&*after.0, &after.1].concat();
        if old.method != new.method || before.1 != after.1 && !is_same_url {
            self.add(Code::RouteChanged, true, "", was_now("the route", &route(old), &route(new)));
        }
        if before.0 != after.0 && !is_same_url {
            let [before, after] =
                [before.0, after.0].map(|it| list((!it.is_empty()).then_some(it)));
            self.add(Code::AddressChanged, false, "", was_now("the server", &before, &after));
        }
    }

    /// `tool` is the one that has the `new` operation.
    fn request(&mut self, old: Operation, new: Operation, tool: &Tool) {
        if let (Some((before, _)), Some((after, _))) = (old.body(), new.body()) {
            self.media_types("the body's type", "/body", before, after);
        }
        let declared: HashMap<_, _> =
            new.parameters().map(|it| ((it.place, it.name), it)).collect();
        for before in old.parameters() {
            let Some(&after) = declared.get(&(before.place, before.name)) else { continue };
            let (old, new) = (style(before), style(after));
            if old.0 != new.0 || old.1 != new.1 && has_members(after, tool) {
                let [old, new] = [old, new].map(|(style, explode)| match explode {
                    true => format!("{style}, exploded"),
                    false => style.to_owned(),
                });
                let at = pointer::join([before.place, before.name]);
                self.add(Code::EncodingChanged, false, &at, was_now("its style", &old, &new));
            }
        }
    }

    fn response(&mut self, old: Operation, new: Operation) {
        let none = Object::new();
        let [before, after] = [old, new].map(|it| it.0.object("responses").unwrap_or(&none));
        let [was, is] = [before, after].map(|it| BTreeSet::from_iter(it.keys()));
        if was != is {
            let has_range = is.iter().any(|status| status.eq_ignore_ascii_case("2XX"));
            let breaking = !has_range && was.difference(&is).any(|status| status.starts_with('2'));
            let message = was_now("the status of a success", &list(was), &list(is));
            self.add(Code::StatusChanged, breaking, OUTPUT, message);
        }
        for (status, response) in before {
            let headers = |response: &Json| -> BTreeSet<_> {
                let declared = response.get("headers").and_then(Json::as_object).into_iter();
                declared.flat_map(Object::keys).map(|name| name.to_ascii_lowercase()).collect()
            };
            if let Some(now) = after.get(status) {
                for name in headers(response).difference(&headers(now)) {
                    let message = format!("the header {name:?} was removed");
                    self.add(Code::ResultFieldRemoved, true, OUTPUT, message);
                }
            }
            if let (Some(before), Some(after)) = (response.as_object(), after.object(status)) {
                self.media_types("the result's type", OUTPUT, before, after);
            }
        }
    }

    /// `old` and `new` are request bodies or responses.
    fn media_types(&mut self, what: &str, pointer: &str, old: &Object, new: &Object) {
        let [before, after] = [old, new].map(|holder| {
            let names = holder.object("content").into_iter().flat_map(Object::keys);
            BTreeSet::from_iter(names.map(|name| essence(name)))
        });
        if before != after {
            let message = was_now(what, &list(&before), &list(&after));
            self.add(Code::MediaTypeChanged, !before.is_subset(&after), pointer, message);
        }
    }
}

fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// A parameter's style and whether it is exploded, with the standard's defaults filled in.
fn style(parameter: Parameter<'_>) -> (&str, bool) {
    if let Some(media) = Media::choose(parameter.fields) {
        return (media.name, false);
    }
    let usual = if matches!(parameter.place, "query" | "cookie") { "form" } else { "simple" };
    let style = parameter.fields.string("style").unwrap_or(usual);
    (style, parameter.fields.get("explode").and_then(Json::as_bool).unwrap_or(style == "form"))
}

/// Whether it may be an array or an object. Exploding does nothing to other values.
fn has_members(parameter: Parameter, tool: &Tool) -> bool {
    let mut named = Bundle::new(&*tool.schemas, Direction::Request);
    let schema = named.open(parameter.schema());
    let forms = normal_form::alternatives(&[schema], &mut named);
    forms.is_none_or(|all| all.iter().any(|it| it.types.meets(Types::ARRAY | Types::OBJECT)))
}
