//! SNBT's grammar, strict and lenient.

use nbtkit::ErrorKind::MalformedData;
use nbtkit::{NbtTag, snbt};

use crate::support::*;

/// Each row is an input and its compact form, or `error`.
#[track_caller]
fn check(parse: fn(&str) -> nbtkit::Result<NbtTag>, rows: &[(&str, &str)]) {
    for &(input, expected) in rows {
        match parse(input) {
            Ok(tag) => assert_eq!(tag.to_string(), expected, "{input}"),
            Err(error) => assert_eq!((error.kind(), "error"), (MalformedData, expected), "{input}: {error}"),
        }
    }
}

#[track_caller]
fn in_both_modes(rows: &[(&str, &str)]) {
    check(snbt::parse, rows);
    check(parse_leniently, rows);
}

#[track_caller]
fn malformed(inputs: &[&str]) {
    inputs.iter().for_each(|input| in_both_modes(&[(input, "error")]));
}

#[test]
fn a_suffix_or_the_form_decides_a_numbers_type() {
    in_both_modes(&[("1b", "1b"), ("1B", "1b"), ("1s", "1s"), ("1S", "1s"), ("1", "1"), ("1l", "1L"), ("1L", "1L")]);
    in_both_modes(&[("1.0f", "1.0f"), ("1F", "1.0f"), ("1.0", "1.0d"), ("1d", "1.0d"), ("1.0D", "1.0d")]);
    in_both_modes(&[("1.", "1.0d"), (".5", "0.5d"), ("1e3", "1000.0d"), ("-1.5E-2f", "-0.015f"), ("+1.e+1", "10.0d")]);
    in_both_modes(&[("123_456", "123456"), ("1_0.2_5e0_1", "102.5d"), ("true", "1b"), ("false", "0b"), ("-0", "0")]);
}

#[test]
fn a_number_must_fit_its_type() {
    in_both_modes(&[("-128b", "-128b"), ("32767s", "32767s"), ("-2147483648", "-2147483648")]);
    in_both_modes(&[("-9223372036854775808L", "-9223372036854775808L"), ("3.4028235e38f", "3.4028235E38f")]);
    malformed(&["128b", "-129b", "32768s", "2147483648", "9223372036854775808L", "18446744073709551617L"]);
    malformed(&["1e999", "1e39f", "1.5b", "1e1L"]);
}

#[test]
fn a_float_is_rounded_once() {
    assert_eq!(tag("1.00000005960464477539062500001f"), NbtTag::Float(1.0 + f32::EPSILON));
}

#[test]
fn a_sign_suffix_sets_the_range() {
    in_both_modes(&[("10ub", "10b"), ("255ub", "-1b"), ("65535us", "-1s"), ("18446744073709551615ul", "-1L")]);
    in_both_modes(&[("-1sb", "-1b"), ("1ss", "1s")]);
    malformed(&["256ub", "65536us", "-1ub", "128sb"]);
}

#[test]
fn hex_digits_are_never_a_suffix_and_0b_is_a_byte() {
    in_both_modes(&[("0xFF", "255"), ("0xFFb", "4091"), ("0xFFl", "255L"), ("0xFFs", "255s"), ("0x1f", "31")]);
    in_both_modes(&[
        ("0b", "0b"),
        ("0b101", "5"),
        ("0b1b", "1b"),
        ("0b11L", "3L"),
        ("0b11f", "3.0f"),
        ("-0x10", "-16"),
    ]);
}

#[test]
fn special_floats_take_a_suffix() {
    in_both_modes(&[("Infinity", "Infinityd"), ("-Infinityf", "-Infinityf"), ("NaN", "NaNd"), ("NaNF", "NaNf")]);
}

#[test]
fn a_word_that_is_not_a_number_is_a_string() {
    for word in ["1.2.3", "-", ".", "1e", "0x", "0b2", "1_", "_1", "1_.5", "1u", "nan", "inf", "bool", "a-b+c_d.e"] {
        in_both_modes(&[(word, &format!("\"{word}\""))]);
    }
}

#[test]
fn bool_and_uuid_are_functions() {
    in_both_modes(&[("bool(5)", "1b"), ("bool(0L)", "0b"), ("bool( 0.5 )", "1b"), ("bool(bool(true))", "1b")]);
    in_both_modes(&[(
        "uuid('f81d4fae-7dec-11d0-a765-00a0c91e6bf6')",
        "[I;-132296786,2112623056,-1486552928,-920753162]",
    )]);
    malformed(&["bool(x)", "bool()", "bool(1", "bool(1,2)", "uuid(1)", "uuid('1-2-3-4')", "other(1)"]);
}

#[test]
fn escapes_stand_for_characters() {
    for (input, text) in [
        (r#""\\\"\'""#, "\\\"'"),
        (r#"'a"b'"#, "a\"b"),
        (r#""a'b""#, "a'b"),
        (r"'\b\s\t\n\f\r'", "\u{8} \t\n\u{c}\r"),
        (r"'\x41\xe9\u77F3\U0001F600'", "Aé石😀"),
        (r"'\ud83d\ude00'", "😀"),
        (r"'\N{SNOWMAN}'", "☃"),
    ] {
        assert_eq!(snbt::parse(input).unwrap().as_str(), Some(text));
    }
    assert_eq!(tag(r"'a\ud800'"), units(&[0x61, 0xD800]));
    malformed(&[
        r"'\q'",
        r"'\x4'",
        r"'\u+123'",
        r"'\U00110000'",
        r"'\N{NO SUCH NAME}'",
        r"'\N{}'",
        r"'\N'",
        "'a",
        r"'\",
    ]);
    malformed(&[r"{'\ud800':1}"]);
}

#[test]
fn containers_take_one_trailing_comma() {
    in_both_modes(&[(" { a : [ 1 , ] , 'b c' : [I; 1 , ] , } ", r#"{a:[1],"b c":[I;1]}"#), ("[B]", r#"["B"]"#)]);
    malformed(&["", "{,}", "[,]", "[1,,]", "[I;,]", "{a}", "{a:}", "{:1}", "{a:1 b:2}", "[1}", "{} x", "[X;1]", "a:b"]);
}

#[test]
fn a_repeated_key_keeps_its_first_position_and_last_value() {
    in_both_modes(&[("{a:1,b:2,a:3}", "{a:3,b:2}")]);
}

#[test]
fn an_array_takes_any_integer_that_fits() {
    in_both_modes(&[("[B;1,2s,3L,true]", "[B;1b,2b,3b,1b]"), ("[I;1b,2L]", "[I;1,2]"), ("[L;1,2b]", "[L;1L,2L]")]);
    malformed(&["[B;128]", "[I;2147483648L]", "[I;1.0]", "[I;1f]", "[I;x]", "[I;[1]]"]);
}

#[test]
fn lenient_parsing_takes_what_people_paste() {
    for (input, strictly, leniently) in [
        ("[1,'a',{}]", "error", r#"[{"":1},{"":"a"},{}]"#),
        ("[1,{'':2}]", "error", r#"[{"":1},{"":{"":2}}]"#),
        ("[{'':2}]", r#"[{"":2}]"#, r#"[{"":2}]"#),
        ("1i", r#""1i""#, "1"),
        ("255UB", r#""255UB""#, "-1b"),
        ("0XfF", r#""0XfF""#, "255"),
        ("0B11", r#""0B11""#, "3"),
        ("[True,FALSE]", r#"["True","FALSE"]"#, "[1b,0b]"),
        ("0xFFFFFFFF", "error", "-1"),
        ("0x100000000", "error", "error"),
        ("[0xFFub,0x7Fsb]", r#"["0xFFub","0x7Fsb"]"#, "[-1b,127b]"),
        ("[L;3000000000]", "error", "[L;3000000000L]"),
        ("[B;0xFF]", "error", "[B;-1b]"),
        ("{a:1\r\nb:[1\n2]\nc:[I;1\n2]}", "error", "{a:1,b:[1,2],c:[I;1,2]}"),
        ("# one\n// two\n{\n  # three\n  a:1\n}", "error", "{a:1}"),
        ("{a:1 # not a whole line\n}", "error", "error"),
        ("{größe:1}", "error", r#"{"größe":1}"#),
    ] {
        check(snbt::parse, &[(input, strictly)]);
        check(parse_leniently, &[(input, leniently)]);
    }
}

#[test]
fn an_error_has_its_line_and_its_column_in_characters() {
    for (input, place) in [("{a:1,\n'é😀':128b}", (2, 6)), ("{\r\n\r\n a 1}", (3, 4)), ("['a", (1, 2)), ("[1,", (1, 4))]
    {
        let error = fails(snbt::parse(input), MalformedData);
        assert_eq!((error.line_column(), error.offset()), (Some(place), None), "{error}");
    }
}

#[test]
fn lenient_parsing_takes_the_numbered_lists_of_old_games() {
    assert_eq!(tag(r#"{a:[0:"a",1:"b",],b:[ 0 : {c:[0:1.5d]} ]}"#), tag("{a:[a,b],b:[{c:[1.5d]}]}"));
    assert!(nbtkit::snbt::parse("[0:1]").is_err());
    for (text, column) in [("[12:30]", 4), ("[0:a,2:b]", 6), ("[0:a,1]", 7), ("[0,1:b]", 5)] {
        assert_eq!(parse_leniently(text).unwrap_err().line_column(), Some((1, column)), "{text}");
    }
}
