//! Telling the formats apart by content.

use nbtkit::ErrorKind::{MalformedData, UnsupportedFeature};
use nbtkit::NbtFormat::{BedrockLevel, BedrockNetwork, Java};
use nbtkit::{Document, Format, Layout, NbtReadOptions};

use crate::support::*;

#[test]
fn every_format_is_found_in_every_compression_with_one_root_or_several() {
    for format in readable_formats() {
        for compression in COMPRESSIONS {
            for roots in [vec![every_type()], vec![every_type(), tag("{b:2}")]] {
                let held = detect(write_roots(&layout(format, compression), "", &roots).unwrap()).unwrap();
                assert_eq!((held.view().layout().format, held.view().layout().compression), (format, compression));
                assert_eq!(owned_roots(held.view()), roots);
            }
        }
    }
}

#[test]
fn detection_is_opt_in() {
    fails(Document::read(&encode(&every_type(), BedrockLevel), &NbtReadOptions::default()), MalformedData);
    fails(Document::read(b"{a:1}", &lenient(Java)), MalformedData);
}

#[test]
fn a_header_comes_before_java_and_java_before_bedrock() {
    for (bytes, format) in [("0a000000 04000000 0a000000", BedrockLevel), ("0a000000", Java)] {
        assert_eq!(detect(hex(bytes)).unwrap().view().layout().format, Format::Binary(format));
    }
}

#[test]
fn types_and_lengths_are_not_taken_for_a_root_name() {
    // As Java, this is an empty root with a name of ten bytes.
    let bytes = encode(&tag("{Data:{a:{}}}"), BedrockNetwork);
    assert_eq!(detect(bytes).unwrap().view().layout().format, Format::Binary(BedrockNetwork));
    let odd_name = write_roots(&Layout::new(Format::Binary(Java)), "two\nlines", &[every_type()]).unwrap();
    assert_eq!(owned_roots(detect(odd_name).unwrap().view()), [every_type()]);
}

#[test]
fn text_may_start_with_any_space() {
    for space in ["\n", "\n\n", "\r\n", "\t", "\n\t", " ", "\n# comment\n", "// comment\n"] {
        for padding in [0, 200, 40_000] {
            let root = nbtkit::nbt!({ "a": "x".repeat(padding) });
            assert_eq!(owned_roots(detect(format!("{space}{root:#}\n")).unwrap().view()), [root]);
        }
    }
}

#[test]
fn a_file_of_comments_has_no_roots() {
    for text in ["# a", "\n// a\r\n\t# b\n\n", "\u{feff}# a\n"] {
        let held = detect(text).unwrap();
        assert_eq!((held.view().roots().count(), held.view().size(), held.view().has_comments()), (0, 0, true));
    }
    assert!(!detect("{a:'\n# b'}").unwrap().view().has_comments());
    fails(detect(" \n "), MalformedData);
}

#[test]
fn text_is_measured_as_java_nbt() {
    let roots = [every_type(), tag("{a:['é😀',''],b:[{c:{d:'e'}},{}],f:[1,'mixed']}")];
    let java = read_as(&try_encode(&roots, Java).unwrap(), Format::Binary(Java)).unwrap();
    for format in readable_text_formats() {
        let text = detect(write_roots(&Layout::new(format), "", &roots).unwrap()).unwrap();
        assert_eq!(text.view().size(), java.view().bytes().unwrap().len());
        for ((_, text), (_, java)) in text.view().roots().zip(java.view().roots()) {
            assert_eq!(text.size(), java.byte_range().len());
            assert_eq!(text.largest_paths(100), java.largest_paths(100));
        }
    }
}

#[test]
fn text_is_utf8_or_marked_utf16() {
    let text = "\u{feff}{a:'é😀'}";
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(shown(detect(bytes).unwrap().view()).unwrap(), r#"{a:"é😀"}"#);
    }
    assert_eq!(fails(detect(b"{\na:'\xE9'}"), MalformedData).line_column(), Some((2, 4)));
    fails(detect(hex("fffe 2700 00d8 2700")), MalformedData);
}

#[test]
fn bad_bytes_are_placed_after_a_real_replacement_character() {
    let bytes = ["{a:'\u{fffd}',\nb:'".as_bytes(), b"\xE9'}"].concat();
    assert_eq!(fails(detect(bytes), MalformedData).line_column(), Some((2, 4)));
}

#[test]
fn snbt_may_hold_the_marker_of_typed_json() {
    for text in
        [r#"{book:'{"nbtkit-typed-json":1}'}"#, r#"{book:"{\"nbtkit-typed-json\":1}"}"#, "{nbtkit-typed-json:1}"]
    {
        assert_eq!(owned_roots(detect(text).unwrap().view()), [tag(text)]);
    }
}

#[test]
fn a_json_file_without_the_marker_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.json", "b.JSON"] {
        let file = folder.path().join(name);
        std::fs::write(&file, r#"{"a":1.5}"#).unwrap();
        assert_eq!(fails(Document::open(&file, &NbtReadOptions::any()), UnsupportedFeature).file(), Some(&*file));
    }
}

#[test]
fn the_reading_that_got_furthest_gives_the_error_or_the_result() {
    for format in FORMATS {
        let bytes = encode(&every_type(), format);
        let error = fails(detect(&bytes[..bytes.len() - 3]), MalformedData);
        assert!(error.message().ends_with(&format!("read as {format}")), "{error}");
        let held = detect([&bytes[..], b"\xFFspare"].concat()).unwrap();
        assert_eq!((owned_roots(held.view()), held.view().trailing()), (vec![every_type()], &b"\xFFspare"[..]));
    }
}

#[test]
fn an_empty_root_with_bytes_to_spare_is_refused() {
    fails(detect(hex("0a000000 ffff")), MalformedData);
    fails(detect(hex("0a00 ff")), MalformedData);
}

#[test]
fn what_is_not_nbt_is_described() {
    for (bytes, word) in
        [(&b""[..], "empty"), (&[0; 4096], "zeros"), (b"Hello there", "neither"), (b"\x89PNG\r\n\x1a", "not NBT")]
    {
        let error = fails(detect(bytes), MalformedData);
        assert!(error.message().contains(word), "{error}");
    }
}

#[test]
fn a_foreign_file_is_named_with_what_to_do() {
    let axiom = [hex("0ae5bb36 00000004 0a000000"), vec![7; 1 << 20]].concat();
    for (bytes, kind, words) in [
        (hex("504b0304 1400"), UnsupportedFeature, "zip archive, not NBT; unpack"),
        (axiom[..20].to_vec(), UnsupportedFeature, "Axiom blueprint"),
        (axiom, UnsupportedFeature, "Axiom blueprint"),
        (gzip(&gzip(&encode(&every_type(), Java))), MalformedData, "compressed twice"),
        (b"\nH4sIAAAAAAAA/+NiYGAAAHg/+U4EAAAA\n".to_vec(), MalformedData, "base64; decode"),
    ] {
        let error = fails(detect(bytes), kind);
        assert!(error.message().contains(words), "{error}");
    }
    for text in ["{a: 1, <...>}", "{a: {<...>}}", "{a: [1, 2<...>]}", "{a: [I; 1, <...>]}", "{a: <...>}"] {
        assert!(fails(detect(text), MalformedData).message().contains("the game shortened"), "{text}");
    }
}
