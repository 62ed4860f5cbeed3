//! Properties over arbitrary trees.

use std::collections::BTreeMap;

use nbtkit::snbt::{self, Style};
use nbtkit::{
    AsNode, Compression, Document, Edit, Format, KeyOrder, Literal, Missing, NamedTag, NbtFormat, NbtTag,
    NbtWriteOptions, SearchOptions, json, read_bytes, write_bytes,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample;

use crate::arbitrary::{self, Step};
use crate::support::*;

fn unwrapped(element: &NbtTag) -> NbtTag {
    element
        .as_compound()
        .filter(|compound| compound.len() == 1)
        .and_then(|only| only.get(""))
        .unwrap_or(element)
        .clone()
}

fn naive_elements(tag: &NbtTag) -> Vec<NbtTag> {
    match tag {
        NbtTag::List(list) => list.iter().map(unwrapped).collect(),
        NbtTag::ByteArray(array) => array.iter().map(|&number| number.into()).collect(),
        NbtTag::IntArray(array) => array.iter().map(|&number| number.into()).collect(),
        NbtTag::LongArray(array) => array.iter().map(|&number| number.into()).collect(),
        _ => Vec::new(),
    }
}

fn naive_match(pattern: &NbtTag, tag: &NbtTag) -> bool {
    match (pattern, tag) {
        (NbtTag::Compound(wanted), NbtTag::Compound(compound)) => {
            wanted.iter().all(|(key, wanted)| compound.get(key).is_some_and(|value| naive_match(wanted, value)))
        }
        (NbtTag::List(wanted), NbtTag::List(list)) if wanted.is_empty() => list.is_empty(),
        (NbtTag::List(wanted), NbtTag::List(list)) => {
            let has = |wanted| naive_elements(tag).iter().any(|element| naive_match(wanted, element));
            list.len() >= wanted.len() && naive_elements(pattern).iter().all(has)
        }
        _ => pattern == tag,
    }
}

/// Keyed by the positions that lead to each result, which sorts them in document order.
fn naive_select(steps: &[Step], tag: &NbtTag, place: Vec<usize>, found: &mut BTreeMap<Vec<usize>, String>) {
    let Some((step, rest)) = steps.split_first() else {
        found.insert(place, tag.to_string());
        return;
    };
    if matches!(step, Step::Descend) || matches!(step, Step::Pattern(pattern) if naive_match(pattern, tag)) {
        naive_select(rest, tag, place.clone(), found);
    }
    let elements = naive_elements(tag);
    let entries = tag.as_compound().into_iter().flatten().map(|(key, value)| (Some(key), value));
    for (position, (key, child)) in entries.chain(elements.iter().map(|element| (None, element))).enumerate() {
        let steps = match (step, key) {
            (Step::Descend, _) => steps,
            (Step::AnyKey, Some(_)) | (Step::AnyIndex, None) => rest,
            (Step::Key(wanted), Some(key)) if *wanted == key => rest,
            (&Step::Index(index), None) if [index, index + elements.len() as i32].contains(&(position as i32)) => rest,
            _ => continue,
        };
        naive_select(steps, child, [&place[..], &[position]].concat(), found);
    }
}

fn edit() -> impl Strategy<Value = (String, u8, String, Missing, bool)> {
    let values = [
        "1",
        "300",
        "1b",
        "0.5",
        "x",
        "'é😀'",
        "[]",
        "[1,x]",
        "[2]",
        "[I;3]",
        "true",
        "{}",
        "{'':1}",
        "{a:1}",
        "{a:{b:2},c:[3]}",
    ];
    let missing = sample::select(vec![Missing::Skip, Missing::AddLastKey, Missing::Create]);
    (
        arbitrary::path().prop_map(|(text, _)| text),
        0..6u8,
        sample::select(values.to_vec()).prop_map_into(),
        missing,
        any::<bool>(),
    )
}

fn changes<'a, T: AsNode<'a, Node: AsNode<'a>>>(edit: &Edit, root: T) -> Result<(usize, Vec<String>), String> {
    let mut all = Vec::new();
    let matches = edit.preview(root, |change| {
        all.push(format!("{} {:?} {:?}", change.path, change.old.map(snbt::write).transpose()?, change.new));
        Ok(())
    });
    matches.map(|matches| (matches, all)).map_err(|error| error.to_string())
}

proptest! {
    #![proptest_config(arbitrary::seeded())]

    #[test]
    fn write_then_read_is_the_identity(
        root in arbitrary::root(),
        name in arbitrary::text(),
        compression in sample::select(COMPRESSIONS.to_vec()),
    ) {
        for format in FORMATS {
            let name = if format == NbtFormat::Network { "" } else { &name };
            let named = NamedTag::new(name, root.clone().try_into()?);
            let options = NbtWriteOptions { compression: Some(compression), ..NbtWriteOptions::new(format) };
            assert_eq!(read_bytes(&write_bytes(&named, &options)?, &strict(format))?, named);
        }
    }

    #[test]
    fn any_value_survives_java_and_survives_or_is_refused_by_bedrock(value in arbitrary::java_value()) {
        let roots = [value];
        for format in FORMATS {
            let options = nbtkit::NbtReadOptions { compression: Compression::None, ..lenient(format) };
            match try_encode(&roots, format) {
                Ok(bytes) => assert_eq!(owned_roots(Document::read(&bytes, &options)?.view()), roots),
                Err(error) => assert!(format.is_bedrock() && error.message().contains("surrogate"), "{error}"),
            }
        }
    }

    #[test]
    fn snbt_keeps_every_value(value in arbitrary::java_value()) {
        let once = snbt::parse(&snbt::write(&value)?)?;
        assert_eq!(differences(&value, &once, KeyOrder::Compared), [""; 0]);
        assert_eq!(snbt::parse(&snbt::write(&once)?)?, once);
        assert_eq!(snbt::parse(&snbt::write_pretty(&value)?)?, once);
    }

    #[cfg(feature = "typed-json")]
    #[test]
    fn typed_json_keeps_every_bit(value in arbitrary::java_value(), pretty: bool) {
        let (roots, mut layout) = ([value], layout(Format::TypedJson, Compression::None));
        layout.pretty = pretty;
        let text = write_roots(&layout, "", &roots)?;
        assert!(serde_json::from_slice::<serde_json::Value>(&text)?.is_object());
        assert_eq!(owned_roots(detect(&text)?.view()), roots);
    }

    #[test]
    fn detection_finds_the_tree_in_every_encoding(root in arbitrary::root()) {
        // An empty root is spelled alike in several encodings.
        let root = nbtkit::nbt!({ "Data": root });
        for format in FORMATS {
            let found = detect(encode(&root, format))?;
            assert_eq!(found.view().layout().format, Format::Binary(format));
            assert_eq!(found.root()?.to_tag()?, root);
        }
    }

    #[test]
    fn views_and_owned_trees_print_write_and_compare_alike(
        root in arbitrary::root(),
        other in arbitrary::root(),
        format in sample::select(FORMATS.to_vec()),
    ) {
        let (held, other_held) = (document(&root, format), document(&other, NbtFormat::Java));
        let view = held.root()?;
        for style in [Style::Compact, Style::Pretty, Style::Game] {
            let print = |text: nbtkit::Result<String>| text.map_err(|error| error.to_string());
            assert_eq!(print(snbt::write_with(view, style)), print(snbt::write_with(&root, style)));
        }
        assert_eq!(json::write(view)?, json::write(&root)?);
        for target in FORMATS.map(Format::Binary).into_iter().chain([Format::TypedJson]) {
            let layout = layout(target, Compression::None);
            assert_eq!(held.view().to_bytes(&layout)?, write_roots(&layout, "", std::slice::from_ref(&root))?);
        }
        for (key, value) in root.as_compound().unwrap() {
            assert_eq!(&view.get(key).unwrap().to_tag()?, value);
        }
        assert_eq!(differences(view, &root, KeyOrder::Compared), [""; 0]);
        assert_eq!(differences(view, other_held.root()?, KeyOrder::Compared), differences(&root, &other, KeyOrder::Compared));
    }

    #[test]
    fn paths_select_what_a_naive_walk_does(root in arbitrary::root(), paths in vec(arbitrary::path(), 4)) {
        for (text, steps) in paths {
            let mut expected = BTreeMap::new();
            naive_select(&steps, &root, Vec::new(), &mut expected);
            assert_eq!(select(&path(&text), &root), expected.into_values().collect::<Vec<_>>(), "{text}");
        }
    }

    #[test]
    fn a_printed_path_selects_exactly_its_value(root in arbitrary::root()) {
        for result in [".", "..*", "..[]"].into_iter().flat_map(|text| results(&path(text), &root)) {
            assert_eq!(results(&path(&result.0), &root), [result]);
        }
    }

    #[test]
    fn a_splice_is_the_owned_edit_written_out(roots in vec(arbitrary::root(), 1..3), edits in vec(edit(), 8)) {
        let held = FORMATS.map(|format| Document::read(&try_encode(&roots, format).unwrap(), &strict(format)).unwrap());
        for (text, action, value, missing, retypes) in edits {
            let (path, value) = (path(&text), value.parse::<Literal>()?);
            let edit = match action {
                0 | 1 => Edit::set(path, value),
                2 => Edit::merge(path, value),
                3 => Edit::append(path, value),
                4 => Edit::insert(path, 0, value),
                _ => Edit::remove(path),
            };
            let edit = if retypes { edit.allow_retyping() } else { edit };
            let (edit, mut edited) = (edit.on_missing(missing), roots.clone());
            let outcome = edited.iter_mut().try_for_each(|root| edit.apply(root).map(drop));
            for (format, document) in FORMATS.into_iter().zip(&held) {
                let written = (edited != roots).then(|| try_encode(&edited, format).unwrap());
                let expected = outcome.clone().map(|()| written).map_err(|error| error.to_string());
                assert_eq!(document.view().splice(&edit).map_err(|error| error.to_string()), expected, "{text}");
            }
            if !retypes && action < 3 && outcome.is_ok() {
                // Only an element of a mixed list may change its type.
                edit.preview(&roots[0], |change| {
                    let kinds = change.old.zip(change.new).map(|(old, new)| (old.kind(), new.kind()));
                    assert!(kinds.is_none_or(|(old, new)| old == new) || change.path.ends_with(']'), "{text}");
                    Ok(())
                })?;
            }
            let previewed = changes(&edit, &roots[0]);
            assert_eq!(changes(&edit, held[0].root()?), previewed);
            assert_eq!(previewed.is_ok_and(|(_, all)| !all.is_empty()), edited[0] != roots[0], "{text}");
        }
    }

    #[test]
    fn a_search_has_the_same_hits_in_both_editions_and_without_its_shortcut(
        root in arbitrary::root(),
        searches in vec((arbitrary::text(), any::<[bool; 3]>()), 8),
    ) {
        let held = [NbtFormat::Java, NbtFormat::Bedrock, NbtFormat::BedrockNetwork].map(|format| document(&root, format));
        for (text, [ignore_case, exact, keys]) in searches {
            let found = held.each_ref().map(|held| hits(held, &text, SearchOptions { ignore_case, exact, keys }));
            assert!(found.iter().all(|paths| *paths == found[0]), "{found:?}");
        }
    }
}
