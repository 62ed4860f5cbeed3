//! The structure of SNBT: values, containers, space and comments.

use std::borrow::Cow;
use std::fmt;

use super::number::{Number, plain_integer};
use crate::error::{Error, ErrorKind, Result};
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::limits::{Budget, Limits};
use crate::print::{BARE, is_bare_key};
use crate::tag::{CompoundBuilder, Key, NbtCompound, NbtList, NbtTag, Spares};
use crate::text::Decoded;

/// What the parser builds: a tag, a [`Literal`](super::Literal), whose numbers wait for a type, or
/// an [`Outline`](super::Outline).
pub(crate) trait Build: From<NbtTag> {
    type Entries;
    /// The type of an integer without a suffix, if that is settled already.
    const UNSUFFIXED: Option<TagKind> = None;
    fn number(number: Number<'_>) -> Result<Self>;
    /// Adds how a value without quotes was written.
    #[inline]
    fn spelled(self, _word: &str) -> Self {
        self
    }
    fn list(elements: Vec<Self>, lenient: bool) -> Result<Self>;
    /// Whether the elements will need wrappers.
    fn is_mixed(_elements: &[Self]) -> bool {
        false
    }
    fn elements(_spares: &mut Spares) -> Vec<Self> {
        Vec::new()
    }
    fn entries(spares: &mut Spares) -> Self::Entries;
    fn push(entries: &mut Self::Entries, key: Key, value: Self);
    fn compound(entries: Self::Entries) -> Self;
    /// Tells a root, an entry or an element where its key or index starts, and where its value lies.
    #[inline]
    fn placed(self, _label: usize, _start: usize, _end: usize) -> Self {
        self
    }
}

impl Build for NbtTag {
    type Entries = CompoundBuilder;
    const UNSUFFIXED: Option<TagKind> = Some(TagKind::Int);

    #[inline]
    fn number(number: Number<'_>) -> Result<Self> {
        number.to_tag(number.kind())
    }

    #[inline]
    fn list(elements: Vec<Self>, lenient: bool) -> Result<Self> {
        if lenient {
            return Ok(NbtList::mixed(elements).into());
        }
        NbtList::try_from(elements).map(Self::List).map_err(|error| error.with_kind(ErrorKind::MalformedData))
    }

    fn is_mixed(elements: &[Self]) -> bool {
        elements.windows(2).any(|pair| pair[0].kind() != pair[1].kind())
    }

    #[inline]
    fn elements(spares: &mut Spares) -> Vec<Self> {
        spares.elements.take(FIRST_CAPACITY)
    }

    #[inline]
    fn entries(spares: &mut Spares) -> CompoundBuilder {
        CompoundBuilder::from_spares(spares, FIRST_CAPACITY)
    }

    #[inline]
    fn push(entries: &mut CompoundBuilder, key: Key, value: Self) {
        entries.push(key, value);
    }

    #[inline]
    fn compound(entries: CompoundBuilder) -> Self {
        Self::Compound(entries.finish())
    }
}

const FIRST_CAPACITY: usize = 4;

/// A growing vector holds up to twice its elements, beyond its first capacity.
const ELEMENT_COST: usize = 2 * size_of::<NbtTag>() + Budget::BLOCK;
const ENTRY_COST: usize = 2 * CompoundBuilder::ENTRY_COST;
const CONTAINER_COST: usize = 2 * CompoundBuilder::ENTRY_COST;

pub(crate) struct Parser<'t> {
    pub(super) text: &'t str,
    pub at: usize,
    lenient: bool,
    limits: Limits,
    budget: Budget,
    spares: Lent<Spares>,
    pub saw_comment: bool,
    /// The first key in double quotes that only JSON needs.
    pub needlessly_quoted: Option<&'t str>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, lenient: bool, limits: Limits) -> Self {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        Self {
            text,
            at: 0,
            lenient,
            limits,
            budget: limits.budget(3 * text.len()),
            spares: Lent::new(),
            saw_comment: false,
            needlessly_quoted: None,
        }
    }

    /// For a second look at a piece of text.
    pub fn over(text: &'t str) -> Self {
        Self::new(text, true, Limits::default())
    }

    #[inline]
    pub(super) fn bytes(&self) -> &'t [u8] {
        self.text.as_bytes()
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.bytes().get(self.at).copied()
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[cold]
    pub(super) fn place(&self, at: usize, error: Error) -> Error {
        error.after_text(&self.text[..at])
    }

    #[cold]
    pub fn fail_at(&self, at: usize, message: impl fmt::Display) -> Error {
        self.place(at, Error::malformed(message))
    }

    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Error {
        let Some(found) = self.rest().chars().next() else {
            return self.fail_at(self.at, format_args!("expected {what}, but the text ends"));
        };
        let hint = match found {
            ':' => "; text with a colon needs quotes",
            '<' if self.rest().starts_with("<...>") => {
                "; the game shortened this text with <...>, so get a smaller part of it, or read the file itself"
            }
            '\0' => "; UTF-16 text needs a byte-order mark",
            '“' | '”' | '‘' | '’' => "; use straight quotes",
            '#' | '/' if self.lenient => "; a comment needs a line of its own",
            _ if found.is_whitespace() && !found.is_ascii() => "; use plain spaces",
            _ => "",
        };
        self.fail_at(self.at, format_args!("expected {what}, found {found:?}{hint}"))
    }

    /// Skips space and comments, and tells whether a line ended.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        match self.peek() {
            Some(0..=b' ' | b'#' | b'/') => self.skip_some_space(),
            _ => false,
        }
    }

    fn skip_some_space(&mut self) -> bool {
        let mut at_line_start = self.at == 0;
        loop {
            match self.bytes()[self.at..] {
                [b' ' | b'\t', ..] => {}
                [b'\n' | b'\r', ..] => at_line_start = true,
                ref comment @ ([b'#', ..] | [b'/', b'/', ..]) if at_line_start && self.lenient => {
                    self.at += memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len()) - 1;
                    self.saw_comment = true;
                }
                _ => return at_line_start,
            }
            self.at += 1;
        }
    }

    /// Parses text that is one value and nothing else.
    pub fn only_value<B: Build>(&mut self) -> Result<B> {
        self.skip_space();
        let value = self.value(0)?;
        self.skip_space();
        if self.peek().is_some() { Err(self.expected("the end of the text")) } else { Ok(value) }
    }

    /// Parses a file: one value, or several compounds on lines of their own, as a file of several
    /// roots prints. A file of comments alone has none.
    pub fn roots<B: Build>(&mut self) -> Result<Vec<B>> {
        let mut roots = Vec::new();
        self.skip_space();
        while self.peek().is_some() || !self.saw_comment {
            let is_compound = self.peek() == Some(b'{');
            roots.push(self.item(self.at, 0)?);
            let may_go_on = self.skip_space() && is_compound;
            self.spend(2 * size_of::<(String, NbtTag)>())?;
            match self.peek() {
                None => break,
                Some(b'{') if may_go_on => {}
                Some(_) => return Err(self.expected("the end of the text")),
            }
        }
        Ok(roots)
    }

    /// Parses the value of a root, an entry or an element that started at `label`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item<B: Build>(&mut self, label: usize, depth: usize) -> Result<B> {
        let start = self.at;
        Ok(self.value::<B>(depth)?.placed(label, start, self.at))
    }

    /// Parses the value that starts at the next byte, inside `depth` containers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<B: Build>(&mut self, depth: usize) -> Result<B> {
        match self.peek() {
            Some(b'{') => self.compound(depth),
            Some(b'[') => self.sequence(depth),
            _ => self.leaf(depth),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf<B: Build>(&mut self, depth: usize) -> Result<B> {
        if matches!(self.peek(), Some(b'"' | b'\'')) {
            let string = match self.quoted()? {
                Decoded::Text(Cow::Borrowed(text)) => self.spares.get().string(text).into(),
                other => other.into(),
            };
            return Ok(NbtTag::String(string).into());
        }
        if let Some((value, suffix, len)) = plain_integer(&self.bytes()[self.at..])
            && let Some(tag) = B::UNSUFFIXED.and_then(|kind| NbtTag::integer(suffix.unwrap_or(kind), value.into()))
        {
            self.at += len;
            return Ok(tag.into());
        }
        self.any_word(depth)
    }

    #[inline(never)]
    fn any_word<B: Build>(&mut self, depth: usize) -> Result<B> {
        let (start, word) = (self.at, self.word());
        if let Some(number) = Number::parse(word, self.lenient) {
            return B::number(number).map(|value| value.spelled(word)).map_err(|error| self.place(start, error));
        }
        self.other_word(word, depth).map(|tag| B::from(tag).spelled(&self.text[start..self.at]))
    }

    #[inline(never)]
    fn other_word(&mut self, word: &str, depth: usize) -> Result<NbtTag> {
        let is = |name: &str| word == name || (self.lenient && word.eq_ignore_ascii_case(name));
        match word {
            "" => Err(self.expected("a value")),
            "bool" | "uuid" if self.rest().trim_ascii_start().starts_with('(') => self.function(word, depth),
            _ if is("true") || is("false") => Ok(is("true").into()),
            _ => Ok(word.into()),
        }
    }

    #[inline]
    fn word(&mut self) -> &'t str {
        let start = self.at;
        while self.peek().is_some_and(|byte| BARE[usize::from(byte)]) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn function(&mut self, name: &str, depth: usize) -> Result<NbtTag> {
        self.skip_space();
        let depth = self.open(depth)?;
        let start = self.at;
        let argument: NbtTag = self.value(depth)?;
        self.skip_space();
        if !self.eat(b')') {
            return Err(self.expected("')'"));
        }
        let (result, needs) = match name {
            "bool" => (argument.value().number().map(|number| (number != 0.0).into()), "a number"),
            _ => (argument.as_str().and_then(uuid), "a string such as \"f81d4fae-7dec-11d0-a765-00a0c91e6bf6\""),
        };
        result.ok_or_else(|| self.fail_at(start, format_args!("{name}() needs {needs}")))
    }

    /// Steps over an opening bracket and the space after it.
    #[inline]
    fn open(&mut self, depth: usize) -> Result<usize> {
        let depth = self.limits.descend(depth).map_err(|error| self.place(self.at, error))?;
        self.at += 1;
        self.skip_space();
        Ok(depth)
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.budget.spend(bytes).map_err(|error| self.place(self.at, error))
    }

    /// Steps over what follows an element, and stops at the next one or at `close`.
    #[inline]
    pub(super) fn separator(&mut self, close: u8) -> Result<()> {
        if self.eat_separator(close) { Ok(()) } else { Err(self.expected_separator(close)) }
    }

    #[inline]
    fn eat_separator(&mut self, close: u8) -> bool {
        let line_ended = self.skip_space();
        if self.eat(b',') {
            self.skip_space();
            return true;
        }
        self.peek() == Some(close) || (line_ended && self.lenient && self.peek().is_some())
    }

    #[cold]
    fn expected_separator(&self, close: u8) -> Error {
        self.expected(format_args!("',' or '{}'", char::from(close)))
    }

    fn compound<B: Build>(&mut self, depth: usize) -> Result<B> {
        let depth = self.open(depth)?;
        if self.eat(b'}') {
            return Ok(NbtTag::Compound(NbtCompound::new()).into());
        }
        let mut entries = B::entries(self.spares.get());
        let mut cost = CONTAINER_COST + ENTRY_COST;
        while !self.eat(b'}') {
            self.spend(std::mem::replace(&mut cost, ENTRY_COST))?;
            let (label, key) = (self.at, self.key()?);
            B::push(&mut entries, key, self.item(label, depth)?);
            self.separator(b'}')?;
        }
        Ok(B::compound(entries))
    }

    /// Reads a key with its colon.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self) -> Result<Key> {
        let (start, word) = (self.at, self.word());
        let key = match Key::before(self.bytes(), start + word.len(), word.len()) {
            Some(key) if self.peek() == Some(b':') && !word.is_empty() => key,
            _ => {
                self.at = start;
                let key = Key::new(&self.any_key()?);
                self.skip_space();
                key
            }
        };
        if !self.eat(b':') {
            return Err(self.expected("':' after a key"));
        }
        self.skip_space();
        Ok(key)
    }

    pub(super) fn any_key(&mut self) -> Result<Cow<'t, str>> {
        if let Some(quote @ (b'"' | b'\'')) = self.peek() {
            let key = self.quoted_key()?;
            if let (None, b'"', Cow::Borrowed(key)) = (self.needlessly_quoted, quote, &key)
                && is_bare_key(key.as_bytes())
            {
                self.needlessly_quoted = Some(key);
            }
            return Ok(key);
        }
        let is_bare = |c: char| if c.is_ascii() { BARE[c as usize] } else { self.lenient && c.is_alphanumeric() };
        let word = self.rest().split(|c| !is_bare(c)).next().unwrap_or_default();
        self.at += word.len();
        if word.is_empty() { Err(self.expected("a key or '}'")) } else { Ok(word.into()) }
    }

    pub fn quoted_key(&mut self) -> Result<Cow<'t, str>> {
        let start = self.at;
        match self.quoted()? {
            Decoded::Text(key) => Ok(key),
            Decoded::Surrogates(_) => Err(self.fail_at(start, "a key cannot hold a lone surrogate")),
        }
    }

    fn sequence<B: Build>(&mut self, depth: usize) -> Result<B> {
        let start = self.at;
        if let Some(array) = self.array(depth)? {
            return Ok(array.into());
        }
        let depth = self.open(depth)?;
        let mut elements = if self.peek() == Some(b']') { Vec::new() } else { B::elements(self.spares.get()) };
        let mut cost = CONTAINER_COST;
        while !self.eat(b']') {
            self.spend(std::mem::replace(&mut cost, ELEMENT_COST))?;
            elements.push(self.item(self.at, depth)?);
            if !self.eat_separator(b']') {
                elements = self.numbered_elements(start, depth)?;
                break;
            }
        }
        if self.lenient && B::is_mixed(&elements) {
            self.spend(elements.len() * ENTRY_COST)?;
        }
        B::list(elements, self.lenient).map_err(|error| self.place(start, error))
    }

    /// Where an element lacks its separator, parses the list at `start` anew if it is `[0:a,1:b]`, as
    /// games before 1.12 print one.
    #[cold]
    #[inline(never)]
    fn numbered_elements<B: Build>(&mut self, start: usize, depth: usize) -> Result<Vec<B>> {
        let stop = std::mem::replace(&mut self.at, start + 1);
        self.skip_space();
        let is_numbered = self.rest().strip_prefix('0').is_some_and(|rest| rest.trim_ascii_start().starts_with(':'));
        if !(is_numbered && self.lenient) {
            self.at = stop;
            return Err(self.expected_separator(b']'));
        }
        let mut elements = Vec::new();
        while !self.eat(b']') {
            self.spend(ELEMENT_COST)?;
            let (label, index) = (self.at, elements.len());
            if self.word() != itoa::Buffer::new().format(index) {
                self.at = label;
                return Err(self.expected(format_args!("the index {index}")));
            }
            self.skip_space();
            if !self.eat(b':') {
                return Err(self.expected("':' after an index"));
            }
            self.skip_space();
            elements.push(self.item(label, depth)?);
            self.separator(b']')?;
        }
        Ok(elements)
    }

    /// Steps over the start of a typed array, if that is what the next bracket opens, and gives
    /// the type of its elements.
    #[inline]
    pub(super) fn array_head(&mut self) -> Option<TagKind> {
        let (kind, rest) = match self.bytes()[self.at + 1..].trim_ascii_start() {
            [b'B', rest @ ..] => (TagKind::Byte, rest),
            [b'I', rest @ ..] => (TagKind::Int, rest),
            [b'L', rest @ ..] => (TagKind::Long, rest),
            _ => return None,
        };
        self.at = self.text.len() - rest.trim_ascii_start().strip_prefix(b";")?.len();
        Some(kind)
    }

    /// Parses a typed array, if that is what the next bracket opens.
    #[inline(never)]
    fn array(&mut self, depth: usize) -> Result<Option<NbtTag>> {
        let Some(kind) = self.array_head() else { return Ok(None) };
        self.skip_space();
        Ok(Some(match kind {
            TagKind::Byte => NbtTag::ByteArray(self.array_elements(TagKind::Byte, depth)?),
            TagKind::Int => NbtTag::IntArray(self.array_elements(TagKind::Int, depth)?),
            _ => NbtTag::LongArray(self.array_elements(TagKind::Long, depth)?),
        }))
    }

    #[inline]
    fn array_elements<T: TryFrom<i64>>(&mut self, kind: TagKind, depth: usize) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(b']') {
            let (mut at, before) = (self.at, elements.len());
            // A run of elements as a printer writes them, up to a length that the budget can bear.
            while let Some((value, suffix, len)) = plain_integer(&self.bytes()[at..])
                && self.bytes()[at + len] == b','
                && (suffix == Some(kind) || (suffix.is_none() && i32::try_from(value).is_ok()))
                && let Ok(element) = T::try_from(value)
                && elements.len() - before < 1 << 16
            {
                elements.push(element);
                at += len + 1;
            }
            self.at = at;
            if elements.len() == before {
                elements.push(self.any_array_element(kind, depth)?);
                self.separator(b']')?;
            } else {
                self.skip_space();
            }
            // Twice in a growing vector, and twice again when a file is put into binary.
            self.spend(4 * size_of::<T>() * (elements.len() - before))?;
        }
        Ok(elements)
    }

    #[inline(never)]
    pub(super) fn any_array_element<T: TryFrom<i64>>(&mut self, kind: TagKind, depth: usize) -> Result<T> {
        let start = self.at;
        let value = match Number::parse(self.word(), self.lenient) {
            Some(number) => {
                let own = if self.lenient { number.suffix.unwrap_or(kind) } else { number.kind() };
                if own <= TagKind::Long { number.integer(own) } else { None }
            }
            None => {
                self.at = start;
                self.leaf::<NbtTag>(depth)?.value().integer()
            }
        };
        let misfit =
            || self.fail_at(start, format_args!("{:.40} does not fit an array of {kind}", &self.text[start..self.at]));
        value.and_then(|value| T::try_from(value).ok()).ok_or_else(misfit)
    }
}

/// Five groups of hex digits. Like the game, this takes groups without their leading zeros.
fn uuid(text: &str) -> Option<NbtTag> {
    let mut groups = text.split('-');
    let mut bits = 0u128;
    for digits in [8, 4, 4, 4, 12] {
        let group = groups.next().filter(|group| group.len() <= digits && !group.starts_with('+'))?;
        bits = bits << (4 * digits) | u128::from_str_radix(group, 16).ok()?;
    }
    groups.next().is_none().then(|| [96, 64, 32, 0].map(|shift| (bits >> shift) as i32).to_vec().into())
}
