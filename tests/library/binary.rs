//! The binary format: tags, lengths, roots, several roots, repeated keys and errors.

use nbtkit::ErrorKind::{InvalidArgument, MalformedData, UnexpectedTagType};
use nbtkit::NbtFormat::{Java, Network};
use nbtkit::{
    Compression, Document, Edit, KeyOrder, NamedTag, NbtList, NbtReadOptions, NbtTag, NbtWriteOptions, Reader, TagKind,
    nbt, read_bytes, read_bytes_all, read_bytes_at, write_bytes,
};

use crate::support::*;

#[test]
fn each_type_has_its_id_and_payload() {
    let payloads = [
        ("-2b", "fe"),
        ("258s", "0102"),
        ("-2", "fffffffe"),
        ("258L", "0000000000000102"),
        ("1f", "3f800000"),
        ("-2d", "c000000000000000"),
        ("[B;1,-1]", "00000002 01ff"),
        ("hi", "0002 6869"),
        ("[1s,2s]", "02 00000002 0001 0002"),
        ("{z:1b,a:2b}", "01 0001 7a 01 01 0001 61 02 00"),
        ("[I;1]", "00000001 00000001"),
        ("[L;1]", "00000001 0000000000000001"),
    ];
    for ((text, payload), id) in payloads.into_iter().zip(1..) {
        let (root, bytes) = (nbt!({ "v": tag(text) }), hex(&format!("0a0000 {id:02x} 0001 76 {payload} 00")));
        assert_eq!((tag(text).kind().id(), TagKind::from_id(id)), (id, Some(tag(text).kind())));
        assert_eq!(encode(&root, Java), bytes);
        assert_eq!(read_bytes(&bytes, &strict(Java)).unwrap(), unnamed(root));
    }
}

#[test]
fn unknown_types_are_malformed() {
    for id in 13..=255 {
        assert_eq!(TagKind::from_id(id), None);
        for bytes in [format!("0a0000 {id:02x} 0000 00 00"), format!("0a0000 09 0000 {id:02x} 00000000 00")] {
            fails(read_bytes(&hex(&bytes), &lenient(Java)), MalformedData);
        }
    }
}

#[test]
fn negative_and_overlong_lengths_are_malformed() {
    for start in ["07 0000", "0b 0000", "0c 0000", "09 0000 01", "09 0000 08", "09 0000 0a", "09 0000 00"] {
        for length in ["ffffffff", "80000000", "7fffffff", "00000002"] {
            for options in [strict(Java), lenient(Java)] {
                fails(read_bytes(&hex(&format!("0a0000 {start} {length} 00")), &options), MalformedData);
            }
        }
    }
}

#[test]
fn an_empty_list_keeps_any_element_type() {
    for id in 0..=12 {
        let bytes = hex(&format!("0a0000 09 0001 6c {id:02x} 00000000 00"));
        let root = nbt!({ "l": NbtList::of_kind(TagKind::from_id(id).unwrap()) });
        for options in [strict(Java), lenient(Java)] {
            assert_eq!(read_bytes(&bytes, &options).unwrap(), unnamed(root.clone()));
        }
        assert_eq!(encode(&root, Java), bytes);
    }
}

#[test]
fn floats_keep_their_bits() {
    let bytes = hex("0a0000 05 0001 66 ff800123 06 0001 64 7ff0000000000001 05 0001 7a 80000000 00");
    assert_eq!(encode(&read_bytes(&bytes, &strict(Java)).unwrap().tag.into(), Java), bytes);
}

#[test]
fn the_defaults_are_strict_java_with_gzip() {
    let read = NbtReadOptions::default();
    assert_eq!((read.format, read.compression, read.lenient, read.detect), (Java, Compression::Auto, false, false));
    assert_eq!((read.max_depth, read.max_decompressed_size), (512, 512 << 20));
    let named = NamedTag::new("name", every_type().try_into().unwrap());
    let bytes = write_bytes(&named, &NbtWriteOptions::default()).unwrap();
    assert_eq!(bytes[..2], [0x1F, 0x8B]);
    assert_eq!(read_bytes(&bytes, &read).unwrap(), named);
}

#[test]
fn only_lenient_reading_takes_a_root_that_is_not_a_compound() {
    for format in FORMATS {
        for root in [tag("text"), tag("[1,2]"), tag("7L")] {
            let bytes = encode(&root, format);
            fails(Document::read(&bytes, &strict(format)), MalformedData);
            fails(read_bytes(&bytes, &strict(format)), MalformedData);
            fails(read_bytes(&bytes, &lenient(format)), UnexpectedTagType);
            assert_eq!(owned_roots(document(&root, format).view()), [root]);
        }
    }
}

#[test]
fn a_lone_zero_is_no_document_on_the_java_network() {
    fails(Document::read(&[0], &strict(Network)), MalformedData);
    fails(Document::read(&[0], &lenient(Java)), MalformedData);
    let held = Document::read(&[0], &lenient(Network)).unwrap();
    assert_eq!(held.view().roots().count(), 0);
    assert_eq!(held.view().to_bytes(&held.view().layout()).unwrap(), [0]);
}

#[test]
fn only_lenient_reading_takes_bytes_after_the_root() {
    let bytes = hex("0a0000 01 0001 61 01 00 dead");
    assert_eq!(fails(read_bytes(&bytes, &strict(Java)), MalformedData).offset(), Some(9));
    assert_eq!(read_bytes(&bytes, &lenient(Java)).unwrap(), unnamed(tag("{a:1b}")));
    let held = Document::read(&bytes, &lenient(Java)).unwrap();
    assert_eq!(held.view().trailing(), [0xDE, 0xAD]);
    assert_eq!(held.view().to_bytes(&held.view().layout()).unwrap(), bytes);
}

#[test]
fn roots_in_a_row_are_read_one_by_one_or_all_at_once() {
    let roots = [tag("{a:1}"), tag("{}"), every_type()];
    let expected = roots.clone().map(unnamed);
    for format in FORMATS.into_iter().filter(|&format| format != nbtkit::NbtFormat::BedrockLevel) {
        let (bytes, options) = (try_encode(&roots, format).unwrap(), strict(format));
        fails(read_bytes(&bytes, &options), MalformedData);
        assert_eq!(read_bytes_all(&bytes, &options).unwrap(), expected);
        let mut offset = 0;
        for root in &expected {
            let result = read_bytes_at(&bytes, offset, &options).unwrap();
            assert_eq!(&result.tag, root);
            offset = result.end;
        }
        assert_eq!(offset, bytes.len());
        fails(read_bytes_at(&bytes, offset, &options), MalformedData);
        fails(read_bytes_at(&bytes, offset + 1, &options), InvalidArgument);
        fails(read_bytes_all(&bytes[..offset - 1], &options), MalformedData);
        assert_eq!(read_bytes_all(&[], &options).unwrap(), []);
    }
}

#[test]
fn compression_is_undone_for_all_roots_but_refused_at_an_offset() {
    for compression in [Compression::Gzip, Compression::Zlib] {
        let layout = layout(nbtkit::Format::Binary(Java), compression);
        let bytes = write_roots(&layout, "", &[tag("{a:1}"), tag("{b:2}")]).unwrap();
        assert_eq!(read_bytes_all(&bytes, &strict(Java)).unwrap(), [unnamed(tag("{a:1}")), unnamed(tag("{b:2}"))]);
        fails(read_bytes_at(&bytes, 0, &NbtReadOptions { compression, ..strict(Java) }), InvalidArgument);
    }
}

#[test]
fn a_repeated_key_gives_its_last_value_at_its_first_position() {
    let bytes = hex("0a0000 01 0001 61 01 01 0001 62 02 01 0001 61 03 00");
    let held = Document::read(&bytes, &strict(Java)).unwrap();
    let view = held.root().unwrap();
    assert_eq!(view.to_string(), "{a:1b,b:2b,a:3b}");
    assert_eq!(view.get("a").unwrap().as_byte(), Some(3));
    assert_eq!(view.to_tag().unwrap(), tag("{a:3b,b:2b}"));
    for text in ["a", "..a"] {
        assert_eq!(results(&path(text), view), [("a".into(), "3b".into())]);
        assert_eq!(held.view().splice(&Edit::remove(path(text))).unwrap(), Some(encode(&tag("{b:2b}"), Java)));
    }
    assert_eq!(differences(view, &tag("{a:3b,b:2b}"), KeyOrder::Ignored), [""; 0]);
}

#[test]
fn a_repeated_key_is_merged_in_a_large_compound_too() {
    let mut root: nbtkit::NbtCompound = (0..300).map(|number| (format!("k{number}"), number)).collect();
    let mut bytes = encode(&root.clone().into(), Java);
    bytes.splice(bytes.len() - 1.., hex("01 0002 6b37 09 00"));
    root.set_byte("k7", 9);
    assert_eq!(read_bytes(&bytes, &strict(Java)).unwrap().tag, root);
}

#[test]
fn a_binary_error_has_the_offset_and_the_path() {
    let bytes = hex("0a0000 09 0001 6c 0a 00000002 00 07 0003 612e62 ffffffff 00 00");
    let error = fails(read_bytes(&bytes, &strict(Java)), MalformedData);
    assert_eq!((error.offset(), error.path().as_deref(), error.line_column()), (Some(19), Some(r#"l[1]."a.b""#), None));
    assert_eq!(error.to_string(), r#"a list or array has a negative length (at byte 19, path l[1]."a.b")"#);
}

#[test]
fn views_have_typed_getters_whose_errors_name_the_path() {
    for format in FORMATS {
        let held = document(&every_type(), format);
        let root = held.root().unwrap().as_compound().unwrap();
        assert_eq!((root.get_byte("byte").unwrap(), root.get_bool("byte").unwrap()), (-1, true));
        assert_eq!((root.get_short("short").unwrap(), root.get_int("int").unwrap()), (300, -70000));
        assert_eq!(root.get_long("long").unwrap(), 5_000_000_000);
        assert_eq!((root.get_float("float").unwrap(), root.get_double("double").unwrap()), (0.5, -1e100));
        assert_eq!(root.get_string("text").unwrap(), "é\0😀");
        assert_eq!(root.get_byte_array("bytes").unwrap(), [1, -2]);
        assert_eq!(root.get_int_array("ints").unwrap().to_vec(), [1, -2]);
        let longs = root.get_long_array("longs").unwrap();
        assert_eq!((longs.len(), longs.get(1), longs.get(2)), (2, Some(-4), None));
        let list = root.get_list("list").unwrap();
        assert_eq!((list.len(), list.element_kind(), list.get(2).is_none()), (2, TagKind::Compound, true));

        let inner = list.get(0).unwrap().as_compound().unwrap();
        assert_eq!(inner.opt_int("b").unwrap(), None);
        assert_eq!(fails(inner.get_int("b"), InvalidArgument).to_string(), r#"there is no key "b" (at path list[0])"#);
        assert_eq!(fails(inner.opt_int("a"), UnexpectedTagType).path().unwrap(), "list[0].a");
    }
}

#[test]
fn a_reader_is_as_good_as_new_after_an_error() {
    let (bytes, mut reader) = (encode(&every_type(), Java), Reader::default());
    for len in 0..bytes.len() {
        fails(reader.read(&bytes[..len]), MalformedData);
        assert_eq!(owned_roots(reader.read(&bytes).unwrap()), [every_type()]);
    }
}

#[test]
fn the_index_grows_at_any_point_of_a_document() {
    for count in (0..700).chain([70_000]) {
        let root = nbt!({ "l": (0..count).map(|_| nbtkit::NbtCompound::new()).collect::<NbtList>(), "z": [["x"]] });
        assert_eq!(NbtTag::from(read_bytes(&encode(&root, Java), &strict(Java)).unwrap().tag), root);
    }
}
