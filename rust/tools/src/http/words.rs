//! The words of identifiers and paths, as far as they tell a read from a change.

/// What one word suggests about the operation that it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WordClass {
    /// `get`, which may only repeat the HTTP method.
    Get,
    /// Any other verb that asks for information.
    Read,
    /// A verb that asks for a change and is hardly ever a noun: `delete`.
    Command,
    /// One that is sometimes a noun: `stop`, `update`.
    MostlyVerb,
    /// One that is usually a noun: `release`, `transfer`.
    MostlyNoun,
    /// Makes a noun of the verbs before it: `status`, `history`.
    Report,
    /// Makes a noun of the verb after it: `for`, `last`.
    Qualifier,
    /// Brings a second verb: `and`, `or`.
    Conjunction,
    /// Any other word that ends like a plural.
    Plural,
    Other,
}

/// The class of each word in `text`, which may be in camelCase, snake_case or plain prose.
pub(super) fn word_classes(text: &str) -> Vec<WordClass> {
    words(text).iter().map(|word| word_class(word)).collect()
}

/// The ASCII words of `text`, in lower case.
pub(crate) fn words(text: &str) -> Vec<String> {
    let bytes = text.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let mut words = Vec::new();
    let mut word = String::new();
    for (at, byte) in bytes.iter().chain(b" ").enumerate() {
        let hump = byte.is_ascii_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1));
        if !word.is_empty() && (hump || !byte.is_ascii_alphabetic()) {
            words.push(std::mem::take(&mut word));
        }
        if byte.is_ascii_alphabetic() {
            word.push(byte.to_ascii_lowercase().into());
        }
    }
    words
}

#[rustfmt::skip]
pub(super) fn word_class(word: &str) -> WordClass {
    match word {
        "get" => WordClass::Get,
        "browse" | "can" | "check" | "count" | "decode" | "describe" | "download" | "estimate"
        | "exists" | "fetch" | "find" | "gets" | "has" | "is" | "list" | "lookup" | "preview"
        | "query" | "read" | "retrieve" | "search" | "select" | "should" | "show" | "simulate"
        | "validate" | "view" | "watch" => WordClass::Read,
        "abort" | "activate" | "append" | "approve" | "assign" | "associate" | "attach" | "cancel"
        | "create" | "deactivate" | "deauthorize" | "delete" | "demote" | "deregister" | "destroy"
        | "detach" | "disable" | "disassociate" | "disconnect" | "dismiss" | "enable" | "erase"
        | "exec" | "execute" | "flush" | "insert" | "invalidate" | "kill" | "logoff" | "logout"
        | "modify" | "promote" | "purge" | "reboot" | "regenerate" | "reject" | "remove" | "rename"
        | "renew" | "resend" | "restart" | "revoke" | "shutdown" | "signout" | "submit" | "suspend"
        | "terminate" | "toggle" | "unassign" | "unblock" | "unfollow" | "uninstall" | "unlink"
        | "unlock" | "unpublish" | "unregister" | "unsubscribe" | "upsert"
        | "wipe" => WordClass::Command,
        "accept" | "add" | "apply" | "authorize" | "clean" | "clear" | "close" | "confirm"
        | "decline" | "del" | "drop" | "install" | "mark" | "move" | "mute" | "pause" | "publish"
        | "put" | "rebuild" | "refresh" | "reindex" | "reload" | "replace" | "reset" | "restore"
        | "rollback" | "rotate" | "save" | "send" | "set" | "start" | "stop" | "subscribe"
        | "update" | "withdraw" => WordClass::MostlyVerb,
        "archive" | "ban" | "buy" | "change" | "clone" | "copy" | "deploy" | "edit" | "follow"
        | "generate" | "grant" | "import" | "initiate" | "invite" | "join" | "launch" | "lock"
        | "login" | "merge" | "pay" | "purchase" | "refund" | "register" | "release" | "resume"
        | "retry" | "run" | "sell" | "sync" | "transfer" | "trigger" | "upgrade" | "upload"
        | "verify" | "vote" | "write" => WordClass::MostlyNoun,
        "details" | "history" | "info" | "jobs" | "log" | "logs" | "metadata" | "metrics"
        | "operation" | "options" | "policy" | "progress" | "reasons" | "report" | "requests"
        | "result" | "results" | "settings" | "state" | "stats" | "status" | "summary" | "types"
        | "url" => WordClass::Report,
        "auto" | "by" | "for" | "last" | "latest" | "next" | "of" | "on" | "to" | "will" => {
            WordClass::Qualifier
        }
        "and" | "or" | "then" => WordClass::Conjunction,
        // Pinyin, in which many Chinese APIs spell their paths.
        "chakan" | "chaxun" | "huoqu" | "liebiao" | "sousuo" => WordClass::Read,
        "baocun" | "chongzhi" | "chuangjian" | "fasong" | "gengxin" | "qingkong" | "quxiao"
        | "shanchu" | "tianjia" | "tijiao" | "xinzeng" | "xiugai" | "zhuxiao" => WordClass::Command,
        _ if is_run_together(word) => WordClass::MostlyVerb,
        _ if word.ends_with('s') && !word.ends_with("ss") => WordClass::Plural,
        _ => WordClass::Other,
    }
}

/// Whether `word` is a verb and its object, as `sendsms` is and `senders` or `deleteditems` is not.
fn is_run_together(word: &str) -> bool {
    let verbs = ["cancel", "create", "delete", "remove", "reset", "revoke", "send", "update"];
    let endings =
        ["able", "at", "d", "ed", "er", "grid", "in", "lab", "lat", "led", "meta", "r", "s"];
    verbs.iter().filter_map(|verb| word.strip_prefix(verb)).any(|object| {
        let is_ending = endings.iter().any(|ending| object.starts_with(ending));
        object == "sms"
            || object.len() >= 3 && !is_ending && word_class(object) != WordClass::Report
    })
}
