//! Names the formats that are mistaken for specs, so that a refusal says what the file is.

use crate::json::Json;

/// The format of a parsed file, by the fields that it must have.
pub(crate) fn of_tree(tree: &Json) -> Option<&'static str> {
    // Some exports are lists, and tools may come in a request to a model.
    let list = tree.get("tools").unwrap_or(tree).as_array().unwrap_or_default();
    of_object(tree).or_else(|| of_object(list.first()?))
}

fn of_object(tree: &Json) -> Option<&'static str> {
    let has = |key| tree.get(key).is_some();
    let text = |key| tree.get(key).and_then(Json::as_str).unwrap_or_default();
    let is_list = |key| tree.get(key).and_then(Json::as_array).is_some();
    let lists_with = |outer, key| {
        tree.get(outer)
            .and_then(Json::as_array)
            .is_some_and(|all| all.iter().all(|it| it.get(key).is_some()))
    };
    let has_within = |outer, key| tree.get(outer).is_some_and(|it| it.get(key).is_some());
    // A part of a multi-file spec may have a schema of any name, but that is no scalar.
    let declares = |key| matches!(tree.get(key), Some(Json::String(_) | Json::Number(_)));
    Some(match () {
        _ if declares("asyncapi") => "AsyncAPI",
        _ if declares("openrpc") => "OpenRPC",
        _ if declares("arazzo") || declares("workflowsSpec") => "an Arazzo workflow",
        _ if declares("overlay") && has("actions") => "an OpenAPI Overlay on its own",
        _ if declares("smithy") => "Smithy",
        _ if declares("$Version") || declares("$EntityContainer") => "OData CSDL",
        _ if text("client") == "Thunder Client" || text("clientName") == "Thunder Client" => {
            "a Thunder Client collection"
        }
        _ if is_list("requests") && is_list("folders") && declares("v") => {
            "a Hoppscotch collection"
        }
        _ if declares("apifoxProject") => "an Apifox export",
        _ if is_list("functionDeclarations") || is_list("function_declarations") => {
            "a list of Gemini function declarations"
        }
        _ if has_within("toolSpec", "inputSchema") => "a list of Bedrock tool specifications",
        _ if is_list("requests") && (has("order") || has("folders")) => {
            "a Postman collection in format 1 (export it as 2.1)"
        }
        _ if declares("_postman_variable_scope")
            || has_within("environment", "values")
            || lists_with("values", "key") && declares("name") && declares("id") =>
        {
            "a Postman environment"
        }
        _ if is_list("collections") && is_list("environments") => "a Postman data dump",
        _ if declares("__export_format") || text("type").contains(".insomnia.rest/") => {
            "an Insomnia export"
        }
        _ if has_within("log", "entries") => "a HAR file",
        _ if has_within("data", "__schema") || has_within("__schema", "types") => {
            "a GraphQL introspection result"
        }
        _ if text("kind") == "discovery#directoryList" => {
            "a Google Discovery directory (it only lists Discovery documents)"
        }
        _ if has_within("metadata", "protocol") && has("operations") && has("shapes") => {
            "an AWS service model"
        }
        _ if text("element") == "parseResult" => "API Elements",
        _ if declares("opencollection") || has("brunoConfig") => "a Bruno collection",
        _ if declares("schema_version") && declares("name_for_model") => "an AI plugin manifest",
        _ if is_list("interactions") && has("consumer") && has("provider") => "a Pact contract",
        _ => return None,
    })
}

/// The format of a text that is neither JSON nor plain YAML, by how it begins.
pub(crate) fn of_text(start: &str) -> Option<&'static str> {
    if start.starts_with("#%RAML") {
        return Some("RAML");
    }
    if start.starts_with("FORMAT: 1A") || start.starts_with("FORMAT: X-1A") {
        return Some("API Blueprint");
    }
    if start.starts_with('<') {
        let head = &start[..start.floor_char_boundary(8192)];
        return XML.iter().find(|(mark, _)| head.contains(mark)).map(|(_, name)| *name);
    }
    let code = after_comments(start);
    let line = code[..code.floor_char_boundary(200)].lines().next()?.trim_end();
    let (keyword, rest) = line.split_once([' ', '=', '{'])?;
    let rest = rest.trim_start_matches([' ', '=']);
    // In YAML, a colon would come before any brace.
    let opens_block = line.split_once('{').is_some_and(|(head, _)| !head.contains(':'));
    Some(match keyword {
        "syntax" | "edition" if rest.starts_with(['"', '\'']) => "Protocol Buffers",
        "package" if rest.ends_with(';') => "Protocol Buffers",
        "message" if opens_block => "Protocol Buffers",
        "$version:" if code.contains("\nnamespace ") => "Smithy",
        "import" if rest.starts_with("\"@typespec/") => "TypeSpec",
        "namespace" if !line.contains(':') => match rest.contains(' ') {
            true => "Thrift",
            false => "Smithy",
        },
        "GET" | "POST" | "PUT" | "PATCH" | "DELETE"
            if rest.starts_with("http") || rest.starts_with("{{") =>
        {
            "a file of HTTP requests"
        }
        "meta" if opens_block => "a Bruno request",
        "type" | "schema" | "interface" | "input" | "enum" | "extend" | "query" | "mutation"
            if opens_block =>
        {
            "GraphQL"
        }
        "scalar" | "union" if !line.contains(':') => "GraphQL",
        "directive" if rest.starts_with('@') => "GraphQL",
        _ => return None,
    })
}

/// The namespaces of XML formats.
const XML: [(&str, &str); 6] = [
    ("schemas.xmlsoap.org/wsdl", "WSDL"),
    ("www.w3.org/ns/wsdl", "WSDL"),
    ("wadl.dev.java.net", "WADL"),
    ("research.sun.com/wadl", "WADL"),
    ("<edmx:Edmx", "OData CSDL"),
    ("eviware.com/soapui", "a SoapUI project"),
];

const COMMENTS: [(&str, &str); 4] = [("#", "\n"), ("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\"")];

fn after_comments(mut text: &str) -> &str {
    while let Some((open, close)) = COMMENTS.iter().find(|(open, _)| text.starts_with(open)) {
        text = text[open.len()..].split_once(close).map_or("", |(_, rest)| rest).trim_start();
    }
    text
}
