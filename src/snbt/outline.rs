//! Where each value lies in the text, which the parser records for an edit.

use std::borrow::Cow;

use super::number::Number;
use super::parser::{Build, Parser};
use crate::error::Result;
use crate::kind::TagKind;
use crate::tag::{Key, NbtTag, Spares};

/// One value as it is written: with repeated keys, and without the wrappers of a mixed list.
pub(crate) struct Outline {
    pub kind: TagKind,
    label: u32,
    start: u32,
    end: u32,
    /// The entries of a compound or the elements of a list. Those of an array are
    /// [read on demand](Parser::array_outline).
    pub items: Box<[Outline]>,
}

impl Outline {
    fn new(kind: TagKind, items: Vec<Self>) -> Self {
        Self { kind, label: 0, start: 0, end: 0, items: items.into() }
    }

    /// Where the key starts, or the index in `[0:a]`, or else the value.
    pub fn label(&self) -> usize {
        self.label as usize
    }

    pub fn start(&self) -> usize {
        self.start as usize
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }

    pub fn value<'t>(&self, text: &'t str) -> &'t str {
        &text[self.start()..self.end()]
    }

    /// The label as it is written, and the colon with the space around it.
    pub fn head<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        let head = &text[self.label()..self.start()];
        let mut parser = Parser::over(head);
        let _ = parser.any_key();
        head.split_at(parser.at)
    }

    pub fn key<'t>(&self, text: &'t str) -> Result<Cow<'t, str>> {
        Parser::over(&text[self.label()..]).any_key()
    }

    /// Where the comma after this entry or element is.
    pub fn comma(&self, text: &str) -> Option<usize> {
        let mut parser = Parser::over(text);
        parser.at = self.end();
        parser.skip_space();
        (parser.peek() == Some(b',')).then_some(parser.at)
    }
}

impl From<NbtTag> for Outline {
    fn from(leaf: NbtTag) -> Self {
        Self::new(leaf.kind(), Vec::new())
    }
}

impl Build for Outline {
    type Entries = Vec<Self>;
    const UNSUFFIXED: Option<TagKind> = Some(TagKind::Int);

    fn number(number: Number<'_>) -> Result<Self> {
        Ok(Self::new(number.kind(), Vec::new()))
    }

    fn list(elements: Vec<Self>, _: bool) -> Result<Self> {
        Ok(Self::new(TagKind::List, elements))
    }

    fn entries(_: &mut Spares) -> Vec<Self> {
        Vec::new()
    }

    fn push(entries: &mut Vec<Self>, _: Key, value: Self) {
        entries.push(value);
    }

    fn compound(entries: Vec<Self>) -> Self {
        Self::new(TagKind::Compound, entries)
    }

    /// A document is smaller than 4 GiB.
    fn placed(self, label: usize, start: usize, end: usize) -> Self {
        Self { label: label as u32, start: start as u32, end: end as u32, ..self }
    }
}

impl Parser<'_> {
    /// The offset after an array's `;`, and its elements. `None` for any other value, `uuid()` included.
    pub(crate) fn array_outline(&mut self, array: &Outline) -> Result<Option<(usize, Vec<Outline>)>> {
        self.at = array.start();
        let Some(kind) = (self.peek() == Some(b'[')).then(|| self.array_head()).flatten() else { return Ok(None) };
        let (open, mut elements) = (self.at, Vec::new());
        self.skip_space();
        while !self.eat(b']') {
            self.spend(2 * size_of::<Outline>())?;
            let start = self.at;
            self.any_array_element::<i64>(kind, 0)?;
            elements.push(Outline::new(kind, Vec::new()).placed(start, start, self.at));
            self.separator(b']')?;
        }
        Ok(Some((open, elements)))
    }
}
