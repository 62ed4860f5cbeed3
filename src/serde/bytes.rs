//! From and to a whole file's bytes in one call.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::from_node;
use super::ser::write_root;
use crate::error::{Error, Result};
use crate::file::{NbtReadOptions, NbtWriteOptions, with_reader};
use crate::kind::TagKind;
use crate::wire::with_wire;
use crate::write::Writer;

/// Reads the root of a file. To borrow from it or to reuse buffers, pass the root from a
/// [`Reader`](crate::Reader) to [`from_node`].
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8], options: &NbtReadOptions) -> Result<T> {
    with_reader(options, |reader| from_node(reader.read(bytes)?.root()?))
}

/// Writes `value` as a root with an empty name. Anything but a Compound is `UnexpectedTagType`.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T, options: &NbtWriteOptions) -> Result<Vec<u8>> {
    to_bytes_named("", value, options)
}

/// As [`to_bytes`], with a name for the root. The Java network encoding has none, and leaves it out.
///
/// ```
/// use nbtkit::{NbtReadOptions, NbtWriteOptions, nbt, read_bytes};
///
/// let bytes = nbtkit::serde::to_bytes_named("Schematic", &nbt!({}), &NbtWriteOptions::default())?;
/// assert_eq!(read_bytes(&bytes, &NbtReadOptions::default())?.name, "Schematic");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn to_bytes_named<T: Serialize + ?Sized>(name: &str, value: &T, options: &NbtWriteOptions) -> Result<Vec<u8>> {
    let (format, limits) = (options.format, options.limits());
    let name = format.names_its_root().then_some(name.into());
    options.layout().frame(format, None, &[], |out, at| {
        let (kind, end) =
            with_wire!(format.encoding(), W => write_root(Writer::<W>::new(out, at, limits), at, name, value))?;
        if kind == TagKind::Compound { Ok(end) } else { Err(Error::wrong_type(TagKind::Compound, kind)) }
    })
}
