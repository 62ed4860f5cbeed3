//! What each edit means. Splices and owned edits share a planner, so only examples can test it.

use nbtkit::ErrorKind::{self, InvalidArgument, UnexpectedTagType};
use nbtkit::NbtFormat::Java;
use nbtkit::{Edit, Literal, Missing, NbtList, NbtTag, TagKind, nbt};

use crate::support::*;

fn literal(text: &str) -> Literal {
    text.parse().unwrap()
}

fn set(at: &str, value: &str) -> Edit {
    Edit::set(path(at), literal(value))
}

fn merge(at: &str, value: &str) -> Edit {
    Edit::merge(path(at), literal(value))
}

fn insert(at: &str, index: i64, value: &str) -> Edit {
    Edit::insert(path(at), index, literal(value))
}

fn remove(at: &str) -> Edit {
    Edit::remove(path(at))
}

#[track_caller]
fn edited(before: &NbtTag, edit: &Edit) -> NbtTag {
    let mut after = before.clone();
    edit.apply(&mut after).unwrap();
    for format in FORMATS {
        let expected = (after != *before).then(|| encode(&after, format));
        assert_eq!(document(before, format).view().splice(edit).unwrap(), expected, "{format}");
    }
    after
}

#[track_caller]
fn check(before: &str, edit: Edit, after: &str) {
    assert_eq!(edited(&tag(before), &edit).to_string(), tag(after).to_string());
}

#[track_caller]
fn refused(before: &str, edit: Edit, kind: ErrorKind) -> Option<String> {
    let mut root = tag(before);
    fails(document(&root, Java).view().splice(&edit), kind);
    let error = fails(edit.apply(&mut root), kind);
    assert_eq!(root, tag(before));
    error.path()
}

#[test]
fn a_number_without_a_suffix_takes_the_type_that_it_replaces() {
    check("{a:1b,b:1s,c:1,d:1L,e:1f,f:1d,g:x}", set("*", "20"), "{a:20b,b:20s,c:20,d:20L,e:20f,f:20d,g:20}");
    check("{a:1L}", set("a", "5000000000"), "{a:5000000000L}");
    check("{a:1f}", set("a", "0.1"), "{a:0.1f}");
    check("{Pos:[1d,2d]}", set("Pos", "[0,64,0]"), "{Pos:[0d,64d,0d]}");
    check("{a:{b:[{c:1s}]}}", set("a", "{b:[{c:2},{c:3}],n:4}"), "{a:{b:[{c:2s},{c:3s}],n:4}}");
    check("{Health:1f}", merge(".", "{Health:20}"), "{Health:20f}");
    check("{a:[I;1,2]}", set("a[0]", "7"), "{a:[I;7,2]}");
    check("{}", set("a", "[0,64.5]"), "{a:[0d,64.5d]}");
}

#[test]
fn a_suffix_or_a_tag_sets_its_own_type() {
    check("{a:1f}", set("a", "2b"), "{a:2b}");
    check("{a:1f}", Edit::set(path("a"), 2), "{a:2}");
}

#[test]
fn a_number_that_does_not_fit_fails_the_whole_edit() {
    assert_eq!(refused("{a:1,b:1b}", set("*", "300"), InvalidArgument).unwrap(), "b");
    assert_eq!(refused("{a:{b:1}}", merge(".", "{a:{b:1.5}}"), InvalidArgument).unwrap(), "a.b");
    refused("{a:[B;1]}", set("a[0]", "300s"), InvalidArgument);
    refused("{a:[1b]}", insert("a", -1, "300"), InvalidArgument);
}

#[test]
fn missing_keys_are_skipped_added_last_or_created() {
    for (missing, last, deep) in [
        (Missing::Skip, "{a:{}}", "{a:{}}"),
        (Missing::AddLastKey, "{a:{b:1}}", "{a:{}}"),
        (Missing::Create, "{a:{b:1}}", "{a:{b:{c:1}}}"),
    ] {
        check("{a:{}}", set("a.b", "1").on_missing(missing), last);
        check("{a:{}}", set("a.b.c", "1").on_missing(missing), deep);
    }
    check("{l:[{},{a:1b}]}", set("l[].a", "2"), "{l:[{a:2},{a:2b}]}");
    check("{}", merge("a", "{b:1}"), "{}");
    check("{}", merge("a.b", "{c:1}").on_missing(Missing::Create), "{a:{b:{c:1}}}");
    check("{}", insert("a.b", -1, "x").on_missing(Missing::Create), "{a:{b:[x]}}");
}

#[test]
fn elements_and_the_key_of_a_descent_are_never_created() {
    for at in ["l[0]", "l[0].a", "l[{a:1}].b", "m[0]", "..a", "n.a"] {
        check("{l:[],n:1}", set(at, "1").on_missing(Missing::Create), "{l:[],n:1}");
    }
    check("{l:[{id:1},{id:2}]}", set("..{id:1}.a", "3").on_missing(Missing::Create), "{l:[{id:1,a:3},{id:2}]}");
}

#[test]
fn a_merge_goes_into_compounds_and_replaces_the_rest() {
    check("{a:{b:1,c:2},l:[1,2],n:1}", merge(".", "{z:1,a:{c:3,d:4},l:[3],n:{}}"), "{a:{b:1,c:3,d:4},l:[3],n:{},z:1}");
    refused("{a:1}", merge("a", "{b:1}"), UnexpectedTagType);
    refused("{a:{}}", merge("a", "1"), UnexpectedTagType);
}

#[test]
fn a_repeated_key_in_a_value_counts_once_with_its_last_value() {
    check("{a:1b}", set(".", "{a:300,b:1,a:2}"), "{a:2b,b:1}");
    check("{a:{}}", merge(".", "{a:{x:1},a:{y:2}}"), "{a:{y:2}}");
    check("{}", merge(".", "{a:1b,a:2}"), "{a:2}");
}

#[test]
fn an_insertion_gives_the_value_its_index() {
    for (index, after) in [(0, "9,1,2"), (1, "1,9,2"), (2, "1,2,9"), (-1, "1,2,9"), (-3, "9,1,2")] {
        check("{a:[1,2]}", insert("a", index, "9"), &format!("{{a:[{after}]}}"));
        check("{a:[L;1,2]}", insert("a", index, "9"), &format!("{{a:[L;{after}]}}"));
    }
    for index in [3, -4, i64::MAX, i64::MIN] {
        refused("{a:[1,2]}", insert("a", index, "9"), InvalidArgument);
    }
    check("{a:[{n:1b}]}", insert("a", -1, "{n:2}"), "{a:[{n:1b},{n:2b}]}");
    refused("{a:{}}", insert("a", 0, "9"), UnexpectedTagType);
}

#[test]
fn an_element_must_fit_its_list_unless_the_list_is_mixed_or_wholly_replaced() {
    assert_eq!(refused("{a:[1,2]}", set("a[1]", "x"), UnexpectedTagType).unwrap(), "a[1]");
    refused("{a:[1]}", insert("a", 0, "x"), UnexpectedTagType);
    refused("{a:[I;1]}", set("a[]", "x"), UnexpectedTagType);
    check("{a:[1,2]}", set("a[]", "x"), "{a:[x,x]}");
    check("{a:[]}", insert("a", 0, "x"), "{a:[x]}");
    check("{a:[1b,x]}", set("a[0]", "2"), "{a:[2b,x]}");
    check("{a:[1b,x]}", set("a[0]", "{b:1}"), "{a:[{b:1},x]}");
    check("{a:[1b,[2]]}", insert("a[1]", -1, "3"), "{a:[1b,[2,3]]}");
    check("{a:[1b,x]}", insert("a", -1, "y"), "{a:[1b,x,y]}");
}

#[test]
fn a_removal_takes_keys_and_elements_but_not_the_root() {
    check("{a:1,b:[{a:2,c:3}]}", remove("..a"), "{b:[{c:3}]}");
    check("{l:[{id:1},{id:2},{id:1}]}", remove("l[{id:1}]"), "{l:[{id:2}]}");
    check("{a:[I;1,2,3]}", remove("a[-2]"), "{a:[I;1,3]}");
    check("{a:[1,5,2]}", Edit::remove(path("a[]").narrowed(".<3".parse().unwrap())), "{a:[5]}");
    assert_eq!(edited(&tag("{a:[1s]}"), &remove("a[]")), nbt!({ "a": NbtList::of_kind(TagKind::Short) }));
    refused("{}", remove("."), InvalidArgument);
    refused("{}", set(".", "1"), UnexpectedTagType);
}

#[test]
fn an_outer_set_wins_and_merges_and_insertions_reach_both() {
    check("{a:{a:1}}", set("..a", "{a:2}"), "{a:{a:2}}");
    check("{a:{a:{}}}", merge("..a", "{n:1}"), "{a:{a:{n:1},n:1}}");
    check("{a:[{a:[]}]}", insert("..a", 0, "{}"), "{a:[{},{a:[{}]}]}");
}

#[test]
fn a_root_that_is_not_a_compound_is_edited_like_any_other() {
    check("[1,2]", insert(".", -1, "3"), "[1,2,3]");
    check("text", set(".", "{text:hi}"), "{text:hi}");
}

#[test]
fn an_edit_counts_its_results_whether_or_not_they_change() {
    assert_eq!(set("*", "1").apply(&mut tag("{a:1,b:2}")).unwrap(), 2);
    assert_eq!(set("a", "1").apply_to_compound(&mut "{a:1}".parse().unwrap()).unwrap(), 1);
    assert_eq!(document(&tag("{a:1b}"), Java).view().splice(&set("a", "1")).unwrap(), None);
}

#[test]
fn a_preview_tells_each_change_and_each_new_type() {
    let mut lines = Vec::new();
    let preview = merge(".", "{a:2,b:x,same:1,c:3}").preview(&tag("{a:1b,b:1,same:1}"), |change| {
        lines.push(format!("{} {:?} {:?} {:?}", change.path, change.old, change.new, change.retyped()));
        Ok(())
    });
    assert_eq!(preview.unwrap(), 1);
    assert_eq!(
        lines,
        ["a Some(1b) Some(2b) None", r#"b Some(1) Some("x") Some((Int, String))"#, "c None Some(3) None"]
    );
}

#[test]
fn a_splice_keeps_every_untouched_byte() {
    // A root name, an overlong string, a string that does not decode, and trailing bytes.
    let file = |value| hex(&format!("0a 0001 6e 08 0001 6f 0002 c181 01 0001 61 {value} 08 0001 78 0001 ff 00 beef"));
    assert_eq!(detect(file("01")).unwrap().view().splice(&set("a", "2")).unwrap(), Some(file("02")));
}

#[test]
fn a_splice_keeps_the_format_the_compression_and_the_name() {
    for format in readable_formats() {
        for compression in COMPRESSIONS {
            let file = |text| write_roots(&layout(format, compression), "name", &[tag(text)]).unwrap();
            let spliced = read_as(&file("{a:1}"), format).unwrap().view().splice(&set("a", "long"));
            assert_eq!(spliced.unwrap(), Some(file("{a:long}")), "{format} in {compression}");
        }
    }
}

#[test]
fn a_value_that_the_encoding_cannot_hold_is_refused() {
    let edit = Edit::set(path("a"), "x".repeat(65536));
    assert_eq!(fails(document(&tag("{a:1}"), Java).view().splice(&edit), InvalidArgument).path().unwrap(), "a");
}
