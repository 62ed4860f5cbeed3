//! `snbt-print` and `snbt-parse`, in megabytes of our compact text a second.

use nbtkit::{NbtTag, snbt};
use quartz_nbt::io::Flavor;

use super::{same_tags, tree};
use crate::inputs::Group;
use crate::race::Race;

pub fn print(race: &Race, group: &Group) {
    let ours: Vec<NbtTag> = group.documents.iter().map(|bytes| tree(bytes).tag.into()).collect();
    let theirs = group.documents.iter().map(|bytes| fastnbt::from_bytes::<fastnbt::Value>(bytes).ok());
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
    let texts: Vec<_> = group.documents.iter().map(|bytes| tree(bytes).tag.to_string()).collect();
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
