//! A stored entry, joined to its API.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use toolvane_spec::json::{Json, Object};
use toolvane_spec::object;

use crate::check::Checker;
use crate::http::{self, Format, Operation};
use crate::invisible::{VisibleSchemas, has_invisible, make_visible, object_hides, visible_object};
use crate::schema::{Bundle, Direction, hide};
use crate::{
    About, Card, Dropped, Entry, Error, Hints, Omitted, Path, Problem, Schemas, ToolKind, mcp,
    name, secrets,
};

/// Something that a model can call. Its schemas are derived each time they are asked for.
#[derive(Clone)]
pub struct Tool {
    server: String,
    kind: ToolKind,
    pub(crate) entry: Entry,
    /// What its API says of itself, if it was loaded with that.
    pub(crate) about: Option<Arc<About>>,
    pub(crate) context: Object,
    /// Its API's named schemas as they are stored. Tools of one API share them.
    pub(crate) source: Arc<dyn Schemas>,
    /// The named schemas that its arguments may refer to.
    pub(crate) schemas: Arc<dyn Schemas>,
    output_schemas: Arc<dyn Schemas>,
    /// Arguments that are left out of its input schema.
    hidden: Vec<Path>,
    /// Made on first use, and shared with its clones.
    checker: Arc<OnceLock<Checker>>,
}

impl Entry {
    /// The entry normalized by this release's rules, whichever stored it: without invisible
    /// characters, and with `read_only` worked out again. Tools and indexes are made only from
    /// these.
    pub fn current(&self) -> Entry {
        let (mut card, record) = (self.card.clone(), visible_object(&self.record));
        let texts = [&mut card.name, &mut card.summary].into_iter().chain(&mut card.tags);
        let texts = texts.chain(&mut card.operation_id).chain(&mut card.method);
        let texts = texts.chain(&mut card.examples);
        texts.chain(&mut card.path).for_each(make_visible);
        if card.kind() == ToolKind::Http {
            card.read_only = http::is_read(&card, Operation(&record));
        }
        Entry { card, record }
    }

    /// [`Self::current`] for an entry that this release has made, which seldom changes.
    pub fn visible(&self) -> Cow<'_, Entry> {
        let Entry { card, record } = self;
        let texts = [&card.name, &card.summary].into_iter().chain(&card.tags);
        let texts = texts.chain(&card.operation_id).chain(&card.method).chain(&card.examples);
        match texts.chain(&card.path).any(|text| has_invisible(text)) || object_hides(record) {
            true => Cow::Owned(self.current()),
            false => Cow::Borrowed(self),
        }
    }
}

impl Tool {
    /// Joins `entry` to the `context` and `schemas` of its [`Api`](crate::Api). Loads nothing.
    pub fn new(server: &str, entry: Entry, context: Object, schemas: Arc<dyn Schemas>) -> Tool {
        let (entry, context) = (entry.current(), visible_object(&context));
        let source = Arc::clone(&schemas);
        let schemas: Arc<dyn Schemas> = Arc::new(VisibleSchemas(schemas));
        let kind = entry.card.kind();
        let named = |key| match kind {
            ToolKind::Http => Arc::clone(&schemas),
            ToolKind::Mcp | ToolKind::Function => Arc::new(mcp::definitions(entry.record.get(key))),
        };
        let (schemas, output_schemas) = (named("inputSchema"), named("outputSchema"));
        let (server, hidden, checker) = (server.to_owned(), Vec::new(), Arc::default());
        Tool {
            server,
            kind,
            entry,
            about: None,
            context,
            source,
            schemas,
            output_schemas,
            hidden,
            checker,
        }
    }

    /// The same tool, with its API's title and description for [`Api::by_server`](crate::Api).
    pub fn with_about(self, about: &Arc<About>) -> Tool {
        Tool { about: Some(Arc::clone(about)), ..self }
    }

    /// This MCP tool as the description of a function. An HTTP tool stays what it is.
    pub fn as_function(&self) -> Tool {
        let kind = if self.kind == ToolKind::Mcp { ToolKind::Function } else { self.kind };
        Tool { kind, ..self.clone() }
    }

    /// How it is called.
    pub fn kind(&self) -> ToolKind {
        self.kind
    }

    /// `server/name`.
    pub fn id(&self) -> String {
        format!("{}/{}", self.server, self.card().name)
    }

    /// The id of the API that it belongs to.
    pub fn server(&self) -> &str {
        &self.server
    }

    /// Its name, route, summary and tags.
    pub fn card(&self) -> &Card {
        &self.entry.card
    }

    /// Its name without the hash that a clash or its length gave it: whole, and as it was cut.
    /// Before these come the names that it had when other scripts were not transliterated.
    pub fn unhashed_names(&self) -> Vec<String> {
        name::without_hash(self.card())
    }

    /// Whether its result seems to be a password, a key or another credential.
    pub fn reveals_secrets(&self) -> Result<bool, Error> {
        let replies: Vec<_> = match self.operation() {
            Some(operation) => operation.replies().filter_map(|media| media.schema).collect(),
            None => self.entry.record.get("outputSchema").into_iter().collect(),
        };
        Ok(secrets::are_named(&self.entry) || secrets::are_in(replies, &*self.output_schemas)?)
    }

    /// Whether `other` is the same in all that a caller can see.
    pub fn is_same(&self, other: &Tool) -> Result<bool, Error> {
        Ok((&self.server, &self.entry, &self.context)
            == (&other.server, &other.entry, &other.context)
            && self.input_schema()? == other.input_schema()?
            && self.output_schema()? == other.output_schema()?)
    }

    /// Its source's own summary and description, with nothing added.
    pub(crate) fn prose(&self) -> String {
        let text = |key| self.entry.record.string(key).unwrap_or_default().trim();
        [text("summary"), text("description")].join("\n\n").trim().to_owned()
    }

    /// What a model is told about it. An HTTP tool without any prose is described by its route.
    pub fn description(&self) -> String {
        let Entry { card, record } = &self.entry;
        let text = |key| record.string(key).unwrap_or_default().trim();
        let (summary, details) = (text("summary"), text("description"));
        let mut paragraphs = Vec::new();
        if card.deprecated {
            paragraphs.push("Deprecated.".to_owned());
        }
        if !details.starts_with(summary.trim_end_matches('.')) {
            paragraphs.push(summary.to_owned());
        }
        if !details.is_empty() {
            paragraphs.push(details.to_owned());
        } else if let ("", Some(method), Some(path)) = (summary, &card.method, &card.path) {
            paragraphs.push(format!("{} {path}", method.to_ascii_uppercase()));
        }
        let spelt_out =
            name::original(card).filter(|it| paragraphs.iter().all(|p| !p.contains(it)));
        paragraphs.extend(spelt_out.map(str::to_owned));
        let format = self.operation().and_then(Operation::request_body).map(|body| {
            let uploads = matches!(body.upload(&*self.schemas), Ok(Some(_)));
            if uploads { Format::Multipart } else { body.usual.format }
        });
        let advice = match format {
            Some(Format::Xml) => Some("Give the body as XML text."),
            Some(Format::Multipart | Format::Binary) => Some(
                "Give a file as its text, or as a data URL: data:image/png;name=a.png;base64,...",
            ),
            _ => None,
        };
        paragraphs.extend(advice.map(str::to_owned));
        paragraphs.join("\n\n")
    }

    /// What a call may do. Where that is unknown, the hints assume the worst.
    ///
    /// Those of an MCP tool are its server's claims, which nothing has checked.
    pub fn hints(&self) -> Hints {
        match self.kind {
            ToolKind::Http => http::hints(self.card()),
            ToolKind::Mcp | ToolKind::Function => mcp::hints(&self.entry),
        }
    }

    /// The hints as MCP's annotations, with any others that an MCP tool came with.
    pub fn annotations(&self) -> Object {
        let hints = self.hints();
        let mut annotations = object! {
            "readOnlyHint" => hints.read_only,
            "destructiveHint" => hints.destructive,
            "idempotentHint" => hints.idempotent,
        };
        let given = self.entry.record.object("annotations").filter(|_| self.kind != ToolKind::Http);
        annotations.extend(given.cloned().into_iter().flatten().filter(|(key, value)| {
            !key.ends_with("Hint") && *value != Json::Null || value.as_bool().is_some()
        }));
        annotations
    }

    /// The self-contained JSON Schema 2020-12 of its arguments.
    pub fn input_schema(&self) -> Result<Object, Error> {
        self.bundle_input(false)
    }

    /// The self-contained JSON Schema 2020-12 of a successful result, if that is known.
    pub fn output_schema(&self) -> Result<Option<Object>, Error> {
        self.open_output().map(|(root, bundle)| bundle.finish(root)).transpose()
    }

    /// Everything that is wrong with `arguments`, ordered by pointer.
    pub fn validate(&self, arguments: &Json) -> Result<Vec<Problem>, Error> {
        self.checker()?.validate(arguments)
    }

    /// Repairs unambiguous mistakes in `arguments`, and returns what is still wrong with them.
    pub fn repair(&self, arguments: &mut Json) -> Result<Vec<Problem>, Error> {
        self.checker()?.repair(arguments)
    }

    /// The keywords that validation drops as not valid, or reads as they were meant.
    pub fn dropped(&self) -> Result<Vec<Dropped>, Error> {
        Ok(self.checker()?.dropped())
    }

    /// The declared parameters that the input schema leaves out, and why.
    pub fn omitted(&self) -> Vec<Omitted> {
        self.operation().map(|found| http::omitted(found, &self.context)).unwrap_or_default()
    }

    /// The same tool without the arguments at `paths`, for a dialect to render and to check.
    pub(crate) fn hiding(&self, paths: &[Path]) -> Tool {
        let checker = if paths.is_empty() { Arc::clone(&self.checker) } else { Arc::default() };
        Tool { hidden: paths.to_vec(), checker, ..self.clone() }
    }

    /// The input schema without `$defs`, and the bundle that has them.
    pub(crate) fn open_input(&self, annotated: bool) -> (Object, Bundle<'_>) {
        let direction = self.operation().map_or(Direction::Either, |_| Direction::Request);
        let mut bundle = Bundle::new(&*self.schemas, direction).annotated(annotated);
        let root = match self.operation() {
            Some(operation) => http::input_schema(operation, &self.context, &mut bundle),
            None => {
                let mut root = object! { "type" => "object" };
                root.extend(bundle.open(self.entry.record.get("inputSchema")));
                root
            }
        };
        (hide::without_hidden(root, &self.hidden, &mut bundle), bundle)
    }

    /// The output schema without `$defs`, and the bundle that has them.
    pub(crate) fn open_output(&self) -> Option<(Object, Bundle<'_>)> {
        let direction = self.operation().map_or(Direction::Either, |_| Direction::Response);
        let mut bundle = Bundle::new(&*self.output_schemas, direction);
        let root = match self.operation() {
            Some(operation) => http::output_schema(operation, &mut bundle)?,
            None => bundle.open(Some(self.entry.record.get("outputSchema")?)),
        };
        Some((root, bundle))
    }

    fn bundle_input(&self, annotated: bool) -> Result<Object, Error> {
        let (root, bundle) = self.open_input(annotated);
        bundle.finish(root)
    }

    fn checker(&self) -> Result<&Checker, Error> {
        if let Some(checker) = self.checker.get() {
            return Ok(checker);
        }
        let omitted = self.operation().map(|_| self.omitted());
        let checker = Checker::new(self.bundle_input(true)?, Arc::clone(&self.schemas), omitted);
        Ok(self.checker.get_or_init(|| checker))
    }

    pub(crate) fn operation(&self) -> Option<Operation<'_>> {
        (self.kind == ToolKind::Http).then_some(Operation(&self.entry.record))
    }
}
