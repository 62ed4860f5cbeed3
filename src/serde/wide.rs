//! A number of 128 bits as the game stores a UUID: four ints, the most significant first.

use serde::{Deserializer, Serializer};

use super::arrays::serialize_array;
use super::convert;

pub(super) fn serialize<S: Serializer>(value: u128, serializer: S) -> Result<S::Ok, S::Error> {
    serialize_array(&[96, 64, 32, 0].map(|shift| (value >> shift) as i32)[..], serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
    let ints: [i32; 4] = convert::deserialize(deserializer)?;
    Ok(ints.iter().fold(0, |value, int| value << 32 | u128::from(int.cast_unsigned())))
}
