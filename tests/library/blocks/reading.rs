use std::collections::BTreeMap;

use nbtkit::ErrorKind::{InvalidArgument, LimitExceeded, MalformedData, UnsupportedFeature};
use nbtkit::blocks::{BlockFilter, BlockPattern, Blocks, Packed, Packing};
use nbtkit::{NbtFormat, NbtTag, Result, nbt};
use proptest::collection::vec;
use proptest::prelude::*;

use super::forms::{FORMS, Form, naive_pack, naive_unpack};
use super::{every_block, java, scattered};
use crate::arbitrary::seeded;
use crate::support::*;

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn packing_agrees_with_a_naive_packer_at_every_width(random in vec(any::<u32>(), 0..140)) {
        for (bits, packing) in (1..=32).flat_map(|bits| [(bits, Packing::Padded), (bits, Packing::Spanning)]) {
            let (indices, is_padded) = (Vec::from_iter(random.iter().map(|it| it >> (32 - bits))), packing == Packing::Padded);
            let longs = packing.pack(indices.clone(), bits).unwrap();
            assert_eq!(longs, naive_pack(&indices, bits as usize, is_padded));
            // Bits that no index uses may be set.
            let noise = Vec::from_iter(longs.iter().map(|long| long.wrapping_mul(0x1E37_79B9_7F4A_7C15)));
            let expected = Vec::from_iter((0..indices.len()).map(|at| naive_unpack(&noise, at, bits as usize, is_padded)));
            for format in [NbtFormat::Java, NbtFormat::Bedrock] {
                let stored = document(&nbt!({ "a": NbtTag::LongArray(noise.clone()) }), format);
                let stored = stored.root().unwrap().get("a").unwrap().as_long_array().unwrap();
                let packed = Packed::new(stored, indices.len(), bits, packing).unwrap();
                assert_eq!(Vec::from_iter(packed.iter()), expected);
                assert_eq!(Vec::from_iter((0..).map_while(|at| packed.get(at))), expected);
            }
            fails(Packed::new(longs[..].into(), indices.len() + 64, bits, packing), MalformedData);
        }
    }
}

#[test]
fn a_width_or_an_index_out_of_range_is_refused() {
    for (index, bits) in [(0, 0), (0, 33), (16, 4)] {
        fails(Packing::Padded.pack([index], bits), InvalidArgument);
    }
}

#[test]
fn every_form_reads_as_it_was_written_at_every_width() {
    for form in FORMS {
        let sizes = [1, 2, 3, 5, 16, 17, 32, 33, 65, 129, 257, 513, 1025, 2049];
        for states in sizes.into_iter().filter(|&states| form != Form::McRegion || states == 129) {
            let cells = scattered(form.places().len(), states, states.into());
            let (document, expected) = (java(&form.write(states, &cells)), form.expected(&cells));
            let blocks = Blocks::of(document.root().unwrap()).unwrap();
            blocks.validate().unwrap();
            assert!(every_block(&blocks) == expected, "{form:?} with {states}");
            for (&place, state) in expected.iter().step_by(13) {
                assert_eq!(&blocks.get(place).unwrap().unwrap().to_string(), state, "{form:?} at {place:?}");
            }
            let [mut due, mut by_y] = [const { BTreeMap::<_, u64>::new() }; 2];
            let [mut due_in_all, mut in_all] = [const { BTreeMap::<_, u64>::new() }; 2];
            for ([_, y, _], state) in expected.into_iter().filter(|(_, state)| *state != form.state(0)) {
                *due_in_all.entry(state.clone()).or_default() += 1;
                *due.entry((state, y)).or_default() += 1;
            }
            let solid = BlockFilter::default();
            blocks.count(&solid, |state, count| *in_all.entry(state.to_string()).or_default() += count).unwrap();
            blocks.count_by_y(&solid, |state, y, n| *by_y.entry((state.to_string(), y)).or_default() += n).unwrap();
            assert!(in_all == due_in_all && by_y == due, "{form:?} with {states}");
        }
    }
}

#[test]
fn an_index_past_the_palette_is_found_wherever_it_is() {
    for form in FORMS.into_iter().filter(|form| !form.is_numeric() && *form != Form::StructureText) {
        let len = form.places().len();
        for (states, cell) in [3, 15, 17, 63, 100, 300].into_iter().flat_map(|n| [0, 1, 11, len - 1].map(|at| (n, at)))
        {
            let mut cells = vec![states - 1; len];
            cells[cell] = states;
            let document = java(&form.write(states, &cells));
            let blocks = Blocks::of(document.root().unwrap()).unwrap();
            fails(blocks.validate(), MalformedData);
            fails(blocks.tally(&BlockFilter::all()), MalformedData);
            fails(blocks.count_by_y(&BlockFilter::all(), |_, _, _| {}), MalformedData);
            fails(blocks.get(form.places()[cell]), MalformedData);
        }
    }
}

fn tally(root: &NbtTag, patterns: &[&str]) -> Result<String> {
    let (document, filter) = (java(root), BlockFilter::only(patterns.iter().map(|text| text.parse().unwrap())));
    let tally = Blocks::of(document.root()?)?.tally(&filter)?;
    Ok(Vec::from_iter(tally.iter().map(|(name, count)| format!("{count} {name}"))).join(", "))
}

#[test]
fn patterns_take_air_only_by_name() {
    let cells = |form: Form| Vec::from_iter((0..form.places().len() as u32).map(|cell| cell.min(3)));
    let [named, numeric] = [Form::Modern, Form::Anvil].map(|form| form.write(4, &cells(form)));
    for (root, pattern, expected) in [
        (&named, "*", "1 mod:b1, 1 mod:b2, 4093 mod:b3"),
        (&named, "minecraft:*", ""),
        (&named, "air", "1 minecraft:air"),
        (&named, "*air", "1 minecraft:air"),
        (&named, "b1", ""),
        (&named, "mod:*[axis=y]", "1 mod:b1, 4093 mod:b3"),
        (&named, "mod:b1[axis=x]", ""),
        (&named, "1", ""),
        (&numeric, "*", "1 1, 1 2, 4093 3"),
        (&numeric, "air", "1 0"),
        (&numeric, "minecraft:air", "1 0"),
        (&numeric, "0", "1 0"),
        (&numeric, "2:2", "1 2"),
        (&numeric, "2:1", ""),
        (&numeric, "stone", ""),
        (&numeric, "*[axis=y]", ""),
    ] {
        assert_eq!(tally(root, &[pattern]).unwrap(), expected, "{pattern}");
    }
    for bad in ["", "a[", "a[b]", "a b", "4096", "1:16", "1[a=b]"] {
        fails(bad.parse::<BlockPattern>(), InvalidArgument);
    }
}

#[test]
fn biomes_are_counted_in_blocks_whatever_their_cells() {
    for (cells, in_second) in [(64, 64), (4096, 1)] {
        let indices = Vec::from_iter((0..cells).map(|cell| u32::from(cell == cells - 1)));
        let biomes = nbt!({ "palette": ["a", "b"], "data": NbtTag::LongArray(naive_pack(&indices, 1, true)) });
        let document = java(&nbt!({ "xPos": 0, "zPos": 0, "sections": [{ "Y": 1i8, "biomes": biomes }] }));
        let biomes = Blocks::biomes_of(document.root().unwrap()).unwrap();
        let tally = biomes.tally(&BlockFilter::all()).unwrap();
        assert_eq!((tally["a"], tally["b"]), (4096 - in_second, in_second));
        assert_eq!(biomes.get([15, 31, 15]).unwrap().unwrap().name(), "b");
        assert_eq!(biomes.get([12, 28, 12]).unwrap().unwrap().name(), if cells == 64 { "b" } else { "a" });
        let mut at_top = 0;
        biomes.count_by_y(&BlockFilter::all(), |_, y, count| at_top += if y == 31 { count } else { 0 }).unwrap();
        assert_eq!(at_top, 256);
    }
}

#[test]
fn a_column_of_biomes_has_the_height_of_its_schematic() {
    for (height, counts) in [(3, &[6][..]), (0, &[])] {
        let text = format!("{{Width:2s,Height:{height}s,Length:1s,BiomePalette:{{a:0}},BiomeData:[B;0b,0b]}}");
        let document = java(&tag(&text));
        let tally = Blocks::biomes_of(document.root().unwrap()).unwrap().tally(&BlockFilter::all()).unwrap();
        assert_eq!(Vec::from_iter(tally.into_values()), counts);
    }
}

#[test]
fn an_unknown_form_is_never_air() {
    let filler = format!("[B;{}]", ["1b"; 64].join(","));
    for text in [
        format!("{{Level:{{xPos:0,zPos:0,Sections:[{{Y:0b,Blocks16:{filler}}}]}}}}"),
        "{xPos:0,zPos:0,sections:[{Y:0b,new_blocks:{}}]}".into(),
        "{xPos:0,zPos:0,Sections:[{Y:0b,new_blocks:{}}]}".into(),
        "{xPos:0,zPos:0,sections:[{Y:0b,block_states:{palette:[{kind:a}]}}]}".into(),
        "{Schematic:{Version:4,Width:1s,Height:1s,Length:1s}}".into(),
    ] {
        fails(tally(&tag(&text), &[]), UnsupportedFeature);
    }
    for other in ["{}", "{Version:1,Regions:{spawn:{owner:a}}}", "{size:3,palette:[red]}"] {
        fails(tally(&tag(other), &[]), InvalidArgument);
    }
}

#[test]
fn a_size_that_is_only_claimed_is_refused() {
    let region = |side: i32| {
        let size = format!("Position:{{x:0,y:0,z:0}},Size:{{x:{side},y:{side},z:{side}}}");
        format!("{{Regions:{{a:{{{size},BlockStatePalette:[{{Name:a}}],BlockStates:[L;0L]}}}}}}")
    };
    for (text, kind) in [
        ("{Width:-1s,Height:-1s,Length:-1s,Palette:{a:0},BlockData:[B;0b]}", LimitExceeded),
        ("{Width:1000s,Height:1000s,Length:1000s,Palette:{a:0},BlockData:[B;0b]}", MalformedData),
        ("{Width:1s,Height:1s,Length:1s,Palette:{a:2000000000},BlockData:[B;0b]}", MalformedData),
        ("{Width:1000s,Height:1000s,Length:1000s,Blocks:[B;0b],Data:[B;0b]}", MalformedData),
        ("{size:[1000,1000,1000],structure:{block_indices:[[0]]}}", MalformedData),
        ("{size:[2000000000,2000000000,2000000000],palette:[],blocks:[]}", LimitExceeded),
        (&region(i32::MIN), LimitExceeded),
        (&region(1000), MalformedData),
    ] {
        fails(tally(&tag(text), &[]), kind);
    }
    // A structure lists what it has, so its size costs nothing.
    let sparse = tag("{size:[1000,1000,1000],palette:[{Name:a}],blocks:[{pos:[999,999,999],state:0}]}");
    assert_eq!(tally(&sparse, &[]).unwrap(), "1 a");
}
