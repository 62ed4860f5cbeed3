//! `tag["key"]` and `tag[0]`.

use std::ops::{Index, IndexMut};

use super::{NbtCompound, NbtList, NbtTag};
use crate::error::Error;
use crate::kind::TagKind;

#[cold]
#[track_caller]
fn refuse(error: Error) -> ! {
    panic!("cannot index the tag: {error}")
}

/// Panics if the key is missing. [`get`](NbtCompound::get) does not.
impl Index<&str> for NbtCompound {
    type Output = NbtTag;

    #[inline]
    #[track_caller]
    fn index(&self, key: &str) -> &NbtTag {
        let Some(value) = self.get(key) else { refuse(Error::missing_key(key)) };
        value
    }
}

/// Panics if the key is missing, since NBT has no null to put there. [`set`](NbtCompound::set) and
/// [`entry`](NbtCompound::entry) add keys.
impl IndexMut<&str> for NbtCompound {
    #[track_caller]
    fn index_mut(&mut self, key: &str) -> &mut NbtTag {
        let Some(value) = self.get_mut(key) else { refuse(Error::missing_key(key)) };
        value
    }
}

/// Panics past the end. There is no `IndexMut`, through which one element could change its type: use
/// [`get_mut`](NbtList::get_mut), [`set`](NbtList::set) or [a path](crate::NbtPath::get_mut).
impl Index<usize> for NbtList {
    type Output = NbtTag;

    #[inline]
    #[track_caller]
    fn index(&self, index: usize) -> &NbtTag {
        &self.as_slice()[index]
    }
}

/// Panics unless the tag is a compound that has the key.
impl Index<&str> for NbtTag {
    type Output = Self;

    #[inline]
    #[track_caller]
    fn index(&self, key: &str) -> &Self {
        match self {
            Self::Compound(compound) => &compound[key],
            other => refuse(Error::wrong_type(TagKind::Compound, other.kind())),
        }
    }
}

/// Panics unless the tag is a compound that has the key.
impl IndexMut<&str> for NbtTag {
    #[track_caller]
    fn index_mut(&mut self, key: &str) -> &mut Self {
        match self {
            Self::Compound(compound) => &mut compound[key],
            other => refuse(Error::wrong_type(TagKind::Compound, other.kind())),
        }
    }
}

/// Panics unless the tag is a list that has the index. An array holds numbers, not tags: index the
/// slice that [`as_int_array`](NbtTag::as_int_array) and its like give.
impl Index<usize> for NbtTag {
    type Output = Self;

    #[inline]
    #[track_caller]
    fn index(&self, index: usize) -> &Self {
        match self {
            Self::List(list) => &list[index],
            other => refuse(Error::wrong_type(TagKind::List, other.kind())),
        }
    }
}
