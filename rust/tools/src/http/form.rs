//! The fields that a form's schema lists, in their order, and which of them are files.

use toolvane_spec::json::{Json, Object};

use super::media::{Media, is_bytes};
use crate::schema::{properties, target};
use crate::{Error, Schemas};

/// How many schemas are looked at for one body, and for each of its fields.
const MAX_STEPS: usize = 256;

/// What a media type's schema says of an object's members, in any of its branches.
pub(crate) struct Fields {
    /// Each one's schema. One that is a file in some branch has that branch's.
    schemas: Object,
    files: Object,
    others_are_files: bool,
}

impl Fields {
    pub fn of(media: Media, named: &dyn Schemas) -> Result<Self, Error> {
        let (mut schemas, mut files, mut others_are_files) = (Object::new(), Object::new(), false);
        for body in reached(media.schema, &[], named)? {
            for (name, schema) in properties(&body) {
                let is_file =
                    !files.contains(name) && holds_files(schema, media.encoding(name), named)?;
                if is_file {
                    files.insert(name.clone(), true);
                }
                if is_file || !schemas.contains(name) {
                    schemas.insert(name.clone(), schema.clone());
                }
            }
            others_are_files |= is_bytes(&body);
            let patterns = body.object("patternProperties").into_iter().flat_map(Object::values);
            for schema in patterns.chain(body.get("additionalProperties")) {
                others_are_files |= holds_files(schema, None, named)?;
            }
        }
        Ok(Self { schemas, files, others_are_files })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.schemas.keys().map(|name| name.as_str())
    }

    pub fn lists(&self, name: &str) -> bool {
        self.schemas.contains(name)
    }

    pub fn schema(&self, name: &str) -> Option<&Json> {
        self.schemas.get(name)
    }

    /// Where `name` stands among the listed fields. The others come last.
    pub fn position(&self, name: &str) -> usize {
        self.schemas.position(name).unwrap_or(usize::MAX)
    }

    pub fn is_file(&self, name: &str) -> bool {
        self.files.contains(name) || self.others_are_files && !self.lists(name)
    }

    pub fn takes_files(&self) -> bool {
        self.others_are_files || !self.files.is_empty()
    }
}

fn holds_files(
    schema: &Json,
    encoding: Option<&Object>,
    named: &dyn Schemas,
) -> Result<bool, Error> {
    let all = reached(Some(schema), &["items"], named)?;
    let is_marked = |it: &Object| is_bytes(it) || it.string("x-oaiTypeLabel") == Some("file");
    let is_encoded = |it: &Object| {
        it.contains("contentEncoding") || matches!(it.string("format"), Some("byte" | "base64"))
    };
    let is_other =
        |it: &Object| !matches!(it.string("type"), None | Some("string" | "array" | "null"));
    let listed = encoding.and_then(|it| it.string("contentType"));
    Ok(all.iter().any(is_marked)
        || listed.is_some_and(is_file_type) && !all.iter().any(|it| is_encoded(it) || is_other(it)))
}

/// Whether a part's `contentType` is one that no plain field has.
fn is_file_type(listed: &str) -> bool {
    let is_for_fields = |name: &str| {
        ["text/plain", "json", "xml", "urlencoded"].iter().any(|it| name.contains(it))
            && !name.contains("image/")
            && !name.contains("openxml")
    };
    !listed.split(',').all(is_for_fields)
}

/// `root`, its targets and branches, and what it has under the keywords `through`, in order.
fn reached(
    root: Option<&Json>,
    through: &[&str],
    named: &dyn Schemas,
) -> Result<Vec<Object>, Error> {
    let (mut pending, mut found) = (Vec::from_iter(root.cloned()), Vec::new());
    for _ in 0..MAX_STEPS {
        let Some(schema) = pending.pop() else { break };
        let Json::Object(schema) = schema else { continue };
        let branches = ["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| schema.items(key));
        let below = through.iter().filter_map(|key| schema.get(key));
        pending.extend(branches.chain(below).rev().cloned());
        pending.extend(target(&schema).map(|name| named.get(name)).transpose()?.flatten());
        found.push(schema);
    }
    Ok(found)
}
