//! The canonical writer, for views, owned tags and serde alike.

mod buffer;
mod tree;
mod writer;

pub(crate) use buffer::collect;
pub(crate) use writer::Writer;
use writer::checked_length;

use crate::error::Result;
use crate::limits::Limits;
use crate::node::Node;
use crate::text::StrRef;
use crate::wire::{Encoding, with_wire};

/// Appends tags to a buffer in one encoding.
#[derive(Clone, Copy)]
pub(crate) struct Encoder {
    pub encoding: Encoding,
    pub limits: Limits,
}

impl Encoder {
    /// Writes a root or an entry that lies inside `depth` containers: its type, name and payload.
    pub fn tag<'a>(self, out: &mut Vec<u8>, name: Option<StrRef<'_>>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        self.tag_at(out, out.len(), name, tag, depth).map(|end| out.truncate(end))
    }

    /// As `tag`, in a buffer that may be longer than what is written. Returns the offset after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tag_at<'a>(
        self,
        out: &mut Vec<u8>,
        at: usize,
        name: Option<StrRef<'_>>,
        tag: impl Node<'a>,
        depth: usize,
    ) -> Result<usize> {
        with_wire!(self.encoding, W => {
            let writer = &mut Writer::<W>::new(out, at, self.limits);
            let at = writer.root_head(at, tag.kind(), name)?;
            writer.tag(at, tag, depth)
        })
    }

    pub fn payload<'a>(self, out: &mut Vec<u8>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        let at = out.len();
        let end = with_wire!(self.encoding, W => Writer::<W>::new(out, at, self.limits).tag(at, tag, depth));
        end.map(|end| out.truncate(end))
    }

    pub fn length(self, out: &mut Vec<u8>, len: usize) -> Result<()> {
        checked_length(len).map(|len| self.encoding.put_int(out, len))
    }
}
