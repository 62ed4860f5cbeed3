//! The flags that every command takes, and the parsers of their values.

use std::fmt::Display;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nbtkit::region::ChunkPos;
use nbtkit::world::{Area, InputFormat};
use nbtkit::{Condition, Error, ErrorKind, NbtPath, NbtReadOptions, Result};

use crate::advice::with_flags;

pub const SHARED_FORMATS: [&str; 7] =
    ["java", "java-network", "bedrock", "bedrock-level", "bedrock-network", "snbt", "typed-json"];

#[derive(clap::Args)]
pub struct Common {
    /// Read inputs as this format, in place of detecting it
    #[arg(long, global = true, value_name = "FORMAT", ignore_case = true, value_parser = input_format())]
    pub from: Option<InputFormat>,
    /// Keep only this chunk, by its chunk coordinates in the world
    #[arg(long, global = true, value_name = "X,Z", allow_hyphen_values = true)]
    pub chunk: Option<ChunkPos>,
    /// Keep only this area, in block coordinates; a corner may also be X,Y,Z
    #[arg(long, global = true, value_name = "X1,Z1:X2,Z2", allow_hyphen_values = true)]
    pub area: Option<Area>,
    /// Keep only this dimension, such as overworld, nether, end or mod:caves
    #[arg(long, global = true, value_name = "NAME")]
    pub dimension: Option<String>,
    /// Keep only these records of a Bedrock world, such as ~local_player or '*/entities*'; repeatable
    #[arg(long = "key", global = true, value_name = "PATTERN")]
    pub key_patterns: Vec<String>,
    /// Also read the files with this extension in folders; repeatable
    #[arg(long = "ext", global = true, value_name = "EXT", value_delimiter = ',')]
    pub extensions: Vec<String>,
    /// Print JSON Lines
    #[arg(long, global = true)]
    pub json: bool,
    /// Use N threads [default: all cores]
    #[arg(short = 'j', long, global = true, value_name = "N")]
    pub threads: Option<usize>,
    /// Refuse what only lenient reading takes
    #[arg(long, global = true)]
    strict: bool,
    /// Refuse deeper nesting [default: 512; at most 1024 takes effect]
    #[arg(long, global = true, value_name = "N")]
    max_depth: Option<u64>,
    /// Refuse larger data after decompression, such as 2G, or `none` [default: 512M]
    #[arg(long, global = true, value_name = "BYTES", allow_negative_numbers = true, value_parser = size)]
    max_size: Option<i64>,
    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
}

impl Common {
    pub fn read_options(&self) -> NbtReadOptions {
        let usual = NbtReadOptions::any();
        NbtReadOptions {
            lenient: !self.strict,
            max_depth: self.max_depth.map_or(usual.max_depth, |depth| depth.try_into().unwrap_or(i32::MAX)),
            max_decompressed_size: self.max_size.unwrap_or(usual.max_decompressed_size),
            ..usual
        }
    }
}

fn input_format() -> impl TypedValueParser<Value = InputFormat> {
    let names = PossibleValuesParser::new(SHARED_FORMATS.into_iter().chain(["region"]));
    names.map(|name| name.parse().map_or(InputFormat::Region, InputFormat::Document))
}

/// A whole number times the factor of its unit.
pub fn with_unit(text: &str, factor: impl Fn(&str) -> Option<i64>) -> Option<i64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    digits.parse::<i64>().ok()?.checked_mul(factor(&unit.trim().to_ascii_lowercase())?)
}

fn size(text: &str) -> Result<i64, &'static str> {
    let factor = |unit: &str| {
        let prefix = unit.trim_end_matches("ib").trim_end_matches('b');
        ["", "k", "m", "g"].iter().position(|&known| known == prefix).map(|power| 1 << (10 * power))
    };
    let unlimited = matches!(text, "none" | "-1").then_some(-1);
    unlimited
        .or_else(|| with_unit(text, factor))
        .ok_or("write a number of bytes, such as 1000000, 64M or 2G, or `none`")
}

pub fn usage_error(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// Parses an argument, and names it in an error.
pub fn parse<T: std::str::FromStr<Err = Error>>(what: &str, text: &str) -> Result<T> {
    let more = if text.chars().nth(80).is_some() { "…" } else { "" };
    text.parse().map_err(|error: Error| {
        Error::new(error.kind(), format_args!("bad {what} '{text:.80}{more}': {}", with_flags(&error)))
    })
}

#[derive(clap::Args)]
pub struct Where {
    /// Keep results for which a path from the result compares so, as in 'count>64' or '.="a"';
    /// repeatable
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
}

impl Where {
    pub fn conditions(&self) -> Result<Vec<Condition>> {
        self.conditions.iter().map(|text| parse("condition", text)).collect()
    }

    pub fn narrow(&self, path: &str) -> Result<NbtPath> {
        Ok(self.conditions()?.into_iter().fold(parse("path", path)?, NbtPath::narrowed))
    }
}
