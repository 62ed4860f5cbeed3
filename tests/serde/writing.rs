//! The serializer writes the bytes of the tree that a value stands for.

use std::collections::BTreeMap;

use nbtkit::serde::{ByteArray, IntArray, LongArray, to_bytes, to_tag};
use nbtkit::{
    ArrayRef, ErrorKind, NamedTag, NbtCompound, NbtFormat, NbtList, NbtReadOptions, NbtString, NbtTag, NbtWriteOptions,
    Reader, TagKind, nbt, write_bytes,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde::ser::{SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTupleVariant};
use serde::{Serialize, Serializer};

use super::{Field, Flat, Tagged, plain};

const FORMATS: [NbtFormat; 5] =
    [NbtFormat::Java, NbtFormat::Network, NbtFormat::Bedrock, NbtFormat::BedrockLevel, NbtFormat::BedrockNetwork];

type Entries = Vec<(&'static str, Option<Data>)>;

/// Any value of serde's data model.
#[derive(Clone, Debug)]
enum Data {
    Tag(NbtTag),
    /// With the length that it claims.
    Seq(Option<usize>, Vec<Data>),
    Map(Entries),
    Struct(Entries),
    NewtypeVariant(&'static str, Box<Data>),
    TupleVariant(&'static str, Vec<Data>),
    StructVariant(&'static str, Entries),
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        macro_rules! fill {
            ($start:expr, $method:ident($($part:ident),*) in $parts:expr) => {{
                let mut sink = $start?;
                #[allow(unused_parens)]
                for ($($part),*) in $parts {
                    sink.$method($($part),*)?;
                }
                sink.end()
            }};
        }
        match self {
            Self::Tag(tag) => tag.serialize(serializer),
            Self::Seq(len, all) => fill!(serializer.serialize_seq(*len), serialize_element(value) in all),
            Self::Map(all) => fill!(serializer.serialize_map(None), serialize_entry(key, value) in all),
            Self::Struct(all) => fill!(serializer.serialize_struct("", 0), serialize_field(key, value) in all),
            Self::NewtypeVariant(name, value) => serializer.serialize_newtype_variant("", 0, name, value),
            Self::TupleVariant(name, all) => {
                fill!(serializer.serialize_tuple_variant("", 0, name, all.len()), serialize_field(value) in all)
            }
            Self::StructVariant(name, all) => {
                fill!(serializer.serialize_struct_variant("", 0, name, 0), serialize_field(key, value) in all)
            }
        }
    }
}

impl Data {
    fn tree(&self) -> NbtTag {
        let single = |key, value| NbtTag::Compound([(key, value)].into_iter().collect());
        let compound = |entries: &Entries| {
            let mut compound = NbtCompound::new();
            for (key, value) in entries {
                value.iter().for_each(|value| _ = compound.set(key, value.tree()));
            }
            NbtTag::from(compound)
        };
        let list = |elements: &[Self]| {
            let tags: Vec<_> = elements.iter().map(Self::tree).collect();
            let looks_wrapped = |tag: &NbtTag| tag.as_compound().is_some_and(|c| c.len() == 1 && c.contains_key(""));
            let are_compounds = tags.iter().all(|tag| tag.kind() == TagKind::Compound);
            let wrap = |tag| if are_compounds && looks_wrapped(&tag) { single("", tag) } else { tag };
            NbtTag::from(NbtList::mixed(tags.into_iter().map(wrap).collect()))
        };
        match self {
            Self::Tag(tag) => tag.clone(),
            Self::Seq(_, elements) => list(elements),
            Self::Map(entries) | Self::Struct(entries) => compound(entries),
            Self::NewtypeVariant(name, value) => single(*name, value.tree()),
            Self::TupleVariant(name, elements) => single(*name, list(elements)),
            Self::StructVariant(name, entries) => single(*name, compound(entries)),
        }
    }
}

fn data() -> impl Strategy<Value = Data> {
    let key = || select(&["", "a", "b", "é\0😀", "a_key_that_is_longer_than_most_are"][..]);
    let tags = vec![
        nbt!(1i8),
        nbt!(-2i16),
        nbt!(3),
        nbt!(i32::MIN),
        nbt!(1i64 << 40),
        nbt!(0.5f32),
        nbt!(0.25),
        nbt!(""),
        nbt!("\0😀"),
        "long ".repeat(40).into(),
        NbtString::Surrogates(vec![0x61, 0xDCFF]).into(),
        nbt!([B; 1, -1]),
        nbt!([I; 1, -300]),
        vec![-1i64 << 50; 70].into(),
        NbtList::of_kind(TagKind::Int).into(),
        nbt!([mixed; 1, "a", { "": 2 }]),
        nbt!([{ "": 1 }, { "k": 1 }]),
        nbt!({ "": 1 }),
    ];
    select(tags).prop_map(Data::Tag).prop_recursive(5, 40, 4, move |inner| {
        let entries = || vec((key(), proptest::option::weighted(0.8, inner.clone())), 0..4);
        let claim = || select(&[None, Some(0), Some(2), Some(100), Some(usize::MAX)][..]);
        let run = (inner.clone(), select(&[2, 63, 64][..]), vec(inner.clone(), 0..2));
        prop_oneof![
            (claim(), vec(inner.clone(), 0..4)).prop_map(|(len, elements)| Data::Seq(len, elements)),
            (claim(), run).prop_map(|(len, (like, count, rest))| {
                let count = if matches!(like, Data::Tag(_)) { count } else { 2 };
                Data::Seq(len, [vec![like; count], rest].concat())
            }),
            entries().prop_map(Data::Map),
            entries().prop_map(Data::Struct),
            (key(), inner.clone()).prop_map(|(name, value)| Data::NewtypeVariant(name, value.into())),
            (key(), vec(inner.clone(), 0..3)).prop_map(|(name, elements)| Data::TupleVariant(name, elements)),
            (key(), entries()).prop_map(|(name, entries)| Data::StructVariant(name, entries)),
        ]
    })
}

fn of_tree(tree: &NbtTag, options: &NbtWriteOptions) -> nbtkit::Result<Vec<u8>> {
    write_bytes(&NamedTag::new("", tree.clone().try_into().unwrap()), options)
}

#[track_caller]
fn writes(value: &impl Serialize, tree: &NbtTag) {
    assert_eq!(&to_tag(value).unwrap(), tree);
    for format in FORMATS {
        assert_eq!(plain(value, format), of_tree(tree, &NbtWriteOptions::uncompressed(format)).unwrap(), "{format}");
    }
}

#[test]
fn any_value_gives_the_bytes_of_its_tree() {
    let config = Config { cases: 1500, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let check = |v: Data| {
        let tree = nbt!({ "v": (v.tree()) });
        writes(&Field { v }, &tree);
        Ok(())
    };
    runner.run(&data(), check).unwrap();
}

#[test]
fn a_repeated_key_keeps_its_first_place_and_its_last_value() {
    struct Pairs(Vec<(usize, i32)>);
    impl Serialize for Pairs {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter().copied())
        }
    }
    for len in [1, 2, 4, 5, 6, 62, 63, 64, 65, 3000] {
        for repeated in [0, len - 1] {
            let pairs = Pairs((0..len).map(|key| (key, 1)).chain([(repeated, 2)]).collect());
            let tree = (0..len).map(|key| (key.to_string(), nbt!(if key == repeated { 2 } else { 1 })));
            writes(&pairs, &NbtTag::Compound(tree.collect()));
        }
    }

    #[derive(Serialize)]
    struct Mob {
        v: i32,
        id: i8,
    }
    writes(&Tagged::Only(Mob { v: 1, id: 2 }), &nbt!({ "id": 2i8, "v": 1 }));
    #[derive(Serialize)]
    struct Both(#[serde(serialize_with = "both")] ());
    fn both<S: Serializer>((): &(), serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("v", Some(1)), ("v", None)])
    }
    writes(&Flat { inner: Both(()) }, &nbt!({ "v": 1 }));
}

#[test]
fn the_wrappers_of_mixed_lists_count_towards_the_depth() {
    let mixed = |inner| Data::Seq(None, vec![Data::Tag(nbt!(1)), inner]);
    for (levels, max_depth) in [(1, 2), (1, 3), (3, 6), (3, 7), (255, 512), (256, 512)] {
        let v = (0..levels).fold(Data::Tag(nbt!("a")), |inner, _| mixed(inner));
        let options = NbtWriteOptions { max_depth, ..NbtWriteOptions::uncompressed(NbtFormat::Java) };
        let expected = of_tree(&nbt!({ "v": (v.tree()) }), &options).map_err(|error| error.to_string());
        assert_eq!(expected.is_ok(), 2 * levels < max_depth);
        assert_eq!(to_bytes(&Field { v }, &options).map_err(|error| error.to_string()), expected);
    }
}

#[test]
fn errors_say_where_and_why() {
    #[track_caller]
    fn refuses(value: impl Serialize, kind: ErrorKind, message: &str, path: Option<&str>) {
        let error = to_bytes(&value, &NbtWriteOptions::default()).unwrap_err();
        assert_eq!((error.kind(), error.message(), error.path().as_deref()), (kind, message, path));
        assert_eq!(plain(&Field { v: 1i8 }, NbtFormat::Java), b"\x0a\0\0\x01\0\x01v\x01\0");
    }
    struct Keyed<K>(K);
    impl<K: Serialize> Serialize for Keyed<K> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([(&self.0, 1)])
        }
    }
    #[derive(Serialize)]
    enum Shape {
        New(Option<i8>),
        Pair(i8, Option<i8>),
        Named { v: [Option<i8>; 1] },
    }
    use ErrorKind::{InvalidArgument, MalformedData, UnexpectedTagType};
    let none = "NBT can hold None only as a missing key";
    refuses(None::<i8>, InvalidArgument, none, None);
    refuses(Shape::New(None), InvalidArgument, none, Some("New"));
    refuses(Shape::Pair(1, None), InvalidArgument, none, Some("Pair[1]"));
    refuses(Shape::Named { v: [None] }, InvalidArgument, none, Some("Named.v[0]"));
    refuses(Keyed(None::<i8>), InvalidArgument, none, None);
    refuses([1], UnexpectedTagType, "expected Compound, found List", None);
    let no_key = "expected a string or an integer as a key, found";
    refuses(Field { v: Keyed(true) }, UnexpectedTagType, &format!("{no_key} Byte"), Some("v"));
    refuses(Keyed([1]), UnexpectedTagType, &format!("{no_key} List"), None);
    refuses(Keyed(IntArray(vec![1])), UnexpectedTagType, &format!("{no_key} IntArray"), None);
    let not_text = "a key is not text: it has a lone surrogate or a byte that is not UTF-8";
    refuses(Keyed(NbtString::Surrogates(vec![0xD800])), MalformedData, not_text, None);
    let long = "a string takes 65536 bytes, and this encoding holds at most 65535";
    refuses(BTreeMap::from([("😀", ["a".repeat(65536)])]), InvalidArgument, long, Some("😀[0]"));
    writes(&Keyed(Some(-5i64)), &nbt!({ "-5": 1 }));
    writes(&Keyed('é'), &nbt!({ "é": 1 }));
}

#[test]
fn an_array_is_written_alike_from_any_encoding_and_through_another_serializer() {
    let tree = nbt!({ "v": (vec![-300; 70]) });
    for format in FORMATS {
        let (bytes, mut reader) = (plain(&tree, format), Reader::new(NbtReadOptions::new(format)));
        let v: ArrayRef<i32> = reader.read(&bytes).unwrap().root().unwrap().get("v").unwrap().as_int_array().unwrap();
        writes(&Field { v }, &tree);
    }

    // Serde buffers the fields of a flattened tuple variant with a serializer of its own.
    #[derive(Serialize)]
    enum Arrays {
        All(ByteArray, IntArray, LongArray, IntArray),
    }
    let inner = Arrays::All(ByteArray(vec![-1]), IntArray(vec![-300; 70]), LongArray(vec![5]), IntArray(vec![]));
    writes(&Flat { inner }, &nbt!({ "All": [mixed; [B; -1], (vec![-300; 70]), [L; 5], [I;]] }));
}

#[test]
fn a_value_may_write_bytes_of_its_own_while_it_is_written() {
    struct Nested;
    impl Serialize for Nested {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(&plain(&Field { v: 1i8 }, NbtFormat::Network))
        }
    }
    writes(&Field { v: Nested }, &nbt!({ "v": [B; 10, 1, 0, 1, 118, 1, 0] }));
}

#[test]
fn a_write_makes_one_allocation_of_about_its_size() {
    let options = NbtWriteOptions::uncompressed(NbtFormat::Java);
    for len in [1, 40, 2000] {
        let value = Field { v: vec![BTreeMap::from([("id", "minecraft:stone")]); len] };
        let bytes = to_bytes(&value, &options).unwrap();
        let read = nbtkit::read_bytes(&bytes, &NbtReadOptions::default()).unwrap();
        let item = || NbtCompound::try_from(nbt!({ "id": "minecraft:stone" })).unwrap();
        let built = NamedTag::new("", [("v", NbtTag::List((0..len).map(|_| item()).collect()))].into_iter().collect());
        let writes: [&dyn Fn() -> nbtkit::Result<Vec<u8>>; 3] =
            [&|| to_bytes(&value, &options), &|| write_bytes(&read, &options), &|| write_bytes(&built, &options)];
        for write in writes {
            write().unwrap();
            let counted = allocation_counter::measure(|| assert!(write().unwrap() == bytes));
            assert_eq!(counted.count_total, 1);
            assert!(counted.bytes_total as usize <= bytes.len() + bytes.len() / 8 + 200, "{counted:?}");
        }
    }
}
