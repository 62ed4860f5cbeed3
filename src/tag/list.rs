//! The owned list, whose elements all have one type.

use std::hash::{Hash, Hasher};
use std::{fmt, mem, slice, vec};

use super::from_view::{Purpose, push_reserved};
use super::stored::{Stored, Written};
use super::{NbtCompound, NbtTag, Spares, TagMut};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::node::{Node, typed_elements};
use crate::text::NbtString;

/// Unnamed tags of one type.
///
/// The first element decides the type, and it stays when the list is emptied. Adding another type
/// is `UnexpectedTagType`.
///
/// ```
/// let mut list = nbtkit::NbtList::new();
/// list.push(1.5)?;
/// list.push(2.0)?;
/// assert!(list.push("text").is_err());
/// assert_eq!(list.doubles()?.sum::<f64>(), 3.5);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone)]
pub struct NbtList(Repr);

/// Only an empty list has to store its type, which keeps a tag at 32 bytes.
#[derive(Clone)]
enum Repr {
    Empty(TagKind),
    Filled(Vec<NbtTag>),
    /// Never empty.
    Stored(Box<Stored<NbtList>>),
}

impl NbtList {
    /// An empty list whose type is not decided yet.
    pub const fn new() -> Self {
        Self::of_kind(TagKind::End)
    }

    /// An empty list of `element_kind`.
    pub const fn of_kind(element_kind: TagKind) -> Self {
        Self(Repr::Empty(element_kind))
    }

    pub(super) fn stored(stored: Box<Stored<Self>>) -> Self {
        Self(Repr::Stored(stored))
    }

    #[inline]
    pub(super) fn as_written(&self) -> Option<Written<'_>> {
        if let Repr::Stored(stored) = &self.0 { Some(stored.as_written()) } else { None }
    }

    #[inline(never)]
    fn opened(stored: &Stored<Self>) -> &[NbtTag] {
        stored.opened.get_or_init(|| stored.open(Purpose::Reading)).as_slice()
    }

    /// The element type and the length, which need no opening.
    #[inline(never)]
    fn header(stored: &Stored<Self>) -> (TagKind, usize) {
        stored.view(|list| (list.element_kind().unwrap_or_default(), list.elements().len()))
    }

    #[inline]
    fn open_for_changing(&mut self) {
        if let Repr::Stored(stored) = &self.0 {
            *self = stored.open(Purpose::Changing);
        }
    }

    /// Leaves the list empty, and the buffers that have been built so far with `spares`.
    #[inline(always)]
    pub(super) fn give_to(&mut self, spares: &mut Spares) {
        match &mut self.0 {
            Repr::Empty(_) => {}
            Repr::Filled(elements) => {
                spares.keep_elements(elements);
                mem::forget(mem::replace(&mut self.0, Repr::Empty(TagKind::End)));
            }
            Repr::Stored(_) => self.give_stored_to(spares),
        }
    }

    #[inline(never)]
    fn give_stored_to(&mut self, spares: &mut Spares) {
        if let Repr::Stored(mut stored) = mem::replace(&mut self.0, Repr::Empty(TagKind::End)) {
            stored.opened.get_mut().into_iter().for_each(|open| open.give_to(spares));
        }
    }

    /// `elements` must all be of `kind`.
    #[inline]
    pub(crate) fn from_uniform(kind: TagKind, elements: Vec<NbtTag>) -> Self {
        Self(if elements.is_empty() { Repr::Empty(kind) } else { Repr::Filled(elements) })
    }

    /// A list as the game makes one from 1.21.5: if the types differ, it becomes a list of
    /// compounds, with each other element wrapped as `{"": value}`.
    #[must_use]
    pub fn mixed(elements: Vec<NbtTag>) -> Self {
        match first_misfit(&elements) {
            None => Self::from_uniform(TagKind::End, elements),
            Some(_) => Self(Repr::Filled(elements.into_iter().map(NbtTag::into_mixed_element).collect())),
        }
    }

    /// The type of the elements; `End` if it is not decided yet.
    #[inline]
    pub fn element_kind(&self) -> TagKind {
        match &self.0 {
            Repr::Empty(kind) => *kind,
            Repr::Filled(elements) => elements[0].kind(),
            Repr::Stored(stored) => Self::header(stored).0,
        }
    }

    /// The elements.
    #[inline]
    pub fn as_slice(&self) -> &[NbtTag] {
        match &self.0 {
            Repr::Empty(_) => &[],
            Repr::Stored(stored) => Self::opened(stored),
            Repr::Filled(elements) => elements,
        }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        if let Repr::Stored(stored) = &self.0 { Self::header(stored).1 } else { self.as_slice().len() }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    pub fn get(&self, index: usize) -> Option<&NbtTag> {
        self.as_slice().get(index)
    }

    /// The elements in order.
    pub fn iter(&self) -> slice::Iter<'_, NbtTag> {
        self.as_slice().iter()
    }

    typed_elements!('_, numbers);

    typed_elements! {
        '_,
        strings String as_string &NbtString;
        lists List as_list &NbtList;
        compounds Compound as_compound &NbtCompound;
        byte_arrays ByteArray as_byte_array &[i8];
        int_arrays IntArray as_int_array &[i32];
        long_arrays LongArray as_long_array &[i64];
    }

    fn locate(&self, error: Error) -> Error {
        error
    }

    /// The element at `index`, for changing its value.
    pub fn get_mut(&mut self, index: usize) -> Option<TagMut<'_>> {
        self.elements_mut().get_mut(index).map(TagMut::from)
    }

    /// The elements, for changing their values.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = TagMut<'_>> {
        self.elements_mut().iter_mut().map(TagMut::from)
    }

    /// The elements of a list of compounds, for changing; nothing for other lists.
    pub fn compounds_mut(&mut self) -> impl Iterator<Item = &mut NbtCompound> {
        self.elements_mut().iter_mut().filter_map(NbtTag::as_compound_mut)
    }

    /// The caller must leave each element its type.
    pub(super) fn elements_mut(&mut self) -> &mut [NbtTag] {
        self.open_for_changing();
        if let Repr::Filled(elements) = &mut self.0 { elements } else { &mut [] }
    }

    /// Gives an empty list an empty vector, which the caller must fill with elements of one type.
    #[inline]
    pub(super) fn fill(&mut self, empty: Vec<NbtTag>) -> &mut Vec<NbtTag> {
        mem::forget(mem::replace(&mut self.0, Repr::Filled(empty)));
        let Repr::Filled(elements) = &mut self.0 else { unreachable!() };
        elements
    }

    /// Lends out the vector. `change` must leave its elements of one type.
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut Vec<NbtTag>) -> T) -> T {
        let kind = self.element_kind();
        let mut elements = Vec::from(mem::replace(self, Self::of_kind(kind)));
        let result = change(&mut elements);
        *self = Self::from_uniform(kind, elements);
        result
    }

    fn check(&self, element: NbtTag, index: usize, places: usize) -> Result<NbtTag> {
        let kind = self.element_kind();
        if kind != TagKind::End && kind != element.kind() {
            Err(Error::wrong_type(format_args!("a list element of type {kind}"), element.kind()))
        } else if index >= places {
            Err(Error::invalid(format_args!("index {index} is outside a list of {} elements", self.len())))
        } else {
            Ok(element)
        }
    }

    /// Appends an element.
    #[inline]
    pub fn push(&mut self, element: impl Into<NbtTag>) -> Result<()> {
        let element = element.into();
        match &mut self.0 {
            Repr::Filled(elements) if elements.len() < elements.capacity() && elements[0].kind() == element.kind() => {
                push_reserved(elements, element);
                Ok(())
            }
            _ => self.insert(self.len(), element),
        }
    }

    /// Inserts an element before `index`. An index past the end is `InvalidArgument`.
    pub fn insert(&mut self, index: usize, element: impl Into<NbtTag>) -> Result<()> {
        let element = self.check(element.into(), index, self.len() + 1)?;
        self.change(|elements| {
            if elements.len() == elements.capacity() {
                Spares::grow(elements, |spares| &mut spares.elements);
            }
            elements.insert(index, element);
        });
        Ok(())
    }

    /// Replaces the element at `index`, and returns the old one.
    pub fn set(&mut self, index: usize, element: impl Into<NbtTag>) -> Result<NbtTag> {
        let element = self.check(element.into(), index, self.len())?;
        Ok(mem::replace(&mut self.elements_mut()[index], element))
    }

    /// Removes the element at `index`, and returns it.
    pub fn remove(&mut self, index: usize) -> Option<NbtTag> {
        self.change(|elements| (index < elements.len()).then(|| elements.remove(index)))
    }

    /// Keeps the elements for which `keep` is true.
    pub fn retain(&mut self, keep: impl FnMut(&NbtTag) -> bool) {
        self.change(|elements| elements.retain(keep));
    }

    /// Removes every element and keeps the type.
    pub fn clear(&mut self) {
        *self = Self::of_kind(self.element_kind());
    }
}

fn first_misfit(elements: &[NbtTag]) -> Option<usize> {
    let kind = elements.first()?.kind();
    elements.iter().position(|element| element.kind() != kind)
}

impl Default for NbtList {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for NbtList {
    fn eq(&self, other: &Self) -> bool {
        Written::equals(self.as_written(), other.as_written())
            .unwrap_or_else(|| self.element_kind() == other.element_kind() && self.as_slice() == other.as_slice())
    }
}

impl Eq for NbtList {}

impl Hash for NbtList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.element_kind(), self.as_slice()).hash(state);
    }
}

impl fmt::Debug for NbtList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.element_kind())?;
        f.debug_list().entries(self).finish()
    }
}

impl TryFrom<Vec<NbtTag>> for NbtList {
    type Error = Error;

    #[inline]
    fn try_from(elements: Vec<NbtTag>) -> Result<Self> {
        match first_misfit(&elements) {
            None => Ok(Self::from_uniform(TagKind::End, elements)),
            Some(index) => {
                let expected = format!("a list element of type {}", elements[0].kind());
                Err(Error::wrong_type(expected, elements[index].kind()).within_index(index))
            }
        }
    }
}

impl From<NbtList> for Vec<NbtTag> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(mut list: NbtList) -> Self {
        list.open_for_changing();
        let repr = mem::replace(&mut list.0, Repr::Empty(TagKind::End));
        mem::forget(list);
        if let Repr::Filled(elements) = repr { elements } else { Self::new() }
    }
}

impl Drop for NbtList {
    #[inline]
    fn drop(&mut self) {
        if !matches!(self.0, Repr::Empty(_))
            && let Some(spares) = Lent::new().existing()
        {
            self.give_to(spares);
        }
    }
}

macro_rules! collect_from {
    ($($element:ty),*) => {$(
        impl FromIterator<$element> for NbtList {
            fn from_iter<I: IntoIterator<Item = $element>>(elements: I) -> Self {
                Self::from_uniform(TagKind::End, elements.into_iter().map(NbtTag::from).collect())
            }
        }
    )*};
}

collect_from!(bool, i8, i16, i32, i64, f32, f64, String, NbtString, NbtList, NbtCompound, Vec<i8>, Vec<i32>, Vec<i64>);

impl<'a> FromIterator<&'a str> for NbtList {
    fn from_iter<I: IntoIterator<Item = &'a str>>(elements: I) -> Self {
        elements.into_iter().map(NbtString::from).collect()
    }
}

impl IntoIterator for NbtList {
    type Item = NbtTag;
    type IntoIter = vec::IntoIter<NbtTag>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<'a> IntoIterator for &'a NbtList {
    type Item = &'a NbtTag;
    type IntoIter = slice::Iter<'a, NbtTag>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
