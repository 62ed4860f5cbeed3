//! `nbtkit restore`

use std::path::PathBuf;

use nbtkit::Result;
use nbtkit::world::Undo;

use crate::Outcome;
use crate::console::Console;
use crate::flags::usage_error;
use crate::saving::{SaveFlags, count, print_chunk_change};

/// Copy chunks or files back from a backup
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nbtkit restore before world --all --write
  nbtkit restore backup world --damaged --write
  nbtkit restore backup world --chunk -3,12 --dimension nether --write
  nbtkit restore backup world --area -40,100:25,180 --dimension overworld

With --chunk or --area, a chunk's terrain, entities and poi are restored together.")]
pub struct Args {
    /// The copy to take chunks from
    #[arg(value_name = "BACKUP")]
    copy: PathBuf,
    /// The world to put them in
    world: PathBuf,
    /// Restore every chunk and file that `check` finds damaged
    #[arg(long)]
    damaged: bool,
    /// Undo the runs that were given --backup BACKUP: put back what they saved, delete what they created
    #[arg(long, conflicts_with = "damaged")]
    all: bool,
    #[command(flatten)]
    save: SaveFlags,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        if self.all {
            return self.undo(console);
        }
        let (walk, save, consume) =
            (console.walk([&self.world]), self.save.options(), |event| print_chunk_change(console, event));
        let summary = match (console.flags.chunk, console.flags.area) {
            _ if self.damaged => walk.restore_damaged(&self.copy, &save, consume)?,
            (_, Some(area)) => walk.restore_area(&self.copy, area, &save, consume)?,
            (Some(chunk), _) => walk.restore_chunk(
                &self.copy,
                console.flags.dimension.as_deref().unwrap_or("overworld"),
                chunk,
                &save,
                consume,
            )?,
            _ => return Err(usage_error("say what to restore: --chunk X,Z, --area X1,Z1:X2,Z2, --damaged or --all")),
        };
        let chunks = if summary.documents == 0 { String::new() } else { count(summary.documents, "chunk") };
        self.save.summarise(console, summary, ["restore", "restored"], &chunks)
    }

    fn undo(&self, console: &Console) -> Result<Outcome> {
        let flags = &console.flags;
        if flags.chunk.is_some() || flags.area.is_some() || flags.dimension.is_some() {
            return Err(usage_error("--all restores whole files; to narrow it, name a folder or a file in the world"));
        }
        let consume = |event| print_chunk_change(console, event);
        let summary = Undo::open(&self.copy)?.restore(&self.world, &self.save.options(), consume)?;
        self.save.summarise(console, summary, ["restore", "restored"], "")
    }
}
