//! Which passes each kind of object gets, and in what order. Children always come first.

use super::context::{Context, Findings, Site};
use super::{bounds, discriminator, merge, nullable, parameters, reference, tuples, types, unions};
use crate::Code;
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::walk::{self, Edit, Path, Visitor};

pub(super) struct Emender<'a> {
    context: &'a Context,
    pub findings: Findings,
}

impl<'a> Emender<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, findings: Findings::default() }
    }

    fn site<'s>(&'s mut self, at: &'s Path) -> Site<'s> {
        Site { context: self.context, findings: &mut self.findings, at }
    }

    fn schema(&mut self, source: &Object, at: &Path) -> Edit {
        let needs = Needs::of(source);
        if !needs.any() {
            return walk::children(self, Kind::Schema, source, at).into();
        }
        let mut schema = source.clone();
        if needs.unscoping {
            reference::unscope(&mut schema, &mut self.site(at));
        }
        if needs.reference {
            reference::point_at_component(&mut schema, &mut self.site(at));
        }
        if let Some(edited) = walk::children(self, Kind::Schema, &schema, at) {
            schema = edited;
        }

        let site = &mut self.site(at);
        if needs.reference {
            reference::isolate(&mut schema);
        }
        if needs.modernising {
            bounds::emend(&mut schema, site);
            tuples::emend(&mut schema);
            types::tidy(&mut schema, site);
            discriminator::keep_implicit_names(&mut schema, source, site);
        }
        let nullable = needs.nullable && nullable::take(&mut schema, site);
        if needs.union {
            unions::emend(&mut schema, site);
        }
        let mut kept = merge::emend(&mut schema, site);
        // Splitting a type array moves keywords, which can both cause a conflict and end one.
        if needs.modernising && types::split(&mut schema, site.context) {
            kept = merge::emend(&mut schema, site);
        }
        if let Some(reason) = kept {
            site.note(Code::AllOfKept, &reason);
        }
        if nullable {
            nullable::admit_null(&mut schema, site);
        }
        Edit::between(source, schema)
    }
}

/// The passes that a schema needs, found in one look at its keys. Most need none.
#[derive(Default)]
struct Needs {
    reference: bool,
    unscoping: bool,
    modernising: bool,
    nullable: bool,
    union: bool,
    merging: bool,
}

impl Needs {
    fn of(schema: &Object) -> Self {
        let mut needs = Self::default();
        for (key, value) in schema {
            match (&**key, value) {
                ("$ref", _) => needs.reference = true,
                ("nullable", _) => needs.nullable = true,
                ("anyOf", _) => needs.union = true,
                ("allOf", _) => needs.merging = true,
                ("type" | "items", Json::Array(_))
                | ("exclusiveMinimum" | "exclusiveMaximum", Json::Bool(_))
                | ("discriminator", _) => needs.modernising = true,
                (key, _) => needs.unscoping |= reference::is_scoping(key),
            }
        }
        needs
    }

    fn any(&self) -> bool {
        self.reference
            | self.unscoping
            | self.modernising
            | self.nullable
            | self.union
            | self.merging
    }
}

impl Visitor for Emender<'_> {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        match kind {
            Kind::Schema => return self.schema(node, at),
            Kind::Discriminator => return discriminator::emend(node, &mut self.site(at)).into(),
            _ => {}
        }
        let already_lost = self.findings.unresolved.len();
        let mut edited = walk::children(self, kind, node, at);
        if kind.is_referable() && node.string("$ref").is_some() {
            edited = reference::inline(kind, edited.as_ref().unwrap_or(node), &mut self.site(at));
            if edited.is_none() {
                return Edit::Remove;
            }
        }
        if !matches!(kind, Kind::Operation | Kind::PathItem) {
            return edited.into();
        }
        let lost = self.findings.unresolved.split_off(already_lost);
        let mut edited = edited.unwrap_or_else(|| node.clone());
        match kind {
            Kind::PathItem => parameters::share(&mut edited, &lost),
            _ => parameters::record_lost(&mut edited, &lost),
        }
        Edit::between(node, edited)
    }

    fn fork(&self) -> Self {
        Self::new(self.context)
    }

    fn join(&mut self, fork: Self) {
        self.findings.notes.extend(fork.findings.notes);
        self.findings.awaited.extend(fork.findings.awaited);
    }
}
