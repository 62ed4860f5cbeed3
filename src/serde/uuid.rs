//! For `#[serde(with = "nbtkit::serde::uuid")]` on a [`Uuid`], or on an `Option` or a `Vec` of them.
//!
//! It reads and writes the game's IntArray of four ints, [buffered](super#buffered-values) or not.
//! Without the attribute, a `Uuid` asks to be a ByteArray.
//!
//! ```
//! #[derive(serde::Deserialize, serde::Serialize)]
//! struct Pet {
//!     #[serde(with = "nbtkit::serde::uuid")]
//!     owner: uuid::Uuid,
//! }
//!
//! let tag = nbtkit::nbt!({ "owner": [I; 1, 2, 3, -1] });
//! let pet: Pet = nbtkit::serde::from_node(&tag)?;
//! assert_eq!(pet.owner.to_string(), "00000001-0000-0002-0000-0003ffffffff");
//! assert_eq!(nbtkit::serde::to_tag(&pet)?, tag);
//! # Ok::<(), nbtkit::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;

use super::wide;

/// Writes each UUID as four ints.
pub fn serialize<T: Uuids, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.to_stored().serialize(serializer)
}

/// Reads each UUID from four ints.
pub fn deserialize<'de, T: Uuids, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    super::convert::deserialize(deserializer).map(T::from_stored)
}

/// A [`Uuid`], or an `Option` or a `Vec` of them. Sealed.
pub trait Uuids: sealed::Convert {}

impl<T: sealed::Convert> Uuids for T {}

mod sealed {
    pub trait Convert {
        type Stored: serde::Serialize + serde::de::DeserializeOwned;

        fn to_stored(&self) -> Self::Stored;
        fn from_stored(stored: Self::Stored) -> Self;
    }

    #[derive(Debug)]
    pub struct FourInts(pub u128);
}

use sealed::{Convert, FourInts};

impl Serialize for FourInts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        wide::serialize(self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for FourInts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        wide::deserialize(deserializer).map(Self)
    }
}

impl Convert for Uuid {
    type Stored = FourInts;

    fn to_stored(&self) -> FourInts {
        FourInts(self.as_u128())
    }

    fn from_stored(stored: FourInts) -> Self {
        Self::from_u128(stored.0)
    }
}

impl<T: Convert> Convert for Option<T> {
    type Stored = Option<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.map(T::from_stored)
    }
}

impl<T: Convert> Convert for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::from_stored).collect()
    }
}
