//! Writes a plan as a schema, whole or one node at a time to measure that node.

use std::borrow::Cow;

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::object;

use super::constraints::{self, Constraints};
use super::plan::{Detail, Form, Id, Node, Plan, ROOT, Slot, State};
use super::shape::Kind;
use super::{fields, keys};
use crate::dialect::rules::{Keys, Objects};
use crate::dialect::usage::{Usage, text_size};
use crate::prose;

/// Stands for null where null itself means that a property is left out.
pub(super) const NULL: &str = "__null__";

const NULL_LEGEND: &str = "Give null to leave an optional property out. \
    Give \"__null__\", where it is allowed, to set it to null.";

const TERSE_CHARS: usize = 48;
const BRIEF_CHARS: usize = 160;

impl Plan {
    pub fn emit(&self) -> Object {
        let mut writer = Writer { plan: self, deep: true, names: HashMap::default() };
        let mut definitions = Object::new();
        let mut shared = Vec::new();
        for node in &self.nodes {
            if let State::Link(owner) = node.progress.state
                && !writer.names.contains_key(&owner)
            {
                let name = keys::unused(&self.stem(owner), 2, |name| definitions.contains(name));
                definitions.insert(name.clone(), Json::Null);
                writer.names.insert(owner, name);
                shared.push(owner);
            }
        }
        for ((_, definition), owner) in definitions.iter_mut().zip(shared) {
            let mut body = writer.body(owner);
            body.extend(self.constraints(owner).constraints);
            *definition = body.into();
        }
        let mut root = writer.schema(ROOT);
        if !self.grammar.plain
            && self.nodes[ROOT].shape.type_name() == Some("object")
            && !self.nodes[ROOT].shape.nullable
        {
            root.insert("type", "object");
        }
        if (ROOT..self.nodes.len()).any(|id| self.needs_null_word(id)) {
            let said = root.string("description").map_or(String::new(), |it| format!("{it}\n"));
            root.insert("description", said + NULL_LEGEND);
        }
        if !definitions.is_empty() {
            root.insert("$defs", definitions);
        }
        root
    }

    /// At most what [`Plan::emit`] adds to the nodes themselves.
    pub fn overhead(&self) -> Usage {
        let legend = if self.grammar.all_required { text_size(NULL_LEGEND) } else { 0 };
        let bytes = r#","description":,"type":"object","$defs":{}"#.len() + legend;
        Usage { bytes, ..Usage::default() }
    }

    /// At most what `id` adds to the schema, without its children.
    pub fn cost(&self, id: Id) -> Usage {
        let writer = Writer { plan: self, deep: false, names: HashMap::default() };
        let mut cost = Usage::of(&writer.schema(id));
        cost.bytes += ",".len();
        if let Some(key) = self.key(id) {
            let listed_again = self.grammar.all_required || !self.is_optional(id);
            cost.bytes += (text_size(&key) + 1) * (1 + usize::from(listed_again));
            cost.characters += key.len();
            cost.properties += 1;
            cost.optional += usize::from(!listed_again);
        }
        if let State::Link(owner) = self.nodes[id].progress.state {
            // The first link also moves its owner to `$defs` and leaves a reference behind.
            let name = self.stem(owner).len() + "_999".len();
            cost.bytes += 2 * name + r##"_999"":,{"anyOf":[{"$ref":"#/$defs/"}]}"##.len();
            cost.characters += name;
        }
        cost
    }

    /// Whether raising `id` to `detail` could change it.
    pub fn says_more_at(&self, id: Id, detail: Detail) -> bool {
        let Node { shape, progress, .. } = &self.nodes[id];
        let described = shape.annotation("description").and_then(Json::as_str);
        let mut all = shape.keywords.iter().chain(&shape.remarks);
        let mut needs = |wanted| {
            all.any(|(key, value)| constraints::detail_of(key, value, shape) == Some(wanted))
        };
        match detail {
            Detail::Brief => {
                described.is_some_and(|text| text.len() > TERSE_CHARS)
                    || progress.detail == Detail::Bare
            }
            Detail::Full if described.is_some_and(|text| text.len() > BRIEF_CHARS) => true,
            Detail::Full | Detail::Examples => needs(detail),
            _ => true,
        }
    }

    /// The property that `id` is, as the model sees it.
    pub fn key(&self, id: Id) -> Option<Text> {
        match &self.nodes[id].slot {
            Slot::Field { key, .. } => Some(key.clone()),
            Slot::Others => self.nodes[id].parent.map(|record| self.others_key(record)),
            _ => None,
        }
    }

    /// Whether `id` can be null, and null itself would leave it out.
    pub fn needs_null_word(&self, id: Id) -> bool {
        self.null_omits(id) && self.nodes[id].shape.nullable && self.form(id) != Form::Text
    }

    fn constraints(&self, id: Id) -> Constraints {
        let node = &self.nodes[id];
        let open = node.progress.state == State::Open;
        Constraints::of(&node.shape, self.form(id), open, &self.grammar, node.progress.detail)
    }

    /// What a shared node would like to be called under `$defs`.
    fn stem(&self, id: Id) -> Text {
        let reference = self.nodes[id].shape.name.as_deref().unwrap_or_default();
        let name = Text::from(reference.rsplit('/').next().unwrap_or_default());
        keys::assign(Keys::Dotted, [&name].into_iter()).remove(0)
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    /// Whether children are written.
    deep: bool,
    /// The names of shared nodes under `$defs`.
    names: HashMap<Id, Text>,
}

impl Writer<'_> {
    fn schema(&self, id: Id) -> Object {
        let plan = self.plan;
        let mut constraints = plan.constraints(id);
        let owner = plan.owner(id);
        let name =
            self.names.get(&owner).cloned().or_else(|| (owner != id).then(|| plan.stem(owner)));
        let mut schema = match &name {
            Some(name) => object! { "$ref" => format!("#/$defs/{name}") },
            None => {
                let mut body = self.body(id);
                body.extend(std::mem::take(&mut constraints.constraints));
                body
            }
        };
        schema = self.with_null(id, schema);
        let description = self.description(id, &constraints);
        // Strict consumers allow nothing beside a reference.
        if plan.grammar.keywords.is_some() && schema.contains("$ref") && !description.is_empty() {
            schema = object! { "anyOf" => vec![Json::from(schema)] };
        }
        if !description.is_empty() {
            describe(&mut schema, description, plan.grammar.bare_unions);
        }
        schema.extend(constraints.annotations);
        let Some(key) = plan.box_key(id) else { return schema };
        self.closed(object! { key => schema })
    }

    fn child(&self, id: Id) -> Json {
        if self.deep { self.schema(id) } else { Object::new() }.into()
    }

    /// The type and the children.
    fn body(&self, id: Id) -> Object {
        let node = &self.plan.nodes[id];
        let only_child =
            || node.children.first().map_or(Object::new().into(), |&it| self.child(it));
        match (self.plan.form(id), &node.shape.kind) {
            (Form::Text, _) => object! { "type" => "string" },
            (Form::Entries, _) => {
                let key = object! { "type" => "string" };
                let entry = self.closed(object! { "key" => key, "value" => only_child() });
                object! { "type" => "array", "items" => entry }
            }
            (Form::Free, _) => match node.shape.type_name() {
                Some("array") => object! { "type" => "array", "items" => Object::new() },
                Some("object") if id == ROOT && self.plan.grammar.plain => {
                    object! { "type" => "object", "properties" => Object::new() }
                }
                Some(name) => object! { "type" => name },
                None => Object::new(),
            },
            (Form::Shown, Kind::List) => object! { "type" => "array", "items" => only_child() },
            (Form::Shown, Kind::Record) => self.record(id),
            (Form::Shown, Kind::Union(_)) => {
                let branches = node.children.iter().filter(|_| self.deep).map(|&it| self.child(it));
                object! { "anyOf" => branches.collect::<Vec<_>>() }
            }
            (Form::Shown, _) => object! { "type" => node.shape.type_name().unwrap_or("null") },
        }
    }

    fn record(&self, id: Id) -> Object {
        let plan = self.plan;
        let (node, grammar) = (&plan.nodes[id], &plan.grammar);
        let (mut properties, mut required) = (Object::new(), Vec::new());
        // A map's values come last, and they alone matter to the cost of the record itself.
        let written = if self.deep { 0 } else { node.children.len().saturating_sub(1) };
        let mut others = None;
        for &child in &node.children[written..] {
            match plan.key(child) {
                Some(key) if self.deep => {
                    if grammar.all_required || !plan.is_optional(child) {
                        required.push(Json::from(key.clone()));
                    }
                    properties.insert(key, self.child(child));
                }
                Some(_) => {}
                None => others = Some(self.child(child)),
            }
        }
        if let Some(pointer) = plan.pointer_to_rest(id).filter(|_| grammar.objects != Objects::Open)
        {
            let key = plan.others_key(id);
            required.extend(grammar.all_required.then(|| key.clone().into()));
            properties.insert(key, self.rest(&pointer));
        }
        let mut schema = object! { "type" => "object", "properties" => properties };
        if !required.is_empty() || !self.deep || grammar.all_required {
            schema.insert("required", required);
        }
        let is_closed = node.progress.stop.is_none() && fields::is_closed(&node.shape.keywords);
        if grammar.objects == Objects::Closed || grammar.objects == Objects::Open && is_closed {
            others = Some(false.into());
        }
        schema.extend(others.map(|others| ("additionalProperties".into(), others)));
        schema
    }

    /// The property that takes the optional fields which a record does not list.
    fn rest(&self, pointer: &str) -> Object {
        let grammar = &self.plan.grammar;
        let (name, how) =
            if grammar.has_free_form() { ("object", "") } else { ("string", ", as JSON text") };
        let mut schema = object! { "type" => name };
        if grammar.all_required {
            schema = any_of(schema, [object! { "type" => "null" }]);
        }
        let description =
            format!("An object of further optional properties{how}. Folded: {pointer}");
        schema.insert("description", description);
        schema
    }

    /// An object that requires all of `properties` and takes no others.
    fn closed(&self, properties: Object) -> Object {
        let required: Vec<Json> = properties.keys().cloned().map(Json::from).collect();
        let mut schema =
            object! { "type" => "object", "properties" => properties, "required" => required };
        if matches!(self.plan.grammar.objects, Objects::Closed | Objects::Open) {
            schema.insert("additionalProperties", false);
        }
        schema
    }

    fn with_null(&self, id: Id, mut schema: Object) -> Object {
        let plan = self.plan;
        let null = || object! { "type" => "null" };
        if plan.null_omits(id) {
            let word = object! { "type" => "string", "enum" => vec![Json::from(NULL)] };
            return match (plan.needs_null_word(id), schema == null()) {
                (true, true) => any_of(word, [null()]),
                (true, false) => any_of(schema, [word, null()]),
                (false, _) => any_of(schema, [null()]),
            };
        }
        // JSON text can say null by itself, and a schema without a type allows it.
        let is_said = plan.form(id) == Form::Text || schema.is_empty() || schema == null();
        if !plan.nodes[id].shape.nullable || is_said {
            return schema;
        }
        if !plan.grammar.nullable_flag {
            return any_of(schema, [null()]);
        }
        if schema.contains("type") {
            schema.insert("nullable", true);
        }
        if let (true, Some(Json::Array(values))) = (plan.grammar.draft_4, schema.get_mut("enum")) {
            values.push(Json::Null);
        }
        schema
    }

    /// The author's words, then the constraints that the grammar lacks, then how to give the value.
    fn description(&self, id: Id, constraints: &Constraints) -> String {
        let plan = self.plan;
        let node = &plan.nodes[id];
        let (shape, detail) = (&node.shape, node.progress.detail);
        let described = match (node.progress.state, &node.slot) {
            (State::Link(_), _) => shape.remarks.get("description"),
            (_, Slot::Branch(_)) => shape.annotation("description").or(shape.annotation("title")),
            _ => shape.annotation("description"),
        };
        let described = described.and_then(Json::as_str).unwrap_or_default().trim();
        let mut lines: Vec<Cow<str>> = vec![match detail {
            Detail::Bare => "".into(),
            Detail::Terse => prose::shorten(described, TERSE_CHARS),
            Detail::Brief => prose::shorten(described, BRIEF_CHARS),
            _ => described.into(),
        }];
        if !constraints.words.is_empty() {
            lines.push(format!("({})", constraints.words).into());
        }
        match &node.slot {
            Slot::Field { name, key, .. } if name != key && detail > Detail::Bare => {
                lines.push(format!("Stands for {}.", Json::from(name.clone())).into());
            }
            Slot::Others => lines.push("Any further properties.".into()),
            _ => {}
        }
        if plan.form(id) == Form::Text {
            let what = match shape.type_name() {
                _ if plan.is_refused_as_empty(id) => "An empty object, as JSON text.",
                Some("object") => "An object, as JSON text.",
                Some("array") => "An array, as JSON text.",
                _ => "A value as JSON text.",
            };
            lines.push(what.into());
        }
        let open_rest = plan.pointer_to_rest(id).filter(|_| plan.grammar.objects == Objects::Open);
        lines.extend(match (node.progress.state, open_rest, &constraints.unsaid) {
            (State::Folded, ..) => Some(format!("Folded: {}", plan.pointer(id)).into()),
            (State::Recurs(ROOT), ..) if plan.pointer(ROOT).is_empty() => {
                Some("Same schema as the root.".into())
            }
            (State::Recurs(up), ..) => Some(format!("Same schema as {}", plan.pointer(up)).into()),
            (_, Some(rest), _) => {
                Some(format!("It takes further optional properties. Folded: {rest}").into())
            }
            (_, _, Some(keyword)) => {
                Some(format!("Also see {}/({keyword})", plan.pointer(id)).into())
            }
            _ => None,
        });
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

/// Where nothing may stand beside `anyOf`, a union's description opens that of its first branch.
/// That takes no more bytes, so the cost that was measured without the branches still holds.
fn describe(schema: &mut Object, description: String, bare_unions: bool) {
    if let (true, Some(Json::Array(branches))) = (bare_unions, schema.get_mut("anyOf"))
        && let Some(Json::Object(first)) = branches.first_mut()
    {
        return describe(first, description, bare_unions);
    }
    let own = schema.string("description").map_or(String::new(), |it| format!("\n{it}"));
    schema.insert("description", description + &own);
}

/// `schema` or one of `more`, as one flat union.
fn any_of<const N: usize>(mut schema: Object, more: [Object; N]) -> Object {
    let mut branches = match schema.remove("anyOf") {
        Some(Json::Array(branches)) => branches,
        _ => vec![std::mem::take(&mut schema).into()],
    };
    branches.extend(more.map(Json::from));
    schema.insert("anyOf", branches);
    schema
}
