//! The tree of what a rendered schema shows, and the steps by which it grows.

use foldhash::HashMap;
use toolvane_spec::json::{Json, Object, Text};
use toolvane_spec::{object, pointer};

use super::fields::{self, Field};
use super::shape::{Kind, Shape};
use super::{Place, keys};
use crate::dialect::rules::{Enums, Grammar, Objects};
use crate::dialect::usage::literal_length;
use crate::schema::Bundle;

/// Up to this many values or scalar branches are no larger than a note that they are folded.
const FEW: usize = 6;

pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

#[derive(Clone)]
pub(super) struct Plan {
    pub grammar: Grammar,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub grouped: bool,
    prefix: String,
    /// The nodes that have been opened for each named schema.
    owners: HashMap<Text, Vec<Id>>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub shape: Shape,
    pub slot: Slot,
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    pub progress: Progress,
    /// What it was read from, by which a cycle through unnamed shapes is recognised.
    schema: Json,
    /// How many objects and arrays enclose it.
    level: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub state: State,
    pub detail: Detail,
    /// The first optional field that a record does not list, if it stops short.
    pub stop: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Folded,
    Open,
    /// A reference to a node that shows the same named schema.
    Link(Id),
    /// The same as an ancestor, where that cannot be said by a reference.
    Recurs(Id),
}

/// How much description a node gets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Detail {
    Bare,
    Terse,
    Brief,
    Full,
    Examples,
}

/// A node's place in its parent.
#[derive(Clone)]
pub(super) enum Slot {
    Root,
    Field {
        name: Text,
        key: Text,
        required: bool,
    },
    /// The unlisted properties of a record, as one more property.
    Others,
    /// The values of a map.
    Value,
    Item,
    Branch(usize),
}

/// How a node's value is encoded for the model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// With the structure that its children show.
    Shown,
    /// As it is, undescribed.
    Free,
    /// As JSON text.
    Text,
    /// As a list of objects with a `key` and a `value`.
    Entries,
}

impl Plan {
    pub fn new(root: &Object, source: &mut Bundle, grammar: Grammar, place: Place) -> Plan {
        let schema = Json::from(root.clone());
        let mut shape = Shape::read(&schema, source);
        // A tool that lists no arguments takes none, unless it says otherwise.
        if grammar.plain && is_free(&shape) && fields::others(&shape.keywords).is_none() {
            shape.keywords.insert("additionalProperties", false);
        }
        let progress = Progress { state: State::Folded, detail: Detail::Bare, stop: None };
        let (slot, children) = (Slot::Root, Vec::new());
        let root = Node { shape, slot, parent: None, children, progress, schema, level: 0 };
        let (prefix, owners) = (place.pointer.to_owned(), HashMap::default());
        Plan { grammar, nodes: vec![root], grouped: place.grouped, prefix, owners }
    }

    /// Shows one more level below `id`, if the grammar allows. With `all` unset, a record lists
    /// only its required fields.
    pub fn open(&mut self, id: Id, all: bool, detail: Detail, source: &mut Bundle) {
        let state = self.repetition(id).unwrap_or(State::Open);
        if state == State::Open && !self.can_open(id) {
            return;
        }
        self.nodes[id].progress.state = state;
        if state != State::Open {
            return;
        }
        if let Some(name) = self.shareable(id).cloned() {
            self.owners.entry(name).or_default().push(id);
        }
        let shape = &self.nodes[id].shape;
        match &shape.kind {
            Kind::List => self.add(id, Slot::Item, fields::item(&shape.keywords), detail, source),
            Kind::Record if !is_free(shape) => {
                let mut fields = self.fields(id);
                if all || fields.iter().all(|(field, _)| field.required) {
                    self.complete(id, &fields, detail, source);
                } else {
                    fields.retain(|(field, _)| field.required);
                    self.nodes[id].progress.stop = Some(0);
                    self.list(id, &fields, detail, source);
                }
            }
            Kind::Union(branches) => {
                let flagged = shape.nullable && self.grammar.nullable_flag;
                for (at, mut branch) in branches.clone().into_iter().enumerate() {
                    // The flag needs a type beside it, which a union does not have.
                    branch.nullable = flagged && at == 0;
                    self.push(id, Slot::Branch(at), Json::Null, branch, detail, source);
                }
            }
            _ => {}
        }
    }

    /// A record's fields with their keys.
    pub fn fields(&self, id: Id) -> Vec<(Field, Text)> {
        let fields = fields::fields(&self.nodes[id].shape.keywords);
        let keys = keys::assign(self.grammar.keys, fields.iter().map(|field| &field.name));
        fields.into_iter().zip(keys).collect()
    }

    pub fn list(&mut self, id: Id, fields: &[(Field, Text)], detail: Detail, source: &mut Bundle) {
        for (Field { name, schema, required }, key) in fields.iter().cloned() {
            self.add(id, Slot::Field { name, key, required }, schema, detail, source);
        }
    }

    /// Lists a record's last fields, and what it says of unlisted ones.
    pub fn complete(
        &mut self,
        id: Id,
        last: &[(Field, Text)],
        detail: Detail,
        source: &mut Bundle,
    ) {
        self.nodes[id].progress.stop = None;
        self.list(id, last, detail, source);
        let Some(schema) = fields::others(&self.nodes[id].shape.keywords) else { return };
        if self.grammar.objects == Objects::Open || is_map(&self.nodes[id].shape) {
            self.add(id, Slot::Value, schema, detail, source);
        } else {
            let map = object! { "type" => "object", "additionalProperties" => schema };
            self.add(id, Slot::Others, map.into(), detail, source);
        }
    }

    fn add(&mut self, parent: Id, slot: Slot, schema: Json, detail: Detail, source: &mut Bundle) {
        let shape = Shape::read(&schema, source);
        let is_forbidden = matches!(shape.kind, Kind::Nothing) && !shape.nullable;
        if !(is_forbidden && matches!(slot, Slot::Field { required: false, .. })) {
            self.push(parent, slot, schema, shape, detail, source);
        }
    }

    fn push(
        &mut self,
        to: Id,
        slot: Slot,
        schema: Json,
        shape: Shape,
        detail: Detail,
        source: &mut Bundle,
    ) {
        let id = self.nodes.len();
        let level = self.nodes[to].level + self.height(to);
        let is_too_small_to_fold = is_too_small_to_fold(&shape);
        let progress = Progress { state: State::Folded, detail, stop: None };
        let (parent, children) = (Some(to), Vec::new());
        self.nodes.push(Node { shape, slot, parent, children, progress, schema, level });
        self.nodes[to].children.push(id);
        if is_too_small_to_fold {
            self.open(id, true, detail, source);
        }
    }

    /// The levels that an open node puts around its children, counting a box that it may need.
    fn height(&self, id: Id) -> usize {
        let Node { shape, slot, .. } = &self.nodes[id];
        let boxed = usize::from(matches!(slot, Slot::Branch(_) | Slot::Root));
        match shape.kind {
            Kind::Record if is_free(shape) => 0,
            Kind::Record if self.grammar.objects != Objects::Open && is_map(shape) => 2 + boxed,
            Kind::Record => 1,
            Kind::List => 1 + usize::from(id == ROOT),
            _ => usize::from(id == ROOT),
        }
    }

    fn can_open(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        let is_container = |shape: &Shape| matches!(shape.kind, Kind::List | Kind::Record);
        // A branch that stays folded still needs a level for its box.
        let boxes = matches!(&node.shape.kind, Kind::Union(all) if all.iter().any(is_container));
        node.level + self.height(id) + usize::from(boxes) <= self.grammar.levels
            && enum_fits(&node.shape, &self.grammar)
    }

    /// The name by which other nodes may refer to this one.
    fn shareable(&self, id: Id) -> Option<&Text> {
        let shape = &self.nodes[id].shape;
        shape
            .name
            .as_ref()
            .filter(|_| id != ROOT && self.grammar.references && !is_too_small_to_fold(shape))
    }

    pub fn is_repetition(&self, id: Id) -> bool {
        self.repetition(id).is_some()
    }

    /// How `id` is shown if it only repeats another node.
    fn repetition(&self, id: Id) -> Option<State> {
        let node = &self.nodes[id];
        if matches!(node.shape.kind, Kind::Any | Kind::Nothing | Kind::Scalar(_))
            && is_too_small_to_fold(&node.shape)
        {
            return None;
        }
        let mut ancestors = std::iter::successors(node.parent, |&up| self.nodes[up].parent);
        let Some(name) = self.shareable(id) else {
            let is_same = |&up: &Id| match (&node.shape.name, &self.nodes[up]) {
                (Some(name), above) => above.shape.name.as_ref() == Some(name),
                (None, above) => node.schema != Json::Null && node.schema == above.schema,
            };
            return ancestors.find(is_same).map(State::Recurs);
        };
        // Linking to a shallower node would carry its subtree past a tight limit on levels.
        let is_tight = self.grammar.all_required;
        let is_usable = |&owner: &Id| {
            let Node { progress, level, .. } = &self.nodes[owner];
            progress.state == State::Open
                && (!is_tight || node.level <= *level || ancestors.clone().any(|up| up == owner))
        };
        self.owners.get(name)?.iter().copied().find(is_usable).map(State::Link)
    }

    /// The node that shows what `id` holds.
    pub fn owner(&self, id: Id) -> Id {
        match self.nodes[id].progress.state {
            State::Link(owner) => owner,
            _ => id,
        }
    }

    pub fn form(&self, id: Id) -> Form {
        let Node { shape, progress, .. } = &self.nodes[self.owner(id)];
        let undescribed = if self.grammar.has_free_form() { Form::Free } else { Form::Text };
        match shape.kind {
            Kind::Scalar(_) => Form::Shown,
            Kind::Nothing if shape.nullable && !self.grammar.nullable_flag => Form::Shown,
            Kind::Any | Kind::Nothing => undescribed,
            _ if progress.state != State::Open || is_free(shape) => undescribed,
            Kind::Record if self.grammar.objects != Objects::Open && is_map(shape) => Form::Entries,
            Kind::Record if self.is_refused_as_empty(id) => undescribed,
            _ => Form::Shown,
        }
    }

    /// Whether `id` is an open record without properties, where the grammar needs one. The
    /// envelope leaves such a root out, unless it is in a box.
    pub fn is_refused_as_empty(&self, id: Id) -> bool {
        let Node { shape, progress, children, .. } = &self.nodes[id];
        self.grammar.needs_properties
            && matches!(shape.kind, Kind::Record)
            && progress.state == State::Open
            && progress.stop.is_none()
            && children.is_empty()
            && !is_free(shape)
            && (id != ROOT || shape.nullable)
    }

    /// The key of the wrapper object (the "box") around `id`, if it needs one: the root must be an
    /// object, and in a union, JSON text could be taken for a string and entries for a list.
    pub fn box_key(&self, id: Id) -> Option<&'static str> {
        let node = &self.nodes[id];
        match (&node.slot, self.form(id)) {
            (Slot::Root, Form::Shown | Form::Free) if matches!(node.shape.kind, Kind::Record) => {
                (self.grammar.plain && node.shape.nullable).then_some("value")
            }
            (Slot::Root, _) => self.grammar.plain.then_some("value"),
            (Slot::Branch(_), Form::Text) => Some("_json"),
            (Slot::Branch(_), Form::Entries) => Some("_entries"),
            _ => None,
        }
    }

    /// The key that holds a record's unlisted properties, where they cannot stand among the rest.
    pub fn others_key(&self, id: Id) -> Text {
        let listed = self.nodes[id].shape.keywords.object("properties");
        keys::unused("_more", 2, |key| listed.is_some_and(|listed| listed.contains(key)))
    }

    /// Whether null means that `id` is left out.
    pub fn null_omits(&self, id: Id) -> bool {
        self.grammar.all_required && self.is_optional(id)
    }

    pub fn is_optional(&self, id: Id) -> bool {
        matches!(self.nodes[id].slot, Slot::Field { required: false, .. } | Slot::Others)
    }

    /// The pointer by which `id` can be unfolded.
    pub fn pointer(&self, id: Id) -> String {
        let node = &self.nodes[id];
        let mut path = node.parent.map_or_else(|| self.prefix.clone(), |up| self.pointer(up));
        match &node.slot {
            Slot::Root | Slot::Others => {}
            Slot::Field { name, .. } => pointer::push(&mut path, name),
            Slot::Value | Slot::Item => path.push_str("/*"),
            Slot::Branch(at) => pointer::push(&mut path, &format!("({at})")),
        }
        path
    }

    /// The pointer to the optional fields that a record leaves unlisted.
    pub fn pointer_to_rest(&self, id: Id) -> Option<String> {
        self.nodes[id].progress.stop.map(|stop| format!("{}/({stop}..)", self.pointer(id)))
    }

    pub fn folded(&self) -> Vec<String> {
        let pointers = self.nodes.iter().enumerate().filter_map(|(id, node)| {
            (node.progress.state == State::Folded)
                .then(|| self.pointer(id))
                .or(self.pointer_to_rest(id))
        });
        pointers.collect()
    }
}

fn lists_nothing(shape: &Shape) -> bool {
    matches!(shape.kind, Kind::Record)
        && shape.keywords.object("properties").is_none_or(Object::is_empty)
        && fields::fields(&shape.keywords).is_empty()
}

/// An object of which nothing more is known.
fn is_free(shape: &Shape) -> bool {
    lists_nothing(shape)
        && !fields::is_closed(&shape.keywords)
        && fields::others(&shape.keywords).is_none_or(|values| fields::says_nothing(&values))
}

fn is_map(shape: &Shape) -> bool {
    lists_nothing(shape) && fields::others(&shape.keywords).is_some()
}

/// Whether folding it would save next to nothing. A list folds its items instead.
fn is_too_small_to_fold(shape: &Shape) -> bool {
    match &shape.kind {
        Kind::Any | Kind::Nothing | Kind::List => true,
        Kind::Scalar(_) => shape.keywords.items("enum").len() <= FEW,
        Kind::Record => is_free(shape),
        Kind::Union(all) => {
            all.len() <= FEW
                && all
                    .iter()
                    .all(|it| matches!(it.kind, Kind::Scalar(_)) && is_too_small_to_fold(it))
        }
    }
}

/// Whether a shape's list of values is within what the grammar allows for one list.
fn enum_fits(shape: &Shape, grammar: &Grammar) -> bool {
    let values = shape.keywords.items("enum");
    grammar.enums != Enums::Tokens
        || values.len() <= 250
        || values.iter().map(literal_length).sum::<usize>() <= 15_000
}
