//! The differences between two files, regions or worlds.

use std::collections::BTreeMap;
use std::path::Path;

use crate::diff::{Difference, KeyOrder};
use crate::error::{Error, Result};
use crate::file::{DocumentRef, NbtReadOptions};
use crate::game::files::is_archive;
use crate::game::folders::before_26_1;
use crate::memory;
use crate::store::{Loader, RecordKey, Store, Wanted};
use crate::view::NbtRef;
use crate::world::engine::{self, Part, Stretch};
use crate::world::listing::Listed;
use crate::world::walk::not_a_region;
use crate::world::{Event, Location, Output, Walk};

/// One difference between two walks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Delta<'d, 'a, 'b> {
    /// The file, relative to both inputs, with the chunk or the root. `None` when the inputs are
    /// single documents.
    pub location: Option<&'d Location>,
    /// What differs there.
    pub kind: DeltaKind<'d, 'a, 'b>,
}

/// What a [`Delta`] says about its chunk, root or file.
#[derive(Debug)]
pub enum DeltaKind<'d, 'a, 'b> {
    /// Only the second walk has it.
    Added,
    /// Only the first walk has it.
    Removed,
    /// Both have it, and its paths follow. Not sent for single documents.
    Changed,
    /// The difference at one path.
    At(&'d str, Difference<NbtRef<'a>, NbtRef<'b>>),
}

type Sources<'w> = engine::Sources<'w, 2>;

type Describe<'c, T> = &'c (dyn Fn(&Delta<'_, '_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync);

struct Comparison<'c, T> {
    walks: [&'c Walk; 2],
    order: KeyOrder,
    describe: Describe<'c, T>,
}

pub(super) fn diff<T: Send>(
    walk: &Walk,
    other: &Walk,
    order: KeyOrder,
    describe: impl Fn(&Delta<'_, '_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<()> {
    let describe =
        |delta: &Delta<'_, '_, '_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || describe(delta, out));
    let whole = [walk, other].map(|walk| walk.wanting(Wanted::Everything));
    let comparison = Comparison { walks: whole.each_ref(), order, describe: &describe };
    let mut pairs: BTreeMap<&Path, Sources<'_>> = BTreeMap::new();
    let shapes = [shape(walk)?, shape(other)?];
    let mut listed = Vec::new();
    for (side, own) in comparison.walks.into_iter().enumerate() {
        listed.extend(own.listed.iter().filter_map(|listed| listed.and_then(|_| None)));
        for source in own.sources().filter(|source| source.folder.is_none() || own.is_selected(source)) {
            let name = source.folder.as_ref().map_or_else(|| pairs.keys().next().copied(), |_| None);
            pairs.entry(name.unwrap_or(source.relative())).or_default()[side] = Some(source);
        }
    }
    if walk.settings.selection.area.is_some() && shapes == ["a file"; 2] {
        return Err(not_a_region());
    }
    // One chunk can stand for a file.
    if shapes[0] != shapes[1] && (shapes.contains(&"a folder") || walk.settings.selection.chunk.is_none()) {
        return Err(Error::invalid(format_args!("cannot compare {} with {}", shapes[0], shapes[1])));
    }
    pair_across_layouts(&mut pairs);
    listed.extend(pairs.into_values().map(Listed::Source));
    let work = |sources, stretch: Result<&Stretch<2>>, loaders: &mut [Loader; 2], out: &mut Output<'_, '_, T>| {
        comparison.stretch(sources, stretch?, loaders, out)
    };
    engine::run_side_by_side(comparison.walks, listed.into_iter(), work, &mut consume, None)
}

fn shape(walk: &Walk) -> Result<&'static str> {
    match (&walk.inputs[..], &walk.listed[..]) {
        ([input], _) if !input.is_stream() && (input.path.is_dir() || is_archive(&input.path)) => Ok("a folder"),
        ([_], [Listed::Failed(error)]) => Err(error.clone()),
        ([_], [Listed::Source(source)]) => Ok(if walk.is_region(source) { "a region" } else { "a file" }),
        _ => Err(Error::invalid("each side of a comparison must be one file, region or folder")),
    }
}

/// Joins a file that only one side has to the one that the other side has where 26.1 moved it.
fn pair_across_layouts<'w>(pairs: &mut BTreeMap<&'w Path, Sources<'w>>) {
    let moved: Vec<_> = pairs.keys().filter_map(|&name| Some((name, before_26_1(name)?))).collect();
    for (name, old_name) in moved {
        if let (Some(&[a, None]), Some(&[None, b])) | (Some(&[None, b]), Some(&[a, None])) =
            (pairs.get(name), pairs.get(&*old_name))
        {
            pairs.remove(&*old_name);
            pairs.insert(name, [a, b]);
        }
    }
}

/// The second side's options, with the size limit that the first side's document leaves of the memory limit.
fn beside(first: DocumentRef<'_>, second: &NbtReadOptions) -> NbtReadOptions {
    let limits = second.limits();
    let taken = first.indexed.bytes.len() + size_of_val(first.indexed.slots);
    let left = limits.memory_unit().saturating_mul(2).saturating_sub(taken);
    NbtReadOptions { max_decompressed_size: limits.size.min(left) as i64, ..second.clone() }
}

/// The name that a pair goes by: where 26.1 has it, if the sides differ in that.
fn name_of_pair<'w>(sources: Sources<'w>) -> &'w Path {
    let mut names = sources.into_iter().flatten().map(|source| source.relative());
    let first = names.next().unwrap_or(Path::new(""));
    names.find(|second| before_26_1(second).is_some_and(|old| old == first)).unwrap_or(first)
}

impl<T> Comparison<'_, T> {
    fn stretch(
        &self,
        sources: Sources<'_>,
        stretch: &Stretch<2>,
        loaders: &mut [Loader; 2],
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        let Stretch { stores, batch, rank } = stretch;
        let parts =
            [0, 1].map(|side| Some(Part { source: sources[side]?, store: stores[side].as_ref()?, batch, rank: *rank }));
        Store::check_covered(&stores[..], &self.walks[0].settings.selection)?;
        let name = name_of_pair(sources).into();
        Store::each_pair(stores, batch, loaders, |keys, loaders| {
            let keys = match keys {
                Ok(keys) => keys,
                Err(damage) => return out.event(Event::Failed(damage)),
            };
            // A chunk that stands for a file goes by the file's name.
            let key = keys.iter().flatten().find(|&key| *key == RecordKey::Whole).or(keys.iter().flatten().next());
            let location = Location::of(&name, key.cloned().unwrap_or(RecordKey::Whole));
            let outcome = match [0, 1].map(|side| parts[side].zip(keys[side].as_ref())) {
                [Some(old), Some(new)] => self.records(&location, [old, new], loaders, out),
                sides => self.presence(&location, sides.map(|side| side.is_some()), out),
            };
            out.report(outcome, || location)
        })
    }

    fn records(
        &self,
        location: &Location,
        sides: [(Part<'_>, &RecordKey); 2],
        [left, right]: &mut [Loader; 2],
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        let [(old, old_key), (new, new_key)] = sides;
        let [in_old, in_new] =
            sides.map(|(part, key)| move |error| Location::of(&part.source.path, key.clone()).blame(error));
        let options = &self.walks[1].settings.options;
        right.reader.set_options(options.clone());
        let stored = old.store.stored(old_key, left).map_err(in_old)?;
        if stored.is_some() && stored == new.store.stored(new_key, right).map_err(in_new)? {
            return Ok(());
        }
        let changed = Delta { location: Some(location), kind: DeltaKind::Changed };
        if !old_key.is_document() {
            return (self.describe)(&changed, out);
        }
        let a = old.read(old_key, left, out).map_err(in_old)?;
        a.inspect(|a| right.reader.set_options(beside(a.document, options)));
        let are_named = old.source.folder.is_none() && location.key == RecordKey::Whole;
        match (a, new.read(new_key, right, out).map_err(in_new)?) {
            (Some(a), Some(b)) => self.documents(location, [a.document, b.document], are_named, out),
            (None, None) => Ok(()),
            _ => (self.describe)(&changed, out),
        }
    }

    fn presence(&self, location: &Location, present: [bool; 2], out: &mut Output<'_, '_, T>) -> Result<()> {
        let kind = match present {
            [false, true] => DeltaKind::Added,
            [true, false] => DeltaKind::Removed,
            _ => return Ok(()),
        };
        (self.describe)(&Delta { location: Some(location), kind }, out)
    }

    fn documents(
        &self,
        location: &Location,
        [a, b]: [DocumentRef<'_>; 2],
        are_named: bool,
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        a.validate().and_then(|()| b.validate())?;
        let count = a.roots().count().max(b.roots().count());
        let (mut olds, mut news) = (a.roots(), b.roots());
        for number in 0..count {
            let location = Location { root: (count > 1).then_some(number), ..location.clone() };
            let (old, new) = (olds.next(), news.next());
            let (Some((_, old)), Some((_, new))) = (old, new) else {
                self.presence(&location, [old.is_some(), new.is_some()], out)?;
                continue;
            };
            let location = (count > 1 || !are_named).then_some(&location);
            let mut needs_heading = location.is_some();
            crate::diff::diff(old, new, self.order, |path, difference| {
                if std::mem::take(&mut needs_heading) {
                    (self.describe)(&Delta { location, kind: DeltaKind::Changed }, out)?;
                }
                (self.describe)(&Delta { location, kind: DeltaKind::At(path, difference) }, out)
            })?;
        }
        Ok(())
    }
}
