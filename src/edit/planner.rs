//! Works out an edit's patch. All of its rules and all of its errors are here.

use std::collections::BTreeMap;
use std::mem;

use hashbrown::{HashMap, HashSet};

use super::elements::{fit_array, fit_list};
use super::{Action, Edit, Missing, Patch, Plan, Update, Within, apply, not_a_compound};
use crate::diff::{Equality, equal};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::{Budget, Limits};
use crate::memory;
use crate::node::{AsNode, Lookup, Node, Value};
use crate::path::{Child, Found, States, Watch};
use crate::snbt::{Literal, Place, Retyping, Shape, takes_any, type_change};
use crate::tag::{CompoundBuilder, Key, NbtList, NbtTag};

/// A patch, and its share of a growing vector.
const PATCH_COST: usize = 2 * size_of::<(usize, Patch)>();

impl Edit {
    pub(crate) fn plan<'a>(&self, root: impl Node<'a>) -> Result<Plan> {
        self.plan_within(root, &mut Limits::default().budget(0))
    }

    pub(crate) fn plan_within<'a>(&self, root: impl Node<'a>, budget: &mut Budget) -> Result<Plan> {
        self.plan_watched(root, budget, &(), &|_| true)
    }

    /// Only what `admits` takes is a result, or gets a missing key.
    pub(crate) fn plan_watched<'a, N: Node<'a>>(
        &self,
        root: N,
        budget: &mut Budget,
        watch: &impl Watch<N>,
        admits: &impl Fn(&Found<'_, 'a, N>) -> bool,
    ) -> Result<Plan> {
        if let Action::Merge(literal) = &self.action
            && !matches!(literal.0, Shape::Compound(_))
        {
            return Err(not_a_compound(literal.to_tag()?.kind()));
        }
        budget.spend(PATCH_COST)?;
        let moved = self.moved_to_stand_in(root);
        let mut planner = Planner { edit: moved.as_ref().unwrap_or(self), matches: 0, budget };
        // A root compound has a rule of its own, below.
        let patch = planner.tag(&Found::root(root), States::START, root.kind() == TagKind::Compound, watch, admits)?;
        match &patch {
            Some(Patch::Remove) => Err(Error::invalid("the root cannot be removed")),
            Some(Patch::Replace(new)) if root.kind() == TagKind::Compound && new.kind() != TagKind::Compound => {
                Err(Error::wrong_type("a Compound as the root", new.kind()))
            }
            _ => Ok(Plan { matches: planner.matches, patch }),
        }
    }

    /// A merge into the root, with the keys that belong to the root's stand-in moved there.
    /// Otherwise they would be planted beside it, and hide the real ones.
    fn moved_to_stand_in<'a>(&self, root: impl Node<'a>) -> Option<Self> {
        let Action::Merge(Literal(Shape::Compound(given))) = &self.action else { return None };
        let fallback = self.path.fallback().filter(|_| self.path.selects_only_root(root))?;
        let stand_in = fallback.stand_in(root)?;
        let (mut under, mut entries) = (Vec::new(), Vec::new());
        for (key, value) in given {
            let name = fallback.name_in(stand_in, key.as_str());
            if root.find(key.as_str()).is_none() && (name != key.as_str() || stand_in.find(name).is_some()) {
                under.push((Key::new(name), value.clone()));
            } else {
                entries.push((key.clone(), value.clone()));
            }
        }
        entries.insert(0, (Key::new(fallback.under), Literal(Shape::Compound(under))));
        Some(Self { action: Action::Merge(Literal(Shape::Compound(entries))), ..self.clone() })
    }
}

struct Planner<'e> {
    edit: &'e Edit,
    matches: usize,
    budget: &'e mut Budget,
}

impl Planner<'_> {
    /// `is_open` says that the tag's container has no claim on its type.
    fn tag<'a, N: Node<'a>>(
        &mut self,
        found: &Found<'_, 'a, N>,
        states: States,
        is_open: bool,
        watch: &impl Watch<N>,
        admits: &impl Fn(&Found<'_, 'a, N>) -> bool,
    ) -> Result<Option<Patch>> {
        let (Edit { path, action, .. }, tag) = (self.edit, found.value());
        let states = path.arrive(tag, states, watch);
        let is_result = path.selects(tag, states, watch) && admits(found);
        self.matches += usize::from(is_result);
        match action {
            Action::Set(value) if is_result => return self.replacement(tag, value, is_open),
            Action::Remove if is_result => return Ok(Some(Patch::Remove)),
            _ => {}
        }
        let mut within = Within::default();
        let takes_any = matches!(action, Action::Set(_) | Action::Update(_)) && takes_any(tag);
        path.children(tag, states, watch, |child, states| {
            match self.tag(&found.child(child.step, child.value), states, takes_any, watch, admits) {
                Ok(None) => Ok(()),
                planned => self.record(&mut within, &child, planned),
            }
        })?;
        self.conclude(tag, states, is_result, is_open, &mut within, &|| admits(found))
    }

    /// Kept apart from the recursion, whose frames it would enlarge.
    #[inline(never)]
    fn conclude<'a>(
        &mut self,
        tag: impl Node<'a>,
        states: States,
        is_result: bool,
        is_open: bool,
        within: &mut Within,
        is_admitted: &impl Fn() -> bool,
    ) -> Result<Option<Patch>> {
        if tag.kind() == TagKind::Compound {
            self.add_missing(tag, states, within, is_admitted)?;
        }
        self.finish(tag, is_result, within)?;
        let inner = mem::take(within).into_patch();
        match &self.edit.action {
            Action::Update(change) if is_result => self.update(tag, inner, &**change, is_open),
            _ => Ok(inner),
        }
    }

    /// `inner` is what the results inside this one have become.
    fn update<'a>(
        &mut self,
        old: impl Node<'a>,
        inner: Option<Patch>,
        change: &Update,
        is_open: bool,
    ) -> Result<Option<Patch>> {
        let mut new = old.to_owned_tag()?;
        inner.into_iter().for_each(|patch| apply::apply(patch, &mut new));
        memory::with_share(None, || change(&mut new))?;
        if new.kind() != old.kind() && !is_open && self.edit.retyping == Retyping::Refused {
            return Err(type_change(old.kind(), new.kind()));
        }
        self.changed(old, new)
    }

    fn changed<'a>(&mut self, old: impl Node<'a>, new: NbtTag) -> Result<Option<Patch>> {
        if equal(old, new.as_node(), Equality::Exact) { Ok(None) } else { Ok(Some(Patch::Replace(self.charge(new)?))) }
    }

    #[inline(never)]
    fn record<N>(&mut self, within: &mut Within, child: &Child<'_, N>, planned: Result<Option<Patch>>) -> Result<()> {
        let Some(patch) = planned.map_err(|error| error.within(child.step))? else { return Ok(()) };
        self.budget.spend(if within.children.is_empty() { 2 * PATCH_COST } else { PATCH_COST })?;
        let patch = match patch {
            Patch::Within(_) if child.is_wrapped => {
                Patch::Within(Within { children: vec![(0, patch)], ..Within::default() })
            }
            other => other,
        };
        within.children.push((child.position, patch));
        Ok(())
    }

    /// Adds what the edit does to the container itself, after what it does to the children.
    fn finish<'a, N: Node<'a>>(&mut self, tag: N, is_result: bool, within: &mut Within) -> Result<()> {
        if tag.kind() == TagKind::Compound {
            remove_repeats(tag, within, self.budget)?;
        }
        match &self.edit.action {
            Action::Merge(Literal(Shape::Compound(entries))) if is_result => self.merge(tag, entries, within)?,
            Action::Insert(value, index) if is_result => self.insert(tag, value, *index, within)?,
            _ => {}
        }
        match tag.element_kind() {
            Some(kind) if tag.kind() == TagKind::List => fit_list(tag, kind, within, |kept| {
                self.budget.spend(PATCH_COST + CompoundBuilder::ENTRY_COST)?;
                self.charge(kept)
            }),
            Some(kind) => fit_array(tag, kind, within),
            None => Ok(()),
        }
    }

    fn charge(&mut self, tag: NbtTag) -> Result<NbtTag> {
        self.budget.spend(heap_size(&tag))?;
        Ok(tag)
    }

    #[inline(never)]
    fn replacement<'a>(&mut self, old: impl Node<'a>, value: &Literal, is_open: bool) -> Result<Option<Patch>> {
        let place = Place::of(vec![old], self.edit.retyping);
        let new = if is_open { place.opened() } else { place }.fit(value)?;
        self.changed(old, new)
    }

    fn add_missing<'a, N: Node<'a>>(
        &mut self,
        compound: N,
        states: States,
        within: &mut Within,
        is_admitted: impl Fn() -> bool,
    ) -> Result<()> {
        let Edit { path, action, missing, .. } = self.edit;
        let (value, most_keys) = match (action, missing) {
            (Action::Set(value), Missing::AddLastKey) => (value, 1),
            (Action::Set(value) | Action::Merge(value) | Action::Insert(value, _), Missing::Create) => {
                (value, usize::MAX)
            }
            _ => return Ok(()),
        };
        for keys in path.missing_keys(compound, states).filter(|keys| keys.len() <= most_keys && is_admitted()) {
            if within.added.iter().any(|(key, _)| key.as_str() == keys[0]) {
                continue;
            }
            let mut new = value.to_tag().map_err(|error| error.within_key(keys[0]))?;
            if let Action::Insert(_, index) = action {
                insertion_point(*index, 0)?;
                new = NbtList::from_uniform(TagKind::End, vec![new]).into();
            }
            let new =
                keys[1..].iter().rev().fold(new, |inner, key| NbtTag::Compound([(key, inner)].into_iter().collect()));
            self.budget.spend(4 * CompoundBuilder::ENTRY_COST)?;
            within.added.push((Key::new(keys[0]), self.charge(new)?));
            self.matches += 1;
        }
        Ok(())
    }

    /// Merges on top of what `within` already does, which comes from results further in.
    fn merge<'a, N: Node<'a>>(&mut self, target: N, entries: &[(Key, Literal)], within: &mut Within) -> Result<()> {
        if target.kind() != TagKind::Compound {
            return Err(Error::wrong_type("a Compound to merge into", target.kind()));
        }
        let stored = Lookup::new(target, entries.len());
        let mut children: BTreeMap<_, _> = mem::take(&mut within.children).into_iter().collect();
        let mut added: HashMap<_, _> =
            within.added.iter().enumerate().map(|(at, (key, _))| (key.clone(), at)).collect();
        for (key, value) in entries {
            self.budget.spend(PATCH_COST)?;
            let merged = match (stored.find(key.as_str()), added.get(key)) {
                (Some((position, old)), _) => self
                    .merge_value(old, value, children.remove(&position))
                    .map(|patch| children.extend(patch.map(|patch| (position, patch)))),
                (None, Some(&at)) => self.merge_owned(&mut within.added[at].1, value),
                (None, None) => value.to_tag().and_then(|new| self.charge(new)).map(|new| {
                    added.insert(key.clone(), within.added.len());
                    within.added.push((key.clone(), new));
                }),
            };
            merged.map_err(|error| error.within_key(key.as_text()))?;
        }
        within.children = children.into_iter().collect();
        Ok(())
    }

    fn merge_value<'a>(
        &mut self,
        old: impl Node<'a>,
        value: &Literal,
        earlier: Option<Patch>,
    ) -> Result<Option<Patch>> {
        match (&value.0, earlier) {
            (Shape::Compound(_), Some(Patch::Replace(mut new))) => {
                self.merge_owned(&mut new, value)?;
                Ok(Some(Patch::Replace(new)))
            }
            (Shape::Compound(entries), earlier) if old.kind() == TagKind::Compound => {
                let mut within = if let Some(Patch::Within(within)) = earlier { within } else { Within::default() };
                self.merge(old, entries, &mut within)?;
                Ok(within.into_patch())
            }
            _ => self.replacement(old, value, false),
        }
    }

    fn merge_owned(&mut self, tag: &mut NbtTag, value: &Literal) -> Result<()> {
        if let Some(patch) = self.merge_value((&*tag).as_node(), value, None)? {
            apply::apply(patch, tag);
        }
        Ok(())
    }

    fn insert<'a>(&mut self, sequence: impl Node<'a>, value: &Literal, index: i64, within: &mut Within) -> Result<()> {
        if sequence.element_kind().is_none() {
            return Err(Error::wrong_type("a list or an array to insert into", sequence.kind()));
        }
        let position = insertion_point(index, sequence.elements().len())?;
        let new = Place::among(&[sequence], self.edit.retyping).fit(value);
        within.inserted = Some((position, Box::new(self.charge(new.map_err(|error| error.within_index(position))?)?)));
        Ok(())
    }
}

fn insertion_point(index: i64, len: usize) -> Result<usize> {
    let position = usize::try_from(if index < 0 { index + len as i64 + 1 } else { index }).ok();
    let outside = || Error::invalid(format_args!("cannot insert at {index}: there are {len} elements"));
    position.filter(|&position| position <= len).ok_or_else(outside)
}

/// Removing a key removes every entry of it, or an earlier one would take its place.
fn remove_repeats<'a>(compound: impl Node<'a>, within: &mut Within, budget: &mut Budget) -> Result<()> {
    if !within.children.iter().any(|(_, patch)| matches!(patch, Patch::Remove)) {
        return Ok(());
    }
    let keys = || compound.entries().map(|(key, _)| key.to_str_lossy()).enumerate();
    let (mut unseen, mut removed) = (keys(), HashSet::new());
    for (position, _) in within.children.iter().filter(|(_, patch)| matches!(patch, Patch::Remove)) {
        removed.extend(unseen.find(|(at, _)| at == position).map(|(_, key)| key));
    }
    let mut patches = mem::take(&mut within.children).into_iter().peekable();
    for (position, key) in keys() {
        let patch = patches.next_if(|(at, _)| *at == position);
        if let Some(patch) = removed.contains(&key).then_some((position, Patch::Remove)).or(patch) {
            budget.spend(PATCH_COST)?;
            within.children.push(patch);
        }
    }
    Ok(())
}

fn heap_size(tag: &NbtTag) -> usize {
    if let Some((_, bytes)) = tag.as_node().as_stored() {
        return 3 * bytes.len();
    }
    Budget::BLOCK
        + match tag.value() {
            Value::Compound(compound) => {
                compound.values().map(|value| CompoundBuilder::ENTRY_COST + heap_size(value)).sum()
            }
            Value::List(list) => list.iter().map(|element| size_of::<NbtTag>() + heap_size(element)).sum(),
            Value::String(text) => text.held_bytes().map_or(0, <[u8]>::len),
            _ => 8 * tag.as_node().elements().len(),
        }
}
