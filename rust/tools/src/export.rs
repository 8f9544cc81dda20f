//! A tool as plain JSON data, for programs that keep tools in a store of their own.

use foldhash::HashSet;
use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use crate::schema::subschemas;
use crate::{Dialect, Error, Tool};

/// An exported input schema is folded if the named schemas that it reaches have more subschemas
/// than this. Thousands of one API's tools can each reach megabytes of them.
const MAX_SHARED_SUBSCHEMAS: usize = 1000;

/// What each line of an export holds.
#[derive(Clone, Copy)]
pub struct Export {
    /// With a dialect, a line has the tool's definition in place of its fields.
    pub dialect: Option<Dialect>,
    /// The most bytes of a definition, or of an input schema that is folded.
    pub budget: usize,
}

impl Tool {
    /// Its fields, with the whole input schema.
    pub fn to_object(&self) -> Result<Object, Error> {
        Ok(self.fields(self.input_schema()?))
    }

    /// Its line of an export. One whose input schema is folded has `"folded": true`.
    pub fn export(&self, Export { dialect, budget }: Export) -> Result<Object, Error> {
        if let Some(dialect) = dialect {
            let mut line = self.identity();
            line.insert("definition", self.definition(dialect, budget)?);
            return Ok(line);
        }
        if !self.reaches_too_much()? {
            return self.to_object();
        }
        let mut line = self.fields(self.unfold("", budget)?);
        line.insert("folded", true);
        Ok(line)
    }

    fn identity(&self) -> Object {
        object! { "id" => self.id(), "server" => self.server(), "name" => self.card().name.as_str() }
    }

    fn fields(&self, input_schema: Object) -> Object {
        let (card, hints) = (self.card(), self.hints());
        let optional = |text: &Option<String>| text.as_deref().map_or(Json::Null, Json::from);
        let mut fields = self.identity();
        fields.extend(object! {
            "method" => optional(&card.method),
            "path" => optional(&card.path),
            "summary" => card.summary.as_str(),
            "description" => self.description(),
            "tags" => Vec::from_iter(card.tags.iter().map(|tag| Json::from(tag.as_str()))),
            "deprecated" => card.deprecated,
            "read_only" => hints.read_only,
            "destructive" => hints.destructive,
            "idempotent" => hints.idempotent,
            "input_schema" => input_schema,
        });
        fields
    }

    /// Stops at the limit, so it costs little however much the schema reaches.
    fn reaches_too_much(&self) -> Result<bool, Error> {
        let (root, mut bundle) = self.open_input(false);
        let (mut seen, mut references) = (HashSet::default(), Vec::new());
        let mut count = |schema: &Json, references: &mut Vec<String>| {
            let (mut pending, mut visited) = (vec![schema], 0);
            while let Some(schema) = pending.pop() {
                visited += 1;
                let Json::Object(schema) = schema else { continue };
                if let Some(reference) = schema.string("$ref").filter(|it| !seen.contains(*it)) {
                    seen.insert(reference.to_owned());
                    references.push(reference.to_owned());
                }
                subschemas(schema, |below| pending.push(below));
            }
            visited
        };
        count(&root.into(), &mut references);
        let mut shared = 0;
        while let Some(reference) = references.pop().filter(|_| shared <= MAX_SHARED_SUBSCHEMAS) {
            if let Some((_, schema)) = bundle.named(&reference) {
                shared += count(&schema, &mut references);
            }
        }
        bundle.close().map(|()| shared > MAX_SHARED_SUBSCHEMAS)
    }
}
