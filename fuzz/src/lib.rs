//! The limits and the invariants that the targets share.

use nbtkit::{
    AsNode, Compression, DocumentRef, ErrorKind, Format, Layout, NbtFormat, NbtReadOptions, NbtRef, NbtTag, Node,
    Reader, diff, snbt,
};

pub const FORMATS: [NbtFormat; 5] =
    [NbtFormat::Java, NbtFormat::Network, NbtFormat::Bedrock, NbtFormat::BedrockLevel, NbtFormat::BedrockNetwork];

/// Small limits keep each run fast, and put the limits themselves within the fuzzer's reach.
pub fn small(options: NbtReadOptions) -> NbtReadOptions {
    NbtReadOptions { max_depth: 24, max_decompressed_size: 1 << 14, ..options }
}

/// Reads back our own output, which may be larger than the input was.
pub fn rereader() -> Reader {
    Reader::new(NbtReadOptions { lenient: true, compression: Compression::None, ..NbtReadOptions::default() })
}

pub fn plain(format: Format) -> Layout {
    let mut layout = Layout::new(format);
    (layout.compression, layout.pretty) = (Compression::None, false);
    layout
}

pub fn encode(roots: &[NbtTag], format: Format) -> nbtkit::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    plain(format).write(&mut bytes, roots.iter().map(|root| ("", root)), &[]).map(|()| bytes)
}

pub fn owned_roots(document: DocumentRef<'_>) -> Vec<NbtTag> {
    document.roots().map(|(_, root)| root.to_tag().unwrap()).collect()
}

pub fn parse_leniently(text: &str) -> nbtkit::Result<NbtTag> {
    snbt::parse_with(text, &snbt::ParseOptions { lenient: true, max_depth: 24, ..Default::default() })
}

pub fn assert_same_values<'a, 'b>(a: impl AsNode<'a>, b: impl AsNode<'b>) {
    diff(a, b, nbtkit::KeyOrder::Compared, |path, _| panic!("the values differ at {path}")).unwrap();
}

/// Checks that children lie in order inside their parent, and that each key can be looked up.
fn traverse(tag: NbtRef<'_>) {
    let range = tag.byte_range();
    let mut at = range.start;
    assert_eq!(tag.elements().len(), tag.elements().count());
    assert!(tag.elements().all(|element| Some(element.kind()) == tag.element_kind()));
    for child in tag.entries().map(|(_, value)| value).chain(tag.elements()) {
        assert!(at <= child.byte_range().start && child.byte_range().end <= range.end);
        at = child.byte_range().end;
        traverse(child);
    }
    for key in tag.entries().take(16).filter_map(|(key, _)| key.to_str().ok()) {
        assert!(tag.get(&key).is_some(), "the key {key:?} cannot be looked up");
    }
}

/// Checks that a tree comes back from SNBT, typed JSON and each encoding that can hold it.
pub fn check_tree(tag: &NbtTag) {
    assert_same_values(tag, &snbt::parse(&snbt::write(tag).unwrap()).unwrap());
    let (roots, mut reader) = (std::slice::from_ref(tag), rereader());
    for format in FORMATS.map(Format::Binary).into_iter().chain([Format::TypedJson]) {
        match encode(roots, format) {
            Ok(bytes) => assert_eq!(owned_roots(reader.read_as(&bytes, format).unwrap()), roots, "{format}"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidArgument),
        }
    }
}

/// Checks a document that the first pass accepted, whose strings may still be bad.
pub fn check_document(document: DocumentRef<'_>) {
    document.roots().for_each(|(_, root)| traverse(root));
    if let Err(error) = document.validate() {
        assert_eq!(error.kind(), ErrorKind::MalformedData);
        assert!(document.roots().any(|(name, root)| name.to_str().is_err() || snbt::write(root).is_err()));
        return;
    }
    let roots = owned_roots(document);
    roots.iter().take(2).for_each(check_tree);
    if let format @ Format::Binary(_) = document.layout().format {
        // Without the trailing bytes, since a chunk's can look like another root.
        let (layout, mut bytes) = (plain(format), Vec::new());
        layout.write(&mut bytes, document.roots(), &[]).unwrap();
        let mut reader = rereader();
        let again = reader.read_as(&bytes, format).unwrap();
        assert_eq!(owned_roots(again), roots);
        assert_eq!(again.to_bytes(&layout).unwrap(), bytes);
    }
}

/// A region whose only chunk, 0,0, is `stream` in the compression with this id.
pub fn region_around(compression: u8, stream: &[u8]) -> Vec<u8> {
    let sectors = (stream.len() + 5).div_ceil(4096).min(255);
    let mut bytes = vec![0, 0, 2, sectors as u8];
    bytes.resize(8192, 0);
    bytes.extend((stream.len() as u32 + 1).to_be_bytes());
    bytes.push(compression);
    bytes.extend(stream);
    bytes
}
