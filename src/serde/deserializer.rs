//! The deserializer as a public type, for seeds and for adapters.

use serde::de::{self, Visitor};

use super::buffer::holds_buffer;
use super::de::TagReader;
use super::refusal;
use crate::error::{Error, Result};
use crate::node::{AsNode, Node};

/// Reads a view or an owned tag as [`from_node`](super::from_node) does, for a
/// [`DeserializeSeed`](de::DeserializeSeed) or an adapter such as `serde_path_to_error`.
///
/// ```
/// use std::marker::PhantomData;
///
/// use nbtkit::{nbt, serde::Deserializer};
/// use serde::de::DeserializeSeed;
///
/// let (tag, seed) = (nbt!([1, 2]), PhantomData::<Vec<u8>>);
/// assert_eq!(seed.deserialize(Deserializer::new(&tag))?, [1, 2]);
/// # Ok::<(), nbtkit::Error>(())
/// ```
///
/// A root that is an untagged or internally tagged enum needs [`run`](Self::run), and says so.
#[derive(Clone, Copy, Debug)]
pub struct Deserializer<N> {
    node: N,
    is_watched: bool,
}

impl<'de, N: Node<'de>> Deserializer<N> {
    /// A deserializer that lends strings and arrays from `node`.
    #[must_use]
    pub fn new(node: impl AsNode<'de, Node = N>) -> Self {
        Self { node: node.as_node(), is_watched: false }
    }

    /// Gives the deserializer to `read`, and checks the whole of its work.
    ///
    /// Serde picks the variant of a [buffered](super#buffered-values) root after the deserializer has
    /// returned. Only here can a variant that was passed over for want of an attribute become an error.
    ///
    /// ```
    /// use nbtkit::{nbt, serde::Deserializer};
    /// use serde::Deserialize;
    ///
    /// #[derive(Debug, Deserialize, PartialEq)]
    /// #[serde(untagged)]
    /// enum Chat {
    ///     Plain(String),
    ///     Styled { text: String },
    /// }
    ///
    /// assert_eq!(Deserializer::new(&nbt!("hi")).run(Chat::deserialize)?, Chat::Plain("hi".into()));
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[inline]
    pub fn run<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        if self.is_watched {
            return read(self);
        }
        refusal::watch(|| read(Self { is_watched: true, ..self })).map_err(|error| self.node.locate(error))
    }
}

#[cold]
fn needs_run() -> Error {
    Error::invalid("an untagged or tagged enum at the root needs Deserializer::run, or from_node")
}

macro_rules! methods {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value> {
            if !self.is_watched && holds_buffer::<V::Value>() {
                return Err(needs_run());
            }
            self.run(|Self { node, .. }| TagReader { node }.$method($($name,)* visitor))
        }
    )*};
}

impl<'de, N: Node<'de>> de::Deserializer<'de> for Deserializer<N> {
    type Error = Error;

    methods! {
        deserialize_any() deserialize_bool() deserialize_f32() deserialize_f64() deserialize_char()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf() deserialize_option()
        deserialize_unit() deserialize_seq() deserialize_map() deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}
