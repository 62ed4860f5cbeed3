//! Plain and typed JSON.

use nbtkit::ErrorKind::UnsupportedFeature;
use nbtkit::{Document, Format, NbtFormat, json};

use crate::support::*;

/// Version 1 as it was released. Files like it exist, so this text must never need a change.
const VERSION_1: &str = concat!(
    r#"{"nbtkit-typed-json":1,"format":"bedrock-level","compression":"none","header_version":8,"trailing":[255],"#,
    r#""roots":[{"name":"n","tag":{"compound":{"b":{"byte":-1},"s":{"short":2},"i":{"int":3},"l":{"long":"4"},"#,
    r#""f":{"float":"NaN:7fc00001"},"d":{"double":0.5},"B":{"byte_array":[5]},"t":{"string":"é"},"#,
    r#""u":{"string":[56575]},"e":{"list":{"short":[]}},"n":{"list":{"list":[{"compound":[{}]}]}},"#,
    r#""I":{"int_array":[6]},"L":{"long_array":["7"]}}}}]}"#,
    "\n"
);

const VERSION_1_BYTES: &str = "08000000 85000000 0a 0100 6e  01 0100 62 ff  02 0100 73 0200  03 0100 69 03000000
    04 0100 6c 0400000000000000  05 0100 66 0100c07f  06 0100 64 000000000000e03f  07 0100 42 01000000 05
    08 0100 74 0200 c3a9  08 0100 75 0100 ff  09 0100 65 02 00000000  09 0100 6e 09 01000000 0a 01000000 00
    0b 0100 49 01000000 06000000  0c 0100 4c 01000000 0700000000000000  00 ff";

#[test]
fn plain_json_keeps_order_and_digits() {
    let root =
        tag(r#"{z:1b,l:-9223372036854775808L,f:0.1f,d:1e300,a:[L;1,2],n:[NaN,Infinity,-Infinity],"é\n":'\ud800"'}"#);
    let expected = r#"{"z":1,"l":-9223372036854775808,"f":0.1,"d":1.0E300,"a":[1,2],"n":["NaN","Infinity","-Infinity"],"é\n":"\ud800\""}"#;
    assert_eq!(json::write(&root).unwrap(), expected);
}

#[test]
fn plain_json_is_json_and_cannot_be_read() {
    let text = json::write(&every_type()).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap()["text"], "é\0😀");
    fails(read_as(text.as_bytes(), Format::Json), UnsupportedFeature);
}

#[test]
fn version_1_is_written_as_pinned() {
    let held = Document::read(&hex(VERSION_1_BYTES), &lenient(NbtFormat::BedrockLevel)).unwrap();
    assert_eq!(String::from_utf8(converted(held.view(), Format::TypedJson)).unwrap(), VERSION_1);
}

#[cfg(not(feature = "typed-json"))]
#[test]
fn reading_typed_json_names_its_feature() {
    assert!(fails(detect(VERSION_1), UnsupportedFeature).message().contains("typed-json"));
}

#[cfg(feature = "typed-json")]
mod reading {
    use nbtkit::ErrorKind::MalformedData;

    use super::*;

    #[test]
    fn version_1_gives_its_file_back_even_when_reformatted() {
        let format = Format::Binary(NbtFormat::BedrockLevel);
        let marker_last =
            VERSION_1.replace(r#""nbtkit-typed-json":1,"#, "").replace("}]}\n", r#"}],"nbtkit-typed-json" : 1}"#);
        for text in [VERSION_1, &marker_last, &VERSION_1.replace(',', " ,\r\n\t")] {
            assert_eq!(converted(detect(text).unwrap().view(), format), hex(VERSION_1_BYTES));
        }
    }

    #[test]
    fn every_encoding_and_compression_comes_back() {
        for format in FORMATS.map(Format::Binary) {
            for compression in COMPRESSIONS {
                let bytes = write_roots(&layout(format, compression), "é", &[every_type(), tag("{a:1}")]).unwrap();
                let text = converted(read_as(&bytes, format).unwrap().view(), Format::TypedJson);
                assert_eq!(converted(detect(text).unwrap().view(), format), bytes);
            }
        }
    }

    #[test]
    fn a_later_version_is_unsupported() {
        fails(detect(VERSION_1.replace("json\":1", "json\":2")), UnsupportedFeature);
    }

    #[test]
    fn whole_numbers_may_have_a_point_and_names_any_case() {
        let text = r#"{"nbtkit-typed-json":1.0,"format":"Bedrock","roots":[{"tag":{"compound":{
            "a":{"int":7.0},"b":{"long_array":[9007199254740993.00]}}}}]}"#;
        assert_eq!(detect(text).unwrap().root().unwrap().to_string(), "{a:7,b:[L;9007199254740993L]}");
    }

    #[test]
    fn a_bad_tag_is_malformed_on_its_line() {
        for bad in [
            r#"{"byte":128}"#,
            r#"{"int":1.5}"#,
            r#"{"int":null}"#,
            r#"{"float":1e39}"#,
            r#"{"float":"NaN:0"}"#,
            r#"{"string":1}"#,
            r#"{"int_array":[[1]]}"#,
            r#"{"end":0}"#,
            r#"{"list":{"end":[0]}}"#,
            r#"{"list":[]}"#,
            r#"{"integer":1}"#,
            r#"{"int":1,"byte":1}"#,
            "{}",
        ] {
            let text = format!("{{\"nbtkit-typed-json\":1,\"roots\":[{{\"tag\":\n{bad}}}]}}");
            assert_eq!(fails(detect(text), MalformedData).line_column().unwrap().0, 2, "{bad}");
        }
    }
}
