//! The input is four bytes of choices (action and retyping, missing keys, index, encoding), a
//! line with a path, a line with a value, and then a line of SNBT for each root.
#![no_main]

use nbtkit::{Edit, Format, Literal, Missing, NbtPath};
use nbtkit_fuzz::{FORMATS, encode, parse_leniently, rereader};

fn edit(path: &str, value: &str, [action, missing, index]: [u8; 3]) -> nbtkit::Result<Edit> {
    let (path, value): (NbtPath, Literal) = (path.parse()?, value.parse()?);
    let edit = match action % 4 {
        0 => Edit::set(path, value),
        1 => Edit::merge(path, value),
        2 => Edit::insert(path, i64::from(index % 8) - 4, value),
        _ => Edit::remove(path),
    };
    let edit = if action & 4 == 0 { edit } else { edit.allow_retyping() };
    Ok(edit.on_missing([Missing::Skip, Missing::AddLastKey, Missing::Create][usize::from(missing % 3)]))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[action, missing, index, format], text)) = input.split_first_chunk() else { return };
    let Ok(mut lines) = str::from_utf8(text).map(str::lines) else { return };
    let (Some(path), Some(value)) = (lines.next(), lines.next()) else { return };
    // This keeps an edit from nesting past the depth limit, which binds only the splice.
    if path.len() + value.len() > 300 {
        return;
    }
    let Ok(edit) = edit(path, value, [action, missing, index]) else { return };
    let Ok(mut roots) = lines.map(parse_leniently).collect::<Result<Vec<_>, _>>() else { return };
    let format = Format::Binary(FORMATS[usize::from(format % 5)]);
    let Ok(before) = encode(&roots, format) else { return };

    let spliced = rereader().read_as(&before, format).unwrap().splice(&edit);
    let applied = roots.iter_mut().try_for_each(|root| edit.apply(root).map(drop));
    let expected = applied.and_then(|()| encode(&roots, format)).map(|after| (after != before).then_some(after));
    assert_eq!(spliced.map_err(|error| error.kind()), expected.map_err(|error| error.kind()));
});
