//! Rectangles and text on pixels.

use super::font::{self, glyph};

pub type Colour = [u8; 3];

/// What a picture names as its maker.
pub const SOFTWARE: &str = "nbtkit map";

const DOT: usize = 2;
pub const LETTER_WIDTH: usize = (font::WIDTH + 1) * DOT;
pub const LETTER_HEIGHT: usize = font::HEIGHT * DOT;

pub struct Canvas {
    size: [usize; 2],
    pixels: Vec<Colour>,
}

impl Canvas {
    pub fn new(size: [usize; 2], colour: Colour) -> Self {
        Self { size, pixels: vec![colour; size[0] * size[1]] }
    }

    /// What lies past an edge is left out.
    pub fn fill(&mut self, [x, y]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for row in self.pixels.chunks_mut(self.size[0]).skip(y).take(height) {
            row.iter_mut().skip(x).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    pub fn write(&mut self, [x, y]: [usize; 2], text: &str, colour: Colour) {
        for (number, rows) in text.chars().map(glyph).enumerate() {
            for (row, bits) in rows.into_iter().enumerate() {
                for column in (0..font::WIDTH).filter(|column| bits >> (font::WIDTH - 1 - column) & 1 == 1) {
                    self.fill([x + number * LETTER_WIDTH + column * DOT, y + row * DOT], [DOT; 2], colour);
                }
            }
        }
    }

    pub fn into_png(self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
