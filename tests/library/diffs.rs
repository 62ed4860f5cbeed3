//! The structural diff.

use nbtkit::{KeyOrder, NbtList, TagKind, nbt};

use crate::support::*;

#[track_caller]
fn check(a: &str, b: &str, expected: &str) {
    assert_eq!(differences(&tag(a), &tag(b), KeyOrder::Ignored).join(" "), expected);
}

#[test]
fn differences_come_by_path() {
    check("{a:1,b:{c:1,d:1},e:1}", "{a:2,b:{c:1,'x.y':1},e:1b}", r#"~a -b.d +b."x.y" ~e"#);
    check("1", "x", "~.");
    check("{a:0d}", "{a:-0d}", "~a");
    check("{a:[I;1]}", "{a:[1]}", "~a");
}

#[test]
fn one_insertion_is_one_difference() {
    check("[1,2,3]", "[0,1,2,3]", "+[0]");
    check("[I;1,2,3]", "[I;1,3]", "-[1]");
    check("[1,1]", "[1,1,1]", "+[2]");
    check("[1,2,3]", "[1,5,6,3]", "~[1] +[2]");
    check("[{a:1},{a:2}]", "[{a:1},{a:3}]", "~[1].a");
    check("[1,2]", "[1,x,2]", "+[1]");
}

#[test]
fn key_order_counts_only_when_asked() {
    let (a, b) = (tag("{c:{a:1,b:2}}"), tag("{c:{b:2,a:1}}"));
    assert_eq!(differences(&a, &b, KeyOrder::Ignored), [""; 0]);
    assert_eq!(differences(&a, &b, KeyOrder::Compared), ["^c"]);
    assert_eq!(differences(&tag("{a:1,b:2}"), &tag("{a:1,n:0,b:2}"), KeyOrder::Compared), ["+n"]);
}

#[test]
fn what_snbt_cannot_carry_never_counts() {
    let root = nbt!({ "l": NbtList::of_kind(TagKind::Byte), "n": f32::from_bits(0xFFC0_0001) });
    assert_eq!(differences(&root, &tag("{l:[],n:NaNf}"), KeyOrder::Compared), [""; 0]);
}

#[test]
fn encodings_do_not_count() {
    let held = FORMATS.map(|format| document(&every_type(), format));
    for (a, b) in held.iter().flat_map(|a| held.iter().map(move |b| (a, b))) {
        assert_eq!(differences(a.root().unwrap(), b.root().unwrap(), KeyOrder::Compared), [""; 0]);
    }
}
