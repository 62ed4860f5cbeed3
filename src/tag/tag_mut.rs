//! A mutable borrow that keeps a tag's type.

use std::mem;

use super::{NbtCompound, NbtList, NbtTag, TagRef};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::AsNode;
use crate::text::NbtString;

macro_rules! tag_mut {
    ($($variant:ident $value:ty),*) => {
        /// A list's element or a path's result, borrowed so that its value can change but its type cannot.
        ///
        /// `match` on it, or convert it to the reference that you expect. Another type is then
        /// `UnexpectedTagType`.
        ///
        /// ```
        /// let mut position: nbtkit::NbtList = [0.5, 64.0, 0.5].into_iter().collect();
        /// let y: &mut f64 = position.get_mut(1).unwrap().try_into()?;
        /// *y += 1.0;
        /// assert_eq!(position.to_string(), "[0.5d,65.0d,0.5d]");
        /// # Ok::<(), nbtkit::Error>(())
        /// ```
        #[derive(Debug)]
        pub enum TagMut<'a> {
            $(#[doc = concat!("A tag of type ", stringify!($variant), ".")] $variant(&'a mut $value)),*
        }

        impl TagMut<'_> {
            /// The tag's type.
            pub fn kind(&self) -> TagKind {
                match self {
                    $(Self::$variant(_) => TagKind::$variant),*
                }
            }

            /// Shows the value as a tag. It is moved into one and back, so nothing is copied.
            pub(crate) fn lend<T>(&mut self, look: impl FnOnce(TagRef<'_>) -> T) -> T {
                match self {
                    $(Self::$variant(value) => {
                        let tag = NbtTag::$variant(mem::take(value));
                        let seen = look(tag.as_node());
                        if let NbtTag::$variant(taken) = tag {
                            **value = taken;
                        }
                        seen
                    })*
                }
            }

            pub(crate) fn reborrow(&mut self) -> TagMut<'_> {
                match self {
                    $(Self::$variant(value) => TagMut::$variant(value)),*
                }
            }
        }

        impl<'a> From<&'a mut NbtTag> for TagMut<'a> {
            fn from(tag: &'a mut NbtTag) -> Self {
                match tag {
                    $(NbtTag::$variant(value) => Self::$variant(value)),*
                }
            }
        }

        $(impl<'a> TryFrom<TagMut<'a>> for &'a mut $value {
            type Error = Error;

            fn try_from(tag: TagMut<'a>) -> Result<Self> {
                match tag {
                    TagMut::$variant(value) => Ok(value),
                    other => Err(Error::wrong_type(TagKind::$variant, other.kind())),
                }
            }
        })*
    };
}

tag_mut!(
    Byte i8, Short i16, Int i32, Long i64, Float f32, Double f64, ByteArray Vec<i8>, String NbtString,
    List NbtList, Compound NbtCompound, IntArray Vec<i32>, LongArray Vec<i64>
);

impl TagMut<'_> {
    /// The entry or the element at `position`, which must exist.
    pub(crate) fn into_child(self, position: usize) -> Self {
        match self {
            Self::Compound(compound) => compound.value_at_mut(position).into(),
            Self::List(list) => (&mut list.elements_mut()[position]).into(),
            Self::ByteArray(array) => Self::Byte(&mut array[position]),
            Self::IntArray(array) => Self::Int(&mut array[position]),
            Self::LongArray(array) => Self::Long(&mut array[position]),
            leaf => unreachable!("a tag of type {} has no children", leaf.kind()),
        }
    }
}

impl<'a> From<&'a mut NbtCompound> for TagMut<'a> {
    fn from(compound: &'a mut NbtCompound) -> Self {
        Self::Compound(compound)
    }
}

impl<'a> From<&'a mut NbtList> for TagMut<'a> {
    fn from(list: &'a mut NbtList) -> Self {
        Self::List(list)
    }
}
