//! Gives a literal the types of the place where it goes.

use super::literal::{Literal, Shape};
use super::number::Number;
use crate::error::{Error, ErrorKind, Reason, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Lookup, Node, unwrapped, wrapped};
use crate::tag::{CompoundBuilder, Key, NbtList, NbtTag};

/// Items and entities have optional keys, so one element is not model enough for the next.
const MOST_MODELS: usize = 64;

/// What becomes of a value that cannot take the type of its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Retyping {
    Refused,
    Allowed,
}

/// Where a value goes.
pub(crate) struct Place<N> {
    /// The types that the place has, the likeliest first.
    kinds: Vec<TagKind>,
    /// Whether a value of any other type is welcome too.
    is_open: bool,
    /// The tags whose parts are the places of a container's parts.
    models: Vec<N>,
    retyping: Retyping,
}

impl<'a, N: Node<'a>> Place<N> {
    /// A place that holds nothing yet.
    pub fn vacant() -> Self {
        Self::of(Vec::new(), Retyping::Allowed)
    }

    /// The place of these tags. The first is the one that is replaced, if any is.
    pub fn of(models: Vec<N>, retyping: Retyping) -> Self {
        let kinds = distinct(models.iter().map(|model| model.kind()));
        Self { is_open: kinds.is_empty() || retyping == Retyping::Allowed, kinds, models, retyping }
    }

    /// The place of a new element of one of these lists or arrays.
    pub fn among(sequences: &[N], retyping: Retyping) -> Self {
        let uniform = sequences.iter().filter(|&&sequence| !is_mixed(sequence));
        let kinds = distinct(uniform.filter_map(|list| list.element_kind()).filter(|&kind| kind != TagKind::End));
        // Old writers give every empty list the type Byte.
        let is_untyped = kinds.iter().all(|&kind| kind == TagKind::Byte)
            && sequences.iter().all(|sequence| sequence.elements().len() == 0);
        let is_open = is_untyped || retyping == Retyping::Allowed || sequences.iter().any(|&list| takes_any(list));
        let models = sequences.iter().flat_map(|list| list.elements()).take(MOST_MODELS).map(unwrapped).collect();
        Self { kinds, is_open, models, retyping }
    }

    /// Lets the value itself have any type. Its parts are still bound.
    pub fn opened(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// The tag that `value` is in this place.
    pub fn fit(&self, value: &Literal) -> Result<NbtTag> {
        match &value.0 {
            Shape::List(elements) => self.sequence(elements),
            Shape::Compound(entries) => self.compound(entries),
            _ => self.leaf(value),
        }
    }

    fn admit(&self, kind: TagKind) -> Result<()> {
        match self.kinds.first() {
            Some(&old) if !self.is_open && !self.kinds.contains(&kind) => Err(type_change(old, kind)),
            _ => Ok(()),
        }
    }

    fn first_kind(&self, is_wanted: impl Fn(TagKind) -> bool) -> Option<TagKind> {
        self.kinds.iter().copied().find(|&kind| is_wanted(kind))
    }

    fn prefers_text(&self) -> bool {
        self.first_kind(|kind| kind.is_number() || kind == TagKind::String) == Some(TagKind::String)
    }

    #[inline(never)]
    fn leaf(&self, value: &Literal) -> Result<NbtTag> {
        let tag = match &value.0 {
            Shape::Unsuffixed(text) | Shape::Boolean(text, _) if self.prefers_text() => (&**text).into(),
            Shape::Suffixed(text, _) if self.prefers_text() && !self.is_open => (&**text).into(),
            Shape::Exact(NbtTag::List(_)) if self.array_kind().is_some() => return self.sequence(&[]),
            Shape::Exact(array) if self.wants_list_for(array) => return self.array_as_list(array),
            _ => match (value.unsuffixed(), value.typed()) {
                (Some(number), _) => self.number(number)?,
                (_, tag) => tag.ok_or_else(|| Error::invalid("the value is not a number"))?,
            },
        };
        self.admit(tag.kind()).map(|()| tag)
    }

    fn number(&self, number: Number<'_>) -> Result<NbtTag> {
        let mut numbers = self.kinds.iter().filter(|kind| kind.is_number());
        match (self.first_kind(TagKind::is_number), numbers.find_map(|&kind| number.to_tag(kind).ok())) {
            (_, Some(tag)) => Ok(tag),
            (Some(old), None) if !self.is_open => {
                let new = natural_kind(number);
                let why = format!("{}, which would change to {new}", number.misfit(old).message());
                Err(Error::invalid(why).because(Reason::TypeChange { old, new }))
            }
            (Some(_), None) => number_as(number, natural_kind(number)),
            (None, None) => number_as(number, number.kind()),
        }
    }

    fn compound(&self, entries: &[(Key, Literal)]) -> Result<NbtTag> {
        self.admit(TagKind::Compound)?;
        let models: Vec<_> = self.models.iter().map(|&model| Lookup::new(model, entries.len())).collect();
        let mut compound = CompoundBuilder::with_capacity(entries.len());
        for (key, value) in entries {
            let olds = models.iter().filter_map(|model| Some(model.find(key.as_str())?.1)).collect();
            match Self::of(olds, self.retyping).fit(value) {
                Ok(value) => compound.push(key.clone(), value),
                Err(error) => return Err(error.within_key(key.as_text())),
            };
        }
        Ok(compound.finish().into())
    }

    /// The element type, if the place is that of an array rather than of a list.
    fn array_kind(&self) -> Option<TagKind> {
        self.first_kind(|kind| kind == TagKind::List || kind.array_element().is_some())?.array_element()
    }

    fn lists(&self) -> Vec<N> {
        self.models.iter().copied().filter(|model| model.kind() == TagKind::List).collect()
    }

    fn wants_list_for(&self, tag: &NbtTag) -> bool {
        let is_array = tag.kind().array_element().is_some();
        is_array && self.admit(tag.kind()).is_err() && self.kinds.contains(&TagKind::List) && {
            let inner = Self::among(&self.lists(), self.retyping);
            inner.is_open || inner.first_kind(TagKind::is_number).is_some()
        }
    }

    fn array_as_list(&self, array: &NbtTag) -> Result<NbtTag> {
        let has_type = Self::among(&self.lists(), self.retyping).first_kind(TagKind::is_number).is_some();
        let elements = array.as_node().elements().map(|element| match element.value().integer() {
            Some(number) if has_type => Literal(Shape::Unsuffixed(number.to_string().into())),
            _ => element.to_tag().into(),
        });
        self.sequence(&elements.collect::<Vec<_>>())
    }

    fn sequence(&self, elements: &[Literal]) -> Result<NbtTag> {
        if let Some(array) = self.list_as_array(elements) {
            return array;
        }
        self.admit(TagKind::List)?;
        let lists = self.lists();
        let mut inner = Self::among(&lists, self.retyping);
        let shared = inner.shared_number_kind(elements);
        let mut replaced = lists.iter().take(1).flat_map(|list| list.elements()).map(unwrapped);
        let was_mixed = lists.first().is_some_and(|&list| is_mixed(list));
        // The element that is replaced comes first.
        inner.models.splice(..0, inner.models.first().copied());
        let mut tags = Vec::with_capacity(elements.len());
        for element in elements {
            let old = replaced.next();
            old.into_iter().for_each(|old| inner.models[0] = old);
            if was_mixed {
                inner.kinds = old.map(N::kind).into_iter().collect();
            }
            match inner.element(element, shared) {
                Ok(tag) => tags.push(tag),
                Err(error) => return Err(error.within_index(tags.len())),
            }
        }
        Ok(list_like(tags, lists.first().and_then(|list| list.element_kind())))
    }

    fn element(&self, element: &Literal, shared: Option<TagKind>) -> Result<NbtTag> {
        match (&element.0, shared.zip(element.unsuffixed())) {
            (_, Some((kind, number))) => number_as(number, kind),
            // A mixed list's wrapper, as it is printed.
            (Shape::Compound(entries), _) if entries.len() == 1 && entries[0].0.as_str().is_empty() => {
                self.admit(TagKind::Compound)?;
                self.fit(&entries[0].1).map(|inner| NbtTag::Compound([("", inner)].into_iter().collect()))
            }
            _ => self.fit(element),
        }
    }

    /// `None` where the elements stay a list.
    #[inline(never)]
    fn list_as_array(&self, elements: &[Literal]) -> Option<Result<NbtTag>> {
        let kind = self.array_kind()?;
        let mut numbers = Vec::with_capacity(elements.len());
        for (index, element) in elements.iter().enumerate() {
            let number = match element.unsuffixed() {
                Some(number) => number_as(number, kind),
                None if self.is_open && !matches!(element.0, Shape::Boolean(..)) => return None,
                None => element.typed().filter(|tag| tag.value().integer().is_some())?.into_array_element(kind),
            };
            match number {
                Ok(number) => numbers.push(number),
                Err(_) if self.is_open => return None,
                Err(error) => return Some(Err(error.within_index(index))),
            }
        }
        Some(Ok(match kind {
            TagKind::Byte => NbtTag::ByteArray(numbers.iter().filter_map(NbtTag::as_byte).collect()),
            TagKind::Int => NbtTag::IntArray(numbers.iter().filter_map(NbtTag::as_int).collect()),
            _ => NbtTag::LongArray(numbers.iter().filter_map(NbtTag::as_long).collect()),
        }))
    }

    /// The one type for a list of numbers that may have any, so that `[0,64.5,0]` is not a mixed list.
    #[inline(never)]
    fn shared_number_kind(&self, elements: &[Literal]) -> Option<TagKind> {
        if !self.is_open {
            return None;
        }
        let (mut suffixed, mut widest) = (None, TagKind::Int);
        for element in elements {
            match &element.0 {
                Shape::Suffixed(_, tag) | Shape::Exact(tag) if tag.kind().is_number() => {
                    suffixed = suffixed.or(Some(tag.kind()))
                }
                Shape::Boolean(..) if self.prefers_text() => {}
                Shape::Boolean(..) => suffixed = suffixed.or(Some(TagKind::Byte)),
                _ => widest = widest.max(element.unsuffixed()?.kind()),
            }
        }
        let all_fit = |kind| elements.iter().filter_map(Literal::unsuffixed).all(|number| number.to_tag(kind).is_ok());
        let otherwise = || self.first_kind(|kind| kind.is_number() && all_fit(kind)).unwrap_or(widest);
        suffixed.or_else(|| (!self.prefers_text()).then(otherwise))
    }
}

fn is_mixed<'a>(list: impl Node<'a>) -> bool {
    list.element_kind() == Some(TagKind::Compound) && list.elements().any(|element| wrapped(element).is_some())
}

/// Whether a new element's type is no matter for its place. An array has a rule of its own.
pub(crate) fn takes_any<'a>(sequence: impl Node<'a>) -> bool {
    sequence.kind().array_element().is_some() || is_mixed(sequence)
}

impl NbtTag {
    /// An array takes any integer that fits, as in SNBT.
    pub(crate) fn into_array_element(self, kind: TagKind) -> Result<Self> {
        let Some(value) = self.value().integer() else {
            return Err(Error::wrong_type(format_args!("an array element of type {kind}"), self.kind()));
        };
        let misfit = || Error::invalid(format_args!("the number {value} does not fit an array of {kind}"));
        Self::integer(kind, value.into()).ok_or_else(misfit)
    }
}

#[inline(never)]
fn list_like(elements: Vec<NbtTag>, old_kind: Option<TagKind>) -> NbtTag {
    if elements.is_empty() { NbtList::of_kind(old_kind.unwrap_or_default()) } else { NbtList::mixed(elements) }.into()
}

pub(super) fn number_as(number: Number<'_>, kind: TagKind) -> Result<NbtTag> {
    let reworded = |error: Error| error.reworded(|why| format!("{why}; a suffix sets another type"));
    number.to_tag(kind).map_err(|error| reworded(error.with_kind(ErrorKind::InvalidArgument)))
}

/// The number's own type, or Long for an integer that is too large for it.
fn natural_kind(number: Number<'_>) -> TagKind {
    if number.kind() == TagKind::Int && number.integer(TagKind::Int).is_none() { TagKind::Long } else { number.kind() }
}

fn distinct(kinds: impl Iterator<Item = TagKind>) -> Vec<TagKind> {
    let mut seen = Vec::new();
    for kind in kinds {
        if !seen.contains(&kind) {
            seen.push(kind);
        }
    }
    seen
}

#[cold]
pub(crate) fn type_change(old: TagKind, new: TagKind) -> Error {
    let why = format!("the type would change from {old} to {new}");
    Error::new(ErrorKind::UnexpectedTagType, why).because(Reason::TypeChange { old, new })
}
