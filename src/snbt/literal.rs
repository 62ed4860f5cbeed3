//! A value that takes its types from the place where it goes.

use std::str::FromStr;

use hashbrown::HashMap;

use super::number::Number;
use super::parser::{Build, Parser};
use super::place::{Place, number_as};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::tag::{Key, NbtTag, Spares, TagRef};

/// The value of an [`Edit`](crate::Edit).
///
/// Parsed from (lenient) SNBT, it takes the type of the value that it replaces, or of the list that
/// it joins, wherever its text allows. So `20` can set a Float, `true` a String, and `[0,64,0]` a list
/// of Doubles. Made from a tag, its numbers and strings keep their types. Either way, a list and an
/// array of numbers stand for each other.
#[derive(Clone, Debug)]
pub struct Literal(pub(crate) Shape);

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// A leaf, an array or an empty list.
    Exact(NbtTag),
    Unsuffixed(Box<str>),
    Suffixed(Box<str>, NbtTag),
    Boolean(Box<str>, bool),
    List(Vec<Literal>),
    Compound(Vec<(Key, Literal)>),
}

impl<T: Into<NbtTag>> From<T> for Literal {
    fn from(tag: T) -> Self {
        Self(match tag.into() {
            NbtTag::Compound(compound) => {
                Shape::Compound(compound.into_iter().map(|(key, value)| (Key::new(&key), value.into())).collect())
            }
            NbtTag::List(list) if !list.is_empty() => Shape::List(list.into_iter().map(Self::from).collect()),
            other => Shape::Exact(other),
        })
    }
}

impl FromStr for Literal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Parser::new(text, true, Limits::default()).only_value()
    }
}

impl Build for Literal {
    type Entries = Vec<(Key, Self)>;

    fn number(number: Number<'_>) -> Result<Self> {
        match number.suffix {
            Some(kind) => number.to_tag(kind).map(Self::from),
            None => Ok(Self(Shape::Unsuffixed(number.text.into()))),
        }
    }

    fn spelled(self, word: &str) -> Self {
        Self(match self.0 {
            Shape::Exact(NbtTag::Byte(value)) if Number::parse(word, true).is_none() => {
                Shape::Boolean(word.into(), value != 0)
            }
            Shape::Exact(tag) if tag.kind().is_number() => Shape::Suffixed(word.into(), tag),
            other => other,
        })
    }

    fn list(elements: Vec<Self>, _: bool) -> Result<Self> {
        Ok(Self(Shape::List(elements)))
    }

    fn entries(_: &mut Spares) -> Self::Entries {
        Vec::new()
    }

    fn push(entries: &mut Self::Entries, key: Key, value: Self) {
        entries.push((key, value));
    }

    fn compound(entries: Self::Entries) -> Self {
        let (mut positions, mut distinct) = (HashMap::new(), Self::Entries::new());
        for (key, value) in entries {
            match *positions.entry(key.clone()).or_insert(distinct.len()) {
                repeated if repeated < distinct.len() => distinct[repeated].1 = value,
                _ => distinct.push((key, value)),
            }
        }
        Self(Shape::Compound(distinct))
    }
}

impl Literal {
    pub(super) fn unsuffixed(&self) -> Option<Number<'_>> {
        if let Shape::Unsuffixed(text) = &self.0 { Number::parse(text, true) } else { None }
    }

    /// The tag, if this has no parts and a type of its own.
    pub(super) fn typed(&self) -> Option<NbtTag> {
        match &self.0 {
            Shape::Exact(tag) | Shape::Suffixed(_, tag) => Some(tag.clone()),
            Shape::Boolean(_, value) => Some((*value).into()),
            _ => None,
        }
    }

    /// The tag that this is where it replaces nothing.
    pub(crate) fn to_tag(&self) -> Result<NbtTag> {
        Place::<TagRef<'_>>::vacant().fit(self)
    }

    /// As `to_tag`, where a number without a suffix is of `kind`.
    pub(crate) fn to_number(&self, kind: TagKind) -> Result<NbtTag> {
        self.unsuffixed().map_or_else(|| self.to_tag(), |number| number_as(number, kind))
    }
}
