//! `nbtkit blocks`

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nbtkit::Result;
use nbtkit::blocks::{BlockFilter, Layer};
use nbtkit::world::{BlockCount, BlockQuery, By, Grouping, Position, Walk};

use crate::Outcome;
use crate::console::{Console, until_pipe_closes};
use crate::flags::parse;
use crate::line::Pieces;
use crate::map::{Map, MapFlag};

/// Count or locate the blocks of worlds, structures and schematics
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nbtkit blocks house.litematic
  nbtkit blocks world --only '*diamond_ore' --by y
  nbtkit blocks world --only spawner --list
  nbtkit blocks world --at -12,64,307

In a PATTERN, `minecraft:` may be left out, * matches any text, and [axis=y] narrows by property.
Air counts only when it is named. Before 1.13, blocks are numbers such as 35 or 35:14.")]
pub struct Args {
    /// Worlds, regions, structures, schematics, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Take only these blocks; repeatable
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    /// Count each state of a block apart
    #[arg(long)]
    states: bool,
    /// Take biomes in place of blocks
    #[arg(long)]
    biomes: bool,
    /// Count each height or each chunk apart
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = by())]
    by: Option<By>,
    /// Print each block with its position
    #[arg(long, conflicts_with = "by")]
    list: bool,
    /// Print the state at one place
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = place, conflicts_with_all = ["only", "by", "list", "chunk", "map"])]
    at: Option<[i64; 3]>,
    #[command(flatten)]
    map: MapFlag,
}

fn by() -> impl TypedValueParser<Value = By> {
    PossibleValuesParser::new(["y", "chunk"]).map(|name| if name.eq_ignore_ascii_case("y") { By::Y } else { By::Chunk })
}

/// F3 shows fractions, with spaces or slashes between them.
fn place(text: &str) -> Result<[i64; 3], &'static str> {
    let numbers = text.split([',', ' ', '/']).filter(|number| !number.is_empty());
    let numbers: Option<Vec<_>> =
        numbers.map(|number| Some(number.parse::<f64>().ok().filter(|it| it.is_finite())?.floor() as i64)).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("write three numbers as X,Y,Z, such as -12,64,307")
}

const LONGEST_BAR: u64 = 40;

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let patterns: Vec<_> = self.only.iter().map(|text| parse("pattern", text)).collect::<Result<_>>()?;
        let query = BlockQuery {
            layer: if self.biomes { Layer::Biomes } else { Layer::Blocks },
            filter: BlockFilter::only(patterns),
        };
        let (walk, mut is_found) = (console.walk(&self.inputs), false);
        self.map.start(|| &walk)?.map_or(Ok(()), |map| draw(console, &walk, &query, map))?;
        until_pipe_closes(match self.at {
            Some(place) => walk.block_at(place, query.layer)?.map_or(Ok(()), |state| {
                is_found = true;
                console.line(|line| line.text("state", &state).map(drop))
            }),
            None if self.list => list(console, &walk, &query, &mut is_found),
            None => self.count(console, &walk, &query, &mut is_found),
        })?;
        if !is_found && !console.has_failed() {
            console.note(if self.at.is_some() {
                "nothing is stored at that place"
            } else if self.biomes {
                "no biome matches"
            } else {
                "no block matches"
            });
        }
        Ok(Outcome::done_if(is_found))
    }

    fn count(&self, console: &Console, walk: &Walk, query: &BlockQuery, is_found: &mut bool) -> Result<()> {
        let print = |row: &BlockCount, most: u64| {
            console.line(|line| {
                line.plain("count", row.count)?.text(if self.states { "state" } else { "name" }, &row.name)?;
                row.location.iter().try_for_each(|location| line.location(location).map(drop))?;
                row.y.iter().try_for_each(|y| line.plain("y", y).map(drop))?;
                if row.y.is_some() && console.look.is_terminal && !console.look.json {
                    line.plain("", "█".repeat((row.count * LONGEST_BAR).div_ceil(most) as usize))?;
                }
                Ok(())
            })
        };
        // Every block of every chunk would be too many rows to hold and sort.
        let (is_streamed, mut rows) = (self.by == Some(By::Chunk) && self.only.is_empty(), Vec::new());
        walk.count_blocks(query, Grouping { states: self.states, by: self.by }, |event| {
            let Some(row) = console.item(event) else { return Ok(()) };
            *is_found = true;
            if is_streamed {
                return print(&row, 0);
            }
            rows.push(row);
            Ok(())
        })?;
        if self.by == Some(By::Chunk) {
            rows.sort_by_key(|row| std::cmp::Reverse(row.count));
        }
        rows.chunk_by(|a, b| a.name == b.name).try_for_each(|rows| {
            let most = rows.iter().map(|row| row.count).max().unwrap_or(1);
            rows.iter().try_for_each(|row| print(row, most))
        })
    }
}

/// A pass of its own, since what is printed need not be by chunk. The other pass reports what fails.
fn draw(console: &Console, walk: &Walk, query: &BlockQuery, mut map: Map) -> Result<()> {
    walk.scan_blocks(
        query,
        |visit, blocks, out| {
            let mut total = 0;
            blocks.count(&query.filter, |_, count| total += count)?;
            let chunk = visit.chunk().filter(|_| total > 0);
            chunk.map_or(Ok(()), |chunk| out.send((visit.dimension().to_owned(), chunk, total)))
        },
        |event| {
            if let Ok(Some((dimension, chunk, total))) = event.item() {
                map.add(&dimension, chunk, total as f64);
            }
            Ok(())
        },
    )?;
    map.save_totals(console, "blocks")
}

fn list(mut console: &Console, walk: &Walk, query: &BlockQuery, is_found: &mut bool) -> Result<()> {
    let look = console.look;
    walk.scan_blocks(
        query,
        |visit, blocks, out| {
            let (location, mut position) =
                (visit.location(), Position { dimension: visit.dimension().to_owned(), block: [0; 3] });
            Pieces::send(out, |text| {
                blocks.try_for_each(&query.filter, |block @ [x, y, z], state| {
                    position.block = block;
                    look.line(text, |line| {
                        line.location(&location)?.text("state", &state.to_string())?;
                        // A schematic's coordinates are in no dimension.
                        match location.chunk {
                            Some(_) => line.position(Some(&position)),
                            None if look.json => line.plain("pos", format_args!("[{x},{y},{z}]")),
                            None => line.plain("", format_args!("{x} {y} {z}")),
                        }
                        .map(drop)
                    })
                })
            })
        },
        |event| {
            let Some::<Vec<u8>>(text) = console.item(event) else { return Ok(()) };
            *is_found = true;
            Ok(console.write_all(&text)?)
        },
    )
}
