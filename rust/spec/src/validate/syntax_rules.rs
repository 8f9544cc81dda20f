//! Checks and repairs strings that have a syntax, such as hosts, paths and status codes.

use crate::grammar::{METHODS, Syntax};
use crate::{Version, suggest};

pub(super) fn conforms(text: &str, syntax: Syntax, version: Version) -> bool {
    let made_of = |extra: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
    };
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match syntax {
        Syntax::Free => true,
        Syntax::Version if version == Version::V2_0 => text == "2.0",
        Syntax::Version => {
            let release = text.split_once('-').map_or(text, |(release, _)| release);
            !text.ends_with('-') && release.split('.').map(digits).eq([true; 3])
        }
        Syntax::Host => {
            let (host, port) = text.split_once(':').unwrap_or((text, "0"));
            !host.is_empty() && !host.contains(['{', '}', '/', ' ', '\\']) && digits(port)
        }
        Syntax::Path => text.starts_with('/'),
        Syntax::Status if text == "default" => true,
        Syntax::Status if version == Version::V2_0 => text.len() == 3 && digits(text),
        Syntax::Status => matches!(
            text.as_bytes(),
            [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'X', b'X']
        ),
        Syntax::Component => made_of("._-"),
        Syntax::Token => made_of("!#$%&'*+.^_`|~-"),
        Syntax::OtherMethod => {
            let mut fields = METHODS.iter().chain(&["query"]);
            conforms(text, Syntax::Token, version) && fields.all(|it| it.to_uppercase() != text)
        }
        Syntax::PathParameter => !text.is_empty() && !text.contains(['{', '}']),
        Syntax::Anchor => {
            made_of("._-") && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        }
        Syntax::Base => !text.strip_suffix('#').unwrap_or(text).contains('#'),
    }
}

/// `text` corrected to conform to `syntax`, if there is exactly one way to do that.
pub(super) fn repair(text: &str, syntax: Syntax, version: Version) -> Option<String> {
    let repaired = match syntax {
        Syntax::Version if version == Version::V2_0 => "2.0".into(),
        Syntax::Version => format!("{text}.0"),
        Syntax::Host => text.rsplit("://").next()?.split('/').next()?.into(),
        Syntax::Path if !text.contains("://") => format!("/{text}"),
        Syntax::Status if suggest::distance(text, "default").is_some() => "default".into(),
        Syntax::Status => text.trim().to_uppercase(),
        Syntax::PathParameter => text.replace(['{', '}'], ""),
        _ => return None,
    };
    conforms(&repaired, syntax, version).then_some(repaired)
}

/// The names between braces in a path or a server's URL.
pub(super) fn variables(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
