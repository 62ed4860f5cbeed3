//! Tags in packets and streams, and what `read_at` makes of the bytes around one.

use std::io::{self, BufRead, BufReader, Read};

use nbtkit::ErrorKind::{Io, LimitExceeded, MalformedData};
use nbtkit::packet::{Buffers, Protocol, Unbuffered};
use nbtkit::{Document, Edit, Limit, NbtFormat, NbtTag, Reader, Reason, Result, nbt, read_bytes_at};
use proptest::prelude::*;

use crate::arbitrary::{java_value, root, seeded};
use crate::support::{FORMATS, encode, every_type, fails, hex, path, strict};

const PROTOCOLS: [(Protocol, NbtFormat); 4] = [
    (Protocol::JAVA, NbtFormat::Network),
    (Protocol::JAVA_NAMED, NbtFormat::Java),
    (Protocol::BEDROCK, NbtFormat::BedrockNetwork),
    (Protocol::BEDROCK_FIXED, NbtFormat::Bedrock),
];

/// Gives `step` bytes at most for each read, and is interrupted before each.
struct Trickle<'a> {
    bytes: &'a [u8],
    step: usize,
    was_interrupted: bool,
}

impl<'a> Trickle<'a> {
    fn new(bytes: &'a [u8], step: usize) -> Self {
        Self { bytes, step, was_interrupted: false }
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.was_interrupted = !self.was_interrupted;
        let len = room.len().min(self.step);
        if self.was_interrupted { Err(io::ErrorKind::Interrupted.into()) } else { self.bytes.read(&mut room[..len]) }
    }
}

/// Stands for a peer that sends nothing more for now.
struct Silent;

impl Read for Silent {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::TimedOut.into())
    }
}

fn written(protocol: Protocol, tag: &NbtTag) -> Vec<u8> {
    let mut bytes = Vec::new();
    protocol.write(&mut bytes, tag).unwrap();
    bytes
}

/// What each way of reading gives, with how many bytes it leaves.
fn readings(protocol: Protocol, bytes: &[u8]) -> Vec<(Result<Option<NbtTag>>, usize)> {
    let (mut slice, mut viewed, mut whole) = (bytes, bytes, bytes);
    let view = protocol.view(&mut viewed, &mut Buffers::new()).and_then(|tag| tag.map(|tag| tag.to_tag()).transpose());
    let mut all = vec![
        (protocol.read(&mut slice), slice.len()),
        (view, viewed.len()),
        (protocol.read_from(&mut whole), whole.len()),
    ];
    for step in [1, 2, 7, usize::MAX] {
        let mut bare = Unbuffered(Trickle::new(bytes, step));
        all.push((protocol.read_from(&mut bare), bare.0.bytes.len()));
        let mut buffered = BufReader::new(Trickle::new(bytes, step));
        all.push((protocol.read_from(&mut buffered), buffered.buffer().len() + buffered.get_ref().bytes.len()));
    }
    all
}

#[track_caller]
fn round_trips(protocol: Protocol, tag: &NbtTag) {
    let bytes = written(protocol, tag);
    for (read, left) in readings(protocol, &[&bytes[..], b"\x0a\x00\xff"].concat()) {
        assert_eq!((read.unwrap().as_ref(), left), (Some(tag), 3));
    }
    assert_eq!(protocol.read_from(&mut Unbuffered(bytes.chain(Silent))).unwrap().as_ref(), Some(tag));
    let mut buffered = BufReader::with_capacity(5, bytes.chain(Silent));
    assert_eq!(protocol.read_from(&mut buffered as &mut dyn BufRead).unwrap().as_ref(), Some(tag));
}

#[track_caller]
fn always_fails(protocol: Protocol, bytes: &[u8], reason: Option<Reason>) {
    for (way, (read, _)) in readings(protocol, bytes).into_iter().enumerate() {
        assert_eq!(read.unwrap_err().reason(), reason, "way {way} on {bytes:02x?}");
    }
}

#[test]
fn every_type_is_a_root() {
    let all = every_type();
    for (protocol, format) in PROTOCOLS {
        assert_eq!(written(protocol, &all), encode(&all, format));
        round_trips(protocol, &all);
        all.as_compound().unwrap().iter().for_each(|(_, tag)| round_trips(protocol, tag));
    }
    assert_eq!(written(Protocol::JAVA, &nbt!("hi")), hex("08 0002 6869"));
    assert_eq!(written(Protocol::BEDROCK, &nbt!(-2)), hex("03 00 03"));
}

#[test]
fn a_lone_end_is_no_tag() {
    for (protocol, _) in PROTOCOLS {
        for (read, left) in readings(protocol, &[0, 0, 9]) {
            assert_eq!((read.unwrap(), left), (None, 2));
        }
        let mut out = vec![5];
        protocol.write_optional(&mut out, None::<&NbtTag>).unwrap();
        protocol.write_optional(&mut out, Some(&nbt!(1i8))).unwrap();
        assert_eq!(out, [vec![5, 0], written(protocol, &nbt!(1i8))].concat());
    }
}

#[test]
fn a_name_is_skipped() {
    for (read, left) in readings(Protocol::JAVA_NAMED, &hex("01 0003 616263 07 ff")) {
        assert_eq!((read.unwrap(), left), (Some(nbt!(7i8)), 1));
    }
}

#[test]
fn every_prefix_needs_more_bytes_even_at_the_limit() {
    for (protocol, _) in PROTOCOLS {
        let bytes = written(protocol, &every_type());
        let exact = protocol.max_size(bytes.len());
        (0..bytes.len()).for_each(|len| always_fails(exact, &bytes[..len], Some(Reason::NeedsMoreBytes)));
        round_trips(exact, &every_type());
        always_fails(protocol.max_size(bytes.len() - 1), &bytes, Some(Reason::Limit(Limit::Size)));
    }
}

#[test]
fn malformed_tags_do_not_ask_for_more() {
    for bytes in ["0d", "0a 0d", "0a 0d 0009 61", "09 0d 00000001", "09 00 00000001", "07 ffffffff", "08 0001 00"] {
        always_fails(Protocol::JAVA, &hex(bytes), None);
    }
    for bytes in ["03 00 ffffffffff", "0b 00 04 01 ffffffffff", "08 00 ffffffffff", "08 ffffffffff"] {
        always_fails(Protocol::BEDROCK, &hex(bytes), None);
    }
}

#[test]
fn an_error_leaves_the_slice() {
    let bytes = hex("0a 08 0001 61 0001 00 00");
    let mut input = &bytes[..];
    assert_eq!(fails(Protocol::JAVA.read(&mut input), MalformedData).path().as_deref(), Some("a"));
    assert_eq!(input, bytes);
}

#[test]
fn a_claim_beyond_the_limit_is_refused_at_once() {
    let java = ["07 00200000", "0b 00080000", "0c 7fffffff", "09 0a 00200000", "0a 09 0000 06 00040000"];
    let bedrock = ["08 00 80808001", "08 80808001", "0a 00 01 80808001", "0c 00 80808002", "09 00 08 feffffff0f"];
    for (protocol, claims) in [(Protocol::JAVA, java), (Protocol::BEDROCK, bedrock)] {
        for bytes in claims.map(hex) {
            always_fails(protocol, &bytes, Some(Reason::Limit(Limit::Size)));
            fails(protocol.read_from(&mut Unbuffered(bytes.chain(Silent))), LimitExceeded);
        }
    }
}

#[test]
fn the_limits_hold_both_ways() {
    let deep = nbt!({ "a": { "long key": {} } });
    let shallow = Protocol::JAVA.max_depth(2);
    always_fails(shallow, &written(Protocol::JAVA, &deep), Some(Reason::Limit(Limit::Depth)));
    for protocol in [shallow, Protocol::JAVA.max_size(8)] {
        let mut out = vec![1, 2];
        fails(protocol.write(&mut out, &deep), LimitExceeded);
        fails(protocol.write_to(&mut out, &deep), LimitExceeded);
        assert_eq!(out, [1, 2]);
    }
}

#[test]
fn a_stream_passes_on_its_error() {
    let error = fails(Protocol::JAVA.read_from(&mut Unbuffered([0x0a].chain(Silent))), Io);
    assert_eq!(error.io_kind(), Some(io::ErrorKind::TimedOut));
    assert_eq!(fails(Protocol::JAVA.read_from(&mut io::empty()), MalformedData).offset(), Some(0));
}

/// In quadratic time this would take hours.
#[test]
fn large_tags_arrive_a_byte_at_a_time() {
    let flags = NbtTag::from((0..50_000).map(|key| (key.to_string(), 1i8)).collect::<nbtkit::NbtCompound>());
    let large =
        nbt!({ "flags": flags, "longs": (NbtTag::LongArray(vec![i64::MIN; 50_000])), "text": ("a".repeat(60_000)) });
    for protocol in [Protocol::JAVA, Protocol::BEDROCK] {
        let bytes = written(protocol, &large);
        assert!(protocol.read_from(&mut Unbuffered(Trickle::new(&bytes, 1))).unwrap().unwrap() == large);
        assert!(protocol.read_from(&mut BufReader::with_capacity(1, &bytes[..])).unwrap().unwrap() == large);
    }
}

#[test]
fn a_root_read_at_an_offset_is_the_whole_document() {
    let (old, new) = (nbt!({ "a": 1 }), nbt!({ "a": 300 }));
    for format in FORMATS {
        let (alone, changed) = (encode(&old, format), encode(&new, format));
        let bytes = [b"before", &alone[..], b"after"].concat();
        let mut reader = Reader::new(strict(format));
        let document = reader.read_at(&bytes, 6).unwrap();
        assert_eq!(document.trailing(), b"after");
        for document in [document, Document::from(document).view()] {
            assert_eq!((document.size(), document.bytes()), (alone.len(), Some(&alone[..])));
            assert_eq!(document.root().unwrap().byte_range().end, alone.len());
            assert_eq!(document.to_bytes(&document.layout()).unwrap(), alone);
            assert_eq!(document.with_root(&new).unwrap(), changed);
            assert_eq!(document.splice(&Edit::set(path("a"), 300)).unwrap().unwrap(), changed);
        }
    }
}

#[test]
fn errors_at_an_offset_count_from_the_input() {
    for (bytes, offset) in [("ffff 0a 0d", 3), ("ffff 0a 08 0000 0001 00 00", 8)] {
        let error = fails(read_bytes_at(&hex(bytes), 2, &strict(NbtFormat::Network)), MalformedData);
        assert_eq!(error.offset(), Some(offset));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_tag_round_trips(compound in root(), value in java_value()) {
        round_trips(Protocol::JAVA, &value);
        for (protocol, _) in PROTOCOLS {
            round_trips(protocol, &compound);
        }
    }

    #[test]
    fn streams_and_slices_agree_on_damage(tag in root(), place: prop::sample::Index, byte in prop_oneof![0..14u8, any::<u8>()]) {
        for (protocol, _) in PROTOCOLS {
            let mut bytes = written(protocol, &tag);
            *place.get_mut(&mut bytes) = byte;
            let outcomes: Vec<_> = readings(protocol, &bytes)
                .into_iter()
                .map(|(read, left)| read.map(|tag| (tag, left)).map_err(|error| (error.kind(), error.reason())))
                .collect();
            prop_assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
        }
    }
}

#[test]
fn a_large_tag_can_be_read_and_written_while_its_thread_ends() {
    fn relay() {
        let (tag, mut bytes) = (NbtTag::from(vec![nbtkit::NbtCompound::new(); 70_000]), Vec::new());
        Protocol::JAVA.write_to(&mut bytes, &tag).unwrap();
        assert!(Protocol::JAVA.read(&mut &bytes[..]).unwrap() == Some(tag));
    }
    struct Last(std::sync::mpsc::Sender<()>);
    impl Drop for Last {
        fn drop(&mut self) {
            relay();
            self.0.send(()).unwrap();
        }
    }
    thread_local!(static LAST: std::cell::Cell<Option<Last>> = const { std::cell::Cell::new(None) });
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(|| {
        LAST.set(Some(Last(sender)));
        relay();
    });
    receiver.recv().unwrap();
}
