//! `nbtkit diff`

use std::path::PathBuf;

use nbtkit::world::{Delta, DeltaKind, Event};
use nbtkit::{Difference, KeyOrder, Result};

use crate::Outcome;
use crate::console::{Console, until_pipe_closes};
use crate::line::{Line, Pieces};

/// Show the differences between two files, regions or worlds
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  nbtkit diff level.dat_old level.dat\n  nbtkit diff backup world")]
pub struct Args {
    /// The old side
    a: PathBuf,
    /// The new side
    b: PathBuf,
    /// Count the order of keys too
    #[arg(long)]
    order: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let (look, mut differs) = (console.look, false);
        until_pipe_closes(console.walk([self.a]).diff(
            &console.walk([self.b]),
            if self.order { KeyOrder::Compared } else { KeyOrder::Ignored },
            |delta, out| Pieces::send(out, |text| look.line(text, |line| describe(line, delta))),
            |event| {
                differs |= matches!(event, Event::Item(_));
                console.print(event)
            },
        ))?;
        Ok(Outcome::done_if(!differs))
    }
}

fn describe(line: &mut Line<'_>, delta: &Delta<'_, '_, '_>) -> Result<()> {
    if let Some(location) = delta.location {
        line.location(location)?;
    }
    let (change, sides) = match delta.kind {
        DeltaKind::Added => ("added", None),
        DeltaKind::Removed => ("removed", None),
        DeltaKind::Changed => ("changed", None),
        DeltaKind::At(_, Difference::Added(new)) => ("added", Some((None, Some(new)))),
        DeltaKind::At(_, Difference::Removed(old)) => ("removed", Some((Some(old), None))),
        DeltaKind::At(_, Difference::Changed(old, new)) => ("changed", Some((Some(old), Some(new)))),
        DeltaKind::At(_, Difference::Reordered) => ("reordered", None),
    };
    line.text("change", change)?;
    if let DeltaKind::At(path, _) = delta.kind {
        line.path(path)?;
    }
    sides.map_or(Ok(()), |(old, new)| line.side("old", old)?.side("new", new).map(drop))
}
