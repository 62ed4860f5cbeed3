//! Helpers that the topics share.

use std::fmt::Debug;
use std::io::Write;

use flate2::write::GzEncoder;
use nbtkit::snbt::{self, ParseOptions};
use nbtkit::{
    AsNode, Compression, Difference, Document, DocumentRef, ErrorKind, Format, KeyOrder, Layout, NamedTag, NbtFormat,
    NbtPath, NbtReadOptions, NbtString, NbtTag, Reader, Result, SearchOptions, TextSearch, diff,
};

pub const FORMATS: [NbtFormat; 5] =
    [NbtFormat::Java, NbtFormat::Network, NbtFormat::Bedrock, NbtFormat::BedrockLevel, NbtFormat::BedrockNetwork];
pub const COMPRESSIONS: [Compression; 3] = [Compression::None, Compression::Gzip, Compression::Zlib];

pub fn readable_text_formats() -> impl Iterator<Item = Format> {
    [Format::Snbt].into_iter().chain(cfg!(feature = "typed-json").then_some(Format::TypedJson))
}

pub fn readable_formats() -> impl Iterator<Item = Format> {
    FORMATS.map(Format::Binary).into_iter().chain(readable_text_formats())
}

/// Asserts that a call fails with this kind, and returns the error.
#[track_caller]
pub fn fails<T: Debug>(result: Result<T>, kind: ErrorKind) -> nbtkit::Error {
    let error = result.expect_err("this must fail");
    assert_eq!(error.kind(), kind, "{error}");
    error
}

pub fn hex(digits: &str) -> Vec<u8> {
    let digits = digits.replace(char::is_whitespace, "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn strict(format: NbtFormat) -> NbtReadOptions {
    NbtReadOptions::new(format)
}

pub fn lenient(format: NbtFormat) -> NbtReadOptions {
    NbtReadOptions { lenient: true, ..strict(format) }
}

pub fn parse_leniently(text: &str) -> Result<NbtTag> {
    snbt::parse_with(text, &ParseOptions { lenient: true, ..ParseOptions::default() })
}

#[track_caller]
pub fn tag(text: &str) -> NbtTag {
    parse_leniently(text).unwrap()
}

#[track_caller]
pub fn path(text: &str) -> NbtPath {
    text.parse().unwrap()
}

pub fn units(units: &[u16]) -> NbtTag {
    NbtString::from_utf16(units.to_vec()).into()
}

pub fn unnamed(root: NbtTag) -> NamedTag {
    NamedTag::new("", root.try_into().unwrap())
}

/// A compound with every type, which each encoding can hold.
pub fn every_type() -> NbtTag {
    tag(r#"{byte:-1b,short:300s,int:-70000,long:5000000000L,float:0.5f,double:-1.0E100d,bytes:[B;1b,-2b],
        text:"é\u0000😀",list:[{a:[1s]},{}],empty:[],compound:{"a key":["x"]},ints:[I;1,-2],longs:[L;3L,-4L]}"#)
}

pub fn layout(format: Format, compression: Compression) -> Layout {
    let mut layout = Layout::new(format);
    (layout.compression, layout.pretty) = (compression, false);
    layout
}

pub fn write_roots(layout: &Layout, name: &str, roots: &[NbtTag]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    layout.write(&mut bytes, roots.iter().map(|root| (name, root)), &[]).map(|()| bytes)
}

pub fn try_encode(roots: &[NbtTag], format: NbtFormat) -> Result<Vec<u8>> {
    write_roots(&layout(Format::Binary(format), Compression::None), "", roots)
}

/// One unnamed root, uncompressed.
#[track_caller]
pub fn encode(root: &NbtTag, format: NbtFormat) -> Vec<u8> {
    try_encode(std::slice::from_ref(root), format).unwrap()
}

pub fn read_as(bytes: &[u8], format: Format) -> Result<Document> {
    Reader::new(NbtReadOptions::any()).read_as(bytes, format).map(Document::from)
}

pub fn detect(bytes: impl AsRef<[u8]>) -> Result<Document> {
    Document::read(bytes.as_ref(), &NbtReadOptions::any())
}

/// A tree as bytes with their index.
#[track_caller]
pub fn document(root: &NbtTag, format: NbtFormat) -> Document {
    Document::read(&encode(root, format), &lenient(format)).unwrap()
}

#[track_caller]
pub fn owned_roots(document: DocumentRef<'_>) -> Vec<NbtTag> {
    document.roots().map(|(_, root)| root.to_tag().unwrap()).collect()
}

/// Each root as compact SNBT, printed from its view.
pub fn shown(document: DocumentRef<'_>) -> Result<String> {
    Ok(document.roots().map(|(_, root)| snbt::write(root)).collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The concrete path and the compact SNBT of each result.
pub fn results<'a, T: AsNode<'a, Node: AsNode<'a>>>(path: &NbtPath, root: T) -> Vec<(String, String)> {
    let mut all = Vec::new();
    path.for_each(root, |found| all.push((found.path(), snbt::write(found.value()).unwrap())));
    all
}

/// The results' values, which an owned tree and a view in each encoding must agree on.
#[track_caller]
pub fn select(path: &NbtPath, root: &NbtTag) -> Vec<String> {
    let found = results(path, root);
    for format in FORMATS {
        assert_eq!(results(path, document(root, format).root().unwrap()), found, "{path} in {format}");
    }
    found.into_iter().map(|(_, value)| value).collect()
}

/// Each difference as a sign (`+`, `-`, `~`, or `^` for order) and a path.
pub fn differences<'a, 'b>(a: impl AsNode<'a>, b: impl AsNode<'b>, order: KeyOrder) -> Vec<String> {
    let mut all = Vec::new();
    diff(a, b, order, |path, difference| {
        let sign = match difference {
            Difference::Added(_) => '+',
            Difference::Removed(_) => '-',
            Difference::Changed(..) => '~',
            Difference::Reordered => '^',
        };
        all.push(format!("{sign}{path}"));
        Ok(())
    })
    .unwrap();
    all
}

/// The paths of a search's hits, which must not depend on its shortcut.
#[track_caller]
pub fn hits(document: &Document, text: &str, options: SearchOptions) -> Vec<String> {
    let run = |search: TextSearch| {
        let mut paths = Vec::new();
        let outcome = search.try_for_each(document.root().unwrap(), |found| {
            paths.push(found.path());
            Ok(())
        });
        outcome.map(|()| paths).unwrap()
    };
    let quick = run(TextSearch::new(text, options));
    assert_eq!(quick, run(TextSearch::new(text, options).exhaustive()), "{text:?} with {options:?}");
    quick
}

/// The file in another format, with as much of its layout as that format keeps.
#[track_caller]
pub fn converted(document: DocumentRef<'_>, format: Format) -> Vec<u8> {
    let mut layout = document.layout().converted(format);
    layout.pretty = false;
    document.to_bytes(&layout).unwrap()
}

/// Seeded numbers.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }
}
