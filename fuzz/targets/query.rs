//! Any query gives distinct hits in order, with scores that are numbers, and the same ones again.

#![no_main]

use std::collections::HashSet;
use std::sync::LazyLock;

use toolvane_catalog::search::{Filter, Options, Query, Searcher, Strategy};
use toolvane_fuzz::catalog::{self, StaticEmbedder};
use toolvane_fuzz::splicing::Splicer;
use toolvane_spec::json::{self, Json};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    " don't ", " don’t ", " do not ", " never ", " without ", " instead of ", " no need to ", " but ",
    " stop ", " just ", " then ", " and ", " was ", " please ", " which ", " how many ", " all ",
    " list ", " delete ", " deleting ", "ing", "ed", "'s", " refnud", " isssue", " WeatherAPI", " v2",
    " payments", " POST ", " https://a.example.com/b", " 2026-01-02", " $5.00", ", ", ". ", "; ", "\n",
    "'", "`", "“", "”", "‘", "’", "(", ")", "不", "不要", "别", "的", "了", "吗", "把", "并且", "然后", "退款",
    "創建", "列表", "，", "。", "、", "「", "」", "《", "Ａ", "１", "ß", "ǅ", "ﬁ", "ﷺ", "㍿", "𠀀", "か", "한",
    "\u{301}", "\u{a0}", "\u{3000}", "\u{200d}",
];

static SPLICER: LazyLock<Splicer> =
    LazyLock::new(|| Splicer::new(&[include_str!("../seeds/query/english.json")], TOKENS));

static SEARCHER: LazyLock<Searcher> = LazyLock::new(|| {
    let folder = catalog::build("query", &["examples/specs", "fuzz/seeds/query/shop.jsonl"]);
    catalog::searcher(catalog::open(&folder).unwrap())
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    SPLICER.mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(init: toolvane_fuzz::use_one_thread(), |source: &[u8]| {
    if let Ok(input) = json::parse(source) {
        check(&input, &mut toolvane_fuzz::choices(source));
    }
});

fn check(input: &Json, rng: &mut fastrand::Rng) {
    let field = |key| input.get(key).and_then(Json::as_str).map(str::to_owned);
    let Some(text) = field("text") else { return };
    let queries = [Query { text, hint: field("hint") }];
    let options = Options {
        explain: rng.bool(),
        strategy: if rng.u8(..8) > 0 { Strategy::Soft } else { Strategy::McpZero },
        filter: Filter { servers: field("servers").map(|it| vec![it]), ..Filter::default() },
        ..catalog::options(rng.usize(1..8))
    };
    let search = || SEARCHER.search(&queries, &options, &StaticEmbedder).unwrap().remove(0);
    let hits = search();
    assert!(hits.len() <= options.k);
    assert_eq!(HashSet::<_>::from_iter(hits.iter().map(|hit| &hit.id)).len(), hits.len());
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score), "{hits:?}");
    for hit in &hits {
        assert!(hit.score.is_finite() && (0.0..=1.0).contains(&hit.confidence), "{hit:?}");
    }
    match rng.u8(..4) {
        0 => assert_eq!(search(), hits),
        1 => _ = SEARCHER.search_servers(&queries[0].text, options.k, &StaticEmbedder).unwrap(),
        _ => {}
    }
}
