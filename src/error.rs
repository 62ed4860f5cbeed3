//! The one error type.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::escape::Printable;
use crate::kind::TagKind;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// The operating system refused, a world is in use, or a file changed after it was read.
    Io,
    /// The input breaks its format.
    MalformedData,
    /// A tag has another type than the one that is needed.
    UnexpectedTagType,
    /// The input is sound, but uses something that this crate cannot read.
    UnsupportedFeature,
    /// The input is deeper or larger than the limits allow.
    LimitExceeded,
    /// The caller asked for something impossible, such as a missing key.
    InvalidArgument,
}

/// Why an error happened, where a program may want to act on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// A game or a server holds the world's lock.
    InUse,
    /// An old game, which holds no lock, wrote to the world in the last minutes.
    RecentlyPlayed,
    /// Another thread or process is saving the same file.
    BeingSaved,
    /// The file changed after it was read.
    ChangedMeanwhile,
    /// A run cannot be undone, since a file is no longer as the run left it.
    ChangedSinceBackup,
    /// The output file is there already.
    OutputExists,
    /// Binary input ends before its data does, so it may be the start of a sound document. The kind
    /// is `MalformedData`. Data that is cut inside a whole compressed stream, or inside the length
    /// that a Bedrock header states, has no such reason: no further bytes can mend it.
    NeedsMoreBytes,
    /// Which limit an error of the kind `LimitExceeded` ran into.
    Limit(Limit),
    /// A region's location table is blank, though its sectors hold chunks.
    WipedTable,
    /// A region cannot be rewritten, since the bytes of a chunk in it cannot be located.
    LostChunk,
    /// One document is needed, and the input is a region of which no chunk was chosen.
    NeedsChunk,
    /// One document is needed, and the input is a Bedrock world of which no record was chosen.
    NeedsKey,
    /// A change to a chunk or an area would reach several dimensions.
    NeedsDimension,
    /// An edit would resize or remove a palette, and leave the indices into it.
    PaletteShift,
    /// A walk was told to stop. Its jobs return `Ok`; only sending from a worker fails with this.
    Stopped,
    /// An edit would change a type, and does not [allow that](crate::Edit::allow_retyping).
    TypeChange {
        /// The type that is there.
        old: TagKind,
        /// The value's type.
        new: TagKind,
    },
}

/// A limit that an input can exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The nesting, which [`max_depth`](crate::NbtReadOptions::max_depth) sets.
    Depth,
    /// The bytes of a document, which
    /// [`max_decompressed_size`](crate::NbtReadOptions::max_decompressed_size) sets.
    Size,
    /// The number of tags in a document. It rises with the size limit.
    Tags,
    /// The memory of an owned tree or of an edit. It rises with the size limit.
    Memory,
    /// The length of one string or key, which is fixed.
    StringLength,
    /// The length of printed text that has to be held whole.
    TextLength,
    /// The number of steps in a path, which is fixed.
    PathLength,
    /// The size of a region file, which its format fixes.
    RegionSize,
}

/// An error with its kind, its cause and where it happened. One pointer wide.
///
/// One that came from the operating system has the [`io::Error`] as its
/// [`source`](std::error::Error::source). Any converts into an `io::Error`, and back without loss.
///
/// ```
/// use nbtkit::{ErrorKind, NbtReadOptions, Reason, read_bytes};
///
/// // The Int `a` has two of its four bytes.
/// let error = read_bytes(b"\x0a\0\0\x03\0\x01a\0\0", &NbtReadOptions::default()).unwrap_err();
/// assert_eq!((error.kind(), error.reason()), (ErrorKind::MalformedData, Some(Reason::NeedsMoreBytes)));
/// assert_eq!(error.to_string(), "the data is cut short (at byte 7, path a)");
/// assert_eq!(std::io::Error::from(error).kind(), std::io::ErrorKind::UnexpectedEof);
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    reason: Option<Reason>,
    message: String,
    offset: Option<usize>,
    line_column: Option<(usize, usize)>,
    /// Innermost first, the order in which an unwinding walk learns them.
    steps: Vec<String>,
    record: Option<String>,
    chunk: Option<(i32, i32)>,
    root: Option<usize>,
    file: Option<PathBuf>,
    /// Shared so that errors can be cloned. It is only ever read, so a panic cannot leave it broken.
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl Error {
    /// An error of your own, such as one that a scan's callback returns.
    #[cold]
    #[must_use]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            reason: None,
            message: message.to_string(),
            offset: None,
            line_column: None,
            steps: Vec::new(),
            record: None,
            chunk: None,
            root: None,
            file: None,
            source: None,
        }))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Why, if there is more to tell than the kind.
    pub fn reason(&self) -> Option<Reason> {
        self.0.reason
    }

    /// The cause alone, without any position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For binary input, the offset in the decompressed bytes.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// For text input, the line and the column in characters, both from 1.
    pub fn line_column(&self) -> Option<(usize, usize)> {
        self.0.line_column
    }

    /// The path that was reached, when it is below the root.
    pub fn path(&self) -> Option<String> {
        let steps = &self.0.steps;
        (!steps.is_empty()).then(|| join(steps.iter().rev().map(String::as_str)))
    }

    /// In a file of many records, the record's key as a location spells it, such as `3,-4`.
    pub fn record(&self) -> Option<&str> {
        self.0.record.as_deref()
    }

    /// For region input, the chunk's coordinates in the world.
    pub fn chunk(&self) -> Option<(i32, i32)> {
        self.0.chunk
    }

    /// In a file of several roots, the root's number from 0.
    pub fn root(&self) -> Option<usize> {
        self.0.root
    }

    /// The file that was being read or written.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// What the operating system reported, if the error came from there.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.source.as_ref().map(|source| source.kind())
    }

    /// The cause with its offset, line and path, but without the file and the chunk.
    pub fn cause(&self) -> String {
        self.0.cause()
    }

    #[cold]
    pub(crate) fn malformed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::MalformedData, message)
    }

    #[cold]
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    pub(crate) fn limit(limit: Limit, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::LimitExceeded, message).because(Reason::Limit(limit))
    }

    #[cold]
    pub(crate) fn cut_short(message: impl fmt::Display) -> Self {
        Self::malformed(message).because(Reason::NeedsMoreBytes)
    }

    /// For an error in bytes that are known to be complete, so that waiting for more is of no use.
    #[cold]
    pub(crate) fn in_whole_input(mut self) -> Self {
        self.0.reason.take_if(|reason| *reason == Reason::NeedsMoreBytes);
        self
    }

    #[cold]
    pub(crate) fn wrong_type(expected: impl fmt::Display, found: TagKind) -> Self {
        Self::new(ErrorKind::UnexpectedTagType, format_args!("expected {expected}, found {found}"))
    }

    #[cold]
    pub(crate) fn missing_key(key: &str) -> Self {
        Self::invalid(format_args!("there is no key {key:?}"))
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn because(mut self, reason: Reason) -> Self {
        self.0.reason = Some(reason);
        self
    }

    /// Rewrites the message and keeps the rest.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    pub(crate) fn at_offset(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// For an error in a part of the input that starts at `start`.
    #[cold]
    pub(crate) fn after_bytes(mut self, start: usize) -> Self {
        self.0.offset = self.0.offset.map(|offset| start + offset);
        self
    }

    /// Places the error just after `before`, the text that leads up to it.
    #[cold]
    pub(crate) fn after_text(self, before: &str) -> Self {
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        self.at_line_column(line, last_line.chars().count() + 1)
    }

    pub(crate) fn at_line_column(mut self, line: usize, column: usize) -> Self {
        self.0.line_column = Some((line, column));
        self
    }

    pub(crate) fn without_path(mut self) -> Self {
        self.0.steps.clear();
        self
    }

    /// Puts a step, as a path spells it, in front of the path.
    pub(crate) fn within_spelled(mut self, step: String) -> Self {
        self.0.steps.push(step);
        self
    }

    pub(crate) fn in_record(mut self, key: impl fmt::Display, chunk: Option<(i32, i32)>) -> Self {
        (self.0.record, self.0.chunk) = (Some(key.to_string()), chunk);
        self
    }

    pub(crate) fn in_root(mut self, root: usize) -> Self {
        self.0.root = Some(root);
        self
    }

    /// Names the file, unless a more exact one is named already.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

/// Names the file in the error of a call that worked on it.
pub(crate) trait InFile<T> {
    fn in_file(self, file: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, file: &Path) -> Result<T> {
        self.map_err(|error| error.into().in_file(file))
    }
}

impl Details {
    fn cause(&self) -> String {
        let mut places = Vec::new();
        places.extend(self.offset.map(|offset| format!("byte {offset}")));
        places.extend(self.line_column.map(|(line, column)| format!("line {line}, column {column}")));
        if !self.steps.is_empty() {
            let path = join(self.steps.iter().rev().take(STEPS_IN_MESSAGE).map(String::as_str));
            let rest = if self.steps.len() > STEPS_IN_MESSAGE { "…" } else { "" };
            places.push(format!("path {path}{rest}"));
        }
        let message = Printable(&self.message);
        if places.is_empty() { message.to_string() } else { format!("{message} (at {})", places.join(", ")) }
    }
}

/// Joins steps that are already spelled.
fn join<'a>(steps: impl Iterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for step in steps {
        if !path.is_empty() && !step.starts_with('[') {
            path.push('.');
        }
        path.push_str(step);
    }
    path
}

/// A refusal for depth would otherwise print hundreds of steps.
const STEPS_IN_MESSAGE: usize = 24;

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut location = self.file.as_deref().map(Path::to_string_lossy).unwrap_or_default().into_owned();
        match &self.record {
            Some(key) if location.is_empty() && self.chunk.is_some() => location = format!("chunk {key}"),
            Some(key) => location += &format!(":{key}"),
            None => {}
        }
        location.extend(self.root.map(|root| format!("#{root}")));
        if !location.is_empty() {
            write!(f, "{}: ", Printable(&location))?;
        }
        f.write_str(&self.cause())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0.source.as_ref()?.0)
    }
}

impl From<io::Error> for Error {
    #[cold]
    fn from(source: io::Error) -> Self {
        source.downcast().unwrap_or_else(|source| {
            let mut error = Self::new(ErrorKind::Io, &source);
            error.0.source = Some(Arc::new(AssertUnwindSafe(source)));
            error
        })
    }
}

/// Wraps the error, under the operating system's kind or else the nearest one.
impl From<Error> for io::Error {
    #[cold]
    fn from(error: Error) -> Self {
        let nearest = match (error.reason(), error.kind()) {
            (Some(Reason::NeedsMoreBytes), _) => io::ErrorKind::UnexpectedEof,
            (Some(Reason::OutputExists), _) => io::ErrorKind::AlreadyExists,
            (Some(Reason::InUse | Reason::RecentlyPlayed | Reason::BeingSaved), _) => io::ErrorKind::ResourceBusy,
            (_, ErrorKind::Io) => io::ErrorKind::Other,
            (_, ErrorKind::UnsupportedFeature) => io::ErrorKind::Unsupported,
            (_, ErrorKind::InvalidArgument) => io::ErrorKind::InvalidInput,
            (_, ErrorKind::MalformedData | ErrorKind::UnexpectedTagType | ErrorKind::LimitExceeded) => {
                io::ErrorKind::InvalidData
            }
        };
        Self::new(error.io_kind().unwrap_or(nearest), error)
    }
}
