//! Prints the surface of one chunk, a letter for each column, and the world's ores.
//!
//! `cargo run --example top_down_map [WORLD]`

use nbtkit::blocks::{BlockFilter, Blocks};
use nbtkit::region::Region;
use nbtkit::world::{BlockQuery, Grouping, Walk};
use nbtkit::{Reader, Result};

fn main() -> Result<()> {
    let world = std::env::args().nth(1).unwrap_or_else(|| "examples/sample-world".into());

    let (region, mut reader) = (Region::open(format!("{world}/region/r.0.0.mca"))?, Reader::default());
    if let Some(chunk) = region.chunks().next() {
        let blocks = Blocks::of(reader.read_chunk(&region, chunk)?.root()?)?;
        let [xs, ys, zs] = blocks.bounds();
        for z in zs {
            for x in xs.clone() {
                let mut column = ys.clone().rev().filter_map(|y| blocks.get([x, y, z]).transpose());
                let top = column.find(|state| !state.as_ref().is_ok_and(|state| state.is_air())).transpose()?;
                print!("{:.1}", top.map_or(" ".into(), |state| state.name().replace("minecraft:", "")));
            }
            println!();
        }
    }

    let ores = BlockQuery { filter: BlockFilter::only(["*_ore".parse()?]), ..BlockQuery::default() };
    Walk::new([world]).count_blocks(&ores, Grouping::default(), |event| {
        event.item()?.inspect(|ore| println!("{}\t{}", ore.count, ore.name));
        Ok(())
    })
}
