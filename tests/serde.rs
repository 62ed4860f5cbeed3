//! Rust types to NBT and back.
#![cfg(feature = "serde")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;

use nbtkit::serde::{ByteArray, IntArray, LongArray, from_bytes, from_node, to_bytes, to_tag};
use nbtkit::{
    ArrayRef, ErrorKind, NbtCompound, NbtFormat, NbtList, NbtReadOptions, NbtString, NbtTag, NbtWriteOptions, Reader,
    TagKind, nbt,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMATS: [NbtFormat; 3] = [NbtFormat::Java, NbtFormat::Bedrock, NbtFormat::BedrockNetwork];

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)* };
}

types! {
    struct Field<T> { v: T }
    struct Flat<T> { #[serde(flatten)] inner: T }
    #[serde(untagged)]
    enum Untagged<T> { Text(String), Other(T) }
    #[serde(tag = "id")]
    enum Tagged<T> { Only(T) }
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

#[test]
fn scalars() {
    maps(true, nbt!(1i8));
    maps(false, nbt!(0i8));
    maps(1i8, nbt!(1i8));
    maps(-3i16, nbt!(-3i16));
    maps(200u8, nbt!(-56i8));
    maps(u16::MAX, nbt!(-1i16));
    maps(u32::MAX, nbt!(-1));
    maps(u64::MAX, nbt!(-1i64));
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
    reads_anywhere(nbt!([I; 1, -2]), vec![1, -2]);
    reads_anywhere(nbt!([I; 1, 2, 3, 4]), Some([1, 2, 3, 4]));
    reads_anywhere(nbt!([L;]), Vec::<i64>::new());
    reads_anywhere(nbt!([B; 1, -1]), vec![1i8, -1]);
    reads_anywhere(nbt!([B; 1, -1]), [1u8, 255]);
    reads_anywhere(nbt!([I; 5]), vec![nbt!(5)]);
    reads_anywhere(nbt!([1, 2]), IntArray(vec![1, 2]));
    reads_anywhere(NbtList::of_kind(TagKind::Byte).into(), Vec::<String>::new());
    assert_eq!(from_node::<[i32; 1]>(&nbt!([1, 2])).unwrap_err().message(), "expected 1 elements, found 2");
}

#[test]
fn booleans_bytes_and_tags_share_a_buffer() {
    types! { struct Mixed { a: i8, b: bool, c: NbtTag, d: Option<bool>, e: u8, f: Vec<bool>, g: Field<i8> } }
    let mixed = Mixed { a: 1, b: true, c: nbt!(1i8), d: Some(false), e: 0, f: vec![true, false], g: Field { v: 0 } };
    let tag = nbt!({ "a": 1i8, "b": true, "c": 1i8, "d": false, "e": 0i8, "f": [true, false], "g": { "v": 0i8 } });
    maps(vec![mixed.clone(), mixed], nbt!([(tag.clone()), tag]));

    let flags: BTreeMap<_, _> = (0..100).map(|n| (n.to_string(), n % 3 == 0)).collect();
    reads(&to_tag(&flags).unwrap(), &Flat { inner: flags });
}

#[test]
fn a_boolean_variant_wins_over_a_later_catch_all() {
    types! { #[serde(untagged)] enum Either { Flag(Field<bool>), Rest(NbtTag) } }
    reads(&nbt!({ "v": true }), &Either::Flag(Field { v: true }));
    reads(&nbt!({ "v": 1 }), &Either::Rest(nbt!({ "v": 1 })));
}

#[test]
fn the_helper_separates_a_boolean_from_a_byte_at_one_path() {
    types! { #[serde(tag = "id")] enum Mob { A { #[serde(with = "nbtkit::serde::boolean")] v: bool }, B { v: i8 } } }
    maps(vec![Mob::A { v: true }, Mob::B { v: 1 }], nbt!([{ "id": "A", "v": true }, { "id": "B", "v": 1i8 }]));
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
        "arrays": [[B; 1], [I;], [L; -1]],
        "nested": [[I; 1], [I; 2]],
        "lone": (lone.clone()),
        "typed": (NbtList::of_kind(TagKind::Short)),
        "untyped": [],
        "mixed": [1, "a", { "": 2 }, { "k": 3 }],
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
    maps((1, "a".to_owned()), nbt!([1, "a"]));
    maps(vec![Untagged::Text("a".into()), Untagged::Other(Field { v: 1 })], nbt!(["a", { "v": 1 }]));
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
    assert_eq!(serde_json::from_str::<NbtTag>(r#"{"a":[1,"x"],"b":null}"#).unwrap(), nbt!({ "a": [1i64, "x"] }));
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
