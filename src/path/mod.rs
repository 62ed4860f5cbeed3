//! Paths in the grammar of the game's `/data` command, with `.`, `*` and `..` added.

mod condition;
mod explain;
mod fallback;
mod found;
mod matcher;
mod misses;
mod mutable;
mod parse;
mod pattern;
mod watch;

use std::convert::Infallible;
use std::fmt;

pub use condition::Condition;
pub(crate) use explain::QUOTES;
pub(crate) use fallback::Fallback;
pub use found::Found;
pub(crate) use matcher::{Child, States};
pub(crate) use misses::{Misses, Progress};
pub(crate) use watch::Watch;

use crate::node::{AsNode, Node};
use crate::tag::NbtTag;
use crate::text::longest_run_with_one_spelling;

/// A compiled path, to run many times on views and on owned tags. Selecting allocates nothing.
///
/// | Path | Selects |
/// |---|---|
/// | `Data.Player`, `"a key"` | a key |
/// | `Pos[0]`, `Pos[-1]`, `Items[]` | one element or all, of a list or an array |
/// | `Items[{Slot:0b}]` | the elements that match the pattern |
/// | `Item{count:1}` | that compound, if it matches |
/// | `.` | the root |
/// | `stats.*` | every value of a compound |
/// | `..id`, `..{id:"minecraft:chest"}` | that key, or a matching compound, at any depth |
///
/// Results come in document order, each once.
///
/// ```
/// use nbtkit::{NbtPath, nbt};
///
/// let chest = nbt!({ "Items": [{ "id": "stone", "count": 3 }, { "id": "dirt", "count": 70 }] });
/// let path = NbtPath::parse("Items[]")?.narrowed("count>64".parse()?);
/// path.for_each(&chest, |found| assert_eq!(found.path(), "Items[1]"));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct NbtPath {
    text: String,
    ops: Vec<Op>,
    conditions: Vec<Condition>,
    fallback: Option<&'static Fallback>,
}

#[derive(Clone)]
enum Op {
    Key(Box<str>),
    AnyKey,
    Index(i64),
    AnyIndex,
    /// Stays at the tag, if it matches this compound.
    Filter(NbtTag),
    /// Stays at the tag, and also goes to each of its descendants.
    Descend,
    /// Goes to the tag's stand-in if it has one and the next op finds nothing here. Otherwise stays.
    Fallback(&'static Fallback),
}

impl NbtPath {
    /// Keeps only the results for which `condition` holds.
    pub fn narrowed(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Calls `visit` with each result, until it fails.
    pub fn try_for_each<'a, T: AsNode<'a>, E>(
        &self,
        root: T,
        visit: impl FnMut(&Found<'_, 'a, T::Node>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.select(root.as_node(), &(), visit)
    }

    /// Calls `visit` with each result.
    pub fn for_each<'a, T: AsNode<'a>>(&self, root: T, mut visit: impl FnMut(&Found<'_, 'a, T::Node>)) {
        let Ok(()) = self.try_for_each(root, |found| {
            visit(found);
            Ok::<_, Infallible>(())
        });
    }

    /// The first result.
    #[inline]
    #[must_use]
    pub fn first<'a, T: AsNode<'a>>(&self, root: T) -> Option<T::Node> {
        if let ([Op::Key(key)], []) = (&self.ops[..], &self.conditions[..]) {
            return root.as_node().find(key).map(|(_, value)| value);
        }
        self.try_for_each(root, |found| Err(found.value())).err()
    }

    /// Every result.
    #[must_use]
    pub fn all<'a, T: AsNode<'a>>(&self, root: T) -> Vec<T::Node> {
        let mut all = Vec::new();
        self.for_each(root, |found| all.push(found.value()));
        all
    }

    /// As `try_for_each`, and tells `watch` of the misses.
    pub(crate) fn select<'a, N: Node<'a>, E>(
        &self,
        root: N,
        watch: &impl Watch<N>,
        mut visit: impl FnMut(&Found<'_, 'a, N>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.reach(&Found::root(root), States::START, watch, &mut |found| {
            if Condition::all_hold(&self.conditions, found.value(), watch) { visit(found) } else { Ok(()) }
        })
    }

    /// Visits the tags at the path's end, whatever its conditions say.
    fn reach<'a, N: Node<'a>, E>(
        &self,
        here: &Found<'_, 'a, N>,
        states: States,
        watch: &impl Watch<N>,
        visit: &mut impl FnMut(&Found<'_, 'a, N>) -> Result<(), E>,
    ) -> Result<(), E> {
        let states = self.arrive(here.value(), states, watch);
        if self.is_at_end(states) {
            visit(here)?;
        }
        self.children(here.value(), states, watch, |child, states| {
            self.reach(&here.child(child.step, child.value), states, watch, visit)
        })
    }

    /// Bytes that every document with a result contains, if a pattern asks for a string.
    pub(crate) fn required_text(&self) -> Option<&str> {
        let patterns = self.ops.iter().filter_map(|op| if let Op::Filter(pattern) = op { Some(pattern) } else { None });
        let runs = patterns.map(|pattern| longest_run_with_one_spelling(pattern::longest_string(pattern)));
        runs.max_by_key(|run| run.len()).filter(|run| !run.is_empty())
    }

    /// Whether the path is one or more keys and nothing else.
    pub(crate) fn is_plain_keys(&self) -> bool {
        !self.ops.is_empty() && self.ops.iter().all(|op| matches!(op, Op::Key(_) | Op::Fallback(_)))
    }

    pub(crate) fn selects_only_root<'a>(&self, root: impl Node<'a>) -> bool {
        !self.descends() && self.selects(root, self.arrive(root, States::START, &()), &())
    }

    /// Whether the path has `..`.
    pub(crate) fn descends(&self) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::Descend))
    }
}

/// The text that the path was parsed from.
impl fmt::Display for NbtPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for NbtPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NbtPath").field(&self.text).finish()
    }
}
