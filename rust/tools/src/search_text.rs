//! The text of a tool that search indexes.

use toolvane_spec::json::{Json, Object};

use crate::http::Operation;
use crate::{Entry, ToolKind, mcp, schema};

/// The most parameters, body fields and response fields that are visited, each.
const MAX_NAMES: usize = 40;
/// The most enum values for one tool, and for one of its fields.
const MAX_VALUES: usize = 40;
const MAX_VALUES_PER_FIELD: usize = 12;
/// The most descriptions of parameters and fields, and the most bytes of each.
const MAX_DESCRIPTIONS: usize = 12;
const MAX_DESCRIPTION_BYTES: usize = 120;
/// The most schemas that are looked at for a request, and again for a response.
const MAX_STEPS: usize = 160;

/// Which part of a tool a text comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The card's one line.
    Summary,
    /// The whole description.
    Description,
    /// The `operationId` as written, or else the name.
    Name,
    /// The path template.
    Path,
    /// Each tag.
    Tags,
    /// Each example request.
    Examples,
    /// Each parameter's name.
    Parameters,
    /// Body field names, enum values, and the starts of parameter and field descriptions.
    Body,
    /// The names of the response's outermost fields.
    Response,
}

impl Entry {
    /// Visits what search indexes. The work is bounded, however large the tool's schemas are.
    pub fn visit_text(&self, schemas: &Object, mut visit: impl FnMut(Field, &str)) {
        let Entry { card, record } = self;
        let mut visit = |field, text: &str| {
            if !text.is_empty() {
                visit(field, text);
            }
        };
        visit(Field::Summary, &card.summary);
        visit(Field::Description, record.string("description").unwrap_or_default());
        visit(Field::Name, card.operation_id.as_ref().unwrap_or(&card.name));
        visit(Field::Path, card.path.as_deref().unwrap_or_default());
        card.tags.iter().for_each(|tag| visit(Field::Tags, tag));
        card.examples.iter().for_each(|example| visit(Field::Examples, example));

        let operation = Operation(record);
        let own = ["inputSchema", "outputSchema"].map(|key| mcp::definitions(record.get(key)));
        let [inputs, outputs] =
            if card.kind() == ToolKind::Http { [schemas; 2] } else { own.each_ref() };
        let mut request = Reader::new(inputs, &mut visit, MAX_DESCRIPTIONS, MAX_VALUES);
        for parameter in operation.parameters().take(MAX_NAMES) {
            (request.visit)(Field::Parameters, parameter.name);
        }
        request.fields(record.get("inputSchema"), Field::Parameters, 1);
        request.fields(operation.body().and_then(|(_, media)| media.schema), Field::Body, 1);
        // Headers are mostly the same plumbing on every operation, so only their names count.
        for parameter in operation.parameters().take(MAX_NAMES).filter(|p| p.place != "header") {
            request.note(parameter.fields);
            request.values(parameter.schema());
        }

        let reply = operation.replies().find_map(|media| media.schema);
        let reply = reply.or(record.get("outputSchema"));
        Reader::new(outputs, &mut visit, 0, 0).fields(reply, Field::Response, 0);
    }
}

/// Reads schemas until it reaches its limits.
struct Reader<'a, V> {
    schemas: &'a Object,
    visit: V,
    names: usize,
    notes: usize,
    values: usize,
    steps: usize,
}

impl<'a, V: FnMut(Field, &str)> Reader<'a, V> {
    fn new(schemas: &'a Object, visit: V, notes: usize, values: usize) -> Self {
        Self { schemas, visit, names: MAX_NAMES, notes, values, steps: MAX_STEPS }
    }

    /// Calls `read` on `schema` and on what it stands for: its target, items and branches.
    fn expand(&mut self, schema: Option<&'a Json>, read: &mut impl FnMut(&mut Self, &'a Object)) {
        let Some(Json::Object(schema)) = schema else { return };
        let Some(steps) = self.steps.checked_sub(1) else { return };
        self.steps = steps;
        read(self, schema);
        for (keyword, value) in schema {
            match (keyword.as_str(), value) {
                ("$ref", _) => {
                    let target = schema::target(schema).and_then(|name| self.schemas.get(name));
                    self.expand(target, read);
                }
                ("items", _) => self.expand(Some(value), read),
                ("oneOf" | "anyOf" | "allOf", Json::Array(branches)) => {
                    branches.iter().take(self.steps).for_each(|b| self.expand(Some(b), read));
                }
                _ => {}
            }
        }
    }

    /// Visits the fields of `schema`, and then those up to `depth` levels further down.
    fn fields(&mut self, schema: Option<&'a Json>, field: Field, depth: usize) {
        self.expand(schema, &mut |reader, schema| {
            let travels = |(_, property): &&(_, Json)| {
                field == Field::Response || property.get("readOnly") != Some(&Json::Bool(true))
            };
            let listed =
                schema::properties(schema).take(MAX_STEPS).filter(travels).take(reader.names);
            for (name, property) in listed.clone() {
                reader.names -= 1;
                (reader.visit)(field, name);
                if let Json::Object(property) = property {
                    reader.note(property);
                }
                reader.values(Some(property));
            }
            for (_, property) in listed {
                if depth > 0 && reader.names > 0 {
                    reader.fields(Some(property), Field::Body, depth - 1);
                }
            }
        });
    }

    fn values(&mut self, schema: Option<&'a Json>) {
        if self.values == 0 {
            return;
        }
        self.expand(schema, &mut |reader, schema| {
            let listed =
                schema.items("enum").iter().take(MAX_VALUES_PER_FIELD).chain(schema.get("const"));
            for value in listed.filter_map(Json::as_str).take(reader.values) {
                reader.values -= 1;
                (reader.visit)(Field::Body, value);
            }
        });
    }

    fn note(&mut self, holder: &Object) {
        if self.notes > 0
            && let Some(text) = holder.string("description")
        {
            self.notes -= 1;
            let start = &text[..text.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
            let whole_words = start.rsplit_once(' ').filter(|_| start.len() < text.len());
            (self.visit)(Field::Body, whole_words.map_or(start, |(words, _)| words));
        }
    }
}
