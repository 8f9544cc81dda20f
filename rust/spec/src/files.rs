//! How a spec reaches the other files that it refers to, since this crate does no I/O.
//!
//! An *address* is a URL, or a path with `/` that starts from the folder of the spec itself.

use fluent_uri::{Iri, IriRef};
use percent_encoding::percent_decode_str;

use crate::Code;

/// How many files one spec may refer to.
pub(crate) const MAX_FILES: usize = 20_000;

/// Loads the files that one spec refers to.
pub trait Files: Sync {
    /// The spec's own address: its file name or its URL.
    fn address(&self) -> &str;

    /// The content at `address`.
    fn read(&self, address: &str) -> Result<Vec<u8>, ReadError>;
}

/// Why a file that a spec refers to was not read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    /// It lies outside this folder, to which references are confined.
    #[error("it lies outside {0}; allow a wider folder with the `root` option")]
    Outside(String),
    /// Its name, or that of a folder on its way, starts with a dot. Such files hold secrets.
    #[error("hidden files and folders are not read")]
    Hidden,
    /// It is a URL, and fetching is off.
    #[error("allow fetching with the `fetch` option")]
    Remote,
    /// It is missing, unreadable or malformed.
    #[error("{0}")]
    Failed(String),
}

impl ReadError {
    /// The code of the note for a reference that is dropped for this reason.
    pub fn code(&self) -> Code {
        match self {
            ReadError::Outside(_) => Code::OutsideRef,
            ReadError::Hidden => Code::HiddenRef,
            ReadError::Remote => Code::RemoteRef,
            ReadError::Failed(_) => Code::DanglingRef,
        }
    }

    pub(crate) fn explain(&self, reference: &str) -> String {
        format!("{reference} ({self})")
    }
}

/// The loader for a spec without a location, which can refer to no other file.
pub struct NoFiles;

impl Files for NoFiles {
    fn address(&self) -> &str {
        ""
    }

    fn read(&self, address: &str) -> Result<Vec<u8>, ReadError> {
        Err(match is_url(address) {
            true => ReadError::Remote,
            false => {
                ReadError::Failed("the spec has no folder; name one with the `root` option".into())
            }
        })
    }
}

/// Whether `address` has a scheme and a host.
pub fn is_url(address: &str) -> bool {
    let is_scheme = |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    address.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// The address that the part of a reference before `#` names, in the file at `base`.
pub fn join(base: &str, reference: &str) -> String {
    if reference.is_empty() {
        return base.to_owned();
    }
    if is_url(reference) {
        return reference.to_owned();
    }
    if is_url(base) {
        let reference = reference.replace(' ', "%20");
        let joined =
            || IriRef::parse(&*reference).ok()?.resolve_against(&Iri::parse(base).ok()?).ok();
        // Whatever happens, what a URL refers to is never taken for a local path.
        return joined().map(Iri::into_string).filter(|it| is_url(it)).unwrap_or_else(|| {
            format!("{}/{reference}", base.rsplit_once('/').map_or(base, |(folder, _)| folder))
        });
    }
    let reference = percent_decode_str(reference).decode_utf8_lossy().replace('\\', "/");
    let path = match base.rsplit_once('/') {
        Some((folder, _)) if !reference.starts_with('/') => format!("{folder}/{reference}"),
        _ => reference,
    };
    let mut steps = Vec::new();
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        match steps.last() {
            Some(&last) if step == ".." && last != ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    [if path.starts_with('/') { "/" } else { "" }, &steps.join("/")].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_start_from_the_file_that_holds_them() {
        for (base, reference, address) in [
            ("api.yaml", "./models/a%20b.yaml", "models/a b.yaml"),
            ("models/a.yaml", "", "models/a.yaml"),
            ("models/a.yaml", "..\\..\\b.yaml", "../b.yaml"),
            ("../a.yaml", "../b.yaml", "../../b.yaml"),
            ("models/a.yaml", "/specs/b.yaml", "/specs/b.yaml"),
            ("a.yaml", "https://example.com/b", "https://example.com/b"),
            ("https://example.com/v1/a?x=1", "../b c.json", "https://example.com/b%20c.json"),
            ("https://example.com/v1/a", "/b.json", "https://example.com/b.json"),
            ("https://example.com/a", "file:/b.json", "https://example.com/file:/b.json"),
        ] {
            assert_eq!(join(base, reference), address);
        }
    }
}
