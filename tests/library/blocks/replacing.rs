use nbtkit::ErrorKind::{InvalidArgument, MalformedData, UnsupportedFeature};
use nbtkit::blocks::{Blocks, Replaced, Replacement};
use nbtkit::{NbtFormat, NbtTag, Result, nbt};

use super::forms::{FORMS, Form, naive_pack};
use super::{every_block, java, scattered};
use crate::support::*;

fn replace(root: &NbtTag, from: &str, to: &str) -> Result<(Option<NbtTag>, Replaced)> {
    Replacement::new(from.parse()?, to)?.apply(java(root).root()?)
}

#[track_caller]
fn assert_becomes(before: &str, [from, to]: [&str; 2], after: &str) -> Replaced {
    let (new, replaced) = replace(&tag(before), from, to).unwrap();
    assert_eq!(new.unwrap().to_string(), tag(after).to_string());
    replaced
}

/// Merging two states of 2^n + 1 narrows the indices.
#[test]
fn every_other_block_stays_in_every_form_and_at_every_width() {
    for form in FORMS {
        let sizes = [2, 5, 17, 33, 129, 257];
        for states in sizes.into_iter().filter(|&states| form != Form::McRegion || states == 129) {
            let cells = scattered(form.places().len(), states, states.into());
            let root = form.write(states, &cells);
            let fresh = form.most_states() - 1;
            for (old, new) in [(states - 1, 0), (0, 1), (states / 2, fresh), (1, fresh - 1)] {
                let (changed, replaced) = replace(&root, &form.state(old), &form.state(new)).unwrap();
                let count = cells.iter().filter(|&&state| state == old).count() as u64;
                assert_eq!(Vec::from_iter(replaced.blocks.into_values()), [count], "{form:?} with {states}");
                let expected = Vec::from_iter(cells.iter().map(|&state| if state == old { new } else { state }));
                let changed = changed.unwrap();
                let document = java(&changed);
                let found = every_block(&Blocks::of(document.root().unwrap()).unwrap());
                assert!(found == form.expected(&expected), "{form:?} with {states}: {old} to {new}");
                // With the last entry gone, the document is the one that would have been written so.
                if (old, new) == (states - 1, 0) && !form.is_numeric() && form != Form::Litematica {
                    assert!(changed == form.write(states - 1, &expected), "{form:?} with {states}");
                }
            }
        }
    }
}

#[test]
fn the_air_that_litematica_keeps_can_widen_the_indices() {
    let cells = scattered(Form::Litematica.places().len(), 4, 1);
    let (new, _) = replace(&Form::Litematica.write(4, &cells), "air", "mod:b8").unwrap();
    let new = new.unwrap();
    let longs = path("Regions.a.BlockStates").first(&new).unwrap().to_string();
    let shifted = Vec::from_iter(cells.iter().map(|state| state + 1));
    assert_eq!(longs, NbtTag::LongArray(naive_pack(&shifted, 3, false)).to_string());
    assert_eq!(select(&path("Regions.a.BlockStatePalette[].Name"), &new).len(), 5);
}

#[test]
fn a_chunk_loses_its_heightmaps_its_light_and_the_block_entities_of_renamed_blocks() {
    let chunk = |state: &str, [light, section_light]: [&str; 2], entities: &str| {
        format!(
            "{{DataVersion:4082,xPos:-1,zPos:0,{light}block_ticks:[{{x:-1,y:0,z:0}}],block_entities:[{entities}],
            sections:[{{Y:0b,{section_light}block_states:{{palette:[{state}]}}}},{{{section_light}Y:1b}}]}}"
        )
    };
    let lit = [
        "Heightmaps:{A:[L;1L]},isLightOn:0b,'starlight.light_version':9,",
        "BlockLight:[B;],SkyLight:[B;],'starlight.skylight_state':2,'starlight.blocklight_state':2,",
    ];
    let above = "{x:-1,y:16,z:0}";
    let all = format!(
        "{{x:-1,y:0,z:0,Items:[]}},{{x:-2,y:15,z:3,Items:[{{id:a,count:1}}]}},{{x:-3,y:1,z:1,LootTable:a}},{above}"
    );
    let before = chunk("{Name:'minecraft:chest'}", lit, &all);
    let gone = assert_becomes(&before, ["chest", "stone"], &chunk("{Name:'minecraft:stone'}", [""; 2], above));
    assert_eq!((gone.block_entities, gone.with_items, gone.is_name_known), (3, 2, false));
    let turned = chunk("{Name:'minecraft:chest',Properties:{facing:east}}", [""; 2], &all);
    assert_eq!(assert_becomes(&before, ["chest", "chest[facing=east]"], &turned).block_entities, 0);
    let (same, replaced) = replace(&tag(&before), "chest", "chest").unwrap();
    assert_eq!((same, replaced.unchanged), (None, 4096));
}

#[test]
fn light_stays_where_the_game_requires_it() {
    let chunk = |name: &str| {
        let longs = NbtTag::LongArray(vec![0; 256]);
        let section = nbt!({ "Y": 0i8, "Palette": [{ "Name": name }], "BlockStates": longs, "SkyLight": [B; 1] });
        nbt!({ "DataVersion": 1631, "Level": { "xPos": 0, "zPos": 0, "Sections": [section] } })
    };
    assert_eq!(replace(&chunk("a:a"), "a:a", "a:b").unwrap().0, Some(chunk("a:b")));
}

#[test]
fn the_newest_spelling_is_kept() {
    let chunk = |state: &str| format!("{{xPos:0,zPos:0,sections:[{{Y:0b,block_states:{{palette:[{state}]}}}}]}}");
    let (bare, full) = (chunk("'a:a'"), chunk("{id:'a:b',properties:{k:v}}"));
    assert_becomes(&bare, ["a:a", "a:b[k=v]"], &full);
    assert_becomes(&full, ["a:b", "a:a"], &bare);
    let (new, replaced) = replace(&tag(&bare), "a:a[k=v]", "air").unwrap();
    assert_eq!((new, replaced.undecided), (None, 4096));
    let structure = |state: &str| format!("{{size:[1,1,1],palette:[{state}],blocks:[{{pos:[0,0,0],state:0}}]}}");
    assert_becomes(&structure("{id:'a:a'}"), ["a:a", "a:b"], &structure("{id:'a:b'}"));
}

#[test]
fn schematics_lose_the_block_entities_of_renamed_blocks() {
    let size = "Width:2s,Height:1s,Length:1s";
    // `$` is the first block's name, and what lies between `<` and `>` goes.
    for template in [
        "{size:[2,1,1],palette:[{Name:$},{Name:'a:b'}],blocks:[{pos:[0,0,0],state:0<,nbt:{}>},{pos:[1,0,0],state:1,nbt:{}}]}".into(),
        format!("{{{size},Palette:{{$:0,'a:b':1}},BlockData:[B;0b,1b],TileEntities:[<{{Pos:[I;0,0,0]}},>{{Pos:[I;1,0,0]}}]}}"),
        format!(
            "{{Schematic:{{{size},Version:3,Blocks:{{Palette:{{$:0,'a:b':1}},Data:[B;0b,1b],
            BlockEntities:[<{{Pos:[I;0,0,0]}},>{{Pos:[I;1,0,0]}}]}}}}}}"
        ),
        "{Regions:{a:{Position:{x:9,y:9,z:9},Size:{x:-2,y:1,z:1},BlockStates:[L;9L],
        BlockStatePalette:[{Name:'minecraft:air'},{Name:$},{Name:'a:b'}],TileEntities:[<{x:0,y:0,z:0},>{x:1,y:0,z:0}]}}}"
            .into(),
        "{size:[2,1,1],structure:{block_indices:[[0,1],[2,-1]],palette:{default:{
        block_palette:[{name:$,states:{}},{name:'a:b',states:{}},{name:water,states:{}}],
        block_position_data:{<'0':{block_entity_data:{}},>'1':{block_entity_data:{}}}}}}}"
            .into(),
    ] {
        let before = template.replace('$', "'a:a'").replace(['<', '>'], "");
        let after = String::from_iter(template.replace('$', "'a:c'").split(['<', '>']).step_by(2));
        assert_eq!(assert_becomes(&before, ["a:a", "a:c"], &after).block_entities, 1);
    }
    let before = format!("{{{size},Blocks:[B;54b,54b],Data:[B;2b,3b],TileEntities:[{{x:0,y:0,z:0}},{{x:1,y:0,z:0}}]}}");
    let after = format!("{{{size},Blocks:[B;54b,0b],Data:[B;2b,0b],TileEntities:[{{x:0,y:0,z:0}}]}}");
    assert_becomes(&before, ["54:3", "air"], &after);
}

#[test]
fn litematica_counts_its_blocks_anew() {
    let cells = Vec::from_iter((0..665).map(|cell| cell % 5));
    for (from, to, total) in
        [("mod:b1", "air", 399), ("mod:b1", "cave_air", 399), ("air", "a", 665), ("mod:b1", "a", 532)]
    {
        let new = replace(&Form::Litematica.write(5, &cells), from, to).unwrap().0.unwrap();
        assert_eq!(new.get("Metadata"), Some(&nbt!({ "TotalBlocks": total })));
    }
}

#[test]
fn biomes_merge_and_leave_the_rest_alone() {
    let chunk = |biomes: &str| {
        tag(&format!(
            "{{xPos:0,zPos:0,isLightOn:1b,Heightmaps:{{}},sections:[{{Y:0b,biomes:{biomes},noise_biomes:{biomes}}}]}}"
        ))
    };
    let document = java(&chunk("{palette:['a:a','a:b'],data:[L;7L]}"));
    let replacement = Replacement::of_biomes("a:b".parse().unwrap(), "a:a").unwrap();
    let (new, replaced) = replacement.apply(document.root().unwrap()).unwrap();
    assert_eq!((new, replaced.blocks["a:b"]), (Some(chunk("{palette:['a:a']}")), 3 * 64));
}

#[test]
fn what_cannot_be_done_safely_is_refused() {
    let [numeric, named] = [Form::Anvil, Form::Modern].map(|form| form.write(2, &[1; 4096]));
    for (root, from, to) in [(&numeric, "stone", "air"), (&numeric, "1", "stone"), (&named, "mod:b1", "1")] {
        let (new, replaced) = replace(root, from, to).unwrap();
        assert_eq!((new, replaced.refused), (None, 1), "{from} to {to}");
    }
    assert_eq!(replace(&numeric, "air", "2").unwrap().0, None);

    let ids = || NbtTag::ByteArray(vec![1; 4096]);
    let cube = nbt!({ "Width": 16i16, "Height": 16i16, "Length": 16i16, "Blocks": ids(), "Data": ids() });
    fails(replace(&cube, "1", "256"), UnsupportedFeature);
    let variants = tag("{size:[1,1,1],palettes:[[{Name:a}],[{Name:b}]],blocks:[{pos:[0,0,0],state:0}]}");
    fails(replace(&variants, "a", "c"), UnsupportedFeature);
    fails(replace(&Form::Modern.write(2, &scattered(4096, 3, 1)), "mod:b1", "air"), MalformedData);
    for to in ["Stone", "a:*", "a[b=1,b=2]", "a:b:c"] {
        fails(replace(&named, "a", to), InvalidArgument);
    }
}

#[test]
fn regions_of_one_name_are_not_mixed_up() {
    let region = |name: &str| {
        format!("{{Position:[0,0,0],Size:[1,1,1],BlockStates:[L;1L],BlockStatePalette:[{{Name:air}},{{Name:{name}}}]}}")
    };
    let root = tag(&format!("{{Regions:{{one:{},two:{},last:{}}}}}", region("a"), region("b"), region("c")));
    let mut bytes = encode(&root, NbtFormat::Java);
    let at = bytes.windows(3).position(|key| key == b"two").unwrap();
    bytes[at..at + 3].copy_from_slice(b"one");
    let replacement = Replacement::new("b".parse().unwrap(), "d").unwrap();
    fails(replacement.apply(detect(bytes).unwrap().root().unwrap()), MalformedData);
}
