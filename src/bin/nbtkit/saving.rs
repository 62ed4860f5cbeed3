//! The flags and the summary of the commands that change files.

use std::io::Write;
use std::path::{Path, PathBuf};

use nbtkit::Result;
use nbtkit::world::{ChunkChange, Destination, Event, SaveOptions, Summary};

use crate::Outcome;
use crate::console::Console;
use crate::flags::usage_error;

#[derive(clap::Args)]
pub struct SaveFlags {
    /// Save the changes; without this the command only previews them
    #[arg(long)]
    pub write: bool,
    /// For one input file: write the result, in the input's format, to FILE
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Let --output replace another file
    #[arg(long, requires = "output")]
    overwrite: bool,
    /// First copy each file that will change into DIR
    #[arg(long, value_name = "DIR")]
    pub backup: Option<PathBuf>,
    /// Write to a world of a game before 1.16 though it was played in the last six minutes
    #[arg(long)]
    pub force: bool,
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl SaveFlags {
    pub fn options(&self) -> SaveOptions {
        let destination = match &self.output {
            Some(_) if self.is_to_stdout() => Destination::Bytes,
            Some(file) if self.overwrite => Destination::Overwrite(file.clone()),
            Some(file) => Destination::File(file.clone()),
            None if self.write => Destination::InPlace,
            None => Destination::Preview,
        };
        SaveOptions { destination, backup: self.backup.clone(), force: self.force }
    }

    /// For a command whose changes cannot be taken back by another.
    pub fn insist_on_backup(&self, is_waived: bool, doing: &str) -> Result<()> {
        if self.options().destination == Destination::InPlace && self.backup.is_none() && !is_waived {
            return Err(usage_error(format_args!("{doing} cannot be undone; add --backup DIR, or --no-backup")));
        }
        Ok(())
    }

    pub fn check_stdout(&self, console: &Console) -> Result<()> {
        if self.is_to_stdout() && console.look.is_terminal {
            return Err(usage_error("this could print binary data on a terminal; give -o a file, or redirect it"));
        }
        Ok(())
    }

    pub fn is_to_stdout(&self) -> bool {
        self.output.as_deref() == Some(Path::new("-"))
    }

    /// Prints the last line. `what` changed, by the `verb` that is given as in "would change" and
    /// as in "changed".
    pub fn summarise(&self, mut console: &Console, summary: Summary, verb: [&str; 2], what: &str) -> Result<Outcome> {
        let is_preview = self.options().destination == Destination::Preview;
        let Summary { matches, documents, files, bytes, .. } = summary;
        if self.options().has_backup_inside_a_world() {
            console.note(
                "warning: the backup lies inside a world; move it out, or commands on that world will include it",
            );
        }
        let in_files = count(files, "file");
        match (matches, documents) {
            _ if self.is_to_stdout() => {}
            _ if console.look.json => console.line(|line| {
                line.plain("written", !is_preview)?.plain("matches", matches)?.plain("documents", documents)?;
                line.plain("files", files)?.plain("bytes", bytes).map(drop)
            })?,
            (_, 0) if console.has_failed() => console.note("nothing was changed"),
            (0, _) => console.note("nothing matches, so nothing changes"),
            (_, 0) => writeln!(console, "nothing to change: every match is as it should be already")?,
            _ if is_preview => writeln!(console, "would {} {what} in {in_files}; add --write to save", verb[0])?,
            _ => writeln!(console, "{} {what} in {in_files}", verb[1])?,
        }
        Ok(Outcome::done_if(matches > 0))
    }
}

/// The consumer of `prune` and `restore`.
pub fn print_chunk_change(console: &Console, event: Event<ChunkChange>) -> Result<()> {
    let Some(change) = console.item(event) else { return Ok(()) };
    console.line(|line| {
        line.location(&change.location)?
            .text("action", &change.action.to_string())?
            .text("reason", &change.reason)
            .map(drop)
    })
}
