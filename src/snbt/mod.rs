//! SNBT, the text form that the game's commands use.
//!
//! ```
//! use nbtkit::snbt;
//!
//! let tag = snbt::parse("{ Health: 20f, Tags: ['a'] }")?;
//! assert_eq!(snbt::write(&tag)?, r#"{Health:20.0f,Tags:["a"]}"#);
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! SNBT cannot carry a root's name, an empty list's element type or a NaN's payload.

mod display;
mod literal;
mod number;
mod outline;
mod parser;
mod place;
#[cfg(feature = "world")]
mod revision;
mod string;

use std::io;

#[doc(hidden)]
pub use crate::tag::macro_lists as __macro_lists;
pub use literal::Literal;
pub(crate) use literal::Shape;
pub(crate) use outline::Outline;
pub(crate) use parser::Parser;
pub(crate) use place::{Place, Retyping, takes_any, type_change};
#[cfg(feature = "world")]
pub(crate) use revision::revised;

use crate::error::Result;
use crate::limits::{DEFAULT_DEPTH, DEFAULT_SIZE, Limits};
use crate::node::AsNode;
use crate::print::{Dialect, Printer};
use crate::tag::NbtTag;

/// How to parse.
#[derive(Clone, Debug)]
pub struct ParseOptions {
    /// Also take what people paste and save: mixed lists, more suffixes, newlines for commas,
    /// whole-line comments and the old `[0:"a",1:"b"]`. Off by default.
    pub lenient: bool,
    /// The deepest nesting: 512 by default, and at most [`DEPTH_CAP`](crate::DEPTH_CAP).
    pub max_depth: i32,
    /// The tree may take memory as if read under this
    /// [`max_decompressed_size`](crate::NbtReadOptions::max_decompressed_size).
    pub max_decompressed_size: i64,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self { lenient: false, max_depth: DEFAULT_DEPTH as i32, max_decompressed_size: DEFAULT_SIZE as i64 }
    }
}

/// How to lay out the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// One line without spaces.
    #[default]
    Compact,
    /// A line for each entry and element, indented by four spaces.
    Pretty,
    /// Compact, for a command block: mixed lists are unwrapped, `§` is escaped, and what the game cannot read
    /// (NaN, infinities, an empty key) is `InvalidArgument`.
    Game,
}

/// How to print. Folded or shortened text is for people, and does not parse.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// The layout.
    pub style: Style,
    /// Show this many levels, and fold deeper ones to `{…}` and `[…]`.
    pub fold_depth: Option<usize>,
    /// Show this many elements of an array.
    pub array_limit: Option<usize>,
}

impl From<Style> for PrintOptions {
    fn from(style: Style) -> Self {
        Self { style, ..Self::default() }
    }
}

impl PrintOptions {
    fn printer(self, writer: Option<&mut dyn io::Write>) -> Printer<'_> {
        let dialect = if self.style == Style::Game { Dialect::Game } else { Dialect::Snbt };
        let mut printer = Printer::new(dialect, self.style == Style::Pretty, writer);
        printer.fold_depth = self.fold_depth.unwrap_or(usize::MAX);
        printer.array_limit = self.array_limit.unwrap_or(usize::MAX);
        printer
    }
}

/// Parses one value, strictly.
pub fn parse(text: &str) -> Result<NbtTag> {
    parse_with(text, &ParseOptions::default())
}

/// Parses one value. An error has a line and a column.
pub fn parse_with(text: &str, options: &ParseOptions) -> Result<NbtTag> {
    Parser::new(text, options.lenient, Limits::new(options.max_depth, options.max_decompressed_size)).only_value()
}

/// Compact text. Fails on a view's string that does not decode, and beyond
/// [`DEPTH_CAP`](crate::DEPTH_CAP).
pub fn write<'a>(tag: impl AsNode<'a>) -> Result<String> {
    write_with(tag, Style::Compact)
}

/// Pretty text, with the errors of [`write()`].
pub fn write_pretty<'a>(tag: impl AsNode<'a>) -> Result<String> {
    write_with(tag, Style::Pretty)
}

/// Text in a [`Style`], or with [`PrintOptions`].
pub fn write_with<'a>(tag: impl AsNode<'a>, options: impl Into<PrintOptions>) -> Result<String> {
    let mut printer = options.into().printer(None);
    printer.print(tag.as_node())?;
    printer.into_string()
}

/// Streams text to `writer` in large pieces, so that memory does not grow with the output.
pub fn write_to<'a>(mut writer: impl io::Write, tag: impl AsNode<'a>, options: impl Into<PrintOptions>) -> Result<()> {
    let mut printer = options.into().printer(Some(&mut writer));
    printer.print(tag.as_node())?;
    printer.flush()
}
