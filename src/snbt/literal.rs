//! A value whose unsuffixed numbers take their type from the place where it goes.

use std::str::FromStr;

use hashbrown::HashMap;

use super::number::Number;
use super::parser::{Build, Parser};
use crate::error::{Error, ErrorKind, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{Lookup, Node, unwrapped};
use crate::tag::{CompoundBuilder, Key, NbtList, NbtTag, Spares};

/// The value of an [`Edit`](crate::Edit).
///
/// Made from a tag, it keeps its types. Parsed from (lenient) SNBT, each number without a suffix
/// takes the type of the value that it replaces or of the list that it joins, so `20` can set a
/// Float, and `[0,64,0]` a list of Doubles.
#[derive(Clone)]
pub struct Literal(pub(crate) Shape);

#[derive(Clone)]
pub(crate) enum Shape {
    /// Never a compound.
    Exact(NbtTag),
    Unsuffixed(Box<str>),
    List(Vec<Literal>),
    Compound(Vec<(Key, Literal)>),
}

impl<T: Into<NbtTag>> From<T> for Literal {
    fn from(tag: T) -> Self {
        Self(match tag.into() {
            NbtTag::Compound(compound) => {
                Shape::Compound(compound.into_iter().map(|(key, value)| (Key::new(&key), value.into())).collect())
            }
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
    fn unsuffixed(&self) -> Option<Number<'_>> {
        if let Shape::Unsuffixed(text) = &self.0 { Number::parse(text, true) } else { None }
    }

    /// The tag that this is in the place of `old`.
    pub(crate) fn replacing<'a, N: Node<'a>>(&self, old: Option<N>) -> Result<NbtTag> {
        self.resolve(old.map(N::kind), old.as_slice())
    }

    /// The tag that this is as a new element of a list or an array.
    pub(crate) fn joining<'a, N: Node<'a>>(&self, sequence: N) -> Result<NbtTag> {
        let models: Vec<_> = sequence.elements().take(MOST_MODELS).map(unwrapped).collect();
        self.resolve(sequence.element_kind(), &models)
    }

    /// A number takes `kind`, and the parts of a container follow those of the first of `models` that
    /// has them.
    pub(crate) fn resolve<'a, N: Node<'a>>(&self, kind: Option<TagKind>, models: &[N]) -> Result<NbtTag> {
        match &self.0 {
            Shape::Exact(tag) => Ok(tag.clone()),
            Shape::Unsuffixed(text) => {
                let number = self.unsuffixed().ok_or_else(|| Error::invalid(format_args!("{text} is not a number")))?;
                number.to_tag(kind.filter(|kind| kind.is_number()).unwrap_or(number.kind())).map_err(|error| {
                    error
                        .with_kind(ErrorKind::InvalidArgument)
                        .reworded(|why| format!("{why}; a suffix sets another type"))
                })
            }
            Shape::List(elements) => resolve_list(elements, models),
            Shape::Compound(entries) => {
                let models: Vec<_> = models.iter().map(|&model| Lookup::new(model, entries.len())).collect();
                let mut compound = CompoundBuilder::with_capacity(entries.len());
                for (key, value) in entries {
                    let olds: Vec<_> = models.iter().filter_map(|model| Some(model.find(key.as_str())?.1)).collect();
                    let value = value.resolve(olds.first().map(|old| old.kind()), &olds);
                    compound.push(key.clone(), value.map_err(|error| error.within_key(key.as_text()))?);
                }
                Ok(compound.finish().into())
            }
        }
    }
}

/// Items and entities have optional keys, so one element is not model enough for the next.
const MOST_MODELS: usize = 64;

fn resolve_list<'a, N: Node<'a>>(elements: &[Literal], lists: &[N]) -> Result<NbtTag> {
    let old_kind = lists.iter().filter_map(|list| list.element_kind()).find(|&kind| kind != TagKind::End);
    if elements.is_empty() {
        return Ok(NbtList::of_kind(lists.first().and_then(|list| list.element_kind()).unwrap_or_default()).into());
    }
    let number_kind = shared_number_kind(elements, old_kind);
    let mut models: Vec<_> = lists.iter().flat_map(|list| list.elements()).take(MOST_MODELS).map(unwrapped).collect();
    // The element that is replaced comes first.
    models.splice(..0, models.first().copied());
    let mut replaced = lists.iter().take(1).flat_map(|list| list.elements()).map(unwrapped);
    let mut tags = Vec::with_capacity(elements.len());
    for (index, element) in elements.iter().enumerate() {
        if let Some(old) = replaced.next() {
            models[0] = old;
        }
        let tag = element.resolve(number_kind.or(models.first().map(|old| old.kind())), &models);
        tags.push(tag.map_err(|error| error.within_index(index))?);
    }
    Ok(NbtList::mixed(tags).into())
}

/// The one type for a list of numbers, so that `[0,64.5,0]` does not become a mixed list.
fn shared_number_kind(elements: &[Literal], old_kind: Option<TagKind>) -> Option<TagKind> {
    let (mut suffixed, mut widest) = (None, TagKind::Int);
    for element in elements {
        match &element.0 {
            Shape::Exact(tag) if tag.kind().is_number() => suffixed = suffixed.or(Some(tag.kind())),
            _ => widest = widest.max(element.unsuffixed()?.kind()),
        }
    }
    suffixed.or(old_kind.filter(|kind| kind.is_number())).or(Some(widest))
}
