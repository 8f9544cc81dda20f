//! Files in arguments. A file is its own content, never a path or an address to read it from.

use data_encoding::BASE64_NOPAD;
use percent_encoding::percent_decode_str;

use super::escape::is_token;

/// What a string stands for where the spec asks for bytes.
pub(super) struct File {
    pub name: Option<String>,
    pub media_type: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads `data:image/png;name=a.png;base64,...` (RFC 2397). Any other text is the content.
    pub fn parse(text: &str) -> Result<File, &'static str> {
        let url = text.strip_prefix("data:").and_then(|rest| rest.split_once(','));
        let Some((head, data)) = url.filter(|(head, _)| is_head(head)) else {
            return Ok(File { name: None, media_type: None, bytes: text.into() });
        };
        let bytes = if head.ends_with(";base64") {
            let digits: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let padding = digits.iter().rev().take_while(|&&byte| byte == b'=').count();
            let decoded = BASE64_NOPAD.decode(&digits[..digits.len() - padding]);
            decoded.map_err(|_| "is a data URL whose content is not valid base64")?
        } else {
            percent_decode_str(data).collect()
        };
        let mut fields = head.split(';');
        let media_type = fields.next().filter(|name| !name.is_empty()).map(str::to_owned);
        let name = fields.find_map(|f| f.strip_prefix("name=").or(f.strip_prefix("filename=")));
        let name = name.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned());
        Ok(File { name, media_type, bytes })
    }
}

fn is_head(head: &str) -> bool {
    let media_type = head.split(';').next().unwrap_or(head);
    media_type.is_empty()
        || media_type.split_once('/').is_some_and(|(a, b)| is_token(a) && is_token(b))
}
