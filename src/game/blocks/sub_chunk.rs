//! The blocks of a Bedrock sub-chunk.

use super::cells::Cells;
use super::packed::SECTION;
use super::state::unknown_form;
use super::volume::{Convention, Shape, XZY};
use super::{Blocks, Form, Layer, Packed};
use crate::error::{Error, Result};
use crate::view::{Entries, NbtRef};

const STORAGE: Convention = Convention::new(&[], "palette", "the sub-chunk");

/// What stands before the palette of a sub-chunk's first layer. A second layer is the water in blocks.
pub(crate) struct SubChunk<'a> {
    indices: Option<Packed<'a>>,
    /// Where the palette's roots start, and how many there are.
    pub palette: (usize, usize),
}

impl<'a> SubChunk<'a> {
    /// `None` for one without layers, which is air.
    pub fn read(value: &'a [u8]) -> Result<Option<Self>> {
        let cut = || Error::malformed("the sub-chunk is cut short");
        let mut rest = match value {
            [8 | 9, 0, ..] => return Ok(None),
            [1, rest @ ..] | [8, _, rest @ ..] | [9, _, _, rest @ ..] => rest,
            [] | [8 | 9, ..] => return Err(cut()),
            [version, ..] => return Err(unknown_form(format_args!("a sub-chunk of version {version}"))),
        };
        let (indices, count) = match *rest.split_off_first().ok_or_else(cut)? {
            0 => (None, 1),
            header @ (2 | 4 | 6 | 8 | 10 | 12 | 16 | 32) => {
                let indices = Packed::take_ints(&mut rest, SECTION, u32::from(header >> 1)).ok_or_else(cut)?;
                (
                    Some(indices),
                    u32::from_le_bytes(*rest.split_off(..4).and_then(<[u8]>::first_chunk).ok_or_else(cut)?) as usize,
                )
            }
            header => return Err(unknown_form(format_args!("a sub-chunk's layer that starts with {header}"))),
        };
        if count == 0 {
            return Err(Error::malformed("the sub-chunk's palette is empty"));
        }
        Ok(Some(Self { indices, palette: (value.len() - rest.len(), count) }))
    }
}

impl<'a> Blocks<'a> {
    /// `first` is the first of the `palette`, whose roots lie in `value`.
    pub(crate) fn of_sub_chunk(
        value: &'a [u8],
        first: NbtRef<'a>,
        palette: Entries<'a>,
        origin: [i64; 3],
    ) -> Result<Self> {
        let mut blocks = Self::empty(first, Layer::Blocks, Form::SubChunk, &[]);
        let cells =
            SubChunk::read(value)?.and_then(|sub_chunk| sub_chunk.indices).map_or(Cells::Uniform, Cells::Packed);
        let palette = blocks.add_states(palette.map(|(_, state)| state))?;
        blocks.push(Shape::section(origin, 16, XZY), cells, palette, &STORAGE, 0);
        Ok(blocks)
    }
}
