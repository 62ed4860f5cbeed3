//! What a server needs: packets, seeds, UUIDs, arrays that stay arrays, and code that came from fastnbt.

use nbtkit::packet::{Protocol, Unbuffered};
use nbtkit::serde::{Deserializer as NbtDeserializer, to_bytes_named};
use nbtkit::{Document, read_bytes};
use serde::de::DeserializeSeed;

use super::*;

types! {
    struct Wide(#[serde(with = "nbtkit::serde::int_array")] u128);
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Bytes<T>(#[serde(with = "nbtkit::serde::byte_array")] T);
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Ints<T>(#[serde(with = "nbtkit::serde::int_array")] T);
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct Longs<T>(#[serde(with = "nbtkit::serde::long_array")] T);
}

const NUMBER: u128 = 0x0000_0001_ffff_fffe_0000_0003_8000_0000;

fn four_ints() -> NbtTag {
    NbtTag::IntArray(vec![1, -2, 3, i32::MIN])
}

#[test]
fn packets_hold_any_value_or_none() {
    for protocol in [Protocol::JAVA, Protocol::JAVA_NAMED, Protocol::BEDROCK, Protocol::BEDROCK_FIXED] {
        let values = [Some(Untagged::Text("hi".into())), None, Some(Untagged::Other(Field { v: 3 }))];
        let (mut appended, mut sent, mut expected) = (vec![9], vec![9], vec![9]);
        for (value, tag) in values.iter().zip([Some(nbt!("hi")), None, Some(nbt!({ "v": 3 }))]) {
            protocol.serialize(&mut appended, value).unwrap();
            protocol.serialize_to(&mut sent, value).unwrap();
            protocol.write_optional(&mut expected, tag.as_ref()).unwrap();
        }
        assert_eq!((&appended, &sent), (&expected, &expected));
        let (mut slice, mut stream) = (&expected[1..], Unbuffered(&expected[1..]));
        for value in values {
            assert_eq!(protocol.deserialize::<Option<_>>(&mut slice).unwrap(), value);
            assert_eq!(protocol.deserialize_from::<Option<_>>(&mut stream).unwrap(), value);
        }
        assert!(slice.is_empty() && stream.0.is_empty());
    }
}

#[test]
fn a_refused_value_moves_nothing() {
    for bytes in [&[0][..], &[1, 7]] {
        let mut input = bytes;
        assert_eq!(Protocol::JAVA.deserialize::<String>(&mut input).unwrap_err().kind(), ErrorKind::UnexpectedTagType);
        assert_eq!(input, bytes);
    }
    let mut out = vec![9];
    Protocol::JAVA.serialize(&mut out, &[Some(1), None]).unwrap_err();
    assert_eq!(out, [9]);
}

#[test]
fn a_value_can_read_a_packet_of_its_own() {
    struct Inner(i8);
    impl<'de> Deserialize<'de> for Inner {
        fn deserialize<D: Deserializer<'de>>(outer: D) -> Result<Self, D::Error> {
            Ok(Self(Protocol::JAVA.deserialize(&mut <&[u8]>::deserialize(outer)?).unwrap()))
        }
    }
    assert_eq!(Protocol::JAVA.deserialize::<Inner>(&mut &[7, 0, 0, 0, 2, 1, 42][..]).unwrap().0, 42);
}

#[test]
fn a_seed_brings_its_state() {
    struct Times(i32);
    impl<'de> DeserializeSeed<'de> for Times {
        type Value = i32;

        fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<i32, D::Error> {
            Field::<i32>::deserialize(deserializer).map(|field| field.v * self.0)
        }
    }
    assert_eq!(Times(6).deserialize(NbtDeserializer::new(&nbt!({ "v": 7 }))).unwrap(), 42);
}

#[test]
fn an_adapter_sees_the_path() {
    let tag = nbt!({ "v": [{ "v": 1 }, { "v": "x" }] });
    let document = Document::read(&plain(&tag, NbtFormat::Java), &NbtReadOptions::default()).unwrap();
    let deserializer = NbtDeserializer::new(document.root().unwrap());
    let error = serde_path_to_error::deserialize::<_, Field<Vec<Field<i32>>>>(deserializer).unwrap_err();
    assert_eq!((error.path().to_string().as_str(), error.inner().path().as_deref()), ("v[1].v", Some("v[1].v")));
    let all = nbt!({ "ints": [I; 1], "empty": (NbtList::of_kind(TagKind::Int)) });
    assert_eq!(serde_path_to_error::deserialize::<_, NbtTag>(NbtDeserializer::new(&all)).unwrap(), all);
}

#[test]
fn the_deserializer_passes_over_no_variant_in_silence() {
    let tag = nbt!({ "id": "Only", "v": true });
    let deserializer = NbtDeserializer::new(&tag);
    let says = |error: nbtkit::Error, words| assert!(error.message().contains(words), "{error}");
    says(Field::<OrRest<bool>>::deserialize(deserializer).unwrap_err(), "serde::boolean");
    says(deserializer.run(OrRest::<Field<bool>>::deserialize).unwrap_err(), "serde::boolean");
    says(OrRest::<Field<bool>>::deserialize(deserializer).unwrap_err(), "Deserializer::run");
    says(Tagged::<Field<OrRest<bool>>>::deserialize(deserializer).unwrap_err(), "Deserializer::run");
    assert_eq!(deserializer.run(Tagged::deserialize).unwrap(), Tagged::Only(Field { v: Flag(true) }));
}

#[test]
fn wide_integers_are_four_ints() {
    assert_eq!((to_tag(&NUMBER).unwrap(), to_tag(&-1i128).unwrap()), (four_ints(), nbt!([I; -1, -1, -1, -1])));
    reads_only_directly(four_ints(), NUMBER, "int_array");
    reads_only_directly(nbt!([I; -1, -1, -1, -2]), -2i128, "int_array");
    maps(Wide(NUMBER), four_ints());
    reads(&nbt!({ "v": 5 }), &Field { v: 5u128 });
    reads(&to_tag(&BTreeMap::from([(NUMBER, 1)])).unwrap(), &BTreeMap::from([(NUMBER, 1)]));
    for wrong in [nbt!([I; 1, 2, 3]), nbt!([I; 1, 2, 3, 4, 5]), nbt!([L; 1, 2, 3, 4]), nbt!(-1), nbt!("1")] {
        from_node::<u128>(&wrong).unwrap_err();
    }
    let json = serde_json::to_string(&Wide(NUMBER)).unwrap();
    assert_eq!(serde_json::from_str::<Wide>(&json).unwrap(), Wide(NUMBER));
}

#[cfg(feature = "uuid")]
#[test]
fn a_uuid_is_four_ints() {
    types! {
        struct Id(#[serde(with = "nbtkit::serde::uuid")] uuid::Uuid);
        struct Ids(#[serde(with = "nbtkit::serde::uuid")] Vec<uuid::Uuid>);
        struct Pet { #[serde(default, with = "nbtkit::serde::uuid")] owner: Option<uuid::Uuid> }
    }
    let id = uuid::Uuid::parse_str("00000001-ffff-fffe-0000-000380000000").unwrap();
    maps(Id(id), four_ints());
    maps(Ids(vec![id]), nbt!([(four_ints())]));
    maps(Pet { owner: Some(id) }, nbt!({ "owner": (four_ints()) }));
    maps(Pet { owner: None }, nbt!({}));
    assert_eq!(serde_json::from_str::<Id>(&serde_json::to_string(&Id(id)).unwrap()).unwrap(), Id(id));
}

#[test]
fn attributes_keep_arrays() {
    maps(Bytes(vec![1u8, 255]), nbt!([B; 1, -1]));
    maps(Bytes([1i8, -1]), nbt!([B; 1, -1]));
    maps(Ints([1, -2, 3, i32::MIN]), four_ints());
    maps(Ints(Vec::<u32>::new()), NbtTag::IntArray(Vec::new()));
    maps(Ints(Some((1, 2))), nbt!([I; 1, 2]));
    maps(Longs(vec![u64::MAX; 200]), NbtTag::LongArray(vec![-1; 200]));
    assert_eq!(to_tag(&Field { v: Ints(None::<Vec<i32>>) }).unwrap(), nbt!({}));
    assert_eq!(to_tag(&Ints(vec![1i64])).unwrap_err().kind(), ErrorKind::UnexpectedTagType);
    assert_eq!(serde_json::to_string(&Ints([1, 2])).unwrap(), "[1,2]");
}

#[test]
fn a_root_has_the_name_that_it_is_given() {
    for format in FORMATS {
        let bytes = to_bytes_named("Schematic é", &Field { v: 1 }, &NbtWriteOptions::new(format)).unwrap();
        let root = read_bytes(&bytes, &NbtReadOptions::new(format)).unwrap();
        assert_eq!((root.name.as_str(), NbtTag::from(root.tag)), ("Schematic é", nbt!({ "v": 1 })));
    }
}

#[test]
fn the_arrays_of_fastnbt_are_refused() {
    fn is_refused(v: impl Serialize) {
        let error = to_tag(&Field { v }).unwrap_err();
        assert!(error.message().contains("fastnbt") && error.path().as_deref() == Some("v"), "{error}");
    }
    is_refused(fastnbt::ByteArray::new(vec![1]));
    is_refused(fastnbt::IntArray::new(vec![1]));
    is_refused(fastnbt::Value::LongArray(fastnbt::LongArray::new(vec![1])));
    let bytes = plain(&nbt!({ "v": [I; 1] }), NbtFormat::Java);
    is_refused(fastnbt::from_bytes::<Field<fastnbt::borrow::IntArray<'_>>>(&bytes).unwrap().v);
    from_bytes::<Field<fastnbt::IntArray>>(&bytes, &NbtReadOptions::default()).unwrap_err();
}

#[test]
fn a_unit_skips_any_value() {
    for v in [nbt!(1), nbt!("a"), nbt!([1]), nbt!({ "a": 1 })] {
        reads(&nbt!({ "v": v }), &Field { v: () });
    }
    from_node::<Field<()>>(&nbt!({})).unwrap_err();
}

#[test]
fn bytes_are_borrowed_from_a_list_or_a_string() {
    for format in FORMATS {
        let bytes = plain(&nbt!({ "a": [1i8, -1i8], "b": [], "c": "hi" }), format);
        let document = Document::read(&bytes, &NbtReadOptions::new(format)).unwrap();
        let lists: BTreeMap<&str, &[u8]> = from_node(document.root().unwrap()).unwrap();
        assert_eq!([lists["a"], lists["b"], lists["c"]], [&[1, 255][..], &[], b"hi"]);
    }
}
