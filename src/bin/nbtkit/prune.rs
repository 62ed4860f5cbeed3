//! `nbtkit prune`

use std::path::PathBuf;

use nbtkit::Result;
use nbtkit::region::ChunkPos;
use nbtkit::world::Uninhabited;

use crate::Outcome;
use crate::console::Console;
use crate::flags::{usage_error, with_unit};
use crate::saving::{SaveFlags, count, print_chunk_change};

/// Delete whole chunks, which the game then generates anew
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("rule").required(true), after_help = "\
Examples:
  nbtkit prune --inhabited-below 30s world
  nbtkit prune --inhabited-below 30s --keep -10,-10:10,10 world --write --backup before
  nbtkit prune --damaged world --write --backup before

A dimension in which no chunk reaches the threshold is kept whole, unless --unvisited is given.
Force-loaded chunks, the spawn and unreadable chunks always stay, with the margin around them.")]
pub struct Args {
    /// Worlds, dimensions, region folders or regions
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Delete chunks in which players have spent less than this: ticks, or 30s, 5m, 2h
    #[arg(long, group = "rule", value_name = "TICKS", value_parser = ticks)]
    inhabited_below: Option<i64>,
    /// Delete chunks that cannot be read
    #[arg(long, group = "rule")]
    damaged: bool,
    /// Keep chunks within N chunks of one that reaches the threshold [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "damaged")]
    margin: Option<u32>,
    /// Keep the chunks between two corners, in chunk coordinates; repeatable
    #[arg(long, value_name = "X1,Z1:X2,Z2", allow_hyphen_values = true, value_parser = area, conflicts_with = "damaged")]
    keep: Vec<(ChunkPos, ChunkPos)>,
    /// Also prune a dimension in which no chunk reaches the threshold
    #[arg(long, conflicts_with = "damaged")]
    unvisited: bool,
    #[command(flatten)]
    save: SaveFlags,
    /// Allow --write without a backup
    #[arg(long, conflicts_with = "backup")]
    no_backup: bool,
}

fn ticks(text: &str) -> Result<i64, &'static str> {
    let factor = |unit: &str| {
        [("", 1), ("t", 1), ("s", 20), ("m", 1200), ("h", 72_000)]
            .iter()
            .find(|(name, _)| *name == unit)
            .map(|unit| unit.1)
    };
    with_unit(text, factor).ok_or("write a whole number of ticks, or a time such as 30s, 5m or 2h")
}

fn area(text: &str) -> Result<(ChunkPos, ChunkPos)> {
    let (a, b) =
        text.split_once(':').ok_or_else(|| usage_error("write two corners as X1,Z1:X2,Z2, such as -10,-10:10,10"))?;
    Ok((a.parse()?, b.parse()?))
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let save = self.save.options();
        self.save.insist_on_backup(self.no_backup, "pruning")?;
        let (walk, consume) = (console.walk(&self.inputs), |event| print_chunk_change(console, event));
        let summary = match self.inhabited_below.map(Uninhabited::below) {
            Some(usual) => {
                let rule = Uninhabited {
                    margin: self.margin.unwrap_or(usual.margin),
                    keep: self.keep,
                    force: self.unvisited,
                    ..usual
                };
                walk.prune_uninhabited(&rule, &save, consume)?
            }
            None => walk.prune_damaged(&save, consume)?,
        };
        let what = format!(
            "{} ({} bytes, {})",
            count(summary.documents, "chunk"),
            summary.bytes,
            indicatif::HumanBytes(summary.bytes)
        );
        self.save.summarise(console, summary, ["remove", "removed"], &what)
    }
}
