//! Tags inside network packets: one at a time, of any type, with something else before and after.
//!
//! A [`Protocol`] has an encoding and limits, and every call is one of its methods.
//!
//! | | From a slice | From a [`Stream`] | To a `Vec<u8>` | To a writer |
//! |---|---|---|---|---|
//! | view | [`view`](Protocol::view) | [`view_from`](Protocol::view_from) | [`write`](Protocol::write) | [`write_to`](Protocol::write_to) |
//! | owned tag | [`read`](Protocol::read) | [`read_from`](Protocol::read_from) | [`write`](Protocol::write) | [`write_to`](Protocol::write_to) |
//! | serde | `deserialize` | `deserialize_from` | `serialize` | `serialize_to` |
//!
//! ```
//! use nbtkit::packet::{Buffers, Protocol};
//! use nbtkit::{Reason, nbt};
//!
//! let mut packet = Vec::new();
//! Protocol::JAVA.write(&mut packet, &nbt!({ "text": "hi" }))?;
//! packet.push(7);
//!
//! let (mut input, mut buffers) = (&packet[..], Buffers::new());
//! let chat = Protocol::JAVA.view(&mut input, &mut buffers)?.expect("a tag was written");
//! assert_eq!(chat.get("text").unwrap().to_str()?, "hi");
//! assert_eq!(input, [7]);
//!
//! let error = Protocol::JAVA.read(&mut &packet[..5]).unwrap_err();
//! assert_eq!(error.reason(), Some(Reason::NeedsMoreBytes));
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! A lone `00` is "no tag", and reads as `None`. A root's name is skipped, and written empty. Strings
//! are read strictly. An error's offset counts from the tag's first byte.

mod read;
#[cfg(feature = "serde")]
mod serde;
mod stream;
mod write;

pub use read::Buffers;
pub use stream::{Stream, Unbuffered};

use crate::error::{Error, Limit};
use crate::limits::{DEFAULT_DEPTH, DEPTH_CAP, Limits};
use crate::wire::Encoding;

/// How a connection encodes its tags, and how large they may be. Both limits apply to writing too.
///
/// ```
/// use nbtkit::packet::Protocol;
/// use nbtkit::{Limit, Reason};
///
/// const FROM_CLIENTS: Protocol = Protocol::JAVA.max_size(32 << 10).max_depth(16);
///
/// // A ByteArray that claims a megabyte.
/// let error = FROM_CLIENTS.read(&mut &[0x07, 0x00, 0x10, 0x00, 0x00][..]).unwrap_err();
/// assert_eq!(error.reason(), Some(Reason::Limit(Limit::Size)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Protocol {
    encoding: Encoding,
    names_its_root: bool,
    limits: Limits,
}

impl Protocol {
    /// Java Edition from 1.20.2.
    pub const JAVA: Self = Self { names_its_root: false, ..Self::JAVA_NAMED };

    /// Java Edition before 1.20.2, where a root has a name.
    pub const JAVA_NAMED: Self =
        Self { encoding: Encoding::Big, names_its_root: true, limits: Limits { depth: DEFAULT_DEPTH, size: 2 << 20 } };

    /// Bedrock Edition, with varints.
    pub const BEDROCK: Self = Self { encoding: Encoding::Varint, ..Self::JAVA_NAMED };

    /// Bedrock Edition without varints, as in an item's extra data.
    pub const BEDROCK_FIXED: Self = Self { encoding: Encoding::Little, ..Self::JAVA_NAMED };

    /// Sets the most bytes of one tag. The default is 2 MiB.
    #[must_use]
    pub const fn max_size(mut self, bytes: usize) -> Self {
        self.limits.size = if bytes < Limits::WIDEST.size { bytes } else { Limits::WIDEST.size };
        self
    }

    /// Sets the deepest nesting, where the root is 1. The default is 512, and the most [`DEPTH_CAP`].
    #[must_use]
    pub const fn max_depth(mut self, depth: usize) -> Self {
        self.limits.depth = if depth < DEPTH_CAP { depth } else { DEPTH_CAP };
        self
    }

    #[cold]
    fn too_large(&self, least: usize) -> Error {
        let most = self.limits.size;
        let why = format_args!("the tag takes at least {least} bytes, and the size limit is {most}; raise max_size");
        Error::limit(Limit::Size, why)
    }
}
