//! Paths, patterns and conditions.

use nbtkit::ErrorKind::MalformedData;
use nbtkit::{Condition, NbtPath};

use crate::support::*;

/// Each row is a path and its results, with spaces between them.
#[track_caller]
fn check(root: &str, rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        assert_eq!(select(&path(text), &tag(root)).join(" "), *expected, "{text}");
    }
}

#[test]
fn keys_are_bare_or_quoted() {
    let root = "{a:{b:1,'minecraft:name':2},'a.b':3,'a key':4,'*':5,é:6}";
    check(root, &[("a.b", "1"), ("a.minecraft:name", "2"), ("'a.b'", "3"), ("\"a key\"", "4"), ("é", "6")]);
    check(root, &[("'*'", "5"), ("a.*", "1 2"), ("a.b.c", ""), ("A", ""), (".a.b", "1")]);
    check("{a:1}", &[(".", "{a:1}")]);
}

#[test]
fn indexes_reach_into_lists_and_arrays() {
    for sequence in ["[1L,2L,3L]", "[L;1,2,3]"] {
        let rows = [("a[0]", "1L"), ("a.[1]", "2L"), ("a[-1]", "3L"), ("a[-3]", "1L"), ("a[]", "1L 2L 3L")];
        check(&format!("{{a:{sequence}}}"), &rows);
        check(&format!("{{a:{sequence}}}"), &[("a[3]", ""), ("a[-4]", ""), ("a.*", ""), ("[]", "")]);
    }
    check("[[1,2],[3]]", &[("[0][1]", "2"), ("[][-1]", "2 3")]);
}

#[test]
fn a_compound_pattern_needs_its_keys_and_exact_types() {
    let root = "{n:1,Item:{count:1,tag:{a:1,b:2}},Items:[{Slot:0b,id:1},{Slot:1b,id:2},{Slot:0,id:3}]}";
    check(root, &[("Items[{Slot:0b}].id", "1"), ("Items[{}].id", "1 2 3"), ("{n:1}.n", "1"), ("{n:1b}.n", "")]);
    check(root, &[("Item{tag:{b:2}}.count", "1"), ("Item{tag:{c:2}}.count", ""), ("n{}", "")]);
}

#[test]
fn a_list_pattern_needs_each_element_somewhere_and_an_array_must_be_equal() {
    for (pattern, matches) in [
        ("l:[2]", true),
        ("l:[2,1]", true),
        ("l:[1,1]", true),
        ("l:[1,1,1]", false),
        ("l:[3]", false),
        ("l:[]", false),
        ("e:[]", true),
        ("a:[I;1,2]", true),
        ("a:[I;1]", false),
        ("a:[1,2]", false),
        ("m:[x]", true),
        ("m:[{b:1},x]", true),
    ] {
        let root = "{n:1,l:[1,2],e:[],a:[I;1,2],m:[x,{b:1,c:2}]}";
        check(root, &[(&format!("{{{pattern}}}.n"), if matches { "1" } else { "" })]);
    }
}

#[test]
fn descents_give_each_result_once_in_document_order() {
    let root = "{l:[{id:1,in:{id:2}}],id:{id:3},z:{id:1,n:4}}";
    check(root, &[("..id", "1 2 {id:3} 3 1"), ("..*..id", "1 2 3 1"), ("l..id", "1 2"), ("..{id:1}.n", "4")]);
    check("{id:1}", &[("..{id:1}", "{id:1}")]);
}

#[test]
fn one_level_of_wrapper_is_seen_through() {
    check(
        "{l:[{'':1},{'':{'':2}},{'':[3]}],c:{'':4}}",
        &[("l[]", r#"1 {"":2} [3]"#), ("l[2][0]", "3"), ("c", r#"{"":4}"#)],
    );
}

#[test]
fn a_printed_path_quotes_what_it_must() {
    let found = results(&path("*"), &tag("{'\u{feff}':1,'*':1,'':1,'a b':1,'a:b':1,'-a':1,'a\\n':1}"));
    let paths: Vec<_> = found.into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["\"\u{feff}\"", r#""*""#, r#""""#, r#""a b""#, "a:b", r#""-a""#, r#""a\n""#]);
}

#[test]
fn a_bad_path_is_malformed_at_its_column() {
    for (text, column) in [
        ("", 1),
        ("a.", 3),
        ("a b", 2),
        ("a[", 3),
        ("a[x]", 3),
        ("a[0", 4),
        ("a[0]b", 5),
        ("..", 3),
        ("a{b}", 4),
        ("'a", 1),
    ] {
        assert_eq!(fails(NbtPath::parse(text), MalformedData).line_column(), Some((1, column)), "{text}");
    }
}

#[test]
fn a_chunk_path_looks_under_level_too() {
    for (text, root, expected) in [
        ("t", "{t:1}", "t"),
        ("t", "{Level:{t:1}}", "Level.t"),
        ("t", "{t:1,Level:{t:2}}", "t"),
        ("Level.t", "{Level:{t:1}}", "Level.t"),
        ("{s:1}.t", "{Level:{s:1,t:1}}", "Level.t"),
        ("block_entities[].x", "{Level:{TileEntities:[{x:1}]}}", "Level.TileEntities[0].x"),
        ("block_entities", "{Level:{TileEntities:2,block_entities:1}}", "Level.block_entities"),
        ("{s:1}.entities", "{Level:{s:1,Entities:1}}", "Level.Entities"),
        ("{block_ticks:2}.fluid_ticks", "{Level:{TileTicks:2,LiquidTicks:1}}", "Level.LiquidTicks"),
        ("structures", "{Level:{Structures:1}}", "Level.Structures"),
    ] {
        assert_eq!(results(&path(text).for_chunks(), &tag(root)), [(expected.into(), "1".into())]);
    }
}

#[test]
fn an_old_name_counts_only_straight_under_level() {
    for (text, root) in [
        ("entities", "{Entities:1}"),
        ("a.entities", "{Level:{a:{Entities:1}}}"),
        ("{s:1}.*.entities", "{Level:{s:1,a:{Entities:1}}}"),
        ("sections", "{Level:{Sections:1}}"),
    ] {
        assert_eq!(results(&path(text).for_chunks(), &tag(root)), [], "{text}");
    }
}

#[test]
fn a_miss_names_the_keys_that_come_near() {
    let root = tag("{DataVersion:1,Level:{l:[{a:1},{Health:1,health:1,Wealth:1,Heat:1}]}}");
    for (text, hint) in [
        ("l[].HEALTH", "Health or health or Wealth"),
        ("l[].Haet", "Heat"),
        ("..Waelth", "Wealth"),
        ("DatVerson", "DataVersion"),
        ("l[].A", "a"),
        ("l[].b", ""),
    ] {
        let why = path(text).for_chunks().explain_miss(&root);
        assert_eq!(why.split_once("did you mean ").map_or("", |(_, keys)| keys.trim_end_matches('?')), hint, "{why}");
    }
}

#[test]
fn only_a_whole_path_in_single_quotes_has_an_unquoted_form() {
    let unquoted = |text| path(text).unquoted().map(|inner| inner.to_string());
    assert_eq!(["'a.b'", "'a[0]'", "'..a'"].map(|text| unquoted(text).unwrap()), ["a.b", "a[0]", "..a"]);
    assert_eq!(["'a'", "'a b'", "\"a.b\"", "'a'.'b'", "a.b"].map(unquoted), [const { None }; 5]);
}

#[test]
fn a_miss_says_how_far_the_path_got() {
    let why = path("a.c.d").explain_miss(&tag("{a:{b:1,'x y':2}}"));
    assert_eq!(why, r#"the path got as far as a, a compound with the keys b, "x y""#);
    let why = path("absent").for_chunks().explain_miss(&tag("{Level:{b:1}}"));
    assert_eq!(why, "the path got as far as Level, a compound with the keys b");
}

#[test]
fn conditions_compare_numbers_across_types_and_strings_by_character() {
    let root = tag("{b:64b,f:0.1f,d:0.1,big:9007199254740993L,id:'minecraft:stone',l:[1,5],c:{x:1,y:2},nan:NaN}");
    let holding = [
        "b=64",
        "b==64L",
        "b>=64.0",
        "b<=64",
        "b<64.5",
        "b > -1",
        "b!=65",
        "b<3000000000",
        "f=0.1",
        "d=0.1",
        "f<1",
        "big>9007199254740992",
        "big>9007199254740992.0",
        "id=minecraft:stone",
        "id='minecraft:stone'",
        "id<n",
        "id!=1",
        "l[]>4",
        "l=[1,5]",
        "c={y:2,x:1}",
        "..y=2",
        "nan=NaN",
    ];
    let failing = ["b>64", "b!=64", "b='64'", "id>1", "absent!=1", "l[]>5", "c={x:1}", "c<{x:2}", "nan<1", "nan>=1"];
    for (texts, holds) in [(&holding[..], true), (&failing, false)] {
        for text in texts {
            assert_eq!(select(&path(".").narrowed(text.parse().unwrap()), &root).len(), usize::from(holds), "{text}");
        }
    }
}

#[test]
fn every_condition_must_hold() {
    let narrowed = path("[]").narrowed(".>1".parse().unwrap()).narrowed(".<4".parse().unwrap());
    assert_eq!(select(&narrowed, &tag("[1,2,3,4]")), ["2", "3"]);
}

#[test]
fn a_condition_needs_all_three_parts() {
    for text in ["", "count", "count>", "=1", "count?1", "count={"] {
        fails(text.parse::<Condition>(), MalformedData);
    }
}
