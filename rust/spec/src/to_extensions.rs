//! Moves the fields that the target version lacks into `x-` extensions, using the grammar.

use crate::Version;
use crate::grammar::{Kind, Shape};
use crate::json::{Json, Object, Text};
use crate::walk::Path;

/// A change of version.
#[derive(Clone, Copy)]
pub(crate) struct ToExtensions {
    pub from: Version,
    pub to: Version,
    /// What goes before the name of a field to make it an extension.
    pub prefix: &'static str,
}

impl ToExtensions {
    /// Moves fields of `object`, and of those objects in it that the walker does not enter.
    pub fn run(
        self,
        kind: Kind,
        object: &mut Object,
        at: &Path,
        on_move: &mut dyn FnMut(&str, &Path),
    ) {
        let before = object.clone();
        for (key, value) in &before {
            let shape = |version| {
                kind.meaning(&before, key, version).map(|field| field.shape).filter(|shape| {
                    !matches!(shape, Shape::Choice(all) if value.as_str().is_some_and(|it| !all.contains(&it)))
                })
            };
            match shape(self.to) {
                Some(shape) if is_unwalked(&shape) => {
                    if let Some(value) = object.get_mut(key) {
                        self.below(&shape, value, &Path::Key(at, key), on_move);
                    }
                }
                None if shape(self.from).is_some() => {
                    self.field(object, key);
                    on_move(key, at);
                }
                _ => {}
            }
        }
    }

    /// Moves one field into an extension, and returns whether it was there.
    pub fn field(self, object: &mut Object, key: &str) -> bool {
        let is_there = object.contains(key);
        if is_there {
            object.rename(key, &Text::from([self.prefix, key].concat()));
        }
        is_there
    }

    fn below(
        self,
        shape: &Shape,
        value: &mut Json,
        at: &Path,
        on_move: &mut dyn FnMut(&str, &Path),
    ) {
        match (*shape, value) {
            (Shape::One(kind), Json::Object(object)) => self.run(kind, object, at, on_move),
            (Shape::List(inner) | Shape::Set(inner), Json::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.below(inner, item, &Path::Index(at, index), on_move);
                }
            }
            _ => {}
        }
    }
}

fn is_unwalked(shape: &Shape) -> bool {
    match *shape {
        Shape::One(kind) => !kind.is_walked(),
        Shape::List(inner) | Shape::Set(inner) => is_unwalked(inner),
        _ => false,
    }
}
