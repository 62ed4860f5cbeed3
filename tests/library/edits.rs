//! What each edit means. Splices and owned edits share a planner, so only examples can test it.

use nbtkit::ErrorKind::{self, InvalidArgument, UnexpectedTagType};
use nbtkit::NbtFormat::Java;
use nbtkit::{Edit, Literal, Missing, NbtList, NbtTag, Reason, TagKind, nbt};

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

/// `change` is the path, the old type and the new type in the refusal.
#[track_caller]
fn retypes(before: &str, edit: Edit, change: &str, after: &str) {
    let error = edit.apply(&mut tag(before)).unwrap_err();
    let Some(Reason::TypeChange { old, new }) = error.reason() else { panic!("{error}") };
    assert_eq!(format!("{} {old} {new}", error.path().unwrap_or_default()), change);
    assert!([old, new].iter().all(|kind| error.message().contains(&kind.to_string())), "{error}");
    check(before, edit.allow_retyping(), after);
}

#[test]
fn a_number_without_a_suffix_takes_the_type_that_it_replaces() {
    check("{a:1b,b:1s,c:1,d:1L,e:1f,f:1d,g:x}", set("*", "20"), "{a:20b,b:20s,c:20,d:20L,e:20f,f:20d,g:'20'}");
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
    retypes("{a:1f}", set("a", "2b"), "a Float Byte", "{a:2b}");
    retypes("{a:1f}", Edit::set(path("a"), 2), "a Float Int", "{a:2}");
    retypes("{a:x}", Edit::set(path("a"), true), "a String Byte", "{a:1b}");
}

#[test]
fn a_word_that_replaces_a_string_is_its_text_as_typed() {
    for word in ["true", "FALSE", "20", "+0x1F", "1.50", "1e3", "007", "3d", "5b"] {
        let after = format!("{{a:{{s:'{word}'}},l:['{word}']}}");
        check("{a:{s:x},l:[x]}", merge(".", &format!("{{a:{{s:{word}}},l:[{word}]}}")), &after);
        check("{a:{s:x},l:[x]}", set(".", &format!("{{a:{{s:{word}}},l:[{word}]}}")), &after);
        check("{l:[x]}", insert("l", -1, word), &format!("{{l:[x,'{word}']}}"));
        check("{l:[{s:x}]}", insert("l", -1, &format!("{{s:{word}}}")), &format!("{{l:[{{s:x}},{{s:'{word}'}}]}}"));
    }
    check("{a:0b,s:x}", set("*", "true"), "{a:1b,s:'true'}");
    // Retyping is a permission: only a value that spells another type uses it.
    let edit = merge(".", "{a:true,b:20,c:20i,d:20,e:[1,2]}").allow_retyping();
    check("{a:x,b:x,c:x,d:1f,e:[x]}", edit, "{a:'true',b:'20',c:20,d:20f,e:['1','2']}");
}

#[test]
fn a_list_and_an_array_of_numbers_stand_for_each_other() {
    for (before, value, after) in [
        ("[I;9]", "[1,2]", "[I;1,2]"),
        ("[L;9]", "[5000000000,2b]", "[L;5000000000,2]"),
        ("[B;9]", "[true,2]", "[B;1,2]"),
        ("[I;9]", "[]", "[I;]"),
        ("[9]", "[I;1,2]", "[1,2]"),
        ("[9d]", "[I;1,2]", "[1d,2d]"),
        ("[]", "[L;1]", "[1L]"),
        ("[{u:[I;9]}]", "[{u:[1]}]", "[{u:[I;1]}]"),
    ] {
        check(&format!("{{a:{before}}}"), set("a", value), &format!("{{a:{after}}}"));
    }
    check("{a:[I;9]}", Edit::set(path("a"), tag("[1,2]")), "{a:[I;1,2]}");
    check("{a:[[I;9]]}", insert("a", -1, "[1]"), "{a:[[I;9],[I;1]]}");
    check("{a:[9]}", set("a", "[I;1]").allow_retyping(), "{a:[I;1]}");
    check("{a:[I;9]}", set("a", "[1i]").allow_retyping(), "{a:[1]}");
    assert_eq!(refused("{a:[B;1]}", set("a", "[1,300]"), InvalidArgument).unwrap(), "a[1]");
    refused("{a:[1b]}", set("a", "[I;300]"), InvalidArgument);
}

#[test]
fn any_other_change_of_type_must_be_allowed() {
    for (before, value, change, after) in [
        ("1", "creative", "a Int String", "creative"),
        ("1", "'2'", "a Int String", "'2'"),
        ("1", "true", "a Int Byte", "1b"),
        ("1", "1.5", "a Int Double", "1.5"),
        ("1", "5000000000", "a Int Long", "5000000000L"),
        ("[{}]", "-", "a List String", "'-'"),
        ("x", "{}", "a String Compound", "{}"),
        ("[I;1]", "[L;1]", "a IntArray LongArray", "[L;1]"),
        ("[I;1]", "[x]", "a IntArray List", "[x]"),
        ("[x]", "[I;1]", "a List IntArray", "[I;1]"),
        ("[1]", "[x]", "a[0] Int String", "[x]"),
        ("[1]", "[1,2.5]", "a[1] Int Double", "[1d,2.5d]"),
        ("[1d]", "[1f]", "a[0] Double Float", "[1f]"),
        ("[1]", "[{'':1}]", "a[0] Int Compound", "[{'':1}]"),
        ("[{b:1}]", "[{b:1},{'':x}]", "a[1] Compound String", "[{b:1},x]"),
        ("{b:[{c:1}]}", "{b:[{c:1},{c:x}]}", "a.b[1].c Int String", "{b:[{c:1},{c:x}]}"),
    ] {
        let (before, after) = (format!("{{a:{before}}}"), format!("{{a:{after}}}"));
        retypes(&before, set("a", value), change, &after);
        retypes(&before, merge(".", &format!("{{a:{value}}}")), change, &after);
    }
    retypes("{a:[{b:1}]}", Edit::set(path("a"), tag("[{b:x}]")), "a[0].b Int String", "{a:[{b:x}]}");
    retypes("{a:[{b:1}]}", insert("a", -1, "{b:x}"), "a[1].b Int String", "{a:[{b:1},{b:x}]}");
    check("{a:[{v:1},{v:{}}]}", set("a", "[{v:{}},{v:1}]"), "{a:[{v:{}},{v:1}]}");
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
    check("{a:{b:1,c:2},l:[1,2],n:{}}", merge(".", "{z:1,a:{c:3,d:4},l:[3],n:{}}"), "{a:{b:1,c:3,d:4},l:[3],n:{},z:1}");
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
fn an_element_of_another_type_mixes_its_list_and_one_type_unmixes_it() {
    retypes("{a:[1,2]}", set("a[1]", "x"), "a[1] Int String", "{a:[1,x]}");
    retypes("{a:[x]}", insert("a", 0, "{id:y}"), "a[0] String Compound", "{a:[{id:y},x]}");
    retypes("{a:[{id:y}]}", insert("a", 0, "x"), "a[0] Compound String", "{a:[x,{id:y}]}");
    retypes("{a:[1,2]}", set("a[]", "x"), "a[0] Int String", "{a:[x,x]}");
    check("{a:[1b,x]}", set("a[0]", "y"), "{a:[y,x]}");
    check("{a:[x,{id:y},z]}", remove("a[1]"), "{a:[x,z]}");
    check("{a:[1b,x]}", set("a", "[2,3,{}]"), "{a:[2b,'3',{}]}");
    check("{a:[1b,x]}", insert("a", -1, "5"), "{a:[1b,x,5]}");
    check("{a:[[1,2],5]}", Edit::remove(path("..[]").narrowed(".>1".parse().unwrap())), "{a:[[1]]}");
    assert_eq!(edited(&nbt!({ "a": NbtList::of_kind(TagKind::Byte) }), &insert("a", 0, "{}")), tag("{a:[{}]}"));
    refused("{a:[I;1]}", set("a[]", "x"), UnexpectedTagType);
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
    retypes("text", set(".", "{text:hi}"), " String Compound", "{text:hi}");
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
    let preview = merge(".", "{a:2,b:x,same:1,c:3}").allow_retyping().preview(&tag("{a:1b,b:1,same:1}"), |change| {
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
fn a_preview_leaves_out_elements_that_only_gain_a_wrapper() {
    let mut paths = Vec::new();
    let edit = set("a[1]", "x").allow_retyping();
    edit.preview(&tag("{a:[1,2,3]}"), |change| {
        paths.push(change.path.to_owned());
        Ok(())
    })
    .unwrap();
    assert_eq!(paths, ["a[1]"]);
}

#[test]
fn an_edit_for_chunks_reaches_the_old_names() {
    let old = "{Level:{TileEntities:[{x:1}]}}";
    check(old, set("block_entities[].x", "2").for_chunks(), "{Level:{TileEntities:[{x:2}]}}");
    check(old, merge(".", "{block_entities:[{x:3}]}").for_chunks(), "{Level:{TileEntities:[{x:3}]}}");
    let create = insert("entities", -1, "{}").on_missing(Missing::Create).for_chunks();
    check("{Level:{}}", create.clone(), "{Level:{Entities:[{}]}}");
    check("{}", create, "{entities:[{}]}");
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
            let spliced = read_as(&file("{a:x}"), format).unwrap().view().splice(&set("a", "long"));
            assert_eq!(spliced.unwrap(), Some(file("{a:long}")), "{format} in {compression}");
        }
    }
}

#[test]
fn a_value_that_the_encoding_cannot_hold_is_refused() {
    let edit = Edit::set(path("a"), "x".repeat(65536));
    assert_eq!(fails(document(&tag("{a:x}"), Java).view().splice(&edit), InvalidArgument).path().unwrap(), "a");
}
