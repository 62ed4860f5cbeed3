//! The one interface over views and owned tags, for which every codec and operation is written.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::array::ArrayRef;
use crate::error::Error;
use crate::kind::TagKind;
use crate::text::StrRef;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A tag's value, to `match` on. `L` and `C` are the borrowed list and compound types.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a, L, C> {
    /// A Byte.
    Byte(i8),
    /// A Short.
    Short(i16),
    /// An Int.
    Int(i32),
    /// A Long.
    Long(i64),
    /// A Float.
    Float(f32),
    /// A Double.
    Double(f64),
    /// A ByteArray.
    ByteArray(&'a [i8]),
    /// A String.
    String(StrRef<'a>),
    /// A List.
    List(L),
    /// A Compound.
    Compound(C),
    /// An IntArray.
    IntArray(ArrayRef<'a, i32>),
    /// A LongArray.
    LongArray(ArrayRef<'a, i64>),
}

impl<L, C> Value<'_, L, C> {
    /// A Byte, Short, Int or Long, widened.
    #[inline]
    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Byte(value) => Some(value.into()),
            Self::Short(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            _ => None,
        }
    }

    /// Any number as an `f64`. A Long beyond 2<sup>53</sup> is rounded.
    #[inline]
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            _ => self.integer().map(|value| value as f64),
        }
    }
}

/// A borrowed tag: an [`NbtRef`](crate::NbtRef) into bytes, or a [`TagRef`](crate::TagRef) into an
/// owned tree. Sealed. Use it to write code that takes both.
///
/// ```
/// use nbtkit::{AsNode, Node};
///
/// fn count_tags<'a>(tag: impl Node<'a>) -> usize {
///     1 + tag.entries().map(|(_, value)| value).chain(tag.elements()).map(count_tags).sum::<usize>()
/// }
///
/// let document = nbtkit::Document::read(b"{a: [1, 2]}", &nbtkit::NbtReadOptions::any())?;
/// assert_eq!(count_tags(document.root()?), 4);
/// assert_eq!(count_tags(document.root()?.to_tag()?.as_node()), 4);
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub trait Node<'a>: Copy + sealed::Sealed {
    /// The borrowed list.
    type List: AsNode<'a, Node = Self>;
    /// The borrowed compound.
    type Compound: AsNode<'a, Node = Self>;

    /// The tag's type.
    fn kind(self) -> TagKind;

    /// The tag's value.
    fn value(self) -> Value<'a, Self::List, Self::Compound>;

    /// The entries of a compound in order; nothing for other tags.
    fn entries(self) -> impl Iterator<Item = (StrRef<'a>, Self)>;

    /// The elements of a list or an array; nothing for other tags.
    fn elements(self) -> impl ExactSizeIterator<Item = Self>;

    /// The element type of a list or an array.
    fn element_kind(self) -> Option<TagKind>;

    /// The entry of `key` with its position; the last one if the key is repeated.
    #[doc(hidden)]
    fn entry(self, key: &str) -> Option<(usize, StrRef<'a>, Self)>;

    /// The value of `key`, and its position among the entries.
    #[doc(hidden)]
    #[inline]
    fn find(self, key: &str) -> Option<(usize, Self)> {
        self.entry(key).map(|(position, _, value)| (position, value))
    }

    /// Whether this is a compound that has a key twice, as only a view can.
    #[doc(hidden)]
    #[inline]
    fn repeats_a_key(self) -> bool {
        false
    }

    /// False if it is quick to tell that this is no compound whose first key is empty.
    #[doc(hidden)]
    #[inline]
    fn may_be_wrapper(self) -> bool {
        true
    }

    /// A view's encoding and bytes. Two tags of one type are equal where these are.
    #[doc(hidden)]
    fn as_stored(self) -> Option<(u8, &'a [u8])> {
        None
    }

    /// The payload as the writer would write it in `encoding`, if that is at hand and no deeper than
    /// `depth_left`.
    #[doc(hidden)]
    #[inline]
    fn as_written(self, _encoding: u8, _depth_left: usize) -> Option<&'a [u8]> {
        None
    }

    /// A copy. An error has no path.
    #[doc(hidden)]
    fn to_owned_tag(self) -> crate::error::Result<crate::tag::NbtTag>;

    /// About how many bytes the payload takes, for a buffer's capacity.
    #[doc(hidden)]
    fn size_hint(self) -> usize;

    /// False if it is quick to tell that no compound at or below this tag has `key`.
    #[doc(hidden)]
    fn may_contain_key(self, _key: &str) -> bool {
        true
    }

    /// Puts the tag's own path in front of an error's, where the tag knows it.
    #[doc(hidden)]
    fn locate(self, error: Error) -> Error;
}

/// Whatever can stand for a tag in a call: a view, or a reference to an owned tag, list or
/// compound.
pub trait AsNode<'a>: Copy {
    /// The borrowed tag.
    type Node: Node<'a>;

    /// Borrows the tag.
    fn as_node(self) -> Self::Node;
}

/// The value inside `{"": value}`, in which a mixed list holds an element.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn wrapped<'a, N: Node<'a>>(element: N) -> Option<N> {
    if !element.may_be_wrapper() {
        return None;
    }
    let mut entries = element.entries();
    let (key, value) = entries.next()?;
    (key.held_bytes().is_some_and(<[u8]>::is_empty) && entries.next().is_none()).then_some(value)
}

/// A list's element as the game sees it.
#[inline]
pub(crate) fn unwrapped<'a, N: Node<'a>>(element: N) -> N {
    wrapped(element).unwrap_or(element)
}

/// Defines the `as_*` methods of a type that has `value()`.
macro_rules! number_accessors {
    () => {
        $crate::node::number_accessors! {
            as_byte Byte i8; as_short Short i16; as_int Int i32; as_long Long i64;
            as_float Float f32; as_double Double f64;
        }

        /// Whether a Byte is not zero.
        #[inline]
        pub fn as_bool(&self) -> Option<bool> {
            self.as_byte().map(|byte| byte != 0)
        }
    };
    ($($name:ident $variant:ident $number:ty;)+) => {$(
        #[doc = concat!("The value, if this is a tag of type ", stringify!($variant), ".")]
        #[inline]
        pub fn $name(&self) -> Option<$number> {
            match self.value() {
                $crate::node::Value::$variant(value) => Some(value),
                _ => None,
            }
        }
    )+};
}
pub(crate) use number_accessors;

/// Defines `get_*` and `opt_*` on a compound that has `get` and `locate`.
macro_rules! typed_getters {
    ($($get:ident $opt:ident $kind:ident $via:ident $value:ty;)*) => {$(
        #[doc = concat!("The ", stringify!($kind), " at `key`. A missing key is `InvalidArgument`, ")]
        #[doc = "and another type is `UnexpectedTagType`."]
        #[inline]
        pub fn $get(&self, key: &str) -> $crate::error::Result<$value> {
            self.$opt(key)?.ok_or_else(|| self.locate($crate::error::Error::missing_key(key)))
        }

        #[doc = concat!("As [`", stringify!($get), "`](Self::", stringify!($get), "), but a missing key is `None`.")]
        #[inline]
        pub fn $opt(&self, key: &str) -> $crate::error::Result<Option<$value>> {
            let Some(tag) = self.get(key) else { return Ok(None) };
            let wrong_type = || $crate::error::Error::wrong_type($crate::kind::TagKind::$kind, tag.kind());
            let value = typed_getters!(@read tag $via).and_then(|value| value.ok_or_else(wrong_type));
            value.map(Some).map_err(|error| self.locate(error.within_key(key)))
        }
    )*};
    (@read $tag:ident checked_str) => { $tag.checked_str() };
    (@read $tag:ident $via:ident) => { Ok($tag.$via()) };
    (numbers) => {
        typed_getters! {
            get_byte opt_byte Byte as_byte i8;
            get_short opt_short Short as_short i16;
            get_int opt_int Int as_int i32;
            get_long opt_long Long as_long i64;
            get_float opt_float Float as_float f32;
            get_double opt_double Double as_double f64;
            get_bool opt_bool Byte as_bool bool;
        }
    };
}
pub(crate) use typed_getters;

/// Defines an iterator for each element type, on a list that has `iter`, `element_kind` and `locate`.
macro_rules! typed_elements {
    ($life:lifetime, numbers) => {
        typed_elements! {
            $life,
            bytes Byte as_byte i8;
            shorts Short as_short i16;
            ints Int as_int i32;
            longs Long as_long i64;
            floats Float as_float f32;
            doubles Double as_double f64;
        }
    };
    ($life:lifetime, $($name:ident $kind:ident $via:ident $value:ty;)*) => {$(
        #[doc = concat!("The elements of a list of type ", stringify!($kind), ". Elements of another type are ")]
        #[doc = "`UnexpectedTagType`; an empty list passes, whatever its type."]
        #[inline]
        pub fn $name(&self) -> $crate::error::Result<impl ExactSizeIterator<Item = $value> + Clone + use<$life>> {
            let (elements, found) = (self.iter(), self.element_kind());
            if found != $crate::kind::TagKind::$kind && elements.len() > 0 {
                let expected = concat!("list elements of type ", stringify!($kind));
                return Err(self.locate($crate::error::Error::wrong_type(expected, found)));
            }
            Ok(elements.map(|element| element.$via().expect("a list's elements have one type")))
        }
    )*};
}
pub(crate) use typed_elements;

/// Whether two tags that are neither lists nor compounds have one type and one value. Floats are
/// compared by their bits, and a string that does not decode equals nothing.
#[inline]
pub(crate) fn same_leaf<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>) -> bool {
    if a.kind() != b.kind() {
        return false;
    }
    match (a.value(), b.value()) {
        (Value::String(a), Value::String(b)) => a.same_as(b).unwrap_or(false),
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Double(a), Value::Double(b)) => a.to_bits() == b.to_bits(),
        (Value::ByteArray(a), Value::ByteArray(b)) => a == b,
        (Value::IntArray(a), Value::IntArray(b)) => a == b,
        (Value::LongArray(a), Value::LongArray(b)) => a == b,
        (a, b) => a.integer().is_some() && a.integer() == b.integer(),
    }
}

/// Looks up many keys in one compound in linear time overall, which a view alone would not.
pub(crate) enum Lookup<'a, N> {
    Direct(N),
    Hashed(HashMap<Cow<'a, str>, (usize, N)>),
}

impl<'a, N: Node<'a>> Lookup<'a, N> {
    pub fn new(compound: N, lookups: usize) -> Self {
        if lookups <= 16 {
            return Self::Direct(compound);
        }
        let entries = compound.entries().enumerate();
        Self::Hashed(entries.map(|(position, (key, value))| (key.to_str_lossy(), (position, value))).collect())
    }

    pub fn find(&self, key: &str) -> Option<(usize, N)> {
        match self {
            Self::Direct(compound) => compound.find(key),
            Self::Hashed(entries) => entries.get(key).copied(),
        }
    }
}

/// The entries that a lookup would give, which leaves out all but the last of a repeated key.
pub(crate) fn live_entries<'a, N: Node<'a>>(
    compound: N,
    lookup: &Lookup<'a, N>,
) -> impl Iterator<Item = (StrRef<'a>, N)> {
    let is_last = |position, key: StrRef<'_>| lookup.find(&key.to_str_lossy()).is_none_or(|(last, _)| last == position);
    compound.entries().enumerate().filter(move |&(position, (key, _))| is_last(position, key)).map(|(_, entry)| entry)
}
