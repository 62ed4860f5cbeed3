//! `nbtkit find`

use std::path::PathBuf;

use nbtkit::world::Query;
use nbtkit::{Result, SearchOptions, TextSearch};

use crate::Outcome;
use crate::console::Console;
use crate::results::ResultFlags;

/// Find every string that contains some text, and where it is in the world
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  nbtkit find minecraft:elytra world\n  nbtkit find -i 'keep out' world")]
pub struct Args {
    /// The text, not a pattern
    text: String,
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Ignore letter case
    #[arg(short, long)]
    ignore_case: bool,
    /// The whole string must be TEXT
    #[arg(long)]
    exact: bool,
    /// Search keys in place of values
    #[arg(long)]
    keys: bool,
    #[command(flatten)]
    results: ResultFlags,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let search = TextSearch::new(
            &self.text,
            SearchOptions { ignore_case: self.ignore_case, exact: self.exact, keys: self.keys },
        );
        let conditions = self.results.filter.conditions()?;
        self.results.print(console, &console.walk(&self.inputs), &Query::Text(search.into()), &conditions)
    }
}
