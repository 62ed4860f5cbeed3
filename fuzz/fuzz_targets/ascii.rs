//! The unchecked conversions to `str` give what the checked one gives, in views and in owned keys.
#![no_main]

use nbtkit::{NbtFormat, NbtReadOptions, Reader};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(len) = u16::try_from(text.len()) else { return };
    let string = [&len.to_le_bytes(), text].concat();
    // Bedrock's strings are plain UTF-8. The text is both the key and the value.
    let bytes = [&b"\x0a\0\0\x08"[..], &string, &string, b"\0"].concat();
    let mut reader = Reader::new(NbtReadOptions::new(NbtFormat::Bedrock));
    let root = reader.read(&bytes).unwrap().root().unwrap().as_compound().unwrap();
    let (key, value) = root.iter().next().unwrap();
    let expected = str::from_utf8(text).ok();
    assert_eq!(key.to_str().ok().as_deref(), expected);
    assert_eq!(value.to_str().ok().as_deref(), expected);
    let tree = root.to_compound().ok();
    assert_eq!(tree.as_ref().and_then(|tree| tree.keys().next()), expected);
});
