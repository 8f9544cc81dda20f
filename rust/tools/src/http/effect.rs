//! What calling an operation does. Policy, retries, filters and MCP hints all rest on this.
//!
//! A read is a GET, HEAD or QUERY whose name, path, summary and `Action` do not ask for a change.
//! Mistaking a read for a write costs an approval, while the reverse may cost data, so doubt
//! means change.

use toolvane_spec::json::Json;

use super::operation::{Operation, Parameter};
use super::template::{split_outside_variables, without_constraints};
use super::words::WordClass::{self, *};
use super::words::word_classes;
use super::{chinese, summary};
use crate::name::given_id;
use crate::{Card, Hints};

/// Parameters with which the caller can make a GET into any other method.
const METHOD_OVERRIDES: [&str; 4] =
    ["_method", "x-http-method", "x-http-method-override", "x-method-override"];

/// Only a read is known to destroy nothing: a POST may as well cancel an order as place one.
pub(crate) fn hints(card: &Card) -> Hints {
    let method = card.method.as_deref().unwrap_or_default();
    let harmless = card.read_only || matches!(method, "options" | "trace");
    Hints {
        read_only: card.read_only,
        destructive: !harmless,
        idempotent: harmless || matches!(method, "put" | "delete"),
    }
}

pub(crate) fn is_read(card: &Card, operation: Operation) -> bool {
    let (Some("get" | "head" | "query"), Some(path)) = (card.method.as_deref(), &card.path) else {
        return false;
    };
    let id = given_id(card);
    let name = intent(id);
    let (route, selectors) = split_outside_variables(path, b"?#");
    name != Intent::Change
        && !summary::asks_for_change(&card.summary, name == Intent::Read)
        && ![&card.summary, id, path].into_iter().any(chinese::asks_for_change)
        && !route_changes(&without_constraints(route), name)
        && !selectors.split(['&', '?', '#']).any(selector_changes)
        && !operation.parameters().any(|parameter| parameter_changes(parameter, name))
}

/// What a name asks for.
#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Read,
    Change,
    Unknown,
}

fn intent(name: &str) -> Intent {
    let name = name.split("UsingGET").next().unwrap_or(name);
    // The verb follows the resource in `backups.list` and in `RestorePoints_Get`.
    let (resource, last) = name.rsplit_once(['.', '/', ':']).unwrap_or(("", name));
    let (group, last) = match last.rsplit_once('_') {
        Some((group, verb)) if verb.starts_with(char::is_uppercase) => (group, verb),
        _ => ("", last),
    };
    let phrase = word_classes(last);
    let leads = |text| word_classes(text).first() == Some(&Command);
    match phrase_intent(&phrase) {
        // A path's `deploy-keys` is a noun, but a name's `transferFunds` is a verb.
        Intent::Unknown if matches!(phrase[..], [MostlyNoun, Plural]) => Intent::Change,
        // In `DeleteUser_Get` the last part only repeats the method.
        found if found == Intent::Unknown || phrase == [Get] => {
            if leads(group) || leads(resource) {
                Intent::Change
            } else {
                found
            }
        }
        found => found,
    }
}

fn phrase_intent(words: &[WordClass]) -> Intent {
    let reads = words.iter().any(|word| matches!(word, Get | Read));
    let second_verb =
        words.windows(2).any(|pair| matches!(pair, [Conjunction, Command | MostlyVerb]));
    match words {
        _ if second_verb => Intent::Change,
        [Get | Read, ..] => Intent::Read,
        [Command | MostlyVerb, ..] => Intent::Change,
        // Some generators end every name with the method, so a last `get` excuses no command.
        [.., Command, Get | Read] => Intent::Change,
        _ if reads => Intent::Read,
        [.., Report] => Intent::Unknown,
        [MostlyNoun, ..] if !words.ends_with(&[Plural]) => Intent::Change,
        _ if ends_in_verb(words) || words.contains(&Command) => Intent::Change,
        _ => Intent::Unknown,
    }
}

fn ends_in_verb(words: &[WordClass]) -> bool {
    matches!(words, [.., Command | MostlyVerb]) && !words.contains(&Qualifier)
}

fn route_changes(route: &str, name: Intent) -> bool {
    let mut segments = route.rsplit(['/', ':']).filter(|segment| !segment.is_empty()).peekable();
    let takes_id = segments.peek().is_some_and(|segment| segment.starts_with('{'));
    let mut literals = segments.map(literal_words).filter(|words| !words.is_empty());
    let Some(last) = literals.next() else { return false };
    let named_read = name == Intent::Read;
    match last[..] {
        [Command] => true,
        // `/servers/{id}/stop` stops something, but `/stop/{id}` may be a bus stop.
        [MostlyVerb] => !(named_read && takes_id),
        [Get | Read, ..] => phrase_intent(&last) == Intent::Change,
        [.., Report] if named_read => false,
        [Command, ..] => true,
        _ if named_read => last.ends_with(&[Command]) && ends_in_verb(&last),
        [.., Report | Read] if last[0] != MostlyVerb => false,
        _ => phrase_intent(&last) == Intent::Change || literals.any(|words| words == [Command]),
    }
}

/// The words of a path segment, without its variables, its arguments and a format's extension.
fn literal_words(segment: &str) -> Vec<WordClass> {
    let literal = segment.split(['{', '(']).next().unwrap_or(segment).trim_end_matches('.');
    let literal = match literal.rsplit_once('.') {
        Some((stem, "json" | "xml" | "html" | "php" | "cgi" | "asp" | "aspx" | "do")) => stem,
        _ => literal,
    };
    word_classes(literal.rsplit('.').next().unwrap_or(literal))
}

/// Whether a parameter of this name picks the procedure to run.
pub(crate) fn is_selector(name: &str) -> bool {
    let selectors = ["action", "cmd", "command", "method", "op", "operation"];
    selectors.iter().any(|selector| selector.eq_ignore_ascii_case(name))
}

/// Judges a pair that is written into the path, as in `/#Action=TerminateInstances`.
fn selector_changes(pair: &str) -> bool {
    match pair.split_once('=') {
        // AWS's query protocol sends everything as GET, under more verbs than a list could hold.
        Some(("Action", action)) => {
            !matches!(word_classes(action.trim_start_matches("Batch"))[..], [Get | Read, ..])
        }
        Some((key, value)) => is_selector(key) && intent(value) == Intent::Change,
        None => false,
    }
}

/// Whether the caller can ask for a change through `parameter`.
fn parameter_changes(parameter: Parameter, name: Intent) -> bool {
    if METHOD_OVERRIDES.iter().any(|name| name.eq_ignore_ascii_case(parameter.name)) {
        return true;
    }
    let is_action = parameter.name.eq_ignore_ascii_case("action");
    let selects = is_action || parameter.place == "query" && is_selector(parameter.name);
    if !selects {
        return false;
    }
    let required = parameter.fields.flag("required");
    // On a list of events, an optional `action` is a filter.
    if !required && (name == Intent::Read || !is_action) {
        return false;
    }
    let schema = parameter.schema().and_then(Json::as_object);
    let choices = schema.into_iter().flat_map(|s| s.items("enum").iter().chain(s.get("const")));
    let mut choices = choices.filter_map(Json::as_str).peekable();
    match choices.peek() {
        Some(_) => choices.any(|choice| intent(choice) == Intent::Change),
        // The choices of a named schema cannot be seen from here.
        None => name != Intent::Read || schema.is_some_and(|s| s.contains("$ref")),
    }
}

#[cfg(test)]
mod tests {
    use toolvane_spec::json::{Object, parse};

    use super::*;

    fn is_read(method: &str, path: &str, id: &str, operation: Operation) -> bool {
        let (method, path) = (Some(method.to_owned()), Some(path.to_owned()));
        let card = Card { operation_id: Some(id.to_owned()), method, path, ..Card::default() };
        super::is_read(&card, operation)
    }

    #[rustfmt::skip]
    const READS: &[(&str, &str)] = &[
        ("listDeletedItems",                "/items/deleted"),
        ("",                                "/updates"),
        ("",                                "/releases/{id}"),
        ("",                                "/deploy-keys"),
        ("",                                "/orders/{id}/cancel/status"),
        ("",                                "/check_for_update"),
        ("getDeleteJobStatus",              "/jobs/{id}/deleteStatus"),
        ("getTransfer",                     "/transfer/{id}"),
        ("getStop",                         "/stop/{id}"),
        ("getScheduleForStop",              "/schedule-for-stop/{id}.json"),
        ("getStopWords",                    "/settings/stop-words"),
        ("RestorePoints_Get",               "/restorePoints/{name}"),
        ("ApplyUpdates_GetParent",          "/applyUpdates/{name}"),
        ("run.projects.services.list",      "/v2/{parent}/services"),
        ("task_import_list",                "/task_import/"),
        ("repos/get-latest-release",        "/repos/{repo}/releases/latest"),
        ("getAddress",                      "/address/{delete}"),
        ("GET_DescribeInstances",           "/#Action=DescribeInstances"),
        ("GET_BatchGetMetrics",             "/#Action=BatchGetMetrics"),
        ("GetObject",                       "/{Bucket}/{Key}#delete"),
    ];

    #[rustfmt::skip]
    const CHANGES: &[(&str, &str)] = &[
        ("GET_TerminateInstances",          "/#Action=TerminateInstances"),
        ("",                                "/#Action=SwitchoverReadReplica"),
        ("markAsRead",                      "/messages/{id}/read"),
        ("GET_FailoverDBCluster",           "/#Action=FailoverDBCluster"),
        ("",                                "/?Version=1&Action=Frobnicate"),
        ("",                                "/rest?method=flickr.photos.delete"),
        ("transferFunds",                   "/accounts"),
        ("contactsRemoveList",              "/contacts"),
        ("deleteList",                      "/lists/{id}"),
        ("setHTMLUsingGET",                 "/html"),
        ("startInstances",                  "/instances"),
        ("getOrCreateSession",              "/session"),
        ("DeleteUser_Get",                  "/users/{id}"),
        ("user_delete_get",                 "/users/{id}"),
        ("auth_revoke",                     "/auth"),
        ("views.publish",                   "/views"),
        ("getUserLogout",                   "/user/logout"),
        ("get_servers_id_stop",             "/servers/{id}/stop"),
        ("getDeleteUsers",                  "/deleteUsers"),
        ("",                                "/delete/{id}"),
        ("",                                "/cache/purge/all"),
        ("",                                "/v1/{name}:cancel"),
        ("",                                "/chat.delete"),
        ("",                                "/removeContact.php"),
        ("",                                "/jobs/{id}/run"),
    ];

    #[test]
    fn names_and_paths_tell_reads_from_changes() {
        for (cases, expected) in [(READS, true), (CHANGES, false)] {
            for (id, path) in cases {
                let read = is_read("get", path, id, Operation(&Object::new()));
                assert_eq!(read, expected, "{id} {path}");
            }
        }
    }

    #[test]
    fn only_safe_methods_read() {
        let methods = ["get", "head", "query", "post", "put", "delete", "options", "purge"];
        let reads = methods.map(|m| is_read(m, "/pets", "listPets", Operation(&Object::new())));
        assert_eq!(reads, [true, true, true, false, false, false, false, false]);
    }

    #[test]
    fn a_parameter_that_picks_the_method_or_command_makes_a_change() {
        let cases = [
            r#"{"name":"_method","in":"query"}"#,
            r#"{"name":"X-HTTP-Method-Override","in":"header"}"#,
            r#"{"name":"cmd","in":"query","required":true}"#,
        ];
        for parameter in cases {
            let record = parse(format!(r#"{{"parameters":[{parameter}]}}"#).as_bytes()).unwrap();
            let operation = Operation(record.as_object().unwrap());
            assert!(!is_read("get", "/pods", "pods", operation), "{parameter}");
        }
    }

    #[test]
    fn an_action_parameter_can_ask_for_a_change() {
        #[rustfmt::skip]
        let cases = [
            ("getPod",     true,  r#"{"enum":["status","reboot"]}"#, false),
            ("pod",        true,  r#"{"enum":["status","list"]}"#,   true),
            ("pod",        true,  r#"{"type":"string"}"#,            false),
            ("getPod",     true,  r#"{"$ref":"Actions"}"#,           false),
            ("pod",        false, r#"{"const":"delete"}"#,           false),
            ("listEvents", false, r#"{"enum":["create","delete"]}"#, true),
        ];
        for (id, required, schema, expected) in cases {
            let fields = format!(r#""name":"Action","in":"query","required":{required}"#);
            let text = format!(r#"{{"parameters":[{{{fields},"schema":{schema}}}]}}"#);
            let record = parse(text.as_bytes()).unwrap();
            let operation = Operation(record.as_object().unwrap());
            assert_eq!(is_read("get", "/pods", id, operation), expected, "{id} {schema}");
        }
    }
}
