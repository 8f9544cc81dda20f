//! What each consumer needs. A new dialect is a new row.

use super::envelope::Envelope;
use super::usage::Usage;

pub(super) struct Rules {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub strict: bool,
    pub envelope: Envelope,
    /// The longest description of a tool.
    pub description_chars: usize,
    /// The most tools in one request.
    pub tools: usize,
    pub grammar: Grammar,
}

/// What a consumer's schemas can say.
#[derive(Clone, Copy)]
pub(super) struct Grammar {
    /// The constraints and annotations that it knows. `None` is all of JSON Schema 2020-12.
    pub keywords: Option<&'static [&'static str]>,
    /// The values of `format` that it knows. `None` is any.
    pub formats: Option<&'static [&'static str]>,
    pub enums: Enums,
    pub keys: Keys,
    pub objects: Objects,
    /// The root is an object with `properties` and no union, and every array has `items`.
    pub plain: bool,
    /// It follows `$ref`, also in cycles.
    pub references: bool,
    /// Every property is required, so null has to stand for one that is left out.
    pub all_required: bool,
    /// Null is `nullable: true`, as in OpenAPI 3.0, and not a type.
    pub nullable_flag: bool,
    /// Exclusive bounds are booleans and there is one `example`, as in OpenAPI 3.0.
    pub draft_4: bool,
    /// It refuses a pattern that Python's `re` cannot compile.
    pub python_patterns: bool,
    /// Nothing may stand beside `anyOf`.
    pub bare_unions: bool,
    /// An object must list at least one property.
    pub needs_properties: bool,
    /// How many objects and arrays may lie within one another.
    pub levels: usize,
    pub limits: Usage,
}

/// Which values `enum` may list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Enums {
    Primitives,
    Strings,
    /// Primitives without quotes or line breaks, and at most 15,000 characters if over 250.
    Tokens,
}

/// Which names a property may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Any,
    /// `[A-Za-z0-9_.-]{1,64}`
    Dotted,
    /// `[A-Za-z_][A-Za-z0-9_]{0,63}`
    Identifiers,
}

/// What can be said of the properties that an object does not list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objects {
    /// Anything, with `additionalProperties`.
    Open,
    /// Nothing, but an object that lists none takes any, and a schema needs no type.
    ListedOrFree,
    /// Nothing, and there are none.
    Listed,
    /// That there are none, which every object must say.
    Closed,
}

impl Grammar {
    pub fn knows(&self, keyword: &str) -> bool {
        self.keywords.is_none_or(|known| known.contains(&keyword))
    }

    /// Whether a value may go undescribed. Where not, it is encoded as JSON text.
    pub fn has_free_form(&self) -> bool {
        matches!(self.objects, Objects::Open | Objects::ListedOrFree)
    }
}

pub(super) static JSON_SCHEMA: Grammar = Grammar {
    keywords: None,
    formats: None,
    enums: Enums::Primitives,
    keys: Keys::Any,
    objects: Objects::Open,
    plain: false,
    references: true,
    all_required: false,
    nullable_flag: false,
    draft_4: false,
    python_patterns: false,
    bare_unions: false,
    needs_properties: false,
    // No consumer states this limit. It keeps every walk over a definition shallow.
    levels: 32,
    limits: Usage::UNLIMITED,
};

const PLAIN: Grammar = Grammar { plain: true, ..JSON_SCHEMA };

const OPENAI_PLAIN: Grammar = Grammar { python_patterns: true, ..PLAIN };

#[rustfmt::skip]
const OPENAI_STRICT: Grammar = Grammar {
    keywords: Some(&[
        "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
        "multipleOf", "minItems", "maxItems",
    ]),
    formats: Some(&["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"]),
    enums: Enums::Tokens,
    objects: Objects::Closed,
    all_required: true,
    levels: 10,
    limits: Usage { properties: 5_000, enum_values: 1_000, characters: 120_000, ..Usage::UNLIMITED },
    ..OPENAI_PLAIN
};

#[rustfmt::skip]
const ANTHROPIC_STRICT: Grammar = Grammar {
    keywords: Some(&["format", "pattern", "default"]),
    formats: Some(&["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"]),
    keys: Keys::Dotted,
    objects: Objects::Closed,
    references: false,
    limits: Usage { optional: 24, unions: 16, ..Usage::UNLIMITED },
    ..PLAIN
};

/// The `parameters` field, which both the Developer API and Vertex take.
#[rustfmt::skip]
const GEMINI: Grammar = Grammar {
    keywords: Some(&[
        "format", "pattern", "default", "minimum", "maximum", "minLength", "maxLength", "minItems",
        "maxItems",
    ]),
    formats: Some(&["date-time", "int32", "int64", "float", "double"]),
    enums: Enums::Strings,
    keys: Keys::Identifiers,
    objects: Objects::Listed,
    references: false,
    nullable_flag: true,
    bare_unions: true,
    needs_properties: true,
    // Vertex stops at 32 levels of schemas, and a union can add one to each of these.
    levels: 15,
    ..PLAIN
};

/// What llama.cpp, vLLM and Ollama all keep. Ollama drops every constraint without a word.
const LLAMA: Grammar =
    Grammar { keywords: Some(&[]), objects: Objects::ListedOrFree, references: false, ..PLAIN };

#[rustfmt::skip]
const OPENAPI_3_0: Grammar = Grammar {
    keywords: Some(&[
        "format", "pattern", "default", "title", "deprecated", "examples", "minimum", "maximum",
        "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems",
        "maxItems", "uniqueItems", "minProperties", "maxProperties",
    ]),
    references: false,
    nullable_flag: true,
    draft_4: true,
    ..PLAIN
};

const fn row(name: &'static str, envelope: Envelope, grammar: Grammar) -> Rules {
    let (description_chars, tools) = (usize::MAX, usize::MAX);
    Rules { name, alias: None, strict: false, envelope, description_chars, tools, grammar }
}

const OPENAI: Rules = Rules {
    alias: Some("chatgpt"),
    // OpenAI no longer states this limit, but it and Azure have both enforced it.
    description_chars: 1024,
    tools: 128,
    ..row("openai", Envelope::ChatCompletions, OPENAI_PLAIN)
};

const RESPONSES: Rules = Rules {
    description_chars: OPENAI.description_chars,
    ..row("openai-responses", Envelope::Responses, OPENAI_PLAIN)
};

const ANTHROPIC: Rules = Rules {
    alias: Some("claude"),
    ..row("anthropic", Envelope::Anthropic, Grammar { keys: Keys::Dotted, ..PLAIN })
};

/// OpenAI's strict style, which vLLM advises.
const LLAMA_STRICT: Grammar = Grammar { objects: Objects::Closed, all_required: true, ..LLAMA };

pub(super) static DIALECTS: &[Rules] = &[
    OPENAI,
    Rules { strict: true, grammar: OPENAI_STRICT, ..OPENAI },
    RESPONSES,
    Rules { strict: true, grammar: OPENAI_STRICT, ..RESPONSES },
    ANTHROPIC,
    Rules { strict: true, tools: 20, grammar: ANTHROPIC_STRICT, ..ANTHROPIC },
    Rules { tools: 512, ..row("gemini", Envelope::Gemini, GEMINI) },
    row("llama", Envelope::ChatCompletions, LLAMA),
    Rules { strict: true, ..row("llama", Envelope::ChatCompletions, LLAMA_STRICT) },
    row("mcp", Envelope::Mcp, JSON_SCHEMA),
    row("openapi-3.0", Envelope::Plain, OPENAPI_3_0),
    row("openapi-3.1", Envelope::Plain, JSON_SCHEMA),
];
