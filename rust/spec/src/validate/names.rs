//! Names that one part of a spec declares and another uses: operation ids, security schemes and
//! their scopes, tags, and the schemas of a discriminator.

use std::collections::BTreeMap;

use super::sources::BrokenRef;
use super::{Checker, Fault, Problem, wording};
use crate::Version;
use crate::files::ReadError;
use crate::grammar::{Kind, Shape};
use crate::json::{Json, Object, Text};
use crate::refs::{Place, ROOT};
use crate::walk::Path;

#[derive(Default)]
pub(super) struct Names {
    /// The dialect of the schemas that name none.
    pub dialect: Option<Text>,
    /// Links wait here until all operations have been met.
    pub links: Vec<Place>,
    operations: BTreeMap<Text, Place>,
    schemas: Object,
    /// Each security scheme, with an object of its scopes if it is OAuth 2.
    schemes: Object,
}

impl Checker<'_> {
    pub(super) fn collect_names(&mut self) {
        let schemas = self.version.schemas();
        let schemes: &[_] = match self.version {
            Version::V2_0 => &["securityDefinitions"],
            _ => &["components", "securitySchemes"],
        };
        let mut at = |steps| self.sources.descend(steps).map(|it| it.value).unwrap_or_default();
        self.names.dialect = at(&["jsonSchemaDialect"]).as_str().map(Text::from);
        self.names.schemas = at(schemas).as_object().cloned().unwrap_or_default();

        let Some(schemes) = self.sources.descend(schemes) else { return };
        for name in schemes.value.as_object().into_iter().flat_map(Object::keys) {
            let scheme = schemes.child(name).and_then(|scheme| self.sources.dereference(scheme));
            let scopes = scheme.and_then(|scheme| scopes(scheme.value.as_object()?));
            self.names.schemes.insert(name.clone(), scopes.map_or(Json::Null, Json::from));
        }
    }

    /// The problem of using a `name` that is not among those `declared`.
    pub(super) fn unknown_name<'n>(
        &self,
        code: Fault,
        noun: &str,
        name: &str,
        declared: impl Iterator<Item = &'n Text>,
    ) -> Problem {
        let found = wording::quote(name);
        Problem::new(code, format!("the {noun} {found} is not declared"))
            .expecting(format!("a declared {noun}"), found)
            .suggesting(self.suggester.nearest(name, declared.map(Text::as_str)))
    }

    /// Checks one entry of a security requirement.
    pub(super) fn requirement(&mut self, name: &str, scopes: &Json, at: &Path) {
        let list = if self.version == Version::V2_0 { Shape::Set } else { Shape::List };
        self.value(list(&Shape::Text), scopes, at);
        let schemes = self.names.schemes.clone();
        match schemes.get(name) {
            // From 3.2 on, a URI may stand for the name.
            None if self.version >= Version::V3_2 && name.contains(['/', '#']) => {}
            None => {
                let code = Fault::UnknownSecurityScheme;
                self.report(at, self.unknown_name(code, "security scheme", name, schemes.keys()));
            }
            Some(Json::Object(declared)) => {
                for (index, scope) in scopes.as_array().unwrap_or_default().iter().enumerate() {
                    if let Some(scope) = scope.as_str().filter(|scope| !declared.contains(scope)) {
                        let problem =
                            self.unknown_name(Fault::UnknownScope, "scope", scope, declared.keys());
                        self.report(&Path::Index(at, index), problem);
                    }
                }
            }
            Some(_) => {}
        }
    }

    pub(super) fn operation_id(&mut self, operation: Place) {
        let Some(Json::String(id)) = operation.value.get("operationId") else { return };
        self.sources.places_used += 1;
        let first = self.names.operations.entry(id.clone()).or_insert_with(|| operation.clone());
        // An operation in another file is met twice if both it and its path item are referred to.
        if (first.file, &first.pointer) != (operation.file, &operation.pointer) {
            let (found, first) = (wording::quote(id), self.sources.name(first, operation.file));
            let message = format!("the operationId {found} is already that of {first}");
            let problem = Problem::new(Fault::DuplicateOperationId, message);
            let problem = problem.expecting("an id that no other operation has", found);
            self.report(&Path::Key(&operation.path(), "operationId"), problem);
        }
    }

    pub(super) fn check_links(&mut self) {
        let code = Fault::UnknownOperation;
        for link in std::mem::take(&mut self.names.links) {
            self.file = link.file;
            if let Some(Json::String(id)) = link.value.get("operationId")
                && !self.names.operations.contains_key(id)
            {
                let problem =
                    self.unknown_name(code, "operation", id, self.names.operations.keys());
                self.report(&Path::Key(&link.path(), "operationId"), problem);
            }
            // A link in another file may well point into the document that it is bundled in.
            if let Some(Json::String(reference)) = link.value.get("operationRef")
                && reference.starts_with('#')
                && [link.file, ROOT]
                    .iter()
                    .all(|&file| self.sources.resolve(file, &link.path(), reference).is_err())
            {
                let problem = self.unknown_name(code, "operation", reference, [].iter());
                self.report(&Path::Key(&link.path(), "operationRef"), problem);
            }
        }
    }

    /// Checks that a discriminator's values are schemas, by name or by reference.
    pub(super) fn mapping(&mut self, discriminator: &Object, at: &Path) {
        for (key, value) in discriminator.object("mapping").into_iter().flatten() {
            self.mapped(value, &Path::Key(&Path::Key(at, "mapping"), key));
        }
        if let Some(value) = discriminator.get("defaultMapping") {
            self.mapped(value, &Path::Key(at, "defaultMapping"));
        }
    }

    fn mapped(&mut self, value: &Json, at: &Path) {
        let Json::String(written) = value else { return };
        if self.names.schemas.contains(written) {
            return;
        }
        let is_reference = written.contains(['#', '/', '.']);
        let is_known = match is_reference.then(|| self.sources.resolve(self.file, at, written)) {
            Some(Ok(target)) => self.accept(target, Shape::OrRef(Kind::Schema)).is_ok(),
            Some(Err(
                BrokenRef::Unreadable(
                    ReadError::Remote | ReadError::Outside(_) | ReadError::Hidden,
                )
                | BrokenRef::Unparsable,
            )) => true,
            _ => false,
        };
        if !is_known {
            let name = written.strip_prefix(crate::SCHEMA_PREFIX).unwrap_or(written);
            let problem =
                self.unknown_name(Fault::UnknownSchema, "schema", name, self.names.schemas.keys());
            self.report(at, problem);
        }
    }

    pub(super) fn tags(&mut self, document: &Object, at: &Path) {
        let (tags, at) = (document.items("tags"), &Path::Key(at, "tags"));
        let mut declared = Object::new();
        for (index, tag) in tags.iter().enumerate() {
            if let Some(Json::String(name)) = tag.get("name")
                && declared.insert(name.clone(), Json::Null).is_some()
            {
                let found = format!("{} again", wording::quote(name));
                let problem = Problem::mismatch(Fault::DuplicateTag, "each tag once", found);
                self.report(&Path::Key(&Path::Index(at, index), "name"), problem);
            }
        }
        for (index, tag) in tags.iter().enumerate() {
            if let Some(Json::String(parent)) = tag.get("parent")
                && !declared.contains(parent)
            {
                let problem = self.unknown_name(Fault::UnknownTag, "tag", parent, declared.keys());
                self.report(&Path::Key(&Path::Index(at, index), "parent"), problem);
            }
        }
    }
}

/// The scopes of all flows of an OAuth 2 scheme. Other schemes declare none, and allow any.
fn scopes(scheme: &Object) -> Option<Object> {
    let flows =
        scheme.object("flows").into_iter().flat_map(Object::values).filter_map(Json::as_object);
    let lists = flows.chain([scheme]).filter_map(|flow| flow.object("scopes"));
    (scheme.string("type")? == "oauth2").then(|| lists.flatten().cloned().collect())
}
