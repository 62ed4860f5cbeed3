//! Text search.

use nbtkit::ErrorKind::MalformedData;
use nbtkit::{SearchOptions, TextSearch};

use crate::support::*;

#[test]
fn the_options_decide_the_hits_in_every_encoding() {
    let root = tag(r"{id:'Straße 😀',l:[[stone],[{stone:'Stone\u0000é'}]],m:[1,stones],odd:'a\udcffb'}");
    let plain = SearchOptions::default();
    let ignore_case = SearchOptions { ignore_case: true, ..plain };
    for (text, options, expected) in [
        ("stone", plain, "l[0][0] m[1]"),
        ("stone", SearchOptions { exact: true, ..plain }, "l[0][0]"),
        ("stone", SearchOptions { keys: true, ..plain }, "l[1][0].stone"),
        ("STONE", ignore_case, "l[0][0] l[1][0].stone m[1]"),
        ("STRASSE", ignore_case, "id"),
        ("É", ignore_case, "l[1][0].stone"),
        ("É", plain, ""),
        ("e 😀", plain, "id"),
        ("😀", plain, "id"),
        ("e\0é", plain, "l[1][0].stone"),
        ("b", plain, "odd"),
        ("ab", plain, ""),
    ] {
        for format in FORMATS {
            assert_eq!(hits(&document(&root, format), text, options).join(" "), expected, "{text} in {format}");
        }
    }
}

#[test]
fn an_exhaustive_search_finds_overlong_forms_and_reports_damage_last() {
    let held = detect(hex("0a0000 08 0001 78 0001 ff 08 0001 6f 0002 c181 00")).unwrap();
    let mut paths = Vec::new();
    let outcome =
        TextSearch::new("A", SearchOptions::default()).exhaustive().try_for_each(held.root().unwrap(), |found| {
            paths.push(found.path());
            Ok(())
        });
    assert_eq!(fails(outcome, MalformedData).path().unwrap(), "x");
    assert_eq!(paths, ["o"]);
}
