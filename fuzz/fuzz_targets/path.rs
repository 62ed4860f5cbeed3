//! The input is a line with a path, a line with a condition, and then a document in SNBT.
#![no_main]

use std::collections::HashSet;

use nbtkit::{AsNode, Format, NbtFormat, NbtPath, snbt};
use nbtkit_fuzz::{encode, parse_leniently, rereader};

fn results<'a, T: AsNode<'a, Node: AsNode<'a>>>(path: &NbtPath, root: T) -> Vec<(String, String)> {
    let mut all = Vec::new();
    path.for_each(root, |found| all.push((found.path(), snbt::write(found.value()).unwrap())));
    all
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.splitn(3, '\n');
    let mut line = || lines.next().unwrap_or_default();
    let (path, condition, tag) = (NbtPath::parse(line()), line().parse(), parse_leniently(line()));
    let (Ok(mut path), Ok(tag)) = (path, tag) else { return };
    if let Ok(condition) = condition {
        path = path.narrowed(condition);
    }
    let format = Format::Binary(NbtFormat::Java);
    let Ok(bytes) = encode(std::slice::from_ref(&tag), format) else { return };
    let mut reader = rereader();
    let view = reader.read_as(&bytes, format).unwrap().root().unwrap();
    for path in [path.for_chunks(), path] {
        let found = results(&path, &tag);
        assert_eq!(results(&path, view), found);
        assert_eq!(found.iter().collect::<HashSet<_>>().len(), found.len(), "a result came twice");
        for result in found.iter().take(8) {
            assert_eq!(results(&result.0.parse().unwrap(), view), std::slice::from_ref(result));
        }
        if found.is_empty() {
            assert_eq!(path.explain_miss(view), path.explain_miss(&tag));
        }
    }
});
