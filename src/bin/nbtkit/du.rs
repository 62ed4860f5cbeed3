//! `nbtkit du`

use std::path::PathBuf;

use nbtkit::{Reader, Result};

use crate::Outcome;
use crate::console::Console;

/// Show where the bytes are: the largest paths of one document, or the largest of many
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nbtkit du world\n  nbtkit du world/region/r.0.0.mca --chunk 3,4\n\nSizes are bytes after decompression."
)]
pub struct Args {
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// How many lines to print
    #[arg(long, value_name = "N", default_value = "20")]
    top: usize,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let walk = console.walk(&self.inputs);
        if walk.is_single_file() {
            let mut reader = Reader::default();
            let document = walk.read_single(&mut reader)?;
            if let (Ok(root), None) = (document.root(), document.roots().nth(1)) {
                for (bytes, path) in root.largest_paths(self.top) {
                    console.line(|line| line.plain("bytes", bytes)?.path(&path).map(drop))?;
                }
                return Ok(Outcome::Done);
            }
        }
        let largest = walk.largest_documents(self.top, |event| Ok(_ = console.item(event)))?;
        for usage in &largest {
            console.line(|line| {
                line.plain("bytes", usage.bytes)?.location(&usage.location)?;
                line.position(usage.position.as_ref())?.path(&usage.largest_path).map(drop)
            })?;
        }
        Ok(Outcome::done_if(!largest.is_empty() || self.top == 0))
    }
}
