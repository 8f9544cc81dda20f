//! Converts values between a tool's own schema and the rewritten one that a model sees.
//!
//! Decoding is lenient: a part that is already in the tool's form passes, and so does one that
//! fits nothing, for validation to explain. It never drops anything that was given.

use foldhash::HashMap;
use toolvane_spec::json::{self, Json, Object, Text};
use toolvane_spec::{object, pointer};

use super::branch_match::Side;
use super::emit::NULL;
use super::plan::{Form, Id, Plan, ROOT, Slot};
use super::shape::Kind;
use crate::Problem;
use crate::dialect::rules::Objects;

/// The children of a record.
pub(super) struct Members {
    /// By key on the model's side, and by name on the tool's.
    pub fields: HashMap<Text, Id>,
    /// The node for each unlisted property.
    pub value: Option<Id>,
    /// The key that holds all unlisted properties, and its node unless they are folded.
    pub others: Option<(Text, Option<Id>)>,
}

impl Plan {
    pub fn decode(&self, given: Json) -> (Json, Vec<Problem>) {
        let mut decoder = Decoder { plan: self, problems: Vec::new() };
        (decoder.value(ROOT, given, ""), decoder.problems)
    }

    pub fn encode(&self, value: Json) -> Json {
        self.encode_at(ROOT, value)
    }

    pub fn members(&self, id: Id, side: Side) -> Members {
        let node = &self.nodes[id];
        let is_folded = node.progress.stop.is_some() && self.grammar.objects != Objects::Open;
        let others = is_folded.then(|| (self.others_key(id), None));
        let mut members = Members { fields: HashMap::default(), value: None, others };
        for &child in &node.children {
            match (&self.nodes[child].slot, side) {
                (Slot::Field { key: at, .. }, Side::Model)
                | (Slot::Field { name: at, .. }, Side::Tool) => {
                    members.fields.insert(at.clone(), child);
                }
                (Slot::Others, _) => members.others = Some((self.others_key(id), Some(child))),
                _ => members.value = Some(child),
            }
        }
        members
    }

    fn encode_at(&self, id: Id, value: Json) -> Json {
        let owner = self.owner(id);
        let node = &self.nodes[owner];
        let inner =
            |value| node.children.first().map_or(Json::Null, |&it| self.encode_at(it, value));
        let encoded = match (self.form(id), &node.shape.kind, value) {
            (Form::Text, _, value) => value.to_string().into(),
            (_, _, Json::Null) if self.needs_null_word(id) => NULL.into(),
            (Form::Entries, _, Json::Object(map)) => {
                let entry = |(key, value)| object! { "key" => key, "value" => inner(value) }.into();
                map.into_iter().map(entry).collect::<Vec<Json>>().into()
            }
            (Form::Shown, Kind::List, Json::Array(items)) => {
                items.into_iter().map(inner).collect::<Vec<_>>().into()
            }
            (Form::Shown, Kind::Record, Json::Object(given)) => {
                self.encode_record(owner, given).into()
            }
            (Form::Shown, Kind::Union(_), value) => match self.branch(owner, &value, Side::Tool) {
                Some(branch) => self.encode_at(branch, value),
                None => value,
            },
            (.., value) => value,
        };
        match self.box_key(id) {
            Some(key) => object! { key => encoded }.into(),
            None => encoded,
        }
    }

    fn encode_record(&self, id: Id, given: Object) -> Object {
        let members = self.members(id, Side::Tool);
        let (mut encoded, mut unlisted) = (Object::new(), Object::new());
        if self.grammar.all_required {
            let omitted = self.nodes[id].children.iter().filter(|&&it| self.is_optional(it));
            let keys = omitted.filter_map(|&it| self.key(it));
            let others = members.others.iter().map(|(key, _)| key.clone());
            encoded.extend(keys.chain(others).map(|key| (key, Json::Null)));
        }
        for (name, value) in given {
            match members.fields.get(&name).copied().or(members.value) {
                Some(child) => {
                    encoded.insert(self.key(child).unwrap_or(name), self.encode_at(child, value))
                }
                None => unlisted.insert(name, value),
            };
        }
        match members.others.filter(|_| !unlisted.is_empty()) {
            Some((key, Some(child))) => {
                _ = encoded.insert(key, self.encode_at(child, unlisted.into()))
            }
            Some((key, None)) if self.grammar.has_free_form() => _ = encoded.insert(key, unlisted),
            Some((key, None)) => _ = encoded.insert(key, Json::from(unlisted).to_string()),
            None => encoded.extend(unlisted),
        }
        encoded
    }
}

struct Decoder<'a> {
    plan: &'a Plan,
    problems: Vec<Problem>,
}

impl Decoder<'_> {
    fn value(&mut self, id: Id, given: Json, at: &str) -> Json {
        let plan = self.plan;
        let given = plan.unboxed(id, &given).cloned().unwrap_or(given);
        let owner = plan.owner(id);
        let node = &plan.nodes[owner];
        match (plan.form(id), &node.shape.kind, given, node.children.first()) {
            (_, _, Json::String(word), _) if word == NULL && plan.needs_null_word(id) => Json::Null,
            (Form::Text, _, Json::String(text), _) => {
                self.parse(text, matches!(node.shape.type_name(), Some("object" | "array")), at)
            }
            (Form::Entries, _, Json::Array(entries), Some(&child))
                if entries.iter().all(is_entry) =>
            {
                let mut map = Object::new();
                for entry in &entries {
                    let key = entry.get("key").and_then(Json::as_str).unwrap_or_default();
                    let given = entry.get("value").cloned().unwrap_or_default();
                    let value = self.value(child, given, &below(at, key));
                    self.put(&mut map, key.into(), value, at);
                }
                map.into()
            }
            (Form::Shown, Kind::List, Json::Array(items), Some(&child)) => {
                let item = |(index, item)| self.value(child, item, &format!("{at}/{index}"));
                items.into_iter().enumerate().map(item).collect::<Vec<_>>().into()
            }
            (Form::Shown, Kind::Record, Json::Object(given), _) => {
                self.record(owner, given, at).into()
            }
            (Form::Shown, Kind::Union(_), given, _) => {
                match plan.branch(owner, &given, Side::Model) {
                    Some(branch) => self.value(branch, given, at),
                    None => given,
                }
            }
            (_, _, given, _) => given,
        }
    }

    fn record(&mut self, id: Id, given: Object, at: &str) -> Object {
        let plan = self.plan;
        let members = plan.members(id, Side::Model);
        let mut decoded = Object::new();
        for (key, value) in given {
            if let Some((_, child)) = members.others.as_ref().filter(|(others, _)| *others == key) {
                match self.others(*child, value, at) {
                    Json::Null => {}
                    Json::Object(more) => {
                        more.into_iter()
                            .for_each(|(name, it)| self.put(&mut decoded, name, it, at));
                    }
                    _ => self.report(
                        "wrong-type",
                        &below(at, &key),
                        "expected an object of further properties",
                    ),
                }
                continue;
            }
            let Some(child) = members.fields.get(&key).copied().or(members.value) else {
                self.put(&mut decoded, key, value, at);
                continue;
            };
            if value == Json::Null && plan.null_omits(child) {
                continue;
            }
            let name = match &plan.nodes[child].slot {
                Slot::Field { name, .. } => name.clone(),
                _ => key,
            };
            let value = self.value(child, value, &below(at, &name));
            self.put(&mut decoded, name, value, at);
        }
        decoded
    }

    fn others(&mut self, child: Option<Id>, given: Json, at: &str) -> Json {
        match (child, given) {
            (_, Json::String(text)) if text.trim().is_empty() => Json::Null,
            (_, Json::String(text)) => json::parse(text.as_bytes()).unwrap_or(text.into()),
            (Some(child), given) => self.value(child, given, at),
            (None, given) => given,
        }
    }

    /// Text that is not JSON is taken for a string whose quotes were forgotten, if one could be
    /// meant.
    fn parse(&mut self, text: Text, is_container: bool, at: &str) -> Json {
        json::parse(text.as_bytes()).unwrap_or_else(|error| {
            if is_container {
                self.report("invalid-json", at, &format!("expected JSON text, but: {error}"));
            }
            text.into()
        })
    }

    fn put(&mut self, object: &mut Object, name: Text, value: Json, at: &str) {
        if object.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != value) {
            self.report("given-twice", &below(at, &name), "given twice, with different values");
        }
    }

    fn report(&mut self, code: &'static str, at: &str, message: &str) {
        self.problems.push(Problem::new(code, at.to_owned(), message.to_owned()));
    }
}

fn is_entry(entry: &Json) -> bool {
    entry
        .as_object()
        .is_some_and(|it| it.len() == 2 && it.string("key").is_some() && it.contains("value"))
}

fn below(at: &str, step: &str) -> String {
    let mut path = at.to_owned();
    pointer::push(&mut path, step);
    path
}
