//! The thirteen tag types.

use std::fmt;

/// The type of a tag. The discriminant is its id in the binary format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u8)]
pub enum TagKind {
    /// No value: closes a compound, and is the element type of a new list.
    #[default]
    End,
    /// An `i8`.
    Byte,
    /// An `i16`.
    Short,
    /// An `i32`.
    Int,
    /// An `i64`.
    Long,
    /// An `f32`.
    Float,
    /// An `f64`.
    Double,
    /// An array of `i8`.
    ByteArray,
    /// Text.
    String,
    /// Unnamed tags of one type.
    List,
    /// Named tags, in order.
    Compound,
    /// An array of `i32`.
    IntArray,
    /// An array of `i64`.
    LongArray,
}

impl TagKind {
    /// The type with this id, if there is one.
    #[inline]
    pub const fn from_id(id: u8) -> Option<Self> {
        Some(match id {
            0 => Self::End,
            1 => Self::Byte,
            2 => Self::Short,
            3 => Self::Int,
            4 => Self::Long,
            5 => Self::Float,
            6 => Self::Double,
            7 => Self::ByteArray,
            8 => Self::String,
            9 => Self::List,
            10 => Self::Compound,
            11 => Self::IntArray,
            12 => Self::LongArray,
            _ => return None,
        })
    }

    /// The id in the binary format.
    #[inline]
    pub const fn id(self) -> u8 {
        self as u8
    }

    /// Whether this is one of the six number types.
    #[inline]
    pub const fn is_number(self) -> bool {
        matches!(self.id(), 1..=6)
    }

    /// Whether this is a list or a compound, the two types that add a level of depth.
    #[inline]
    pub(crate) const fn nests(self) -> bool {
        matches!(self, Self::List | Self::Compound)
    }

    /// The element type of an array type.
    #[inline]
    pub(crate) const fn array_element(self) -> Option<Self> {
        match self {
            Self::ByteArray => Some(Self::Byte),
            Self::IntArray => Some(Self::Int),
            Self::LongArray => Some(Self::Long),
            _ => None,
        }
    }
}

impl fmt::Display for TagKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
