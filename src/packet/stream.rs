//! Reads exactly one tag from a stream.

use std::io::{self, BufRead, Read};

use super::read::root;
use super::{Buffers, Protocol};
use crate::error::{Error, Result};
use crate::index::{Arrived, Progress};
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::tag::NbtTag;
use crate::view::NbtRef;

/// What a tag can be read from without taking a byte after it: any [`BufRead`], or any [`Read`] inside
/// [`Unbuffered`]. Sealed.
#[diagnostic::on_unimplemented(note = "put a reader in a `BufReader`, or in `nbtkit::packet::Unbuffered`")]
pub trait Stream: sealed::Offer {}

impl<R: BufRead + ?Sized> Stream for R {}
impl<R: Read> Stream for Unbuffered<R> {}

/// Makes a [`Stream`] of a reader that has no buffer. It is asked only for bytes that are sure to be
/// the tag's, which takes several reads for each entry; a `BufReader` is faster.
///
/// ```
/// use nbtkit::nbt;
/// use nbtkit::packet::{Protocol, Unbuffered};
///
/// let mut socket: &[u8] = b"\x08\x00\x02hi and more";
/// assert_eq!(Protocol::JAVA.read_from(&mut Unbuffered(&mut socket))?, Some(nbt!("hi")));
/// assert_eq!(socket, b" and more");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Debug)]
pub struct Unbuffered<R>(pub R);

mod sealed {
    pub trait Offer {
        /// Appends some bytes, or none at the stream's end. The next `sure` are the tag's. Up to `most`
        /// may be appended if those that are not taken stay in the stream.
        fn offer(&mut self, bytes: &mut Vec<u8>, sure: usize, most: usize) -> std::io::Result<()>;

        /// Takes this many of the bytes that were just offered.
        fn accept(&mut self, len: usize);
    }
}

/// What follows a tag is copied in vain, so a look ahead is no longer than this or the tag so far.
const LOOK_AHEAD: usize = 256;

/// A buffer grows as bytes arrive, by at most this much, and not by what they claim.
const LONGEST_READ: usize = 8 << 10;

impl<R: BufRead + ?Sized> sealed::Offer for R {
    #[inline]
    fn offer(&mut self, bytes: &mut Vec<u8>, sure: usize, most: usize) -> io::Result<()> {
        let ready = self.fill_buf()?;
        let len = sure.max(bytes.len()).max(LOOK_AHEAD).min(most).min(ready.len());
        bytes.extend_from_slice(&ready[..len]);
        Ok(())
    }

    #[inline]
    fn accept(&mut self, len: usize) {
        self.consume(len);
    }
}

impl<R: Read> sealed::Offer for Unbuffered<R> {
    #[inline]
    fn offer(&mut self, bytes: &mut Vec<u8>, sure: usize, _: usize) -> io::Result<()> {
        let start = bytes.len();
        bytes.resize(start + sure.min(LONGEST_READ), 0);
        let mut end = start;
        // Filling the room before it is cut keeps the zeroing linear when bytes come one at a time.
        let outcome = loop {
            match self.0.read(&mut bytes[end..]) {
                Ok(len) if len == 0 || end + len == bytes.len() => break Ok(len),
                Ok(len) => end += len,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        outcome.map(|len| bytes.truncate(end + len))
    }

    #[inline]
    fn accept(&mut self, _: usize) {}
}

impl Protocol {
    /// Views the next tag of a stream, and leaves all that follows it there. It waits for no byte
    /// after the tag, and takes linear time however the bytes arrive.
    ///
    /// If the stream ends first, the error's reason is [`NeedsMoreBytes`](crate::Reason::NeedsMoreBytes),
    /// and its offset is how many bytes came. After any error, a part of the tag may be gone from the
    /// stream, so collect the bytes of a non-blocking one for [`view`](Self::view).
    #[inline]
    pub fn view_from<'a>(
        &self,
        stream: &mut (impl Stream + ?Sized),
        Buffers { arena, bytes }: &'a mut Buffers,
    ) -> Result<Option<NbtRef<'a>>> {
        let (mut tape, mut progress) = (self.tape(arena).with_room_for(LOOK_AHEAD), Progress::default());
        let mut least = 1;
        bytes.clear();
        while least <= self.limits.size {
            let had = bytes.len();
            match stream.offer(bytes, least - had, self.limits.size - had) {
                Ok(()) if bytes.len() == had => return Err(ended(had)),
                Ok(()) => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            }
            if bytes[0] == TagKind::End.id() {
                stream.accept(1);
                return Ok(None);
            }
            match tape.resume_root(bytes, self.names_its_root, &mut progress)? {
                Arrived::Part(len) => least = len,
                Arrived::Whole(end) => {
                    stream.accept(end - had);
                    return Ok(Some(root(tape.finish(&bytes[..end]))));
                }
            }
            stream.accept(bytes.len() - had);
        }
        Err(self.too_large(least))
    }

    /// As [`view_from`](Self::view_from), into an owned tag.
    ///
    /// ```
    /// use nbtkit::{nbt, packet::Protocol};
    ///
    /// let mut stream = std::io::BufReader::new(&b"\x08\x00\x02hi\x01\x07"[..]);
    /// assert_eq!(Protocol::JAVA.read_from(&mut stream)?, Some(nbt!("hi")));
    /// assert_eq!(Protocol::JAVA.read_from(&mut stream)?, Some(nbt!(7i8)));
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[inline]
    pub fn read_from(&self, stream: &mut (impl Stream + ?Sized)) -> Result<Option<NbtTag>> {
        let mut tag = None;
        self.view_from(stream, Lent::new().get())?.map_or(Ok(()), |root| root.build_in(&mut tag))?;
        Ok(tag)
    }
}

#[cold]
fn ended(len: usize) -> Error {
    Error::cut_short(if len == 0 { "the stream ended before a tag" } else { "the stream ended inside a tag" })
        .at_offset(len)
}
