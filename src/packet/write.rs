//! Appends a tag to a buffer, or gives it to a writer.

use std::io;

use super::Protocol;
use crate::error::Result;
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::node::AsNode;
use crate::text::StrRef;
use crate::write::Encoder;

/// Room for the writer to finish most packets.
const USUAL: usize = 256;

impl Protocol {
    /// Appends a view or an owned tag of any type. An error leaves `out` as it was.
    ///
    /// ```
    /// use nbtkit::{nbt, packet::Protocol};
    ///
    /// let mut packet = vec![0x72];
    /// Protocol::JAVA.write(&mut packet, &nbt!("hi"))?;
    /// assert_eq!(packet, b"\x72\x08\x00\x02hi");
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[inline]
    pub fn write<'a>(&self, out: &mut Vec<u8>, tag: impl AsNode<'a>) -> Result<()> {
        self.append(out, |out, at| self.encode(out, at, tag))
    }

    /// As [`write`](Self::write), where `None` is "no tag": a lone `00`.
    #[inline]
    pub fn write_optional<'a>(&self, out: &mut Vec<u8>, tag: Option<impl AsNode<'a>>) -> Result<()> {
        let Some(tag) = tag else {
            out.push(TagKind::End.id());
            return Ok(());
        };
        self.write(out, tag)
    }

    /// As [`write`](Self::write), in one `write_all`. Nothing is written if the tag cannot be.
    #[inline]
    pub fn write_to<'a>(&self, writer: impl io::Write, tag: impl AsNode<'a>) -> Result<()> {
        self.send(writer, |out, at| self.encode(out, at, tag))
    }

    #[inline(always)]
    fn encode<'a>(&self, out: &mut Vec<u8>, at: usize, tag: impl AsNode<'a>) -> Result<usize> {
        Encoder { encoding: self.encoding, limits: self.limits }.tag_at(out, at, self.root_name(), tag.as_node(), 0)
    }

    #[inline(always)]
    pub(super) fn root_name(&self) -> Option<StrRef<'static>> {
        self.names_its_root.then_some("".into())
    }

    /// Keeps what `encode` writes from an offset up to the one that it returns.
    #[inline(always)]
    pub(super) fn append(
        &self,
        out: &mut Vec<u8>,
        encode: impl FnOnce(&mut Vec<u8>, usize) -> Result<usize>,
    ) -> Result<()> {
        let start = out.len();
        // The writer would lengthen the buffer as it goes, which is slower than this.
        if out.capacity() - start >= USUAL {
            out.extend_from_slice(&[0; USUAL]);
        }
        let end = encode(out, start).and_then(|end| self.check_size(end - start).map(|()| end));
        out.truncate(*end.as_ref().unwrap_or(&start));
        end.map(drop)
    }

    /// As `append`, by way of a buffer that the thread keeps.
    #[inline(always)]
    pub(super) fn send(
        &self,
        mut writer: impl io::Write,
        encode: impl FnOnce(&mut Vec<u8>, usize) -> Result<usize>,
    ) -> Result<()> {
        let mut lent = Lent::new();
        let bytes = lent.get();
        let end = encode(bytes, 0)?;
        self.check_size(end)?;
        Ok(writer.write_all(&bytes[..end])?)
    }

    #[inline(always)]
    fn check_size(&self, len: usize) -> Result<()> {
        if len > self.limits.size { Err(self.too_large(len)) } else { Ok(()) }
    }
}
