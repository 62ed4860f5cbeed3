//! `nbtkit set`, `merge`, `insert` and `remove`, which differ only in the edit that they build.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nbtkit::world::Event;
use nbtkit::{Edit, Error, Literal, Missing, NbtPath, Result};

use crate::Outcome;
use crate::advice::with_flags;
use crate::console::Console;
use crate::editor::read_text;
use crate::flags::{Where, parse, usage_error};
use crate::line::Pieces;
use crate::saving::{SaveFlags, count};

/// Replace the values at a path
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  nbtkit set Data.Player.Health 20 world/level.dat --write
  nbtkit set Data.LevelName --text 'My World' world/level.dat
  nbtkit set ..count 64 --where '.>64' world --write --backup before

VALUE takes the type of the value that it replaces, wherever its text allows. Any other change of
type needs --retype, and a key that is missing needs --create."#)]
pub struct Set {
    /// Where to set it, as for `get`
    path: String,
    #[command(flatten)]
    value: ValueArgs,
    #[command(flatten)]
    target: Target,
}

/// Merge a compound into the compounds at a path, as /data merge does
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nbtkit merge Data.Player '{Health:20,abilities:{mayfly:1}}' world/level.dat --write"
)]
pub struct Merge {
    /// What to merge into, as for `get`; . is the root
    path: String,
    /// SNBT, or @FILE or @- to read it
    compound: String,
    #[command(flatten)]
    flags: ValueFlags,
    #[command(flatten)]
    target: Target,
}

/// Add an element to the lists or arrays at a path
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nbtkit insert Data.Player.Tags --text admin --create world/level.dat --write")]
pub struct Insert {
    /// The list or the array, as for `get`
    path: String,
    #[command(flatten)]
    value: ValueArgs,
    /// The index that the element gets; negative ones count from the end [default: append]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    at: Option<i64>,
    #[command(flatten)]
    target: Target,
}

/// Remove the values at a path
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  nbtkit remove '..oldmod:data' world --write
  nbtkit remove 'Entities[{id:"minecraft:item"}]' world --write --backup before"#)]
pub struct Remove {
    /// What to remove, as for `get`
    path: String,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct ValueArgs {
    /// SNBT, such as 20, 1b, '"a string"' or '[0,64,0]'; @FILE reads it from a file, and @- from standard input
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// Take VALUE as a plain string
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    flags: ValueFlags,
}

/// What an edit with a value may do besides replacing like with like.
#[derive(clap::Args, Clone, Copy)]
struct ValueFlags {
    /// Add missing keys, with the compounds that lead to them
    #[arg(long)]
    create: bool,
    /// Allow a change of type; an element of another type makes its list a mixed one
    #[arg(long)]
    retype: bool,
}

impl ValueFlags {
    fn apply(self, edit: Edit) -> Edit {
        let edit = edit.on_missing(if self.create { Missing::Create } else { Missing::Skip });
        if self.retype { edit.allow_retyping() } else { edit }
    }
}

#[derive(clap::Args)]
struct Target {
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    filter: Where,
    #[command(flatten)]
    save: SaveFlags,
}

impl ValueArgs {
    fn literal(&self, target: &Target) -> Result<Literal> {
        if self.text {
            return Ok(self.value.as_str().into());
        }
        if self.value.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)) {
            return Err(usage_error(format_args!("unknown flag {}; if it is the value, add --text", self.value)));
        }
        target.literal("value", &self.value).map_err(|error| {
            Error::new(error.kind(), format_args!("{}; for a plain string, add --text", with_flags(&error)))
        })
    }
}

impl Set {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let value = self.value.literal(&self.target)?;
        self.target.run(console, &self.path, Some(self.value.flags), |path| Edit::set(path, value))
    }
}

impl Merge {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let compound: Literal = self.target.literal("compound", &self.compound)?;
        self.target.run(console, &self.path, Some(self.flags), |path| Edit::merge(path, compound))
    }
}

impl Insert {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let value = self.value.literal(&self.target)?;
        self.target
            .run(console, &self.path, Some(self.value.flags), |path| Edit::insert(path, self.at.unwrap_or(-1), value))
    }
}

impl Remove {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        self.target.run(console, &self.path, None, Edit::remove)
    }
}

impl Target {
    /// An argument's own SNBT, or that of the file that it names after `@`.
    fn literal(&self, what: &str, argument: &str) -> Result<Literal> {
        let text = match argument.strip_prefix('@') {
            None => return parse(what, argument),
            Some("-") if self.inputs.iter().any(|input| input == Path::new("-")) => {
                return Err(usage_error("standard input can be read only once, so it is the value or an input"));
            }
            Some("-") => std::io::read_to_string(std::io::stdin())?,
            Some(file) => read_text(file.as_ref())?,
        };
        parse(what, text.trim_start_matches('\u{FEFF}').trim_end())
    }

    /// `flags` is `None` for a command without a value.
    fn run(
        &self,
        console: &Console,
        path: &str,
        flags: Option<ValueFlags>,
        edit: impl FnOnce(NbtPath) -> Edit,
    ) -> Result<Outcome> {
        self.save.check_stdout(console)?;
        let (path, walk) = (self.filter.narrow(path)?, console.walk(&self.inputs));
        let edit = flags.into_iter().fold(edit(path.clone()), |edit, flags| flags.apply(edit));
        let (look, values) = (console.look, AtomicUsize::new(0));
        let summary = walk.edit(
            &edit,
            &self.save.options(),
            |visit, change, out| {
                values.fetch_add(1, Relaxed);
                Pieces::send(out, |text| {
                    look.line(text, |line| {
                        line.location(&visit.location())?
                            .path(change.path)?
                            .side("old", change.old)?
                            .side("new", change.new)?;
                        change.retyped().map_or(Ok(()), |(old, new)| {
                            line.warning("note", &format!("type changes from {old} to {new}")).map(drop)
                        })
                    })
                })
            },
            |event| match event {
                Event::Failed(error) if self.save.is_to_stdout() => Err(error),
                event => console.item(event).map_or(Ok(()), |text: Vec<u8>| console.preview(&text)),
            },
        )?;
        if summary.matches == 0
            && !console.has_failed()
            && flags.is_some_and(|it| !it.create)
            && path.unquoted().is_none()
        {
            console.note("to add keys that are missing, use --create");
        }
        let documents = count(summary.documents, "document");
        let what = match values.into_inner() {
            values @ 1.. if look.is_for_reading() => format!("{} of {documents}", count(values, "value")),
            _ => documents,
        };
        self.save.summarise(console, summary, ["change", "changed"], &what)
    }
}
