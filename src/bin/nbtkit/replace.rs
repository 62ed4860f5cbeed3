//! `nbtkit replace`

use std::io::Write;
use std::path::PathBuf;

use nbtkit::blocks::{Replaced, Replacement};
use nbtkit::{Error, Result};

use crate::Outcome;
use crate::console::Console;
use crate::flags::parse;
use crate::saving::{SaveFlags, count};

/// Replace blocks in worlds, structures and schematics
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nbtkit replace 'oldmod:*' air world
  nbtkit replace 'oak_log[axis=y]' 'birch_log[axis=y]' house.schem -o birch.schem
  nbtkit replace plains meadow world --biomes --write --backup before

A block entity goes, with its items, when its block gets another name.")]
pub struct Args {
    /// A pattern, as for `blocks --only`
    // `--from` has the plain name.
    #[arg(value_name = "FROM")]
    pattern: String,
    /// A state; the properties that it leaves out take their defaults
    to: String,
    /// Worlds, regions, structures, schematics, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Replace biomes in place of blocks
    #[arg(long)]
    biomes: bool,
    #[command(flatten)]
    save: SaveFlags,
    /// Allow --write without a backup
    #[arg(long, conflicts_with = "backup")]
    no_backup: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let new = if self.biomes { Replacement::of_biomes } else { Replacement::new };
        let replacement = new(parse("pattern", &self.pattern)?, &self.to)
            .map_err(|error| Error::new(error.kind(), format_args!("bad TO: {error}")))?;
        self.save.insist_on_backup(self.no_backup, "replacing")?;
        self.save.check_stdout(console)?;
        let (summary, replaced) =
            console.walk(&self.inputs).replace_blocks(&replacement, &self.save.options(), |event| {
                console.item(event);
                Ok(())
            })?;
        let total: u64 = replaced.blocks.values().sum();
        if total > 0 && !self.save.is_to_stdout() {
            print_counts(console, &replaced, &replacement.target().to_string())?;
        }
        if total > 0 && !replaced.is_name_known {
            console.note(format_args!(
                "nothing here has {} yet; check its spelling, since the game drops a name that it does not know",
                replacement.target().name()
            ));
        }
        let of = if self.biomes { "the biome of " } else { "" };
        let what = format!("{of}{} of {}", count(total as usize, "block"), count(summary.documents, "document"));
        self.save.summarise(console, summary, ["replace", "replaced"], &what)
    }
}

fn print_counts(mut console: &Console, replaced: &Replaced, new: &str) -> Result<()> {
    let mut rows = Vec::from_iter(&replaced.blocks);
    rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (old, count) in rows {
        console.line(|line| line.plain("count", count)?.text("old", old)?.text("new", new).map(drop))?;
    }
    match (replaced.block_entities, replaced.with_items) {
        (all, full) if console.look.json => {
            console.line(|line| line.plain("block_entities", all)?.plain("with_items", full).map(drop))
        }
        (0, _) => Ok(()),
        (all, full) => Ok(writeln!(console, "block entities that go with them: {all}, of which {full} hold items")?),
    }
}
