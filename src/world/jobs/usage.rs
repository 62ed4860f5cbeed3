//! Where a world's bytes are.

use super::scan::scan;
use crate::error::Result;
use crate::usage::Largest;
use crate::world::{Event, Location, Output, Position, Visit, Walk};

/// A large chunk or root, or a large tag of the only one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Usage {
    /// Its size after decompression.
    pub bytes: usize,
    /// Where it is stored.
    pub location: Location,
    /// A chunk's north-west corner, at Y 64.
    pub position: Option<Position>,
    /// The tag's path, or the path that holds the largest share of a chunk or a root.
    pub path: String,
}

pub(super) fn largest(
    walk: &Walk,
    count: usize,
    mut consume: impl FnMut(Event<()>) -> Result<()> + Send,
) -> Result<Vec<Usage>> {
    let mut largest = Largest::new(count);
    let measure = |visit: &Visit<'_>, out: &mut Output<'_, '_, Usage>| {
        let location = visit.location();
        if walk.is_single_file() && location.root.is_none() {
            return visit.root().largest_paths(count).into_iter().try_for_each(|(bytes, path)| {
                out.send(Usage { bytes, location: location.clone(), position: None, path })
            });
        }
        let corner = visit.chunk().map(|chunk| chunk.corner());
        let position = corner.map(|block| Position { dimension: visit.dimension().to_owned(), block });
        let bytes = if location.root.is_some() { visit.root().size() } else { visit.document().size() };
        out.send(Usage { bytes, location, position, path: visit.root().heaviest_path() })
    };
    let outcome = scan(walk, measure, |event| {
        event.try_retag().map_or_else(|usage| Ok(_ = largest.offer(usage.bytes, || usage)), &mut consume)
    });
    walk.settings.stop.forgive(outcome)?;
    Ok(largest.into_sorted().map(|(_, usage)| usage).collect())
}
