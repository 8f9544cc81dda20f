//! One way to fit a schema: keywords that all apply, with no reference or union left among them.

use std::cmp::Ordering;
use std::fmt;

use foldhash::HashSet;
use toolvane_spec::Types;
use toolvane_spec::json::{Json, Number, Object, Text};

use crate::schema::{as_object, distinct};

/// For each type, the keywords of its lower and upper bounds.
pub(crate) const RANGES: [(Types, &str, &str); 5] = [
    (Types::NUMBER, "minimum", "maximum"),
    (Types::STRING, "minLength", "maxLength"),
    (Types::ARRAY, "minItems", "maxItems"),
    (Types::ARRAY, "minContains", "maxContains"),
    (Types::OBJECT, "minProperties", "maxProperties"),
];

/// Below this, a float holds every integer exactly.
const EXACT_FLOATS: f64 = 9e15;

#[derive(Clone)]
pub(crate) struct Alternative {
    /// The named schema that it comes from.
    pub name: Option<Text>,
    /// Their references, `allOf` and unions are spent, and must be ignored.
    pub parts: Vec<Object>,
    /// The types of the values that can fit.
    pub types: Types,
    /// The only values that fit, if they are listed.
    pub values: Option<Vec<Json>>,
}

/// One end of a range.
#[derive(Clone, PartialEq)]
pub(crate) struct Bound {
    value: Number,
    exclusive: bool,
    lower: bool,
}

impl Alternative {
    pub(super) fn new(name: Option<Text>, parts: Vec<Object>) -> Self {
        let mut made = Self { name, parts, types: Types::ALL, values: None };
        let declared = made.all("type").map(Types::allowed_by).fold(Types::ALL, |a, b| a & b);
        made.types = if made.is_false() { Types::NONE } else { declared };
        let lists = made.all("enum").filter_map(Json::as_array);
        let mut lists = lists.chain(made.all("const").map(std::slice::from_ref));
        let values = lists.next().map(|first| {
            let others: Vec<HashSet<&Json>> = lists.map(|list| list.iter().collect()).collect();
            let in_all = |value: &&Json| others.iter().all(|list| list.contains(value));
            distinct(first.iter().filter(in_all).filter(|value| made.is_in_range(value)))
        });
        if let Some(values) = &values {
            made.types = values.iter().map(Types::of).collect();
        }
        Self { values, ..made }
    }

    /// The value of `keyword` in each part that has it.
    pub fn all<'a>(&'a self, keyword: &'a str) -> impl Iterator<Item = &'a Json> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    /// Whether it is the schema `false`, which forbids a value on purpose.
    pub fn is_false(&self) -> bool {
        self.all("not").any(|not| as_object(Some(not)).is_empty())
    }

    /// The values that fit and can be listed: those of an `enum`, or else null and the booleans.
    pub fn listed(&self) -> Vec<Json> {
        self.values.clone().unwrap_or_else(|| {
            let few = [Json::Null, true.into(), false.into()].into_iter();
            few.filter(|value| self.types.meets(Types::of(value))).collect()
        })
    }

    /// Whether it takes values of `types` that it does not list.
    pub fn is_open(&self, types: Types) -> bool {
        self.values.is_none() && self.types.meets(types)
    }

    /// The schemas under `keyword`, such as `items`, which all apply.
    pub fn below(&self, keyword: &str) -> Vec<Object> {
        self.all(keyword).map(|schema| as_object(Some(schema))).collect()
    }

    /// The keys of a map such as `properties`, in order and each once.
    pub fn keys<'a>(&'a self, keyword: &'a str) -> Vec<&'a str> {
        let mut seen = HashSet::default();
        let keys = self.all(keyword).filter_map(Json::as_object).flat_map(Object::keys);
        keys.map(Text::as_str).filter(|key| self.parts.len() == 1 || seen.insert(*key)).collect()
    }

    /// The schemas for `key` in a map such as `properties`. Empty if it is not there.
    pub fn member(&self, keyword: &str, key: &str) -> Vec<Object> {
        self.all(keyword).filter_map(|map| Some(as_object(Some(map.get(key)?)))).collect()
    }

    /// The names of the required properties, sorted.
    pub fn required(&self) -> Vec<&str> {
        let names = self.all("required").filter_map(Json::as_array).flatten();
        let mut names: Vec<_> = names.filter_map(Json::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The tightest bound under one of the keywords of [`RANGES`]. With `whole`, it is a bound on
    /// integers, so that "above 0" and "at least 1" are the same.
    pub fn bound(&self, keyword: &str, whole: bool) -> Option<Bound> {
        let lower = keyword.starts_with("min");
        let strict = match keyword {
            "minimum" => "exclusiveMinimum",
            "maximum" => "exclusiveMaximum",
            _ => "",
        };
        let given = self.all(keyword).map(|it| (it, false));
        let bounds = given.chain(self.all(strict).map(|it| (it, true))).filter_map(|(it, open)| {
            let bound = Bound { value: it.as_number()?.clone(), exclusive: open, lower };
            Some(if whole { bound.on_integers() } else { bound })
        });
        let is_vacuous = |bound: &Bound| {
            matches!(keyword, "minLength" | "minItems" | "minProperties")
                && bound.value.to_f64() <= 0.0
        };
        bounds.filter(|bound| !is_vacuous(bound)).max_by(Bound::tightness)
    }

    /// Whether `value` is of its types and within its bounds.
    pub fn is_in_range(&self, value: &Json) -> bool {
        let types = Types::of(value);
        let size: Number = match value {
            _ if !self.types.meets(types) => return false,
            Json::Number(number) => number.clone(),
            Json::String(text) => text.chars().count().into(),
            Json::Array(items) => items.len().into(),
            Json::Object(members) => members.len().into(),
            Json::Null | Json::Bool(_) => return true,
        };
        let range = RANGES.iter().find(|(of, ..)| of.meets(types));
        let keywords = range.into_iter().flat_map(|&(_, lower, upper)| [lower, upper]);
        keywords.filter_map(|keyword| self.bound(keyword, false)).all(|bound| bound.admits(&size))
    }
}

impl Bound {
    /// Greater if this one lets fewer values through.
    pub fn tightness(&self, other: &Self) -> Ordering {
        let order = self.value.cmp(&other.value);
        (if self.lower { order } else { order.reverse() })
            .then(self.exclusive.cmp(&other.exclusive))
    }

    /// Whether no value lies between this bound and the one at the `other` end.
    pub fn crosses(&self, other: &Self) -> bool {
        !self.admits(&other.value) || !other.admits(&self.value)
    }

    fn admits(&self, value: &Number) -> bool {
        match value.cmp(&self.value) {
            Ordering::Equal => !self.exclusive,
            order => order.is_gt() == self.lower,
        }
    }

    fn on_integers(self) -> Self {
        let value = self.value.to_f64();
        let nearest = match (self.lower, self.exclusive) {
            _ if value.abs() >= EXACT_FLOATS => return self,
            (true, true) => value.floor() + 1.0,
            (true, false) => value.ceil(),
            (false, true) => value.ceil() - 1.0,
            (false, false) => value.floor(),
        };
        Self { value: (nearest as i64).into(), exclusive: false, ..self }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.exclusive { " (exclusive)" } else { "" };
        write!(formatter, "{}{mark}", self.value.as_str())
    }
}
