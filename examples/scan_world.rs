//! Counts each kind of entity in a world, on all cores.
//!
//! `cargo run --release --example scan_world examples/sample-world`

use std::collections::BTreeMap;

use nbtkit::NbtPath;
use nbtkit::world::{Event, Walk};

fn main() -> nbtkit::Result<()> {
    let ids = NbtPath::parse("Entities[].id")?.for_chunks();
    let mut counts = BTreeMap::<String, u64>::new();
    Walk::new(std::env::args_os().skip(1)).scan(
        |chunk, out| ids.try_for_each(chunk.root(), |id| out.send(id.value().to_str()?.into_owned())),
        |event| {
            match event {
                Event::Item(id) => *counts.entry(id).or_default() += 1,
                Event::Failed(error) => eprintln!("{error}"),
                _ => {}
            }
            Ok(())
        },
    )?;
    counts.iter().for_each(|(id, count)| println!("{count}\t{}", nbtkit::Printable(id)));
    Ok(())
}
