//! The first byte picks what the rest is: 1 to 4 for one chunk's stream in that compression (4 is
//! LZ4) inside a well-formed region, and anything else for a whole region.
#![no_main]

use nbtkit::region::Region;
use nbtkit::{ErrorKind, NbtReadOptions, Reader};
use nbtkit_fuzz::{check_document, region_around, small};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = match *input {
        [compression @ 1..=4, ref stream @ ..] => region_around(compression, stream),
        [_, ref whole @ ..] => whole.to_vec(),
        [] => return,
    };
    let has_cut_header = (1..8192).contains(&bytes.len());
    let region = Region::from_bytes(bytes);
    assert_eq!(region.is_err(), has_cut_header);
    let Ok(region) = region else { return };
    let options = small(NbtReadOptions::any());
    let mut reader = Reader::new(options.clone());
    for (count, position) in region.chunks().enumerate() {
        let chunk = reader.read_chunk(&region, position);
        match &chunk {
            Ok(_) => assert!(region.compression(position).is_ok()),
            Err(error) => {
                assert_eq!(error.chunk(), Some((position.x, position.z)));
                assert_ne!(error.kind(), ErrorKind::InvalidArgument);
            }
        }
        // Up to 1,024 slots can share one chunk, which would make the costly checks slow.
        if count < 4 {
            let mut fresh = Reader::new(options.clone());
            let alone = fresh.read_chunk(&region, position);
            assert_eq!(
                format!("{:?}", alone.ok()),
                format!("{:?}", chunk.as_ref().ok()),
                "earlier chunks left a trace"
            );
            chunk.into_iter().for_each(check_document);
        }
    }
});
