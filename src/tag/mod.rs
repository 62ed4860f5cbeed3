//! The owned tree, for building and editing.

mod compound;
mod convert;
mod entry;
mod from_view;
mod indexing;
mod key;
mod list;
pub mod macro_lists;
mod macros;
mod spares;
mod stored;
mod tag_mut;
mod tag_ref;

use std::hash::{Hash, Hasher};

pub(crate) use compound::CompoundBuilder;
pub use compound::{CompoundIntoIter, CompoundIter, NbtCompound};
pub use entry::{Entry, OccupiedEntry, VacantEntry};
pub(crate) use key::Key;
pub use list::NbtList;
pub(crate) use spares::Spares;
pub use tag_mut::TagMut;
pub use tag_ref::TagRef;

use crate::error::Result;
use crate::kind::TagKind;
use crate::node::{Value, number_accessors};
use crate::text::{NbtString, StrRef};

/// An owned tag.
///
/// Equal tags write the same bytes: floats compare by their bits, and compounds by their order
/// too. `Display` prints compact SNBT, or pretty SNBT with `{:#}`, and `FromStr` parses it.
///
/// Indexing panics on a missing key, an index past the end and a tag of another type, where
/// [`get`](Self::get) gives `None`. To change a value inside a list, use
/// [a path](crate::NbtPath::get_mut).
///
/// ```
/// use nbtkit::{NbtTag, nbt};
///
/// let mut player = nbt!({ "Pos": [0.5, 64.0, 0.5], "abilities": { "flying": false } });
/// assert_eq!(player["Pos"][1].as_double(), Some(64.0));
/// player["abilities"]["flying"] = true.into();
/// assert_eq!(player["abilities"].to_string(), "{flying:1b}");
///
/// // Sequences of `i8`, `i32` and `i64` become arrays, and all others lists.
/// assert_eq!(NbtTag::from([1, 2]), nbt!([I; 1, 2]));
/// assert_eq!(NbtTag::from(vec!["a", "b"]), nbt!(["a", "b"]));
/// ```
#[derive(Clone, Debug)]
pub enum NbtTag {
    /// An `i8`, which also stands for a boolean.
    Byte(i8),
    /// An `i16`.
    Short(i16),
    /// An `i32`.
    Int(i32),
    /// An `i64`.
    Long(i64),
    /// An `f32`.
    Float(f32),
    /// An `f64`.
    Double(f64),
    /// An array of `i8`.
    ByteArray(Vec<i8>),
    /// Text.
    String(NbtString),
    /// Unnamed tags of one type.
    List(NbtList),
    /// Named tags, in insertion order.
    Compound(NbtCompound),
    /// An array of `i32`.
    IntArray(Vec<i32>),
    /// An array of `i64`.
    LongArray(Vec<i64>),
}

macro_rules! borrowing_accessors {
    ($($name:ident $name_mut:ident $variant:ident $shared:ty, $owned:ty;)*) => {$(
        #[doc = concat!("The value, if this is a tag of type ", stringify!($variant), ".")]
        #[inline]
        pub fn $name(&self) -> Option<&$shared> {
            if let Self::$variant(value) = self { Some(value) } else { None }
        }

        #[doc = concat!("The value for changing, if this is a tag of type ", stringify!($variant), ".")]
        #[inline]
        pub fn $name_mut(&mut self) -> Option<&mut $owned> {
            if let Self::$variant(value) = self { Some(value) } else { None }
        }
    )*};
}

impl NbtTag {
    /// The tag's type.
    #[inline]
    pub fn kind(&self) -> TagKind {
        match self {
            Self::Byte(_) => TagKind::Byte,
            Self::Short(_) => TagKind::Short,
            Self::Int(_) => TagKind::Int,
            Self::Long(_) => TagKind::Long,
            Self::Float(_) => TagKind::Float,
            Self::Double(_) => TagKind::Double,
            Self::ByteArray(_) => TagKind::ByteArray,
            Self::String(_) => TagKind::String,
            Self::List(_) => TagKind::List,
            Self::Compound(_) => TagKind::Compound,
            Self::IntArray(_) => TagKind::IntArray,
            Self::LongArray(_) => TagKind::LongArray,
        }
    }

    /// The tag's value in the form that views have too.
    #[inline]
    pub fn value(&self) -> Value<'_, &NbtList, &NbtCompound> {
        match self {
            Self::Byte(value) => Value::Byte(*value),
            Self::Short(value) => Value::Short(*value),
            Self::Int(value) => Value::Int(*value),
            Self::Long(value) => Value::Long(*value),
            Self::Float(value) => Value::Float(*value),
            Self::Double(value) => Value::Double(*value),
            Self::ByteArray(array) => Value::ByteArray(array),
            Self::String(string) => Value::String(string.into()),
            Self::List(list) => Value::List(list),
            Self::Compound(compound) => Value::Compound(compound),
            Self::IntArray(array) => Value::IntArray(array.as_slice().into()),
            Self::LongArray(array) => Value::LongArray(array.as_slice().into()),
        }
    }

    /// The value of `key`, if this is a compound that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_compound()?.get(key)
    }

    /// The value of `key` for changing, if this is a compound that has it.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_compound_mut()?.get_mut(key)
    }

    /// The text, if this is a String without lone surrogates.
    pub fn as_str(&self) -> Option<&str> {
        self.as_string()?.as_str()
    }

    fn checked_str(&self) -> Result<Option<&str>> {
        if let Some(string @ NbtString::Surrogates(_)) = self.as_string() {
            StrRef::from(string).to_str()?;
        }
        Ok(self.as_str())
    }

    number_accessors!();

    borrowing_accessors! {
        as_string as_string_mut String NbtString, NbtString;
        as_list as_list_mut List NbtList, NbtList;
        as_compound as_compound_mut Compound NbtCompound, NbtCompound;
        as_byte_array as_byte_array_mut ByteArray [i8], Vec<i8>;
        as_int_array as_int_array_mut IntArray [i32], Vec<i32>;
        as_long_array as_long_array_mut LongArray [i64], Vec<i64>;
    }

    /// An integer as the tag of `kind`, if it fits.
    #[inline]
    pub(crate) fn integer(kind: TagKind, value: i128) -> Option<Self> {
        match kind {
            TagKind::Byte => value.try_into().ok().map(Self::Byte),
            TagKind::Short => value.try_into().ok().map(Self::Short),
            TagKind::Int => value.try_into().ok().map(Self::Int),
            TagKind::Long => value.try_into().ok().map(Self::Long),
            _ => None,
        }
    }

    /// Whether this is `{"": value}`.
    pub(crate) fn looks_wrapped(&self) -> bool {
        self.as_compound().is_some_and(|compound| compound.len() == 1 && compound.contains_key(""))
    }

    /// The tag as an element of a mixed list.
    pub(crate) fn into_mixed_element(self) -> Self {
        if self.kind() == TagKind::Compound && !self.looks_wrapped() {
            return self;
        }
        Self::Compound([("", self)].into_iter().collect())
    }
}

impl PartialEq for NbtTag {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits(),
            (Self::Byte(a), Self::Byte(b)) => a == b,
            (Self::Short(a), Self::Short(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Long(a), Self::Long(b)) => a == b,
            (Self::ByteArray(a), Self::ByteArray(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Compound(a), Self::Compound(b)) => a == b,
            (Self::IntArray(a), Self::IntArray(b)) => a == b,
            (Self::LongArray(a), Self::LongArray(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for NbtTag {}

/// Agrees with `==`: floats are hashed by their bits, and compounds in their order.
impl Hash for NbtTag {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind().hash(state);
        match self {
            Self::Byte(value) => value.hash(state),
            Self::Short(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::Long(value) => value.hash(state),
            Self::Float(value) => value.to_bits().hash(state),
            Self::Double(value) => value.to_bits().hash(state),
            Self::ByteArray(array) => array.hash(state),
            Self::String(string) => string.hash(state),
            Self::List(list) => list.hash(state),
            Self::Compound(compound) => compound.hash(state),
            Self::IntArray(array) => array.hash(state),
            Self::LongArray(array) => array.hash(state),
        }
    }
}
