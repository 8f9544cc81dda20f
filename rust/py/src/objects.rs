//! JSON trees as Python objects, without a detour through text. Integers keep all their digits.

use foldhash::HashMap;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};
use toolvane_spec::json::{Json, Object};

/// A new `dict` that shares no container with any other.
pub fn dict<'py>(py: Python<'py>, object: &Object) -> PyResult<Bound<'py, PyDict>> {
    Builder { py, keys: HashMap::default() }.dict(object)
}

struct Builder<'py, 'a> {
    py: Python<'py>,
    /// Schemas repeat a few keys, and Python hashes each string only once.
    keys: HashMap<&'a str, Bound<'py, PyString>>,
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

    fn value(&mut self, value: &'a Json) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match value {
            Json::Null => Ok(py.None().into_bound(py)),
            Json::Bool(flag) => flag.into_bound_py_any(py),
            Json::String(text) => text.as_str().into_bound_py_any(py),
            Json::Number(number) => match number.as_str() {
                digits if digits.contains(['.', 'e', 'E']) => number.to_f64().into_bound_py_any(py),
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
