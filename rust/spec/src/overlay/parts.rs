//! Bringing the path items and operations of a multi-file spec into its own tree.
//!
//! Otherwise `$.paths.*.delete` would miss the operations that lie in other files. The references
//! inside them are rewritten to start from the spec, and are left to the bundler, as is any
//! reference that cannot be followed here.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use crate::bundle::INLINED_MEGABYTES;
use crate::files::{Files, MAX_FILES, is_url, join};
use crate::json::{Json, Size, Text, pointer};
use crate::read::{decode, parse_part};
use crate::refs::is_bare_name;
use crate::{Error, METHODS};

/// How many references in a row are followed.
const MAX_HOPS: usize = 8;

pub(super) fn inline_operations(root: &mut Json, files: &dyn Files) -> Result<(), Error> {
    let mut parts = Parts { files, trees: HashMap::default(), inlined: 0 };
    let Some(paths) = root.as_object_mut().and_then(|it| it.get_mut("paths")) else {
        return Ok(());
    };
    parts.inline(paths)?;
    for (_, item) in paths.as_object_mut().into_iter().flat_map(|it| it.iter_mut()) {
        parts.inline(item)?;
        for (key, operation) in item.as_object_mut().into_iter().flat_map(|it| it.iter_mut()) {
            if METHODS.contains(&key.as_str()) {
                parts.inline(operation)?;
            }
        }
    }
    Ok(())
}

struct Parts<'a> {
    files: &'a dyn Files,
    trees: HashMap<String, Option<Json>>,
    inlined: usize,
}

impl Parts<'_> {
    /// Replaces `value` by what it refers to in another file. The fields beside `$ref` stay.
    fn inline(&mut self, value: &mut Json) -> Result<(), Error> {
        for _ in 0..MAX_HOPS {
            let reference = value.get("$ref").and_then(Json::as_str);
            let Some(Json::Object(mut target)) = reference.and_then(|it| self.target(it)) else {
                break;
            };
            let siblings = value.as_object().into_iter().flatten().filter(|it| it.0 != "$ref");
            target.extend(siblings.cloned());
            *value = target.into();
            self.inlined += Size::of(value).bytes;
            if self.inlined > INLINED_MEGABYTES * 1_000_000 {
                return Err(Error::TooLarge { megabytes: INLINED_MEGABYTES });
            }
        }
        Ok(())
    }

    fn target(&mut self, reference: &str) -> Option<Json> {
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let (files, address) = (self.files, join(self.files.address(), file));
        let is_pointer = fragment.is_empty() || fragment.starts_with('/');
        if address == files.address() || !is_pointer || self.trees.len() >= MAX_FILES {
            return None;
        }
        let tree = self.trees.entry(address).or_insert_with_key(|address| {
            let content = files.read(address).ok()?;
            let written = parse_part(address, &decode(&content).ok()?).ok()?.value;
            let mut tree = written.clone();
            Part { address, written: &written }.rebase(&mut tree, "");
            Some(tree)
        });
        at_fragment(tree.as_ref()?, fragment).cloned()
    }
}

struct Part<'a> {
    address: &'a str,
    written: &'a Json,
}

impl Part<'_> {
    /// Rewrites the references in `value`, which is the member `name` of its parent.
    fn rebase(&self, value: &mut Json, name: &str) {
        match value {
            Json::Array(items) => items.iter_mut().for_each(|item| self.rebase(item, "")),
            Json::Object(object) => {
                for (key, member) in object.iter_mut() {
                    let is_mapping = name == "mapping" || key == "defaultMapping";
                    match member {
                        Json::String(text)
                            if key == "$ref" || is_mapping && !is_bare_name(text) =>
                        {
                            self.rebase_reference(text);
                        }
                        // An example may be a file as a whole, but what it holds is literal.
                        _ if name == "example" => {}
                        _ if name == "properties" => self.rebase(member, ""),
                        _ => self.rebase(member, key),
                    }
                }
            }
            _ => {}
        }
    }

    fn rebase_reference(&self, reference: &mut Text) {
        let (file, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
        // What the part itself lacks is looked for in the spec, as the bundler does.
        if file.is_empty() && at_fragment(self.written, fragment.trim_start_matches('#')).is_none()
        {
            return;
        }
        let mut address = join(self.address, file);
        if !is_url(&address) {
            address = address.replace('%', "%25").replace('#', "%23");
        }
        *reference = (address + fragment).into();
    }
}

fn at_fragment<'a>(tree: &'a Json, fragment: &str) -> Option<&'a Json> {
    pointer::get(tree, &percent_decode_str(fragment).decode_utf8_lossy())
}
