//! A tree that opens lazily gives the results of one that was built at once.

use nbtkit::{Edit, ErrorKind, NbtCompound, NbtFormat, NbtTag, NbtWriteOptions, Reason, nbt, read_bytes, write_bytes};

use crate::support::*;

/// Large enough, at every level, to stay in its bytes.
fn large() -> NbtTag {
    let many = |count: usize, value: &NbtTag| {
        NbtTag::Compound((0..count).map(|number| (format!("k{number}"), value.clone())).collect())
    };
    let list = NbtTag::List((0..20).map(|_| NbtCompound::try_from(every_type()).unwrap()).collect());
    let numbers = NbtTag::List((0..40).collect());
    nbt!({ "list": (list.clone()), "numbers": numbers, "wide": (many(200, &nbt!(1))), "nest": (many(5, &list)) })
}

fn read(bytes: &[u8], format: NbtFormat) -> NbtCompound {
    read_bytes(bytes, &lenient(format)).unwrap().tag
}

#[test]
fn it_compares_prints_clones_and_writes_alike_before_and_after_it_is_opened() {
    let built = large();
    for (from, to) in FORMATS.into_iter().flat_map(|from| FORMATS.map(|to| (from, to))) {
        let tree = NbtTag::from(read(&encode(&built, from), from));
        for _ in ["closed", "open"] {
            assert_eq!(encode(&tree.clone(), to), encode(&built, to));
            assert_eq!(encode(&tree, to), encode(&built, to));
            assert!(tree == NbtTag::from(read(&encode(&built, to), to)));
            assert_eq!(format!("{tree} {tree:?}"), format!("{built} {built:?}"));
        }
        assert!(tree == built);
    }
}

#[test]
fn every_way_to_change_it_shows_in_its_bytes_and_not_in_a_clone() {
    let changes: [fn(&mut NbtCompound); 11] = [
        |root| root.set_int("new", 1),
        |root| _ = root.remove("list"),
        |root| root.retain(|key, _| key != "nest"),
        |root| root.iter_mut().for_each(|(_, value)| *value = nbt!(1)),
        |root| root.get_compound_mut("wide").unwrap().set_int("k199", 2),
        |root| root.get_list_mut("numbers").unwrap().push(1).unwrap(),
        |root| root.get_list_mut("numbers").unwrap().clear(),
        |root| _ = root.get_list_mut("list").unwrap().remove(3),
        |root| root.get_list_mut("list").unwrap().compounds_mut().for_each(|element| element.set_int("int", 5)),
        |root| {
            *root = root
                .get_compound("nest")
                .unwrap()
                .get_list("k3")
                .unwrap()
                .clone()
                .into_iter()
                .zip(0..)
                .map(|(value, at)| (at.to_string(), value))
                .collect()
        },
        |root| _ = Edit::remove(path("nest.*[2].list")).apply_to_compound(root).unwrap(),
    ];
    let bytes = encode(&large(), NbtFormat::Java);
    for (change, is_opened_first) in changes.into_iter().flat_map(|change| [(change, false), (change, true)]) {
        let (mut tree, mut built) = (read(&bytes, NbtFormat::Java), NbtCompound::try_from(large()).unwrap());
        assert!(!is_opened_first || tree == built);
        let clone = tree.clone();
        change(&mut tree);
        change(&mut built);
        assert_eq!(encode(&tree.into(), NbtFormat::Java), encode(&built.into(), NbtFormat::Java));
        assert_eq!(encode(&clone.into(), NbtFormat::Java), bytes);
    }
}

/// `large` with the first `from` in its bytes spelled `to`.
fn respelled(from: &[u8], to: &[u8]) -> Vec<u8> {
    let bytes = encode(&large(), NbtFormat::Java);
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    [&bytes[..at], to, &bytes[at + from.len()..]].concat()
}

#[test]
fn bytes_that_are_not_canonical_are_not_copied() {
    let mut without = large();
    for (first, repeat) in [("k11", "k10"), ("k199", "k100")] {
        without.get_mut("wide").unwrap().as_compound_mut().unwrap().remove(first);
        let tree = read(&respelled(first.as_bytes(), repeat.as_bytes()), NbtFormat::Java);
        assert_eq!(encode(&tree.into(), NbtFormat::Java), encode(&without, NbtFormat::Java));
        without = large();
    }
    for (canonical, overlong) in [(&b"\0\x01x"[..], &b"\0\x02\xc1\xb8"[..]), (b"\0\x02k7", b"\0\x03\xc1\xab7")] {
        let bytes = respelled(canonical, overlong);
        assert_eq!(encode(&read(&bytes, NbtFormat::Java).into(), NbtFormat::Java), encode(&large(), NbtFormat::Java));
        fails(read_bytes(&bytes, &strict(NbtFormat::Java)), ErrorKind::MalformedData);
    }
}

#[test]
fn errors_come_from_the_read_and_the_depth_limit_holds_for_a_copy() {
    let error =
        fails(read_bytes(&respelled(b"\0\x01x", b"\0\x01\xff"), &lenient(NbtFormat::Java)), ErrorKind::MalformedData);
    assert_eq!(error.path().unwrap(), r#"list[0].compound."a key"[0]"#);

    let tree = read_bytes(&encode(&large(), NbtFormat::Java), &strict(NbtFormat::Java)).unwrap();
    let write = |max_depth| write_bytes(&tree, &NbtWriteOptions { max_depth, ..Default::default() });
    assert!(write(7).is_ok());
    fails(write(6), ErrorKind::LimitExceeded);
}

#[test]
fn an_update_hands_over_each_result_innermost_first_and_splices_what_changed() {
    let wrap = Edit::update(path("..k"), |tag| {
        let text = tag.to_string();
        tag.as_compound_mut().into_iter().for_each(|compound| compound.set_int("len", text.len() as i32));
        Ok(())
    });
    let (mut tree, expected) = (tag("{a:1,k:{k:{}},l:[{k:2}]}"), tag("{a:1,k:{k:{len:2},len:11},l:[{k:2}]}"));
    for format in FORMATS {
        assert_eq!(document(&tree, format).view().splice(&wrap).unwrap(), Some(encode(&expected, format)));
    }
    assert_eq!((wrap.apply(&mut tree).unwrap(), &tree), (3, &expected));

    let document = document(&large(), NbtFormat::Java);
    assert_eq!(document.view().splice(&Edit::update(path("nest.*"), |_| Ok(()))).unwrap(), None);
    let retype = Edit::update(path("numbers[1]"), |tag| {
        *tag = "a".into();
        Ok(())
    });
    let refusal = document.view().splice(&retype).unwrap_err();
    assert!(matches!(refusal.reason(), Some(Reason::TypeChange { .. })) && refusal.path().unwrap() == "numbers[1]");
}
