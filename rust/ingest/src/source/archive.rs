//! The files of a zip or tar archive. They are held in memory, so no name can lead to the disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Source, SourceFile};

/// What stands between an archive's address and the path of a file in it.
const SEPARATOR: &str = "#/";

/// Each file's content, or why it was not unpacked, by its path in the archive.
pub type Archive = BTreeMap<String, Result<Arc<[u8]>, String>>;

impl Source {
    /// The path in this source of the file at `address`, if that was unpacked from it.
    pub fn member_at<'a>(&self, address: &'a str) -> Option<&'a str> {
        address.strip_prefix(self.path.to_str()?)?.strip_prefix(SEPARATOR)
    }

    /// The address of the archive that the file at `address` lies in, or else its own.
    pub fn container_of(address: &str) -> &str {
        address.split_once(SEPARATOR).map_or(address, |(archive, _)| archive)
    }

    /// The file at the path `member` of this archive.
    pub(super) fn unpacked(&self, member: &str) -> SourceFile {
        let path = format!("{}{SEPARATOR}{member}", self.path.display());
        let mut file = self.file(self.id_below(Path::new(member)), path.into(), 0);
        match self.scope.archive.as_ref().and_then(|archive| archive.get(member)) {
            Some(Ok(content)) => {
                (file.bytes, file.content) = (content.len() as u64, Some(Arc::clone(content)));
            }
            Some(Err(reason)) => file.failure = Some(reason.clone()),
            None => {}
        }
        SourceFile { member: Some(member.to_owned()), ..file }
    }
}
