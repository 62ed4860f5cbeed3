//! SNBT's three styles.

use nbtkit::ErrorKind::InvalidArgument;
use nbtkit::nbt;
use nbtkit::snbt::{self, PrintOptions, Style};

use crate::support::*;

#[test]
fn compact_text_has_no_spaces() {
    let text = "{z:1b,s:2s,i:3,l:4L,f:5.0f,d:6.0d,B:[B;1b,2b],I:[I;1,2],L:[L;1L],e:[],a:[I;],c:{},t:\"x\"}";
    assert_eq!(snbt::write(&tag(text)).unwrap(), text);
}

#[test]
fn pretty_text_has_a_line_for_each_element_but_not_in_arrays() {
    let text = r#"{
    name: "x",
    empty: {},
    ints: [I; 1, 2],
    list: [
        1b,
        2b
    ],
    none: [],
    nothing: [I;]
}"#;
    assert_eq!(snbt::write_pretty(&tag(text)).unwrap(), text);
    assert_eq!(format!("{:#}", tag(text)), text);
}

#[test]
fn a_key_is_bare_where_it_can_be() {
    let root = nbt!({ "aZ0_-.+": 1, "1": 1, "": 1, "a:b": 1, "é": 1 });
    assert_eq!(root.to_string(), r#"{aZ0_-.+:1,1:1,"":1,"a:b":1,"é":1}"#);
}

#[test]
fn only_quotes_backslashes_controls_and_lone_surrogates_are_escaped() {
    let text = nbt!("\"\\' \u{8}\t\n\u{c}\r\0\u{1f}\u{7f}\u{80}é☃😀");
    assert_eq!(text.to_string(), concat!(r#""\"\\' \b\t\n\f\r\u0000\u001f\u007f"#, "\u{80}é☃😀\""));
    assert_eq!(units(&[0xDE00, 0xD83D, 0xDE00, 0xD83D]).to_string(), r#""\ude00😀\ud83d""#);
}

#[test]
fn the_game_style_unwraps_mixed_lists() {
    for text in [r#"{a:[1,"x",{b:[[2],3b]}]}"#, r#"[[B;1b],{}]"#] {
        assert_eq!(snbt::write_with(&tag(text), Style::Game).unwrap(), text);
    }
}

#[test]
fn the_game_style_names_what_the_game_cannot_read() {
    for (text, path) in [("{a:[1f,NaNf]}", "a[1]"), ("{a:{b:-Infinity}}", "a.b"), ("{a:{'':1}}", r#"a."""#)] {
        assert_eq!(fails(snbt::write_with(&tag(text), Style::Game), InvalidArgument).path().unwrap(), path);
    }
}

#[test]
fn deep_levels_fold_and_long_arrays_shorten() {
    let options = PrintOptions { style: Style::Compact, fold_depth: Some(1), array_limit: Some(2) };
    let text = snbt::write_with(&tag("{a:{b:1},c:[1],d:{},e:[I;1,2,3]}"), options).unwrap();
    assert_eq!(text, "{a:{…},c:[…],d:{},e:[I;1,2,… 1 more]}");
}

#[test]
fn the_game_style_escapes_the_section_sign() {
    let root = tag(r#"{"§":"§c\\§é"}"#);
    let text = snbt::write_with(&root, Style::Game).unwrap();
    assert_eq!(text, r#"{"\u00a7":"\u00a7c\\\u00a7é"}"#);
    assert_eq!(tag(&text), root);
}
