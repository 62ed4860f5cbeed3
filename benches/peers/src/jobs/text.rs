//! `snbt-print` and `snbt-parse`, in megabytes of our compact text a second.

use nbtkit::{NbtTag, snbt};
use quartz_nbt::io::Flavor;

use super::{same_tags, tree};
use crate::inputs::Group;
use crate::race::Race;

/// The peers have no text for NaN and the infinities, and would misread ours as strings.
fn is_finite(tag: &NbtTag) -> bool {
    match tag {
        NbtTag::Float(number) => number.is_finite(),
        NbtTag::Double(number) => number.is_finite(),
        NbtTag::List(list) => list.iter().all(is_finite),
        NbtTag::Compound(compound) => compound.values().all(is_finite),
        _ => true,
    }
}

fn finite<'g>(race: &Race, group: &'g Group) -> Vec<&'g Vec<u8>> {
    let documents: Vec<_> = group.documents.iter().filter(|bytes| is_finite(&tree(bytes).tag.into())).collect();
    race.left_out("a peer without NaN and infinity", group.documents.len() - documents.len(), group.documents.len());
    documents
}

pub fn print(race: &Race, group: &Group) {
    let documents = finite(race, group);
    let ours: Vec<NbtTag> = documents.iter().map(|bytes| tree(bytes).tag.into()).collect();
    let theirs = documents.iter().map(|bytes| fastnbt::from_bytes::<fastnbt::Value>(bytes).ok());
    let cases: Vec<_> = ours.iter().zip(theirs).map(|(ours, theirs)| (ours, theirs, ours.to_string().len())).collect();
    race.each(
        "fastsnbt",
        &cases,
        |case| case.2,
        |case| snbt::write(case.0).unwrap(),
        |case| fastsnbt::to_string(case.1.as_ref()?).ok(),
        |_, a, b| snbt::parse(&b).is_ok_and(|b| same_tags(&snbt::parse(&a).unwrap(), &b)),
    );
}

pub fn parse(race: &Race, group: &Group) {
    let texts: Vec<_> = finite(race, group).iter().map(|bytes| tree(bytes).tag.to_string()).collect();
    let agree = |_: &String, ours: NbtTag, theirs: quartz_nbt::NbtCompound| {
        let mut bytes = Vec::new();
        quartz_nbt::io::write_nbt(&mut bytes, None, &theirs, Flavor::Uncompressed).unwrap();
        same_tags(&ours, &tree(&bytes).tag.into())
    };
    race.each(
        "quartz_nbt",
        &texts,
        String::len,
        |text| snbt::parse(text).unwrap(),
        |text| quartz_nbt::snbt::parse(text).ok(),
        agree,
    );
}
