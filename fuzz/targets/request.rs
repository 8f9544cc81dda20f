//! No argument, valid or not, takes a request off its server or out of its place.

#![no_main]

use percent_encoding::percent_decode_str;
use toolvane_fuzz::values;
use toolvane_tools::{Request, RequestOptions};

const BASE: &str = "http://127.0.0.1/api";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolvane_fuzz::mutation::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    let mut rng = toolvane_fuzz::choices(source);
    for tool in toolvane_fuzz::tools(source) {
        tool.access();
        let schema = tool.input_schema().unwrap();
        for _ in 0..4 {
            let arguments = values::like(&schema, &mut rng);
            let options = RequestOptions { base_url: Some(BASE), multi_segment: &[] };
            if let Ok(request) = tool.request(&arguments, options) {
                assert!(is_contained(&request), "{arguments} gave {request:?}");
            }
        }
    }
});

fn is_contained(Request { url, headers, .. }: &Request) -> bool {
    let path = url.strip_prefix(BASE).and_then(|rest| rest.split('?').next()).unwrap_or_default();
    let segments = percent_decode_str(path).decode_utf8_lossy();
    path.starts_with('/')
        && segments.split(['/', '\\']).all(|segment| segment != "..")
        && url.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#')
        && headers
            .iter()
            .all(|(name, value)| !format!("{name}{value}").contains(['\r', '\n', '\0']))
}
