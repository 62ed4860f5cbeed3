//! Int and long arrays as typed slices over unaligned bytes.

use std::fmt;

use zerocopy::{BE, FromBytes, I32, I64, Immutable, IntoBytes, KnownLayout, LE};

use crate::wire::Encoding;

mod sealed {
    use super::*;

    pub trait Element: Copy + Default + fmt::Debug + PartialEq + Into<i64> + IntoBytes + Immutable + 'static {
        type Big: Stored<Self>;
        type Little: Stored<Self>;
        type Bytes: IntoIterator<Item = u8>;
        fn truncate(long: i64) -> Self;
        fn to_bytes(self, big_endian: bool) -> Self::Bytes;
    }

    pub trait Stored<T>: Copy + From<T> + Into<T> + FromBytes + IntoBytes + Immutable + KnownLayout + 'static {}

    impl<T, S: Copy + From<T> + Into<T> + FromBytes + IntoBytes + Immutable + KnownLayout + 'static> Stored<T> for S {}

    impl Element for i32 {
        type Big = I32<BE>;
        type Little = I32<LE>;
        type Bytes = [u8; 4];
        #[inline]
        fn to_bytes(self, big_endian: bool) -> Self::Bytes {
            if big_endian { self.to_be_bytes() } else { self.to_le_bytes() }
        }
        fn truncate(long: i64) -> Self {
            long as Self
        }
    }

    impl Element for i64 {
        type Big = I64<BE>;
        type Little = I64<LE>;
        type Bytes = [u8; 8];
        #[inline]
        fn to_bytes(self, big_endian: bool) -> Self::Bytes {
            if big_endian { self.to_be_bytes() } else { self.to_le_bytes() }
        }
        fn truncate(long: i64) -> Self {
            long
        }
    }
}
pub(crate) use sealed::Element;

/// A borrowed array of `i32` or `i64`, in whatever byte order it is stored.
///
/// ```
/// let document = nbtkit::Document::read(b"[L; 1, 2, 3]", &nbtkit::NbtReadOptions::any())?;
/// let longs = document.root()?.as_long_array().unwrap();
/// assert_eq!((longs.get(2), longs.iter().sum()), (Some(3), 6i64));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ArrayRef<'a, T: Element>(Repr<'a, T>);

#[derive(Clone, Copy)]
enum Repr<'a, T: Element> {
    Native(&'a [T]),
    Big(&'a [T::Big]),
    Little(&'a [T::Little]),
    Varints { bytes: &'a [u8], len: u32 },
}

impl<'a, T: Element> ArrayRef<'a, T> {
    /// `bytes` are the `len` elements, as the first pass has checked.
    #[inline]
    pub(crate) fn stored(bytes: &'a [u8], len: usize, encoding: Encoding) -> Self {
        Self(match encoding {
            Encoding::Big | Encoding::Wide => Repr::Big(<[T::Big]>::ref_from_bytes(bytes).unwrap_or_default()),
            Encoding::Little => Repr::Little(<[T::Little]>::ref_from_bytes(bytes).unwrap_or_default()),
            Encoding::Varint => Repr::Varints { bytes, len: len as u32 },
        })
    }

    /// The bytes and the encoding from which [`stored`](Self::stored) makes this array.
    #[inline]
    pub(crate) fn as_stored(self) -> (&'a [u8], Encoding) {
        match self.0 {
            Repr::Native(slice) if cfg!(target_endian = "big") => (slice.as_bytes(), Encoding::Big),
            Repr::Native(slice) => (slice.as_bytes(), Encoding::Little),
            Repr::Big(slice) => (slice.as_bytes(), Encoding::Big),
            Repr::Little(slice) => (slice.as_bytes(), Encoding::Little),
            Repr::Varints { bytes, .. } => (bytes, Encoding::Varint),
        }
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Repr::Native(slice) => slice.len(),
            Repr::Big(slice) => slice.len(),
            Repr::Little(slice) => slice.len(),
            Repr::Varints { len, .. } => len as usize,
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`: in constant time, except in Bedrock network data.
    #[inline]
    pub fn get(self, index: usize) -> Option<T> {
        match self.0 {
            Repr::Native(slice) => slice.get(index).copied(),
            Repr::Big(slice) => slice.get(index).map(|&stored| stored.into()),
            Repr::Little(slice) => slice.get(index).map(|&stored| stored.into()),
            Repr::Varints { .. } => self.iter().nth(index),
        }
    }

    /// The elements in order.
    #[inline]
    pub fn iter(self) -> ArrayIter<'a, T> {
        ArrayIter(self)
    }

    /// A copy in the machine's byte order.
    #[inline]
    #[must_use]
    pub fn to_vec(self) -> Vec<T> {
        match self.0 {
            Repr::Native(slice) => slice.to_vec(),
            Repr::Big(slice) => slice.iter().map(|&stored| stored.into()).collect(),
            Repr::Little(slice) => slice.iter().map(|&stored| stored.into()).collect(),
            Repr::Varints { .. } => self.iter().collect(),
        }
    }

    /// Appends the elements as `encoding` stores them.
    #[inline]
    pub(crate) fn put(self, out: &mut Vec<u8>, encoding: Encoding) {
        match (self.0, encoding) {
            (_, Encoding::Varint) => self.iter().for_each(|value| encoding.put_long(out, value.into())),
            (Repr::Big(slice), Encoding::Big | Encoding::Wide) => out.extend_from_slice(slice.as_bytes()),
            (Repr::Little(slice), Encoding::Little) => out.extend_from_slice(slice.as_bytes()),
            (Repr::Native(slice), Encoding::Little) => {
                out.extend(slice.iter().flat_map(|&value| value.to_bytes(false)))
            }
            (Repr::Native(slice), _) => out.extend(slice.iter().flat_map(|&value| value.to_bytes(true))),
            _ => ArrayRef::from(&self.to_vec()[..]).put(out, encoding),
        }
    }
}

impl<'a, T: Element> From<&'a [T]> for ArrayRef<'a, T> {
    #[inline]
    fn from(slice: &'a [T]) -> Self {
        Self(Repr::Native(slice))
    }
}

impl<'a, T: Element> IntoIterator for ArrayRef<'a, T> {
    type Item = T;
    type IntoIter = ArrayIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Element> PartialEq for ArrayRef<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Repr::Big(a), Repr::Big(b)) => a.as_bytes() == b.as_bytes(),
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl<T: Element> fmt::Debug for ArrayRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The elements of an [`ArrayRef`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ArrayIter<'a, T: Element>(ArrayRef<'a, T>);

impl<T: Element> Iterator for ArrayIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match &mut self.0.0 {
            Repr::Native(slice) => slice.split_off_first().copied(),
            Repr::Big(slice) => slice.split_off_first().map(|&stored| stored.into()),
            Repr::Little(slice) => slice.split_off_first().map(|&stored| stored.into()),
            Repr::Varints { bytes, len } => {
                let (value, end) = Encoding::Varint.long(bytes, 0).ok()?;
                (*bytes, *len) = (&bytes[end..], *len - 1);
                Some(T::truncate(value))
            }
        }
    }

    /// One loop for each form, which the compiler can vectorise.
    #[inline]
    fn fold<B, F: FnMut(B, T) -> B>(mut self, mut all: B, mut add: F) -> B {
        match self.0.0 {
            Repr::Native(slice) => slice.iter().copied().fold(all, add),
            Repr::Big(slice) => slice.iter().map(|&stored| stored.into()).fold(all, add),
            Repr::Little(slice) => slice.iter().map(|&stored| stored.into()).fold(all, add),
            Repr::Varints { .. } => {
                for value in self.by_ref() {
                    all = add(all, value);
                }
                all
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T: Element> ExactSizeIterator for ArrayIter<'_, T> {}
