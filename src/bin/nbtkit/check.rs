//! `nbtkit check`

use std::path::PathBuf;

use nbtkit::Result;

use crate::Outcome;
use crate::console::{Console, until_pipe_closes};
use crate::shell;

/// Read everything, and list what is damaged
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nbtkit check world\n\nRepair chunks and files with `restore --damaged`, or delete chunks with `prune --damaged`."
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
                line.text("cause", &finding.cause)?;
                let copy = finding.sound_copy.as_ref().filter(|_| console.look.json);
                copy.map_or(Ok(()), |copy| line.text("sound_copy", &copy.to_string_lossy()).map(drop))
            })?;
            if let Some(copy) = finding.sound_copy.as_deref().filter(|_| !console.look.json).map(shell::word) {
                let file = shell::word(&finding.location.file);
                console
                    .note(format_args!("{copy} is sound; to use it: nbtkit restore {copy} {file} --damaged --write"));
            }
            Ok(())
        }))?;
        if !is_damaged {
            console.note_coverage("no damage", &walk);
        }
        Ok(Outcome::done_if(!is_damaged))
    }
}
