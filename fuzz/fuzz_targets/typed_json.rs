//! The input is a typed JSON file.
#![no_main]

use nbtkit::{Compression, Format, NbtReadOptions, Reader};
use nbtkit_fuzz::{check_document, owned_roots, rereader, small};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut reader = Reader::new(small(NbtReadOptions { compression: Compression::None, ..NbtReadOptions::any() }));
    let Ok(document) = reader.read_as(bytes, Format::TypedJson) else { return };
    document.validate().unwrap();
    check_document(document);
    let text = document.to_bytes(&document.layout()).unwrap();
    let mut reader = rereader();
    let again = reader.read_as(&text, Format::TypedJson).unwrap();
    assert_eq!(owned_roots(again), owned_roots(document));
    assert_eq!(again.trailing(), document.trailing());
    assert_eq!(again.layout().binary_format(), document.layout().binary_format());
    assert_eq!(again.layout().header_version, document.layout().header_version);
});
