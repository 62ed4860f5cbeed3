//! `nbtkit prune`

use std::io::Write;
use std::path::PathBuf;

use nbtkit::region::ChunkPos;
use nbtkit::world::{Area, ChunkChange, Contents, Destination, Event, Uninhabited, Walk};
use nbtkit::{Printable, Result};

use crate::Outcome;
use crate::console::Console;
use crate::flags::{usage_error, with_unit};
use crate::map::{Map, MapFlag};
use crate::saving::{SaveFlags, commonest_first, count, print_chunk_change};

/// Delete whole chunks, which the game then generates anew
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("rule"), after_help = "\
Examples:
  nbtkit prune --inhabited-below 30s world --map prune.png
  nbtkit prune --inhabited-below 30s --keep -10,-10:10,10 world --write --backup before
  nbtkit prune --outside -5000,-5000:4999,4999 --dimension overworld world
  nbtkit prune --dimension end --all world --write --backup before
  nbtkit prune --damaged world --write --backup before

--area alone deletes every chunk that lies wholly inside it.

With --inhabited-below, a dimension in which no chunk reaches the threshold is kept whole, unless
--unvisited is given. Force-loaded chunks, the spawn and unreadable chunks stay, with their margin.")]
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
    /// Delete every chunk of --dimension
    #[arg(long, group = "rule", conflicts_with = "outside")]
    all: bool,
    /// Delete the chunks that lie wholly outside this area, in block coordinates; repeatable
    #[arg(long, value_name = "X1,Z1:X2,Z2", allow_hyphen_values = true, conflicts_with = "damaged")]
    outside: Vec<Area>,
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
    map: MapFlag,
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
    fn check_rule(&self, console: &Console) -> Result<()> {
        let is_by_place = self.all || !self.outside.is_empty() || console.flags.area.is_some();
        let why = match self.inhabited_below {
            Some(_) => return Ok(()),
            None if !is_by_place && !self.damaged => {
                "say what to prune: --inhabited-below TICKS, --damaged, --area, --outside, or --dimension NAME --all"
            }
            None if self.all && console.flags.dimension.is_none() => "--all needs --dimension NAME",
            // Without the threshold that these belong to, far more would go than was meant.
            None if self.margin.is_some() || self.unvisited => "--margin and --unvisited need --inhabited-below",
            None => return Ok(()),
        };
        Err(usage_error(why))
    }

    /// A map of every chunk, since those outside an area stay too.
    fn map_of_all(&self, console: &Console) -> Result<Option<Map>> {
        self.map.start(|| {
            console
                .flags
                .dimension
                .iter()
                .fold(Walk::of(self.inputs.iter().flat_map(|path| crate::shell::inputs(path))), |walk, it| {
                    walk.in_dimension(it)
                })
        })
    }

    pub fn run(self, mut console: &Console) -> Result<Outcome> {
        let save = self.save.options();
        self.check_rule(console)?;
        if self.map.is_given() && save.destination != Destination::Preview {
            return Err(usage_error("--map draws a preview; look at it first, and then save without it"));
        }
        self.save.insist_on_backup(self.no_backup, "pruning")?;
        let (walk, mut map, mut lost) = (console.walk(&self.inputs), self.map_of_all(console)?, Contents::default());
        let consume = |event: Event<ChunkChange>| {
            if let Event::Item(change) = &event {
                lost.add(&change.contents);
                if let (Some(map), Some(chunk)) = (&mut map, change.location.chunk) {
                    map.add(&change.dimension, chunk, 1.0);
                }
            }
            print_chunk_change(console, event)
        };
        let kept = || self.keep.iter().map(|&(a, b)| Area::of_chunks(a, b));
        let keep: Vec<_> = self.outside.iter().copied().chain(kept()).collect();
        let summary = match self.inhabited_below.map(Uninhabited::below) {
            Some(usual) => {
                let rule = Uninhabited {
                    margin: self.margin.unwrap_or(usual.margin),
                    keep: keep.iter().map(|area| area.chunks().into()).collect(),
                    force: self.unvisited,
                    ..usual
                };
                walk.prune_uninhabited(&rule, &save, consume)?
            }
            None if self.damaged => walk.prune_damaged(&save, consume)?,
            None => walk.prune_all(&keep, &save, consume)?,
        };
        console.end_preview()?;
        map.map_or(Ok(()), |map| map.save_fates(console))?;
        for (kind, counts) in [("entities", &lost.entities), ("block entities", &lost.block_entities)] {
            if !counts.is_empty() && !console.look.json {
                writeln!(console, "{kind} that go with them: {}", Printable(&commonest_first(counts)))?;
            }
        }
        self.save.state_areas(console, "kept", keep)?;
        let what = format!(
            "{} ({} bytes, {})",
            count(summary.documents, "chunk"),
            summary.bytes,
            indicatif::HumanBytes(summary.bytes)
        );
        self.save.summarise(console, summary, ["remove", "removed"], &what)
    }
}
