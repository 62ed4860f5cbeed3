//! Which blocks are meant.

use std::fmt;
use std::str::FromStr;

use super::BlockState;
use super::state::{NAMESPACE, Spelling, short_name};
use crate::error::{Error, Result};
use crate::text::glob_matches;

/// Some block states, or biomes: `diamond_ore`, `oldmod:*`, `*_log[axis=y]`, or the numeric `35` and `35:14`.
///
/// `minecraft:` may be left out, and `*` matches any text. Air matches only a pattern that ends in `air`,
/// or `0`.
///
/// ```
/// let logs: nbtkit::blocks::BlockPattern = "*_log[axis=y]".parse()?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockPattern {
    name: String,
    properties: Vec<(String, String)>,
    /// The id, and the data if it is given.
    numeric: Option<(u16, Option<u8>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// The pattern asks for a property, and the state is stored as its block's default.
    Unknown,
    Yes,
}

impl FromStr for BlockPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (name, pairs) = text.strip_suffix(']').and_then(|text| text.split_once('[')).unwrap_or((text, ""));
        let is_word = |word: &str| {
            !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control() || "[]{}=,\"'".contains(c))
        };
        let pair = |pair: &str| {
            let (key, value) = pair.split_once('=').map(|(key, value)| (key.trim(), value.trim().trim_matches('"')))?;
            (is_word(key) && is_word(value)).then(|| (key.to_owned(), value.to_owned()))
        };
        let properties: Option<Vec<_>> = pairs.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect();
        let Some(properties) = properties.filter(|_| is_word(name)) else {
            return Err(Error::invalid("write a name, and then any properties in brackets, as in oak_log[axis=y]"));
        };
        let numeric = name.bytes().all(|byte| byte.is_ascii_digit() || byte == b':').then(|| {
            let (id, data) = name.split_once(':').map_or((name, None), |(id, data)| (id, Some(data)));
            let data = data.map(str::parse).transpose().ok().filter(|data| *data < Some(16) && properties.is_empty());
            id.parse()
                .ok()
                .filter(|id| *id < 4096)
                .zip(data)
                .ok_or_else(|| Error::invalid("a numeric id is 0 to 4095, and its data 0 to 15, as in 35:14"))
        });
        Ok(Self { name: name.to_owned(), properties, numeric: numeric.transpose()? })
    }
}

impl fmt::Display for BlockPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.properties.iter().map(|(key, value)| format!("{key}={value}")).collect();
        if pairs.is_empty() { f.write_str(&self.name) } else { write!(f, "{}[{}]", self.name, pairs.join(",")) }
    }
}

impl BlockPattern {
    /// Whether a state is among those meant.
    pub fn matches(&self, state: &BlockState<'_>) -> bool {
        self.fit(state) == Fit::Yes
    }

    pub(super) fn fit(&self, state: &BlockState<'_>) -> Fit {
        let has_name = match (self.numeric, state.numeric()) {
            (Some((id, data)), Some((own_id, own_data))) => id == own_id && data.is_none_or(|data| data == own_data),
            (None, Some((0, _))) => short_name(&self.name) == "air",
            (None, Some(_)) => self.name == "*",
            (Some(_), None) => false,
            (None, None) => {
                let name = state.name();
                let is_bare = !name.contains(':') && glob_matches(short_name(&self.name), &name);
                (is_bare
                    || glob_matches(&self.name, &name)
                    || (!self.name.contains(':') && glob_matches(&self.name, short_name(&name))))
                    && (self.name.ends_with("air") || !state.is_air())
            }
        };
        // Bedrock stores `true` as 1.
        let is_same = |own: &str, wanted: &str| {
            glob_matches(wanted, own) || matches!((own, wanted), ("1", "true") | ("0", "false"))
        };
        let fit = |(key, wanted): &(String, String)| match state.property(key) {
            Some(own) if is_same(&own, wanted) => Fit::Yes,
            None if matches!(state.0, Spelling::Bare(_)) && !self.name.ends_with('*') => Fit::Unknown,
            _ => Fit::No,
        };
        if has_name { self.properties.iter().map(fit).min().unwrap_or(Fit::Yes) } else { Fit::No }
    }

    /// Whether it asks for a name, which a numeric id cannot be held to.
    pub(super) fn is_name(&self) -> bool {
        self.numeric.is_none() && (self.name != "*" || !self.properties.is_empty()) && short_name(&self.name) != "air"
    }

    /// The one state that this spells out, with its namespace.
    pub(super) fn into_state(mut self) -> Result<NewState> {
        let text = self.to_string();
        if let Some((id, data)) = self.numeric {
            return Ok(NewState::Numeric(id << 4 | u16::from(data.unwrap_or(0))));
        }
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-./:".contains(c);
        if !self.name.chars().all(is_allowed)
            || self.name.split(':').any(str::is_empty)
            || self.name.matches(':').count() > 1
            || text.contains('*')
        {
            return Err(Error::invalid(format_args!(
                "{text} is no state: a name has lower-case letters, digits and `_-./`, and no `*`"
            )));
        }
        self.properties.sort();
        if self.properties.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::invalid(format_args!("{text} gives a property twice")));
        }
        Ok(NewState::Named(format!("{}{self}", if self.name.contains(':') { "" } else { NAMESPACE })))
    }
}

#[derive(Clone, Debug)]
pub(super) enum NewState {
    Numeric(u16),
    Named(String),
}

/// The blocks that a tally or an iteration takes. The default is all but air.
///
/// ```
/// use nbtkit::blocks::BlockFilter;
///
/// let ores = BlockFilter::only(["*_ore".parse()?, "ancient_debris".parse()?]);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BlockFilter {
    patterns: Vec<BlockPattern>,
    with_air: bool,
}

impl BlockFilter {
    /// Every block that is stored, air too.
    pub fn all() -> Self {
        Self { patterns: Vec::new(), with_air: true }
    }

    /// The blocks that match any of the patterns. Without patterns, this is the default.
    pub fn only(patterns: impl IntoIterator<Item = BlockPattern>) -> Self {
        Self { patterns: Vec::from_iter(patterns), with_air: false }
    }

    #[inline]
    pub(super) fn fit(&self, state: &BlockState<'_>) -> Fit {
        let unfiltered = || if self.with_air || !state.is_air() { Fit::Yes } else { Fit::No };
        self.patterns.iter().map(|pattern| pattern.fit(state)).max().unwrap_or_else(unfiltered)
    }

    /// Whether it asks for a name, and for no numeric id that could stand for it.
    pub(crate) fn misses_numeric_ids(&self) -> bool {
        self.patterns.iter().any(BlockPattern::is_name) && self.patterns.iter().all(|pattern| pattern.numeric.is_none())
    }

    /// For each pattern, some text that its blocks' names have. `None` if a pattern has none.
    pub(crate) fn required_texts(&self) -> Option<Vec<&str>> {
        let is_text = |pattern: &'_ BlockPattern| pattern.numeric.is_none() && pattern.name.is_ascii();
        let texts = self.patterns.iter().map(|pattern| {
            let text = short_name(&pattern.name).split('*').max_by_key(|piece| piece.len());
            text.filter(|text| !text.is_empty() && is_text(pattern))
        });
        texts.collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty())
    }
}
