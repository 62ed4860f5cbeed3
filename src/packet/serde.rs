//! The calls that take and give serde's types.

use std::io;

use serde::Serialize;
use serde::de::{self, DeserializeOwned, Visitor};

use super::{Protocol, Stream};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::serde::{from_node, write_root_or_end};
use crate::view::NbtRef;
use crate::wire::with_wire;
use crate::write::Writer;

impl Protocol {
    /// As [`read`](Self::read), into your own type. Only an `Option` takes "no tag". For a type that
    /// borrows, give a [`view`](Self::view) to [`from_node`].
    ///
    /// ```
    /// use nbtkit::packet::Protocol;
    ///
    /// #[derive(Debug, PartialEq, serde::Deserialize, serde::Serialize)]
    /// #[serde(untagged)]
    /// enum Chat {
    ///     Plain(String),
    ///     Styled { text: String, color: String },
    /// }
    ///
    /// let mut packet = Vec::new();
    /// Protocol::JAVA.serialize(&mut packet, &Chat::Plain("hi".into()))?;
    /// Protocol::JAVA.serialize(&mut packet, &None::<Chat>)?;
    /// assert_eq!(packet, b"\x08\x00\x02hi\x00");
    ///
    /// let mut input = &packet[..];
    /// assert_eq!(Protocol::JAVA.deserialize::<Chat>(&mut input)?, Chat::Plain("hi".into()));
    /// assert_eq!(Protocol::JAVA.deserialize::<Option<Chat>>(&mut input)?, None);
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[inline]
    pub fn deserialize<T: DeserializeOwned>(&self, input: &mut &[u8]) -> Result<T> {
        self.convert(input, from_optional)
    }

    /// As [`deserialize`](Self::deserialize), from a stream that is read as by [`view_from`](Self::view_from).
    #[inline]
    pub fn deserialize_from<T: DeserializeOwned>(&self, stream: &mut (impl Stream + ?Sized)) -> Result<T> {
        from_optional(self.view_from(stream, Lent::new().get())?)
    }

    /// As [`write`](Self::write), from your own type. `None` is "no tag".
    #[inline]
    pub fn serialize<T: Serialize + ?Sized>(&self, out: &mut Vec<u8>, value: &T) -> Result<()> {
        self.append(out, |out, at| self.encode_value(out, at, value))
    }

    /// As [`write_to`](Self::write_to), from your own type. `None` is "no tag".
    #[inline]
    pub fn serialize_to<T: Serialize + ?Sized>(&self, writer: impl io::Write, value: &T) -> Result<()> {
        self.send(writer, |out, at| self.encode_value(out, at, value))
    }

    #[inline(always)]
    fn encode_value<T: Serialize + ?Sized>(&self, out: &mut Vec<u8>, at: usize, value: &T) -> Result<usize> {
        let name = self.root_name();
        with_wire!(self.encoding, W => write_root_or_end(Writer::<W>::new(out, at, self.limits), at, name, value))
    }
}

#[inline(always)]
fn from_optional<T: DeserializeOwned>(root: Option<NbtRef<'_>>) -> Result<T> {
    match root {
        Some(root) => from_node(root),
        None => T::deserialize(NoTag),
    }
}

struct NoTag;

impl<'de> de::Deserializer<'de> for NoTag {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::wrong_type("a tag, since only an Option takes none", TagKind::End))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct enum identifier
    }
}
