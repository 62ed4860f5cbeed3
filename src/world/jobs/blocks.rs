//! Blocks over a walk: visited, counted, or looked up.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use hashbrown::HashMap;
use memchr::memmem::{self, Finder};

use super::prune::is_in;
use crate::error::{Error, Result};
use crate::game::blocks::{BlockFilter, BlockState, Blocks, Layer, Slab, no_blocks};
use crate::game::chunk::SIGN_OF_PALETTE;
use crate::game::folders::{BESIDE_TERRAIN, OVERWORLD};
use crate::game::position::ChunkPos;
use crate::memory;
use crate::save::absolute;
use crate::store::{Loader, RecordKey, Wanted};
use crate::world::engine::{self, Part};
use crate::world::event::Consumer;
use crate::world::source::Source;
use crate::world::{Event, Location, Note, Output, Visit, Walk};

/// Which blocks a job takes. The default is all but air.
///
/// ```no_run
/// use nbtkit::blocks::BlockFilter;
/// use nbtkit::world::{BlockQuery, Grouping, Walk};
///
/// let ores = BlockQuery { filter: BlockFilter::only(["*_ore".parse()?]), ..BlockQuery::default() };
/// Walk::new(["world"]).count_blocks(&ores, Grouping::default(), |event| {
///     Ok(event.item()?.into_iter().for_each(|row| println!("{} {}", row.count, row.name)))
/// })?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BlockQuery {
    /// Blocks or biomes.
    pub layer: Layer,
    /// Which of them.
    pub filter: BlockFilter,
}

/// What [`Walk::count_blocks`] counts apart. The default is each name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grouping {
    /// Each state of a block apart.
    pub states: bool,
    /// Each place apart.
    pub by: Option<By>,
}

/// The places that are counted apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Each height.
    Y,
    /// Each chunk, and each schematic.
    Chunk,
}

/// One row of [`Walk::count_blocks`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockCount {
    /// How many blocks.
    pub count: u64,
    /// Their name, or their state.
    pub name: String,
    /// The height, for [`By::Y`].
    pub y: Option<i64>,
    /// The chunk, for [`By::Chunk`].
    pub location: Option<Location>,
}

/// The walk without the files that have no blocks. A world's saved structures are not in its terrain, so
/// they count only when they, or a folder of them, are named.
pub(super) fn of_blocks(walk: &Walk) -> Walk {
    // A schematic has coordinates of its own, but is in no dimension.
    let has_dimension = walk.settings.selection.dimension.is_some();
    walk.placing_results().wanting(Wanted::Blocks).keeping(|source| match &source.folder {
        _ if source.is_database => true,
        _ if has_dimension && !walk.is_region(source) => false,
        None => true,
        Some(_) if walk.is_region(source) => !BESIDE_TERRAIN.iter().any(|name| is_in(&source.path, name)),
        Some(input) => source.whereabouts().world.as_ref().is_none_or(|world| !world.starts_with(absolute(input))),
    })
}

/// As [`Visit::blocks`], in the walk's area. A file that was named must have some.
pub(super) fn blocks_of<'a>(walk: &Walk, visit: &Visit<'a>, layer: Layer) -> Result<Option<Blocks<'a>>> {
    match visit.blocks(layer)? {
        None if *visit.key() == RecordKey::Whole && visit.source.folder.is_none() => Err(no_blocks()),
        found => Ok(found.map(|blocks| walk.settings.selection.area.into_iter().fold(blocks, Blocks::within))),
    }
}

/// Calls `visit` with each document's blocks and its batch's `A`, which `finish` then gets. Returns the
/// note on numeric ids, if one is due.
fn each_with_blocks<A: Default, T: Send>(
    walk: &Walk,
    query: &BlockQuery,
    visit: impl Fn(&mut A, &Visit<'_>, &Blocks<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    finish: impl Fn(A, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    consume: Consumer<'_, T>,
) -> Result<Option<Note>> {
    let needles = query
        .filter
        .required_texts()
        .filter(|_| query.layer == Layer::Blocks)
        .map(|texts| Vec::from_iter(texts.into_iter().map(Finder::new)));
    let sieve = needles.map(|needles| {
        move |bytes: &[u8]| {
            needles.iter().any(|needle| needle.find(bytes).is_some()) || memmem::find(bytes, SIGN_OF_PALETTE).is_none()
        }
    });
    let (misses_numbers, numeric) =
        (query.layer == Layer::Biomes || query.filter.misses_numeric_ids(), AtomicU64::new(0));
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, T>| {
        if source.is_repeat {
            return Ok(());
        }
        let (part, mut gathered) = (part?, A::default());
        if source.is_database && query.layer == Layer::Biomes {
            let why = "Bedrock stores biomes as numbers, which cannot be read";
            return if part.rank.is_last { Err(Error::new(crate::ErrorKind::UnsupportedFeature, why)) } else { Ok(()) };
        }
        part.each_key(loader, out, |key, loader, out| {
            let loaded = part.store.load(key, sieve.as_ref().map(|sieve| sieve as _), loader)?;
            let Some(record) = part.noted(key, loaded, out)? else { return Ok(()) };
            part.each_root(key, record.document, out, |root, out| {
                let Some(blocks) = blocks_of(walk, root, query.layer)? else { return Ok(()) };
                if misses_numbers && blocks.has_numeric_ids() {
                    numeric.fetch_add(1, Relaxed);
                }
                visit(&mut gathered, root, &blocks, out)
            })
        })?;
        finish(gathered, out)
    };
    engine::run(&of_blocks(walk), work, consume, None)?;
    Ok(Some(numeric.into_inner()).filter(|&count| count > 0).map(Note::NumericIds))
}

fn tell<T>(numeric: Option<Note>, undecided: AtomicU64, consume: Consumer<'_, T>) -> Result<()> {
    let undecided = Some(undecided.into_inner()).filter(|&count| count > 0).map(Note::DefaultStates);
    numeric.into_iter().chain(undecided).map(Event::Note).try_for_each(consume)
}

pub(super) fn scan_blocks<T: Send>(
    walk: &Walk,
    query: &BlockQuery,
    visit: impl Fn(&Visit<'_>, &Blocks<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<()> {
    let undecided = AtomicU64::new(0);
    let visit = |(): &mut (), root: &Visit<'_>, blocks: &Blocks<'_>, out: &mut Output<'_, '_, T>| {
        undecided.fetch_add(blocks.undecided(&query.filter)?, Relaxed);
        memory::with_share(None, || visit(root, blocks, out))
    };
    let numeric = each_with_blocks(walk, query, visit, |(), _| Ok(()), &mut consume)?;
    tell(numeric, undecided, &mut consume)
}

/// The blocks of one name or state.
#[derive(Default)]
struct Count {
    total: u64,
    /// By their bottoms, if heights are wanted.
    slabs: HashMap<i64, Slab>,
}

impl Count {
    fn add_slab(&mut self, bottom: i64, slab: Slab) {
        self.total += slab.iter().sum::<u64>();
        self.slabs.entry(bottom).or_default().iter_mut().zip(slab).for_each(|(sum, count)| *sum += count);
    }
}

#[derive(Default)]
struct Counts(HashMap<String, Count>);

impl Counts {
    #[inline]
    fn of(&mut self, grouping: Grouping, state: BlockState<'_>) -> &mut Count {
        let name = if grouping.states { state.to_string().into() } else { state.name() };
        self.0.entry_ref(&*name).or_default()
    }

    fn absorb(&mut self, other: Self) {
        for (name, Count { total, slabs }) in other.0 {
            let own = self.0.entry(name).or_default();
            own.total += if slabs.is_empty() { total } else { 0 };
            slabs.into_iter().for_each(|(bottom, slab)| own.add_slab(bottom, slab));
        }
    }

    /// Commonest first, and from the top down.
    fn into_rows(self, location: Option<Location>) -> impl Iterator<Item = BlockCount> {
        let mut names = Vec::from_iter(self.0);
        names.sort_unstable_by(|(a_name, a), (b_name, b)| b.total.cmp(&a.total).then(a_name.cmp(b_name)));
        names.into_iter().flat_map(move |(name, Count { total, slabs })| {
            let heights = slabs.into_iter().flat_map(|(bottom, slab)| (bottom..).map(Some).zip(slab));
            let mut rows = Vec::from_iter(heights.filter(|&(_, count)| count > 0));
            rows.sort_unstable_by(|a, b| b.cmp(a));
            rows.extend(rows.is_empty().then_some((None, total)));
            let location = location.clone();
            rows.into_iter().map(move |(y, count)| BlockCount {
                count,
                name: name.clone(),
                y,
                location: location.clone(),
            })
        })
    }
}

pub(super) fn count_blocks(
    walk: &Walk,
    query: &BlockQuery,
    grouping: Grouping,
    mut consume: impl FnMut(Event<BlockCount>) -> Result<()> + Send,
) -> Result<()> {
    let (all, undecided) = (Mutex::new(Counts::default()), AtomicU64::new(0));
    let send_chunk = |(counts, chunk): &mut (Counts, Option<Location>), out: &mut Output<'_, '_, BlockCount>| {
        chunk
            .take()
            .map_or(Ok(()), |chunk| std::mem::take(counts).into_rows(Some(chunk)).try_for_each(|row| out.send(row)))
    };
    let count = |gathered: &mut (Counts, Option<Location>),
                 root: &Visit<'_>,
                 blocks: &Blocks<'_>,
                 out: &mut Output<'_, '_, BlockCount>| {
        // A chunk that turns out to be damaged counts for nothing.
        let (mut found, mut slabs) = (Vec::with_capacity(128), Vec::new());
        let left_out = match grouping.by {
            Some(By::Y) => blocks
                .count_in_slabs(&query.filter, |state, bottom, slab| slabs.push((state, bottom, slab)))
                .and_then(|()| blocks.undecided(&query.filter)),
            _ => blocks.count(&query.filter, |state, count| found.push((state, count))),
        };
        match left_out? {
            0 => {}
            count => _ = undecided.fetch_add(count, Relaxed),
        }
        // A Bedrock chunk comes as several records, one after the other.
        let chunk = (grouping.by == Some(By::Chunk)).then(|| root.location().of_whole_chunk());
        if chunk != gathered.1 {
            send_chunk(gathered, out)?;
            gathered.1 = chunk;
        }
        let counts = &mut gathered.0;
        found.into_iter().for_each(|(state, count)| counts.of(grouping, state).total += count);
        slabs.into_iter().for_each(|(state, bottom, slab)| counts.of(grouping, state).add_slab(bottom, slab));
        Ok(())
    };
    let finish = |mut gathered, out: &mut Output<'_, '_, BlockCount>| {
        send_chunk(&mut gathered, out)?;
        all.lock().into_iter().zip([gathered.0]).for_each(|(mut all, counts)| all.absorb(counts));
        Ok(())
    };
    let numeric = each_with_blocks(walk, query, count, finish, &mut consume)?;
    let mut rows = all.into_inner().into_iter().flat_map(|all| all.into_rows(None));
    rows.try_for_each(|row| walk.settings.stop.check().and_then(|()| consume(Event::Item(row))))?;
    tell(numeric, undecided, &mut consume)
}

pub(super) fn block_at(walk: &Walk, block: [i64; 3], layer: Layer) -> Result<Option<String>> {
    let mut narrowed = of_blocks(walk);
    if narrowed.sources().any(|source| source.is_database) {
        narrowed.settings.selection.dimension.get_or_insert_with(|| OVERWORLD.into());
    }
    if narrowed.sources().any(|source| source.is_database || narrowed.is_region(source)) {
        let has_overworld = walk.settings.selection.dimension.is_none()
            && narrowed.sources().any(|source| source.whereabouts().dimension == OVERWORLD);
        narrowed = narrowed.keeping(|source| !has_overworld || source.whereabouts().dimension == OVERWORLD);
        narrowed.settings.selection.chunk =
            Some(ChunkPos::of_block(block).ok_or_else(|| Error::invalid("no world reaches so far"))?);
    }
    let has_sub_chunks = AtomicBool::new(false);
    let look = |(): &mut (), root: &Visit<'_>, blocks: &Blocks<'_>, out: &mut Output<'_, '_, _>| {
        if layer == Layer::Biomes && blocks.has_numeric_ids() {
            return Err(Error::new(crate::ErrorKind::UnsupportedFeature, "biomes from before 1.18 cannot be read"));
        }
        has_sub_chunks.fetch_or(root.source.is_database, Relaxed);
        blocks.get(block)?.map_or(Ok(()), |state| out.send((root.location(), state.to_string())))
    };
    let mut found: Option<(Location, String)> = None;
    let mut take = |event: Event<(Location, String)>| match (event.item()?, &found) {
        (Some((other, _)), Some((first, _))) => {
            Err(Error::invalid(format_args!("both {first} and {other} have that place; name one world or file")))
        }
        (new, _) => {
            found = new.or(found.take());
            Ok(())
        }
    };
    each_with_blocks(&narrowed, &BlockQuery { layer, ..BlockQuery::default() }, look, |(), _| Ok(()), &mut take)?;
    // Bedrock leaves out the parts of a chunk that are all air.
    Ok(found.map(|(_, state)| state).or_else(|| has_sub_chunks.into_inner().then(|| BlockState::AIR.to_string())))
}
