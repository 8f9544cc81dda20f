//! JSON trees to Python objects and back, without a detour through text. Integers keep all their
//! digits, and so do the decimals in arguments.

use foldhash::HashMap;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple, PyType};
use toolvane_spec::json::{Json, Number, Object, Text};
use toolvane_spec::pointer;
use toolvane_tools::{ARGUMENT_DEPTH, Problem};

use crate::{errors, stack};

/// Up to this power of ten, a `Decimal` is written without an exponent.
const PLAIN_EXPONENT: i64 = 100;
const STACK_IS_FULL: &str = "the nesting is too deep for this thread's stack";

/// A new `dict` that shares no container with any other.
pub fn dict<'py>(py: Python<'py>, object: &Object) -> PyResult<Bound<'py, PyDict>> {
    Builder { py, keys: HashMap::default(), exact: false }.dict(object)
}

/// Arguments as a new Python object. A decimal that a float would round is an `Exact`.
pub fn value<'py>(py: Python<'py>, value: &Json) -> PyResult<Bound<'py, PyAny>> {
    Builder { py, keys: HashMap::default(), exact: true }.value(value)
}

/// Arguments as a tree. What JSON cannot hold raises an `ArgumentsError` that says where it is.
pub fn json(arguments: &Bound<'_, PyAny>) -> PyResult<Json> {
    read(arguments, ARGUMENT_DEPTH).map_err(|NotJson { found, steps }| {
        if found == STACK_IS_FULL {
            return errors::LimitError::new_err(found);
        }
        let at = pointer::join(steps.iter().rev().map(Text::as_str));
        errors::arguments(&[Problem::mismatch("not-json", &at, "a JSON value".into(), found)])
    })
}

/// Something that JSON cannot hold, and the way back from it to the root.
struct NotJson {
    found: String,
    steps: Vec<Text>,
}

fn read(value: &Bound<'_, PyAny>, depth_left: usize) -> Result<Json, NotJson> {
    let foreign = |found: &str| NotJson { found: found.to_owned(), steps: Vec::new() };
    let text = |text: &Bound<'_, PyString>| {
        text.to_str().map(Text::from).map_err(|_| foreign("a string with a lone surrogate"))
    };
    let below = |step: Text, value: &Bound<'_, PyAny>| {
        if stack::is_nearly_full() {
            return Err(foreign(STACK_IS_FULL));
        }
        let too_deep = || foreign(&format!("nesting deeper than {ARGUMENT_DEPTH} levels"));
        read(value, depth_left.checked_sub(1).ok_or_else(too_deep)?).map_err(|mut foreign| {
            foreign.steps.push(step);
            foreign
        })
    };
    let unreadable = |error: PyErr| foreign(&format!("a value that raises {error}"));

    if value.is_none() {
        Ok(Json::Null)
    } else if let Ok(string) = value.cast::<PyString>() {
        text(string).map(Json::String)
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if let Ok(float) = value.cast::<PyFloat>() {
        let digits = format!("{:?}", float.value());
        let number = own_digits(float).or_else(|| Number::parse(&digits));
        number.map(Json::Number).ok_or_else(|| foreign(&digits))
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>().map(Json::from).or_else(|_| {
            let digits = value.py().get_type::<PyInt>().call_method1("__repr__", (value,));
            let number = Number::parse(&digits.map_err(unreadable)?.to_string());
            number.map(Json::Number).ok_or_else(|| foreign("an integer without digits"))
        })
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let items = value.try_iter().map_err(unreadable)?.enumerate();
        let items =
            items.map(|(at, item)| below(at.to_string().into(), &item.map_err(unreadable)?));
        items.collect::<Result<_, _>>().map(Json::Array)
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        let members = mapping.items().map_err(unreadable)?.into_iter().map(|pair| {
            let (key, value): (Bound<PyAny>, Bound<PyAny>) = pair.extract().map_err(unreadable)?;
            let key = text(key.cast().map_err(|_| foreign("a key that is not a string"))?)?;
            Ok((key.clone(), below(key, &value)?))
        });
        members.collect::<Result<_, _>>().map(Json::Object)
    } else if let Some(digits) = decimal_digits(value).map_err(unreadable)? {
        Number::parse(&digits).map(Json::Number).ok_or_else(|| foreign(&digits))
    } else {
        Err(foreign(&format!("a Python {}", value.get_type().name().map_err(unreadable)?)))
    }
}

/// The `repr` of a subclass of `float`, if it spells the value. NumPy's and an enum's do not.
fn own_digits(float: &Bound<'_, PyFloat>) -> Option<Number> {
    if float.is_exact_instance_of::<PyFloat>() {
        return None;
    }
    let number = Number::parse(float.repr().ok()?.to_str().ok()?)?;
    (number.to_f64() == float.value()).then_some(number)
}

/// The text of a `decimal.Decimal`, or `None` for any other value.
fn decimal_digits(value: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let decimal = DECIMAL.import(value.py(), "decimal", "Decimal")?;
    if !value.is_instance(decimal)? {
        return Ok(None);
    }
    // `str` writes 0.0000001 as 1E-7, which few servers take in a URL.
    let is_modest = value.call_method0("adjusted")?.extract::<i64>()?.abs() <= PLAIN_EXPONENT;
    decimal
        .call_method1("__format__", (value, if is_modest { "f" } else { "E" }))?
        .extract()
        .map(Some)
}

struct Builder<'py, 'a> {
    py: Python<'py>,
    /// Schemas repeat a few keys, and Python hashes each string only once.
    keys: HashMap<&'a str, Bound<'py, PyString>>,
    /// Off for schemas, which go to serializers that refuse a subclass of `float`.
    exact: bool,
}

impl<'py, 'a> Builder<'py, 'a> {
    fn dict(&mut self, object: &'a Object) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(self.py);
        for (key, value) in object {
            let value = self.value(value)?;
            let key = self.keys.entry(key).or_insert_with(|| PyString::new(self.py, key));
            dict.set_item(&*key, value)?;
        }
        Ok(dict)
    }

    fn decimal(&self, number: &Number) -> PyResult<Bound<'py, PyAny>> {
        let float = number.to_f64();
        if !self.exact || Number::parse(&format!("{float:?}")).as_ref() == Some(number) {
            return float.into_bound_py_any(self.py);
        }
        self.py.import("toolvane.exact_json")?.call_method1("Exact", (number.as_str(),))
    }

    fn value(&mut self, value: &'a Json) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match value {
            Json::Array(_) | Json::Object(_) if stack::is_nearly_full() => {
                Err(errors::LimitError::new_err(STACK_IS_FULL))
            }
            Json::Null => Ok(py.None().into_bound(py)),
            Json::Bool(flag) => flag.into_bound_py_any(py),
            Json::String(text) => text.as_str().into_bound_py_any(py),
            Json::Number(number) => match number.as_str() {
                digits if digits.contains(['.', 'e', 'E']) => self.decimal(number),
                digits => py.get_type::<PyInt>().call1((digits,)),
            },
            Json::Array(items) => {
                let items = items.iter().map(|item| self.value(item));
                Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
            }
            Json::Object(object) => Ok(self.dict(object)?.into_any()),
        }
    }
}
