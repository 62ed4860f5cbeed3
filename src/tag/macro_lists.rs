//! What `nbt!` expands to for a list, which checks the elements' types at compile time if it can.
//!
//! Each type of tag is named by one Rust type. `NbtTag` names a type that only run time can tell.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::{NbtCompound, NbtList, NbtTag};
use crate::text::NbtString;

/// A Rust type that always converts to the same type of tag.
pub trait Typed: Into<NbtTag> {
    /// That type.
    type Kind;
}

/// Holds if a list of `Self` may take an element of type `Next`.
#[diagnostic::on_unimplemented(
    message = "a list in `nbt!` has elements of two types, `{Self}` and `{Next}`",
    label = "the elements of a list have one type",
    note = "give them one type, as in `[0.5, 64.0]`, or ask for a mixed list with `[mixed; 1, \"a\"]`"
)]
pub trait Takes<Next> {
    /// What is then known of the list's type.
    type Kind;
}

impl Typed for NbtTag {
    type Kind = Self;
}

impl<Next> Takes<Next> for NbtTag {
    type Kind = Next;
}

macro_rules! kinds {
    ($($kind:ty: $($source:ty),+;)*) => {$(
        $(impl Typed for $source { type Kind = $kind; })+
        impl Takes<$kind> for $kind { type Kind = Self; }
        impl Takes<NbtTag> for $kind { type Kind = Self; }
    )*};
}

kinds! {
    i8: i8, bool;
    i16: i16;
    i32: i32;
    i64: i64;
    f32: f32;
    f64: f64;
    Vec<i8>: Vec<i8>, &[i8];
    NbtString: NbtString, String, &String, &str, Cow<'_, str>;
    NbtList: NbtList;
    NbtCompound: NbtCompound;
    Vec<i32>: Vec<i32>, &[i32];
    Vec<i64>: Vec<i64>, &[i64];
}

/// A tag of type `Kind`.
#[derive(Debug)]
pub struct Element<Kind>(NbtTag, PhantomData<Kind>);

impl<Kind> Element<Kind> {
    /// For a tag whose syntax shows its type.
    pub fn new(tag: NbtTag) -> Self {
        Self(tag, PhantomData)
    }
}

/// An element that is written as an expression.
#[derive(Debug)]
pub struct Expression<T>(pub T);

impl<T: Typed> Expression<T> {
    /// Goes before [`Untyped::element`] wherever it applies.
    pub fn element(self) -> Element<T::Kind> {
        Element::new(self.0.into())
    }
}

/// The fallback for a caller's own types that convert into a tag.
pub trait Untyped {
    /// Converts the expression.
    fn element(self) -> Element<NbtTag>;
}

impl<T: Into<NbtTag>> Untyped for Expression<T> {
    fn element(self) -> Element<NbtTag> {
        Element::new(self.0.into())
    }
}

/// The elements so far.
#[derive(Debug)]
pub struct Elements<Kind>(Vec<NbtTag>, PhantomData<Kind>);

impl Elements<NbtTag> {
    /// None yet, with room for `len`.
    pub fn with_capacity(len: usize) -> Self {
        Self(Vec::with_capacity(len), PhantomData)
    }
}

impl<Kind> Elements<Kind> {
    /// Appends an element.
    pub fn and<Next>(mut self, element: Element<Next>) -> Elements<Kind::Kind>
    where
        Kind: Takes<Next>,
    {
        self.0.push(element.0);
        Elements(self.0, PhantomData)
    }

    /// The list. Panics if the types differ.
    #[track_caller]
    pub fn finish(self) -> NbtTag {
        match NbtList::try_from(self.0) {
            Ok(list) => list.into(),
            Err(error) => panic!("nbt!: {error}; ask for a mixed list with `[mixed; 1, \"a\"]`"),
        }
    }
}
