//! Inflates the first few hundred bytes of a deflate stream (RFC 1951).
//!
//! A general inflater builds tables that repay their cost over kilobytes. Here a code is only its
//! symbols by length, and one small table of lengths. Codes are compared with their first bit
//! highest, so the input's bits are reversed first.

const LONGEST: usize = 15;

/// Codes of up to this many bits have their length in a table.
const TABLE_BITS: usize = 8;

const END_OF_BLOCK: usize = 256;

/// The order in which a block states the code of its code lengths.
const LENGTH_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// The next bits, first bit highest. Past the end they are zeros.
struct Bits<'a> {
    /// With eight zeros after them.
    bytes: &'a [u8],
    at: usize,
    window: u64,
    held: usize,
}

impl Bits<'_> {
    /// Afterwards the window holds at least 56 bits, enough for any one step.
    #[inline]
    fn refill(&mut self) {
        let word = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk).map_or(0, |&word| u64::from_be_bytes(word));
        self.window |= word >> self.held;
        self.at += (63 - self.held) / 8;
        self.held |= 56;
    }

    #[inline]
    fn skip(&mut self, count: usize) {
        self.window <<= count;
        self.held -= count;
    }

    /// A number of up to 16 bits. Unlike a code, it comes with its lowest bit first.
    #[inline]
    fn number(&mut self, count: usize) -> usize {
        let number = usize::from(((self.window >> 48) as u16).reverse_bits()) & ((1 << count) - 1);
        self.skip(count);
        number
    }

    #[inline]
    fn is_past_end(&self) -> bool {
        8 * self.at - self.held > 8 * (self.bytes.len() - 8)
    }
}

/// A canonical Huffman code of at most `N` symbols.
struct Code<const N: usize> {
    /// By length. Length 0 gathers the symbols that have no code.
    symbols: [[u16; N]; LONGEST + 1],
    counts: [u16; LONGEST + 1],
    /// By length: where its codes end, among all patterns of `LONGEST` bits.
    ends: [usize; LONGEST + 1],
    /// By a code's first bits: its length, or the least that it can have.
    lengths: [u8; 1 << TABLE_BITS],
}

impl<const N: usize> Default for Code<N> {
    fn default() -> Self {
        Self { symbols: [[0; N]; _], counts: [0; _], ends: [0; _], lengths: [0; _] }
    }
}

impl<const N: usize> Code<N> {
    fn clear(&mut self) {
        self.counts.fill(0);
    }

    /// Symbols come in rising order.
    #[inline]
    fn add(&mut self, symbol: usize, length: usize) {
        self.symbols[length][usize::from(self.counts[length])] = symbol as u16;
        self.counts[length] += 1;
    }

    fn with_length(&self, length: usize) -> &[u16] {
        &self.symbols[length][..self.counts[length].into()]
    }

    /// Returns whether every pattern starts with exactly one code.
    fn finish(&mut self) -> bool {
        for length in 1..=LONGEST {
            self.ends[length] = self.ends[length - 1] + (usize::from(self.counts[length]) << (LONGEST - length));
        }
        if self.ends[LONGEST] != 1 << LONGEST {
            return false;
        }
        let entry = |length: usize| self.ends[length] >> (LONGEST - TABLE_BITS);
        (1..=TABLE_BITS).for_each(|length| self.lengths[entry(length - 1)..entry(length)].fill(length as u8));
        self.lengths[entry(TABLE_BITS)..].fill(TABLE_BITS as u8 + 1);
        true
    }

    #[inline]
    fn read(&self, bits: &mut Bits<'_>) -> Option<usize> {
        let pattern = (bits.window >> (64 - LONGEST)) as usize;
        let mut length = usize::from(self.lengths[pattern >> (LONGEST - TABLE_BITS)]);
        while pattern >= *self.ends.get(length)? {
            length += 1;
        }
        bits.skip(length);
        Some(self.symbols[length][(pattern - self.ends[length - 1]) >> (LONGEST - length)].into())
    }
}

/// Buffers that are kept from stream to stream.
#[derive(Default)]
pub(super) struct Opening {
    reversed: Vec<u8>,
    codes: Codes,
}

#[derive(Default)]
struct Codes {
    lengths: Code<19>,
    literals: Code<286>,
    distances: Code<30>,
}

impl Opening {
    /// Fills `out`, as far as the stream goes, and returns how far. `None` leaves it to a general
    /// inflater: that takes more than the first block or the `input`, or the block is faulty, or it
    /// does not state whole codes of its own.
    pub fn inflate(&mut self, input: &[u8], out: &mut [u8]) -> Option<usize> {
        self.reversed.clear();
        self.reversed.extend(input.iter().map(|byte| byte.reverse_bits()));
        self.reversed.extend([0; 8]);
        let bits = &mut Bits { bytes: &self.reversed, at: 0, window: 0, held: 0 };
        self.codes.read_header(bits)?;
        let len = self.codes.read_data(bits, out)?;
        let is_last_block = input.first()? & 1 == 1;
        (!bits.is_past_end() && (len == out.len() || is_last_block)).then_some(len)
    }
}

impl Codes {
    #[inline]
    fn read_header(&mut self, bits: &mut Bits<'_>) -> Option<()> {
        bits.refill();
        let (kind, literals, distances) = (bits.number(3) >> 1, 257 + bits.number(5), 1 + bits.number(5));
        if kind != 2 || literals > 286 || distances > 30 {
            return None;
        }
        let mut stated = [0; 19];
        for &symbol in &LENGTH_ORDER[..4 + bits.number(4)] {
            bits.refill();
            stated[symbol] = bits.number(3);
        }
        self.lengths.clear();
        stated.into_iter().enumerate().for_each(|(symbol, length)| self.lengths.add(symbol, length));
        self.lengths.finish().then_some(())?;

        self.literals.clear();
        self.distances.clear();
        let mut add = |symbol: usize, length| match symbol.checked_sub(literals) {
            None => self.literals.add(symbol, length),
            Some(symbol) => self.distances.add(symbol, length),
        };
        let (mut symbol, mut length, all) = (0, 0, literals + distances);
        while symbol < all {
            bits.refill();
            match self.lengths.read(bits)? {
                own @ 0..16 => {
                    add(symbol, own);
                    (symbol, length) = (symbol + 1, own);
                }
                16 => {
                    let end = Some(symbol + 3 + bits.number(2)).filter(|&end| symbol > 0 && end <= all)?;
                    (std::mem::replace(&mut symbol, end)..end).for_each(|symbol| add(symbol, length));
                }
                17 => (symbol, length) = (symbol + 3 + bits.number(3), 0),
                _ => (symbol, length) = (symbol + 11 + bits.number(7), 0),
            }
        }
        let can_end =
            (1..=LONGEST).any(|length| self.literals.with_length(length).binary_search(&(END_OF_BLOCK as u16)).is_ok());
        (symbol == all && can_end && self.literals.finish() && self.distances.finish()).then_some(())
    }

    #[inline]
    fn read_data(&self, bits: &mut Bits<'_>, out: &mut [u8]) -> Option<usize> {
        let mut len = 0;
        while len < out.len() {
            bits.refill();
            let symbol = self.literals.read(bits)?;
            if symbol == END_OF_BLOCK {
                break;
            }
            if symbol < END_OF_BLOCK {
                out[len] = symbol as u8;
                len += 1;
                continue;
            }
            let count = 3 + if symbol == 285 { 255 } else { with_extra_bits(symbol - 257, 2, bits) };
            let distance = 1 + with_extra_bits(self.distances.read(bits)?, 1, bits);
            let (from, count) = (len.checked_sub(distance)?, count.min(out.len() - len));
            (0..count).for_each(|step| out[len + step] = out[from + step]);
            len += count;
        }
        Some(len)
    }
}

/// Lengths and distances are like floats: a symbol has the exponent and the `leading` bits after the
/// first, and the rest follow it.
#[inline]
fn with_extra_bits(symbol: usize, leading: usize, bits: &mut Bits<'_>) -> usize {
    let extra = (symbol >> leading).saturating_sub(1);
    ((symbol - (extra << leading)) << extra) + bits.number(extra)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::{Compression, Decompress, FlushDecompress, bufread::DeflateEncoder};

    use super::Opening;

    /// Bytes of very uneven frequency, with repeats of any length and distance.
    fn sample(random: &mut impl FnMut() -> usize) -> Vec<u8> {
        let (mut bytes, len) = (vec![10], 600 + random() % 40_000);
        while bytes.len() < len {
            if random().is_multiple_of(16) {
                let from = random() % bytes.len();
                (from..from + random() % 300).for_each(|at| bytes.push(bytes[at]));
            }
            bytes.push((random() % (2 << (random() % 8))) as u8);
        }
        bytes
    }

    #[test]
    fn whole_cut_and_damaged_streams_open_as_in_a_general_inflater() {
        let mut state = 1u64;
        let mut random = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize
        };
        let (mut opening, mut opened) = (Opening::default(), 0);
        for round in 0..60 {
            let (bytes, mut stream) = (sample(&mut random), Vec::new());
            DeflateEncoder::new(&bytes[..], Compression::new(round % 10)).read_to_end(&mut stream).unwrap();
            let mut out = vec![0; bytes.len() + round as usize % 3];
            if let Some(len) = opening.inflate(&stream, &mut out) {
                assert!(out[..len] == bytes);
                opened += 1;
            }
            for _ in 0..100 {
                let mut start = stream[..random() % stream.len().min(400)].to_vec();
                start.get_mut(random() % 300).into_iter().for_each(|byte| *byte ^= 1 << (random() % 8));
                let (mut ours, mut theirs, mut general) = ([0; 150], [0; 150], Decompress::new(false));
                let Some(len) = opening.inflate(&start, &mut ours) else { continue };
                let _ = general.decompress(&start, &mut theirs, FlushDecompress::None);
                assert_eq!(ours[..len], theirs[..general.total_out() as usize]);
            }
        }
        assert!(opened >= 40, "{opened}");
    }
}
