//! `nbtkit edit`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use nbtkit::world::{Draft, Event, Summary};
use nbtkit::{Error, ErrorKind, Result, WorldLock};

use crate::Outcome;
use crate::console::Console;
use crate::saving::{SaveFlags, count};
use crate::shell;

/// Open a file or a chunk as SNBT in $VISUAL or $EDITOR, and save it when that closes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nbtkit edit world/level.dat
  nbtkit edit world/region/r.0.0.mca --chunk 3,4 --backup before

A number without a suffix keeps its old type. If the text cannot be saved, it is kept for --resume.")]
pub struct Args {
    /// A file, or a region with --chunk
    input: PathBuf,
    /// Go on with the text that an earlier edit could not save
    #[arg(long, value_name = "TEXT_FILE")]
    resume: Option<PathBuf>,
    /// First copy the file into DIR
    #[arg(long, value_name = "DIR")]
    backup: Option<PathBuf>,
    /// Write to a world of a game before 1.16 though it was played in the last six minutes
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let (walk, save) = (console.walk([&self.input]), SaveFlags::in_place(self.backup, self.force));
        let draft = walk.draft()?;
        // A world in use is better refused before the typing than after it.
        drop(if self.force { WorldLock::acquire_forced(&self.input) } else { WorldLock::acquire(&self.input) }?);
        let file = self.resume.clone().map_or_else(|| scratch_file(&self.input, draft.text()), Ok)?;
        if self.resume.is_some() {
            read_text(&file)?;
        }
        let outcome = shell::open_editor(&file).and_then(|()| save_text(&draft, &file, &save, console));
        let is_untouched = fs::read(&file).is_ok_and(|text| text == draft.text().as_bytes());
        if self.resume.is_none() && (outcome.is_ok() || is_untouched) {
            let _ = file.parent().map(fs::remove_dir_all);
        }
        match outcome {
            Ok(summary) if summary.files == 0 && !console.look.json => {
                console.note("no change, so nothing was written");
                Ok(Outcome::Done)
            }
            Ok(summary) => {
                save.summarise(console, summary, ["change", "changed"], &count(summary.documents, "document"))
            }
            Err(error) if is_untouched => Err(error),
            Err(error) => {
                console.fail(error);
                console.note(format_args!("your text is kept; to go on with it, add --resume {}", shell::word(&file)));
                Ok(Outcome::Negative)
            }
        }
    }
}

pub fn read_text(file: &Path) -> Result<String> {
    fs::read_to_string(file).map_err(|error| Error::new(ErrorKind::Io, format_args!("{}: {error}", file.display())))
}

fn save_text(draft: &Draft<'_>, file: &Path, save: &SaveFlags, console: &Console) -> Result<Summary> {
    let text = read_text(file)?;
    if text == draft.text() {
        return Ok(Summary::default());
    }
    draft.save(&text, &save.options(), |event| match event {
        Event::Failed(error) => Err(error),
        event => {
            console.item(event);
            Ok(())
        }
    })
}

/// In a new folder that only this user can enter.
fn scratch_file(input: &Path, text: &str) -> Result<PathBuf> {
    let mut name = input.file_name().map(OsString::from).unwrap_or_default();
    name.push(".snbt");
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    for attempt in 0u32.. {
        let folder = env::temp_dir().join(format!("nbtkit-{}-{attempt}", std::process::id()));
        match builder.create(&folder).and_then(|()| fs::write(folder.join(&name), text)) {
            Ok(()) => return Ok(folder.join(name)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(Error::new(ErrorKind::Io, format_args!("{}: {error}", folder.display()))),
        }
    }
    Err(io::Error::from(io::ErrorKind::AlreadyExists).into())
}
