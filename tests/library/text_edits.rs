//! An edit of SNBT changes only the text that it touches.

use nbtkit::ErrorKind::UnsupportedFeature;
use nbtkit::{
    Compression, Document, Edit, Format, KeyOrder, Literal, Missing, NbtReadOptions, NbtTag, Node, Reader, TagRef, nbt,
    snbt,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary;
use crate::support::*;

/// `line` is an action, a path and a value.
fn edit(line: &str) -> Edit {
    let mut words = line.splitn(3, ' ');
    let (action, path) = (words.next().unwrap(), path(words.next().unwrap()));
    let mut value = || words.next().unwrap().parse::<Literal>().unwrap();
    let edit = match action {
        "set" => Edit::set(path, value()),
        "merge" => Edit::merge(path, value()),
        "append" => Edit::append(path, value()),
        "remove" => Edit::remove(path),
        index => Edit::insert(path, index.parse().unwrap(), value()),
    };
    edit.on_missing(Missing::Create)
}

fn read(text: &str) -> Document {
    read_as(text.as_bytes(), Format::Snbt).unwrap()
}

#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (old, line, new) in cases {
        let edited = read(old).view().splice(&edit(line)).unwrap_or_else(|error| panic!("{line} in {old}: {error}"));
        assert_eq!(String::from_utf8(edited.unwrap()).unwrap(), *new, "{line} in {old}");
    }
}

#[track_caller]
fn check_roots(cases: &[(&str, &str, &str)]) {
    for (old, root, new) in cases {
        assert_eq!(String::from_utf8(read(old).view().with_root(&tag(root)).unwrap()).unwrap(), *new, "{old}");
    }
}

#[test]
fn a_value_changes_alone_and_keeps_its_spelling() {
    let text = "# top\r\n{\n\ta : 1B\r\n\t// why\n\t'b': false\n\tc: 0x10, d: 'x', e: word, f: .5, g: 1l, h: 2F,\n}";
    for (line, old, new) in [
        ("set a 2", "1B", "2B"),
        ("set b 1", "false", "true"),
        ("set b 2", "false", "2b"),
        ("set c 3", "0x10", "3"),
        (r#"set d "it's \"so\"""#, "'x'", r#"'it\'s "so"'"#),
        ("set e other", "word", "other"),
        ("set e 'two words'", "word", r#""two words""#),
        ("set e 'true'", "word", r#""true""#),
        ("set f 2", ".5", "2.0"),
        ("set g 5", "1l", "5l"),
        ("set h 5", "2F", "5.0F"),
    ] {
        check(&[(text, line, &text.replace(old, new))]);
    }
}

#[test]
fn the_encoding_and_the_compression_stay() {
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let (old, new) = ("{\r\n a: 1\n b: '😀'\r\n}", "{\r\n a: 2\n b: '😀'\r\n}");
    for form in forms {
        assert_eq!(detect(form(old)).unwrap().view().splice(&edit("set a 2")).unwrap(), Some(form(new)));
    }
    let packed = detect(gzip(old.as_bytes())).unwrap().view().splice(&edit("set a 2")).unwrap().unwrap();
    assert_eq!(detect(&packed).unwrap().view().layout().compression, Compression::Gzip);
    assert_eq!(std::io::read_to_string(flate2::read::GzDecoder::new(&packed[..])).unwrap(), new);
}

#[test]
fn new_text_follows_its_neighbours() {
    check(&[
        ("{a:1}", "set b {c:[1,2]}", "{a:1,b:{c:[1,2]}}"),
        ("{ a: 1 }", "set b [I;1,2]", "{ a: 1, b: [I; 1, 2] }"),
        ("{a:1,}", "set b 2", "{a:1,b:2,}"),
        ("{\r\n  a: 1\r\n}", "set b 2", "{\r\n  a: 1,\r\n  b: 2\r\n}"),
        ("{\n  a: 1,\n  b: 2\r\n}", "set c 3", "{\n  a: 1,\n  b: 2,\r\n  c: 3\r\n}"),
        (
            "{\n\ta: [ ]\n\tb: 1\n\t# end\n}",
            "set c {d:[],e:[x,y]}",
            "{\n\ta: [ ]\n\tb: 1\n\tc: {\n\t\td: [ ]\n\t\te: [\n\t\t\t\"x\"\n\t\t\t\"y\"\n\t\t]\n\t}\n\t# end\n}",
        ),
        ("{\n\ta: [ ]\n\tb: 1\n}", "append a 5", "{\n\ta: [\n\t\t5\n\t]\n\tb: 1\n}"),
        ("{\n a: [\n  # none\n ]\n}", "append a 5", "{\n a: [\n  # none\n  5\n ]\n}"),
        (
            "[\n  {p: [0, 0], on: true}\n]",
            "append . {p:[1,2],on:0b}",
            "[\n  {p: [0, 0], on: true},\n  {p: [1, 2], on: false}\n]",
        ),
        ("{on:true}", "set count 1b", "{on:true,count:1b}"),
        ("[\n # one\n 1\n # two\n 2\n]", "0 . 0", "[\n 0\n # one\n 1\n # two\n 2\n]"),
        ("[\n # one\n 1\n # two\n 2\n]", "1 . 0", "[\n # one\n 1\n 0\n # two\n 2\n]"),
        ("[ 1, 2 ]", "0 . 0", "[ 0, 1, 2 ]"),
        (r#"{"a": true, "b": 0.5}"#, "merge . {c:1.5,d:0b}", r#"{"a": true, "b": 0.5, "c": 1.5, "d": false}"#),
    ]);
}

#[test]
fn a_removal_takes_its_line_and_leaves_comments() {
    let text = "{\n  # about a\n  a: 1,\r\n\n  b: 2,\n  // about c\n  c: 3\n}";
    check(&[
        (text, "remove a", "{\n  # about a\n\n  b: 2,\n  // about c\n  c: 3\n}"),
        (text, "remove b", "{\n  # about a\n  a: 1,\r\n\n  // about c\n  c: 3\n}"),
        (text, "remove c", "{\n  # about a\n  a: 1,\r\n\n  b: 2\n  // about c\n}"),
        (text, "remove *", "{\n  # about a\n\n  // about c\n}"),
        ("{ a: 1, b: 2, c: 3 }", "remove a", "{ b: 2, c: 3 }"),
        ("{ a: 1, b: 2, c: 3 }", "remove b", "{ a: 1, c: 3 }"),
        ("{ a: 1, b: 2, c: 3 }", "remove c", "{ a: 1, b: 2 }"),
        ("{a:1,b:2,}", "remove b", "{a:1,}"),
        ("{\n  a: 1\n}", "remove a", "{}"),
        ("{a:1, b:2\n c:3}", "remove b", "{a:1,\n c:3}"),
        ("{a:1\n# x, y\n,b:2}", "remove a", "{\n# x, y\nb:2}"),
        ("[\n# 0\n1\n# 1\n1\n# 2\n1\n]", "remove [1]", "[\n# 0\n1\n# 1\n# 2\n1\n]"),
    ]);
}

#[test]
fn repeated_keys_mixed_lists_arrays_and_functions_are_edited_in_place() {
    check(&[
        ("{a:1,b:2,a:3}", "set a 4", "{a:1,b:2,a:4}"),
        ("{a:1,b:2,'a':3}", "remove a", "{b:2}"),
        ("{a:1,a:3,b:2}", "set b 4", "{a:1,a:3,b:4}"),
        ("[1, x, [2,3]]", "set [0] 5", "[5, x, [2,3]]"),
        ("[1, x, [2,3]]", "remove [2][0]", "[1, x, [3]]"),
        ("[1, x]", "append . 2", "[1, x, 2]"),
        ("[1, x]", "remove [1]", "[1]"),
        (r#"[{"":1},{"":x}]"#, "append . 2", r#"[{"":1},{"":x},{"":2}]"#),
        ("[B; 1B, 0x2, true]", "set [0] 7", "[B; 7B, 0x2, true]"),
        ("[L;\n 1\n 2\n]", "append . 3", "[L;\n 1\n 2\n 3\n]"),
        ("[I; 1, 2]", "remove []", "[I;]"),
        ("[I;]", "append . 1", "[I;1]"),
        (
            "{u:uuid('0-0-0-0-1'),b:bool(5)}",
            "set u[0] -1",
            r#"{u:uuid("ffffffff-0000-0000-0000-000000000001"),b:bool(5)}"#,
        ),
        ("{u:uuid('0-0-0-0-1'),b:bool(5)}", "set b 0", "{u:uuid('0-0-0-0-1'),b:false}"),
        ("[0:a,1:b,2:c]", "remove [0]", "[0:b,1:c]"),
        ("[0:a,1:b]", "1 . z", "[0:a,1:z,2:b]"),
        ("{a:1}\n# next\n{a: 1 }\n{a:+2}", "set a 2", "{a:2}\n# next\n{a: 2 }\n{a:+2}"),
    ]);
}

#[test]
fn a_whole_new_value_changes_only_where_it_differs() {
    check(&[("{a:{\n # c\n x: +1\n y: 2\n}}", "set a {x:1,y:3}", "{a:{\n # c\n x: +1\n y: 3\n}}")]);
    check_roots(&[
        ("# c\n{ a: 0x1, b: [ ] }", "{a:1,b:[]}", "# c\n{ a: 0x1, b: [ ] }"),
        ("{a:+1, b:+2, c:+3}", "{c:3,a:1,x:0,b:2}", "{c:3, a:+1, x:0, b:+2}"),
        ("{'a':+1}", "{b:1}", "{'b':+1}"),
        ("[+1,+2,+3,+4,+5]", "[2,4,9,5]", "[+2,+4,9,+5]"),
        ("[+1,+2]", "[1,x]", r#"[+1,"x"]"#),
        ("{a:+1}", "{a:[1s]}", "{a:[1s]}"),
    ]);
}

#[test]
fn strict_text_stays_strict() {
    let mut reader = Reader::default();
    let document = reader.read_as(b"{a:[1]}", Format::Snbt).unwrap();
    assert_eq!(document.with_root(&tag("{a:[1,x]}")).unwrap(), br#"{a:[{"":1},{"":"x"}]}"#);
}

#[test]
fn json_is_not_saved_as_snbt() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Document::open(folder.path().join(name), &NbtReadOptions::any()).unwrap()
    };
    let by_name = ["q.json5", "q.JSONC", "q.jsonl", "pack.mcmeta", "q.json.bak"].map(|name| (name, "{a:true,b:0.5}"));
    let by_text = [r#"{"a":true}"#, "// c\n{\"a\":true}", r#"{"x:y":[{"b":1}],"a":true}"#].map(|text| ("q.txt", text));
    for (name, text) in by_name.into_iter().chain(by_text) {
        let held = open(name, text);
        assert!(held.view().may_be_plain_json(), "{name}: {text}");
        fails(held.view().splice(&edit("set a 0")), UnsupportedFeature);
        fails(held.view().with_root(&nbt!({ "a": false })), UnsupportedFeature);
        for held in [read(text), open("q.json.snbt", text)] {
            assert_eq!(
                held.view().splice(&edit("set a 0")).unwrap().unwrap(),
                text.replace("true", "false").as_bytes()
            );
        }
    }
    for text in [r#"{a:1,"0b":2}"#, r#"{"x:y":{a:1}}"#] {
        assert!(!open("json.txt", text).view().may_be_plain_json(), "{text}");
    }
}

/// Writes a tree as a careless person might. Comments that no edit may lose say `kept`.
struct Scribe {
    out: String,
    choices: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

impl Scribe {
    fn pick(&mut self, options: &[&str], depth: usize) {
        let option = options[self.choices.next().unwrap() % options.len()];
        self.out += &option.replace('@', if depth == 0 { "kept, }" } else { "inner, ]" });
    }

    fn value<'a>(&mut self, tag: TagRef<'a>, depth: usize) {
        const SPACE: [&str; 8] = ["", "", " ", "\n", "\r\n\t", "\r", " \n\n  ", "\n # @\n "];
        const JOINTS: [&str; 9] = [",", ", ", "\n", ",\n  ", " , ", "\r\n, ", ",\n// @\r\n\t", "\n#@\n,", "\n#@\n"];
        let printed = snbt::write(tag).unwrap();
        let open = match tag.element_kind() {
            Some(_) if tag.kind() != nbtkit::TagKind::List => 3,
            _ if printed.starts_with(['{', '[']) => 1,
            _ => return self.out += &printed,
        };
        self.out += &printed[..open];
        self.pick(&SPACE, depth);
        let style = self.choices.next().unwrap() % 4;
        let inner =
            |element: TagRef<'a>| element.entries().next().filter(|(key, _)| *key == "" && style < 2).map(|(_, it)| it);
        let entries = tag.entries().map(|(key, value)| (Some(key), value));
        let repeats = tag.entries().take(usize::from(style == 0)).map(|(key, value)| (Some(key), value));
        let mut children =
            entries.chain(repeats).chain(tag.elements().map(|it| (None, inner(it).unwrap_or(it)))).peekable();
        while let Some((key, value)) = children.next() {
            if let Some(key) = key {
                let entry = nbtkit::NbtCompound::from_iter([(key.to_string(), NbtTag::Int(0))]).to_string();
                self.out += &entry[1..entry.len() - 3];
                self.pick(&[":", ": ", " :\n"], depth);
            }
            self.value(value, depth + 1);
            self.pick(if children.peek().is_some() { &JOINTS } else { &["", "", ","] }, depth);
        }
        self.pick(&SPACE, depth);
        self.out += &printed[printed.len() - 1..];
    }
}

fn careless_text() -> impl Strategy<Value = String> {
    (arbitrary::root(), vec(0..72usize, 1..40)).prop_map(|(root, choices)| {
        let mut scribe = Scribe { out: "#kept\n".into(), choices: choices.into_iter().cycle() };
        scribe.value(nbtkit::AsNode::as_node(&root), 0);
        scribe.out
    })
}

#[track_caller]
fn assert_edited(old: &str, new: Vec<u8>, expected: &NbtTag) {
    let new = String::from_utf8(new).unwrap();
    assert_eq!(differences(&tag(&new), expected, KeyOrder::Compared), [""; 0], "{new}");
    assert_eq!(new.matches("kept").count(), old.matches("kept").count(), "{new}");
}

proptest! {
    #![proptest_config(arbitrary::seeded())]

    #[test]
    fn an_edit_of_text_is_the_owned_edit(
        text in careless_text(),
        edits in vec((
            select(vec!["set", "merge", "append", "0", "1", "remove", "remove"]),
            arbitrary::path(),
            select(vec!["1", "0b", "x", "[]", "[1,x]", "[I;1]", "{}", "{a:2,z:{b:[{}]}}", "{'':1}"]),
        ), 12),
    ) {
        let (held, root) = (read(&text), tag(&text));
        for (action, (path, _), value) in edits {
            let (edit, mut expected) = (edit(&format!("{action} {} {value}", path.replace(' ', ""))), root.clone());
            match (edit.apply(&mut expected), held.view().splice(&edit)) {
                (Ok(_), Ok(Some(new))) => assert_edited(&text, new, &expected),
                (Ok(_), Ok(None)) => assert_eq!(expected, root),
                (owned, spliced) => assert_eq!(owned.err().map(|it| it.to_string()), spliced.err().map(|it| it.to_string())),
            }
        }
    }

    #[test]
    fn any_root_can_take_the_place_of_another(text in careless_text(), other in arbitrary::root()) {
        let held = read(&text);
        assert_eq!(held.view().with_root(&tag(&text))?, text.as_bytes());
        assert_edited(&text, held.view().with_root(&other)?, &other);
    }
}
