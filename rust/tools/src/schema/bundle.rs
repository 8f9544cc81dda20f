//! Emended schemas become one self-contained JSON Schema 2020-12.
//!
//! Afterwards every reference points into the root's `$defs`, only valid standard keywords
//! remain, and properties that are not sent in this direction are neither listed nor required. A
//! named schema is loaded once, and only if something that is kept refers to it.

use foldhash::HashMap;
use toolvane_spec::BASE_DISCRIMINATOR;
use toolvane_spec::json::{Json, Object, Text};

use super::intent::{self, Repair, Repairs};
use super::memo::{Adapted, Memo};
use super::{Direction, Schemas, as_object, keyword, reference, union, wellformed};
use crate::Error;

/// How many references and nullable unions are looked through to learn what a schema is.
const MAX_HOPS: usize = 8;

/// How many of the schemas that one extends are searched for excluded properties.
const MAX_BASES: usize = 32;

/// How many references of one bundle may be inlined in order to remove a property.
const MAX_INLINED: usize = 64;

/// In an annotated bundle: a schema's excluded properties, the keywords that were not valid, and
/// the repairs that follow its author's intent.
pub(crate) const LEFT_OUT: &str = "x-left-out";
pub(crate) const DROPPED: &str = "x-dropped";
pub(crate) const REPAIRED: &str = "x-repaired";

/// The named schemas that one tool schema has reached so far.
pub(crate) struct Bundle<'a> {
    source: &'a dyn Schemas,
    direction: Direction,
    /// Stands in where the source's own cannot be used.
    memo: Memo,
    /// The keyword, `readOnly` or `writeOnly`, that excludes a property in this direction.
    excluded: Option<&'static str>,
    /// Whether to keep discriminators, and to record what is left out.
    annotates: bool,
    inlined: usize,
    loaded: HashMap<Text, Named>,
    /// What goes under `$defs`, in the order of first use.
    used: Vec<(Text, Json)>,
    /// The first failure to load, which fails the whole bundle.
    failure: Option<Error>,
}

struct Named {
    schema: Option<Json>,
    /// Its reference under `$defs`, once it is used.
    local: Option<Text>,
}

impl<'a> Bundle<'a> {
    pub fn new(source: &'a dyn Schemas, direction: Direction) -> Self {
        let excluded = match direction {
            Direction::Request => Some("readOnly"),
            Direction::Response => Some("writeOnly"),
            Direction::Either => None,
        };
        let (memo, loaded, used, failure) = Default::default();
        Self {
            source,
            direction,
            memo,
            excluded,
            annotates: false,
            inlined: 0,
            loaded,
            used,
            failure,
        }
    }

    /// Chooses whether the result keeps what feedback needs beyond the standard keywords.
    pub fn annotated(self, annotates: bool) -> Self {
        Self { annotates, ..self }
    }

    /// Where the named schemas come from.
    pub fn source(&self) -> &'a dyn Schemas {
        self.source
    }

    /// Makes the bundle fail, as a schema that cannot be loaded does.
    pub fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    /// Adapts an outermost schema. A reference is replaced by its target, so that a reader
    /// sees at once what a parameter or a body is.
    pub fn open(&mut self, schema: Option<&Json>) -> Object {
        let mut schema = as_object(schema);
        for _ in 0..MAX_HOPS {
            let Some(target) = self.target(&schema) else { break };
            inline(&mut schema, &target);
        }
        self.adapt(&mut schema, &Object::new());
        schema
    }

    /// Adds to `root` the `$defs` that the opened schemas need.
    pub fn finish(mut self, mut root: Object) -> Result<Object, Error> {
        let mut definitions = Object::new();
        while let Some((name, mut schema)) = self.used.get(definitions.len()).cloned() {
            if let Json::Object(schema) = &mut schema {
                self.adapt(schema, &Object::new());
            }
            definitions.insert(name, schema);
        }
        if !definitions.is_empty() {
            root.insert("$defs", definitions);
        }
        self.close().map(|()| root)
    }

    /// The entry of `$defs` that `reference` leads to, for a reader that needs only some of them.
    ///
    /// Such a reader ends with [`Bundle::close`]. Only an annotated bundle can still be finished.
    pub fn named(&mut self, reference: &str) -> Option<Adapted> {
        let shared = self.source.memo().filter(|_| !self.annotates);
        if let Some(known) = shared.unwrap_or(&self.memo).get(self.direction, reference) {
            return Some(known);
        }
        let name = reference::local_name(reference)?;
        let mut schema = self.load(&name).schema.clone()?;
        if let Json::Object(schema) = &mut schema {
            // What is kept for other tools must not depend on this one.
            let inlined = std::mem::take(&mut self.inlined);
            self.adapt(schema, &Object::new());
            self.inlined = inlined;
        }
        let adapted = (Text::from(&*name), schema);
        if self.failure.is_none() {
            shared.unwrap_or(&self.memo).keep(self.direction, reference, adapted.clone());
        }
        Some(adapted)
    }

    /// Reports the first failure to load a named schema.
    pub fn close(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    /// `hidden` holds the names that an enclosing schema of the same value has left out.
    fn adapt(&mut self, schema: &mut Object, hidden: &Object) {
        if !hidden.is_empty()
            && self.inlined < MAX_INLINED
            && let Some(target) = self.target(schema)
            && self.would_require(&target, hidden)
        {
            self.inlined += 1;
            inline(schema, &target);
        }
        // An MCP server checks its arguments itself, by the letter of its schema.
        let repairs = self.excluded.map(|_| self.follow_intent(schema)).unwrap_or_default();
        let dropped = wellformed::repair(schema);
        let mut hidden = hidden.clone();
        // A lone reference, the commonest schema, lists and requires nothing itself.
        let mut bases =
            if schema.contains("allOf") || schema.contains("required") { MAX_BASES } else { 0 };
        self.find_hidden(schema, &mut hidden, &mut bases);
        if !hidden.is_empty() {
            leave_out(schema, &hidden);
        }
        if schema.contains("oneOf") && self.may_overlap(schema, &hidden) {
            union::relax(schema);
        }
        let discriminator = schema.object("discriminator").cloned();
        if let Some(discriminator) = &discriminator {
            self.describe_tags(schema, discriminator);
        }

        let local = reference::target(schema).and_then(|name| self.use_named(name));
        let is_standard = |key: &str| key != "$defs" && keyword::holds(key).is_some();
        if !schema.keys().all(|key| is_standard(key)) {
            if let Some(example) = schema.get("example").filter(|_| !schema.contains("examples")) {
                schema.insert("examples", vec![example.clone()]);
            }
            schema.retain(|key, value| match &local {
                Some(local) if key == "$ref" => {
                    *value = local.clone().into();
                    true
                }
                _ => is_standard(key),
            });
        }

        let nothing = Object::new();
        keyword::edit_subschemas(schema, |keyword, below| {
            let same_value = matches!(keyword, "allOf" | "anyOf" | "oneOf" | "then" | "else");
            if let Json::Object(below) = below {
                self.adapt(below, if same_value { &hidden } else { &nothing });
            }
        });
        if self.annotates {
            let discriminator = discriminator.unwrap_or_default();
            let kept = [
                ("discriminator", discriminator),
                (LEFT_OUT, hidden),
                (DROPPED, dropped),
                (REPAIRED, repairs),
            ];
            let kept = kept.into_iter().filter(|(_, members)| !members.is_empty());
            schema.extend(kept.map(|(key, members)| (key.into(), members.into())));
        }
    }

    fn follow_intent(&mut self, schema: &mut Object) -> Repairs {
        // A lone reference is the commonest schema.
        if schema.len() == 1 && schema.contains("$ref") {
            return Repairs::new();
        }
        let mut repairs = intent::follow(schema);
        if schema.contains("allOf") {
            self.reopen_members(schema, &mut repairs);
        }
        if let Some(discriminator) = schema.object(BASE_DISCRIMINATOR).cloned()
            && let Some(property) = discriminator.string("propertyName")
            && !schema.contains("discriminator")
            && !self.branches_state_tag(schema, property)
        {
            let message = format!("told the branches apart by `{property}`, as their base does");
            repairs.insert(Repair::DiscriminatorOnBase.code(), message);
            schema.insert("discriminator", discriminator);
        }
        repairs
    }

    /// Lets each closed part of an `allOf` that was not merged take the properties of the others.
    fn reopen_members(&mut self, schema: &mut Object, repairs: &mut Repairs) {
        let mut members = schema.items("allOf").to_vec();
        if members.len() > MAX_BASES {
            return;
        }
        let open = |member: &Json| {
            let mut member = as_object(Some(member));
            if let Some(target) = self.target(&member) {
                inline(&mut member, &target);
            }
            member
        };
        let mut parts: Vec<Object> = members.iter().map(open).collect();
        parts.push(schema.clone());
        let declared = parts.iter().flat_map(keyword::properties);
        let declared: Object =
            declared.map(|(name, _)| (name.clone(), Object::new().into())).collect();
        let mut allowed = Object::new();
        for (at, mut part) in parts.into_iter().enumerate() {
            if part.get("additionalProperties") != Some(&Json::Bool(false)) {
                continue;
            }
            let (own, mut missing) =
                (Object::from_iter(keyword::properties(&part).cloned()), declared.clone());
            missing.retain(|name, _| !own.contains(name));
            if missing.is_empty() || self.inlined >= MAX_INLINED {
                continue;
            }
            self.inlined += 1;
            allowed.extend(missing.clone());
            match members.get_mut(at) {
                Some(member) => {
                    intent::allow(&mut part, missing);
                    *member = part.into();
                }
                None => intent::allow(schema, missing),
            }
        }
        if !allowed.is_empty() {
            schema.insert("allOf", members);
            intent::note_closed_all_of(repairs, allowed.keys());
        }
    }

    /// Whether the named schema `target`, adapted on its own, requires one of `hidden`.
    fn would_require(&mut self, target: &Json, hidden: &Object) -> bool {
        let Json::Object(target) = target else { return false };
        let own = self.hidden_by(target);
        let mut required = target.items("required").iter().filter_map(Json::as_str);
        required.any(|name| hidden.contains(name) && !own.contains(name))
    }

    /// Whether the branches of a `oneOf` may have been told apart by something that is left out.
    fn may_overlap(&mut self, schema: &Object, hidden: &Object) -> bool {
        let branches = schema.items("oneOf").iter().filter(|branch| !is_null(branch));
        let mut branches = branches.filter_map(Json::as_object);
        branches.clone().count() > 1
            && (schema.contains("discriminator")
                || !hidden.is_empty()
                || branches.any(|branch| {
                    let value = branch.object("items").unwrap_or(branch);
                    !self.hidden_by(value).is_empty()
                }))
    }

    /// Whether each named branch of a union gives `property` a value of its own.
    fn branches_state_tag(&mut self, schema: &Object, property: &str) -> bool {
        let states_tag = |branch: &Json| {
            let tag = branch.get("properties").and_then(|named| named.get(property)?.as_object());
            tag.is_some_and(|tag| tag.contains("const") || tag.items("enum").len() == 1)
        };
        union::named_branches(schema)
            .all(|name| self.load(name).schema.as_ref().is_none_or(states_tag))
    }

    /// Lists the values that choose a union's branches, unless the branches state them.
    fn describe_tags(&mut self, schema: &mut Object, discriminator: &Object) {
        let Some(property) = discriminator.string("propertyName") else { return };
        if self.branches_state_tag(schema, property) {
            return;
        }
        let mut tags = HashMap::default();
        for (tag, subtype) in union::subtypes(discriminator) {
            tags.entry(subtype).or_insert(tag);
        }
        let choice = |name| match tags.get(name).filter(|&&tag| tag != name) {
            Some(&tag) => format!("{} for {name}", Json::from(tag)),
            None => Json::from(name).to_string(),
        };
        let choices = union::named_branches(schema).map(choice).collect::<Vec<_>>().join(", ");
        let before = schema.string("description").unwrap_or_default();
        let description = format!("{before}\n\n`{property}` names the kind: {choices}.");
        schema.insert("description", description.trim_start());
    }

    fn hidden_by(&mut self, schema: &Object) -> Object {
        let mut hidden = Object::new();
        self.find_hidden(schema, &mut hidden, &mut { MAX_BASES });
        hidden
    }

    /// Collects the excluded properties of `schema` and of up to `bases` schemas that it extends.
    fn find_hidden(&mut self, schema: &Object, hidden: &mut Object, bases: &mut usize) {
        for (name, property) in keyword::properties(schema) {
            if self.is_excluded(property, MAX_HOPS) {
                hidden.insert(name.clone(), true);
            }
        }
        for base in schema.items("allOf").iter().chain(&self.target(schema)) {
            let Some(left) = bases.checked_sub(1) else { return };
            *bases = left;
            if let Json::Object(base) = base {
                self.find_hidden(base, hidden, bases);
            }
        }
    }

    fn is_excluded(&mut self, property: &Json, hops: usize) -> bool {
        let (Json::Object(property), Some(excluded)) = (property, self.excluded) else {
            return false;
        };
        if let Some(flag) = property.get(excluded).and_then(Json::as_bool) {
            return flag;
        }
        let inner = match (property.items("oneOf"), property.items("anyOf")) {
            ([value, null] | [null, value], _) | (_, [value, null] | [null, value])
                if is_null(null) =>
            {
                Some(value.clone())
            }
            _ => self.target(property),
        };
        // Only the outermost `allOf` is searched, so the work stays linear.
        let members = if hops == MAX_HOPS { property.items("allOf") } else { &[] };
        hops > 0 && inner.iter().chain(members).any(|inner| self.is_excluded(inner, hops - 1))
    }

    fn target(&mut self, schema: &Object) -> Option<Json> {
        self.load(reference::target(schema)?).schema.clone()
    }

    /// The reference to `name` under `$defs`, unless there is no such schema.
    fn use_named(&mut self, name: &str) -> Option<Text> {
        let named = self.load(name);
        if named.local.is_some() {
            return named.local.clone();
        }
        let schema = named.schema.clone()?;
        let local = named.local.insert(reference::local(name)).clone();
        self.used.push((name.into(), schema));
        Some(local)
    }

    fn load(&mut self, name: &str) -> &mut Named {
        self.loaded.entry(name.into()).or_insert_with(|| {
            let mut schema = self.source.get(name).unwrap_or_else(|error| {
                self.failure.get_or_insert(error);
                None
            });
            if let Some(Json::Object(schema)) = &mut schema {
                union::drop_inherited_union(schema, name);
            }
            Named { schema, local: None }
        })
    }
}

/// Replaces a reference by its target, which is what the reader asked to see.
pub(crate) fn opened(schema: Json, source: &mut Bundle) -> Object {
    let mut schema = as_object(Some(&schema));
    if let Some((_, Json::Object(mut target))) =
        schema.string("$ref").and_then(|to| source.named(to))
    {
        schema.remove("$ref");
        target.extend(schema);
        return target;
    }
    schema
}

/// Replaces a reference by its target. The annotations beside it stay.
fn inline(schema: &mut Object, target: &Json) {
    let outer = std::mem::replace(schema, as_object(Some(target)));
    schema.extend(outer.into_iter().filter(|(key, _)| key != "$ref"));
}

fn is_null(branch: &Json) -> bool {
    branch.get("type").and_then(Json::as_str) == Some("null")
}

fn leave_out(schema: &mut Object, hidden: &Object) {
    if let Some(properties) = schema.object_mut("properties") {
        properties.retain(|name, _| !hidden.contains(name));
    }
    let travels = |name: &Json| name.as_str().is_none_or(|name| !hidden.contains(name));
    let dependent = schema.object_mut("dependentRequired").into_iter().flat_map(Object::iter_mut);
    dependent.filter_map(|(_, names)| names.as_array_mut()).for_each(|names| names.retain(travels));
    if let Some(required) = schema.get_mut("required").and_then(Json::as_array_mut) {
        required.retain(travels);
        if required.is_empty() {
            schema.remove("required");
        }
    }
}
