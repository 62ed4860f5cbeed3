//! Paths in the grammar of the game's `/data` command, with `.`, `*` and `..` added.

mod condition;
mod found;
mod matcher;
mod parse;
mod pattern;

use std::convert::Infallible;
use std::fmt;

pub use condition::Condition;
pub use found::Found;
pub(crate) use matcher::{Child, States};

use crate::node::{AsNode, Node};
use crate::step::Step;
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
pub struct NbtPath {
    text: String,
    ops: Vec<Op>,
    conditions: Vec<Condition>,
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
    /// Goes to `Level` if there is one and the next op finds nothing here. Otherwise stays.
    MaybeLevel,
}

/// The compound under which chunks kept their data before 1.18.
pub(crate) const LEVEL: &str = "Level";

impl NbtPath {
    /// Keeps only the results for which `condition` holds.
    pub fn narrowed(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// The path for chunks of any version: where the root lacks the first key, it is looked for
    /// under `Level`, where chunks kept their data before 1.18.
    pub fn for_chunks(&self) -> Self {
        let mut path = self.clone();
        let filters = usize::from(matches!(self.ops.first(), Some(Op::Filter(_))));
        match self.ops.get(filters) {
            Some(Op::Key(_)) => path.ops.insert(filters, Op::MaybeLevel),
            None => path.conditions.iter_mut().for_each(|condition| condition.path = condition.path.for_chunks()),
            Some(_) => {}
        }
        if filters == 1 {
            path.ops.insert(0, Op::MaybeLevel);
        }
        path
    }

    /// Calls `visit` with each result, until it fails.
    pub fn try_for_each<'a, T: AsNode<'a>, E>(
        &self,
        root: T,
        mut visit: impl FnMut(&Found<'_, 'a, T::Node>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.select(&Found::root(root.as_node()), States::START, &mut visit)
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
    pub fn first<'a, T: AsNode<'a>>(&self, root: T) -> Option<T::Node> {
        if let ([Op::Key(key)], []) = (&self.ops[..], &self.conditions[..]) {
            return root.as_node().find(key).map(|(_, value)| value);
        }
        self.try_for_each(root, |found| Err(found.value())).err()
    }

    /// Every result.
    pub fn all<'a, T: AsNode<'a>>(&self, root: T) -> Vec<T::Node> {
        let mut all = Vec::new();
        self.for_each(root, |found| all.push(found.value()));
        all
    }

    fn select<'a, N: Node<'a>, E>(
        &self,
        here: &Found<'_, 'a, N>,
        states: States,
        visit: &mut impl FnMut(&Found<'_, 'a, N>) -> Result<(), E>,
    ) -> Result<(), E> {
        let states = self.arrive(here.value(), states);
        if self.selects(here.value(), states) {
            visit(here)?;
        }
        self.children(here.value(), states, |child, states| {
            self.select(&here.child(child.step, child.value), states, visit)
        })
    }

    /// For a path without results: how far it got, and what is there.
    pub fn explain_miss<'a>(&self, root: impl AsNode<'a>) -> String {
        const MOST_KEYS: usize = 60;
        let mut prefix = Self { text: String::new(), ops: self.ops.clone(), conditions: Vec::new() };
        let (place, tag) = loop {
            if let Err(reached) = prefix.try_for_each(root, |found| Err((found.path(), found.value()))) {
                break reached;
            }
            prefix.ops.pop();
        };
        if prefix.ops.len() == self.ops.len() {
            return "the path has results, but none meets the condition".into();
        }
        let place = if place == "." { "the root" } else { &place };
        let keys: Vec<_> = tag.entries().take(MOST_KEYS).map(|(key, _)| Step::Key(key).to_string()).collect();
        let more = if tag.entries().nth(MOST_KEYS).is_some() { ", …" } else { "" };
        let there = match tag.element_kind() {
            Some(_) => {
                format!("a tag of type {} with {} elements, which [] or [0] selects", tag.kind(), tag.elements().len())
            }
            None if !keys.is_empty() => format!("a compound with the keys {}{more}", keys.join(", ")),
            None if tag.kind().nests() => "an empty compound".into(),
            None => format!("a tag of type {}", tag.kind()),
        };
        let is_pattern = matches!(self.ops[prefix.ops.len()], Op::Filter(_));
        let hint = if is_pattern { "; a pattern's values must have the same types, such as 1b for a Byte" } else { "" };
        format!("the path got as far as {place}, {there}{hint}")
    }

    /// Bytes that every document with a result contains, if a pattern asks for a string.
    pub(crate) fn required_text(&self) -> Option<&str> {
        let patterns = self.ops.iter().filter_map(|op| if let Op::Filter(pattern) = op { Some(pattern) } else { None });
        let runs = patterns.map(|pattern| longest_run_with_one_spelling(pattern::longest_string(pattern)));
        runs.max_by_key(|run| run.len()).filter(|run| !run.is_empty())
    }

    /// Whether the path is one or more keys and nothing else.
    pub(crate) fn is_plain_keys(&self) -> bool {
        !self.ops.is_empty() && self.ops.iter().all(|op| matches!(op, Op::Key(_) | Op::MaybeLevel))
    }

    pub(crate) fn selects_only_root<'a>(&self, root: impl Node<'a>) -> bool {
        !self.descends() && self.selects(root, self.arrive(root, States::START))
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
