//! What an unquoted scalar means.
//!
//! This is YAML 1.2's core schema, so dates, `no` and `21:30` are strings. So are `017`, whose
//! zero a number would lose, and `.inf` and `.nan`, which JSON does not have.

use crate::json::{Json, Number};

/// The value of `text`, unless that is the string itself.
#[inline]
pub(super) fn resolve(text: &str) -> Option<Json> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Json::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ if matches!(text.as_bytes(), [b'0'..=b'9' | b'+' | b'-' | b'.', ..]) => {
            Number::parse(text).or_else(|| parse_yaml_number(text)).map(Json::from)
        }
        _ => None,
    }
}

/// The numbers that JSON spells otherwise: `+1`, `.5`, `1.`, `0x1F` and `0o17`.
fn parse_yaml_number(text: &str) -> Option<Number> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|it| !it.starts_with(['+', '-'])) {
            return i64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let mantissa = match mantissa.split_once('.') {
        _ if mantissa == "." || mantissa.starts_with('-') => return None,
        Some(("", _)) => format!("0{mantissa}"),
        Some((_, "")) => format!("{mantissa}0"),
        _ => mantissa.to_owned(),
    };
    Number::parse(&[sign, &mantissa, exponent].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_core_schema_is_resolved() {
        #[rustfmt::skip]
        let values = [
            ("~", "null"), ("True", "true"), ("1.10", "1.10"), ("-1e3", "-1e3"), ("+1", "1"),
            ("-.5", "-0.5"), ("2.", "2.0"), ("0x1F", "31"), ("0o17", "15"),
        ];
        for (text, value) in values {
            assert_eq!(resolve(text).unwrap().to_string(), value);
        }
        for text in
            "no On y 017 -017 089 2031-05-21 21:30 1_000 3.0.3 .inf . - +-1 0x 1e".split(' ')
        {
            assert_eq!(resolve(text), None, "{text}");
        }
    }
}
