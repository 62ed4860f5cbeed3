//! Seeded generators of trees and paths. Their alphabets are small, so that paths find something.

use nbtkit::{NbtCompound, NbtList, NbtTag, TagKind};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{tag, units};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen a run.
pub fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random { Config { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

pub fn text() -> impl Strategy<Value = String> {
    let pieces = ["a", "A", "b", "ß", "SS", "é", "É", "K", "k", "石", "😀", "\0", "\"", "\\", "\n", "\u{7f}", "\u{85}"];
    vec(select(pieces.to_vec()), 0..4).prop_map(|pieces| pieces.concat())
}

fn key() -> impl Strategy<Value = String> {
    let odd = ["", "*", "a.b", "-a", "0", "a b", "\u{feff}a", "a key that is longer than any inline one"];
    prop_oneof![
        12 => select(vec!["a", "b", "c"]).prop_map(String::from),
        2 => select(odd.to_vec()).prop_map(String::from),
        1 => text(),
    ]
}

/// With `any_surrogate`, some strings have no spelling in Bedrock.
fn leaf(any_surrogate: bool) -> impl Strategy<Value = NbtTag> {
    let lone = if any_surrogate { vec![0xD83D, 0xDE00, 0xDC80, 0xDCC3, 0] } else { vec![0xDCFF, 0xDC80] };
    prop_oneof![
        3 => (0..3).prop_map(NbtTag::Int),
        2 => text().prop_map(NbtTag::from),
        1 => vec(prop_oneof![select(lone), Just(0x61)], 1..4).prop_map(|all| units(&all)),
        3 => prop_oneof![
            any::<i8>().prop_map(NbtTag::Byte),
            any::<i16>().prop_map(NbtTag::Short),
            any::<i32>().prop_map(NbtTag::Int),
            any::<i64>().prop_map(NbtTag::Long),
            (any::<u32>(), select(vec![0, 0x7F80_0000])).prop_map(|(bits, nan)| f32::from_bits(bits | nan).into()),
            (any::<u64>(), select(vec![0, 0x7FF << 52])).prop_map(|(bits, nan)| f64::from_bits(bits | nan).into()),
        ],
        2 => prop_oneof![
            vec(any::<i8>(), 0..4).prop_map(NbtTag::ByteArray),
            vec(any::<i32>(), 0..4).prop_map(NbtTag::IntArray),
            vec(any::<i64>(), 0..4).prop_map(NbtTag::LongArray),
        ],
        1 => (0..=12u8).prop_map(|id| NbtList::of_kind(TagKind::from_id(id).unwrap()).into()),
    ]
}

fn compound(value: impl Strategy<Value = NbtTag>) -> impl Strategy<Value = NbtTag> {
    // Owned compounds change their form when they grow large.
    let padding = prop_oneof![30 => Just(0), 1 => 120..140];
    (padding, vec((key(), value), 0..5)).prop_map(|(padding, entries)| {
        let padding = (0..padding).map(|number| (format!("k{number}"), NbtTag::Int(number)));
        padding.chain(entries).collect::<NbtCompound>().into()
    })
}

fn value(any_surrogate: bool) -> impl Strategy<Value = NbtTag> {
    leaf(any_surrogate).prop_recursive(4, 48, 4, |inner| {
        let uniform = |mut all: Vec<NbtTag>| {
            let kind = all[0].kind();
            all.retain(|element| element.kind() == kind);
            NbtList::mixed(all).into()
        };
        prop_oneof![
            3 => compound(inner.clone()),
            1 => vec(inner.clone(), 0..4).prop_map(|all| NbtList::mixed(all).into()),
            1 => vec(inner, 1..8).prop_map(uniform),
        ]
    })
}

/// A root compound that every encoding can hold.
pub fn root() -> impl Strategy<Value = NbtTag> {
    compound(value(false))
}

/// Any tag that Java can hold.
pub fn java_value() -> impl Strategy<Value = NbtTag> {
    value(true)
}

#[derive(Clone, Debug)]
pub enum Step {
    Key(&'static str),
    AnyKey,
    Index(i32),
    AnyIndex,
    Pattern(NbtTag),
    Descend,
}

/// A path as its text and its steps.
pub fn path() -> impl Strategy<Value = (String, Vec<Step>)> {
    let patterns = vec!["{}", "{a:1}", "{a:{}}", "{b:[]}", "{a:[0]}", "{c:[{}]}", "{b:''}"];
    let step = prop_oneof![
        4 => select(vec!["a", "b", "c", ""]).prop_map(Step::Key),
        3 => Just(Step::AnyKey),
        1 => (-2..3).prop_map(Step::Index),
        2 => Just(Step::AnyIndex),
        2 => select(patterns).prop_map(|pattern| Step::Pattern(tag(pattern))),
    ];
    vec((any::<bool>(), step), 1..4).prop_map(|parts| {
        let (mut text, mut steps) = (String::new(), Vec::new());
        for (descends, step) in parts {
            // The grammar has no two patterns in a row.
            if descends || matches!((steps.last(), &step), (Some(Step::Pattern(_)), Step::Pattern(_))) {
                text.push('.');
                steps.push(Step::Descend);
            }
            text += &match &step {
                Step::Key(key) => format!(".{key:?}"),
                Step::Index(index) => format!(".[{index}]"),
                Step::Pattern(pattern) => format!(".{pattern}"),
                Step::AnyKey => ".*".into(),
                _ => ".[]".into(),
            };
            steps.push(step);
        }
        (text, steps)
    })
}
