//! The tables in `tests/cases/`.

use nbtkit::{Document, ErrorKind, Format, NbtPath, Result, snbt};
use serde_json::{Value, json};

use crate::support::*;

fn rows(table: &str) -> Vec<Value> {
    let rows: Vec<_> = table.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!rows.is_empty());
    rows
}

fn label(result: Result<String>) -> String {
    result.unwrap_or_else(
        |error| if error.kind() == ErrorKind::MalformedData { "error".into() } else { format!("{error:?}") },
    )
}

#[test]
fn binary_cases_hold_for_views_and_owned_trees() {
    for row in rows(include_str!("../cases/binary.jsonl")) {
        let Ok(Format::Binary(format)) = row["format"].as_str().unwrap().parse() else { panic!("{row}") };
        for (mode, options) in [("strict", strict(format)), ("lenient", lenient(format))] {
            let read = Document::read(&hex(row["hex"].as_str().unwrap()), &options);
            let expected = row[mode].as_str().unwrap();
            assert_eq!(label(read.clone().and_then(|held| shown(held.view()))), expected, "{mode} view of {row}");

            let owned = read.and_then(|held| {
                let texts = held.view().roots().map(|(_, root)| snbt::write(&root.to_tag()?));
                Ok(texts.collect::<Result<Vec<_>>>()?.join("\n"))
            });
            // A view prints each entry of a repeated key, and an owned tree keeps one.
            let expected = if expected.starts_with('{') { tag(expected).to_string() } else { expected.into() };
            assert_eq!(label(owned), expected, "{mode} tree of {row}");
        }
    }
}

#[test]
fn snbt_cases_hold() {
    for row in rows(include_str!("../cases/snbt.jsonl")) {
        let input = row["input"].as_str().unwrap();
        for (mode, parsed) in [("strict", snbt::parse(input)), ("lenient", parse_leniently(input))] {
            assert_eq!(label(parsed.and_then(|tag| snbt::write(&tag))), row[mode], "{mode} {row}");
        }
    }
}

#[test]
fn path_cases_hold_for_views_and_owned_trees() {
    for row in rows(include_str!("../cases/paths.jsonl")) {
        let root = tag(row["document"].as_str().unwrap());
        let path = NbtPath::parse(row["path"].as_str().unwrap());
        assert_eq!(path.map_or(json!("error"), |path| json!(select(&path, &root))), row["results"], "{}", row["path"]);
    }
}
