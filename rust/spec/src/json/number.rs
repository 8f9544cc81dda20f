//! Numbers kept as they were written, so that no digit is lost.

use std::cmp::Ordering;

use ecow::eco_format;
use jiter::Jiter;

use super::Text;

/// A number in JSON syntax. It compares by its exact decimal value.
#[derive(Clone, Debug)]
pub struct Number(pub(super) Text);

impl Number {
    /// The number that `text` spells, if all of it is one in JSON syntax.
    pub fn parse(text: &str) -> Option<Self> {
        let length = Jiter::new(text.as_bytes()).next_number_bytes().ok()?.len();
        (length == text.len()).then(|| Self(text.into()))
    }

    /// The digits as written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// Whether the fractional part is zero, as it is in `1.0` and `1e3`.
    pub fn is_integer(&self) -> bool {
        let Decimal { digits, point, .. } = Decimal::of(self);
        digits.is_empty() || digits.len() as i64 <= point
    }
}

/// The value `sign × 0.digits × 10^point`, with no zero at either end of `digits`.
struct Decimal {
    sign: i8,
    point: i64,
    digits: String,
}

impl Decimal {
    fn of(number: &Number) -> Self {
        let unsigned = number.0.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let padded = [whole, fraction].concat();
        let digits = padded.trim_start_matches('0');
        let shift = digits.len() as i64 - fraction.len() as i64;
        // Going through a float saturates exponents that are too long for an integer.
        let exponent = exponent.parse::<f64>().unwrap_or_default() as i64;
        Self {
            sign: match (digits.is_empty(), number.0.starts_with('-')) {
                (true, _) => 0,
                (false, true) => -1,
                (false, false) => 1,
            },
            point: exponent.saturating_add(shift),
            digits: digits.trim_end_matches('0').to_owned(),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0 == other.0 {
            return Ordering::Equal;
        }
        let (a, b) = (Decimal::of(self), Decimal::of(other));
        let magnitude = (a.point, &a.digits).cmp(&(b.point, &b.digits));
        match (a.sign, b.sign) {
            (1, 1) => magnitude,
            (-1, -1) => magnitude.reverse(),
            _ => a.sign.cmp(&b.sign),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(eco_format!("{value}"))
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self(eco_format!("{value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn numbers_compare_by_exact_value() {
        let ascending: &[&[&str]] = &[
            &["-1e3", "-1000.0"],
            &["-0.5"],
            &["0", "-0", "0.0e9"],
            &["0.05", "5e-2"],
            &["1", "1.00", "10E-1"],
            &["9223372036854775807"],
            &["9223372036854775808"],
            &["1e400"],
        ];
        for (i, lefts) in ascending.iter().enumerate() {
            for (j, rights) in ascending.iter().enumerate() {
                for left in *lefts {
                    for right in *rights {
                        assert_eq!(number(left).cmp(&number(right)), i.cmp(&j), "{left} {right}");
                    }
                }
            }
        }
    }

    #[test]
    fn integers_are_told_by_value() {
        for (text, integer) in [("0.0", true), ("1.5e1", true), ("100", true), ("15e-1", false)] {
            assert_eq!(number(text).is_integer(), integer, "{text}");
        }
    }

    #[test]
    fn only_json_syntax_is_a_number() {
        for text in ["", "017", "+1", "1.", " 1", "1 ", "1x", "NaN", "true"] {
            assert!(Number::parse(text).is_none(), "{text:?}");
        }
    }
}
