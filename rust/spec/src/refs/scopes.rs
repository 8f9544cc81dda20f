//! Rewrites references that depend on their scope as JSON Pointers from the document's root.
//!
//! That covers `$id`, anchors, `$recursiveRef` and `$dynamicRef`, and schemas that were pasted
//! in with references to their own `$defs`. Nothing moves, so all other pointers stay true.

use fluent_uri::{Iri, IriRef};
use foldhash::HashMap;

use super::locate::locate;
use super::resolve::{is_anchor, split};
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::walk::{self, Edit, Path, Visitor};
use crate::{Code, Note, keyword};

/// Stands in for the document's own address, which relative identifiers need as a base.
const DOCUMENT: &str = "file:///document";

pub(crate) fn flatten(root: &Object, notes: &mut Vec<Note>) -> Option<Object> {
    let document = Json::from(root.clone());
    let kind = crate::Version::of(&document).map_or(Kind::Document, Kind::root);
    // A reference may precede its anchor, so a first walk serves only to learn the addresses.
    let walk = |addresses: &HashMap<String, Vec<String>>| {
        let scope = Scope { base: DOCUMENT.to_owned(), outer: Vec::new(), root: None };
        let (declared, notes) = Default::default();
        let mut visitor = Flattener { document: &document, addresses, scope, declared, notes };
        let edited = walk::children(&mut visitor, kind, root, &Path::Pointer(""));
        (edited, visitor.declared, visitor.notes)
    };
    let mut addresses = HashMap::from_iter([(DOCUMENT.to_owned(), vec![String::new()])]);
    for (address, at) in walk(&addresses).1 {
        addresses.entry(address).or_default().push(at);
    }
    let (edited, _, found) = walk(&addresses);
    notes.extend(found);
    edited
}

#[derive(Clone)]
struct Scope {
    /// The address against which references resolve.
    base: String,
    /// The addresses of the document and of the outermost resource around that one. Whatever is
    /// checked has passed through these, while a reference may leap over those in between.
    outer: Vec<String>,
    /// A reference to the nearest schema that is a resource, else to the outermost one.
    root: Option<String>,
}

struct Flattener<'a> {
    document: &'a Json,
    /// The places that declare each address, as pointers escaped for use in a reference.
    addresses: &'a HashMap<String, Vec<String>>,
    scope: Scope,
    declared: Vec<(String, String)>,
    notes: Vec<Note>,
}

impl Flattener<'_> {
    /// Records what `schema` declares. If it opens a scope, returns the one to go back to.
    fn enter(&mut self, schema: &Object, at: &Path) -> Option<Scope> {
        let here = || at.pointer().replace('%', "%25");
        let (id, fragment) = split(schema.string("$id").unwrap_or_default());
        let opens = self.scope.root.is_none() || !id.is_empty() || schema.flag("$recursiveAnchor");
        let outer = opens.then(|| self.scope.clone());
        if opens {
            self.scope.root = Some(format!("#{}", here()));
        }
        if !id.is_empty() {
            if self.scope.outer.len() < 2 {
                self.scope.outer.push(self.scope.base.clone());
            }
            self.scope.base = self.absolute(id);
            self.declared.push((self.scope.base.clone(), here()));
        }
        let dynamic = schema.string("$dynamicAnchor");
        for anchor in [schema.string("$anchor"), dynamic, Some(fragment)].into_iter().flatten() {
            if is_anchor(anchor) {
                self.declared.push((format!("{}#{anchor}", self.scope.base), here()));
            }
        }
        // Dynamic anchors compete across resources, so they are also listed without a base.
        if let Some(anchor) = dynamic.or(schema.flag("$recursiveAnchor").then_some("")) {
            self.declared.push((format!("#{anchor}"), here()));
        }
        outer
    }

    fn absolute(&self, address: &str) -> String {
        let joined = || {
            let base = Iri::parse(self.scope.base.as_str()).ok()?;
            Some(IriRef::parse(address).ok()?.resolve_against(&base).ok()?.into_string())
        };
        match address {
            "" => self.scope.base.clone(),
            _ => joined().unwrap_or_else(|| address.to_owned()),
        }
    }

    fn resolve(&mut self, reference: &str, at: &Path) -> Option<String> {
        let (address, fragment) = split(reference);
        let resource = self.absolute(address);
        let declared = |address: &str| self.addresses.get(address)?.first();
        if is_anchor(fragment) {
            return declared(&format!("{resource}#{fragment}")).map(|at| format!("#{at}"));
        }
        let exists = |candidate: &String| locate(self.document, Kind::Schema, candidate).is_some();
        let standard = declared(&resource).map(|at| format!("#{at}{fragment}")).filter(exists);
        if standard.is_some() || !address.is_empty() {
            return standard;
        }
        // Pointers into the document are common even below an `$id`, and are left alone.
        let rebased = format!("{}{fragment}", self.scope.root.as_ref()?);
        (!exists(&reference.to_owned()) && exists(&rebased)).then(|| {
            self.notes.push(Note::new(Code::RefRebased, at.pointer(), reference));
            rebased
        })
    }

    /// What overrides the dynamic anchor at `nearest`, for a value that is checked from outside in.
    fn outermost(&self, anchor: &str, nearest: Option<&str>) -> Option<String> {
        let (competitors, nearest) =
            (self.addresses.get(&format!("#{anchor}"))?, nearest?.strip_prefix('#')?);
        competitors.iter().find(|competitor| *competitor == nearest)?;
        let declared = self
            .scope
            .outer
            .iter()
            .filter_map(|base| self.addresses.get(&format!("{base}#{anchor}")));
        declared.flatten().find(|at| competitors.contains(at)).map(|at| format!("#{at}"))
    }

    fn rewrite(&mut self, schema: &mut Object, at: &Path) {
        if let Some(written) = schema.string("$ref")
            && let Some(plain) = self.resolve(written, at).filter(|plain| plain != written)
        {
            schema.insert("$ref", plain);
        }
        for dynamic in ["$recursiveRef", "$dynamicRef"] {
            let Some(Json::String(written)) = schema.remove(dynamic) else { continue };
            let plain = match &*written {
                "#" => self.scope.root.clone(),
                _ => self.resolve(&written, at),
            };
            let competitors = self.addresses.get(&format!("#{}", split(&written).1));
            if competitors.is_some_and(|competitors| competitors.len() > 1) {
                self.notes.push(Note::new(Code::DynamicRefFixed, at.pointer(), &written));
            }
            let outermost = self.outermost(split(&written).1, plain.as_deref());
            let plain = outermost.or(plain).map_or(written, Into::into);
            match schema.contains("$ref") {
                true => keyword::demand(schema, crate::object! { "$ref" => plain }),
                false => _ = schema.insert("$ref", plain),
            }
        }
    }
}

impl Visitor for Flattener<'_> {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        if kind != Kind::Schema {
            return walk::children(self, kind, node, at).into();
        }
        let outer = self.enter(node, at);
        let mut schema = walk::children(self, kind, node, at).unwrap_or_else(|| node.clone());
        self.rewrite(&mut schema, at);
        if let Some(outer) = outer {
            self.scope = outer;
        }
        Edit::between(node, schema)
    }

    fn fork(&self) -> Self {
        Self { scope: self.scope.clone(), declared: Vec::new(), notes: Vec::new(), ..*self }
    }

    fn join(&mut self, fork: Self) {
        self.declared.extend(fork.declared);
        self.notes.extend(fork.notes);
    }
}
