//! A patch told as single changes, for previews.

use super::{Patch, Plan, Within};
use crate::diff::{Difference, Equality, KeyOrder, diff, equal};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, unwrapped, wrapped};
use crate::step::Step;
use crate::tag::TagRef;

/// One value that an [`Edit`](super::Edit) replaces, adds or removes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Change<'c, N> {
    /// The concrete path, before the edit.
    pub path: &'c str,
    /// `None` for an addition.
    pub old: Option<N>,
    /// `None` for a removal.
    pub new: Option<TagRef<'c>>,
}

impl<'a, N: Node<'a> + AsNode<'a>> Change<'_, N> {
    /// The old and the new type at the first place, at any depth, where the type changes.
    pub fn retyped(&self) -> Option<(TagKind, TagKind)> {
        let mut kinds = None;
        // The error only ends the search.
        let _ = diff(self.old?, self.new?, KeyOrder::Ignored, |_, difference| match difference {
            Difference::Changed(old, new) if old.kind() != new.kind() => {
                kinds = Some((old.kind(), new.kind()));
                Err(Error::invalid(""))
            }
            _ => Ok(()),
        });
        kinds
    }
}

type Visit<'v, N> = &'v mut dyn FnMut(&Change<'_, N>) -> Result<()>;

impl Plan {
    pub fn describe<'a, N: Node<'a>>(&self, root: N, visit: Visit<'_, N>) -> Result<()> {
        self.patch.as_ref().map_or(Ok(()), |patch| Describer { path: String::new(), visit }.patch(root, patch, false))
    }
}

struct Describer<'v, N> {
    path: String,
    visit: Visit<'v, N>,
}

impl<'a, N: Node<'a>> Describer<'_, N> {
    fn change(&mut self, old: Option<N>, new: Option<TagRef<'_>>) -> Result<()> {
        (self.visit)(&Change { path: if self.path.is_empty() { "." } else { &self.path }, old, new })
    }

    fn at(&mut self, step: Step<'_>, describe: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let len = self.path.len();
        step.push_to(&mut self.path);
        describe(self)?;
        self.path.truncate(len);
        Ok(())
    }

    fn patch(&mut self, stored: N, patch: &Patch, is_element: bool) -> Result<()> {
        let inner = wrapped(stored).filter(|_| is_element);
        match (patch, inner) {
            (Patch::Remove, _) => self.change(inner.or(Some(stored)), None),
            // The element only gains or loses its wrapper.
            (Patch::Replace(new), _)
                if is_element && equal(unwrapped(stored), unwrapped(new.as_node()), Equality::Exact) =>
            {
                Ok(())
            }
            (Patch::Replace(new), _) => self.change(
                inner.or(Some(stored)),
                Some(if is_element { unwrapped(new.as_node()) } else { new.as_node() }),
            ),
            (Patch::Within(wrapper), Some(inner)) => {
                wrapper.children.iter().try_for_each(|(_, patch)| self.patch(inner, patch, false))
            }
            (Patch::Within(within), None) => self.within(stored, within),
        }
    }

    fn within(&mut self, container: N, within: &Within) -> Result<()> {
        let (mut entries, mut elements, mut passed) = (container.entries(), container.elements(), 0);
        for (position, patch) in &within.children {
            if let Some((key, value)) = entries.nth(position - passed) {
                self.at(Step::Key(key), |this| this.patch(value, patch, false))?;
            } else if let Some(element) = elements.nth(position - passed) {
                self.at(Step::Index(*position), |this| this.patch(element, patch, true))?;
            }
            passed = position + 1;
        }
        for (key, new) in &within.added {
            self.at(Step::Key(key.as_text()), |this| this.change(None, Some(new.as_node())))?;
        }
        within.inserted.iter().try_for_each(|(position, new)| {
            self.at(Step::Index(*position), |this| this.change(None, Some(unwrapped((&**new).as_node()))))
        })
    }
}
