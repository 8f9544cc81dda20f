//! Which passes each kind of object gets, and in what order. Children always come first.

use super::context::{Context, Findings, Site};
use super::{
    bounds, discriminator, families, legacy_keywords, merge, nullable, parameters, reference,
    tuples, types, unions,
};
use crate::grammar::Kind;
use crate::json::{Json, Object};
use crate::upgrade::{self, swagger, unsupported_fields};
use crate::walk::{self, Edit, Path, Visitor};
use crate::{Code, Note, Version};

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
        let needs = PassesNeeded::of(source, self.context);
        let flags = self.findings.required_flags;
        if !needs.any() {
            self.site(at).note_invalid(Kind::Schema, source);
            let mut edited = walk::children(self, Kind::Schema, source, at);
            if let Some(schema) = edited.as_mut().filter(|_| self.findings.required_flags > flags) {
                legacy_keywords::list_required(schema, source);
            }
            return edited.into();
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

        if needs.carrying {
            self.move_unsupported(Kind::Schema, &mut schema, at);
        }
        let site = &mut self.site(at);
        if needs.legacy_keywords {
            legacy_keywords::emend(&mut schema, site);
        }
        if site.findings.required_flags > flags {
            legacy_keywords::list_required(&mut schema, source);
        }
        if needs.reference {
            reference::isolate(&mut schema);
        }
        if needs.modernising {
            bounds::emend(&mut schema, site);
            tuples::emend(&mut schema);
            types::drop_unknown_names(&mut schema, site);
            discriminator::to_object_form(&mut schema);
            discriminator::keep_implicit_names(&mut schema, source, site);
        }
        site.note_invalid(Kind::Schema, &schema);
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
        if !site.context.families.is_empty() {
            families::mark_union(&mut schema, site.context);
        }
        if nullable {
            nullable::admit_null(&mut schema, site);
        }
        Edit::between(source, schema)
    }

    /// A parameter or a request body.
    fn input(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        match parameters::unquote_flags(node, &mut self.site(at)) {
            Some(unquoted) => match self.other(kind, &unquoted, at) {
                Edit::Keep => Some(unquoted).into(),
                edit => edit,
            },
            None => self.other(kind, node, at),
        }
    }

    /// Anything but a schema.
    fn other(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        let (version, already_lost) = (self.context.version, self.findings.unresolved.len());
        let mut edited = match kind {
            Kind::Discriminator => Some(discriminator::emend(node, &mut self.site(at))),
            Kind::SecurityScheme if version < Version::V3_1 => upgrade::certificate(node),
            Kind::Parameter | Kind::Header if version == Version::V2_0 => {
                self.simple(node, at).or_else(|| walk::children(self, kind, node, at))
            }
            _ => walk::children(self, kind, node, at),
        };
        // Swagger's keywords have moved into a schema by now, and were checked there.
        let is_lifted = version == Version::V2_0 && matches!(kind, Kind::Parameter | Kind::Header);
        self.site(at).note_invalid(kind, edited.as_ref().filter(|_| is_lifted).unwrap_or(node));
        if kind.is_referable() && node.string("$ref").is_some() {
            edited = reference::inline(kind, edited.as_ref().unwrap_or(node), &mut self.site(at));
            if edited.is_none() {
                return Edit::Remove;
            }
        }
        if unsupported_fields::is_needed(kind, edited.as_ref().unwrap_or(node), version) {
            self.move_unsupported(kind, edited.get_or_insert_with(|| node.clone()), at);
        }
        if !matches!(kind, Kind::Operation | Kind::PathItem) {
            return edited.into();
        }
        let lost = self.findings.unresolved.split_off(already_lost);
        let mut edited = edited.unwrap_or_else(|| node.clone());
        match kind {
            Kind::PathItem => parameters::share(&mut edited, &lost, &self.site(at)),
            _ => parameters::record_lost(&mut edited, &lost),
        }
        Edit::between(node, edited)
    }

    /// A Swagger parameter or header with its keywords as an emended `schema`.
    fn simple(&mut self, node: &Object, at: &Path) -> Option<Object> {
        let (mut lifted, schema) = swagger::simple::lift(node)?;
        let emended = self.schema(&schema, at).apply(&schema.into());
        lifted.insert("schema", emended?);
        Some(lifted)
    }

    fn move_unsupported(&mut self, kind: Kind, object: &mut Object, at: &Path) {
        unsupported_fields::run(kind, object, self.context.version, at, &mut |field, at| {
            self.findings.notes.push(Note::new(Code::FieldCarried, at.pointer(), field));
        });
    }
}

/// The passes that a schema needs, found in one look at its keys. Most need none.
#[derive(Default)]
struct PassesNeeded {
    reference: bool,
    unscoping: bool,
    modernising: bool,
    nullable: bool,
    union: bool,
    merging: bool,
    legacy_keywords: bool,
    carrying: bool,
}

impl PassesNeeded {
    fn of(schema: &Object, context: &Context) -> Self {
        let (mut needs, version) = (Self::default(), context.version);
        for (key, value) in schema {
            match (&**key, value) {
                ("$ref", _) => needs.reference = true,
                ("nullable", _) => needs.nullable = true,
                ("x-nullable", _) => needs.nullable |= version == Version::V2_0,
                ("xml", _) => needs.carrying = version == Version::V3_2,
                ("anyOf", _) => needs.union = true,
                ("oneOf", _) => needs.union |= !context.families.is_empty(),
                ("allOf", _) => needs.merging = true,
                ("type" | "items", Json::Array(_))
                | ("exclusiveMinimum" | "exclusiveMaximum", Json::Bool(_))
                | ("discriminator", _) => needs.modernising = true,
                (key, _) if legacy_keywords::is_legacy(key, value) => needs.legacy_keywords = true,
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
            | self.legacy_keywords
            | self.carrying
    }
}

impl Visitor for Emender<'_> {
    fn visit(&mut self, kind: Kind, node: &Object, at: &Path) -> Edit {
        let clean = self.context.clean.variant(kind as u8);
        if node.has_stamp(clean) {
            return Edit::Keep;
        }
        let found = self.findings.count();
        let edit = match kind {
            Kind::Schema => self.schema(node, at),
            Kind::Parameter | Kind::RequestBody => self.input(kind, node, at),
            _ => self.other(kind, node, at),
        };
        if matches!(edit, Edit::Keep) && self.findings.count() == found {
            node.stamp(clean);
        }
        edit
    }

    fn fork(&self) -> Self {
        Self::new(self.context)
    }

    fn join(&mut self, fork: Self) {
        self.findings.notes.extend(fork.findings.notes);
        self.findings.awaited.extend(fork.findings.awaited);
        self.findings.unresolved.extend(fork.findings.unresolved);
        self.findings.required_flags += fork.findings.required_flags;
    }
}
