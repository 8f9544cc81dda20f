//! Where the operations and the schemas of a document of any version are, in document order.

use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::walk::{self, Edit, Path, Visitor};
use crate::{Error, Version};

/// Where an operation is.
pub struct Operation {
    /// A JSON Pointer to it.
    pub pointer: String,
    /// Its key, in lower case.
    pub method: String,
    /// The key of its path item: a path, a webhook's name or a callback's expression.
    pub path: String,
    /// Whether it is in `paths` itself, and not a webhook, a callback or a component.
    pub is_served: bool,
}

/// Every operation that is written in `document`. References are not followed.
pub fn operations(document: &Json) -> Result<Vec<Operation>, Error> {
    Ok(search(document, Kind::Operation)?.operations)
}

/// A JSON Pointer to every schema that is an object, each before those within it.
pub fn schemas(document: &Json) -> Result<Vec<String>, Error> {
    Ok(search(document, Kind::Schema)?.schemas)
}

fn search(document: &Json, wanted: Kind) -> Result<Search, Error> {
    let (operations, schemas, path) = Default::default();
    let mut search = Search { wanted, operations, schemas, path, is_served: false };
    walk::node(&mut search, Kind::root(Version::of(document)?), document, &Path::Pointer(""));
    Ok(search)
}

struct Search {
    wanted: Kind,
    operations: Vec<Operation>,
    schemas: Vec<String>,
    /// The key of the path item that is being visited.
    path: String,
    is_served: bool,
}

impl Visitor for Search {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        match (kind, *at) {
            (Kind::Schema, _) if self.wanted != kind => return Edit::Keep,
            (Kind::Schema, _) => self.schemas.push(at.pointer()),
            (Kind::Operation, Path::Key(_, method)) if self.wanted == kind => {
                self.operations.push(Operation {
                    pointer: at.pointer(),
                    method: if method == crate::ANY_METHOD { "any" } else { method }.to_lowercase(),
                    path: self.path.clone(),
                    is_served: self.is_served,
                });
            }
            (Kind::PathItem, Path::Key(parent, path)) => {
                let is_served =
                    matches!(parent, Path::Key(Path::Pointer(_), "paths" | crate::MORE_PATHS));
                let mut within = Self { path: path.into(), is_served, ..self.fork() };
                walk::children(&mut within, kind, node, at);
                self.join(within);
                return Edit::Keep;
            }
            _ => {}
        }
        walk::children(self, kind, node, at);
        Edit::Keep
    }

    fn fork(&self) -> Self {
        Self { operations: Vec::new(), schemas: Vec::new(), path: self.path.clone(), ..*self }
    }

    fn join(&mut self, fork: Self) {
        self.operations.extend(fork.operations);
        self.schemas.extend(fork.schemas);
    }
}
