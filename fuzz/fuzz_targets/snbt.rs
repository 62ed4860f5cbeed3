//! The input is SNBT, read as a value and as a file, which is then edited.
#![no_main]

use nbtkit::snbt::{self, ParseOptions, Style};
use nbtkit::{Edit, ErrorKind, Format, Missing, NbtReadOptions, Reader};
use nbtkit_fuzz::{assert_same_values, check_document, check_tree, parse_leniently, small};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(document) = Reader::new(small(NbtReadOptions::any())).read_as(bytes, Format::Snbt) {
        check_document(document);
        let path = |text: &str| text.parse().unwrap();
        for edit in [
            Edit::remove(path("..a")),
            Edit::remove(path("..[0]")),
            Edit::insert(path("a"), 0, 1),
            Edit::set(path("b.c"), 1i8).on_missing(Missing::Create),
        ] {
            // Edited text that does not read back as meant is refused with this kind.
            assert_ne!(document.splice(&edit).err().map(|error| error.kind()), Some(ErrorKind::UnsupportedFeature));
        }
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    for parsed in [
        snbt::parse_with(text, &ParseOptions { lenient: false, max_depth: 24, ..Default::default() }),
        parse_leniently(text),
    ] {
        match parsed {
            Ok(tag) => {
                check_tree(&tag);
                assert_same_values(&tag, &snbt::parse(&snbt::write_pretty(&tag).unwrap()).unwrap());
                if let Ok(game) = snbt::write_with(&tag, Style::Game) {
                    parse_leniently(&game).unwrap();
                }
            }
            Err(error) => {
                let (line, column) = error.line_column().unwrap();
                assert!(column <= text.split('\n').nth(line - 1).unwrap().chars().count() + 1);
            }
        }
    }
});
