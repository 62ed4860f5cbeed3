//! The block entity, entity or player that a tag belongs to.

use super::folders::{NUMBERED_DIMENSIONS, OVERWORLD, numbered_dimension};
use crate::node::Node;
use crate::path::Found;
use crate::step::Step;
use crate::view::NbtRef;

/// The keys under which one entity holds another that has a position of its own. Anywhere else, as
/// in an item or a spawner, stored coordinates are stale.
const RIDER_KEYS: [&str; 4] = ["Passengers", "Riding", "RootVehicle", "ender_pearls"];

/// A block entity, entity or player: its block, and the dimension that it names, as a player does.
type Holder = ([i64; 3], Option<String>);

/// Finds the holders of one document's results. It remembers the containers around the last
/// result, since looking through a large compound again for each would take quadratic time.
#[derive(Default)]
pub(crate) struct Holders {
    /// By depth: a container's offset, and what it is as a holder.
    seen: Vec<(usize, Option<Holder>)>,
}

impl Holders {
    pub fn nearest<'a>(&mut self, found: &Found<'_, 'a, NbtRef<'a>>) -> Option<Holder> {
        let route: Vec<_> = std::iter::successors(Some(found), |found| found.parent()).collect();
        let (mut nearest, mut nearest_depth) = (None::<Holder>, None);
        let mut may_hold = true;
        for (depth, here) in route.into_iter().rev().enumerate() {
            if let Some(Step::Key(key)) = here.step() {
                may_hold |= nearest_depth == Some(depth - 1) && RIDER_KEYS.iter().any(|&rider| key == rider);
            }
            let (tag, offset) = (here.value(), here.value().byte_range().start);
            if self.seen.get(depth).is_none_or(|(seen, _)| *seen != offset) {
                self.seen.truncate(depth);
                self.seen.push((offset, block_of(tag).map(|block| (block, named_dimension(tag)))));
            }
            if let (true, Some((block, dimension))) = (may_hold, &self.seen[depth].1) {
                nearest = Some((*block, dimension.clone().or(nearest.and_then(|(_, outer)| outer))));
                (nearest_depth, may_hold) = (Some(depth), false);
            }
        }
        nearest
    }
}

pub(super) fn block_of(tag: NbtRef<'_>) -> Option<[i64; 3]> {
    if let Some(pos) = tag.get("Pos").filter(|pos| pos.elements().len() == 3) {
        let mut numbers = pos.elements().map(|number| number.value().number().map(|number| number.floor() as i64));
        return Some([numbers.next()??, numbers.next()??, numbers.next()??]);
    }
    let [x, y, z] = ["x", "y", "z"].map(|axis| tag.get(axis)?.as_int().map(i64::from));
    // Scheduled ticks have coordinates too, but no id.
    Some([x?, y?, z?]).filter(|_| tag.get("id").is_some())
}

pub(super) fn named_dimension(tag: NbtRef<'_>) -> Option<String> {
    if let Some(bedrock) =
        tag.get("DimensionId").and_then(|id| NUMBERED_DIMENSIONS.get(usize::try_from(id.as_int()?).ok()?))
    {
        return Some((*bedrock).into());
    }
    let dimension = tag.get("ender_pearl_dimension").or_else(|| tag.get("Dimension"))?;
    dimension.value().integer().map(numbered_dimension).or_else(|| Some(dimension.to_str().ok()?.into_owned()))
}

/// Where a player is: the block, and the dimension.
pub(crate) fn place_of_player(player: NbtRef<'_>) -> Option<([i64; 3], String)> {
    Some((block_of(player)?, named_dimension(player).unwrap_or_else(|| OVERWORLD.into())))
}
