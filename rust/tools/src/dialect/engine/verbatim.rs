//! Schemas that a consumer takes as they are, with the definitions that they reach.

use toolvane_spec::json::{Json, Object, Text};

use super::constraints::refuses_pattern;
use super::keys;
use crate::dialect::rules::{Grammar, Keys};
use crate::dialect::usage::{size, text_size, value_size};
use crate::schema::{Bundle, edit_subschemas, subschemas};

const REFUSED_AT_ROOT: [&str; 7] = ["oneOf", "anyOf", "allOf", "enum", "const", "not", "$ref"];

/// Why a schema has to be rewritten.
#[derive(Clone, Copy)]
pub(super) enum RewriteCause {
    Grammar,
    Size,
}

/// The self-contained schema and its size. It stops reading as soon as `bytes` are used up.
pub(super) fn copy(
    root: &Object,
    source: &mut Bundle,
    grammar: &Grammar,
    bytes: usize,
) -> Result<(Object, usize), RewriteCause> {
    let is_plain =
        root.string("type") == Some("object") && !REFUSED_AT_ROOT.iter().any(|k| root.contains(k));
    if grammar.keywords.is_some() || grammar.plain && !is_plain {
        return Err(RewriteCause::Grammar);
    }
    let mut root = root.clone();
    if grammar.plain && !root.contains("properties") {
        root.insert("properties", Object::new());
    }
    let mut scanner = Scanner { grammar, references: Object::new(), needs_mending: false };
    scanner.admit(&mut root)?;
    let mut used = size(&root);
    let mut definitions = Object::new();
    let mut next = 0;
    while used <= bytes
        && let Some((reference, _)) = scanner.references.as_slice().get(next).cloned()
    {
        next += 1;
        let (name, mut schema) = source.named(&reference).ok_or(RewriteCause::Grammar)?;
        if let Json::Object(schema) = &mut schema {
            scanner.admit(schema)?;
        }
        let frame = if definitions.is_empty() { r#","$defs":{:}"#.len() } else { ",:".len() };
        used += frame + text_size(&name) + value_size(&schema);
        definitions.insert(name, schema);
    }
    if used > bytes {
        return Err(RewriteCause::Size);
    }
    if !definitions.is_empty() {
        root.insert("$defs", definitions);
    }
    Ok((root, used))
}

struct Scanner<'a> {
    grammar: &'a Grammar,
    /// As keys, in the order of first use.
    references: Object,
    needs_mending: bool,
}

impl Scanner<'_> {
    fn admit(&mut self, schema: &mut Object) -> Result<(), RewriteCause> {
        if !self.visit(schema) {
            return Err(RewriteCause::Grammar);
        }
        if std::mem::take(&mut self.needs_mending) {
            mend(schema, self.grammar);
        }
        Ok(())
    }

    /// Returns whether every property name, and every pattern for names, is allowed.
    fn visit(&mut self, schema: &Object) -> bool {
        if let Some(Json::String(reference)) = schema.get("$ref") {
            self.references.insert(reference.clone(), Json::Null);
        }
        let is_refused = |pattern: &str| refuses_pattern(self.grammar, pattern);
        let mut patterns = schema.object("patternProperties").into_iter().flat_map(Object::keys);
        if patterns.any(|pattern| is_refused(pattern)) {
            return false;
        }
        let has_refused_pattern = schema.string("pattern").is_some_and(is_refused);
        self.needs_mending |= has_refused_pattern || self.grammar.plain && lacks_items(schema);
        let rule = self.grammar.keys;
        let mut names = schema.object("properties").into_iter().flat_map(Object::keys);
        let mut fine = rule == Keys::Any || names.all(|name: &Text| keys::allows(rule, name));
        subschemas(schema, |below| {
            fine = fine && below.as_object().is_none_or(|it| self.visit(it))
        });
        fine
    }
}

fn lacks_items(schema: &Object) -> bool {
    let is_array = match schema.get("type") {
        Some(Json::Array(names)) => names.contains(&"array".into()),
        Some(name) => name.as_str() == Some("array"),
        None => schema.contains("prefixItems"),
    };
    is_array && schema.object("items").is_none()
}

/// Gives every array a schema object under `items`, even beside `prefixItems`, and moves refused
/// patterns into descriptions.
fn mend(schema: &mut Object, grammar: &Grammar) {
    if schema.string("pattern").is_some_and(|it| refuses_pattern(grammar, it))
        && let Some(pattern) = schema.remove("pattern")
    {
        let said = schema.string("description").map_or(String::new(), |it| format!("{it}\n"));
        schema.insert("description", format!("{said}(pattern: {pattern})"));
    }
    if lacks_items(schema) && schema.insert("items", Object::new()) == Some(false.into()) {
        let length = schema.items("prefixItems").len();
        let stated = schema.get("maxItems").and_then(Json::as_number);
        if stated.is_none_or(|stated| *stated > length.into()) {
            schema.insert("maxItems", length);
        }
    }
    edit_subschemas(schema, |_, below| {
        below.as_object_mut().into_iter().for_each(|it| mend(it, grammar));
    });
}
