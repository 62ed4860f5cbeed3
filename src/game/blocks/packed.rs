//! Indices of a few bits each, packed into words from the low bits up.

use std::fmt;

use crate::array::ArrayRef;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::Encoding;

/// What becomes of an index that does not fit into the rest of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// It starts the next word, as in chunks from 1.16.
    Padded,
    /// It goes on in the next word, as in older chunks and in Litematica.
    Spanning,
}

impl Packing {
    fn words(self, len: usize, bits: u32, word_bits: u32) -> usize {
        match self {
            Self::Padded => len.div_ceil((word_bits / bits) as usize),
            Self::Spanning => (len as u128 * u128::from(bits)).div_ceil(word_bits.into()) as usize,
        }
    }

    /// The bit at which an index starts.
    fn start(self, at: usize, bits: u32, word_bits: u32) -> (usize, u32) {
        let per_word = (word_bits / bits) as usize;
        let bit = at as u64 * u64::from(bits);
        match self {
            Self::Padded => (at / per_word, (at % per_word) as u32 * bits),
            Self::Spanning => ((bit / u64::from(word_bits)) as usize, (bit % u64::from(word_bits)) as u32),
        }
    }

    /// Packs indices of 1 to 32 `bits` into longs. One that does not fit is `InvalidArgument`.
    pub fn pack(self, indices: impl IntoIterator<Item = u32>, bits: u32) -> Result<Vec<i64>> {
        check_width(bits)?;
        let (mut longs, mut pending, mut filled) = (Vec::new(), 0u128, 0);
        for index in indices {
            if u64::from(index) >> bits != 0 {
                return Err(Error::invalid(format_args!("index {index} does not fit into {bits} bits")));
            }
            pending |= u128::from(index) << filled;
            filled += bits;
            if filled >= 64 || (self == Self::Padded && filled + bits > 64) {
                longs.push(pending as i64);
                (pending, filled) = (pending >> 64, filled.saturating_sub(64));
            }
        }
        longs.extend((filled > 0).then_some(pending as i64));
        Ok(longs)
    }
}

fn check_width(bits: u32) -> Result<()> {
    if (1..=32).contains(&bits) {
        Ok(())
    } else {
        Err(Error::invalid(format_args!("an index has 1 to 32 bits, not {bits}")))
    }
}

/// The width that a palette of `len` entries needs.
pub(super) fn bits_for(len: usize) -> u32 {
    len.next_power_of_two().ilog2()
}

#[derive(Clone, Copy)]
enum Words<'a> {
    Big(&'a [[u8; 8]]),
    Little(&'a [[u8; 8]]),
    /// Bedrock's.
    Short(&'a [[u8; 4]]),
}

impl<'a> Words<'a> {
    fn bits(self) -> u32 {
        if matches!(self, Self::Short(_)) { 32 } else { 64 }
    }

    fn bytes(self) -> &'a [u8] {
        match self {
            Self::Big(words) | Self::Little(words) => words.as_flattened(),
            Self::Short(words) => words.as_flattened(),
        }
    }

    /// Zero past the end.
    #[inline]
    fn get(self, at: usize) -> u64 {
        match self {
            Self::Big(words) => words.get(at).map_or(0, |&word| u64::from_be_bytes(word)),
            Self::Little(words) => words.get(at).map_or(0, |&word| u64::from_le_bytes(word)),
            Self::Short(words) => words.get(at).map_or(0, |&word| u32::from_le_bytes(word).into()),
        }
    }
}

/// Packed indices, read in place: a section's blocks, or a heightmap.
///
/// ```
/// use nbtkit::blocks::{Packed, Packing};
///
/// let longs = Packing::Padded.pack([3, 1, 30], 5)?;
/// let packed = Packed::new(longs[..].into(), 3, 5, Packing::Padded)?;
/// assert_eq!(packed.get(2), Some(30));
/// assert_eq!(Vec::from_iter(packed.iter()), [3, 1, 30]);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    words: Words<'a>,
    len: usize,
    bits: u32,
    packing: Packing,
}

impl<'a> Packed<'a> {
    /// `len` indices of 1 to 32 `bits`. Any other number of longs than they take is `MalformedData`.
    pub fn new(longs: ArrayRef<'a, i64>, len: usize, bits: u32, packing: Packing) -> Result<Self> {
        let words = match longs.as_stored() {
            (bytes, Encoding::Big | Encoding::Wide) => Words::Big(bytes.as_chunks().0),
            (bytes, Encoding::Little) => Words::Little(bytes.as_chunks().0),
            (_, Encoding::Varint) => {
                return Err(Error::new(ErrorKind::UnsupportedFeature, "packed indices cannot be read from varints"));
            }
        };
        check_width(bits)?;
        match packing.words(len, bits, 64) {
            due if due == longs.len() => Ok(Self { words, len, bits, packing }),
            due => Err(Error::malformed(format_args!(
                "{len} indices of {bits} bits take {due} longs, and there are {}",
                longs.len()
            ))),
        }
    }

    /// Takes padded indices in little-endian ints off the front of `bytes`.
    pub(super) fn take_ints(bytes: &mut &'a [u8], len: usize, bits: u32) -> Option<Self> {
        check_width(bits).ok()?;
        let words = Words::Short(bytes.split_off(..4 * Packing::Padded.words(len, bits, 32))?.as_chunks().0);
        Some(Self { words, len, bits, packing: Packing::Padded })
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The index at a place.
    pub fn get(&self, at: usize) -> Option<u32> {
        (at < self.len).then(|| self.starting_at(self.packing.start(at, self.bits, self.words.bits())))
    }

    #[inline]
    fn starting_at(&self, (word, bit): (usize, u32)) -> u32 {
        let next = if bit + self.bits > 64 { self.words.get(word + 1) << (64 - bit) } else { 0 };
        (self.words.get(word) >> bit | next) as u32 & u32::MAX >> (32 - self.bits)
    }

    /// The indices in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + use<'a> {
        let (packed, mut word, mut bit) = (*self, 0, 0);
        let word_bits = self.words.bits();
        let last_start = if self.packing == Packing::Padded { word_bits - self.bits } else { word_bits - 1 };
        (0..self.len).map(move |_| {
            let index = packed.starting_at((word, bit));
            bit += packed.bits;
            if bit > last_start {
                (word, bit) = (word + 1, bit.saturating_sub(word_bits));
            }
            index
        })
    }

    /// Whether every index is below `limit`, by a few steps for each word. Unused bits that are set, and
    /// indices that span words, make it `false` too.
    pub(super) fn is_surely_below(&self, limit: usize) -> bool {
        let (bits, word_bits) = (self.bits, self.words.bits());
        let excess = (1u64 << bits).saturating_sub(limit as u64);
        if excess == 0 || (self.packing == Packing::Spanning && word_bits % bits != 0) {
            return excess == 0;
        }
        // Every other index has room above it, into which `excess` carries one that is too large.
        let ones = (0..word_bits / bits).step_by(2).fold(0u64, |ones, field| ones | 1 << (field * bits));
        let (fields, excess) = (ones * ((1 << bits) - 1), ones * excess);
        let add = |sums: u64, word: u64| sums | ((word & fields) + excess) | ((word >> bits & fields) + excess);
        let sums = match self.words {
            // The order of the bytes does not matter to nibbles.
            Words::Big(words) if bits == 4 => words.iter().map(|&word| u64::from_ne_bytes(word)).fold(0, add),
            Words::Big(words) => words.iter().map(|&word| u64::from_be_bytes(word)).fold(0, add),
            words => (0..words.bytes().len() * 8 / word_bits as usize).map(|at| words.get(at)).fold(0, add),
        };
        sums & ones << bits == 0
    }

    /// Of a section: for each index that `counts` has, how often it occurs at each height.
    pub(super) fn count_by_height(&self, counts: &mut [[u16; 16]]) {
        if self.bits != 4 {
            counts.fill([0; 16]);
            let mut add = |cell: usize, index| counts.get_mut(index as usize).map(|row| row[cell / 256 % 16] += 1);
            return self.iter().enumerate().for_each(|(cell, index)| _ = add(cell, index));
        }
        let cells = nibbles(self.words.bytes());
        let halves = cells.as_chunks::<128>().0;
        for (index, row) in (0..=u8::MAX).zip(counts) {
            let count = |half: usize| u16::from(halves[half].iter().map(|&cell| u8::from(cell == index)).sum::<u8>());
            *row = std::array::from_fn(|y| count(y) + count(y + 16));
        }
    }

    /// Sets each of `counts` to how often its index occurs. Indices past its end are not counted.
    pub(super) fn count(&self, counts: &mut [u64]) {
        let is_section = self.len == SECTION && counts.len() <= 1 << self.bits;
        match (self.words, self.bits, self.packing) {
            (words, 4, _) if is_section => count_nibbles(words.bytes(), counts),
            (Words::Big(words), 5, Packing::Padded) if is_section => count_padded::<5>(words, counts),
            (Words::Big(words), 6, Packing::Padded) if is_section => count_padded::<6>(words, counts),
            _ => {
                counts.fill(0);
                self.iter().for_each(|index| counts.get_mut(index as usize).into_iter().for_each(|count| *count += 1));
            }
        }
    }
}

/// The cells of a section.
pub(super) const SECTION: usize = 4096;

/// A section's low nibbles, and then its high ones, in a byte each.
#[inline]
fn nibbles(bytes: &[u8]) -> [u8; SECTION] {
    let mut cells = [0; SECTION];
    let (low, high) = cells.split_at_mut(SECTION / 2);
    for ((low, high), byte) in low.iter_mut().zip(high).zip(bytes) {
        (*low, *high) = (byte & 15, byte >> 4);
    }
    cells
}

/// Most sections have 16 states or fewer. With each of the four bits in a plane of its own, one word
/// tests 64 cells for a state, where a histogram takes a dependent step for each cell.
fn count_nibbles(bytes: &[u8], counts: &mut [u64]) {
    const LOWEST_BITS: u64 = u64::MAX / 15;
    const WORDS: usize = SECTION / 64;
    let mut planes = [[0; WORDS]; 4];
    for (at, four) in bytes.as_chunks::<32>().0.iter().enumerate() {
        let words: [u64; 4] = std::array::from_fn(|word| u64::from_ne_bytes(four.as_chunks().0[word]));
        for (bit, plane) in planes.iter_mut().enumerate() {
            plane[at] = (0..4).fold(0, |all, word| all | (words[word] >> bit & LOWEST_BITS) << word);
        }
    }
    let [a, b, c, d] = &planes;
    for (index, count) in (0u64..).zip(counts) {
        // A plane is inverted where the index has a zero.
        let flip = [0, 1, 2, 3].map(|bit| (index >> bit & 1).wrapping_sub(1));
        let cells = |at: usize| (a[at] ^ flip[0]) & (b[at] ^ flip[1]) & (c[at] ^ flip[2]) & (d[at] ^ flip[3]);
        *count = (0..WORDS).map(|at| u64::from(cells(at).count_ones())).sum();
    }
}

fn count_padded<const BITS: usize>(words: &[[u8; 8]], counts: &mut [u64]) {
    // Neighbours are mostly equal, so each place in a word has counters of its own to wait for.
    let mut lanes = [[0u16; 64]; 12];
    let mut add = |word: &[u8; 8], fields: usize| {
        let word = u64::from_be_bytes(*word);
        (0..fields).for_each(|field| lanes[field][(word >> (field * BITS)) as usize % (1 << BITS)] += 1);
    };
    let (whole, rest) = words.split_at(SECTION / (64 / BITS));
    whole.iter().for_each(|word| add(word, 64 / BITS));
    rest.iter().for_each(|word| add(word, SECTION % (64 / BITS)));
    for (index, count) in counts.iter_mut().enumerate() {
        *count = lanes.iter().map(|lane| lane[index]).sum::<u16>().into();
    }
}

impl fmt::Debug for Packed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packed")
            .field("len", &self.len)
            .field("bits", &self.bits)
            .field("packing", &self.packing)
            .finish()
    }
}
