//! The results of `get` and `find`: as lines, or counted, summed or tallied.

use std::collections::HashMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use nbtkit::snbt::PrintOptions;
use nbtkit::world::{Hits, Output, Query, Walk};
use nbtkit::{Condition, Error, ErrorKind, Found, NbtRef, NbtTag, Result};

use crate::Outcome;
use crate::by_chunk::{ByChunk, Share};
use crate::console::{Console, until_pipe_closes};
use crate::flags::Where;
use crate::line::{Look, Pieces};
use crate::map::MapFlag;

#[derive(clap::Args)]
pub struct ResultFlags {
    /// Print the values alone
    #[arg(long)]
    values: bool,
    /// Print strings without quotes, and numbers without a suffix
    #[arg(long)]
    raw: bool,
    /// Print the number of results
    #[arg(long, group = "total")]
    count: bool,
    /// Print the sum of the results, which is exact for integers
    #[arg(long, group = "total")]
    sum: bool,
    /// Print each distinct value with its count, commonest first
    #[arg(long, group = "total")]
    tally: bool,
    /// Count or sum each chunk apart, largest first, with a position
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = ["chunk"], conflicts_with_all = ["tally", "values"])]
    by: Option<String>,
    #[command(flatten)]
    map: MapFlag,
    #[command(flatten)]
    pub filter: Where,
    /// Add the position of the nearest block entity, entity or player
    #[arg(long)]
    pos: bool,
}

/// A tally holds each value's text whole.
const LARGEST_TALLIED: usize = 16 << 20;

/// Which number of a [`Total`] is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Count,
    Sum,
}

impl Measure {
    pub fn name(self) -> &'static str {
        if self == Self::Sum { "sum" } else { "count" }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Total {
    count: u64,
    integers: i128,
    floats: Option<f64>,
    has_palette_entries: bool,
}

impl Total {
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.integers += other.integers;
        self.has_palette_entries |= other.has_palette_entries;
        self.floats = other.floats.map(|floats| self.floats.unwrap_or(0.0) + floats).or(self.floats);
    }

    pub fn size(&self, measure: Measure) -> f64 {
        if measure == Measure::Sum { self.integers as f64 + self.floats.unwrap_or(0.0) } else { self.count as f64 }
    }

    /// Sums of longs may be too close for their sizes to differ.
    pub fn compare(&self, other: &Self, measure: Measure) -> std::cmp::Ordering {
        self.size(measure).total_cmp(&other.size(measure)).then(self.integers.cmp(&other.integers))
    }

    pub fn write(&self, out: &mut dyn Write, look: Look, measure: Measure) -> Result<()> {
        match (measure, self.floats) {
            (Measure::Count, _) => Ok(write!(out, "{}", self.count)?),
            (Measure::Sum, None) => Ok(write!(out, "{}", self.integers)?),
            (Measure::Sum, Some(_)) => look.raw(out, &NbtTag::Double(self.size(measure)), false),
        }
    }

    fn of_number(found: &Found<'_, '_, NbtRef<'_>>) -> Result<Self> {
        let value = found.value().value();
        match (value.integer(), value.number()) {
            (Some(integer), _) => Ok(Self { integers: integer.into(), ..Self::default() }),
            (None, floats @ Some(_)) => Ok(Self { floats, ..Self::default() }),
            _ => {
                let why = format!(
                    "cannot sum {}, which is of type {}; --count counts results",
                    found.path(),
                    found.value().kind()
                );
                Err(Error::new(ErrorKind::UnexpectedTagType, why))
            }
        }
    }
}

/// What a worker sends.
enum Piece {
    Text(Vec<u8>),
    Total(Total),
    Share(Box<Share>),
    Tally(HashMap<Vec<u8>, u64>),
}

impl From<Vec<u8>> for Piece {
    fn from(text: Vec<u8>) -> Self {
        Self::Text(text)
    }
}

struct Formatter<'f> {
    flags: &'f ResultFlags,
    look: Look,
    query: &'f Query,
    conditions: &'f [Condition],
    is_single_file: bool,
}

impl Formatter<'_> {
    fn document(&self, hits: &Hits<'_, '_>, out: &mut Output<'_, '_, Piece>) -> Result<()> {
        let visit = hits.visit();
        let is_alone = self.is_single_file && visit.location().root.is_none() && !matches!(self.query, Query::Text(_));
        let (mut total, mut tally) = (Total::default(), HashMap::<Vec<u8>, u64>::new());
        let (mut value, mut position) = (Vec::new(), None);
        let is_by_chunk = self.flags.by.is_some() || self.flags.map.is_given();
        let outcome = Pieces::send(out, |text| {
            hits.try_for_each_where(self.conditions, |found| {
                total.count += 1;
                if is_by_chunk && position.is_none() {
                    position = visit.position(found);
                }
                total.has_palette_entries = total.has_palette_entries
                    || ((self.flags.count || self.flags.tally || (is_by_chunk && !self.flags.sum))
                        && visit.is_in_palette(found));
                match self.flags {
                    ResultFlags { count: true, .. } => {}
                    ResultFlags { sum: true, .. } => total.add(Total::of_number(found)?),
                    ResultFlags { by: Some(_), .. } => {}
                    ResultFlags { tally: true, .. } => {
                        if found.value().byte_range().len() > LARGEST_TALLIED {
                            let why =
                                format!("{} is larger than the limit of 16 MiB for a tallied value", found.path());
                            return Err(Error::new(ErrorKind::LimitExceeded, why));
                        }
                        value.clear();
                        self.value(&mut value, found.value(), true)?;
                        match tally.get_mut(&value) {
                            Some(count) => *count += 1,
                            None => _ = tally.insert(value.clone(), 1),
                        }
                    }
                    _ => self.line(text, hits, found, self.flags.values || (is_alone && !self.look.json))?,
                }
                Ok(())
            })
        });
        if !tally.is_empty() {
            let size = tally.keys().map(|value| value.len() + 64).sum();
            out.send_sized(Piece::Tally(tally), size)?;
        }
        if total.count > 0 && is_by_chunk {
            out.send_sized(Piece::Share(Box::new(Share::new(visit, total, position))), 256)?;
        } else if total.count > 0 {
            out.send(Piece::Total(total))?;
        }
        outcome
    }

    fn value(&self, out: &mut dyn Write, tag: NbtRef<'_>, is_column: bool) -> Result<()> {
        if self.flags.raw {
            self.look.raw(out, tag, is_column)
        } else {
            self.look.tag(out, tag, PrintOptions::default())
        }
    }

    fn line<'a>(
        &self,
        out: &mut dyn Write,
        hits: &Hits<'_, 'a>,
        found: &Found<'_, 'a, NbtRef<'a>>,
        is_bare: bool,
    ) -> Result<()> {
        if is_bare && !self.flags.pos {
            self.value(out, found.value(), false)?;
            return Ok(out.write_all(b"\n")?);
        }
        self.look.line(out, |line| {
            if !is_bare {
                line.location(&hits.visit().location())?.path(&found.path())?;
            }
            self.value(line.field("value")?, found.value(), true)?;
            if self.flags.pos || matches!(self.query, Query::Text(_)) {
                line.position(hits.visit().position(found).as_ref())?;
            }
            Ok(())
        })
    }
}

impl ResultFlags {
    /// `conditions` are those that the query does not apply by itself.
    pub fn print(
        &self,
        mut console: &Console,
        walk: &Walk,
        query: &Query,
        conditions: &[Condition],
    ) -> Result<Outcome> {
        let formatter =
            Formatter { flags: self, look: console.look, query, conditions, is_single_file: walk.is_single_file() };
        let (mut total, mut tally) = (Total::default(), HashMap::<Vec<u8>, u64>::new());
        let measure = if self.sum { Measure::Sum } else { Measure::Count };
        let (mut map, mut by_chunk) = (self.map.start(|| walk)?, ByChunk::default());
        let (mut has_printed, is_explained) = (false, AtomicBool::new(false));
        until_pipe_closes(walk.search(
            query,
            |hits, out| {
                // The walk itself explains a miss in a single document.
                if formatter.is_single_file && !matches!(query, Query::Text(_)) {
                    is_explained.store(true, Ordering::Relaxed);
                }
                formatter.document(hits, out)
            },
            |event| {
                match console.item(event) {
                    Some(Piece::Text(text)) => {
                        has_printed = true;
                        console.write_all(&text)?;
                    }
                    Some(Piece::Total(part)) => total.add(part),
                    Some(Piece::Share(share)) => {
                        total.add(share.total);
                        map.iter_mut().for_each(|map| share.draw(map, measure));
                        if self.by.is_some() {
                            by_chunk.add(*share, measure);
                        }
                    }
                    Some(Piece::Tally(part)) => {
                        part.into_iter().for_each(|(value, count)| *tally.entry(value).or_default() += count)
                    }
                    None => {}
                }
                Ok(())
            },
        ))?;
        let is_found = has_printed || total.count > 0;
        if !is_found && !is_explained.into_inner() {
            console.note_empty_chunk();
            console.note_coverage("nothing matches", walk);
        }
        map.map_or(Ok(()), |map| map.save_totals(console, measure.name()))?;
        if self.by.is_some() {
            by_chunk.print(console, measure)?;
        } else if self.count || self.sum {
            let look = console.look;
            total.write(&mut console, look, measure)?;
            writeln!(console)?;
        }
        let mut rows: Vec<_> = tally.into_iter().collect();
        rows.sort_unstable_by(|(a, a_count), (b, b_count)| b_count.cmp(a_count).then(a.cmp(b)));
        for (value, count) in rows {
            console.line(|line| Ok(line.plain("count", count)?.field("value")?.write_all(&value)?))?;
        }
        if total.has_palette_entries {
            console.note("warning: this counts entries of palettes, each of which stands for any number of blocks; `nbtkit blocks` counts those");
        }
        Ok(Outcome::done_if(is_found))
    }
}
