//! A definition keeps to its budget, what it folds can be unfolded, and any reply is judged.

#![no_main]

use toolvane_fuzz::values;
use toolvane_spec::json::Json;
use toolvane_tools::{Dialect, Error, Toolset};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    toolvane_fuzz::mutation::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    let mut rng = toolvane_fuzz::choices(source);
    let Some(tool) = rng.choice(toolvane_fuzz::tools(source)) else { return };
    let name = rng.choice(Vec::from_iter(Dialect::names())).unwrap();
    let dialect = Dialect::new(name, rng.bool()).or_else(|_| Dialect::new(name, false)).unwrap();
    let budget = if rng.bool() { rng.usize(100..1200) } else { 16 << 10 };
    let hidden = Vec::from_iter((rng.u8(..4) == 0).then(|| vec!["body".into(), "a".into()]));

    let toolset = match Toolset::new(vec![tool.clone()], vec![hidden], dialect, budget) {
        Err(Error::Limit(_)) => return,
        made => made.unwrap(),
    };
    let definition = Json::from(toolset.definitions().next().unwrap().clone()).to_string();
    assert!(definition.len() <= budget, "{name} exceeds {budget} bytes: {definition}");
    for pointer in toolset.folded().flatten().flatten() {
        let unfolded = toolset.unfold(0, pointer, 16 << 10);
        assert!(matches!(unfolded, Ok(_) | Err(Error::Limit(_))), "{name}: {unfolded:?}");
    }
    toolset.hidden_schema(0).unwrap();

    let own = values::like(&tool.input_schema().unwrap(), &mut rng);
    for reply in [values::like(toolset.schema(0), &mut rng), toolset.express(0, own)] {
        let resolved = toolset.resolve(0, reply.clone());
        assert!(matches!(resolved, Ok(_) | Err(Error::Arguments(_))), "{reply}: {resolved:?}");
    }
});
