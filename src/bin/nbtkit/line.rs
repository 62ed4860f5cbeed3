//! One record of output, as tab-separated columns or as a JSON object.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use nbtkit::snbt::{self, PrintOptions};
use nbtkit::world::{Location, Output, Position, RecordKey};
use nbtkit::{AsNode, NbtTag, Node, Printable, Result, Value, json};

use crate::highlight::{self, Highlighter};

/// How output should look.
#[derive(Clone, Copy)]
pub struct Look {
    pub colour: bool,
    pub is_terminal: bool,
    pub json: bool,
}

/// How many elements of an array a person wants to see.
pub const SHORT_ARRAY: usize = 16;

impl Look {
    /// Whether a person reads the output as it comes.
    pub fn is_for_reading(self) -> bool {
        self.is_terminal && !self.json
    }

    pub fn line(self, out: &mut dyn Write, fill: impl FnOnce(&mut Line<'_>) -> Result<()>) -> Result<()> {
        let mut line = Line { out, look: self, fields: 0 };
        fill(&mut line)?;
        Ok(line.out.write_all(if self.json && line.fields > 0 { b"}\n" } else { b"\n" })?)
    }

    /// A tag as JSON or as SNBT.
    pub fn tag<'a>(self, out: &mut dyn Write, tag: impl AsNode<'a>, options: PrintOptions) -> Result<()> {
        match self {
            Self { json: true, .. } => json::write_to(out, tag),
            Self { colour: true, .. } => snbt::write_to(Highlighter(out), tag, options),
            _ => snbt::write_to(out, tag, options),
        }
    }

    /// A string without quotes, or a number without its suffix. In a column, or on a terminal,
    /// control characters and backslashes are escaped.
    pub fn raw<'a>(self, out: &mut dyn Write, tag: impl AsNode<'a>, is_column: bool) -> Result<()> {
        match tag.as_node().value() {
            _ if self.json => json::write_to(out, tag),
            Value::String(text) => {
                let text = text.to_nbt_string()?;
                match text.as_str() {
                    Some(text) if !is_column && !self.is_terminal => out.write_all(text.as_bytes())?,
                    Some(text) if is_column => write!(out, "{}", Printable(&text.replace('\\', "\\\\")))?,
                    Some(text) => write!(out, "{}", Printable(text))?,
                    // A lone surrogate has no spelling in UTF-8 but an escape.
                    None => snbt::write(tag)
                        .and_then(|quoted| Ok(out.write_all(&quoted.as_bytes()[1..quoted.len() - 1])?))?,
                }
                Ok(())
            }
            value if value.number().is_some() => {
                Ok(out.write_all(snbt::write(tag)?.trim_end_matches(['b', 's', 'L', 'f', 'd']).as_bytes())?)
            }
            _ => self.tag(out, tag, PrintOptions::default()),
        }
    }
}

pub struct Line<'w> {
    out: &'w mut dyn Write,
    look: Look,
    fields: usize,
}

impl Line<'_> {
    /// Starts a column, or the JSON field `name`, and gives the place to write its value.
    pub fn field(&mut self, name: &str) -> Result<&mut dyn Write> {
        match (self.look.json, self.fields) {
            (true, 0) => write!(self.out, "{{\"{name}\":")?,
            (true, _) => write!(self.out, ",\"{name}\":")?,
            (false, 0) => {}
            (false, _) => self.out.write_all(b"\t")?,
        }
        self.fields += 1;
        Ok(self.out)
    }

    fn styled(&mut self, name: &str, text: &str, style: &str) -> Result<&mut Self> {
        let look = self.look;
        let out = self.field(name)?;
        match look {
            Look { json: true, .. } => json::write_to(out, &NbtTag::from(text))?,
            Look { colour: true, .. } if !style.is_empty() => {
                write!(out, "{style}{}{}", Printable(text), highlight::RESET)?
            }
            _ => write!(out, "{}", Printable(text))?,
        }
        Ok(self)
    }

    pub fn text(&mut self, name: &str, text: &str) -> Result<&mut Self> {
        self.styled(name, text, "")
    }

    pub fn warning(&mut self, name: &str, text: &str) -> Result<&mut Self> {
        self.styled(name, text, highlight::WARNING)
    }

    pub fn path(&mut self, path: &str) -> Result<&mut Self> {
        self.styled("path", path, highlight::KEY)
    }

    /// Something that displays the same in a column and in JSON, such as a number.
    pub fn plain(&mut self, name: &str, value: impl Display) -> Result<&mut Self> {
        write!(self.field(name)?, "{value}")?;
        Ok(self)
    }

    pub fn file(&mut self, file: &Path) -> Result<&mut Self> {
        self.styled("file", &file.to_string_lossy(), highlight::LOCATION)
    }

    pub fn location(&mut self, location: &Location) -> Result<&mut Self> {
        if !self.look.json {
            return self.styled("", &location.to_string(), highlight::LOCATION);
        }
        self.file(&location.file)?;
        if let RecordKey::Database(key) = &location.key {
            self.text("key", &key.to_string())?;
        }
        location.chunk.iter().try_for_each(|chunk| self.plain("chunk", format_args!("[{chunk}]")).map(drop))?;
        match location.root {
            Some(root) => self.plain("root", root),
            None => Ok(self),
        }
    }

    /// An empty column, or no JSON fields, if there is none.
    pub fn position(&mut self, position: Option<&Position>) -> Result<&mut Self> {
        match position {
            Some(Position { dimension, block: [x, y, z] }) if self.look.json => {
                self.text("dimension", dimension)?.plain("pos", format_args!("[{x},{y},{z}]"))
            }
            Some(position) => self.plain("", position),
            None if self.look.json => Ok(self),
            None => self.plain("", ""),
        }
    }

    /// One side of a change, which may be absent. On a terminal, it is shortened.
    pub fn side<'a>(&mut self, name: &str, tag: Option<impl AsNode<'a>>) -> Result<&mut Self> {
        let look = self.look;
        match tag {
            Some(tag) => look.tag(
                self.field(name)?,
                tag,
                PrintOptions {
                    array_limit: look.is_terminal.then_some(SHORT_ARRAY),
                    fold_depth: look.is_terminal.then_some(2),
                    ..PrintOptions::default()
                },
            )?,
            None if look.json => {}
            None => _ = self.plain("", "(none)")?,
        }
        Ok(self)
    }
}

/// Text goes to the consumer in pieces of about this size.
const PIECE: usize = 1 << 20;

/// Collects a worker's text for the consumer.
pub struct Pieces<'w, 'o, 'p, T> {
    out: &'w mut Output<'o, 'p, T>,
    text: Vec<u8>,
    /// Whether a piece that ends inside a line has gone out.
    is_in_line: bool,
}

impl<T: From<Vec<u8>>> Pieces<'_, '_, '_, T> {
    /// Sends what `write` writes. If it fails, its last, unfinished line is dropped where possible.
    pub fn send(out: &mut Output<'_, '_, T>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut pieces = Pieces { out, text: Vec::new(), is_in_line: false };
        let written = write(&mut pieces);
        if written.is_err() {
            pieces.text.truncate(pieces.text.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
            if pieces.text.is_empty() && pieces.is_in_line {
                pieces.text.push(b'\n');
            }
        }
        pieces.send_piece().and(written)
    }

    fn send_piece(&mut self) -> Result<()> {
        let Some(&last) = self.text.last() else { return Ok(()) };
        self.is_in_line = last != b'\n';
        let size = self.text.capacity();
        self.out.send_sized(std::mem::take(&mut self.text).into(), size)
    }
}

impl<T: From<Vec<u8>>> Write for Pieces<'_, '_, '_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.text.len() + bytes.len() > PIECE {
            self.send_piece().map_err(io::Error::other)?;
        }
        self.text.reserve(bytes.len().max(128));
        self.text.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
