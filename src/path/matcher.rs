//! Runs a path as a set of states that walks down the tree once.
//!
//! Each tag is visited at most once however many `..` the path has, which gives document order,
//! no repeats and linear time. Selecting and editing both drive this.

use super::{LEVEL, NbtPath, Op, pattern};
use crate::kind::TagKind;
use crate::node::{Node, wrapped};
use crate::step::Step;
use crate::tag::NbtTag;

/// How many ops may follow a `..` before the next one or the end.
pub(super) const MOST_AFTER_DESCEND: usize = 62;

/// The ops that are due at a tag: bit `i` stands for op `base + i`.
///
/// Whatever an op before a `..` could still reach, that `..` reaches too. So the set never spans
/// more than one `..`, and it has one member until the first.
#[derive(Clone, Copy)]
pub(crate) struct States {
    base: usize,
    bits: u64,
}

impl States {
    pub const START: Self = Self { base: 0, bits: 1 };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(self) -> impl Iterator<Item = (usize, u64)> {
        let mut bits = self.bits;
        std::iter::from_fn(move || {
            let offset = (bits != 0).then(|| bits.trailing_zeros())?;
            bits &= bits - 1;
            Some((self.base + offset as usize, 1 << offset))
        })
    }
}

/// A child that the path goes on to.
pub(crate) struct Child<'a, N> {
    pub position: usize,
    pub step: Step<'a>,
    /// The child, or what is in it if it is a mixed list's wrapper.
    pub value: N,
    pub is_wrapped: bool,
}

impl NbtPath {
    /// Follows the ops that stay at `tag`.
    #[inline]
    pub(crate) fn arrive<'a>(&self, tag: impl Node<'a>, States { mut base, mut bits }: States) -> States {
        let mut done = 0;
        while bits & !done != 0 {
            let offset = (bits & !done).trailing_zeros();
            let (at, bit) = (base + offset as usize, 1 << offset);
            match self.ops.get(at) {
                Some(Op::Descend) => (base, bits, done) = (at, bits >> offset | 2, 1),
                Some(Op::Filter(pattern)) => {
                    bits = bits & !bit | if pattern::matches(pattern, tag) { bit << 1 } else { 0 }
                }
                Some(Op::MaybeLevel) if !self.goes_to_level(tag, at) => bits = bits & !bit | bit << 1,
                _ => done |= bit,
            }
        }
        let unused = bits.trailing_zeros() % 64;
        States { base: base + unused as usize, bits: bits >> unused }
    }

    fn goes_to_level<'a>(&self, tag: impl Node<'a>, at: usize) -> bool {
        let misses = match self.ops.get(at + 1) {
            Some(Op::Key(key)) => tag.find(key).is_none(),
            Some(Op::Filter(pattern)) => !pattern::matches(pattern, tag),
            // Explaining a miss cuts the path here, after the next op has found nothing.
            next => next.is_none(),
        };
        misses && tag.find(LEVEL).is_some_and(|(_, level)| level.kind() == TagKind::Compound)
    }

    /// Whether `tag` is a result, given the states from [`arrive`](Self::arrive).
    #[inline]
    pub(crate) fn selects<'a>(&self, tag: impl Node<'a>, states: States) -> bool {
        let offset = self.ops.len() - states.base;
        offset < 64
            && states.bits >> offset & 1 == 1
            && self.conditions.iter().all(|condition| condition.holds_for(tag))
    }

    /// Visits, in order, the children of `tag` at or below which there may be results.
    #[inline]
    pub(crate) fn children<'a, N: Node<'a>, E>(
        &self,
        tag: N,
        states: States,
        mut visit: impl FnMut(Child<'a, N>, States) -> Result<(), E>,
    ) -> Result<(), E> {
        let only_key = match self.ops.get(states.base) {
            None => return Ok(()),
            _ if states.bits == 0 => return Ok(()),
            Some(Op::Key(key)) => key,
            Some(Op::MaybeLevel) => LEVEL,
            Some(Op::Descend) if self.is_out_of_reach(tag, states) => return Ok(()),
            _ if tag.kind() == TagKind::Compound => return self.entries(tag, states, visit),
            _ => return self.elements(tag, states, visit),
        };
        let Some((position, key, value)) = tag.entry(only_key) else { return Ok(()) };
        let step = Step::Key(key);
        visit(Child { position, step, value, is_wrapped: false }, States { base: states.base + 1, bits: 1 })
    }

    /// Whether only a `..` is under way, and what follows it needs a key that is not below `tag`.
    fn is_out_of_reach<'a>(&self, tag: impl Node<'a>, states: States) -> bool {
        let needed = match self.ops.get(states.base + 1) {
            Some(Op::Key(key)) => Some(&**key),
            Some(Op::Filter(NbtTag::Compound(pattern))) => pattern.keys().next(),
            _ => None,
        };
        states.bits < 0b100 && needed.is_some_and(|key| !tag.may_contain_key(key))
    }

    fn entries<'a, N: Node<'a>, E>(
        &self,
        compound: N,
        states: States,
        mut visit: impl FnMut(Child<'a, N>, States) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut descending, mut every) = (0, 0);
        let mut keyed = 0;
        // For each key op that is due and finds its key, where.
        let mut positions = [0; MOST_AFTER_DESCEND + 1];
        for (at, bit) in states.each() {
            match self.ops.get(at) {
                Some(Op::Descend) => descending = bit,
                Some(Op::AnyKey) => every |= bit << 1,
                Some(Op::Key(key)) => {
                    if let Some((position, _)) = compound.find(key) {
                        positions[at - states.base] = position as u32;
                        keyed |= bit;
                    }
                }
                _ => {}
            }
        }
        for (position, (key, value)) in compound.entries().enumerate() {
            let hits = States { base: 0, bits: keyed }.each().filter(|&(at, _)| positions[at] == position as u32);
            let mut bits = hits.fold(every, |bits, (_, bit)| bits | bit << 1);
            if value.kind().nests() || value.kind().array_element().is_some() {
                bits |= descending;
            }
            if bits != 0 {
                visit(Child { position, step: Step::Key(key), value, is_wrapped: false }, States { bits, ..states })?;
            }
        }
        Ok(())
    }

    fn elements<'a, N: Node<'a>, E>(
        &self,
        sequence: N,
        states: States,
        mut visit: impl FnMut(Child<'a, N>, States) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(kind) = sequence.element_kind() else { return Ok(()) };
        let elements = sequence.elements();
        let len = elements.len();
        let position_of = |index: i64| usize::try_from(if index < 0 { index + len as i64 } else { index }).ok();
        let (mut every, mut indexed) = (0, 0);
        let (mut first, mut end) = (len, 0);
        for (at, bit) in states.each() {
            match self.ops.get(at) {
                Some(Op::Descend) if kind.nests() || kind.array_element().is_some() => every |= bit,
                Some(Op::AnyIndex) => every |= bit << 1,
                Some(&Op::Index(index)) => {
                    if let Some(position) = position_of(index) {
                        (first, end, indexed) = (first.min(position), end.max(position + 1), indexed | bit);
                    }
                }
                _ => {}
            }
        }
        if every != 0 {
            (first, end) = (0, len);
        }
        for (position, element) in (first..end).zip(elements.skip(first)) {
            let is_wanted =
                |at: usize| matches!(self.ops[at], Op::Index(index) if position_of(index) == Some(position));
            let hits = States { bits: indexed, ..states }.each().filter(|&(at, _)| is_wanted(at));
            let bits = hits.fold(every, |bits, (_, bit)| bits | bit << 1);
            if bits != 0 {
                let (value, is_wrapped) = wrapped(element).map_or((element, false), |inner| (inner, true));
                visit(Child { position, step: Step::Index(position), value, is_wrapped }, States { bits, ..states })?;
            }
        }
        Ok(())
    }

    /// The keys that would have to be made in `compound` to give a result, outermost first. There
    /// can be several such chains after a `..`, but none starts with the key of a `..key`.
    pub(crate) fn missing_keys<'a>(&self, compound: impl Node<'a>, states: States) -> impl Iterator<Item = Vec<&str>> {
        states.each().filter_map(move |(at, _)| {
            let Some(Op::Key(key)) = self.ops.get(at) else { return None };
            let follows_descend = at > 0 && matches!(self.ops[at - 1], Op::Descend);
            if follows_descend || !self.conditions.is_empty() || compound.find(key).is_some() {
                return None;
            }
            self.ops[at..].iter().map(|op| if let Op::Key(key) = op { Some(&**key) } else { None }).collect()
        })
    }
}
