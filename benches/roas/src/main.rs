//! Converts specs to OpenAPI 3.1 with roas, a peer that `benches/speed.py` times.
//!
//! `roas-driver VERSION OUT FILE...` writes each file as JSON into the folder `OUT`, and prints
//! the name of each that roas refuses, a tab and the cause.
//!
//! Being told the files' version, 2.0 or 3.0, lets roas read them straight into its types. Its own
//! command converts one file for each process, and goes through `serde_json::Value` both ways.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use roas::{v2, v3_0, v3_1};
use serde::de::DeserializeOwned;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [version, out, files @ ..] = arguments.as_slice() else {
        return Err("usage: roas-driver VERSION OUT FILE...".into());
    };
    fs::create_dir_all(out)?;
    for (number, file) in files.iter().enumerate() {
        match convert(version, file) {
            Ok(json) => fs::write(Path::new(out).join(format!("{number}.json")), json)?,
            Err(error) => println!("{file}\t{}", error.to_string().escape_debug()),
        }
    }
    Ok(())
}

fn convert(version: &str, file: &str) -> Result<Vec<u8>> {
    let spec: v3_0::spec::Spec = match version {
        "2.0" => read::<v2::spec::Spec>(file)?.into(),
        _ => read(file)?,
    };
    Ok(serde_json::to_vec(&v3_1::spec::Spec::from(spec))?)
}

fn read<T: DeserializeOwned>(file: &str) -> Result<T> {
    let text = fs::read_to_string(file)?;
    if file.ends_with(".yaml") {
        Ok(serde_yaml_ng::from_str(&text)?)
    } else {
        Ok(serde_json::from_str(&text)?)
    }
}
