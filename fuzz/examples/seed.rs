//! Writes the first inputs of each target to `corpus/TARGET/`.

use std::error::Error;
use std::fs;
use std::path::Path;

use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
use nbtkit::{Compression, Format, NbtFormat};
use nbtkit_fuzz::{FORMATS, encode, parse_leniently, plain};

const DOCUMENTS: [&str; 4] = [
    "{}",
    r#"{b:1b,s:-2s,i:0x10,l:4L,f:0.5f,d:NaN,B:[B;1b],I:[I;1,-2],L:[L;3L],t:"é\u0000😀",x:'\udc80',e:[]}"#,
    r#"{Items:[{id:"box",count:1,tag:{Items:[{id:"gem",count:64}]}},{id:gem}],Pos:[1.5,64d],Level:{id:a}}"#,
    r#"{text:["hi",{bold:true},[1,2],{"":3}],u:uuid("1-2-3-4-5"),n:"\N{SNOWMAN}",k:bool(1_0ub),l:[[],[[1e9]]]}"#,
];
const PATHS: [&str; 10] =
    [".", "..id", "Items[{id:gem}]", "..Items", "Pos[-1]", "*[]", "..{count:64}.id", "text[]", "'I'", "a.b.c"];
const VALUES: [&str; 4] = ["2", "{id:x,tag:{count:3}}", "[1,2.5]", "text"];
/// `LONGS` and `BYTES` stand for a section's indices and its nibbles.
const BLOCKS: [&str; 9] = [
    "{xPos:0,zPos:0,sections:[{Y:0b,block_states:{palette:[{Name:a},{Name:b}],data:[L;LONGS]},biomes:{palette:[a,b],data:[L;5L]}}]}",
    "{xPos:0,zPos:0,block_entities:[{x:0,y:0,z:0}],sections:[{Y:0b,block_states:{palette:[a]}}]}",
    "{DataVersion:1976,Level:{xPos:0,zPos:0,Sections:[{Y:0b,Palette:[{Name:a},{Name:b}],BlockStates:[L;LONGS]}]}}",
    "{Level:{xPos:0,zPos:0,Sections:[{Y:0b,Blocks:[B;BYTES,BYTES],Data:[B;BYTES]}]}}",
    "{size:[2,1,1],palette:[{Name:a,Properties:{k:v}},{Name:b}],blocks:[{pos:[0,0,0],state:0},{pos:[1,0,0],state:1,nbt:{}}]}",
    "{Width:2s,Height:1s,Length:1s,Palette:{'a[k=v]':0,b:1},BlockData:[B;0b,1b],BiomePalette:{a:0},BiomeData:[B;0b,0b]}",
    "{Width:2s,Height:1s,Length:1s,Blocks:[B;1b,2b],Data:[B;0b,1b],AddBlocks:[B;1b],TileEntities:[{x:1,y:0,z:0}]}",
    "{Metadata:{},Regions:{a:{Position:[0,0,0],Size:[-2,1,1],BlockStates:[L;4L],BlockStatePalette:[{Name:air},{Name:a}]}}}",
    "{size:[2,1,1],structure:{block_indices:[[0,1],[1,-1]],palette:{default:{block_palette:[{name:a,states:{}},{name:b}]}}}}",
];

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let mut count = 0;
    let mut seed = |target: &str, bytes: &[u8]| {
        count += 1;
        fs::create_dir_all(corpus.join(target))?;
        fs::write(corpus.join(target).join(format!("seed-{count}")), bytes)
    };
    for text in BLOCKS {
        let text = text.replace("LONGS", &["17L"; 256].join(",")).replace("BYTES", &["1b"; 2048].join(","));
        seed("blocks", text.as_bytes())?;
        seed("blocks", &encode(&[parse_leniently(&text)?], Format::Binary(NbtFormat::Java))?)?;
    }
    for text in DOCUMENTS {
        let roots = [parse_leniently(text)?];
        seed("snbt", text.as_bytes())?;
        seed("snbt", &[b"# comment\n", &encode(&roots, Format::Snbt)?[..], b"{a:1\nb:2}"].concat())?;
        seed("typed_json", &encode(&roots, Format::TypedJson)?)?;
        for format in FORMATS {
            for compression in [Compression::None, Compression::Gzip, Compression::Zlib] {
                let (mut layout, mut bytes) = (plain(Format::Binary(format)), Vec::new());
                layout.compression = compression;
                layout.write(&mut bytes, [("root", &roots[0])], &[])?;
                seed("binary", &bytes)?;
                let (mut reader, json) = (nbtkit::Reader::new(nbtkit::NbtReadOptions::new(format)), Format::TypedJson);
                seed("typed_json", &reader.read(&bytes)?.to_bytes(&layout.converted(json))?)?;
            }
        }
        for (path, choice) in PATHS.into_iter().zip(0..) {
            seed("path", format!("{path}\n{}\n{text}", ["", "count>=2"][usize::from(choice % 2)]).as_bytes())?;
            for (value, action) in VALUES.into_iter().zip(0..) {
                let lines = format!("{path}\n{value}\n{text}\n{}", DOCUMENTS[2]);
                seed("splice", &[&[action, choice, 3, choice], lines.as_bytes()].concat())?;
            }
        }
        let nbt = encode(&roots, Format::Binary(NbtFormat::Java))?;
        for codec in [ChunkCompression::Gzip, ChunkCompression::Zlib, ChunkCompression::None, ChunkCompression::Lz4] {
            let region = region_of(nbt.clone(), codec, &corpus.join("r.0.0.mca"))?;
            let (len, rest) = region[8192..].split_first_chunk().ok_or("the region has no chunk")?;
            seed("region", &rest[..u32::from_be_bytes(*len) as usize])?;
            seed("region", &[&[0], &region[..]].concat())?;
        }
    }
    Ok(())
}

fn region_of(nbt: Vec<u8>, codec: ChunkCompression, scratch: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut writer = RegionWriter::open(scratch)?;
    writer.set_chunk(ChunkPos::default(), nbt, codec)?;
    writer.save()?;
    let bytes = fs::read(scratch)?;
    fs::remove_file(scratch)?;
    Ok(bytes)
}
