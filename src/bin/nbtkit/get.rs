//! `nbtkit get`

use std::path::PathBuf;

use nbtkit::Result;
use nbtkit::world::Query;

use crate::Outcome;
use crate::console::Console;
use crate::results::ResultFlags;

/// Print the values at a path
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  nbtkit get Data.LevelName world/level.dat
  nbtkit get 'Entities[].id' world --tally
  nbtkit get 'Entities[]' world --count --by chunk --map entities.png
  nbtkit get '..{id:"minecraft:diamond"}.count' world --sum

Paths are those of the game's /data command, plus `.` for the root, `*` for every value of a
compound, and `..key` or `..{pattern}` for any depth."#)]
pub struct Args {
    /// Such as Data.Player.Pos[1], Items[{Slot:0b}].id or ..id
    path: String,
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultFlags,
    /// For a path of plain keys, inflate only as much of each chunk as it takes. This skips the
    /// checksum, so damage can go unseen
    #[arg(long)]
    peek: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let path = self.results.filter.narrow(&self.path)?;
        let query = if self.peek { Query::Peek(path) } else { Query::Path(path) };
        self.results.print(console, &console.walk(&self.inputs), &query, &[])
    }
}
