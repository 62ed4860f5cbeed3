//! Runs a path as a set of states that walks down the tree once.
//!
//! Each tag is visited at most once however many `..` the path has, which gives document order,
//! no repeats and linear time. Selecting and editing both drive this.

use super::{Condition, Fallback, Found, NbtPath, Op, Watch, pattern};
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
    /// Whether the tag is a fallback's stand-in for the root.
    is_stand_in: bool,
}

impl States {
    pub const START: Self = Self::at(0);

    const fn at(base: usize) -> Self {
        Self { base, bits: 1, is_stand_in: false }
    }

    /// The last op that is due.
    fn last(self) -> usize {
        self.base + (self.bits | 1).ilog2() as usize
    }

    #[inline]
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
    pub(crate) fn arrive<'a, N: Node<'a>>(&self, tag: N, states: States, watch: &impl Watch<N>) -> States {
        let States { mut base, mut bits, is_stand_in } = states;
        let mut done = 0;
        watch.reached(self, states.last());
        while bits & !done != 0 {
            let offset = (bits & !done).trailing_zeros();
            let (at, bit) = (base + offset as usize, 1 << offset);
            match self.ops.get(at) {
                Some(Op::Descend) => (base, bits, done) = (at, bits >> offset | 2, 1),
                Some(Op::Filter(pattern)) => {
                    let matches = pattern::matches(pattern, tag, self.fallback.filter(|_| is_stand_in), watch);
                    bits = bits & !bit | if matches { bit << 1 } else { 0 }
                }
                Some(Op::Fallback(fallback)) if is_stand_in || !self.falls_back(fallback, tag, at + 1, watch) => {
                    bits = bits & !bit | bit << 1
                }
                _ => done |= bit,
            }
        }
        let unused = bits.trailing_zeros() % 64;
        let states = States { base: base + unused as usize, bits: bits >> unused, is_stand_in };
        watch.reached(self, states.last());
        states
    }

    fn falls_back<'a, N: Node<'a>>(&self, fallback: &Fallback, root: N, next: usize, watch: &impl Watch<N>) -> bool {
        let misses = match self.ops.get(next) {
            Some(Op::Key(key)) => root.find(key).is_none(),
            Some(Op::Filter(pattern)) => !pattern::matches(pattern, root, None, &()),
            // `explain_miss` runs prefixes of the path. One that ends here stands for a next op that missed.
            next => next.is_none(),
        };
        let falls_back = misses && fallback.stand_in(root).is_some();
        if let (true, Some(Op::Key(key))) = (falls_back, self.ops.get(next)) {
            self.report_miss(root, key, next, watch);
        }
        falls_back
    }

    #[inline]
    fn name_in<'a, 'k>(&self, compound: impl Node<'a>, states: States, key: &'k str) -> &'k str {
        self.fallback.filter(|_| states.is_stand_in).map_or(key, |fallback| fallback.name_in(compound, key))
    }

    fn follows_descend(&self, at: usize) -> bool {
        at > 0 && matches!(self.ops[at - 1], Op::Descend)
    }

    /// The key op at `at` has found nothing in `tag`.
    #[inline]
    fn report_miss<'a, N: Node<'a>, W: Watch<N>>(&self, tag: N, key: &str, at: usize, watch: &W) {
        if W::IS_ON {
            watch.missed(tag, key, |value| self.leads_on(value, at + 1));
            if !self.follows_descend(at) {
                watch.stuck(self, at, tag, key);
            }
        }
    }

    /// Whether the ops from `at` on may give a result from `tag`.
    #[cold]
    fn leads_on<'a, N: Node<'a>>(&self, tag: N, at: usize) -> bool {
        // Between two `..`, each level would search all that is below it again.
        let descends = |ops: &[Op]| ops.iter().any(|op| matches!(op, Op::Descend));
        // Conditions hold paths, so without `dyn` the compiler would instantiate `reach` without end.
        let mut stop_at_result: &mut dyn FnMut(&Found<'_, 'a, N>) -> Result<(), ()> =
            &mut |found| if Condition::all_hold(&self.conditions, found.value(), &()) { Err(()) } else { Ok(()) };
        (descends(&self.ops[..at]) && descends(&self.ops[at..]))
            || self.reach(&Found::root(tag), States::at(at), &(), &mut stop_at_result).is_err()
    }

    #[inline]
    pub(super) fn is_at_end(&self, states: States) -> bool {
        let offset = self.ops.len() - states.base;
        offset < 64 && states.bits >> offset & 1 == 1
    }

    /// Whether `tag` is a result, given the states from [`arrive`](Self::arrive).
    #[inline]
    pub(crate) fn selects<'a, N: Node<'a>>(&self, tag: N, states: States, watch: &impl Watch<N>) -> bool {
        self.is_at_end(states) && Condition::all_hold(&self.conditions, tag, watch)
    }

    /// Visits, in order, the children of `tag` at or below which there may be results.
    #[inline]
    pub(crate) fn children<'a, N: Node<'a>, E>(
        &self,
        tag: N,
        states: States,
        watch: &impl Watch<N>,
        mut visit: impl FnMut(Child<'a, N>, States) -> Result<(), E>,
    ) -> Result<(), E> {
        let (only_key, is_stand_in) = match self.ops.get(states.base) {
            None => return Ok(()),
            _ if states.bits == 0 => return Ok(()),
            Some(Op::Key(key)) => (self.name_in(tag, states, key), false),
            Some(Op::Fallback(fallback)) => (fallback.under, true),
            Some(Op::Descend) if self.is_out_of_reach(tag, states, watch) => return Ok(()),
            _ if tag.kind() == TagKind::Compound => {
                return self.entries(tag, States { is_stand_in: false, ..states }, watch, visit);
            }
            _ => return self.elements(tag, states, visit),
        };
        let Some((position, key, value)) = tag.entry(only_key) else {
            self.report_miss(tag, only_key, states.base, watch);
            return Ok(());
        };
        let child = Child { position, step: Step::Key(key), value, is_wrapped: false };
        visit(child, States { is_stand_in, ..States::at(states.base + 1) })
    }

    /// Whether only a `..` is under way, and what follows it needs a key that is not below `tag`.
    fn is_out_of_reach<'a, N: Node<'a>>(&self, tag: N, states: States, watch: &impl Watch<N>) -> bool {
        let needed = match self.ops.get(states.base + 1) {
            Some(Op::Key(key)) => Some(&**key),
            Some(Op::Filter(NbtTag::Compound(pattern))) => pattern.keys().next(),
            _ => None,
        };
        states.bits < 0b100 && needed.is_some_and(|key| !tag.may_contain_key(key) && !watch.looks_below(tag, key))
    }

    fn entries<'a, N: Node<'a>, E>(
        &self,
        compound: N,
        states: States,
        watch: &impl Watch<N>,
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
                    } else {
                        self.report_miss(compound, key, at, watch);
                    }
                }
                _ => {}
            }
        }
        for (position, (key, value)) in compound.entries().enumerate() {
            let hits =
                States { bits: keyed, ..States::START }.each().filter(|&(at, _)| positions[at] == position as u32);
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
            let key = self.name_in(compound, states, key);
            if self.follows_descend(at) || !self.conditions.is_empty() || compound.find(key).is_some() {
                return None;
            }
            let rest = self.ops[at + 1..].iter().map(|op| if let Op::Key(key) = op { Some(&**key) } else { None });
            [Some(key)].into_iter().chain(rest).collect()
        })
    }
}
