//! How tags that serde's data model lacks keep their types on the way through it.
//!
//! Towards a serializer, the name of a newtype says what its content is; other formats ignore it.
//! From a deserializer, such a tag is a sequence of a [`Mark`] and the tag's bytes.

use std::borrow::Cow;

use serde::de::value::{BorrowedBytesDeserializer, BytesDeserializer};
use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use zerocopy::IntoBytes;

use crate::array::{ArrayRef, Element};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{Node, Value};
use crate::text::Decoded;
use crate::wire::Encoding;

/// The newtype with which a type asks a deserializer for marks.
pub(super) const EXACT: &str = "$nbtkit::Exact";

macro_rules! names {
    ($($kind:ident)*) => {
        /// By element type: the newtypes around a list that is to be written as it is.
        pub(super) const LISTS: [&str; 13] = [$(concat!("$nbtkit::List", stringify!($kind))),*];
        /// By type: the newtypes around the elements of an array, or the code units of a string.
        pub(super) const PACKED: [&str; 13] = [$(concat!("$nbtkit::", stringify!($kind))),*];
    };
}
names!(End Byte Short Int Long Float Double ByteArray String List Compound IntArray LongArray);

/// The type that has `name` in `names`.
pub(super) fn kind_named(names: &[&str], name: &str) -> Option<TagKind> {
    TagKind::from_id(names.iter().position(|known| *known == name)? as u8)
}

/// The enum whose variants give our own serializer the bytes of an array's elements.
pub(super) const STORED: &str = "$nbtkit::Stored";

/// The variant of [`STORED`] for an array of this type in this encoding.
#[inline]
pub(super) fn stored_variant(kind: TagKind, encoding: Encoding) -> u32 {
    u32::from(kind.id()) << 8 | encoding as u32
}

#[inline]
pub(super) fn stored_form(variant: u32) -> Option<(TagKind, Encoding)> {
    TagKind::from_id((variant >> 8) as u8).zip(encoding_numbered(variant as u8))
}

#[inline]
fn encoding_numbered(number: u8) -> Option<Encoding> {
    [Encoding::Big, Encoding::Little, Encoding::Varint].into_iter().find(|&encoding| encoding as u8 == number)
}

/// Not UTF-8, so that no string takes a mark.
const MAGIC: [u8; 4] = *b"\xFFnbt";

#[derive(Clone, Copy)]
pub(super) enum Mark {
    IntArray(Encoding),
    LongArray(Encoding),
    EmptyList(TagKind),
    Surrogates,
}

impl Mark {
    /// The mark and the bytes of a tag that needs them.
    #[inline]
    pub fn of<'de>(node: impl Node<'de>) -> Option<(Self, Cow<'de, [u8]>)> {
        match node.value() {
            Value::IntArray(array) => Some((Self::IntArray(array.as_stored().1), array.as_stored().0.into())),
            Value::LongArray(array) => Some((Self::LongArray(array.as_stored().1), array.as_stored().0.into())),
            Value::List(_) if node.elements().len() == 0 => {
                let kind = node.element_kind().filter(|&kind| kind != TagKind::End)?;
                Some((Self::EmptyList(kind), Cow::default()))
            }
            Value::String(text) if text.as_plain().is_none() => match text.decode() {
                Ok(Decoded::Surrogates(units)) => Some((Self::Surrogates, units.as_bytes().to_vec().into())),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[class, detail] = bytes.strip_prefix(&MAGIC)? else { return None };
        let encoding = encoding_numbered(detail);
        match TagKind::from_id(class)? {
            TagKind::IntArray => encoding.map(Self::IntArray),
            TagKind::LongArray => encoding.map(Self::LongArray),
            TagKind::List => TagKind::from_id(detail).map(Self::EmptyList),
            TagKind::String => Some(Self::Surrogates),
            _ => None,
        }
    }

    pub fn kind(self) -> TagKind {
        match self {
            Self::IntArray(_) => TagKind::IntArray,
            Self::LongArray(_) => TagKind::LongArray,
            Self::EmptyList(_) => TagKind::List,
            Self::Surrogates => TagKind::String,
        }
    }

    #[inline]
    pub fn to_bytes(self) -> [u8; 6] {
        let detail = match self {
            Self::IntArray(encoding) | Self::LongArray(encoding) => encoding as u8,
            Self::EmptyList(kind) => kind.id(),
            Self::Surrogates => 0,
        };
        let [a, b, c, d] = MAGIC;
        [a, b, c, d, self.kind().id(), detail]
    }

    #[inline]
    pub fn visit<'de, V: Visitor<'de>>(self, payload: Cow<'de, [u8]>, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Marked { mark: Some(self.to_bytes()), payload: Some(payload) })
    }
}

/// The array in the bytes that follow a mark.
#[inline]
pub(super) fn array<T: Element>(payload: &[u8], encoding: Encoding) -> ArrayRef<'_, T> {
    let varints = if encoding == Encoding::Varint { payload } else { &[] };
    ArrayRef::stored(payload, varints.iter().filter(|&&byte| byte < 0x80).count(), encoding)
}

struct Marked<'de> {
    mark: Option<[u8; 6]>,
    payload: Option<Cow<'de, [u8]>>,
}

impl<'de> SeqAccess<'de> for Marked<'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        // A mark is never borrowed and a ByteArray always is, so no input can pass for a mark.
        if let Some(mark) = self.mark.take() {
            return seed.deserialize(BytesDeserializer::new(&mark)).map(Some);
        }
        match self.payload.take() {
            Some(Cow::Borrowed(bytes)) => seed.deserialize(BorrowedBytesDeserializer::new(bytes)).map(Some),
            Some(Cow::Owned(bytes)) => seed.deserialize(BytesDeserializer::new(&bytes)).map(Some),
            None => Ok(None),
        }
    }
}
