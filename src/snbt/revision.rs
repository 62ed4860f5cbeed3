//! The tag that a person means by changing its printed text.
//!
//! Three things are compared: the tag, its text as printed, and that text as changed. Where the two
//! texts agree the tag stays, with all that text cannot carry.

use std::collections::VecDeque;
use std::fmt::Write;

use hashbrown::HashMap;

use super::{Literal, Place, Retyping, Shape, takes_any, type_change};
use crate::diff::{Equality, equal};
use crate::error::{Error, ErrorKind, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Lookup, Node};
use crate::tag::{CompoundBuilder, Key, NbtList, NbtTag};

/// How many old elements a changed one is compared with, to find the one that it was made from.
const CANDIDATES: usize = 16;

pub(crate) fn revised<'a, N: Node<'a>>(old: N, was: &Literal, now: &Literal) -> Result<NbtTag> {
    match (&was.0, &now.0) {
        _ if agree(was, now) => old.to_owned_tag(),
        (Shape::Compound(was), Shape::Compound(now)) => compound(old, was, now),
        (Shape::List(was), Shape::List(now)) => list(old, was, now),
        _ => fitted(|retyping| Place::of(vec![old], retyping), now),
    }
}

/// Text that spells another type gets it, but a bare number that does not fit is an error.
fn fitted<'a, N: Node<'a>>(place: impl Fn(Retyping) -> Place<N>, value: &Literal) -> Result<NbtTag> {
    place(Retyping::Refused).fit(value).or_else(|error| match error.kind() {
        ErrorKind::UnexpectedTagType => place(Retyping::Allowed).fit(value),
        _ => Err(error),
    })
}

fn compound<'a, N: Node<'a>>(old: N, was: &[(Key, Literal)], now: &[(Key, Literal)]) -> Result<NbtTag> {
    let stored = Lookup::new(old, now.len());
    let was: HashMap<_, _> = was.iter().map(|(key, value)| (key, value)).collect();
    let mut new = CompoundBuilder::with_capacity(now.len());
    for (key, value) in now {
        let tag = match stored.find(key.as_str()).zip(was.get(key)) {
            Some(((_, old), was)) => revised(old, was, value),
            None => value.to_tag(),
        };
        new.push(key.clone(), tag.map_err(|error| error.within_key(key.as_text()))?);
    }
    Ok(new.finish().into())
}

fn list<'a, N: Node<'a>>(old: N, was: &[Literal], now: &[Literal]) -> Result<NbtTag> {
    let stored: Vec<_> = old.elements().collect();
    let mut tags = Vec::with_capacity(now.len());
    for (element, origin) in now.iter().zip(origins(was, now)) {
        let tag = match origin {
            Some(at) => revised(stored[at], &was[at], element),
            None => fitted(|retyping| Place::among(&[old], retyping), element),
        };
        tags.push(tag.map_err(|error| error.within_index(tags.len()))?);
    }
    let Some(odd) = tags.iter().position(|tag| tag.kind() != tags[0].kind()) else {
        return Ok(NbtList::from_uniform(old.element_kind().unwrap_or_default(), tags).into());
    };
    if !takes_any(old) {
        let kind = old.element_kind().unwrap_or_default();
        let odd = if tags[0].kind() == kind { odd } else { 0 };
        let error = type_change(kind, tags[odd].kind());
        return Err(Error::invalid(format_args!("{}, in one element only", error.message())).within_index(odd));
    }
    let wrap = |tag: NbtTag| if tag.kind() == TagKind::Compound { tag } else { tag.into_mixed_element() };
    Ok(NbtList::from_uniform(TagKind::Compound, tags.into_iter().map(wrap).collect()).into())
}

/// For each element, the old one that it is, wherever that has moved, or else the one that it is most like.
fn origins(was: &[Literal], now: &[Literal]) -> Vec<Option<usize>> {
    let mut by_text = HashMap::<_, VecDeque<_>>::new();
    was.iter().enumerate().for_each(|(at, element)| by_text.entry(spelling(element)).or_default().push_back(at));
    let mut origins: Vec<_> = now.iter().map(|element| by_text.get_mut(&spelling(element))?.pop_front()).collect();
    let mut free: Vec<_> = by_text.into_values().flatten().collect();
    free.sort_unstable();
    let mut free = VecDeque::from(free);
    for (origin, element) in origins.iter_mut().zip(now).filter(|(origin, _)| origin.is_none()) {
        let best = (0..free.len().min(CANDIDATES)).rev().max_by_key(|&at| likeness(&was[free[at]], element));
        *origin = best.and_then(|at| free.remove(at));
    }
    origins
}

fn likeness(a: &Literal, b: &Literal) -> usize {
    let (Shape::Compound(a), Shape::Compound(b)) = (&a.0, &b.0) else { return 0 };
    let b: HashMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
    a.iter().filter_map(|(key, value)| Some(1 + usize::from(agree(value, b.get(key)?)))).sum()
}

fn agree(a: &Literal, b: &Literal) -> bool {
    match (&a.0, &b.0) {
        (Shape::Compound(a), Shape::Compound(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && agree(&a.1, &b.1))
        }
        (Shape::List(a), Shape::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Shape::Compound(_) | Shape::List(_), _) | (_, Shape::Compound(_) | Shape::List(_)) => false,
        (Shape::Exact(a), Shape::Exact(b)) => equal(a.as_node(), b.as_node(), Equality::InOrder),
        _ => spelling(a) == spelling(b),
    }
}

/// The text without its layout.
fn spelling(literal: &Literal) -> String {
    fn spell(literal: &Literal, text: &mut String) -> std::fmt::Result {
        match &literal.0 {
            Shape::Exact(tag) => write!(text, "{tag}")?,
            Shape::Unsuffixed(word) | Shape::Suffixed(word, _) | Shape::Boolean(word, _) => text.push_str(word),
            Shape::List(elements) => {
                write!(text, "[{}:", elements.len())?;
                elements.iter().try_for_each(|element| spell(element, text))?;
            }
            Shape::Compound(entries) => {
                write!(text, "{{{}:", entries.len())?;
                entries
                    .iter()
                    .try_for_each(|(key, value)| write!(text, "{:?}", key.as_str()).and(spell(value, text)))?;
            }
        }
        text.write_char(',')
    }
    let mut text = String::new();
    let _ = spell(literal, &mut text);
    text
}
