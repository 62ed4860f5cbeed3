//! Rust types to NBT and back.
#![cfg(feature = "serde")]

mod writing;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Debug;

use nbtkit::serde::{ByteArray, IntArray, LongArray, from_bytes, from_node, to_bytes, to_tag};
use nbtkit::{
    ArrayRef, ErrorKind, NbtCompound, NbtFormat, NbtList, NbtReadOptions, NbtString, NbtTag, NbtWriteOptions, Reader,
    TagKind, nbt,
};
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const FORMATS: [NbtFormat; 3] = [NbtFormat::Java, NbtFormat::Bedrock, NbtFormat::BedrockNetwork];

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)* };
}

// After the macro, which it uses.
mod servers;

types! {
    struct Field<T> { v: T }
    struct Flat<T> { #[serde(flatten)] inner: T }
    #[serde(untagged)]
    enum Untagged<T> { Text(String), Other(T) }
    #[serde(tag = "id")]
    enum Tagged<T> { Only(T) }
    #[serde(untagged)]
    enum OrRest<T> { First(T), Rest(NbtTag) }
    struct Flag(#[serde(with = "nbtkit::serde::boolean")] bool);
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Bits<T>(#[serde(with = "nbtkit::serde::unsigned")] T);
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Listed<T>(#[serde(with = "nbtkit::serde::list")] T);
}

fn plain(value: &impl Serialize, format: NbtFormat) -> Vec<u8> {
    to_bytes(value, &NbtWriteOptions::uncompressed(format)).unwrap()
}

#[track_caller]
fn reads<T: DeserializeOwned + PartialEq + Debug>(tag: &NbtTag, expected: &T) {
    assert_eq!(&from_node::<T>(tag).unwrap(), expected);
    for format in FORMATS {
        assert_eq!(&from_bytes::<T>(&plain(tag, format), &NbtReadOptions::new(format)).unwrap(), expected);
    }
}

/// Reads `tag` as a field: directly, and through each of serde's buffers.
#[track_caller]
fn reads_anywhere<T: DeserializeOwned + PartialEq + Debug + Clone>(tag: NbtTag, v: T) {
    let (tag, field) = (nbt!({ "id": "Only", "v": tag }), Field { v });
    reads(&tag, &field);
    reads(&tag, &Flat { inner: field.clone() });
    reads(&tag, &Untagged::Other(field.clone()));
    reads(&tag, &Tagged::Only(field));
}

#[track_caller]
fn maps<T: Serialize + DeserializeOwned + PartialEq + Debug + Clone>(v: T, tag: NbtTag) {
    assert_eq!(to_tag(&v).unwrap(), tag);
    assert_eq!(to_tag(&Flat { inner: Field { v: v.clone() } }).unwrap(), nbt!({ "v": (tag.clone()) }));
    reads_anywhere(tag, v);
}

#[track_caller]
fn asks_for<T: DeserializeOwned + Debug>(tag: &NbtTag, module: &str) -> nbtkit::Error {
    let error = from_node::<T>(tag).unwrap_err();
    assert!(error.message().contains(&format!("#[serde(with = \"nbtkit::serde::{module}\")]")), "{error}");
    let from_view = from_bytes::<T>(&plain(tag, NbtFormat::Java), &NbtReadOptions::default()).unwrap_err();
    assert_eq!(from_view.to_string(), error.to_string());
    error
}

/// `tag` gives `v` directly, and in every buffer an error that names `module`.
#[track_caller]
fn reads_only_directly<T: DeserializeOwned + PartialEq + Debug>(tag: NbtTag, v: T, module: &str) {
    let tag = nbt!({ "id": "Only", "v": tag });
    reads(&tag, &Field { v });
    asks_for::<Flat<Field<T>>>(&tag, module);
    asks_for::<Flat<Option<Field<T>>>>(&tag, module);
    asks_for::<Untagged<Field<T>>>(&tag, module);
    asks_for::<OrRest<Field<T>>>(&tag, module);
    asks_for::<Tagged<Field<T>>>(&tag, module);
}

/// A Java compound of Bytes, whose keys may repeat.
fn bytes_named<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, i8)>) -> Vec<u8> {
    let mut bytes = vec![10, 0, 0];
    for (key, value) in entries {
        bytes.extend([&[1, 0, key.as_ref().len() as u8], key.as_ref().as_bytes(), &[value as u8]].concat());
    }
    bytes.push(0);
    bytes
}

#[test]
fn scalars() {
    maps(Flag(true), nbt!(1i8));
    maps(Flag(false), nbt!(0i8));
    maps(1i8, nbt!(1i8));
    maps(-3i16, nbt!(-3i16));
    maps(100u8, nbt!(100i8));
    maps(Bits(200u8), nbt!(-56i8));
    maps(Bits(u16::MAX), nbt!(-1i16));
    maps(Bits(u32::MAX), nbt!(-1));
    maps(Bits(u64::MAX), nbt!(-1i64));
    maps(0.5f32, nbt!(0.5f32));
    maps('é', nbt!("é"));
    maps("\0😀".to_owned(), nbt!("\0😀"));
    reads_anywhere(nbt!(7i8), 7u64);
    assert_eq!(from_node::<u32>(&nbt!(-1i8)).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn arrays_and_lists_stay_apart() {
    maps(ByteArray(vec![1, -1]), nbt!([B; 1, -1]));
    maps(IntArray(vec![1, -300]), nbt!([I; 1, -300]));
    maps(LongArray(vec![i64::MIN]), nbt!([L; i64::MIN]));
    maps(ByteArray::default(), nbt!([B;]));
    maps(IntArray::default(), nbt!([I;]));
    maps(LongArray::default(), nbt!([L;]));
    maps(vec![1, 2], nbt!([1, 2]));
    maps(Vec::<i32>::new(), nbt!([]));
    maps(serde_bytes::ByteBuf::from([255]), nbt!([B; -1]));
    assert_eq!(from_node::<IntArray>(&nbt!([L; 1])).unwrap_err().kind(), ErrorKind::UnexpectedTagType);
}

#[test]
fn a_sequence_reads_from_an_array_or_a_list() {
    #[track_caller]
    fn check<T: Serialize + DeserializeOwned + PartialEq + Debug + Clone>(tag: NbtTag, v: T) {
        reads_only_directly(tag.clone(), v.clone(), "list");
        reads_anywhere(tag, Listed(v));
    }
    types! { struct Id(u32); }
    let typed = || NbtTag::from(NbtList::of_kind(TagKind::Byte));
    check(nbt!([I; 1, -2]), vec![1, -2]);
    check(nbt!([I; 1, 2, 3, 4]), Some([1, 2, 3, 4]));
    check(nbt!([I; 1, -1]), (Some(1i64), Id(u32::MAX)));
    check(nbt!([L;]), Vec::<i64>::new());
    check(nbt!([B; 1, -1]), vec![1i8, -1]);
    check(nbt!([B; 1, -1]), [1u8, 255]);
    check(nbt!([I; 5]), vec![nbt!(5)]);
    check(nbt!([[L; 1], [L;]]), vec![vec![1i64], vec![]]);
    check(typed(), Vec::<String>::new());
    check(typed(), Vec::<Field<i32>>::new());
    check(typed(), Some(Some(Vec::<serde_bytes::ByteBuf>::new())));
    check(typed(), serde_bytes::ByteBuf::new());
    check(typed(), [0; 0]);
    reads_only_directly(nbt!([I; 1, 2, 3]), vec![IgnoredAny; 3], "list");
    reads_only_directly(nbt!([I; 1]), serde_json::json!([1]), "list");
    maps(Listed(vec![Field { v: 1 }]), nbt!([{ "v": 1 }]));
    maps(Listed((true, 255u8)), nbt!([1i8, -1i8]));
    assert!(from_node::<Flat<Field<Listed<[i32; 1]>>>>(&nbt!({ "v": [I; 1, 2] })).is_err());
    reads_anywhere(nbt!([1, 2]), IntArray(vec![1, 2]));
    assert_eq!(from_node::<[i32; 1]>(&nbt!([1, 2])).unwrap_err().message(), "expected 1 elements, found 2");
}

#[test]
fn booleans_bytes_and_tags_share_a_buffer() {
    types! {
        struct Mixed {
            a: i8,
            b: Flag,
            c: NbtTag,
            #[serde(default, with = "nbtkit::serde::boolean")]
            d: Option<bool>,
            #[serde(default, with = "nbtkit::serde::boolean")]
            absent: Option<bool>,
            #[serde(with = "nbtkit::serde::boolean")]
            e: Vec<bool>,
        }
    }
    let mixed = Mixed { a: 1, b: Flag(true), c: nbt!(1i8), d: Some(false), absent: None, e: vec![true, false] };
    let tag = nbt!({ "a": 1i8, "b": true, "c": 1i8, "d": false, "e": [true, false] });
    maps(vec![mixed.clone(), mixed], nbt!([(tag.clone()), tag]));
}

#[test]
fn a_buffered_boolean_or_unsigned_integer_asks_for_its_attribute() {
    reads_only_directly(nbt!(true), true, "boolean");
    reads_only_directly(nbt!(5i8), Some(true), "boolean");
    reads_only_directly(nbt!([false]), vec![false], "boolean");
    reads_only_directly(nbt!(-56i8), 200u8, "unsigned");
    reads_only_directly(nbt!(-1i8), std::num::NonZeroU8::MAX, "unsigned");
    reads_only_directly(nbt!(i16::MIN), 1u16 << 15, "unsigned");
    reads_only_directly(nbt!(-1), u32::MAX, "unsigned");
    reads_only_directly(nbt!(-1i64), u64::MAX, "unsigned");
    assert_eq!(from_node::<u32>(&nbt!(-1i8)).unwrap_err().message(), "expected u32, found the Byte -1");
}

#[test]
fn a_map_of_booleans_reads_the_same_at_any_size() {
    for len in [1, 64, 65, 1000] {
        let flags: BTreeMap<_, _> = (0..len).map(|n| (n.to_string(), Flag(n % 3 == 0))).collect();
        let tag = to_tag(&flags).unwrap();
        asks_for::<Flat<BTreeMap<String, bool>>>(&tag, "boolean");
        reads(&tag, &Flat { inner: flags });
    }
}

#[test]
fn variants_read_one_key_in_their_own_ways() {
    types! { #[serde(tag = "id")] enum E<T> { A { v: T }, B { v: i32 } } }
    let tag = nbt!({ "v": [{ "id": "A", "v": -1i8 }, { "id": "B", "v": -1i8 }] });
    assert_eq!(asks_for::<Field<Vec<E<u8>>>>(&tag, "unsigned").path().unwrap(), "v[0]");
    reads(&tag, &Field { v: vec![E::A { v: Bits(255u8) }, E::B { v: -1 }] });
    reads(&tag, &Field { v: vec![E::A { v: Flag(true) }, E::B { v: -1 }] });
}

#[test]
fn an_untagged_enum_passes_over_only_what_does_not_fit() {
    #[track_caller]
    fn passes_over<T: DeserializeOwned + PartialEq + Debug>(tag: NbtTag) {
        reads(&nbt!({ "v": (tag.clone()) }), &Field { v: OrRest::<T>::Rest(tag) });
    }
    reads(&nbt!({ "v": true }), &OrRest::First(Field { v: Flag(true) }));
    passes_over::<Flag>(nbt!(1));
    passes_over::<bool>(nbt!("a"));
    passes_over::<Bits<u8>>(nbt!(-1));
    passes_over::<u8>(nbt!(-300));
    passes_over::<Listed<Vec<String>>>(nbt!([I; 1]));
    for array in [nbt!([B; -1]), nbt!([I; 1]), NbtList::of_kind(TagKind::Int).into()] {
        passes_over::<String>(array.clone());
        passes_over::<f64>(array.clone());
        passes_over::<Flag>(array.clone());
        passes_over::<Field<i32>>(array.clone());
        passes_over::<Tagged<Field<i32>>>(array.clone());
        passes_over::<BTreeMap<String, i32>>(array.clone());
        passes_over::<NbtCompound>(array);
    }
}

#[test]
fn a_refusal_that_serde_drops_has_a_path_and_ends_with_its_call() {
    let tag = nbt!({ "v": [mixed; "a", true, { "k": 1 }] });
    assert_eq!(asks_for::<Field<Vec<OrRest<bool>>>>(&tag, "boolean").path().unwrap(), "v[1]");
    assert_eq!(asks_for::<Field<OrRest<bool>>>(&nbt!({ "v": true }), "boolean").path().unwrap(), "v");
    reads(&nbt!({ "v": true }), &Field { v: true });

    fn inner_call<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
        Ok(from_node::<OrRest<bool>>(&NbtTag::deserialize(deserializer)?).is_err())
    }
    types! { struct Outer { #[serde(deserialize_with = "inner_call")] failed: bool } }
    reads(&nbt!({ "failed": false }), &Outer { failed: true });
}

#[test]
fn a_recursive_type_can_use_list() {
    types! {
        struct Mob {
            #[serde(with = "nbtkit::serde::list")]
            riders: Vec<Mob>,
            #[serde(flatten)]
            rest: NbtCompound,
        }
    }
    let mob = |riders| Mob { riders, rest: NbtCompound::new() };
    reads_anywhere(nbt!({ "riders": [{ "riders": (NbtList::of_kind(TagKind::Compound)) }] }), mob(vec![mob(vec![])]));
}

#[test]
fn deserialize_runs_once_and_a_hook_sees_only_what_is_there() {
    thread_local! {
        static RUNS: Cell<usize> = const { Cell::new(0) };
        static SEEN: RefCell<Vec<i8>> = const { RefCell::new(Vec::new()) };
    }
    struct Counted;
    impl<'de> Deserialize<'de> for Counted {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            RUNS.set(RUNS.get() + 1);
            Flat::<Hooked>::deserialize(deserializer).map(|_| Self)
        }
    }
    fn hook<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i8, D::Error> {
        i8::deserialize(deserializer).inspect(|&value| SEEN.with_borrow_mut(|seen| seen.push(value)))
    }
    types! { struct Hooked { #[serde(deserialize_with = "hook")] v: i8, #[serde(flatten)] flags: BTreeMap<String, bool> } }

    let many_flags = (0..2000).map(|n| (n.to_string(), 1)).chain([("v".to_owned(), -7)]);
    for (bytes, succeeds, seen) in [
        (bytes_named([("v", -7)]), true, &[-7][..]),
        (bytes_named([("v", 3), ("v", -7)]), true, &[-7]),
        (bytes_named([("v", -7), ("flag", 1)]), false, &[-7]),
        (bytes_named(many_flags), false, &[-7]),
        (bytes_named::<&str>([]), false, &[]),
    ] {
        assert_eq!(from_bytes::<Counted>(&bytes, &NbtReadOptions::default()).is_ok(), succeeds);
        assert_eq!((RUNS.take(), &SEEN.take()[..]), (1, seen));
    }
}

#[test]
fn a_visitor_that_takes_only_strings_gets_its_field_names() {
    #[derive(Debug, PartialEq)]
    struct Names(Vec<String>);
    struct Name(String);
    struct NameVisitor;
    impl Visitor<'_> for NameVisitor {
        type Value = Name;
        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a name")
        }
        fn visit_str<E>(self, name: &str) -> Result<Name, E> {
            Ok(Name(name.into()))
        }
    }
    impl<'de> Deserialize<'de> for Name {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_identifier(NameVisitor)
        }
    }
    impl<'de> Visitor<'de> for Names {
        type Value = Self;
        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("names")
        }
        fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
            while let Some((Name(name), IgnoredAny)) = map.next_entry()? {
                self.0.push(name);
            }
            Ok(self)
        }
    }
    impl<'de> Deserialize<'de> for Names {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_struct("Names", &["known"], Self(Vec::new()))
        }
    }
    reads(&nbt!({ "known": 1, "other": 2, "😀": 3 }), &Names(vec!["known".into(), "other".into(), "😀".into()]));
}

#[test]
fn enums_maps_and_options() {
    types! { enum Shape { Unit, New(i32), Pair(i32, i32), Named { v: i32 } } }
    maps(Shape::Unit, nbt!("Unit"));
    maps(Shape::New(1), nbt!({ "New": 1 }));
    maps(Shape::Pair(1, 2), nbt!({ "Pair": [1, 2] }));
    maps(Shape::Named { v: 1 }, nbt!({ "Named": { "v": 1 } }));
    maps(Field { v: None::<i32> }, nbt!({}));
    maps(Field { v: Some(1) }, nbt!({ "v": 1 }));
    let by_number = BTreeMap::from([(200u8, 1)]);
    assert_eq!(to_tag(&by_number).unwrap(), nbt!({ "200": 1 }));
    reads(&nbt!({ "200": 1 }), &by_number);
}

#[test]
fn tags_keep_their_exact_types() {
    let lone = NbtString::Surrogates(vec![0x61, 0xDCFF]);
    let tag = nbt!({
        "numbers": { "b": 1i8, "s": (-1i16), "l": 1i64, "nan": (f32::from_bits(0x7FC0_1234)) },
        "arrays": [mixed; [B; 1], [I;], [L; -1]],
        "nested": [[I; 1], [I; 2]],
        "lone": (lone.clone()),
        "typed": (NbtList::of_kind(TagKind::Short)),
        "untyped": [],
        "mixed": [mixed; 1, "a", { "": 2 }, { "k": 3 }],
        "wrappers": [{ "": 1 }, { "": 2 }],
    });
    let compound: NbtCompound = tag.clone().try_into().unwrap();
    maps(tag.clone(), tag.clone());
    maps(Untagged::Other(nbt!([B; -1])), nbt!([B; -1]));
    maps(lone.clone(), lone.into());
    maps(NbtList::of_kind(TagKind::Long), NbtList::of_kind(TagKind::Long).into());
    maps(Flat { inner: compound }, tag);
}

#[test]
fn mixed_lists_are_seen_through() {
    maps((1, "a".to_owned()), nbt!([mixed; 1, "a"]));
    maps(vec![Untagged::Text("a".into()), Untagged::Other(Field { v: 1 })], nbt!([mixed; "a", { "v": 1 }]));
    reads(&nbt!({ "v": [{ "": 1 }, { "": 2i8 }] }), &Field { v: vec![1, 2] });
    let looks_wrapped = Field { v: vec![BTreeMap::from([(String::new(), 1)])] };
    reads(&to_tag(&looks_wrapped).unwrap(), &looks_wrapped);
}

#[test]
fn strings_and_arrays_are_borrowed() {
    #[derive(Deserialize)]
    struct Borrowed<'a> {
        text: &'a str,
        #[serde(borrow)]
        cow: Cow<'a, str>,
        bytes: &'a [u8],
        ints: ArrayRef<'a, i32>,
        longs: ArrayRef<'a, i64>,
    }
    let tag = nbt!({ "text": "é", "cow": "b", "bytes": [B; -1], "ints": [I; 1, -300], "longs": [L;] });
    let check = |read: Borrowed| {
        assert!(matches!(read.cow, Cow::Borrowed("b")));
        assert_eq!((read.text, read.bytes, read.ints.len(), read.longs.len()), ("é", &[255][..], 2, 0));
        assert_eq!(read.ints.to_vec(), [1, -300]);
    };
    check(from_node(&tag).unwrap());
    for format in FORMATS {
        let (bytes, mut reader) = (plain(&tag, format), Reader::new(NbtReadOptions::new(format)));
        let root = reader.read(&bytes).unwrap().root().unwrap();
        check(from_node(root).unwrap());
        check(from_node::<Flat<_>>(root).unwrap().inner);
    }
}

#[test]
fn errors_have_a_kind_and_a_path() {
    type Nested = Field<Vec<Field<i32>>>;
    let place = |error: nbtkit::Error| (error.kind(), error.path().unwrap());
    let read = |tag: NbtTag| place(from_node::<Nested>(&tag).unwrap_err());
    assert_eq!(read(nbt!({ "v": [{ "v": 1 }, {}] })), (ErrorKind::InvalidArgument, "v[1]".into()));
    assert_eq!(read(nbt!({ "v": [{ "v": "a" }] })), (ErrorKind::UnexpectedTagType, "v[0].v".into()));
    let unwritable = to_tag(&Field { v: [Some(1), None] }).unwrap_err();
    assert_eq!(place(unwritable), (ErrorKind::InvalidArgument, "v[1]".into()));
    assert_eq!(to_bytes(&1, &NbtWriteOptions::default()).unwrap_err().kind(), ErrorKind::UnexpectedTagType);

    let (bytes, mut reader) = (plain(&nbt!({ "outer": { "v": "a" } }), NbtFormat::Java), Reader::default());
    let outer = reader.read(&bytes).unwrap().root().unwrap().get("outer").unwrap();
    assert_eq!(from_node::<Field<i32>>(outer).unwrap_err().path().unwrap(), "outer.v");
}

#[test]
fn a_repeated_key_gives_its_last_value() {
    let bytes = b"\x0a\0\0\x08\0\x01v\0\0\x01\0\x01v\x05\x01\0\x01v\x07\0";
    let options = NbtReadOptions::default();
    assert_eq!(from_bytes::<Field<i8>>(bytes, &options).unwrap().v, 7);
    assert_eq!(from_bytes::<Flat<Field<i8>>>(bytes, &options).unwrap().inner.v, 7);
    types! { enum Choice { V(i8) } }
    assert_eq!(from_bytes::<Choice>(&bytes_named([("V", 1), ("V", 2)]), &options).unwrap(), Choice::V(2));
    assert!(from_bytes::<Choice>(&bytes_named([("W", 1), ("V", 2)]), &options).is_err());
}

#[test]
fn a_repeated_key_is_found_among_any_number_of_like_ones() {
    let options = NbtReadOptions::default();
    for len in [0, 1, 2, 10, 17, 18, 40, 200, 20_000] {
        // The second form's keys differ in no byte that a fingerprint has.
        for name in [|n: usize| n.to_string(), |n: usize| format!("_{n:05}_the_same_end")] {
            let others = || (0..len).map(|n| (name(n), n as i8));
            let v = |value| [("v".to_owned(), value)];
            for bytes in [
                bytes_named(others().chain(v(2))),
                bytes_named(v(1).into_iter().chain(others()).chain(v(2))),
                bytes_named(others().chain(v(1)).chain(v(2))),
            ] {
                assert_eq!(from_bytes::<Field<i8>>(&bytes, &options).unwrap().v, 2);
                let tree = nbtkit::read_bytes(&bytes, &options).unwrap().tag;
                assert!(from_bytes::<NbtCompound>(&bytes, &options).unwrap() == tree);
            }
        }
    }
}

#[test]
fn depth_is_bounded_and_fits_a_small_stack() {
    struct Endless(bool);
    impl Serialize for Endless {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            if self.0 { serializer.collect_seq([self]) } else { serializer.serialize_some(self) }
        }
    }
    types! { struct Chain { v: Option<Box<Chain>> } }
    let test = || {
        let compounds = (1..512).fold(nbt!({}), |inner, _| nbt!({ "v": inner }));
        let lists = nbt!({ "v": ((1..511).fold(nbt!([I; 1]), |inner, _| nbt!([inner]))) });
        for tag in [&compounds, &lists] {
            let (bytes, options) = (plain(tag, NbtFormat::Java), NbtReadOptions::default());
            assert!(from_bytes::<NbtTag>(&bytes, &options).unwrap() == *tag);
            assert!(from_bytes::<Flat<NbtTag>>(&bytes, &options).unwrap().inner == *tag);
        }
        let chain: Chain = from_bytes(&plain(&compounds, NbtFormat::Java), &NbtReadOptions::default()).unwrap();
        assert!(to_tag(&chain).unwrap() == compounds);
        for result in [to_tag(&[chain]), to_tag(&Endless(true)), to_tag(&Endless(false))] {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::LimitExceeded);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn tags_are_plain_values_in_json() {
    let tag = nbt!({ "a": [I; 1], "b": [0.5], "c": (NbtString::Surrogates(vec![0xD800])), "d": [] });
    let json = r#"{"a":[1],"b":[0.5],"c":"�","d":[]}"#;
    assert_eq!(serde_json::to_string(&tag).unwrap(), json);
    assert_eq!(serde_json::from_str::<NbtTag>(r#"{"a":[1,"x"],"b":null}"#).unwrap(), nbt!({ "a": [mixed; 1i64, "x"] }));
    let value = (Flag(true), Bits(u64::MAX), Listed(Some(vec![200u8])), Listed(None::<Vec<i8>>));
    assert_eq!(serde_json::from_str(&serde_json::to_string(&value).unwrap()).ok(), Some(value));
    assert_eq!(from_node::<serde_json::Value>(&nbt!({ "a": [I; 1] })).unwrap(), serde_json::json!({ "a": [1] }));
}

#[test]
fn fastnbt_agrees() {
    types! { struct Both<A> { text: String, flag: bool, list: Vec<f64>, array: A, absent: Option<i32> } }
    fn both<A>(array: A) -> Both<A> {
        Both { text: "\0😀".into(), flag: true, list: vec![0.5], array, absent: None }
    }
    let (ours, theirs) = (both(LongArray(vec![-1])), both(fastnbt::LongArray::new(vec![-1])));
    assert_eq!(fastnbt::from_bytes::<Both<_>>(&plain(&ours, NbtFormat::Java)).ok(), Some(theirs.clone()));
    assert_eq!(from_bytes(&fastnbt::to_bytes(&theirs).unwrap(), &NbtReadOptions::default()).ok(), Some(ours));
}
