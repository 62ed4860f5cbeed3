//! The `nbtkit` command. It parses flags and formats results; the library does the work.

mod advice;
mod blocks;
mod by_chunk;
mod check;
mod columns;
mod console;
mod convert;
mod diff;
mod du;
mod edit;
mod editor;
mod find;
mod flags;
mod get;
mod help;
mod highlight;
mod info;
mod line;
mod map;
mod prune;
mod replace;
mod restore;
mod results;
mod saving;
mod shell;
mod show;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use console::Console;
use flags::Common;
use nbtkit::Result;

/// Read, search and edit Minecraft's NBT data: files, regions and whole worlds.
#[derive(Parser)]
#[command(name = "nbtkit", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Common options")]
    common: Common,
}

const AFTER_HELP: &str = "\
Examples:
  nbtkit get Data.LevelName world/level.dat
  nbtkit find minecraft:elytra world
  nbtkit blocks world --only '*diamond_ore'
  nbtkit set Data.Player.Health 20 world/level.dat --write

An INPUT is an NBT or SNBT file, a region file, a folder, or - for standard input.
Exit status: 0 done or found; 1 nothing matched, differences or damage; 2 an error.";

#[derive(Subcommand)]
enum Command {
    Show(show::Args),
    Info(info::Args),
    Get(get::Args),
    Find(find::Args),
    Blocks(blocks::Args),
    Diff(diff::Args),
    Check(check::Args),
    Du(du::Args),
    Convert(convert::Args),
    Set(edit::Set),
    Merge(edit::Merge),
    Insert(edit::Insert),
    Remove(edit::Remove),
    Edit(editor::Args),
    Replace(replace::Args),
    Prune(prune::Args),
    Restore(restore::Args),
    /// Print shell completions
    #[command(after_help = "Example:\n  nbtkit completions bash > ~/.local/share/bash-completion/completions/nbtkit")]
    Completions {
        /// The shell to print them for
        shell: clap_complete::Shell,
    },
}

/// How a command that met no error ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// It did its work, or found something.
    Done,
    /// Nothing matched, or there were differences or damage.
    Negative,
}

impl Outcome {
    fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::Negative }
    }
}

fn run(Cli { command, common }: Cli) -> ExitCode {
    let console = &Console::new(common);
    let outcome = match command {
        Command::Show(args) => args.run(console),
        Command::Info(args) => args.run(console),
        Command::Get(args) => args.run(console),
        Command::Find(args) => args.run(console),
        Command::Blocks(args) => args.run(console),
        Command::Diff(args) => args.run(console),
        Command::Check(args) => args.run(console),
        Command::Du(args) => args.run(console),
        Command::Convert(args) => args.run(console),
        Command::Set(args) => args.run(console),
        Command::Merge(args) => args.run(console),
        Command::Insert(args) => args.run(console),
        Command::Remove(args) => args.run(console),
        Command::Edit(args) => args.run(console),
        Command::Replace(args) => args.run(console),
        Command::Prune(args) => args.run(console),
        Command::Restore(args) => args.run(console),
        Command::Completions { shell } => completions(shell, console),
    };
    console.finish(outcome)
}

fn completions(shell: clap_complete::Shell, mut console: &Console) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nbtkit", &mut script);
    console.write_all(&script)?;
    Ok(Outcome::Done)
}

fn main() -> ExitCode {
    let matches = help::trimmed(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // A file-size limit then fails the write, which cleans up, and does not kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    // The main thread has only 1 MiB of stack on Windows, too little for the deepest documents.
    if cfg!(windows) {
        let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(|| run(cli));
        return thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::from(2));
    }
    run(cli)
}
