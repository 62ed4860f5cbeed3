//! `nbtkit show`

use std::path::PathBuf;

use nbtkit::Result;
use nbtkit::snbt::{PrintOptions, Style};
use nbtkit::world::{Output, Visit};

use crate::Outcome;
use crate::console::Console;
use crate::line::{Pieces, SHORT_ARRAY};

/// Print documents as SNBT
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nbtkit show world/level.dat\n  nbtkit show world/region/r.0.0.mca --chunk 3,4 --depth 1"
)]
pub struct Args {
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// One line for each document, and nothing else
    #[arg(long)]
    compact: bool,
    /// Show N levels, and fold what lies deeper
    #[arg(long, value_name = "N", conflicts_with = "json")]
    depth: Option<usize>,
    /// `game` is compact, and a command block takes it back
    #[arg(long, value_parser = ["pretty", "compact", "game"], conflicts_with = "json")]
    style: Option<String>,
    /// Do not shorten long arrays on a terminal
    #[arg(long)]
    full: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let look = console.look;
        let style = match self.style.as_deref() {
            Some("game") => Style::Game,
            other if self.compact || look.json || other == Some("compact") => Style::Compact,
            _ => Style::Pretty,
        };
        let array_limit = (look.is_terminal && !self.full && style != Style::Game).then_some(SHORT_ARRAY);
        let options = PrintOptions { style, fold_depth: self.depth, array_limit };
        let walk = console.walk(&self.inputs);
        let show = |visit: &Visit<'_>, out: &mut Output<'_, '_, Vec<u8>>| {
            Pieces::send(out, |text| {
                let location = visit.location();
                if style == Style::Pretty && (!walk.is_single_file() || location.root.is_some()) {
                    writeln!(text, "# {location}")?;
                }
                look.tag(text, visit.root(), options)?;
                Ok(writeln!(text)?)
            })
        };
        let mut events = 0;
        walk.scan(show, |event| {
            events += 1;
            console.print(event)
        })?;
        let missing = console.flags.chunk.filter(|_| events == 0);
        missing.iter().for_each(|chunk| console.note(format_args!("there is no chunk {chunk} in the input")));
        let is_area_empty = console.flags.area.is_some() && events == 0;
        if is_area_empty {
            console.note("the input has no chunk in that area");
        }
        let lacks_key = !console.flags.key_patterns.is_empty() && events == 0;
        if lacks_key {
            console.note("the input has no NBT under that key; write it as after `db:`, without any #N");
        }
        Ok(Outcome::done_if(missing.is_none() && !is_area_empty && !lacks_key))
    }
}
