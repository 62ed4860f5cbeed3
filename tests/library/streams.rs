//! Files, `io::Read` and `io::Write`.

use std::fs;
use std::io::{self, Read};

use nbtkit::ErrorKind::{InvalidArgument, Io, MalformedData};
use nbtkit::snbt::{self, Style};
use nbtkit::{NbtReadOptions, NbtWriteOptions, Reader, json, nbt, read_file, read_from, write_file, write_to};

use crate::support::*;

#[test]
fn a_stream_may_arrive_in_pieces() {
    for format in FORMATS {
        let (root, mut bytes) = (unnamed(every_type()), Vec::new());
        write_to(&mut bytes, &root, &NbtWriteOptions::new(format)).unwrap();
        let pieces = || bytes[..1].chain(&bytes[1..]);
        assert_eq!(read_from(pieces(), &strict(format)).unwrap(), root);
        assert_eq!(owned_roots(Reader::new(strict(format)).read_from(pieces()).unwrap()), [every_type()]);
    }
}

#[test]
fn a_streams_failure_is_io() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    assert_eq!(fails(read_from(Broken, &Default::default()), Io).io_kind(), Some(io::ErrorKind::ConnectionReset));
    fails(write_to(&mut [0; 4][..], &unnamed(every_type()), &Default::default()), Io);
    fails(snbt::write_to(&mut [0; 4][..], &every_type(), Style::Compact), Io);
    fails(json::write_to(&mut [0; 4][..], &every_type()), Io);
}

#[test]
fn streamed_text_is_the_same_text() {
    let root = nbt!({ "long": (0..50_000).collect::<Vec<i32>>(), "rest": every_type() });
    let (mut as_snbt, mut as_json) = (Vec::new(), Vec::new());
    snbt::write_to(&mut as_snbt, &root, Style::Pretty).unwrap();
    json::write_to(&mut as_json, &root).unwrap();
    assert!(as_snbt == snbt::write_pretty(&root).unwrap().as_bytes());
    assert!(as_json == json::write(&root).unwrap().as_bytes());
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("level.dat");
    for root in [every_type(), tag("{a:1}")].map(unnamed) {
        write_file(&file, &root, &Default::default()).unwrap();
        fails(write_file(&file, &unnamed(nbt!({ "s": "x".repeat(65536) })), &Default::default()), InvalidArgument);
        assert_eq!(read_file(&file, &Default::default()).unwrap(), root);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn an_error_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("level.dat");
    let absent = fails(read_file(&file, &NbtReadOptions::default()), Io);
    assert_eq!((absent.file(), absent.io_kind()), (Some(&*file), Some(io::ErrorKind::NotFound)));
    fs::write(&file, [0x0A, 0]).unwrap();
    assert_eq!(fails(read_file(&file, &NbtReadOptions::default()), MalformedData).file(), Some(&*file));
}
