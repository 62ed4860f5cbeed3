//! fastnbt reads what we write, and we read what it writes.

use fastnbt::{ByteArray, IntArray, LongArray, Value};
use nbtkit::NbtFormat::Java;
use nbtkit::{KeyOrder, NbtTag, read_bytes};
use proptest::prelude::*;

use crate::support::*;

/// `None` for what fastnbt cannot hold or compare: a lone surrogate or a NaN.
fn theirs(tag: &NbtTag) -> Option<Value> {
    Some(match tag {
        NbtTag::Byte(value) => Value::Byte(*value),
        NbtTag::Short(value) => Value::Short(*value),
        NbtTag::Int(value) => Value::Int(*value),
        NbtTag::Long(value) => Value::Long(*value),
        NbtTag::Float(value) => Value::Float(Some(*value).filter(|value| !value.is_nan())?),
        NbtTag::Double(value) => Value::Double(Some(*value).filter(|value| !value.is_nan())?),
        NbtTag::String(text) => Value::String(text.as_str()?.into()),
        NbtTag::ByteArray(array) => Value::ByteArray(ByteArray::new(array.clone())),
        NbtTag::IntArray(array) => Value::IntArray(IntArray::new(array.clone())),
        NbtTag::LongArray(array) => Value::LongArray(LongArray::new(array.clone())),
        NbtTag::List(list) => Value::List(list.iter().map(theirs).collect::<Option<_>>()?),
        NbtTag::Compound(compound) => Value::Compound(
            compound.iter().map(|(key, value)| Some((key.into(), theirs(value)?))).collect::<Option<_>>()?,
        ),
    })
}

fn check(root: &NbtTag, value: &Value) {
    assert_eq!(&fastnbt::from_bytes::<Value>(&encode(root, Java)).unwrap(), value);
    let read = read_bytes(&fastnbt::to_bytes(value).unwrap(), &strict(Java)).unwrap();
    assert_eq!(differences(&read.tag, root, KeyOrder::Ignored), [""; 0]);
}

#[test]
fn every_type_crosses_both_ways() {
    check(&every_type(), &theirs(&every_type()).unwrap());
}

proptest! {
    #![proptest_config(crate::arbitrary::seeded())]

    #[test]
    fn arbitrary_trees_cross_both_ways(
        (root, value) in crate::arbitrary::root().prop_filter_map("fastnbt cannot hold it", |root| {
            theirs(&root).map(|value| (root, value))
        }),
    ) {
        check(&root, &value);
    }
}
