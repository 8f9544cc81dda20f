//! Problems lie within the file, emending twice changes nothing, and each downgrade can be read.

#![no_main]

use toolvane_spec::files::NoFiles;
use toolvane_spec::json::Json;
use toolvane_spec::{DowngradeTarget, Options, convert, downgrade, validate};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolvane_fuzz::mutation::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    for problem in validate::validate(source, &NoFiles).unwrap_or_default() {
        assert!(!problem.message.is_empty(), "{problem:?}");
        let lines = source.split(|byte| b"\r\n".contains(byte)).count();
        assert!(problem.line.is_none_or(|line| (1..=lines).contains(&line)), "{problem:?}");
    }
    let options = Options { force_one_of: toolvane_fuzz::choices(source).u8(..4) == 0 };
    let Ok(first) = convert(source, options) else { return };
    let emended = Json::from(first.root.clone()).to_string();
    let second = convert(emended.as_bytes(), options).unwrap();
    assert_eq!(Json::from(second.root).to_string(), emended);

    for version in [DowngradeTarget::V3_0, DowngradeTarget::V2_0] {
        let Ok(older) = downgrade(first.root.clone(), version) else { continue };
        convert(&Json::from(older.root).to_bytes(), options).unwrap();
    }
});
