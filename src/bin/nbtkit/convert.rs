//! `nbtkit convert`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nbtkit::region::is_region_name;
use nbtkit::{
    Compression, DocumentRef, Error, ErrorKind, Format, Layout, NbtFormat, NbtReadOptions, NbtRef, Node, Reader,
    Reason, Result, Stamp, TagKind, WorldLock,
};

use crate::Outcome;
use crate::advice::with_flags;
use crate::console::Console;
use crate::flags::{SHARED_FORMATS, usage_error};

/// Write a file or a chunk in another format
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nbtkit convert level.dat level.snbt
  nbtkit convert level.snbt level.dat --overwrite
  nbtkit convert house.nbt house.json --to typed-json

Without --to, an existing OUT keeps its format, compression, header version and root name. A new OUT
goes by its extension (.snbt, .json, .mcstructure), else by IN's binary format, else it is java.")]
pub struct Args {
    /// A file, or a region with --chunk
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A file, or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write; `json` cannot be read back, and `typed-json` can
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = output_format())]
    to: Option<Format>,
    /// The compression to write
    #[arg(long, value_parser = compression())]
    compression: Option<Compression>,
    /// Write text on one line
    #[arg(long)]
    compact: bool,
    /// Replace an existing OUT
    #[arg(long)]
    overwrite: bool,
    /// As --overwrite; with both, also write to a world of a game before 1.16 that was just played
    #[arg(long)]
    force: bool,
}

fn output_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(SHARED_FORMATS.into_iter().chain(["json"])).try_map(|name| name.parse::<Format>())
}

fn compression() -> impl TypedValueParser<Value = Compression> {
    PossibleValuesParser::new(["none", "gzip", "zlib"]).map(|name| match name.as_str() {
        "gzip" => Compression::Gzip,
        "zlib" => Compression::Zlib,
        _ => Compression::None,
    })
}

impl Args {
    pub fn run(self, mut console: &Console) -> Result<Outcome> {
        let (output, is_stdout) = (self.output.display(), self.output == Path::new("-"));
        let exists = !is_stdout && self.output.exists();
        if is_region_name(&self.output) {
            return Err(usage_error(format_args!(
                "{output}: convert does not write regions; `set` and `merge` with --chunk change a chunk"
            )));
        }
        if exists && !self.force && !self.overwrite {
            return Err(usage_error(format_args!(
                "{output}: the file exists; add --overwrite (or --force) to replace it"
            )));
        }
        let guard =
            (!is_stdout).then(|| Ok::<_, Error>((self.lock(exists)?, Stamp::of_file(&self.output)?))).transpose()?;
        let (mut reader, mut old_reader) =
            (Reader::default(), Reader::new(NbtReadOptions { lenient: true, ..console.flags.read_options() }));
        let document = console.walk([&self.input]).read_single(&mut reader)?;
        let old = (exists && self.to.is_none() && self.output.is_file()).then(|| old_reader.read_file(&self.output));
        // A damaged binary file had a format, which a text input cannot tell.
        let is_damaged = |error: &Error| error.offset() > Some(0) && document.layout().binary_format().is_none();
        if let Some(Err(error)) = &old
            && (error.kind() == ErrorKind::LimitExceeded || is_damaged(error))
        {
            return Err(usage_error(format_args!(
                "{}; to replace this file, name its format with --to",
                with_flags(error)
            )));
        }
        if document.may_be_plain_json() {
            let why =
                "this looks like plain JSON, which has no number types; use typed-json, or --from snbt if it is SNBT";
            return Err(usage_error(format_args!("{}: {why}", self.input.display())));
        }
        if document.has_comments() && exists && self.input.canonicalize().ok() == self.output.canonicalize().ok() {
            let why = "converting the file onto itself would drop its comments; name another OUT";
            return Err(usage_error(format_args!("{output}: {why}")));
        }
        if document.roots().next().is_none() && exists {
            return Err(usage_error(format_args!(
                "{}: there is no value to replace {output} with",
                self.input.display()
            )));
        }
        let is_unreadable = matches!(old, Some(Err(_)));
        let old = old.and_then(Result::ok);
        let layout = self.layout(document.layout(), old.map(DocumentRef::layout));
        if is_unreadable && layout.format != Format::Json {
            console
                .note(format_args!("{output}: its old format cannot be told, so it is written as {}", layout.format));
        }
        let is_text = !matches!(layout.format, Format::Binary(_)) && layout.compression == Compression::None;
        if is_stdout && console.look.is_terminal && !is_text {
            return Err(usage_error("this would print binary data on a terminal; add --to snbt, or name a file"));
        }

        let trailing = document.trailing_in(&layout);
        if !document.trailing().is_empty() {
            let fate = if trailing.is_empty() { "left out" } else { "kept" };
            console.note(format_args!(
                "{}: warning: {} bytes follow the root, and are {fate}",
                self.input.display(),
                document.trailing().len()
            ));
        }
        if matches!(layout.format, Format::Binary(format) if format.is_bedrock())
            && document.roots().any(|(_, root)| has_long_array(root))
        {
            console.note(format_args!(
                "{output}: warning: this has a LongArray, which Bedrock's tools read but its game does not"
            ));
        }
        let old_names: Vec<_> = old
            .iter()
            .filter(|old| matches!(old.layout().format, Format::Binary(_)))
            .flat_map(|old| old.roots())
            .collect();
        let roots = document
            .roots()
            .enumerate()
            .map(|(number, (name, root))| (old_names.get(number).map_or(name, |old| old.0), root));
        let write = |out: &mut dyn Write| layout.write(out, roots, trailing);
        // An error in the input must not be reported under the output's name.
        document.validate().map_err(|error| {
            Error::new(error.kind(), format_args!("{}: {}", self.input.display(), with_flags(&error)))
        })?;
        match &guard {
            Some((_, before_reading)) => nbtkit::replace_unchanged_file(&self.output, *before_reading, write)?,
            None => write(&mut console)?,
        }
        Ok(Outcome::Done)
    }

    /// A --force that stands for --overwrite does not also lift the guess about old games.
    fn lock(&self, exists: bool) -> Result<WorldLock> {
        let is_forced = self.force && (self.overwrite || !exists);
        let acquire = if is_forced { WorldLock::acquire_forced } else { WorldLock::acquire };
        acquire(&self.output).map_err(|error| match error.reason() {
            Some(Reason::RecentlyPlayed) if exists => {
                Error::new(error.kind(), format_args!("{error}; close the game, or give both --overwrite and --force"))
            }
            _ => error,
        })
    }

    fn layout(&self, input: Layout, old: Option<Layout>) -> Layout {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let by_name = match extension.as_str() {
            "snbt" => Format::Snbt,
            "json" => Format::Json,
            "mcstructure" => Format::Binary(NbtFormat::Bedrock),
            _ => Format::Binary(input.binary_format().unwrap_or_default()),
        };
        let mut layout = match old {
            Some(old) if old.format != Format::TypedJson || input.binary_format().is_none() => old,
            old => input.converted(self.to.or(old.map(|old| old.format)).unwrap_or(by_name)),
        };
        layout.compression = self.compression.or(old.map(|old| old.compression)).unwrap_or(layout.compression);
        layout.pretty = !self.compact;
        layout
    }
}

fn has_long_array(tag: NbtRef<'_>) -> bool {
    tag.kind() == TagKind::LongArray
        || tag.entries().any(|(_, value)| has_long_array(value))
        || tag.elements().take_while(|element| !element.kind().is_number()).any(has_long_array)
}
