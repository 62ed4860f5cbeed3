//! `nbtkit check`

use std::path::PathBuf;

use nbtkit::Result;

use crate::Outcome;
use crate::console::{Console, until_pipe_closes};

/// Read everything, and list what is damaged
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nbtkit check world\n\nRepair chunks with `restore --damaged` or `prune --damaged`. Copy other files back from a backup."
)]
pub struct Args {
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let (walk, mut is_damaged) = (console.walk(&self.inputs), false);
        until_pipe_closes(walk.check(|event| {
            let Some(finding) = console.item(event) else { return Ok(()) };
            is_damaged |= finding.is_damage();
            console.line(|line| {
                line.location(&finding.location)?;
                if finding.is_damage() { line.warning("status", "damaged") } else { line.text("status", "note") }?;
                line.text("cause", &finding.cause).map(drop)
            })
        }))?;
        if !is_damaged {
            console.note_coverage("no damage", &walk);
        }
        Ok(Outcome::done_if(!is_damaged))
    }
}
