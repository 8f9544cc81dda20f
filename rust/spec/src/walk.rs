//! The one walk over a document, which copies only what a visitor changes.
//!
//! The source is never written to, so references can be resolved against it from
//! any thread. Recursion is bounded by the parser's limit on nesting.

use rayon::prelude::*;

use crate::grammar::{Holds, Kind};
use crate::json::{Json, Object, Text, prefetch_children};
use crate::pointer;

/// Objects with more members than this are visited in parallel, this many to a task.
const MIN_TASK_SIZE: usize = 128;

/// Where a node stands. It lives on the stack, and becomes a string only when a note needs it.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Pointer(&'a str),
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    pub fn pointer(&self) -> String {
        self.spell(0)
    }

    /// The pointer as a [`Text`], whose `From` would copy byte by byte.
    pub fn text(&self) -> Text {
        let pointer = self.pointer();
        let mut text = Text::with_capacity(pointer.len());
        text.push_str(&pointer);
        text
    }

    /// The pointer, with room for `more` bytes.
    fn spell(&self, more: usize) -> String {
        let (parent, step) = match *self {
            Path::Pointer(pointer) => return String::with_capacity(pointer.len() + more) + pointer,
            Path::Key(parent, key) => (parent, key),
            Path::Index(parent, index) => (parent, &*index.to_string()),
        };
        let escapes = step.bytes().filter(|byte| matches!(byte, b'~' | b'/')).count();
        let mut pointer = parent.spell(more + 1 + step.len() + escapes);
        pointer::push(&mut pointer, step);
        pointer
    }
}

/// What becomes of a visited node.
pub(crate) enum Edit {
    Keep,
    Replace(Json),
    Remove,
}

impl Edit {
    /// The edit that turns `before` into `after`, which began as its clone.
    pub fn between(before: &Object, after: Object) -> Self {
        match std::ptr::eq(before.as_slice(), after.as_slice()) {
            true => Edit::Keep,
            false => Edit::Replace(after.into()),
        }
    }

    pub fn apply(self, node: &Json) -> Option<Json> {
        match self {
            Edit::Keep => Some(node.clone()),
            Edit::Replace(value) => Some(value),
            Edit::Remove => None,
        }
    }
}

impl<T: Into<Json>> From<Option<T>> for Edit {
    fn from(replacement: Option<T>) -> Self {
        replacement.map_or(Edit::Keep, |value| Edit::Replace(value.into()))
    }
}

pub(crate) trait Visitor: Sized + Send + Sync {
    /// Looks at one object. It is for the visitor to call [`children`] to go deeper.
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit;

    /// A visitor for another thread, which has found nothing yet.
    fn fork(&self) -> Self;

    /// Takes over what a fork found. Forks are joined in document order.
    fn join(&mut self, fork: Self);
}

/// Visits `value` if it is an object. Anything else is a boolean schema or a fault, and stays.
#[inline]
pub(crate) fn node(visitor: &mut impl Visitor, kind: Kind, value: &Json, at: &Path) -> Edit {
    match value {
        Json::Object(object) => visitor.visit(kind, object, at),
        _ => Edit::Keep,
    }
}

/// Visits the objects that `parent` holds, and returns an edited copy if any of them changed.
pub(crate) fn children<V: Visitor>(
    visitor: &mut V,
    kind: Kind,
    parent: &Object,
    at: &Path,
) -> Option<Object> {
    members(visitor, parent, at, |visitor, key, value, at| match (kind.field(key), value) {
        (Some(Holds::One(kind) | Holds::OneOrList(kind)), Json::Object(child)) => {
            visitor.visit(kind, child, at)
        }
        (Some(Holds::List(kind) | Holds::OneOrList(kind)), Json::Array(list)) => {
            items(visitor, kind, list, at).into()
        }
        (Some(Holds::Map(kind)), Json::Object(map)) => {
            members(visitor, map, at, |visitor, _, value, at| node(visitor, kind, value, at)).into()
        }
        _ => Edit::Keep,
    })
}

fn items(visitor: &mut impl Visitor, kind: Kind, list: &[Json], at: &Path) -> Option<Vec<Json>> {
    prefetch_children(list);
    let mut edited: Option<Vec<Json>> = None;
    for (index, item) in list.iter().enumerate() {
        let edit = node(visitor, kind, item, &Path::Index(at, index));
        if edited.is_some() || !matches!(edit, Edit::Keep) {
            let edited = edited.get_or_insert_with(|| {
                let mut edited = Vec::with_capacity(list.len());
                edited.extend_from_slice(&list[..index]);
                edited
            });
            edited.extend(edit.apply(item));
        }
    }
    edited
}

fn members<V: Visitor>(
    visitor: &mut V,
    object: &Object,
    at: &Path,
    edit: impl Fn(&mut V, &str, &Json, &Path) -> Edit + Sync,
) -> Option<Object> {
    let run = |visitor: &mut V, members: &[(Text, Json)], apply: &mut dyn FnMut(usize, Edit)| {
        prefetch_children(members);
        for (index, (key, value)) in members.iter().enumerate() {
            if matches!(value, Json::Object(_) | Json::Array(_)) {
                match edit(visitor, key, value, &Path::Key(at, key)) {
                    Edit::Keep => {}
                    edit => apply(index, edit),
                }
            }
        }
    };
    let mut edits = Vec::new();
    if object.len() <= MIN_TASK_SIZE {
        run(visitor, object.as_slice(), &mut |index, edit| edits.push((index, edit)));
    } else {
        let task = |(number, members): (usize, &[(Text, Json)])| {
            let (mut fork, mut edits, first) = (visitor.fork(), Vec::new(), number * MIN_TASK_SIZE);
            run(&mut fork, members, &mut |index, edit| edits.push((first + index, edit)));
            (fork, edits)
        };
        let tasks = object.as_slice().par_chunks(MIN_TASK_SIZE).enumerate().map(task);
        for (fork, more) in tasks.collect::<Vec<_>>() {
            visitor.join(fork);
            edits.extend(more);
        }
    }
    (!edits.is_empty()).then(|| edited(object, edits))
}

/// A copy of `object` with `edits`, which are by position and in order.
fn edited(object: &Object, edits: Vec<(usize, Edit)>) -> Object {
    let mut edits = edits.into_iter().peekable();
    object.filter_map(|at, value| match edits.next_if(|(index, _)| *index == at) {
        Some((_, edit)) => edit.apply(value),
        None => Some(value.clone()),
    })
}
