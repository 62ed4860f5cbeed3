//! Finds text in the strings or the keys of a document.

use memchr::memmem::Finder;

use crate::error::{Error, Result};
use crate::index::Slot;
use crate::kind::TagKind;
use crate::node::{Node, unwrapped};
use crate::path::Found;
use crate::step::Step;
use crate::text::{Decoded, StrRef, is_plain, longest_run_with_one_spelling};
use crate::view::NbtRef;

/// How a [`TextSearch`] compares.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchOptions {
    /// Ignore letter case, in any script.
    pub ignore_case: bool,
    /// The whole string must be the text.
    pub exact: bool,
    /// Search keys in place of string values.
    pub keys: bool,
}

/// A search for every string that contains some text, at any depth.
///
/// ```
/// let document = nbtkit::Document::read(b"{Tags: [red, Blue]}", &nbtkit::NbtReadOptions::any())?;
/// let options = nbtkit::SearchOptions { ignore_case: true, ..Default::default() };
/// let mut paths = Vec::new();
/// nbtkit::TextSearch::new("blue", options).try_for_each(document.root()?, |hit| Ok(paths.push(hit.path())))?;
/// assert_eq!(paths, ["Tags[1]"]);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TextSearch {
    /// With its case folded, if case is ignored.
    text: Finder<'static>,
    options: SearchOptions,
    /// Bytes that every hit contains as stored, so that tags without them need no look.
    pub(crate) required: Option<Finder<'static>>,
}

/// Through upper case, so that `ß` meets `SS` and both Greek sigmas meet.
fn fold_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

impl TextSearch {
    /// A search for `text`.
    pub fn new(text: &str, options: SearchOptions) -> Self {
        let required = Some(longest_run_with_one_spelling(text)).filter(|run| !run.is_empty() && !options.ignore_case);
        let text = if options.ignore_case { fold_case(text) } else { text.to_owned() };
        Self {
            text: Finder::new(&text).into_owned(),
            options,
            required: required.map(|run| Finder::new(run).into_owned()),
        }
    }

    /// Decodes every string, in place of first looking for the text's bytes. That is slower, and
    /// differs only on overlong forms, which it finds, and on damage, which it reports.
    pub fn exhaustive(self) -> Self {
        Self { required: None, ..self }
    }

    /// Calls `visit` with each hit in document order, until it fails. A string that does not decode
    /// is an error, which comes after the hits.
    pub fn try_for_each<'a>(
        &self,
        root: NbtRef<'a>,
        mut visit: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>,
    ) -> Result<()> {
        let mut run =
            Run { search: self, visit: &mut visit, root, next_candidate: 0, folded: Vec::new(), bad_string: None };
        if self.options.ignore_case && run.is_ruled_out_in_any_case() {
            return Ok(());
        }
        run.seek(root.byte_range().start);
        run.tag(&Found::root(root))?;
        run.bad_string.map_or(Ok(()), Err)
    }
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>;

struct Run<'s, 'a> {
    search: &'s TextSearch,
    visit: Visit<'s, 'a>,
    root: NbtRef<'a>,
    /// The offset of the next place with the required bytes.
    next_candidate: usize,
    folded: Vec<u8>,
    bad_string: Option<Error>,
}

impl<'a> Run<'_, 'a> {
    fn seek(&mut self, from: usize) {
        let rest = &self.root.indexed.bytes[from..self.root.byte_range().end];
        let found = self.search.required.as_ref().map_or(Some(0), |required| required.find(rest));
        self.next_candidate = found.map_or(usize::MAX, |at| from + at);
    }

    /// Whether the text is nowhere in the lower-cased bytes, and all strings are ASCII. Others can
    /// match with different bytes, as `ß` does `ss`.
    fn is_ruled_out_in_any_case(&mut self) -> bool {
        const MOST_COPIED: usize = 1 << 20;
        let (indexed, range) = (self.root.indexed, self.root.byte_range());
        if !self.root.kind().nests() || range.len() > MOST_COPIED {
            return false;
        }
        self.folded.extend(indexed.bytes[range].iter().map(u8::to_ascii_lowercase));
        let searched = |slot: &Slot| match slot.kind() {
            _ if self.search.options.keys => slot.key(),
            TagKind::String => indexed.string_range(*slot),
            _ => 0..0,
        };
        let slots = &indexed.slots[self.root.slot_index()..self.root.slot().next()];
        self.search.text.find(&self.folded).is_none()
            && slots.iter().all(|slot| is_plain(&indexed.bytes[searched(slot)]))
    }

    /// Whether the bytes from `start` to `end` may hold a hit.
    #[inline]
    fn may_hold_hit(&mut self, start: usize, end: usize) -> bool {
        if self.search.required.is_some() && self.next_candidate < start {
            self.seek(start);
        }
        self.next_candidate < end
    }

    fn tag(&mut self, here: &Found<'_, 'a, NbtRef<'a>>) -> Result<()> {
        let tag = here.value();
        let text = match here.step() {
            Some(Step::Key(key)) if self.search.options.keys => Some(key),
            _ => tag.as_string().filter(|_| !self.search.options.keys),
        };
        if text.is_some_and(|text| self.is_hit(text, tag)) {
            (self.visit)(here)?;
        }
        if tag.kind() == TagKind::Compound {
            let mut start = tag.byte_range().start;
            for (key, value) in tag.entries() {
                let end = value.byte_range().end;
                if self.may_hold_hit(std::mem::replace(&mut start, end), end) {
                    self.tag(&here.child(Step::Key(key), value))?;
                }
            }
        } else if tag.element_kind().is_some_and(|kind| kind.nests() || kind == TagKind::String) {
            for (index, element) in tag.elements().enumerate() {
                let range = element.byte_range();
                if self.may_hold_hit(range.start, range.end) {
                    self.tag(&here.child(Step::Index(index), unwrapped(element)))?;
                }
            }
        }
        Ok(())
    }

    fn is_hit(&mut self, text: StrRef<'_>, tag: NbtRef<'_>) -> bool {
        let TextSearch { text: wanted, options, .. } = self.search;
        let matches =
            |bytes: &[u8]| if options.exact { bytes == wanted.needle() } else { wanted.find(bytes).is_some() };
        if let Some(plain) = text.as_plain() {
            if !options.ignore_case {
                return matches(plain);
            }
            self.folded.clear();
            self.folded.extend(plain.iter().map(u8::to_ascii_lowercase));
            return matches(&self.folded);
        }
        let matches = |text: &str| {
            if options.ignore_case { matches(fold_case(text).as_bytes()) } else { matches(text.as_bytes()) }
        };
        match text.decode() {
            Ok(Decoded::Text(text)) => matches(&text),
            // No hit spans a lone surrogate.
            Ok(Decoded::Surrogates(units)) => {
                let chars: Vec<_> = char::decode_utf16(units.iter().copied()).collect();
                !options.exact
                    && chars.split(Result::is_err).any(|run| matches(&run.iter().flatten().collect::<String>()))
            }
            Err(error) => {
                self.bad_string.get_or_insert_with(|| tag.locate(error));
                false
            }
        }
    }
}
