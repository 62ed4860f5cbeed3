//! The path grammar. Quoted keys and patterns are SNBT's.

use std::str::FromStr;

use super::matcher::MOST_AFTER_DESCEND;
use super::{NbtPath, Op};
use crate::error::{Error, Limit, Result};
use crate::limits::{DEPTH_CAP, Limits};
use crate::snbt::Parser;
use crate::step::is_bare_in_path;

impl NbtPath {
    /// Compiles a path. An error has the column.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = PathParser::new(text.trim(), &[]);
        let path = parser.path()?;
        if parser.text.peek().is_some() { Err(parser.stray()) } else { Ok(path) }
    }
}

impl FromStr for NbtPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

pub(super) struct PathParser<'t> {
    pub text: Parser<'t>,
    /// Characters that end a bare key besides the usual ones.
    stops: &'static [char],
    ops: Vec<Op>,
}

impl<'t> PathParser<'t> {
    pub fn new(text: &'t str, stops: &'static [char]) -> Self {
        Self { text: Parser::new(text, true, Limits::default()), stops, ops: Vec::new() }
    }

    /// Parses as much as is a path.
    pub fn path(&mut self) -> Result<NbtPath> {
        let whole = self.text.rest();
        if self.text.peek().is_none() {
            return Err(self.text.expected("a path, such as Data.LevelName, or . for the root"));
        }
        while self.step()? {
            self.check_length()?;
        }
        if self.text.at == 0 {
            return Err(self.text.expected("a path"));
        }
        let text = whole[..self.text.at].to_owned();
        Ok(NbtPath { text, ops: std::mem::take(&mut self.ops), conditions: Vec::new(), fallback: None })
    }

    pub fn stray(&self) -> Error {
        self.text.expected("'.', '[' or the end of the path (a key with spaces, quotes or brackets needs quotes)")
    }

    fn check_length(&self) -> Result<()> {
        let mut last = self.ops.iter().rev().take(MOST_AFTER_DESCEND + 3);
        let after_descend = last.position(|op| matches!(op, Op::Descend)).unwrap_or(0);
        if after_descend > MOST_AFTER_DESCEND {
            Err(Error::limit(
                Limit::PathLength,
                format_args!("a path has more than the limit of {MOST_AFTER_DESCEND} steps after a `..`"),
            ))
        } else if self.ops.len() > 2 * DEPTH_CAP {
            Err(Error::limit(
                Limit::PathLength,
                format_args!("a path has more steps than the depth limit of {DEPTH_CAP} can use"),
            ))
        } else {
            Ok(())
        }
    }

    /// Parses one step, if there is one.
    fn step(&mut self) -> Result<bool> {
        let is_first = self.text.at == 0;
        let has_dot = self.text.eat(b'.');
        let descends = has_dot && self.text.eat(b'.');
        if descends {
            self.ops.push(Op::Descend);
        }
        match self.text.peek() {
            Some(b'[') => self.brackets()?,
            Some(b'{') if !matches!(self.ops.last(), Some(Op::Filter(_))) => self.filter()?,
            _ if !has_dot && !is_first => return Ok(false),
            Some(b'"' | b'\'') => self.ops.push(Op::Key(self.text.quoted_key()?.into())),
            _ => {
                let is_bare = |c: char| is_bare_in_path(c) && !self.stops.contains(&c);
                let key = self.text.rest().split(|c| !is_bare(c)).next().unwrap_or_default();
                self.text.at += key.len();
                match key {
                    "" if is_first && !descends => return Ok(false),
                    "" => return Err(self.text.expected("a key")),
                    "*" => self.ops.push(Op::AnyKey),
                    _ => self.ops.push(Op::Key(key.into())),
                }
            }
        }
        Ok(true)
    }

    fn filter(&mut self) -> Result<()> {
        self.ops.push(Op::Filter(self.text.value(0)?));
        Ok(())
    }

    fn brackets(&mut self) -> Result<()> {
        self.text.at += 1;
        self.text.skip_space();
        if matches!(self.text.peek(), Some(b']' | b'{')) {
            self.ops.push(Op::AnyIndex);
            if self.text.peek() == Some(b'{') {
                self.filter()?;
            }
        } else {
            let digits = self.text.rest().split(|c: char| c != '-' && !c.is_ascii_digit()).next().unwrap_or_default();
            let index: i32 = digits.parse().map_err(|_| self.text.expected("an index, a {pattern} or ']'"))?;
            self.text.at += digits.len();
            self.ops.push(Op::Index(index.into()));
        }
        self.text.skip_space();
        if self.text.eat(b']') { Ok(()) } else { Err(self.text.expected("']'")) }
    }
}
