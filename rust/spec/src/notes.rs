//! What was repaired, lost or left as it was, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident $name:literal $weight:ident $message:literal)*) => {
        /// The kind of a [`Note`]. Its kebab-case name is the same in every release.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Code {
            $(#[doc = $message] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The stable name.
            pub fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// Whether a fault was repaired or something was lost, as opposed to a mere remark.
            pub fn is_repair(self) -> bool {
                match self { $(Code::$variant => $weight,)* }
            }

            fn message(self) -> &'static str {
                match self { $(Code::$variant => $message,)* }
            }
        }
    };
}

const REPAIR: bool = true;
const REMARK: bool = false;

codes! {
    DanglingRef       "dangling-ref"        REPAIR "dropped a reference that leads nowhere"
    RemoteRef         "remote-ref"          REPAIR "dropped a reference to a URL that was not fetched"
    OutsideRef        "outside-ref"         REPAIR "dropped a reference that leaves the folder"
    HiddenRef         "hidden-ref"          REPAIR "dropped a reference to a hidden file or folder"
    RefCycle          "ref-cycle"           REPAIR "dropped a reference that leads back to itself"
    RefSiblingIgnored "ref-sibling-ignored" REPAIR "dropped a field that has no effect beside $ref"
    RefRebased        "ref-rebased"         REPAIR "read a reference from another root than the standard's"
    DynamicRefFixed   "dynamic-ref-fixed"   REPAIR "tied a dynamic reference to one of several targets"
    SchemaRenamed     "schema-renamed"      REPAIR "renamed a schema whose name OpenAPI 3.1 does not allow"
    ComponentRenamed  "component-renamed"   REPAIR "renamed a component whose name OpenAPI 3.1 does not allow"
    RepeatedKey       "repeated-key"        REPAIR "kept the last of the values that one key is given"
    SecondBody        "second-body"         REPAIR "dropped a body or form parameter that competes with the body"
    DialectIgnored    "dialect-ignored"     REPAIR "read a schema as JSON Schema 2020-12, though it names another draft"
    NumberQuoted      "number-quoted"       REPAIR "read a bound that was given as a string as its number"
    FlagQuoted        "flag-quoted"         REPAIR "read a flag that was given as text as true or false"
    RequiredFlag      "required-flag"       REPAIR "replaced a boolean `required` by the list that the parent holds"
    NullableIntent    "nullable-intent"     REPAIR "allowed null as nullable intends, though the standard would not"
    UnionNotInherited "union-not-inherited" REPAIR "inherited from a base without the union that lists this schema"
    FlagWithoutBound  "flag-without-bound"  REPAIR "dropped an exclusive flag that has no bound"
    UnknownType       "unknown-type"        REPAIR "replaced or dropped a type that JSON Schema does not have"
    OneOfForced       "one-of-forced"       REPAIR "rewrote anyOf as oneOf, though its branches may overlap"
    SchemaLoosened    "schema-loosened"     REPAIR "the older version cannot check this, so the schema accepts more"
    FieldParked       "field-parked"        REPAIR "moved a field that the older version lacks into an extension"
    Approximated      "approximated"        REPAIR "said the nearest thing that the older version can"
    OverlayUnmatched  "overlay-unmatched"   REPAIR "an overlay's target matches nothing"
    RequestDropped    "request-dropped"     REPAIR "left out a request or method that cannot be imported"
    ExampleDropped    "example-dropped"     REPAIR "left out an example request that is not text"
    CredentialDropped "credential-dropped"  REMARK "left out a saved credential"
    ScriptIgnored     "script-ignored"      REMARK "left out a pre-request script"
    ComponentsDropped "components-dropped"  REMARK "left out components that are written out wherever they are used"
    SchemaHoisted     "schema-hoisted"      REMARK "copied a referenced schema into components"
    DefinitionsMoved  "definitions-moved"   REMARK "removed local definitions; those in use are now components"
    FieldCarried      "field-carried"       REMARK "moved a field that OpenAPI 3.1 lacks into an x-oai- extension"
    InvalidValue      "invalid-value"       REMARK "the standard does not allow this value"
    AnyOfKept         "any-of-kept"         REMARK "kept anyOf"
    AllOfKept         "all-of-kept"         REMARK "kept allOf"
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One repair, loss or remark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// What kind of thing happened.
    pub code: Code,
    /// Where, as a JSON Pointer into the source document.
    pub pointer: String,
    /// What happened, for a person to read.
    pub message: String,
    /// The address of the file that `pointer` leads into, unless that is the spec's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Note {
    /// With the message of its `code`, followed by `detail`.
    pub fn new(code: Code, pointer: String, detail: &str) -> Self {
        Self { code, pointer, message: [code.message(), ": ", detail].concat(), file: None }
    }

    pub(crate) fn of_repeats(pointers: Vec<String>) -> impl Iterator<Item = Self> {
        pointers.into_iter().map(|at| {
            let key = crate::pointer::steps(&at).last().unwrap_or_default().into_owned();
            Self::new(Code::RepeatedKey, at, &key)
        })
    }
}

/// Orders `notes` by place, and drops repeats: a shared part is met once for each use.
pub(crate) fn sort(notes: &mut Vec<Note>) {
    notes.sort_unstable_by(|a, b| {
        (&a.file, &a.pointer, a.code, &a.message).cmp(&(&b.file, &b.pointer, b.code, &b.message))
    });
    notes.dedup();
}
