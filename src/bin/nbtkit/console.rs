//! Standard output, standard error, the progress bar and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use indicatif::{ProgressBar, ProgressStyle};
use nbtkit::world::{Event, Walk};
use nbtkit::{Error, Printable, Result};

use crate::columns::{Columns, clipped};
use crate::flags::Common;
use crate::line::{Line, Look};
use crate::saving::count;
use crate::{Outcome, advice};

/// Quick runs show no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// How long a result may wait in the buffer while a walk goes on.
const FLUSH_EVERY: Duration = Duration::from_millis(50);

/// How many lines of a preview a terminal shows.
const PREVIEW_LINES: usize = 20;

/// How much text waits for a terminal, to be lined up together.
const MOST_HELD: usize = 64 << 10;

pub struct Console {
    pub flags: Common,
    pub look: Look,
    state: Arc<Mutex<State>>,
}

struct State {
    out: BufWriter<Box<dyn Write + Send>>,
    is_terminal: bool,
    bar: Option<ProgressBar>,
    started: Instant,
    flushed: Instant,
    has_failed: bool,
    /// Whoever reads a pipe may print to the terminal that the bar is on.
    has_piped: bool,
    /// Text for a terminal that is not lined up yet.
    held: String,
    columns: Columns,
    /// The lines of a preview so far, shown or not.
    previewed: usize,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a closed pipe the quiet end of a walk, so that the command can still decide its status.
pub fn until_pipe_closes(walked: Result<()>) -> Result<()> {
    walked.or_else(|error| if error.io_kind() == Some(io::ErrorKind::BrokenPipe) { Ok(()) } else { Err(error) })
}

impl Console {
    pub fn new(flags: Common) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let colour = !flags.json
            && match flags.color {
                clap::ColorChoice::Auto => {
                    is_terminal && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
                }
                choice => choice == clap::ColorChoice::Always,
            };
        let out: Box<dyn Write + Send> =
            if colour { Box::new(AutoStream::always(io::stdout())) } else { Box::new(io::stdout()) };
        let (out, now) = (BufWriter::with_capacity(64 << 10, out), Instant::now());
        let state = State {
            out,
            is_terminal,
            bar: None,
            started: now,
            flushed: now,
            has_failed: false,
            has_piped: false,
            held: String::new(),
            columns: Columns::default(),
            previewed: 0,
        };
        Self { look: Look { colour, is_terminal, json: flags.json }, flags, state: Arc::new(Mutex::new(state)) }
    }

    /// A walk with the common flags.
    pub fn walk(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Walk {
        let (state, shows_bar) = (Arc::clone(&self.state), io::stderr().is_terminal());
        let mut walk = Walk::of(inputs.into_iter().flat_map(|path| crate::shell::inputs(path.as_ref())))
            .only_keys(&self.flags.key_patterns)
            .extensions(&self.flags.extensions)
            .options(self.flags.read_options())
            .threads(self.flags.threads.unwrap_or(0));
        if let Some(format) = self.flags.from {
            walk = walk.format(format);
        }
        if let Some(chunk) = self.flags.chunk {
            walk = walk.only_chunk(chunk);
        }
        if let Some(area) = self.flags.area {
            walk = walk.in_area(area);
        }
        if let Some(dimension) = &self.flags.dimension {
            walk = walk.in_dimension(dimension);
        }
        walk.on_progress(move |done, total| lock(&state).progress(done, total, shows_bar))
    }

    /// Reports an event, unless it is an item.
    pub fn item<T>(&self, event: Event<T>) -> Option<T> {
        let (action, path) = match event {
            Event::Item(item) => return Some(item),
            Event::Bytes(file) => {
                until_pipe_closes({ self }.write_all(&file).map_err(Error::from))
                    .unwrap_or_else(|error| self.fail(error));
                return None;
            }
            Event::Saved(path) => ("saved", path),
            Event::Deleted(path) => ("deleted", path),
            Event::Failed(error) => {
                self.fail(error);
                return None;
            }
            Event::Note(note) => {
                self.note(format_args!("{note}{}", advice::on_note(&note)));
                return None;
            }
            _ => return None,
        };
        // A closed pipe must not leave a world half edited.
        let _ = self
            .line(|line| line.text("action", action)?.file(&path).map(drop))
            .and_then(|()| Ok(lock(&self.state).flush()?));
        None
    }

    /// A consumer for workers that send finished text.
    pub fn print(&self, event: Event<Vec<u8>>) -> Result<()> {
        self.item(event).map_or(Ok(()), |text| Ok({ self }.write_all(&text)?))
    }

    pub fn line(&self, fill: impl FnOnce(&mut Line<'_>) -> Result<()>) -> Result<()> {
        // In one write, so that the progress bar is not drawn into it.
        let mut text = Vec::new();
        self.look.line(&mut text, fill)?;
        Ok({ self }.write_all(&text)?)
    }

    /// Prints lines of a preview. A terminal gets the first few, with long values cut.
    pub fn preview(&self, text: &[u8]) -> Result<()> {
        if !self.look.is_for_reading() {
            return Ok({ self }.write_all(text)?);
        }
        for line in String::from_utf8_lossy(text).split_inclusive('\n') {
            // A huge line comes in pieces, of which the last is enough.
            let Some(line) = line.strip_suffix('\n') else { continue };
            let mut state = lock(&self.state);
            state.previewed += 1;
            if state.previewed <= PREVIEW_LINES {
                drop(state);
                // The location and the path stay whole.
                let cell = |(column, cell): (usize, &str)| if column < 2 { cell.to_owned() } else { clipped(cell) };
                let cells: Vec<_> = line.split('\t').enumerate().map(cell).collect();
                { self }.write_all((cells.join("\t") + "\n").as_bytes())?;
            }
        }
        Ok(())
    }

    /// Says how much of a preview was left out.
    pub fn end_preview(&self) -> Result<()> {
        let hidden = std::mem::take(&mut lock(&self.state).previewed).saturating_sub(PREVIEW_LINES);
        if hidden > 0 {
            writeln!({ self }, "… and {}; pipe the output, as into a pager, to see all", count(hidden, "more line"))?;
        }
        Ok(())
    }

    /// Tells a person what a run without any output has read.
    pub fn note_coverage(&self, verdict: &str, walk: &Walk) {
        if self.look.is_for_reading() && !self.has_failed() {
            let read = walk.coverage();
            let [chunks, files] = [(read.chunks, "chunk"), (read.others, "file")].map(|(n, it)| count(n as usize, it));
            let chunks =
                if read.records > 0 && read.chunks == 0 { count(read.records as usize, "record") } else { chunks };
            self.note(format_args!("{verdict} in {chunks} and {files}"));
        }
    }

    pub fn note(&self, note: impl Display) {
        let mut state = lock(&self.state);
        let _ = state.flush();
        state.without_bar(|_| {
            _ = io::stderr().write_all(format!("nbtkit: {}\n", Printable(&note.to_string())).as_bytes())
        });
    }

    /// Explains a run without results, if `--chunk` may be why.
    pub fn note_empty_chunk(&self) {
        if let Some(chunk) = self.flags.chunk.filter(|_| !self.has_failed()) {
            self.note(format_args!("nothing matches in chunk {chunk}, or there is no such chunk"));
        }
        if !self.flags.key_patterns.is_empty() && !self.has_failed() {
            self.note(
                "nothing matches under that --key, or there is no such key; write it as after `db:`, without any #N",
            );
        }
    }

    pub fn fail(&self, error: Error) {
        self.note(format_args!("{}{}", advice::with_flags(&error), advice::on_error(&error)));
        lock(&self.state).has_failed = true;
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.state).has_failed
    }

    pub fn finish(&self, outcome: Result<Outcome>) -> ExitCode {
        lock(&self.state).bar.take().iter().for_each(ProgressBar::finish_and_clear);
        let is_negative = matches!(outcome, Ok(Outcome::Negative));
        let flushed = lock(&self.state).flush();
        if let Err(error) = until_pipe_closes(outcome.and_then(|_| Ok(flushed?))) {
            self.fail(error);
        }
        ExitCode::from(if self.has_failed() { 2 } else { is_negative.into() })
    }
}

/// Each write must hold whole characters.
impl Write for &Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = lock(&self.state);
        if !state.is_terminal {
            state.has_piped = true;
            return state.out.write_all(bytes).map(|()| bytes.len());
        }
        // SNBT and JSON leave U+0080 to U+009F as they are, and some terminals obey them.
        let mut safe = String::new();
        for c in String::from_utf8_lossy(bytes).chars() {
            if c.is_control() && !c.is_ascii() {
                safe += &Printable(c.encode_utf8(&mut [0; 4])).to_string()
            } else {
                safe.push(c)
            }
        }
        state.held += &safe;
        if state.held.len() > MOST_HELD && safe.contains('\n') {
            state.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.state).flush()
    }
}

impl State {
    fn flush(&mut self) -> io::Result<()> {
        self.flushed = Instant::now();
        if self.held.is_empty() {
            return self.out.flush();
        }
        let text = self.columns.align(&std::mem::take(&mut self.held));
        self.without_bar(|out| out.write_all(text.as_bytes()).and_then(|()| out.flush()))
    }

    fn without_bar<T>(&mut self, write: impl FnOnce(&mut dyn Write) -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(|| write(&mut self.out)),
            None => write(&mut self.out),
        }
    }

    fn progress(&mut self, done: u64, total: u64, shows_bar: bool) {
        // The lines of a preview wait for each other.
        if self.flushed.elapsed() > FLUSH_EVERY && !(1..PREVIEW_LINES).contains(&self.previewed) {
            // The next write reports an error again.
            let _ = self.flush();
        }
        if done >= total || self.has_piped {
            self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
        } else if shows_bar && self.started.elapsed() > PATIENCE {
            let style = || {
                ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            let new_bar =
                || ProgressBar::new(total).with_style(style()).with_position(done).with_elapsed(self.started.elapsed());
            self.bar.get_or_insert_with(new_bar).set_position(done);
        }
    }
}
