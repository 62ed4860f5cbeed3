//! How the encodings store numbers and lengths.

use std::fmt;

use crate::kind::TagKind;
use crate::limits::LONGEST_STRING;
use crate::text::Charset;

/// One of the five binary encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum NbtFormat {
    /// Java Edition files and chunks: big-endian, with a named root.
    #[default]
    Java,
    /// The Java Edition protocol from 1.20.2: as `Java`, but the root has no name.
    Network,
    /// Bedrock Edition files: little-endian.
    Bedrock,
    /// Bedrock's `level.dat`: as `Bedrock`, after a header with a version and a length.
    BedrockLevel,
    /// The Bedrock Edition protocol: little-endian, with varints.
    BedrockNetwork,
}

impl NbtFormat {
    #[inline]
    pub(crate) fn encoding(self) -> Encoding {
        match self {
            Self::Java | Self::Network => Encoding::Big,
            Self::Bedrock | Self::BedrockLevel => Encoding::Little,
            Self::BedrockNetwork => Encoding::Varint,
        }
    }

    #[inline]
    pub(crate) fn names_its_root(self) -> bool {
        self != Self::Network
    }

    /// Whether this is one of Bedrock Edition's three encodings.
    pub fn is_bedrock(self) -> bool {
        self.encoding() != Encoding::Big
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Network => "java-network",
            Self::Bedrock => "bedrock",
            Self::BedrockLevel => "bedrock-level",
            Self::BedrockNetwork => "bedrock-network",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Java, Self::Network, Self::Bedrock, Self::BedrockLevel, Self::BedrockNetwork];
        all.into_iter().find(|format| format.name() == name)
    }
}

/// A short name, such as `java-network`.
impl fmt::Display for NbtFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What is left of a format without its root framing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Big,
    Little,
    Varint,
    /// `Big` with 32-bit string lengths. It can hold every tree, so text files are indexed in it.
    /// It is never stored.
    Wide,
}

/// An [`Encoding`] as a type, so that the parser and the writer are compiled once for each.
pub(crate) trait Wire {
    const ENCODING: Encoding;
}

pub(crate) struct Fixed<const ID: u8>;

impl<const ID: u8> Wire for Fixed<ID> {
    const ENCODING: Encoding = [Encoding::Big, Encoding::Little, Encoding::Varint, Encoding::Wide][ID as usize];
}

/// Evaluates `$body` with `$wire` as the [`Wire`] of `$encoding`.
macro_rules! with_wire {
    ($encoding:expr, $wire:ident => $body:expr) => {
        with_wire!(@each $encoding, $wire, $body, Big Little Varint Wide)
    };
    (@each $encoding:expr, $wire:ident, $body:expr, $($name:ident)*) => {
        match $encoding {
            $($crate::wire::Encoding::$name => {
                type $wire = $crate::wire::Fixed<{ $crate::wire::Encoding::$name as u8 }>;
                $body
            })*
        }
    };
}
pub(crate) use with_wire;

/// Why a number or a length could not be read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BadNumber {
    Cut,
    LongVarint,
}

/// A value and the offset after it.
type Read<T> = Result<(T, usize), BadNumber>;

/// Takes the bytes of numbers.
pub(crate) trait Sink {
    fn put<const N: usize>(&mut self, bytes: [u8; N]);
}

impl Sink for Vec<u8> {
    #[inline]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.extend_from_slice(&bytes);
    }
}

/// Marks the branch that calls it as rare.
#[cold]
#[inline]
pub(crate) fn rarely() {}

#[inline]
fn block<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], BadNumber> {
    bytes.get(at..at + N).and_then(|block| block.try_into().ok()).ok_or(BadNumber::Cut)
}

#[inline]
fn varint<const BITS: u32>(bytes: &[u8], mut at: usize) -> Read<u64> {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = *bytes.get(at).ok_or(BadNumber::Cut)?;
        at += 1;
        if shift + 7 > BITS && byte >> (BITS - shift) != 0 {
            return Err(BadNumber::LongVarint);
        }
        value |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok((value, at));
        }
        shift += 7;
    }
}

#[inline]
fn zigzag<const BITS: u32>(bytes: &[u8], at: usize) -> Read<i64> {
    varint::<BITS>(bytes, at).map(|(folded, end)| ((folded >> 1) as i64 ^ -((folded & 1) as i64), end))
}

#[inline]
pub(crate) fn put_varint(out: &mut impl Sink, mut value: u64) {
    while value >= 0x80 {
        out.put([value as u8 | 0x80]);
        value >>= 7;
    }
    out.put([value as u8]);
}

macro_rules! fixed_width {
    ($($read:ident $put:ident $number:ty;)*) => {$(
        #[inline]
        pub fn $read(self, bytes: &[u8], at: usize) -> Read<$number> {
            let block = block(bytes, at)?;
            let value = if self.is_big_endian() { <$number>::from_be_bytes(block) } else { <$number>::from_le_bytes(block) };
            Ok((value, at + size_of::<$number>()))
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $put(self, out: &mut impl Sink, value: $number) {
            out.put(if self.is_big_endian() { value.to_be_bytes() } else { value.to_le_bytes() });
        }
    )*};
}

impl Encoding {
    #[inline]
    pub fn is_big_endian(self) -> bool {
        matches!(self, Self::Big | Self::Wide)
    }

    #[inline]
    pub fn charset(self, lenient: bool) -> Charset {
        match (self.is_big_endian(), lenient) {
            (true, true) => Charset::JavaLenient,
            (true, false) => Charset::Java,
            (false, _) => Charset::Bedrock,
        }
    }

    /// The bytes that a number of this kind takes, or `None` for a varint.
    #[inline]
    pub fn width(self, number: TagKind) -> Option<usize> {
        match number {
            TagKind::Int | TagKind::Long if self == Self::Varint => None,
            // A table of widths by tag id, one byte each, in a constant: a shift is quicker than a load.
            _ => Some(usize::from((0x08_04_08_04_02_01_00_u64 >> (8 * (number.id() & 7))) as u8)),
        }
    }

    /// The offset after the number at `at`. A fixed-width number is not checked against the end.
    #[inline]
    pub fn skip_number(self, number: TagKind, bytes: &[u8], at: usize) -> Result<usize, BadNumber> {
        match self.width(number) {
            Some(width) => Ok(at + width),
            None if number == TagKind::Int => Ok(varint::<32>(bytes, at)?.1),
            None => Ok(varint::<64>(bytes, at)?.1),
        }
    }

    fixed_width! {
        short put_short i16;
        fixed_int put_fixed_int i32;
        fixed_long put_fixed_long i64;
        float put_float f32;
        double put_double f64;
    }

    /// An Int, or the length of a list or an array.
    #[inline]
    pub fn int(self, bytes: &[u8], at: usize) -> Read<i32> {
        match self {
            Self::Varint => zigzag::<32>(bytes, at).map(|(value, end)| (value as i32, end)),
            _ => self.fixed_int(bytes, at),
        }
    }

    #[inline]
    pub fn long(self, bytes: &[u8], at: usize) -> Read<i64> {
        match self {
            Self::Varint => zigzag::<64>(bytes, at),
            _ => self.fixed_long(bytes, at),
        }
    }

    #[inline]
    pub fn put_int(self, out: &mut impl Sink, value: i32) {
        match self {
            Self::Varint => self.put_long(out, value.into()),
            _ => self.put_fixed_int(out, value),
        }
    }

    #[inline]
    pub fn put_long(self, out: &mut impl Sink, value: i64) {
        match self {
            Self::Varint => put_varint(out, (value << 1 ^ value >> 63) as u64),
            _ => self.put_fixed_long(out, value),
        }
    }

    /// The length of the string at `at`, and where its bytes start. A 16-bit length is not
    /// checked against the end.
    #[inline]
    pub fn string_len(self, bytes: &[u8], at: usize) -> Read<usize> {
        let (len, start) = self.stated_string_len(bytes, at)?;
        let is_short = matches!(self, Self::Big | Self::Little);
        if is_short || len <= bytes.len() - start { Ok((len, start)) } else { Err(BadNumber::Cut) }
    }

    /// As `string_len`, however much of the string is there.
    #[inline]
    pub fn stated_string_len(self, bytes: &[u8], at: usize) -> Read<usize> {
        match self {
            Self::Big | Self::Little => {
                let both = bytes.get(at..at + 2).ok_or(BadNumber::Cut)?;
                let (high, low) = if self == Self::Big { (both[0], both[1]) } else { (both[1], both[0]) };
                // The branch is predicted, so finding the next tag need not wait for the high byte.
                if high == 0 {
                    return Ok((low.into(), at + 2));
                }
                rarely();
                Ok((usize::from(high) << 8 | usize::from(low), at + 2))
            }
            Self::Varint => varint::<32>(bytes, at).map(|(len, start)| (len as usize, start)),
            Self::Wide => self.fixed_int(bytes, at).map(|(len, start)| (len as u32 as usize, start)),
        }
    }

    #[inline]
    pub fn longest_string(self) -> usize {
        match self {
            Self::Big | Self::Little => u16::MAX.into(),
            Self::Varint | Self::Wide => LONGEST_STRING,
        }
    }

    #[inline]
    pub fn put_string_len(self, out: &mut impl Sink, len: usize) {
        match self {
            Self::Big | Self::Little => self.put_short(out, len as i16),
            Self::Varint => put_varint(out, len as u64),
            Self::Wide => self.put_fixed_int(out, len as i32),
        }
    }
}
