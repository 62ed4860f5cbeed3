//! Set, merge, insert, remove and update by path.
//!
//! An edit has one meaning because only the planner gives it one. The plan is a [`Patch`], which is
//! then applied to an owned tree, spliced into a view's bytes, or described.

mod apply;
mod change;
mod elements;
mod planner;
mod splice;
mod text;
mod touched;

use std::fmt;
use std::sync::Arc;

pub use change::Change;
pub(crate) use splice::splice;
pub(crate) use text::rewrite_text;
pub(crate) use touched::Touched;

use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::AsNode;
use crate::path::NbtPath;
use crate::snbt::{Literal, Retyping};
use crate::tag::{Key, NbtCompound, NbtTag};

/// A change to every result of a path.
///
/// Results are found before anything changes. Where one lies inside another, a set or a removal of
/// the outer one wins, and merges and insertions reach both. An edit that fails changes nothing.
///
/// A value takes the types of its place, as [`Literal`] describes. Any other change of type, at any
/// depth, is an error unless the edit [allows it](Self::allow_retyping). A list that is mixed already
/// takes elements of any type, and loses its wrappers once they are all of one.
///
/// ```
/// use nbtkit::{Edit, Literal, nbt};
///
/// let mut player = nbt!({ "Health": 3.5f32, "Tags": ["a"] });
/// Edit::set("Health".parse()?, "20".parse::<Literal>()?).apply(&mut player)?;
/// Edit::append("Tags".parse()?, "b").apply(&mut player)?;
/// assert_eq!(player, nbt!({ "Health": 20f32, "Tags": ["a", "b"] }));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an edit does nothing until it is applied"]
pub struct Edit {
    path: NbtPath,
    action: Action,
    missing: Missing,
    retyping: Retyping,
}

#[derive(Clone)]
enum Action {
    Set(Literal),
    Merge(Literal),
    Insert(Literal, i64),
    Remove,
    Update(Arc<Update>),
}

type Update = dyn Fn(&mut NbtTag) -> Result<()> + Send + Sync;

/// What an [`Edit`] does where its path names a key that is not there.
///
/// It never makes list elements, the key of a `..key`, or anything for a narrowed path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// Nothing.
    Skip,
    /// A set adds the path's last key, in a document that is in hand. For a
    /// [`Walk`](crate::world::Walk) this is `Skip`.
    #[default]
    AddLastKey,
    /// A set, a merge or an insertion adds the key, with the compounds that lead to it.
    Create,
}

impl Edit {
    fn new(path: NbtPath, action: Action) -> Self {
        Self { path, action, missing: Missing::default(), retyping: Retyping::Refused }
    }

    /// Replaces each result.
    pub fn set(path: NbtPath, value: impl Into<Literal>) -> Self {
        Self::new(path, Action::Set(value.into()))
    }

    /// Merges a compound deeply into each result, as `/data merge` does.
    pub fn merge(path: NbtPath, compound: impl Into<Literal>) -> Self {
        Self::new(path, Action::Merge(compound.into()))
    }

    /// Inserts into each list or array, so that the value gets `index`. A negative index counts
    /// from the end, and -1 appends.
    pub fn insert(path: NbtPath, index: i64, value: impl Into<Literal>) -> Self {
        Self::new(path, Action::Insert(value.into(), index))
    }

    /// Appends to each list or array.
    pub fn append(path: NbtPath, value: impl Into<Literal>) -> Self {
        Self::insert(path, -1, value)
    }

    /// Removes each result. An emptied list keeps its element type.
    pub fn remove(path: NbtPath) -> Self {
        Self::new(path, Action::Remove)
    }

    /// Hands each result to `change` as an owned tag, and keeps what that makes of it. Only the results
    /// are converted, and one that comes back equal keeps its bytes. Where one lies inside another, the
    /// inner one comes first.
    ///
    /// ```
    /// use nbtkit::{Edit, NbtTag, nbt};
    ///
    /// let double = Edit::update("Items[].count".parse()?, |count| {
    ///     if let NbtTag::Int(count) = count {
    ///         *count *= 2;
    ///     }
    ///     Ok(())
    /// });
    /// let mut chest = nbt!({ "Items": [{ "count": 3 }, { "count": 20 }] });
    /// double.apply(&mut chest)?; // or `document.splice(&double)`, or `walk.edit(&double, …)`
    /// assert_eq!(chest, nbt!({ "Items": [{ "count": 6 }, { "count": 40 }] }));
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    pub fn update(path: NbtPath, change: impl Fn(&mut NbtTag) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::new(path, Action::Update(Arc::new(change)))
    }

    /// Sets what happens where a key is missing.
    pub fn on_missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// Lets a value change the type of what it replaces, where it cannot take that type or spells
    /// another, as `5b` and `[I;1]` do. An element of another type makes its list a mixed one.
    pub fn allow_retyping(self) -> Self {
        Self { retyping: Retyping::Allowed, ..self }
    }

    pub(crate) fn creates(&self) -> bool {
        self.missing == Missing::Create && !matches!(self.action, Action::Remove | Action::Update(_))
    }

    pub(crate) fn path(&self) -> &NbtPath {
        &self.path
    }

    pub(crate) fn with_path(&self, path: NbtPath) -> Self {
        Self { path, ..self.clone() }
    }

    /// Edits an owned tree, and returns the number of results, changed or not.
    pub fn apply(&self, root: &mut NbtTag) -> Result<usize> {
        let plan = self.plan((&*root).as_node())?;
        if let Some(patch) = plan.patch {
            apply::apply(patch, root);
        }
        Ok(plan.matches)
    }

    /// As [`apply`](Self::apply), for a root compound such as a [`NamedTag`](crate::NamedTag)'s.
    pub fn apply_to_compound(&self, root: &mut NbtCompound) -> Result<usize> {
        let mut tag = NbtTag::Compound(std::mem::take(root));
        let matches = self.apply(&mut tag);
        *root = tag.try_into()?;
        matches
    }

    /// Calls `visit` with each change that the edit would make, and returns the number of results.
    pub fn preview<'a, T: AsNode<'a>>(
        &self,
        root: T,
        mut visit: impl FnMut(&Change<'_, T::Node>) -> Result<()>,
    ) -> Result<usize> {
        let plan = self.plan(root.as_node())?;
        plan.describe(root.as_node(), &mut visit)?;
        Ok(plan.matches)
    }
}

pub(crate) struct Plan {
    pub matches: usize,
    /// `None` when nothing would change.
    pub patch: Option<Patch>,
}

/// What happens to one stored tag. Every check is done by the time that a patch exists.
pub(crate) enum Patch {
    Replace(NbtTag),
    Remove,
    Within(Within),
}

/// What happens inside a compound, a list or an array.
#[derive(Default)]
pub(crate) struct Within {
    /// By position, ascending.
    children: Vec<(usize, Patch)>,
    /// New entries, which go last.
    added: Vec<(Key, NbtTag)>,
    /// A new element, with the position of the one that it goes before.
    inserted: Option<(usize, Box<NbtTag>)>,
    /// A list's new element type.
    retyped: Option<TagKind>,
}

impl Within {
    fn into_patch(self) -> Option<Patch> {
        let is_empty = self.children.is_empty() && self.added.is_empty() && self.inserted.is_none();
        (!is_empty).then_some(Patch::Within(self))
    }
}

#[cold]
fn not_a_compound(found: TagKind) -> Error {
    Error::wrong_type("a Compound to merge", found)
}

impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(value) => f.debug_tuple("Set").field(value).finish(),
            Self::Merge(value) => f.debug_tuple("Merge").field(value).finish(),
            Self::Insert(value, index) => f.debug_tuple("Insert").field(value).field(index).finish(),
            Self::Remove => f.write_str("Remove"),
            Self::Update(_) => f.debug_tuple("Update").finish_non_exhaustive(),
        }
    }
}
