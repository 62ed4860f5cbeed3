//! Indexing, entries, hashing, conversions, and what views share with owned tags.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::panic::catch_unwind;

use nbtkit::ErrorKind::{InvalidArgument, UnexpectedTagType};
use nbtkit::NbtFormat::{Bedrock, Java};
use nbtkit::{AsNode, Edit, Entry, NbtCompound, NbtList, NbtTag, TagKind, TagMut, nbt};
use proptest::prelude::*;

use crate::arbitrary;
use crate::support::*;

#[test]
fn indexing_reads_and_replaces_and_panics_on_what_is_not_there() {
    let mut root = tag("{a:[{b:[1,2]}],c:{d:1},e:[I;1]}");
    assert_eq!(root["a"][0]["b"][1], 2.into());
    root["c"]["d"] = "x".into();
    assert_eq!(root["c"], tag("{d:x}"));
    type Misuse = fn(NbtTag);
    let misuses: [(Misuse, &str); 6] = [
        (|root| _ = &root["x"], r#"no key "x""#),
        (|mut root| root["x"] = nbt!(1), r#"no key "x""#),
        (|root| _ = &root["a"]["b"], "expected Compound, found List"),
        (|mut root| root["a"]["b"] = nbt!(1), "expected Compound, found List"),
        (|root| _ = &root["a"][1], "the index is 1"),
        (|root| _ = &root["e"][0], "expected List, found IntArray"),
    ];
    for (misuse, why) in misuses {
        let message = catch_unwind(|| misuse(root.clone())).unwrap_err().downcast::<String>().unwrap();
        assert!(message.contains(why), "{message}");
    }
}

#[test]
fn entries_change_add_and_remove_in_small_large_and_unopened_compounds() {
    for len in [2, 128, 300] {
        let built: NbtCompound = (0..len).map(|number| (format!("k{number}"), number)).collect();
        let read = document(&built.clone().into(), Java).root().unwrap().to_tag().unwrap();
        for mut compound in [built.clone(), read.try_into().unwrap()] {
            assert_eq!(*compound.entry("k1").and_modify(|value| *value = nbt!(-1)).or_insert(9), nbt!(-1));
            assert_eq!(*compound.entry("new").and_modify(|_| unreachable!()).or_insert(9), nbt!(9));
            let Entry::Occupied(mut first) = compound.entry("k0") else { panic!("k0 is there") };
            assert_eq!(first.insert(5), nbt!(0));
            assert_eq!((first.key(), first.get()), ("k0", &nbt!(5)));
            assert_eq!(first.remove(), nbt!(5));
            assert!(matches!(compound.entry("k0"), Entry::Vacant(vacant) if vacant.key() == "k0"));
            assert_eq!((compound.keys().next(), compound.keys().last()), (Some("k1"), Some("new")));
            assert_eq!((&compound["k1"], &compound["new"]), (&nbt!(-1), &nbt!(9)));
        }
    }
}

#[test]
fn sequences_become_arrays_where_nbt_has_them_and_else_lists() {
    let owned = String::from("a");
    for (converted, expected) in [
        (NbtTag::from(&owned), "a"),
        (Cow::from("a").into(), "a"),
        ([1i8].into(), "[B;1]"),
        ([1].into(), "[I;1]"),
        ([1i64].into(), "[L;1]"),
        (vec![1i16].into(), "[1s]"),
        ([true].into(), "[1b]"),
        ([0.5f32][..].into(), "[0.5f]"),
        (vec![0.5].into(), "[0.5d]"),
        (["a"].into(), "[a]"),
        (vec![owned.clone()].into(), "[a]"),
        ([NbtCompound::from([("a", 1)])].into(), "[{a:1}]"),
        (Vec::<f64>::new().into(), "[]"),
    ] {
        assert_eq!(converted, tag(expected));
    }
}

#[test]
fn typed_iterators_check_the_type_once() {
    let root = tag("{i:[1,2],s:[a,b],l:[[0.5f]],a:[[L;7]],none:[]}");
    for format in FORMATS {
        let held = document(&root, format);
        let list = |key| held.root().unwrap().as_compound().unwrap().get_list(key).unwrap();
        assert!(list("i").ints().unwrap().eq([1, 2]));
        assert!(list("s").strings().unwrap().eq(["a", "b"]));
        assert!(list("l").lists().unwrap().flat_map(|inner| inner.floats().unwrap()).eq([0.5]));
        assert!(list("a").long_arrays().unwrap().flatten().eq([7]));
        assert_eq!(list("none").compounds().unwrap().len(), 0);
        assert_eq!(fails(list("i").longs().map(drop), UnexpectedTagType).path().unwrap(), "i");
    }
    let owned = root["i"].as_list().unwrap();
    assert!(owned.ints().unwrap().eq([1, 2]));
    fails(owned.strings().map(drop), UnexpectedTagType);
    assert_eq!(NbtList::of_kind(TagKind::Byte).compounds().unwrap().len(), 0);
}

#[test]
fn a_path_lends_values_in_lists_arrays_and_wrappers() {
    let mut root: NbtCompound = nbt!({ "a": [{ "n": 1 }], "u": [I; 1, 2], "m": [mixed; "x", 1] }).try_into().unwrap();
    for text in ["a[0].n", "u[-1]", "m[1]"] {
        *path(text).get_mut::<i32>(&mut root).unwrap() += 10;
    }
    assert_eq!(NbtTag::from(root.clone()), nbt!({ "a": [{ "n": 11 }], "u": [I; 1, 12], "m": [mixed; "x", 11] }));
    fails(path("a[1]").get_mut::<i32>(&mut root), InvalidArgument);
    assert_eq!(fails(path("a[0].n").get_mut::<i64>(&mut root), UnexpectedTagType).path().unwrap(), "a[0].n");
}

#[test]
fn inner_results_are_lent_before_the_container_that_could_move_them() {
    let (mut root, mut seen) = (tag("{a:{a:{a:1}}}"), Vec::new());
    let count = path("..a").for_each_mut(&mut root, |result| {
        seen.push(result.kind());
        if let TagMut::Compound(compound) = result {
            compound.remove("a");
        }
    });
    assert_eq!((count, root), (3, tag("{a:{}}")));
    assert_eq!(seen, [TagKind::Int, TagKind::Compound, TagKind::Compound]);
}

#[test]
fn views_and_hashes_tell_apart_what_owned_tags_do() {
    let typed_empty = nbt!({ "a": (NbtList::of_kind(TagKind::Int)) });
    let texts = ["{a:0f}", "{a:-0f}", "{a:0}", "{a:[]}", "{a:0,b:0}", "{b:0,a:0}", "{a:[0]}", "{a:[I;0]}"];
    let (all, hasher) = ([&texts.map(tag)[..], &[typed_empty]].concat(), RandomState::new());
    for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        let (java, bedrock) = (document(a, Java), document(b, Bedrock));
        assert_eq!(java.root().unwrap() == bedrock.root().unwrap(), a == b, "{a} {b}");
        assert_eq!(java.root().unwrap() == *b, a == b, "{a} {b}");
        assert_eq!(hasher.hash_one(a) == hasher.hash_one(b), a == b, "{a} {b}");
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded())]

    #[test]
    fn a_tree_that_was_read_hashes_and_compares_as_the_one_that_was_written(root in arbitrary::root()) {
        let hasher = RandomState::new();
        for format in FORMATS {
            let held = document(&root, format);
            let view = held.root()?;
            assert_eq!(hasher.hash_one(view.to_tag()?), hasher.hash_one(&root));
            assert!(view == root && view == root.as_node() && view == document(&root, Java).root()?);
        }
    }

    #[test]
    fn mutable_results_are_the_results(root in arbitrary::root(), (text, _) in arbitrary::path()) {
        let path = path(&text);
        let increment = |result: TagMut<'_>| if let TagMut::Int(value) = result { *value = value.wrapping_add(1) };
        let (mut lent, mut edited) = (document(&root, Java).root()?.to_tag()?, root.clone());
        assert_eq!(path.first_mut(&mut lent).map(|first| first.kind()), path.first(&root).map(|first| first.kind()));
        assert_eq!(path.for_each_mut(&mut lent, increment), path.all(&root).len());
        let update = Edit::update(path, move |result| {
            increment(result.into());
            Ok(())
        });
        update.apply(&mut edited)?;
        // An edit also drops needless wrappers, which paths see through.
        assert_eq!(differences(&lent, &edited, nbtkit::KeyOrder::Compared), [""; 0]);
    }

    #[cfg(feature = "serde")]
    #[test]
    fn a_view_serializes_as_its_tag(root in arbitrary::root()) {
        let json = serde_json::to_string(&root)?;
        assert_eq!(serde_json::to_string(&root.as_node())?, json);
        for format in FORMATS {
            let held = document(&root, format);
            assert_eq!(nbtkit::serde::to_tag(&held.root()?)?, root);
            assert_eq!(serde_json::to_string(&held.root()?)?, json);
        }
    }
}
