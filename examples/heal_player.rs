//! Gives a player full health, and saves the file in the form that it had.
//!
//! `cargo run --example heal_player world/playerdata/UUID.dat`

use nbtkit::{Document, Edit, Missing, NbtReadOptions, WorldLock};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: heal_player FILE")?;
    // Taken before reading, so that the game cannot save in between.
    let _lock = WorldLock::acquire(&file)?;
    let player = Document::open(&file, &NbtReadOptions::any())?;
    let heal = Edit::set("Health".parse()?, 20f32).on_missing(Missing::Skip);
    match player.view().splice(&heal)? {
        Some(bytes) => nbtkit::replace_file(&file, &bytes)?,
        None => println!("nothing to change"),
    }
    Ok(())
}
