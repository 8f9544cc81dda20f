//! Any bytes are read or refused, and what is read can be written and read again.

#![no_main]

use toolvane_spec::files::NoFiles;
use toolvane_spec::json::{self, Json};
use toolvane_spec::{read, validate, yaml};

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    if let Err(error) = validate::validate(source, &NoFiles) {
        validate::refusal(&error, source);
    }
    toolvane_fuzz::tools(source);

    // Whatever serde_json reads, our scanner must read as the same value.
    if let Ok(expected) = serde_json::from_slice::<serde_json::Value>(source) {
        let written = json::parse(source).expect("it is JSON").to_bytes();
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&written).unwrap(), expected);
    }

    let Ok(parsed) = read::decode(source).and_then(|text| read::parse(&text)) else { return };
    assert_eq!(json::parse(&parsed.value.to_bytes()).as_ref(), Ok(&parsed.value));
    if let Json::Object(object) = &parsed.value {
        let mut text = Vec::new();
        yaml::write(object, &mut text);
        let again = read::decode(&text).and_then(|text| read::parse(&text));
        assert_eq!(again.map(|it| it.value), Ok(parsed.value));
    }
});
