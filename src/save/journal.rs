//! The text file in a backup folder that says what its runs did.
//!
//! Each line stands alone, so that runs can share a folder: a verb, the folder that the copies are
//! relative to, a path below it, and for `left` a fingerprint. Tabs separate them.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::{create_folders_for, os};
use crate::error::{Error, InFile, Result};

pub(crate) const JOURNAL: &str = "nbtkit-undo.txt";

const HEADING: &str = "# What nbtkit saved, created and left behind. Undoing needs this file.\n";

/// Tells one content of a file from another, also after the file was copied or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fingerprint {
    Missing,
    Content { len: u64, crc: u32 },
}

impl Fingerprint {
    pub fn of(path: &Path) -> Result<Self> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::Missing),
            opened => io::BufReader::with_capacity(256 << 10, opened.in_file(path)?),
        };
        let mut sink = flate2::CrcWriter::new(io::sink());
        let len = io::copy(&mut file, &mut sink).in_file(path)?;
        Ok(Self::Content { len, crc: sink.crc().sum() })
    }

    fn parse(text: &str) -> Option<Self> {
        let Some((len, crc)) = text.split_once(':') else { return (text == "missing").then_some(Self::Missing) };
        Some(Self::Content { len: len.parse().ok()?, crc: u32::from_str_radix(crc, 16).ok()? })
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Content { len, crc } => write!(f, "{len}:{crc:08x}"),
        }
    }
}

/// What one line says about its file.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    /// It is about to be copied.
    Saved,
    /// It is about to be created.
    Created,
    /// The run has left it so.
    Left(Fingerprint),
}

pub(super) struct JournalWriter(File, PathBuf);

impl JournalWriter {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(JOURNAL);
        create_folders_for(&path)?;
        let open = || {
            let mut file = OpenOptions::new().append(true).create(true).open(&path)?;
            let text = fs::read(&path)?;
            let whole = whole_lines(&text).len();
            if whole < text.len() {
                OpenOptions::new().write(true).open(&path)?.set_len(whole as u64)?;
            }
            if whole == 0 {
                file.write_all(HEADING.as_bytes())?;
            }
            os::sync_folder(folder).map(|()| file)
        };
        Ok(Self(open().in_file(&path)?, path))
    }

    pub fn add(&mut self, fact: Fact, base: &Path, relative: &Path) -> Result<()> {
        let names: Vec<_> = relative.iter().map(|name| escaped(name.as_ref())).collect();
        let place = format!("{}\t{}", escaped(base), names.join("/"));
        let line = match fact {
            Fact::Saved => format!("saved\t{place}\n"),
            Fact::Created => format!("created\t{place}\n"),
            Fact::Left(fingerprint) => format!("left\t{place}\t{fingerprint}\n"),
        };
        self.0.write_all(line.as_bytes()).in_file(&self.1)
    }

    pub fn sync(&self) -> Result<()> {
        os::sync(&self.0).in_file(&self.1)
    }
}

/// What the runs did to one file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct History {
    pub was_created: bool,
    /// `None` if the run ended before it changed the file, or just after.
    pub left: Option<Fingerprint>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// By base, and by the path below it.
    pub files: BTreeMap<(PathBuf, PathBuf), History>,
    pub last_base: Option<PathBuf>,
}

impl Journal {
    /// A folder of copies alone has an empty one.
    pub fn read(folder: &Path) -> Result<Self> {
        let (path, mut journal) = (folder.join(JOURNAL), Self::default());
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(journal),
            read => read.in_file(&path)?,
        };
        for (line, number) in String::from_utf8_lossy(whole_lines(&text)).lines().zip(1..) {
            if !line.starts_with('#') && journal.learn(line).is_none() {
                return Err(Error::malformed(format_args!("line {number} is not understood")).in_file(&path));
            }
        }
        Ok(journal)
    }

    fn learn(&mut self, line: &str) -> Option<()> {
        let (fact, base, relative) = match line.split('\t').collect::<Vec<_>>()[..] {
            ["saved", base, relative] => (Fact::Saved, base, relative),
            ["created", base, relative] => (Fact::Created, base, relative),
            ["left", base, relative, state] => (Fact::Left(Fingerprint::parse(state)?), base, relative),
            _ => return None,
        };
        let (base, relative) = (unescaped(base)?, unescaped(relative)?);
        let is_name = |part| matches!(part, Component::Normal(_));
        relative.file_name().filter(|_| relative.components().all(is_name))?;
        self.last_base = Some(base.clone());
        let history = self.files.entry((base, relative.iter().collect())).or_default();
        // The first run that changed the file decides what it goes back to.
        match fact {
            Fact::Left(fingerprint) => history.left = Some(fingerprint),
            _ if history.left.is_some() => {}
            _ => history.was_created = matches!(fact, Fact::Created),
        }
        Some(())
    }
}

/// A crash can cut the last line short.
fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)]
}

/// With `%XX` for each byte that would not survive in a line of text.
fn escaped(path: &Path) -> String {
    let mut text = String::new();
    for run in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for c in run.valid().chars() {
            if c == '%' || c.is_ascii_control() { _ = write!(text, "%{:02X}", c as u8) } else { text.push(c) }
        }
        run.invalid().iter().for_each(|byte| _ = write!(text, "%{byte:02X}"));
    }
    text
}

fn unescaped(text: &str) -> Option<PathBuf> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    os::path_from_bytes(bytes)
}
