//! An overlay is refused by name, or does to a spec what its actions do one at a time.

#![no_main]

use std::sync::LazyLock;

use toolvane_fuzz::splicing::Splicer;
use toolvane_spec::files::NoFiles;
use toolvane_spec::json::{self, Json};
use toolvane_spec::overlay::{Overlay, apply};
use toolvane_spec::{Options, convert, convert_parsed, read, validate};

const NAME: &str = "edits.json";

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "$", "@", ".", "..", "*", ".*", "..*", "[*]", "[0]", "[-1]", "[0,0]", "[*,*]", "[1:]", "[::-1]",
    "[::0]", "[9007199254740991]", "[?@]", "[?@.*]", "[?$..*]", "[?@..*]", "[?", "[", "]", "(", ")", "'",
    "\\u", "\\ud800", ",", "!", " == ", " < ", " && ", " || ", "1e400", "1.5", "null", "length(@)",
    "count(@..*)", "match(@, '(a*)*')", "{99999}", ".paths", ".tags", ".get", ".x-a", ".200", ".$ref",
];

static SPLICER: LazyLock<Splicer> = LazyLock::new(|| {
    let examples = [
        include_str!("../seeds/overlay/filters.yaml"),
        include_str!("../seeds/overlay/paths.yaml"),
    ];
    Splicer::new(&examples, TOKENS)
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    SPLICER.mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(input) = read::decode(source).and_then(|text| read::parse(&text)) else { return };
    if let Some((spec, overlay)) = input.value.get("spec").zip(input.value.get("overlay")) {
        check(spec, overlay);
    }
});

fn check(spec: &Json, written: &Json) {
    let mut patched = spec.clone();
    let applied = Overlay::read(NAME, &written.to_bytes())
        .and_then(|overlay| apply(std::slice::from_ref(&overlay), &mut patched).map(|_| [overlay]));
    let overlays = match applied {
        Ok(overlays) => overlays,
        Err(error) => return assert!(error.to_string().contains(NAME), "{error}"),
    };
    assert_eq!(json::parse(&patched.to_bytes()).as_ref(), Ok(&patched));

    // Queries run on a mirror of the tree, which this builds afresh for each action.
    let mut stepwise = spec.clone();
    for action in written.get("actions").and_then(Json::as_array).unwrap() {
        let mut single = written.as_object().unwrap().clone();
        single.insert("actions", vec![action.clone()]);
        let single = Overlay::read(NAME, &Json::from(single).to_bytes()).unwrap();
        apply(&[single], &mut stepwise).unwrap();
    }
    assert_eq!(stepwise.to_string(), patched.to_string());

    let (text, options) = (spec.to_string(), Options::default());
    _ = validate::validate_overlaid(text.as_bytes(), &NoFiles, &overlays);
    let Ok(parsed) = read::parse(&text) else { return };
    if let Ok(document) = convert_parsed(parsed, &overlays, &NoFiles, options)
        && !toolvane_spec::import::is_importable(&patched)
    {
        assert_eq!(document.root, convert(&patched.to_bytes(), options).unwrap().root);
    }
}
