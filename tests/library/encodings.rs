//! What sets the five encodings apart.

use nbtkit::ErrorKind::MalformedData;
use nbtkit::NbtFormat::{Bedrock, BedrockLevel, BedrockNetwork, Java, Network};
use nbtkit::{Compression, Document, Format, NamedTag, NbtWriteOptions, nbt, read_bytes, write_bytes};

use crate::support::*;

#[test]
fn hello_world_has_these_bytes() {
    let (hello, name, banana) = ("68656c6c6f20776f726c64", "6e616d65", "42616e616e72616d61");
    let bedrock = format!("0a 0b00 {hello} 08 0400 {name} 0900 {banana} 00");
    for (format, bytes) in [
        (Java, format!("0a 000b {hello} 08 0004 {name} 0009 {banana} 00")),
        (Network, format!("0a 08 0004 {name} 0009 {banana} 00")),
        (BedrockLevel, format!("0a000000 21000000 {bedrock}")),
        (Bedrock, bedrock),
        (BedrockNetwork, format!("0a 0b {hello} 08 04 {name} 09 {banana} 00")),
    ] {
        let root = NamedTag::new("hello world", "{name:Bananrama}".parse().unwrap());
        assert_eq!(write_bytes(&root, &NbtWriteOptions::uncompressed(format)).unwrap(), hex(&bytes));
        let name = if format == Network { "" } else { "hello world" };
        assert_eq!(read_bytes(&hex(&bytes), &strict(format)).unwrap(), NamedTag::new(name, root.tag));
        assert_eq!(detect(hex(&bytes)).unwrap().view().layout().format, Format::Binary(format));
    }
}

#[test]
fn bedrock_numbers_are_little_endian_or_zigzag_varints() {
    for (text, fixed, varint) in [
        ("258s", "0201", "0201"),
        ("1f", "0000803f", "0000803f"),
        ("1d", "000000000000f03f", "000000000000f03f"),
        ("-1", "ffffffff", "01"),
        ("1", "01000000", "02"),
        ("64", "40000000", "8001"),
        ("2147483647", "ffffff7f", "feffffff0f"),
        ("-2147483648", "00000080", "ffffffff0f"),
        ("-9223372036854775808L", "0000000000000080", "ffffffffffffffffff01"),
        ("[B;-1]", "01000000 ff", "02 ff"),
        ("[I;-1,64]", "02000000 ffffffff 40000000", "04 01 8001"),
        ("[L;1]", "01000000 0100000000000000", "02 02"),
        ("[1]", "03 01000000 01000000", "03 02 02"),
        ("a", "0100 61", "01 61"),
    ] {
        let (root, id) = (nbt!({ "": tag(text) }), tag(text).kind().id());
        for (format, empty, payload) in [(Bedrock, "0000", fixed), (BedrockNetwork, "00", varint)] {
            let bytes = hex(&format!("0a {empty} {id:02x} {empty} {payload} 00"));
            assert_eq!(encode(&root, format), bytes, "{text}");
            assert_eq!(read_bytes(&bytes, &strict(format)).unwrap(), unnamed(root.clone()));
        }
    }
}

#[test]
fn a_varint_that_is_too_long_is_malformed() {
    let (int, long) = ("8080808080 00", "80808080808080808080 00");
    for (head, varint) in
        [("0300", int), ("0400", long), ("0b00 02", int), ("0c00 02", long), ("0700", int), ("0800", int)]
    {
        let error =
            fails(read_bytes(&hex(&format!("0a00 {head} {varint} 00")), &lenient(BedrockNetwork)), MalformedData);
        assert!(error.message().contains("varint"), "{error}");
    }
}

#[test]
fn only_java_files_are_compressed_by_default() {
    for format in FORMATS {
        let bytes = write_bytes(&unnamed(every_type()), &NbtWriteOptions::new(format)).unwrap();
        assert_eq!(bytes == encode(&every_type(), format), format != Java);
    }
}

#[test]
fn a_bedrock_header_keeps_its_version_and_follows_the_length() {
    let held = Document::read(&hex("08000000 09000000 0a0000 01 0100 61 01 00"), &strict(BedrockLevel)).unwrap();
    assert_eq!(held.view().layout().header_version, Some(8));
    let expected = hex("08000000 0a000000 0a0000 02 0100 61 0100 00");
    assert_eq!(held.view().with_root(&tag("{a:1s}")).unwrap(), expected);
    assert_eq!(held.view().splice(&nbtkit::Edit::set(path("a"), 1i16).allow_retyping()).unwrap(), Some(expected));
}

#[test]
fn a_bedrock_header_with_the_wrong_length_is_malformed() {
    for length in ["08", "0b", "ff"] {
        let bytes = hex(&format!("0a000000 {length}000000 0a0000 01 0100 61 01 00"));
        fails(read_bytes(&bytes, &strict(BedrockLevel)), MalformedData);
        assert!(fails(detect(&bytes), MalformedData).message().contains("header"));
    }
}

#[test]
fn a_conversion_keeps_the_compression_only_within_an_encoding() {
    let zlib = layout(Format::Binary(Bedrock), Compression::Zlib);
    for (format, compression) in [(Bedrock, Compression::Zlib), (Java, Compression::Gzip), (Network, Compression::None)]
    {
        assert_eq!(zlib.converted(Format::Binary(format)).compression, compression);
    }
}
