//! Modified UTF-8 in Java, and UTF-8 in Bedrock.

use std::borrow::Cow;

use nbtkit::ErrorKind::{InvalidArgument, MalformedData};
use nbtkit::NbtFormat::{Bedrock, BedrockNetwork, Java};
use nbtkit::packet::Protocol;
use nbtkit::{Document, NbtCompound, NbtFormat, NbtReadOptions, NbtString, NbtTag, Result, nbt, read_bytes};

use crate::support::*;

fn with_length(spelling: &str, format: NbtFormat) -> Vec<u8> {
    let len = hex(spelling).len() as u16;
    [&if format == Java { len.to_be_bytes() } else { len.to_le_bytes() }[..], &hex(spelling)].concat()
}

/// `{"": string}`, whose string's bytes start at offset 8.
fn as_value(spelling: &str, format: NbtFormat) -> Vec<u8> {
    [hex("0a0000 08 0000"), with_length(spelling, format), hex("00")].concat()
}

/// `{key: 1b}`
fn as_key(spelling: &str, format: NbtFormat) -> Vec<u8> {
    [hex("0a0000 01"), with_length(spelling, format), hex("01 00")].concat()
}

fn read(spelling: &str, options: &NbtReadOptions) -> Result<NbtTag> {
    Ok(read_bytes(&as_value(spelling, options.format), options)?.tag.remove("").unwrap())
}

#[test]
fn each_edition_has_its_spelling() {
    for (text, java, bedrock) in [
        ("\u{1}\u{7f}", "017f", "017f"),
        ("\0", "c080", "00"),
        ("\u{80}\u{7ff}", "c280 dfbf", "c280 dfbf"),
        ("\u{800}\u{ffff}", "e0a080 efbfbf", "e0a080 efbfbf"),
        ("\u{10000}", "eda080 edb080", "f0908080"),
        ("\u{10ffff}", "edafbf edbfbf", "f48fbfbf"),
    ] {
        for (format, spelling) in [(Java, java), (Bedrock, bedrock)] {
            assert_eq!(encode(&nbt!({ "": text }), format), as_value(spelling, format));
            assert_eq!(encode(&nbt!({ (text): true }), format), as_key(spelling, format));
            assert_eq!(read(spelling, &strict(format)).unwrap().as_str(), Some(text));
            let held = Document::read(&as_key(spelling, format), &strict(format)).unwrap();
            assert!(held.root().unwrap().get(text).is_some());
        }
    }
}

#[test]
fn only_lenient_reading_takes_other_java_spellings() {
    for (spelling, text) in [("c181", "A"), ("e08181", "A"), ("e08080", "\0"), ("00", "\0"), ("f09f9880", "😀")] {
        fails(read(spelling, &strict(Java)), MalformedData);
        fails(read_bytes(&as_key(spelling, Java), &strict(Java)), MalformedData);
        assert_eq!(read(spelling, &lenient(Java)).unwrap(), text.into());
        let held = Document::read(&as_key(spelling, Java), &lenient(Java)).unwrap();
        assert!(held.root().unwrap().get(text).is_some());
        assert_eq!(held.view().to_bytes(&held.view().layout()).unwrap(), encode(&nbt!({ (text): true }), Java));
    }
}

#[test]
fn broken_sequences_are_malformed_at_their_offset_when_they_are_read() {
    for broken in ["80", "c3", "c341", "e282", "e241ac", "f09f98", "f4908080", "ff"] {
        for options in [strict(Java), lenient(Java)] {
            let held = Document::read(&as_value(&format!("41{broken}"), Java), &options).unwrap();
            let root = held.root().unwrap();
            let errors = [held.view().validate(), root.to_tag().map(drop), root.get("").unwrap().to_str().map(drop)];
            for error in errors.map(|result| fails(result, MalformedData)) {
                assert_eq!((error.offset(), error.path().as_deref()), (Some(9), Some("\"\"")));
            }
        }
    }
}

#[test]
fn a_value_keeps_a_lone_surrogate_and_a_key_refuses_it() {
    for (format, spelling, expected) in [
        (Java, "eda0bd", &[0xD83D][..]),
        (Java, "edb880 eda0bd 41", &[0xDE00, 0xD83D, 0x41]),
        (Bedrock, "41 ff c3", &[0x41, 0xDCFF, 0xDCC3]),
        (Bedrock, "eda0bd", &[0xDCED, 0xDCA0, 0xDCBD]),
    ] {
        let string = read(spelling, &strict(format)).unwrap();
        assert!(matches!(&string, NbtTag::String(NbtString::Surrogates(units)) if units == expected));
        assert_eq!(encode(&nbt!({ "": string }), format), as_value(spelling, format));
        fails(read_bytes(&as_key(spelling, format), &lenient(format)), MalformedData);
    }
}

#[test]
fn bedrock_refuses_a_string_that_would_not_read_back() {
    for string in [&[0xD800][..], &[0xDC41], &[0xDD80], &[0xDCC3, 0xDCA9]] {
        let error = fails(try_encode(&[nbt!({ "id": units(string) })], Bedrock), InvalidArgument);
        assert_eq!(error.path().unwrap(), "id");
    }
}

#[test]
fn a_length_counts_encoded_bytes_up_to_65535_except_in_varints() {
    for (format, piece, most) in [(Java, "a", 65535), (Java, "\0", 32767), (Java, "😀", 10922), (Bedrock, "😀", 16383)]
    {
        for make in [|text: String| nbt!({ "s": text }), |text: String| nbt!({ (text): 1 })] {
            let (longest, too_long) = (make(piece.repeat(most)), make(piece.repeat(most + 1)));
            assert_eq!(document(&longest, format).root().unwrap().to_tag().unwrap(), longest);
            assert_eq!(document(&too_long, BedrockNetwork).root().unwrap().to_tag().unwrap(), too_long);
            fails(try_encode(&[too_long], format), InvalidArgument);
        }
    }
}

#[test]
fn a_string_borrows_whenever_it_is_utf8_as_stored() {
    for (format, text, borrows) in [(Java, "é石", true), (Java, "😀", false), (Bedrock, "😀\0", true)] {
        let held = document(&nbt!({ "s": text }), format);
        let read = held.root().unwrap().get("s").unwrap().to_str().unwrap();
        assert_eq!((&*read, matches!(read, Cow::Borrowed(_))), (text, borrows));
    }
}

#[test]
fn a_key_of_any_length_is_the_same_however_it_was_made() {
    let letters = "abcdefghijklmnopqrstuvwxyz";
    let with = |len: usize, at: usize, other: &str| [&letters[..at], other, &letters[at..len]].concat();
    for (len, at) in (0..=letters.len()).flat_map(|len| (0..=len).map(move |at| (len, at))) {
        for key in ["", "\0", "\u{1}", "\u{7F}", "é"].map(|other| with(len, at, other)) {
            let built = NbtTag::from(NbtCompound::from([(&key, 1i8)]));
            let mut made = vec![built.to_string().parse::<NbtTag>().unwrap()];
            // Without a name, a short key ends within the first word of the input.
            for protocol in [Protocol::JAVA, Protocol::JAVA_NAMED, Protocol::BEDROCK] {
                let mut bytes = Vec::new();
                protocol.write(&mut bytes, &built).unwrap();
                made.extend(protocol.read(&mut &bytes[..]).unwrap());
            }
            for tag in made {
                assert_eq!(tag, built);
                assert_eq!(Vec::from_iter(tag.as_compound().unwrap().keys()), [&key]);
                assert_eq!((tag.get(&key), tag.get(&format!("{key}\u{1}"))), (Some(&nbt!(1i8)), None));
            }
        }
    }
}

#[test]
fn two_spellings_of_a_key_are_one_key_in_a_tree() {
    // "a" and NUL, with the NUL in two bytes and then in one.
    let bytes = hex("0a0000 01 0003 61c080 01 01 0002 6100 02 00");
    let root = read_bytes(&bytes, &lenient(Java)).unwrap().tag;
    assert_eq!(root, NbtCompound::from([("a\0", 2i8)]));
}
