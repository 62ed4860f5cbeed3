//! The flags and the summary of the commands that change files.

use std::io::Write;
use std::path::{Path, PathBuf};

use nbtkit::world::{Area, ChunkChange, Destination, Event, SaveOptions, Summary, Undo};
use nbtkit::{NbtCompound, NbtTag, Result, json};

use crate::Outcome;
use crate::console::Console;
use crate::flags::usage_error;
use crate::shell;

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
    pub fn in_place(backup: Option<PathBuf>, force: bool) -> Self {
        Self { write: true, output: None, overwrite: false, backup, force }
    }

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

    /// In a preview, gives areas both in blocks and in chunks, which are easily taken for each other.
    pub fn state_areas(&self, mut console: &Console, role: &str, areas: impl IntoIterator<Item = Area>) -> Result<()> {
        for area in
            areas.into_iter().filter(|_| self.options().destination == Destination::Preview && !console.look.json)
        {
            let [first, last] = area.chunks();
            let chunks = match area.whole_chunks() {
                Some(whole) if whole == [first, last] => format!("are chunks {first}:{last}"),
                Some([a, b]) => format!("touch chunks {first}:{last}, and hold all of {a}:{b}"),
                None => format!("touch chunks {first}:{last}, and hold none whole"),
            };
            writeln!(console, "{role}: blocks {area} {chunks}")?;
        }
        Ok(())
    }

    /// Prints the last line. `what` changed, by the `verb` that is given as in "would change" and
    /// as in "changed". It is empty where whole files change.
    pub fn summarise(&self, mut console: &Console, summary: Summary, verb: [&str; 2], what: &str) -> Result<Outcome> {
        let is_preview = self.options().destination == Destination::Preview;
        let Summary { matches, documents, files, bytes, .. } = summary;
        if self.options().has_backup_inside_a_world() {
            console.note(
                "warning: the backup lies inside a world; move it out, or commands on that world will include it",
            );
        }
        console.end_preview()?;
        self.state_areas(console, "area", console.flags.area)?;
        let is_of_files = what.is_empty();
        let what = format!("{what}{}{}", if is_of_files { "" } else { " in " }, count(files, "file"));
        let undo = if is_preview || files == 0 { None } else { self.undo_command() };
        match (matches, documents.max(if is_of_files { files } else { 0 })) {
            _ if self.is_to_stdout() => {}
            _ if console.look.json => console.line(|line| {
                line.plain("written", !is_preview)?.plain("matches", matches)?.plain("documents", documents)?;
                line.plain("files", files)?.plain("bytes", bytes)?;
                undo.iter().try_for_each(|undo| line.text("undo", undo).map(drop))
            })?,
            (_, 0) if console.has_failed() => console.note("nothing was changed"),
            (0, _) => console.note("nothing matches, so nothing changes"),
            (_, 0) => writeln!(console, "nothing to change: every match is as it should be already")?,
            _ if is_preview => writeln!(console, "would {} {what}; add --write to save", verb[0])?,
            _ => writeln!(console, "{} {what}", verb[1])?,
        }
        if let Some(undo) = undo.filter(|_| !console.look.json && !self.is_to_stdout()) {
            writeln!(console, "to undo: {undo}")?;
        }
        Ok(Outcome::done_if(matches > 0))
    }

    fn undo_command(&self) -> Option<String> {
        let backup = self.backup.as_ref()?;
        let origin = shell::word(Undo::open(backup).ok()?.origin()?);
        Some(format!("nbtkit restore {} {origin} --all --write", shell::word(backup)))
    }
}

/// The consumer of `prune` and `restore`.
pub fn print_chunk_change(console: &Console, event: Event<ChunkChange>) -> Result<()> {
    let Some(change) = console.item(event) else { return Ok(()) };
    let mut text = Vec::new();
    console.look.line(&mut text, |line| {
        line.location(&change.location)?.text("action", &change.action.to_string())?.text("reason", &change.reason)?;
        let kinds = [("entities", &change.contents.entities), ("block_entities", &change.contents.block_entities)];
        for (name, counts) in kinds.into_iter().filter(|(_, counts)| console.look.json && !counts.is_empty()) {
            let counts = NbtCompound::from_iter(counts.iter().map(|(id, &count)| (id, NbtTag::Long(count as i64))));
            json::write_to(line.field(name)?, &NbtTag::from(counts))?;
        }
        let all = commonest_first(kinds.into_iter().flat_map(|(_, counts)| counts));
        if console.look.json || all.is_empty() { Ok(()) } else { line.text("", &all).map(drop) }
    })?;
    console.preview(&text)
}

/// As in `18 villager, 2 mod:golem`.
pub fn commonest_first<'c>(counts: impl IntoIterator<Item = (&'c String, &'c u64)>) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let item = |(id, count): (&String, _)| format!("{count} {}", id.strip_prefix("minecraft:").unwrap_or(id));
    Vec::from_iter(counts.into_iter().map(item)).join(", ")
}
