//! gzip and zlib around a file.

use std::io::{Read, Write};

use flate2::write::ZlibEncoder;
use nbtkit::ErrorKind::{InvalidArgument, MalformedData};
use nbtkit::NbtFormat::Java;
use nbtkit::{Compression, NbtReadOptions, NbtWriteOptions, read_bytes, write_bytes};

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
