//! `--map`: a picture of each dimension, with a cell for each chunk.

mod axis;
mod canvas;
mod font;
mod legend;
mod picture;

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use legend::Legend;
use nbtkit::region::ChunkPos;
use nbtkit::world::Walk;
use nbtkit::{Error, ErrorKind, Result};

use crate::console::Console;
use crate::flags::usage_error;

#[derive(clap::Args)]
pub struct MapFlag {
    /// Also draw the outcome, with a cell for each chunk and a picture for each dimension
    #[arg(long, value_name = "FILE.png", value_parser = png_name)]
    map: Option<PathBuf>,
}

/// An input that follows `--map` by mistake must not be drawn over.
fn png_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    is_png.then(|| text.into()).ok_or("the name must end in .png")
}

/// Each chunk of one dimension, with its value if it has one.
type Chunks = HashMap<ChunkPos, Option<f64>>;

pub struct Map {
    file: PathBuf,
    dimensions: BTreeMap<String, Chunks>,
}

impl MapFlag {
    pub fn is_given(&self) -> bool {
        self.map.is_some()
    }

    /// The map of a walk's chunks, as yet without values, if one is wanted.
    pub fn start<W: Borrow<Walk>>(&self, walk: impl FnOnce() -> W) -> Result<Option<Map>> {
        let Some(file) = self.map.clone() else { return Ok(None) };
        check_replaceable(&file)?;
        let mut dimensions = BTreeMap::<_, Chunks>::new();
        walk().borrow().chunks(|event| {
            // The command's own pass reports what fails.
            if let Ok(Some((dimension, chunk))) = event.item() {
                dimensions.entry(dimension).or_default().insert(chunk, None);
            }
            Ok(())
        })?;
        if dimensions.is_empty() {
            return Err(usage_error("there are no chunks to draw; --map needs a world or a region file"));
        }
        Ok(Some(Map { file, dimensions }))
    }
}

/// An earlier map is replaced, and any other file is not.
fn check_replaceable(file: &Path) -> Result<()> {
    let mut start = Vec::new();
    let is_map = fs::File::open(file).and_then(|file| file.take(128).read_to_end(&mut start)).is_ok()
        && start.windows(canvas::SOFTWARE.len()).any(|bytes| bytes == canvas::SOFTWARE.as_bytes());
    if is_map || file.symlink_metadata().is_err() {
        return Ok(());
    }
    Err(usage_error(format_args!("{} exists and is not a map; give --map another name", file.display())))
}

impl Map {
    pub fn add(&mut self, dimension: &str, chunk: ChunkPos, value: f64) {
        let chunks = self.dimensions.entry(dimension.to_owned()).or_default();
        *chunks.entry(chunk).or_default().get_or_insert(0.0) += value;
    }

    /// Colours each chunk by its value, which is a `what`.
    pub fn save_totals(&self, console: &Console, what: &str) -> Result<()> {
        self.save(console, |chunks| Legend::of_totals(what, chunks))
    }

    /// Colours the chunks that have a value as going, and the others as staying.
    pub fn save_fates(&self, console: &Console) -> Result<()> {
        self.save(console, Legend::of_fates)
    }

    fn save(&self, console: &Console, legend: impl Fn(&Chunks) -> Legend) -> Result<()> {
        for (dimension, chunks) in &self.dimensions {
            let file = self.file_of(dimension);
            check_replaceable(&file)?;
            let png = picture::draw(dimension, chunks, &legend(chunks)).into_png().map_err(std::io::Error::other);
            png.and_then(|png| fs::write(&file, png))
                .map_err(|error| Error::new(ErrorKind::Io, format_args!("{}: {error}", file.display())))?;
            console.note(format_args!("drew {dimension} in {}", file.display()));
        }
        Ok(())
    }

    /// The overworld, or the only dimension, gets the name that was given.
    fn file_of(&self, dimension: &str) -> PathBuf {
        let short = dimension.strip_prefix("minecraft:").unwrap_or(dimension);
        if short == "overworld" || self.dimensions.len() == 1 {
            return self.file.clone();
        }
        let safe = |c: char| match c {
            ':' => '.',
            c if c.is_alphanumeric() || "_-.".contains(c) => c,
            _ => '+',
        };
        self.file.with_extension(short.chars().map(safe).collect::<String>() + ".png")
    }
}
