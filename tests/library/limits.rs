//! Depth and size.

use nbtkit::ErrorKind::LimitExceeded;
use nbtkit::NbtFormat::Java;
use nbtkit::snbt::{self, ParseOptions};
use nbtkit::{
    Condition, DEPTH_CAP, Document, Edit, Format, KeyOrder, Literal, Missing, NbtPath, NbtReadOptions, NbtTag,
    NbtWriteOptions, SearchOptions, nbt, read_bytes, read_from, write_bytes,
};

use crate::support::*;

const MAX_DEPTHS: [i32; 2] = [512, i32::MAX];

/// In MiB. A debug build's frames are several times as large, so only `--release` tests the promise of 2.
const STACK_FOR_THE_CAP: usize = if cfg!(debug_assertions) { 16 } else { 2 };

fn on_stack(mebibytes: usize, work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(mebibytes << 20).spawn_scoped(scope, work).unwrap().join().unwrap();
    });
}

/// A root compound of this depth, with only compounds or only lists below it, around `leaf`.
fn nested(depth: usize, lists: bool, leaf: &str) -> NbtTag {
    nbt!({ "a": (1..depth).fold(leaf.into(), |inner: NbtTag, _| if lists { nbt!([inner]) } else { nbt!({ "a": inner }) }) })
}

fn with_depth(max_depth: i32, options: NbtReadOptions) -> NbtReadOptions {
    NbtReadOptions { max_depth, ..options }
}

#[test]
fn the_root_is_depth_one_and_the_limit_is_512() {
    on_stack(STACK_FOR_THE_CAP, || {
        for lists in [false, true] {
            for (depth, kind) in [(512, None), (513, Some(LimitExceeded))] {
                let root = nested(depth, lists, "x");
                let errors = [
                    read_bytes(&encode(&root, Java), &strict(Java)).err(),
                    write_bytes(&unnamed(root.clone()), &NbtWriteOptions::default()).err(),
                    snbt::parse(&root.to_string()).err(),
                    detect(root.to_string()).err(),
                    #[cfg(feature = "typed-json")]
                    detect(write_roots(&layout(Format::TypedJson, nbtkit::Compression::None), "", &[root]).unwrap())
                        .err(),
                ];
                for error in errors {
                    assert_eq!(error.as_ref().map(|error| error.kind()), kind);
                    assert!(error.is_none_or(|error| error.message().contains("512; raise max_depth")));
                }
            }
        }
    });
}

#[test]
fn an_array_adds_no_depth_and_an_empty_list_does() {
    for (text, fits) in [("{a:[I;1]}", true), ("{a:[]}", false), ("{a:[1]}", false), ("{a:{}}", false)] {
        assert_eq!(read_bytes(&encode(&tag(text), Java), &with_depth(1, strict(Java))).is_ok(), fits);
        assert_eq!(
            snbt::parse_with(text, &ParseOptions { lenient: false, max_depth: 1, ..Default::default() }).is_ok(),
            fits
        );
    }
}

#[test]
fn very_deep_binary_is_refused() {
    for levels in [100_000, 1_000_000] {
        let compounds = [hex("0a0000"), hex("0a000161").repeat(levels), vec![0; levels + 1]].concat();
        let lists = [hex("0a0000 09000161"), hex("0900000001").repeat(levels), hex("0000000000 00")].concat();
        for max_depth in MAX_DEPTHS {
            for options in [strict(Java), NbtReadOptions::any()].map(|options| with_depth(max_depth, options)) {
                for bytes in [&compounds, &lists] {
                    assert!(fails(read_bytes(bytes, &options), LimitExceeded).to_string().len() < 300);
                }
            }
        }
    }
}

#[test]
fn very_deep_text_is_refused() {
    on_stack(STACK_FOR_THE_CAP, || {
        for (levels, max_depth) in [100_000, 1_000_000].into_iter().flat_map(|all| MAX_DEPTHS.map(|max| (all, max))) {
            for level in ["[", "{a:", "bool(", "uuid(", "[I;bool("] {
                let text = format!("{{a:{}", level.repeat(levels));
                fails(
                    snbt::parse_with(&text, &ParseOptions { lenient: false, max_depth, ..Default::default() }),
                    LimitExceeded,
                );
                fails(Document::read(text.as_bytes(), &with_depth(max_depth, NbtReadOptions::any())), LimitExceeded);
                fails(text.parse::<Literal>().map(drop), LimitExceeded);
                fails(NbtPath::parse(&text), LimitExceeded);
                fails(format!("a={text}").parse::<Condition>(), LimitExceeded);
            }
            #[cfg(feature = "typed-json")]
            for (start, level) in [("", r#"{"compound":{"a":"#), (r#"{"list":"#, r#"{"list":["#)] {
                let text = format!(r#"{{"nbtkit-typed-json":1,"roots":[{{"tag":{start}{}"#, level.repeat(levels));
                fails(Document::read(text.as_bytes(), &with_depth(max_depth, NbtReadOptions::any())), LimitExceeded);
            }
            for step in [".a", "[0]", "..a"] {
                fails(NbtPath::parse(&step.repeat(levels)), LimitExceeded);
            }
        }
    });
}

#[test]
fn a_file_that_starts_with_very_deep_calls_is_refused_for_its_depth() {
    fails(detect("bool(".repeat(100_000)), LimitExceeded);
}

#[test]
fn an_edit_cannot_nest_a_file_past_the_limit() {
    on_stack(STACK_FOR_THE_CAP, || {
        let edit = Edit::set(path(&".b".repeat(513)), 1).on_missing(Missing::Create);
        fails(document(&tag("{}"), Java).view().splice(&edit), LimitExceeded);
    });
}

fn assert_every_operation_works(depth: usize, stack: usize) {
    for lists in [false, true] {
        let options = with_depth(depth as i32, NbtReadOptions::any());
        let run = |name: &str, operation: &(dyn Fn(&NbtTag, &Document) -> bool + Sync)| {
            on_stack(256, || {
                let root = nested(depth, lists, "x");
                let held = Document::read(&encode(&root, Java), &options).unwrap();
                on_stack(stack, || assert!(operation(&root, &held), "{name}"));
            });
        };
        let leaf = path(if lists { "..[]" } else { "..a" }).narrowed(".=x".parse().unwrap());
        let (set, changed) = (Edit::set(leaf.clone(), "y"), || nested(depth, lists, "y"));
        run("to_tag", &|root, held| held.root().unwrap().to_tag().unwrap() == *root);
        run("clone", &|root, _| root.clone() == *root);
        run("debug", &|root, held| format!("{root:?}").len() > depth && format!("{held:?}").len() > depth);
        run("print", &|root, held| snbt::write_pretty(root).unwrap() == format!("{:#}", held.root().unwrap()));
        run("json", &|root, _| nbtkit::json::write(root).unwrap().len() > depth);
        run("parse", &|root, _| Document::read(root.to_string().as_bytes(), &options).unwrap().root().is_ok());
        run("write", &|root, held| held.view().to_bytes(&held.view().layout()).unwrap() == encode(root, Java));
        run("paths", &|root, held| results(&leaf, root).len() == 1 && leaf.first(held.root().unwrap()).is_some());
        run("splice", &|_, held| held.view().splice(&set).unwrap() == Some(encode(&changed(), Java)));
        run("apply", &|root, _| set.apply(&mut root.clone()).unwrap() == 1);
        run("preview", &|root, _| set.preview(root, |_| Ok(())).unwrap() == 1);
        run("merge", &|root, _| Edit::merge(path("."), changed()).apply(&mut root.clone()).unwrap() == 1);
        run("set_deep", &|root, _| Edit::set(path("."), changed()).apply(&mut root.clone()).unwrap() == 1);
        run("diff", &|_, held| differences(held.root().unwrap(), &changed(), KeyOrder::Compared).len() == 1);
        run("search", &|_, held| hits(held, "x", SearchOptions::default()).len() == 1);
        run("largest_paths", &|_, held| held.root().unwrap().largest_paths(depth).len() >= depth - 1);
        #[cfg(feature = "typed-json")]
        run("typed_json", &|_, held| {
            let text = held.view().to_bytes(&layout(Format::TypedJson, nbtkit::Compression::None)).unwrap();
            Document::read(&text, &options).unwrap().root().is_ok()
        });
    }
}

#[test]
fn every_operation_fits_a_small_stack_at_the_default_depth() {
    assert_every_operation_works(512, 2);
}

#[test]
fn every_operation_works_at_the_depth_cap() {
    assert_every_operation_works(DEPTH_CAP, STACK_FOR_THE_CAP);
}

#[test]
fn many_descents_on_a_deep_document_do_not_blow_up() {
    assert_eq!(path(&"..a".repeat(100)).all(&nested(300, false, "x")).len(), 201);
}

#[test]
fn the_size_limit_counts_decompressed_bytes_exactly() {
    let root = nbt!({ "a": vec![0i8; 100_000] });
    let size = encode(&root, Java).len() as i64;
    for compression in COMPRESSIONS {
        let bytes = write_roots(&layout(Format::Binary(Java), compression), "", std::slice::from_ref(&root)).unwrap();
        for options in [strict(Java), NbtReadOptions::any()] {
            let read = |max_decompressed_size| read_bytes(&bytes, &NbtReadOptions { max_decompressed_size, ..options });
            assert!(read(size).is_ok() && read(-1).is_ok());
            for limit in [0, 10, size - 1] {
                let error = fails(read(limit), LimitExceeded);
                assert!(error.message().contains(&format!("{limit} bytes; raise max_decompressed_size")), "{error}");
            }
        }
    }
}

#[test]
fn an_endless_stream_ends_at_the_size_limit() {
    fails(
        read_from(std::io::repeat(10), &NbtReadOptions { max_decompressed_size: 1000, ..strict(Java) }),
        LimitExceeded,
    );
}

/// gzip of `head` and then `mebibytes` of `unit`, made quickly from repeated members.
fn bomb(head: &[u8], unit: &[u8], mebibytes: usize) -> Vec<u8> {
    [gzip(head), gzip(&unit.repeat((1 << 20) / unit.len())).repeat(mebibytes)].concat()
}

#[test]
fn small_files_that_would_take_gigabytes_are_refused() {
    let message = |bytes: Vec<u8>| fails(read_bytes(&bytes, &NbtReadOptions::any()), LimitExceeded).to_string();
    assert!(message(bomb(&hex("0a0000 07000161 40000000"), &[0], 1024)).contains("size limit"));
    assert!(message(bomb(&hex("0a0000 09000161 0a 17d78400"), &[0], 382)).contains("more tags"));
    assert!(message(bomb(&hex("0a0000 09000161 01 05000000"), &[0], 81)).contains("memory limit"));
    assert!(message(bomb(&hex("0a00 080161 80808021"), &[0], 67)).contains("string is longer"));
    assert!(message([bomb(b"{a:\"", b"x", 65), bomb(b"\"}", b"x", 0)].concat()).contains("string is longer"));
}
