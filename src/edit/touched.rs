//! A walk over the containers that a plan touches, for checks that the planner cannot make.

use super::{Patch, Plan, Within};
use crate::error::Result;
use crate::kind::TagKind;
use crate::node::{AsNode, Lookup, Node};
use crate::step::Step;
use crate::tag::TagRef;

/// A container as it is stored, the way to it, and what becomes of it.
pub(crate) struct Touched<'t, 'a, N> {
    pub old: N,
    pub parent: Option<(&'t Self, Step<'a>)>,
    fate: Fate<'t>,
}

#[derive(Clone, Copy)]
enum Fate<'p> {
    Patched(&'p Within),
    /// It, or something around it, is replaced or removed. This is what is in its place afterwards.
    Rewritten(Option<TagRef<'p>>),
}

impl<'p> From<&'p Patch> for Fate<'p> {
    fn from(patch: &'p Patch) -> Self {
        match patch {
            Patch::Within(within) => Self::Patched(within),
            Patch::Replace(new) => Self::Rewritten(Some(new.as_node())),
            Patch::Remove => Self::Rewritten(None),
        }
    }
}

type Visit<'v, 'a, N> = &'v mut dyn FnMut(&Touched<'_, 'a, N>) -> Result<()>;

impl Plan {
    /// Calls `visit` with each container that is changed inside, replaced or removed, outermost
    /// first. An error gets that container's path.
    pub fn touched<'a, N: Node<'a>>(&self, root: N, visit: Visit<'_, 'a, N>) -> Result<()> {
        self.patch.iter().try_for_each(|patch| Touched { old: root, parent: None, fate: patch.into() }.walk(visit))
    }
}

impl<'a, N: Node<'a>> Touched<'_, 'a, N> {
    /// The number of children before and afterwards, if that changes. It is `None` afterwards where
    /// the container is gone.
    pub fn resized(&self) -> Option<(usize, Option<usize>)> {
        let old = len(self.old);
        let new = match self.fate {
            Fate::Rewritten(new) => new.filter(|new| new.kind() == self.old.kind()).map(len),
            Fate::Patched(within) => {
                let removed = within.children.iter().filter(|(_, patch)| matches!(patch, Patch::Remove)).count();
                Some(old - removed + within.added.len() + usize::from(within.inserted.is_some()))
            }
        };
        (new != Some(old)).then_some((old, new))
    }

    /// Whether this compound's `key` is added, or is replaced or removed whole.
    pub fn rewrites(&self, key: &str) -> bool {
        let Fate::Patched(within) = self.fate else { return true };
        let Some((position, _)) = self.old.find(key) else { return self.added_keys().any(|added| added == key) };
        within.children.iter().any(|(at, patch)| *at == position && !matches!(patch, Patch::Within(_)))
    }

    /// The keys that are added to this compound.
    pub fn added_keys(&self) -> impl Iterator<Item = &str> {
        let added = if let Fate::Patched(within) = self.fate { &within.added[..] } else { &[] };
        added.iter().map(|(key, _)| key.as_str())
    }

    fn walk(&self, visit: Visit<'_, 'a, N>) -> Result<()> {
        visit(self)?;
        let mut descend = |step, old: N, fate: Fate<'_>| {
            let is_container = old.kind().nests() || old.kind().array_element().is_some();
            if !is_container {
                return Ok(());
            }
            Touched { old, parent: Some((self, step)), fate }.walk(visit).map_err(|error| error.within(step))
        };
        if self.old.element_kind().is_some_and(TagKind::is_number) {
            return Ok(());
        }
        let entries = self.old.entries().map(|(key, value)| (Step::Key(key), value));
        let elements = self.old.elements().enumerate().map(|(index, element)| (Step::Index(index), element));
        let mut children = entries.chain(elements);
        match self.fate {
            Fate::Patched(within) => {
                let mut passed = 0;
                within.children.iter().try_for_each(|(position, patch)| {
                    let child = children.nth(position - std::mem::replace(&mut passed, position + 1));
                    child.map_or(Ok(()), |(step, old)| descend(step, old, patch.into()))
                })
            }
            Fate::Rewritten(new) => {
                let new_entries = new.map(|new| Lookup::new(new, len(self.old)));
                children.try_for_each(|(step, old)| {
                    let new = match step {
                        Step::Key(key) => new_entries.as_ref().and_then(|new| Some(new.find(&key.to_str_lossy())?.1)),
                        Step::Index(index) => new.and_then(|new| new.elements().nth(index)),
                    };
                    descend(step, old, Fate::Rewritten(new))
                })
            }
        }
    }
}

fn len<'a>(container: impl Node<'a>) -> usize {
    container.entries().count() + container.elements().len()
}
