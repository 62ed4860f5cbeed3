//! A cut file is never taken for a whole one.

use nbtkit::ErrorKind::MalformedData;
use nbtkit::{Compression, Document, Format, NbtReadOptions, NbtTag, read_bytes};
use proptest::prelude::*;

use crate::arbitrary;
use crate::support::*;

/// The prefixes that are whole documents in another encoding, so that no reader could know better.
const AMBIGUOUS: [(&str, &str); 2] = [
    ("0a 00", "an empty Java network root"),
    ("0a 00 00 00", "an empty Java root, and the version of a Bedrock header"),
];

fn assert_every_cut_fails(root: &NbtTag, name: &str, compressions: &[Compression]) {
    for format in FORMATS {
        for &compression in compressions {
            let layout = layout(Format::Binary(format), compression);
            let bytes = write_roots(&layout, name, std::slice::from_ref(root)).unwrap();
            for cut in (0..bytes.len()).map(|len| &bytes[..len]) {
                fails(read_bytes(cut, &strict(format)), MalformedData);
                fails(Document::read(cut, &lenient(format)), MalformedData);
                if !AMBIGUOUS.iter().any(|(prefix, _)| hex(prefix) == cut) {
                    for lenient in [false, true] {
                        let read = Document::read(cut, &NbtReadOptions { lenient, ..NbtReadOptions::any() });
                        assert!(read.is_err(), "{cut:02x?} of {format} reads as {read:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn every_cut_of_a_binary_file_is_malformed() {
    for root in [every_type(), tag("{}"), tag("{a:0b}"), tag("{Data:{a:[[],[]],b:{},c:[{},{}],d:[L;0,0]}}")] {
        for name in ["", "Schematic", "hello world", "ten bytes!"] {
            assert_every_cut_fails(&root, name, &COMPRESSIONS);
        }
    }
}

#[test]
fn a_cut_is_not_read_as_a_root_named_by_its_own_bytes() {
    assert_every_cut_fails(&tag("{Data:{a:[],b:1}}"), "", &[Compression::None]);
    // The start of a Bedrock network file, which as Java is a whole root with one entry.
    fails(detect(hex("0a00 0a04 44617461 09 0162 0a04 0300 00 00 09 00 01 00")), MalformedData);
}

#[test]
fn the_ambiguous_prefixes_are_empty_roots() {
    for (prefix, what) in AMBIGUOUS {
        assert_eq!(shown(detect(hex(prefix)).unwrap().view()).unwrap(), "{}", "{what}");
    }
}

#[test]
fn every_cut_of_a_text_file_is_malformed() {
    for format in readable_text_formats() {
        for compression in COMPRESSIONS {
            let bytes = write_roots(&layout(format, compression), "", &[every_type()]).unwrap();
            let whole = if compression == Compression::None { bytes.trim_ascii_end() } else { &bytes };
            for len in 0..whole.len() {
                fails(detect(&whole[..len]), MalformedData);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: arbitrary::seeded().cases / 8, ..arbitrary::seeded() })]

    #[test]
    fn every_cut_of_an_arbitrary_file_is_malformed(root in arbitrary::root()) {
        prop_assume!(encode(&root, nbtkit::NbtFormat::Java).len() < 300);
        assert_every_cut_fails(&nbtkit::nbt!({ "Data": root }), "", &[Compression::None]);
    }
}
