//! What a program can learn from an error.

use std::error::Error as _;
use std::io;

use nbtkit::ErrorKind::{Io, LimitExceeded, MalformedData};
use nbtkit::NbtFormat::{BedrockLevel, Java};
use nbtkit::{
    Compression, Document, Error, Format, Limit, NbtPath, NbtReadOptions, Reason, read_bytes, read_bytes_at, read_file,
};

use crate::support::*;

#[test]
fn every_start_of_a_binary_document_needs_more_bytes() {
    for (format, compression) in FORMATS.into_iter().flat_map(|format| COMPRESSIONS.map(|it| (format, it))) {
        let bytes = write_roots(&layout(Format::Binary(format), compression), "name", &[every_type()]).unwrap();
        for cut in (0..bytes.len()).map(|len| &bytes[..len]) {
            for options in [strict(format), lenient(format)] {
                let options = NbtReadOptions { compression, ..options };
                let error = fails(read_bytes(cut, &options), MalformedData);
                assert_eq!(error.reason(), Some(Reason::NeedsMoreBytes), "{format} {compression}: {error}");
                if compression == Compression::None {
                    let error = fails(read_bytes_at(cut, 0, &options), MalformedData);
                    assert_eq!(error.reason(), Some(Reason::NeedsMoreBytes), "{format}: {error}");
                }
            }
        }
    }
}

#[test]
fn what_no_further_bytes_can_mend_does_not_ask_for_them() {
    for (bytes, format) in [
        (hex("0a0000 0d 0001 61"), Java),
        (hex("0a0000 07 0001 61 ffffffff"), Java),
        (gzip(&hex("0a0000 03 0001 61 00")), Java),
        (gzip(&[]), Java),
        (hex("0a000000 03000000 0a0000"), BedrockLevel),
    ] {
        assert_eq!(fails(read_bytes(&bytes, &strict(format)), MalformedData).reason(), None, "{bytes:02x?}");
    }
}

#[test]
fn a_refusal_tells_which_limit_and_names_no_flag() {
    let refused = |error: Error, limit| {
        assert_eq!(error.reason(), Some(Reason::Limit(limit)), "{error}");
        assert!(!error.to_string().contains("--"), "{error}");
    };
    for format in readable_formats() {
        let bytes = write_roots(&layout(format, Compression::None), "", &[tag("{a:{b:{c:1}}}")]).unwrap();
        let read = |options| fails(Document::read(&bytes, &options), LimitExceeded);
        refused(read(NbtReadOptions { max_depth: 2, ..NbtReadOptions::any() }), Limit::Depth);
        refused(read(NbtReadOptions { max_decompressed_size: 5, ..NbtReadOptions::any() }), Limit::Size);
    }
    refused(fails(NbtPath::parse(&"a.".repeat(5000)), LimitExceeded), Limit::PathLength);
}

#[test]
fn an_io_error_stays_the_source_and_a_round_trip_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let missing = fails(read_file(folder.path().join("missing"), &strict(Java)), Io);
    let source = missing.source().and_then(|source| source.downcast_ref::<io::Error>()).unwrap();
    assert!(source.raw_os_error().is_some());

    let malformed = fails(read_bytes(&hex("0a0000 0d 0001 61"), &strict(Java)), MalformedData);
    assert!(malformed.source().is_none());
    for (error, kind) in [(missing, io::ErrorKind::NotFound), (malformed, io::ErrorKind::InvalidData)] {
        let converted = io::Error::from(error.clone());
        assert_eq!((converted.kind(), converted.to_string()), (kind, error.to_string()));
        let back = Error::from(converted);
        assert_eq!((back.kind(), back.offset(), back.file()), (error.kind(), error.offset(), error.file()));
    }
}
