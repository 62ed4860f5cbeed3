//! Real files, from the folder that `NBT_CORPUS` names.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use nbtkit::region::Region;
use nbtkit::{Compression, DocumentRef, Format, KeyOrder, NbtReadOptions, Reader, snbt};
use sha2::{Digest, Sha256};

use crate::support::*;

fn corpus() -> PathBuf {
    std::env::var_os("NBT_CORPUS").expect("NBT_CORPUS names the corpus").into()
}

/// Checks each row of `EXPECTED.tsv` on every core, and names the row that fails.
fn for_each_row(check: impl Fn(&Path, &[&str]) + Sync) {
    let corpus = corpus();
    let table = fs::read_to_string(corpus.join("EXPECTED.tsv")).unwrap();
    assert!(table.lines().count() > 1);
    let rows = Mutex::new(table.lines().skip(1));
    let next = || rows.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(row) = next() {
                    let columns: Vec<_> = row.split('\t').collect();
                    let run = std::panic::AssertUnwindSafe(|| check(&corpus.join(columns[0]), &columns[1..]));
                    assert!(std::panic::catch_unwind(run).is_ok(), "{row}");
                }
            });
        }
    });
}

/// Visits the file, or each chunk that reads. Returns the number of chunks that do not.
fn for_each_document(file: &Path, format: &str, mut visit: impl FnMut(DocumentRef<'_>)) -> usize {
    let mut reader = Reader::new(NbtReadOptions::any());
    if format != "region" {
        visit(reader.read_file(file).unwrap());
        return 0;
    }
    let region = Region::open(file).unwrap();
    region.chunks().filter(|&position| reader.read_chunk(&region, position).map(&mut visit).is_err()).count()
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn every_file_reads_as_an_independent_reader_expects() {
    for_each_row(|file, expected| {
        let (mut text, mut documents) = (Sha256::new(), 0);
        let damaged = for_each_document(file, expected[0], |document| {
            let layout = document.layout();
            if expected[0] != "region" {
                assert_eq!([layout.format.to_string(), layout.compression.to_string()], expected[..2]);
            }
            for (_, root) in document.roots() {
                text.update(snbt::write(root).unwrap() + "\n");
                documents += 1;
            }
        });
        assert_eq!([documents.to_string(), damaged.to_string(), format!("{:x}", text.finalize())], expected[2..]);
    });
}

fn assert_survives_every_format(document: DocumentRef<'_>, reader: &mut Reader) {
    let mut plain = document.layout();
    plain.compression = Compression::None;
    let (roots, names) = (owned_roots(document), document.roots().map(|(name, _)| name));
    let mut bytes = Vec::new();
    plain.write(&mut bytes, names.zip(&roots), document.trailing()).unwrap();
    assert!(bytes == document.bytes().unwrap(), "the owned tree writes other bytes");

    if cfg!(feature = "typed-json") {
        let text = converted(document, Format::TypedJson);
        let back = reader.read(&text).unwrap();
        assert!(back.to_bytes(&plain).unwrap() == bytes, "typed JSON changes the bytes");
    }
    for format in FORMATS.map(Format::Binary).into_iter().chain([Format::Snbt]).filter(|&other| other != plain.format) {
        let other = document.to_bytes(&layout(format, Compression::None)).unwrap();
        let back = reader.read_as(&other, format).unwrap();
        assert_eq!(back.roots().count(), roots.len());
        for ((_, back), root) in back.roots().zip(&roots) {
            assert_eq!(differences(back, root, KeyOrder::Compared), [""; 0], "{format}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn every_document_survives_every_format() {
    for_each_row(|file, expected| {
        let mut reader = Reader::new(NbtReadOptions::any());
        for_each_document(file, expected[0], |document| assert_survives_every_format(document, &mut reader));
    });
}

fn snbt_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| snbt_files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "snbt").then_some(path)),
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn every_snbt_file_reads_and_prints_back_to_itself() {
    let files = snbt_files(corpus());
    assert!(!files.is_empty());
    for file in files {
        for root in owned_roots(Reader::new(NbtReadOptions::any()).read_file(&file).unwrap()) {
            assert!(snbt::parse(&root.to_string()).unwrap() == root, "{}", file.display());
        }
    }
}
