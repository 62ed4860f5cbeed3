//! The owned tree and the `nbt!` macro.

use nbtkit::ErrorKind::{InvalidArgument, UnexpectedTagType};
use nbtkit::{NbtCompound, NbtList, NbtString, NbtTag, TagKind, TagMut, nbt};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_compound_keeps_insertion_order_and_a_replaced_key_its_place() {
    let mut compound: NbtCompound = [("z", 1), ("a", 2), ("m", 3)].into_iter().collect();
    assert_eq!(compound.set("z", "new"), Some(1.into()));
    assert_eq!(compound.remove("a"), Some(2.into()));
    compound.set("a", 4);
    assert_eq!(compound.to_string(), r#"{z:"new",m:3,a:4}"#);
}

#[test]
fn each_type_has_a_setter_and_two_getters() {
    macro_rules! check {
        ($($set:ident $get:ident $opt:ident $value:expr => $text:literal;)*) => {$(
            let mut compound: NbtCompound = "{other:{}}".parse().unwrap();
            compound.$set("key", $value);
            assert_eq!(compound.get("key"), Some(&tag($text)));
            assert_eq!(compound.$get("key").unwrap(), $value);
            assert_eq!(compound.$opt("key").unwrap().unwrap(), $value);
            assert!(compound.$opt("absent").unwrap().is_none());
            assert!(fails(compound.$get("absent"), InvalidArgument).message().contains("absent"));
            fails(compound.$get("other"), UnexpectedTagType);
            fails(compound.$opt("other"), UnexpectedTagType);
        )*};
    }
    check! {
        set_byte get_byte opt_byte 2 => "2b";
        set_short get_short opt_short 2 => "2s";
        set_int get_int opt_int 2 => "2";
        set_long get_long opt_long 2 => "2L";
        set_float get_float opt_float 2.0 => "2f";
        set_double get_double opt_double 2.0 => "2d";
        set_bool get_bool opt_bool true => "1b";
        set_bool get_bool opt_bool false => "0b";
        set_string get_string opt_string "x" => "x";
        set_byte_array get_byte_array opt_byte_array vec![2] => "[B;2]";
        set_int_array get_int_array opt_int_array vec![2] => "[I;2]";
        set_long_array get_long_array opt_long_array vec![2] => "[L;2]";
    }
}

#[test]
fn the_first_element_decides_a_lists_type_for_good() {
    let mut list = NbtList::new();
    assert_eq!(list.element_kind(), TagKind::End);
    list.push(1).unwrap();
    fails(list.push(1i8), UnexpectedTagType);
    fails(list.set(0, "x"), UnexpectedTagType);
    fails(list.insert(2, 5), InvalidArgument);
    fails(list.set(1, 5), InvalidArgument);
    for empty in
        [NbtList::clear, |list: &mut NbtList| drop(list.remove(0)), |list: &mut NbtList| list.retain(|_| false)]
    {
        let mut list = list.clone();
        empty(&mut list);
        assert_eq!(list, NbtList::of_kind(TagKind::Int));
        fails(list.push("x"), UnexpectedTagType);
    }
    fails(NbtList::try_from(vec![nbt!(1), nbt!("x")]), UnexpectedTagType);
}

#[test]
fn equality_goes_by_type_bits_and_order() {
    for (a, b) in [
        ("1", "1s"),
        ("0f", "-0f"),
        ("0d", "-0d"),
        ("[I;1]", "[1]"),
        ("[I;1]", "[I;1,1]"),
        ("[L;1,2]", "[L;2,1]"),
        ("[1,2]", "[2,1]"),
        ("{a:1,b:2}", "{b:2,a:1}"),
        ("[NaNf]", "[NaNd]"),
    ] {
        assert_ne!(tag(a), tag(b));
        assert_eq!((tag(a), tag(b)), (tag(a), tag(b)));
    }
    assert_ne!(nbt!(f32::NAN), nbt!(f32::from_bits(0x7FC0_0001)));
    assert_ne!(NbtList::new(), NbtList::of_kind(TagKind::Byte));
}

#[test]
fn a_clone_is_deep() {
    let original: NbtCompound = "{l:[{a:1}],n:[1]}".parse().unwrap();
    let mut copy = original.clone();
    copy.get_list_mut("l").unwrap().compounds_mut().for_each(|element| element.set_int("a", 2));
    let Some(TagMut::Int(number)) = copy.get_list_mut("n").unwrap().get_mut(0) else { panic!("not an Int") };
    *number = 3;
    assert_eq!([original.to_string(), copy.to_string()], ["{l:[{a:1}],n:[1]}", "{l:[{a:2}],n:[3]}"]);
}

#[test]
fn every_type_can_be_displayed_and_debugged() {
    let (string, list) = (NbtString::from_utf16(vec![0x61, 0xD800]), NbtList::from_iter([1i8]));
    assert_eq!(format!("{string} {list} {}", NbtCompound::new()), "a\u{fffd} [1b] {}");
    assert!(format!("{:?}", nbt!({ "key": list })).contains("Byte(1)"));
}

#[test]
fn the_macro_builds_what_snbt_does() {
    let (key, count) = (String::from("computed"), 2);
    let built = nbt!({
        "numbers": { "b": -1i8, "s": 2i16, "i": count * 2, "l": 4i64, "f": 0.5f32, "d": -0.5, "yes": true },
        (key): [[], [-1, count + 1], [{ "a": "x" }, {}],],
        "arrays": [[B; 1, -1], [B;]],
        "ints": [I; count, 3,],
        "longs": [L; 1 << 40],
        "mixed": [mixed; 1, "x", { "a": 1 }],
    });
    let text = "{numbers:{b:-1b,s:2s,i:4,l:4L,f:.5f,d:-.5,yes:1b},computed:[[],[-1,3],[{a:x},{}]],
        arrays:[[B;1,-1],[B;]],ints:[I;2,3],longs:[L;1099511627776],mixed:[{'':1},{'':x},{a:1}]}";
    assert_eq!(built, tag(text));
}

#[test]
fn the_macro_takes_elements_of_any_rust_types_that_make_one_type_of_tag() {
    struct Id(i32);
    impl From<Id> for NbtTag {
        fn from(id: Id) -> Self {
            id.0.into()
        }
    }
    for (built, text) in [
        (nbt!(["a", String::from("b"), NbtString::from("c")]), "[a,b,c]"),
        (nbt!([true, -2i8]), "[1b,-2b]"),
        (nbt!([nbt!(1), 2, Id(3), tag("4")]), "[1,2,3,4]"),
        (nbt!([tag("{}"), tag("{a:1}")]), "[{},{a:1}]"),
        (nbt!([{ "a": 1 }, NbtCompound::new()]), "[{a:1},{}]"),
        (nbt!([[1], ["a"], [mixed; -1, 0.5], NbtList::new()]), "[[1],[a],[{'':-1},{'':.5}],[]]"),
        (nbt!([[I; 1], vec![2], &[3][..]]), "[[I;1],[I;2],[I;3]]"),
        (nbt!([[L; 1], vec![2i64]]), "[[L;1],[L;2]]"),
        (nbt!([mixed; 1, 2,]), "[1,2]"),
        (nbt!([mixed;]), "[]"),
    ] {
        assert_eq!(built, tag(text));
    }
}

#[test]
#[should_panic = "expected a list element of type Double, found Int (at path [1]); ask for a mixed list with `[mixed;"]
fn the_macro_panics_on_types_that_only_run_time_tells_apart() {
    nbt!([0.5, tag("64"), 0.5]);
}

#[test]
fn documents_trees_and_queries_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let held = shared(document(&every_type(), nbtkit::NbtFormat::Java));
    let (root, path, edit) = shared((every_type(), path("int"), nbtkit::Edit::remove(path("absent"))));
    let view = held.root().unwrap();
    let found = std::thread::scope(|scope| scope.spawn(|| path.first(view)).join().unwrap());
    assert_eq!(found.unwrap().as_int(), root.get("int").unwrap().as_int());
    assert_eq!(shared(held.view().splice(&edit)).unwrap(), None);
}

proptest! {
    #![proptest_config(crate::arbitrary::seeded())]

    #[test]
    fn a_compound_of_any_size_acts_as_a_list_of_pairs(
        size in 0..200,
        steps in proptest::collection::vec((0..8, 0..200), 0..60),
    ) {
        let name = |number: i32| "long".repeat(number as usize % 8) + &number.to_string();
        let mut model: Vec<_> = (0..size).map(|number| (name(number), NbtTag::Int(number))).collect();
        let mut compound: NbtCompound = model.iter().cloned().collect();
        for (action, number) in steps {
            let (key, value) = (name(number), NbtTag::Int(-number));
            let position = model.iter().position(|(known, _)| *known == key);
            match (action, position) {
                (0, _) => {
                    compound.retain(|_, old| old.as_int() != Some(number));
                    model.retain(|(_, old)| old.as_int() != Some(number));
                }
                (1..4, _) => assert_eq!(compound.remove(&key), position.map(|at| model.remove(at).1)),
                (_, Some(at)) => assert_eq!(compound.set(key, value.clone()), Some(std::mem::replace(&mut model[at].1, value))),
                (_, None) => {
                    assert_eq!(compound.set(&key, value.clone()), None);
                    model.push((key, value));
                }
            }
        }
        assert!(model.iter().all(|(key, value)| compound.get(key) == Some(value)));
        assert_eq!(compound.into_iter().collect::<Vec<_>>(), model);
    }
}
