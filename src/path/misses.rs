//! Gathers the misses that can make an answer look whole when it is not.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::explain::distance;
use super::{NbtPath, Op, Watch};
use crate::node::Node;
use crate::step::Step;
use crate::text::StrRef;
use crate::view::NbtRef;

/// A note names this many pairs of keys.
const MOST_TWINS: usize = 8;

/// How far a path got. Greater is further, or as far and nearer to a key that is there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Progress {
    /// The ops that found something, not counting those that always do.
    pub steps: usize,
    pub nearest: Option<Reverse<u8>>,
}

/// Two keys that differ only in case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Twins {
    is_added: bool,
    given: String,
    stored: String,
}

/// The misses in one document, or in many.
#[derive(Default)]
pub(crate) struct Misses {
    /// The last op that was due, which saves working out `progress` again.
    reached: Cell<usize>,
    progress: Cell<Progress>,
    twins: RefCell<BTreeMap<Twins, u64>>,
    /// The paths of the conditions that were tested, and whether each ever led to a value.
    conditions: RefCell<BTreeMap<String, bool>>,
}

fn is_twin(stored: &[u8], key: &str) -> bool {
    stored.len() == key.len() && stored.eq_ignore_ascii_case(key.as_bytes())
}

impl<'a> Watch<NbtRef<'a>> for Misses {
    #[inline]
    fn reached(&self, path: &NbtPath, at: usize) {
        if at > self.reached.get() {
            self.reached.set(at);
            self.progress.set(self.progress.get().max(Progress { steps: path.steps_before(at), nearest: None }));
        }
    }

    #[inline]
    fn missed(&self, compound: NbtRef<'a>, key: &str, would_do: impl Fn(NbtRef<'a>) -> bool) {
        let mut entries = compound.entries();
        if let Some((stored, value)) = entries.find(|(it, _)| it.held_bytes().is_some_and(|it| is_twin(it, key)))
            && would_do(value)
        {
            self.count(false, key, stored);
        }
    }

    fn stuck(&self, path: &NbtPath, at: usize, compound: NbtRef<'a>, key: &str) {
        // A fallback is one op further than the root, and no step.
        if at + 1 >= self.reached.get() {
            let nearest = compound.entries().filter_map(|(stored, _)| distance(stored, key)).min().map(Reverse);
            self.progress.set(self.progress.get().max(Progress { steps: path.steps_before(at), nearest }));
        }
    }

    fn tested(&self, path: &NbtPath, exists: bool) {
        let mut conditions = self.conditions.borrow_mut();
        match conditions.get_mut(&path.text) {
            Some(existed) => *existed |= exists,
            None => _ = conditions.insert(path.text.clone(), exists),
        }
    }

    fn looks_below(&self, tag: NbtRef<'a>, key: &str) -> bool {
        let indexed = tag.indexed;
        tag.kind().nests()
            && indexed.slots[tag.slot_index() + 1..tag.slot().next()]
                .iter()
                .any(|slot| slot.key_len() == key.len() && is_twin(&indexed.bytes[slot.key()], key))
    }
}

impl NbtPath {
    fn steps_before(&self, at: usize) -> usize {
        self.ops.iter().take(at).filter(|op| !matches!(op, Op::Fallback(_) | Op::Descend)).count()
    }

    /// Whether only a condition can have kept a run that got so far from a result.
    pub(crate) fn ends_at(&self, progress: Progress) -> bool {
        progress.steps == self.steps_before(self.ops.len())
    }
}

impl Misses {
    pub fn progress(&self) -> Progress {
        self.progress.get()
    }

    #[cold]
    fn count(&self, is_added: bool, given: &str, stored: StrRef<'_>) {
        let (given, stored) = (Step::Key(given.into()).to_string(), Step::Key(stored).to_string());
        self.add(Twins { is_added, given, stored }, 1);
    }

    fn add(&self, pair: Twins, times: u64) {
        let mut twins = self.twins.borrow_mut();
        *twins.entry(pair).or_default() += times;
        // The same pairs stay, in whichever order they come.
        if twins.len() > MOST_TWINS {
            twins.pop_last();
        }
    }

    /// An edit adds `keys` to `compound`.
    pub fn added<'k>(&self, compound: NbtRef<'_>, keys: impl Iterator<Item = &'k str>) {
        let keys: HashMap<_, _> = keys.map(|key| (key.to_ascii_lowercase(), key)).collect();
        for (stored, _) in compound.entries().take_while(|_| !keys.is_empty()) {
            if let Some(key) = keys.get(&stored.to_str_lossy().to_ascii_lowercase()) {
                self.count(true, key, stored);
            }
        }
    }

    /// Adds another document's misses, apart from its progress.
    pub fn absorb(&self, other: Self) {
        other.twins.into_inner().into_iter().for_each(|(pair, times)| self.add(pair, times));
        for (path, exists) in other.conditions.into_inner() {
            *self.conditions.borrow_mut().entry(path).or_default() |= exists;
        }
    }

    /// What there is to say, a clause each.
    pub fn remarks(&self) -> Vec<String> {
        let (conditions, twins) = (self.conditions.borrow(), self.twins.borrow());
        let absent = conditions.iter().filter(|(_, existed)| !**existed);
        let absent = absent.map(|(path, _)| format!("no result has the condition's path {path}"));
        let was_added = |pair: &Twins| !pair.is_added && twins.contains_key(&Twins { is_added: true, ..pair.clone() });
        let cases = twins.iter().filter(|(pair, _)| !was_added(pair)).map(|(pair, &times)| {
            let (Twins { given, stored, .. }, plural) = (pair, if times == 1 { "" } else { "s" });
            let what = if pair.is_added { "is added" } else { "was missing" };
            format!("the key {given} {what} {times} time{plural} beside {stored}, which differs only in case")
        });
        absent.chain(cases).collect()
    }
}
