//! gzip and zlib around a file.

use std::io::{Cursor, Read, Write};

use flate2::write::ZlibEncoder;
use nbtkit::ErrorKind::{InvalidArgument, MalformedData};
use nbtkit::NbtFormat::Java;
use nbtkit::region::{ChunkCompression, ChunkPos, ChunkStore, StoredChunk};
use nbtkit::{Compression, NbtReadOptions, NbtWriteOptions, nbt, read_bytes, write_bytes};

use crate::support::*;

fn written(compression: Compression) -> nbtkit::Result<Vec<u8>> {
    write_bytes(&unnamed(every_type()), &NbtWriteOptions { compression: Some(compression), ..Default::default() })
}

#[test]
fn what_we_compress_is_standard() {
    let (mut from_gzip, mut from_zlib) = (Vec::new(), Vec::new());
    flate2::read::GzDecoder::new(&written(Compression::Gzip).unwrap()[..]).read_to_end(&mut from_gzip).unwrap();
    flate2::read::ZlibDecoder::new(&written(Compression::Zlib).unwrap()[..]).read_to_end(&mut from_zlib).unwrap();
    assert_eq!([from_gzip, from_zlib], [encode(&every_type(), Java), encode(&every_type(), Java)]);
}

/// Noise of several alphabets, with runs and with repeats from near and far.
fn patchwork(len: usize, random: &mut Random) -> Vec<i8> {
    let mut bytes = vec![0];
    while bytes.len() < len {
        let (count, alphabet, reach) = (1 << random.below(11), 1 << random.below(9), 1 << random.below(17));
        let (is_repeat, distance) = (random.below(2) == 0, 1 + random.below(bytes.len().min(reach)));
        for _ in 0..=random.below(count) {
            bytes.push(if is_repeat { bytes[bytes.len() - distance] } else { random.below(alphabet) as i8 });
        }
    }
    bytes
}

#[test]
fn another_library_agrees_on_streams_of_many_sizes() {
    let mut random = Random(1);
    for len in (0..60).map(|round| (1 << (round % 20)) + round) {
        let root = nbt!({ "a": (patchwork(len, &mut random)) });
        let plain = encode(&root, Java);
        let chunk = StoredChunk::compress(&*plain, ChunkCompression::Zlib).unwrap().bytes;
        let file = write_bytes(&unnamed(root.clone()), &NbtWriteOptions::default()).unwrap();
        let (mut from_chunk, mut from_file) = (Vec::new(), Vec::new());
        flate2::read::ZlibDecoder::new(&chunk[..]).read_to_end(&mut from_chunk).unwrap();
        flate2::read::GzDecoder::new(&file[..]).read_to_end(&mut from_file).unwrap();
        assert!(from_chunk == plain && from_file == plain, "{len}");
        for stream in [chunk, gzip(&plain)] {
            assert!(read_bytes(&stream, &strict(Java)).unwrap() == unnamed(root.clone()), "{len}");
        }
    }
}

#[test]
fn a_chunk_that_can_fit_one_sector_does() {
    for (codec, len) in (4000..4100).flat_map(|len| [(ChunkCompression::Gzip, len), (ChunkCompression::Zlib, len)]) {
        let stored = StoredChunk::compress(encode(&nbt!({ "a": (vec![0i8; len]) }), Java), codec).unwrap();
        assert!(5 + stored.bytes.len() <= 4096, "{codec}, {len}");
    }
}

#[test]
fn no_byte_after_a_chunk_spoils_it() {
    let (plain, at) = (encode(&every_type(), Java), ChunkPos::default());
    for codec in [ChunkCompression::Gzip, ChunkCompression::Zlib, ChunkCompression::Lz4] {
        let (mut region, stored) = (Vec::new(), StoredChunk::compress(&*plain, codec).unwrap());
        ChunkStore::over(Cursor::new(&mut region), at).unwrap().write_stored(at, &stored).unwrap();
        for byte in 0..=u8::MAX {
            region[2 * 4096 + 5 + stored.bytes.len()] = byte;
            let read = ChunkStore::over(Cursor::new(&mut region), at).unwrap().read_bytes(at);
            assert!(read.is_ok_and(|read| read.as_ref() == Some(&plain)), "{codec}, {byte}");
        }
    }
}

#[test]
fn zlib_is_known_at_every_level() {
    for level in 0..=9 {
        let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(level));
        encoder.write_all(&encode(&every_type(), Java)).unwrap();
        assert_eq!(read_bytes(&encoder.finish().unwrap(), &strict(Java)).unwrap(), unnamed(every_type()));
    }
}

#[test]
fn a_named_compression_must_be_the_real_one() {
    for real in COMPRESSIONS {
        for compression in COMPRESSIONS {
            let read = read_bytes(&written(real).unwrap(), &NbtReadOptions { compression, ..strict(Java) });
            assert_eq!(read.err().map(|error| error.kind()), (compression != real).then_some(MalformedData));
        }
    }
}

#[test]
fn auto_cannot_be_written() {
    fails(written(Compression::Auto), InvalidArgument);
}

#[test]
fn other_magic_bytes_are_malformed() {
    for bytes in ["504b0304", "7800 0000", "1f00 0000", "28b52ffd"] {
        fails(read_bytes(&hex(bytes), &strict(Java)), MalformedData);
    }
}

#[test]
fn gzip_may_have_several_members() {
    let plain = encode(&every_type(), Java);
    for cut in [0, 1, plain.len() / 2, plain.len()] {
        let members = [gzip(&plain[..cut]), gzip(&plain[cut..])].concat();
        assert_eq!(read_bytes(&members, &strict(Java)).unwrap(), unnamed(every_type()));
    }
    let twins = [gzip(&plain), gzip(&plain)].concat();
    assert_eq!(owned_roots(detect(twins).unwrap().view()), [every_type(), every_type()]);
}

#[test]
fn a_failed_checksum_is_malformed() {
    for (compression, trailer) in [(Compression::Gzip, 8), (Compression::Zlib, 4)] {
        for from_end in 0..trailer {
            let mut bytes = written(compression).unwrap();
            *bytes.iter_mut().nth_back(from_end).unwrap() ^= 1;
            fails(read_bytes(&bytes, &strict(Java)), MalformedData);
            fails(detect(&bytes), MalformedData);
        }
    }
}

#[test]
fn only_lenient_reading_takes_bytes_after_the_stream() {
    for compression in [Compression::Gzip, Compression::Zlib] {
        let bytes = [&written(compression).unwrap()[..], b"junk"].concat();
        fails(read_bytes(&bytes, &strict(Java)), MalformedData);
        assert_eq!(read_bytes(&bytes, &lenient(Java)).unwrap(), unnamed(every_type()));
    }
}
