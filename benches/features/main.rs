//! Times each feature on generated documents, and on real chunks when `NBT_CORPUS` names a folder.

mod data;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
use nbtkit::snbt::{self, Style};
use nbtkit::world::{Query, SaveOptions, Walk};
use nbtkit::{
    Compression, Document, Edit, Format, Layout, NbtFormat, NbtPath, NbtReadOptions, NbtTag, Reader, SearchOptions,
    TextSearch, json,
};

const FORMATS: [NbtFormat; 5] =
    [NbtFormat::Java, NbtFormat::Network, NbtFormat::Bedrock, NbtFormat::BedrockLevel, NbtFormat::BedrockNetwork];

fn encode(tag: &NbtTag, format: Format, compression: Compression) -> Vec<u8> {
    let (mut layout, mut bytes) = (Layout::new(format), Vec::new());
    (layout.compression, layout.pretty) = (compression, false);
    layout.write(&mut bytes, [("", tag)], &[]).unwrap();
    bytes
}

fn plain(tag: &NbtTag, format: NbtFormat) -> Vec<u8> {
    encode(tag, Format::Binary(format), Compression::None)
}

/// Every rate is in bytes of uncompressed Java NBT, so that rows can be compared.
fn documents(criterion: &mut Criterion) {
    for (name, tags) in data::inputs() {
        let java: Vec<_> = tags.iter().map(|tag| plain(tag, NbtFormat::Java)).collect();
        let held: Vec<_> =
            java.iter().map(|bytes| Document::read(bytes, &NbtReadOptions::default()).unwrap()).collect();
        let views: Vec<_> = held.iter().map(|document| document.root().unwrap()).collect();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::BytesDecimal(java.iter().map(|bytes| bytes.len() as u64).sum()));
        macro_rules! time {
            ($name:expr, $inputs:expr, |$input:ident| $work:expr) => {{
                // Made only if the benchmark runs, and then only once.
                let inputs = std::cell::LazyCell::new(|| $inputs);
                group.bench_function($name, |bencher| {
                    let inputs = &*inputs;
                    bencher.iter(|| inputs.iter().for_each(|$input| _ = black_box($work)))
                });
            }};
        }
        let in_format =
            |format, compression| tags.iter().map(|tag| encode(tag, format, compression)).collect::<Vec<_>>();

        for format in FORMATS {
            let mut reader = Reader::new(NbtReadOptions::new(format));
            time!(format!("index/{format}"), in_format(Format::Binary(format), Compression::None), |bytes| reader
                .read(bytes)
                .unwrap());
            time!(format!("write/{format}"), &tags, |tag| plain(tag, format));
        }
        let mut reader = Reader::new(NbtReadOptions::any());
        let (binary, varints) = (Format::Binary(NbtFormat::Java), Format::Binary(NbtFormat::BedrockNetwork));
        time!("detect", in_format(varints, Compression::None), |bytes| reader.read(bytes).unwrap());
        time!("gzip/read", in_format(binary, Compression::Gzip), |bytes| reader.read(bytes).unwrap());
        time!("gzip/write", &tags, |tag| encode(tag, binary, Compression::Gzip));
        time!("read_bytes", &java, |bytes| nbtkit::read_bytes(bytes, &NbtReadOptions::default()).unwrap());
        time!("to_tag", &views, |view| view.to_tag().unwrap());
        time!("validate", &held, |document| document.view().validate());
        time!("snbt/compact", &views, |view| snbt::write_to(std::io::sink(), *view, Style::Compact));
        time!("snbt/pretty", &views, |view| snbt::write_to(std::io::sink(), *view, Style::Pretty));
        time!("json", &views, |view| json::write_to(std::io::sink(), *view));
        time!("typed-json/write", &tags, |tag| encode(tag, Format::TypedJson, Compression::None));
        // As text, the schematic is past the default limits.
        if name != "schematic" {
            time!("snbt/parse", tags.iter().map(NbtTag::to_string).collect::<Vec<_>>(), |text| snbt::parse(text)
                .unwrap());
            time!("typed-json/read", in_format(Format::TypedJson, Compression::None), |bytes| reader
                .read(bytes)
                .unwrap());
        }
        time!("diff", views.iter().zip(&tags).collect::<Vec<_>>(), |pair| nbtkit::diff(
            *pair.0,
            pair.1,
            nbtkit::KeyOrder::Ignored,
            |_, _| Ok(())
        ));
        for (name, path) in
            [("key", "DataVersion"), ("descend", "..id"), ("pattern", r#"..{id:"minecraft:diamond"}.count"#)]
        {
            let path = NbtPath::parse(path).unwrap();
            time!(format!("path/{name}"), &views, |view| path.for_each(*view, |found| _ = black_box(found.value())));
        }
        for (name, ignore_case) in [("find", false), ("find/ignore-case", true)] {
            let search = TextSearch::new("diamond", SearchOptions { ignore_case, ..SearchOptions::default() });
            time!(name, &views, |view| search.try_for_each(*view, |_| Ok(())));
        }
        let edit = Edit::set("DataVersion".parse().unwrap(), 7);
        time!("splice", &held, |document| document.view().splice(&edit).unwrap());
    }
}

fn worlds(criterion: &mut Criterion) {
    let chunks: Vec<_> = data::chunks().iter().map(|tag| plain(tag, NbtFormat::Java)).collect();
    for codec in [ChunkCompression::Zlib, ChunkCompression::Gzip, ChunkCompression::Lz4, ChunkCompression::None] {
        let folder = tempfile::tempdir().unwrap();
        let write = || {
            let mut region = RegionWriter::open(folder.path().join("r.0.0.mca")).unwrap();
            for (slot, chunk) in (0..).zip(&chunks) {
                region.set_chunk(ChunkPos::new(slot % 32, slot / 32), chunk.clone(), codec).unwrap();
            }
            region.save().unwrap();
        };
        write();
        let walk = Walk::new([folder.path()]).threads(1);
        let mut group = criterion.benchmark_group(format!("region/{codec}"));
        group.throughput(Throughput::BytesDecimal(chunks.iter().map(|chunk| chunk.len() as u64).sum()));
        let time = || NbtPath::parse("InhabitedTime").unwrap();
        let find = Query::Text(TextSearch::new("elytra", SearchOptions::default()).into());
        for (name, query) in [("get", Query::Path(time())), ("peek", Query::Peek(time())), ("find", find)] {
            let search =
                || walk.search(&query, |hits, out| hits.try_for_each(|_| out.send(())), |event| event.item().map(drop));
            group.bench_function(name, |bencher| bencher.iter(|| search().unwrap()));
        }
        group.bench_function("check", |bencher| bencher.iter(|| walk.check(|event| event.item().map(drop)).unwrap()));
        let mut ticks = 0i64;
        group.bench_function("edit", |bencher| {
            bencher.iter(|| {
                ticks -= 1;
                walk.edit(
                    &Edit::set(time(), ticks),
                    &SaveOptions::in_place(),
                    |_, _, out| out.send(()),
                    |event| event.item().map(drop),
                )
                .unwrap()
            })
        });
        group.bench_function("write", |bencher| bencher.iter(write));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(400));
    targets = documents, worlds
}
criterion_main!(benches);
