//! What the common English verbs of queries and of tools' names ask for.

/// A kind of action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verb {
    /// Reading one thing, or any number.
    Get,
    /// Reading many.
    List,
    Create,
    Update,
    Delete,
    /// Any other change.
    Change,
    /// Working something out, which APIs offer as reads and as changes alike.
    Compute,
}

impl Verb {
    /// The kind of a verb in its plain form or its third person, in any case.
    pub(crate) fn of(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let stems = [Some(word.as_str()), word.strip_suffix('s'), word.strip_suffix("es")];
        stems.into_iter().flatten().find_map(Self::of_plain).or_else(|| {
            // As in `unarchive` and `redeploy`.
            let root = word.strip_prefix("un").or(word.strip_prefix("re"))?;
            Self::of_plain(root).filter(|verb| !verb.reads()).map(|_| Self::Change)
        })
    }

    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Get | Self::List)
    }

    #[rustfmt::skip]
    fn of_plain(word: &str) -> Option<Self> {
        Some(match word {
            "check" | "count" | "describe" | "display" | "download" | "fetch" | "get" | "grab"
            | "inspect" | "look" | "lookup" | "obtain" | "provide" | "pull" | "read" | "retrieve"
            | "return" | "see" | "show" | "view" => Self::Get,
            "browse" | "discover" | "enumerate" | "find" | "list" | "query" | "recommend"
            | "search" | "suggest" => Self::List,
            "add" | "append" | "book" | "buy" | "create" | "insert" | "invite" | "make" | "open"
            | "place" | "post" | "provision" | "publish" | "purchase" | "register" | "save"
            | "schedule" | "store" | "submit" | "upload" | "write" => Self::Create,
            "adjust" | "change" | "configure" | "edit" | "mark" | "modify" | "patch" | "rename"
            | "replace" | "resize" | "set" | "update" => Self::Update,
            "clear" | "delete" | "deregister" | "destroy" | "discard" | "erase" | "kill" | "purge"
            | "remove" | "revoke" | "terminate" | "uninstall" | "unregister" | "wipe" => Self::Delete,
            "accept" | "activate" | "apply" | "approve" | "archive" | "assign" | "attach" | "ban"
            | "block" | "cancel" | "capture" | "charge" | "clone" | "close" | "confirm" | "copy"
            | "deactivate" | "deploy" | "detach" | "disable" | "drop" | "email" | "enable"
            | "execute" | "follow" | "give" | "grant" | "import" | "install" | "invoke" | "join"
            | "launch" | "let" | "lock" | "merge" | "move" | "mute" | "notify" | "pause" | "pay"
            | "play" | "push" | "put" | "reboot" | "refund" | "reject" | "reply" | "reset"
            | "restart" | "restore" | "resume" | "retry" | "rotate" | "run" | "send" | "share"
            | "shut" | "skip" | "start" | "stop" | "subscribe" | "suspend" | "switch" | "transfer"
            | "trigger" | "turn" | "unfollow" | "unlock" | "unsubscribe" | "abort" | "allow"
            | "connect" | "decline" | "deny" | "disconnect" | "downgrade" | "duplicate" | "end"
            | "extend" | "finalize" | "hide" | "migrate" | "pin" | "promote" | "recover" | "renew"
            | "revert" | "rollback" | "sync" | "undo" | "upgrade" | "void" => Self::Change,
            "analyse" | "analyze" | "calculate" | "classify" | "compare" | "compute" | "convert"
            | "detect" | "determine" | "draw" | "estimate" | "export" | "extract" | "generate"
            | "identify" | "plot" | "predict" | "render" | "scan" | "summarise" | "summarize"
            | "transcribe" | "translate" | "validate" | "verify" | "visualize" => Self::Compute,
            _ => return None,
        })
    }
}
