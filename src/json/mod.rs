//! Plain JSON output, for tools such as `jq`.
//!
//! It drops the tag types, so it cannot be read back. For JSON that can, write a
//! [`Document`](crate::Document) as [`Format::TypedJson`](crate::Format::TypedJson).
//!
//! ```
//! let tag = nbtkit::nbt!({ "Pos": [0.5, f64::NAN], "UUID": [I; 1, 2] });
//! assert_eq!(nbtkit::json::write(&tag)?, r#"{"Pos":[0.5,"NaN"],"UUID":[1,2]}"#);
//! # Ok::<(), nbtkit::Error>(())
//! ```

pub(crate) mod typed;
#[cfg(feature = "typed-json")]
mod typed_read;

use std::io;

use crate::error::Result;
use crate::node::AsNode;
use crate::print::{Dialect, Printer};

/// JSON on one line. Longs keep all their digits; NaN and the infinities become strings.
pub fn write<'a>(tag: impl AsNode<'a>) -> Result<String> {
    let mut printer = Printer::new(Dialect::Json, false, None);
    printer.print(tag.as_node())?;
    printer.into_string()
}

/// Streams the text of [`write()`] to `writer`.
pub fn write_to<'a>(mut writer: impl io::Write, tag: impl AsNode<'a>) -> Result<()> {
    let mut printer = Printer::new(Dialect::Json, false, Some(&mut writer));
    printer.print(tag.as_node())?;
    printer.flush()
}
