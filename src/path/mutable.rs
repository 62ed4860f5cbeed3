//! A path's results in an owned tree, borrowed for changing.
//!
//! The matcher first notes the way to the results. Only the containers on that way are then borrowed
//! mutably, so the others keep the bytes that they were read from.

use super::{NbtPath, States};
use crate::error::{Error, Result};
use crate::tag::{TagMut, TagRef};

/// The results at and below one tag.
struct Route {
    is_result: bool,
    /// The children that lead to results, by position.
    children: Vec<(usize, Route)>,
}

impl Route {
    /// Inner results come first, since a change to a container may move what is in it.
    fn follow(self, mut tag: TagMut<'_>, visit: &mut impl FnMut(TagMut<'_>)) {
        for (position, route) in self.children {
            route.follow(tag.reborrow().into_child(position), visit);
        }
        if self.is_result {
            visit(tag);
        }
    }
}

impl NbtPath {
    /// The first result as a `T`, for changing. `T` is one of the types in [`TagMut`], and `root` is
    /// a mutable tag, compound or list.
    ///
    /// No result is `InvalidArgument`, and one of another type is `UnexpectedTagType`.
    ///
    /// ```
    /// use nbtkit::{NbtPath, nbt};
    ///
    /// let mut chest = nbt!({ "Items": [{ "id": "stone", "count": 3 }] });
    /// *NbtPath::parse("Items[0].count")?.get_mut::<i32>(&mut chest)? += 1;
    /// assert_eq!(chest["Items"][0]["count"], nbt!(4));
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    pub fn get_mut<'t, T>(&self, root: impl Into<TagMut<'t>>) -> Result<&'t mut T>
    where
        &'t mut T: TryFrom<TagMut<'t>, Error = Error>,
    {
        let found = self.first_mut(root).ok_or_else(|| Error::invalid(format_args!("nothing matches {self}")))?;
        found.try_into().map_err(|error: Error| error.within_spelled(self.to_string()))
    }

    /// The first result, for changing its value.
    #[must_use]
    pub fn first_mut<'t>(&self, root: impl Into<TagMut<'t>>) -> Option<TagMut<'t>> {
        let mut tag = root.into();
        let mut route = tag.lend(|root| self.route(root, States::START, &mut 1))?;
        while let Some((position, inner)) = route.children.pop() {
            (tag, route) = (tag.into_child(position), inner);
        }
        Some(tag)
    }

    /// Calls `visit` with each result, for changing its value, and returns their number.
    ///
    /// Results are found before anything changes. Where one lies inside another, the inner one comes
    /// first. To change types, or to add and remove results, use an [`Edit`](crate::Edit).
    ///
    /// ```
    /// use nbtkit::{NbtPath, TagMut, nbt};
    ///
    /// let mut chest = nbt!({ "Items": [{ "count": 3 }, { "count": 20 }] });
    /// NbtPath::parse("..count")?.for_each_mut(&mut chest, |count| {
    ///     if let TagMut::Int(count) = count {
    ///         *count *= 2;
    ///     }
    /// });
    /// assert_eq!(chest, nbt!({ "Items": [{ "count": 6 }, { "count": 40 }] }));
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    pub fn for_each_mut<'t>(&self, root: impl Into<TagMut<'t>>, mut visit: impl FnMut(TagMut<'_>)) -> usize {
        let (mut root, mut wanted) = (root.into(), usize::MAX);
        if let Some(route) = root.lend(|root| self.route(root, States::START, &mut wanted)) {
            route.follow(root, &mut visit);
        }
        usize::MAX - wanted
    }

    /// The way to the first `wanted` results, if there are any. Each one counts `wanted` down.
    fn route(&self, tag: TagRef<'_>, states: States, wanted: &mut usize) -> Option<Route> {
        let states = self.arrive(tag, states, &());
        let mut route = Route { is_result: self.selects(tag, states, &()), children: Vec::new() };
        *wanted -= usize::from(route.is_result);
        // The error only ends the search.
        let _ = self.children(tag, states, &(), |child, states| {
            if *wanted == 0 {
                return Err(());
            }
            if let Some(mut inner) = self.route(child.value, states, wanted) {
                if child.is_wrapped {
                    inner = Route { is_result: false, children: vec![(0, inner)] };
                }
                route.children.push((child.position, inner));
            }
            Ok(())
        });
        (route.is_result || !route.children.is_empty()).then_some(route)
    }
}
