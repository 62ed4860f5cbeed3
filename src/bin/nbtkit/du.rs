//! `nbtkit du`

use std::path::PathBuf;

use nbtkit::Result;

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
        let largest = walk.largest(self.top, |event| Ok(_ = console.item(event)))?;
        for usage in &largest {
            console.line(|line| {
                line.plain("bytes", usage.bytes)?;
                if !walk.is_single_file() || usage.location.root.is_some() {
                    line.location(&usage.location)?.position(usage.position.as_ref())?;
                }
                line.path(&usage.path).map(drop)
            })?;
        }
        let is_found = !largest.is_empty() || self.top == 0;
        if !is_found {
            console.note_empty_chunk();
        }
        Ok(Outcome::done_if(is_found))
    }
}
