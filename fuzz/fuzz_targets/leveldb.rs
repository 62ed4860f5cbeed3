//! One file of the sample Bedrock world is replaced: its table, its log or its manifest. Checksums are not
//! verified under the fuzzer, so a change in the table also reaches the keys and the sub-chunks.

#![no_main]

use std::fs;

use nbtkit::world::{BlockQuery, Grouping, Walk};

/// Offsets, each with its new byte.
type Changes = Vec<(u16, u8)>;

libfuzzer_sys::fuzz_target!(|input: (u8, Changes, Option<&[u8]>)| {
    let (chosen, changes, whole) = input;
    let world = std::env::temp_dir().join(format!("nbtkit-fuzz-{}", std::process::id()));
    fs::create_dir_all(world.join("db")).unwrap();
    let sample = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/sample-bedrock-world/db")).unwrap();
    let mut files: Vec<_> = sample.map(|file| file.unwrap().path()).collect();
    files.sort();
    for (number, file) in files.iter().enumerate() {
        let mut bytes = fs::read(file).unwrap();
        if number == usize::from(chosen) % files.len() {
            bytes = whole.map_or(bytes, <[u8]>::to_vec);
            let len = bytes.len().max(1);
            changes
                .iter()
                .for_each(|&(at, byte)| bytes.get_mut(usize::from(at) % len).into_iter().for_each(|old| *old = byte));
        }
        fs::write(world.join("db").join(file.file_name().unwrap()), bytes).unwrap();
    }
    let walk = Walk::new([&world]).threads(1);
    walk.check(|_| Ok(())).unwrap();
    walk.count_blocks(&BlockQuery::default(), Grouping::default(), |_| Ok(())).unwrap();
    fs::remove_dir_all(world).unwrap();
});
