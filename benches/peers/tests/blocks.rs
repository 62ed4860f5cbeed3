//! fastanvil reads what a replacement writes.
#![cfg(feature = "others")]

use std::path::PathBuf;

use fastanvil::{Chunk, JavaChunk};
use nbtkit::blocks::{BlockFilter, Blocks, Packing, Replacement};
use nbtkit::region::Region;
use nbtkit::{NamedTag, NbtFormat, NbtList, NbtReadOptions, NbtRef, NbtTag, NbtWriteOptions, Reader, nbt};

const NEW: &str = "minecraft:gold_block";

fn encode(root: NbtTag) -> Vec<u8> {
    let options = NbtWriteOptions::uncompressed(NbtFormat::Java);
    nbtkit::write_bytes(&NamedTag::new("", root.try_into().unwrap()), &options).unwrap()
}

fn check_replacing(root: NbtRef<'_>, old: &str, new: &str) {
    let changed = Replacement::new(old.parse().unwrap(), new).unwrap().apply(root).unwrap().0.unwrap();
    let [before, after] = [root.to_tag().unwrap(), changed].map(|root| JavaChunk::from_bytes(&encode(root)).unwrap());
    let compared = Blocks::of(root).unwrap().try_for_each(&BlockFilter::all(), |[x, y, z], ours| {
        let [before, after] =
            [&before, &after].map(|chunk| chunk.block(x as usize % 16, y as isize, z as usize % 16).unwrap());
        assert_eq!(before.name(), ours.name());
        if before.name() == old {
            assert_eq!(after.name(), new);
        } else {
            assert_eq!(after.encoded_description(), before.encoded_description());
        }
        Ok(())
    });
    compared.unwrap();
}

#[test]
fn fastanvil_reads_each_form_after_its_width_has_changed() {
    for (bits, version) in (4..=9).flat_map(|bits| [2230, 2586, 4082].map(|version| (bits, version))) {
        let states = (1 << (bits - 1)) + 1;
        let palette =
            NbtList::mixed((0..states).map(|state| nbt!({ "Name": format!("a:b{state}").as_str() })).collect());
        let packing = if version == 2230 { Packing::Spanning } else { Packing::Padded };
        let longs = NbtTag::LongArray(packing.pack((0..4096).map(|cell| cell * 7919 % states), bits).unwrap());
        let root = if version == 4082 {
            let section = nbt!({ "Y": 0i8, "block_states": { "palette": palette, "data": longs } });
            nbt!({ "DataVersion": version, "xPos": 0, "zPos": 0, "Status": "full", "sections": [section] })
        } else {
            let section = nbt!({ "Y": 0i8, "Palette": palette, "BlockStates": longs });
            nbt!({ "DataVersion": version, "Level": { "xPos": 0, "zPos": 0, "Status": "full", "Sections": [section] } })
        };
        let (bytes, mut reader) = (encode(root), Reader::new(NbtReadOptions::any()));
        let root = reader.read(&bytes).unwrap().root().unwrap();
        [NEW, "a:b0"].into_iter().for_each(|new| check_replacing(root, "a:b2", new));
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn fastanvil_reads_real_chunks_after_a_replacement() {
    let corpus = PathBuf::from(std::env::var_os("NBT_CORPUS").expect("NBT_CORPUS must name the corpus"));
    for version in ["1_13_2", "1_14_4", "1_15_2", "1_16_5", "1_17_1", "1_18_1", "1_20_4"] {
        let files = peers::programs::regions(&corpus.join("regions/ens-gijs").join(version).join("region")).unwrap();
        let (region, mut reader) = (Region::open(&files[0]).unwrap(), Reader::default());
        let root = reader.read_chunk(&region, region.chunks().next().unwrap()).unwrap().root().unwrap();
        check_replacing(root, "minecraft:stone", NEW);
        check_replacing(root, "minecraft:dirt", "minecraft:stone");
    }
}
