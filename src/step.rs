//! One step of a concrete path, and how steps are spelled.

use std::fmt;

use crate::error::Error;
use crate::escape::{Escapes, quote};
use crate::text::StrRef;

/// The way from a container to one of its children.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    /// A key of a compound.
    Key(StrRef<'a>),
    /// An index into a list or an array.
    Index(usize),
}

/// Whether `c` can stand in a path's key without quotes.
pub(crate) fn is_bare_in_path(c: char) -> bool {
    !(matches!(c, '"' | '\'' | '.' | '[' | ']' | '{' | '}') || c.is_whitespace() || c.is_control())
}

impl Step<'_> {
    /// Adds the step to a path, so that the path selects exactly that child when typed back.
    pub(crate) fn push_to(self, path: &mut String) {
        let key = match self {
            Step::Index(index) => return path.extend(["[", itoa::Buffer::new().format(index), "]"]),
            Step::Key(key) => key.to_str_lossy(),
        };
        if !path.is_empty() {
            path.push('.');
        }
        // A leading dash would make the path look like a flag, and the parser skips a byte-order mark.
        let is_special = key.is_empty() || key == "*" || (path.is_empty() && key.starts_with(['-', '\u{FEFF}']));
        if !is_special && key.chars().all(is_bare_in_path) {
            return path.push_str(&key);
        }
        let mut quoted = Vec::new();
        quote(&mut quoted, &key, Escapes::AllControls);
        path.push_str(&String::from_utf8_lossy(&quoted));
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.push_to(&mut text);
        f.write_str(&text)
    }
}

impl Error {
    /// Puts `step` in front of the path.
    #[cold]
    pub(crate) fn within(self, step: Step<'_>) -> Self {
        self.within_spelled(step.to_string())
    }

    #[cold]
    pub(crate) fn within_key<'a>(self, key: impl Into<StrRef<'a>>) -> Self {
        self.within(Step::Key(key.into()))
    }

    #[cold]
    pub(crate) fn within_index(self, index: usize) -> Self {
        self.within(Step::Index(index))
    }
}
