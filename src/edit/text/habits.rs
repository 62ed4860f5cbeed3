//! How a file is written, and new text in that manner.

use super::{Child, elements, entries, is_mixed};
use crate::error::Result;
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{Node, Value};
use crate::print::{Dialect, Printer, is_bare_key};
use crate::snbt::{self, Outline, Parser};
use crate::tag::NbtTag;
use crate::text::StrRef;
use crate::view::NbtRef;

/// The first line end in `gap`.
pub(super) fn line_end(gap: &str) -> Option<&str> {
    let rest = &gap[gap.find(['\r', '\n'])?..];
    Some(&rest[..if rest.starts_with("\r\n") { 2 } else { 1 }])
}

/// Splits `gap` into its whole lines and the rest.
pub(super) fn last_line(gap: &str) -> (&str, &str) {
    gap.split_at(gap.rfind(['\r', '\n']).map_or(0, |at| at + 1))
}

/// The text around a value, which decides how it is laid out.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'t> {
    /// The indent and the end of the line that it starts on.
    pub indent: &'t str,
    pub newline: &'t str,
    pub has_own_line: bool,
    pub in_array: bool,
}

/// An old value whose manner a new one takes.
#[derive(Clone, Copy)]
pub(super) struct Model<'o> {
    outline: &'o Outline,
    /// Whether it stands for the same sort of thing, so that `true` or a bare word suits both.
    is_alike: bool,
}

impl<'o> Model<'o> {
    pub fn alike(outline: &'o Outline) -> Self {
        Self { outline, is_alike: true }
    }
}

/// How far back a model is sought, which keeps the time linear.
const NEAREST: usize = 32;

/// What a file does where a new value has no neighbour to show it.
pub(super) struct Habits<'t> {
    text: &'t str,
    pub lenient: bool,
    limits: Limits,
    newline: &'t str,
    /// One level of indent, if any item has a line of its own.
    step: Option<&'t str>,
    colon: &'t str,
    /// Whether keys have quotes that they do not need, as in JSON.
    quotes_keys: bool,
    /// The comma, or nothing, between items on lines of their own.
    pub line_comma: &'t str,
    /// What parts two items on one line.
    pub inline_joint: &'t str,
    /// What an empty list or compound holds.
    pub empty: &'t str,
    /// The first value of each type, by id.
    firsts: [Option<&'t Outline>; 13],
}

/// The first example of each habit.
#[derive(Default)]
struct Examples<'t> {
    step: Option<&'t str>,
    colon: Option<&'t str>,
    quotes_keys: Option<bool>,
    line_comma: Option<&'t str>,
    inline_joint: Option<&'t str>,
    empty: Option<&'t str>,
    firsts: [Option<&'t Outline>; 13],
}

impl<'t> Examples<'t> {
    fn gather(&mut self, text: &'t str, value: &'t Outline, indent: &str) {
        self.firsts[usize::from(value.kind.id())].get_or_insert(value);
        if value.kind.nests() && value.items.is_empty() {
            self.empty = self.empty.or(Some(&text[value.start() + 1..value.end() - 1]).filter(|gap| gap.len() < 2));
        }
        let mut previous: Option<&Outline> = None;
        for item in &value.items {
            let gap = &text[previous.map_or(value.start() + 1, Outline::end)..item.label()];
            let own_indent = Some(last_line(gap)).filter(|(lines, rest)| !lines.is_empty() && !rest.contains(','));
            match (own_indent, previous) {
                (Some((_, own)), None) => self.step = self.step.or(own.strip_prefix(indent)),
                (Some(_), Some(previous)) => {
                    self.line_comma.get_or_insert_with(|| previous.comma(text).map_or("", |_| ","));
                }
                (None, Some(_)) if line_end(gap).is_none() => _ = self.inline_joint.get_or_insert(gap),
                (None, _) => {}
            }
            if value.kind == TagKind::Compound && (self.colon.is_none() || self.quotes_keys.is_none()) {
                let (key, colon) = item.head(text);
                self.colon = self.colon.or(Some(colon).filter(|colon| line_end(colon).is_none()));
                self.quotes_keys = self.quotes_keys.or(has_needless_quotes(key));
            }
            self.gather(text, item, own_indent.map_or(indent, |(_, own)| own));
            previous = Some(item);
        }
    }
}

/// `None` for a key that needs quotes, or that the game gives them.
fn has_needless_quotes(key: &str) -> Option<bool> {
    let word = key.trim_matches(['"', '\'']);
    (is_bare_key(word.as_bytes()) && word.starts_with(char::is_alphabetic)).then_some(word != key)
}

fn in_single_quotes(double_quoted: &str) -> String {
    let (mut out, mut chars) = (String::from("'"), double_quoted[1..double_quoted.len() - 1].chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some('"')) => out.push('"'),
            (_, Some(escaped)) => out.extend(['\\', escaped]),
            ('\'', None) => out.push_str("\\'"),
            (_, None) => out.push(c),
        }
    }
    out + "'"
}

impl<'t> Habits<'t> {
    pub fn of(text: &'t str, roots: &'t [Outline], lenient: bool, limits: Limits) -> Self {
        let mut examples = Examples::default();
        roots.iter().for_each(|root| examples.gather(text, root, ""));
        let is_spaced =
            examples.colon.or(examples.inline_joint).map_or(examples.step.is_some(), |gap| gap.ends_with(' '));
        Self {
            text,
            lenient,
            limits,
            newline: line_end(text).unwrap_or("\n"),
            step: examples.step,
            colon: examples.colon.unwrap_or(if is_spaced { ": " } else { ":" }),
            quotes_keys: examples.quotes_keys == Some(true),
            line_comma: examples.line_comma.unwrap_or(","),
            inline_joint: examples.inline_joint.unwrap_or(if is_spaced { ", " } else { "," }),
            empty: examples.empty.filter(|&gap| gap == " ").unwrap_or_default(),
            firsts: examples.firsts,
        }
    }

    pub fn place_of_root(&self) -> Surroundings<'t> {
        Surroundings { indent: "", newline: self.newline, has_own_line: self.step.is_some(), in_array: false }
    }

    /// Writes a new entry or element, in the manner of the last of its `neighbours` that fits.
    pub fn write_child(
        &self,
        out: &mut String,
        (key, value): Child<'_>,
        index: usize,
        neighbours: &[Outline],
        place: Surroundings<'_>,
    ) -> Result<()> {
        self.write_label(out, key, index, neighbours.last())?;
        let near = || neighbours.iter().rev().take(NEAREST).filter(|old| old.kind == value.kind());
        let is_alike = |old: &&Outline| key.is_none_or(|key| old.key(self.text).is_ok_and(|own| key == *own));
        let unlike = || near().next().map(|outline| Model { outline, is_alike: false });
        self.write(out, value, near().find(is_alike).map(Model::alike).or_else(unlike), place)
    }

    /// Writes a key with its colon, or an index if the neighbour has one.
    pub fn write_label(
        &self,
        out: &mut String,
        key: Option<StrRef<'_>>,
        index: usize,
        neighbour: Option<&Outline>,
    ) -> Result<()> {
        let head = neighbour.filter(|old| old.label() < old.start()).map(|old| old.head(self.text));
        let Some(key) = key else {
            out.extend(head.map(|(_, colon)| format!("{index}{colon}")));
            return Ok(());
        };
        let is_quoted = head.and_then(|(old, _)| has_needless_quotes(old)).unwrap_or(self.quotes_keys);
        if !is_quoted && key.held_bytes().is_some_and(is_bare_key) {
            out.push_str(&key.to_str_lossy());
        } else {
            let mut printer = Printer::new(Dialect::Snbt, false, None);
            printer.quoted_key(key)?;
            let (quoted, is_single) = (printer.into_string()?, head.is_some_and(|(old, _)| old.starts_with('\'')));
            out.push_str(&if is_single { in_single_quotes(&quoted) } else { quoted });
        }
        out.push_str(head.map(|(_, colon)| colon).filter(|colon| line_end(colon).is_none()).unwrap_or(self.colon));
        Ok(())
    }

    /// Writes a new value.
    pub fn write(
        &self,
        out: &mut String,
        tag: NbtRef<'_>,
        model: Option<Model<'_>>,
        place: Surroundings<'_>,
    ) -> Result<()> {
        self.limits.check_size(out.len())?;
        let model = model.filter(|model| model.outline.kind == tag.kind());
        if let Some(uuid) = model.and_then(|model| self.uuid(tag, model)) {
            out.push_str(&uuid);
            return Ok(());
        }
        let (open, close) = match tag.kind() {
            TagKind::Compound => ("{", '}'),
            TagKind::List => ("[", ']'),
            TagKind::ByteArray => ("[B;", ']'),
            TagKind::LongArray => ("[L;", ']'),
            TagKind::IntArray => ("[I;", ']'),
            _ => return self.leaf(tag, model, place).map(|leaf| out.push_str(&leaf)),
        };
        out.push_str(open);
        self.inside(out, tag, model.map(|model| model.outline).filter(|old| !old.items.is_empty()), place, "")?;
        out.push(close);
        Ok(())
    }

    /// Writes the inside of a container that had no items, and only `old` between its brackets.
    pub fn fill(&self, out: &mut String, old: &str, tag: NbtRef<'_>, place: Surroundings<'_>) -> Result<()> {
        if tag.entries().next().is_none() && tag.elements().len() == 0 {
            out.push_str(old);
            return Ok(());
        }
        self.inside(out, tag, None, place, last_line(old).0)
    }

    /// Writes what lies between a new container's brackets, after the whole lines `kept`.
    fn inside(
        &self,
        out: &mut String,
        tag: NbtRef<'_>,
        model: Option<&Outline>,
        place: Surroundings<'_>,
        kept: &str,
    ) -> Result<()> {
        let unwrap = self.lenient && is_mixed(tag);
        let mut children = entries(tag).into_iter().chain(elements(tag, unwrap).map(|value| (None, value))).peekable();
        let (in_array, neighbours) = (!tag.kind().nests(), model.map_or(&[][..], |old| &old.items));
        if children.peek().is_none() {
            out.push_str(if in_array { "" } else { self.empty });
            return Ok(());
        }
        let opening = model.map(|old| &self.text[old.start() + 1..old.items[0].label()]);
        let has_lines =
            !kept.is_empty() || opening.map_or(place.has_own_line && !in_array, |gap| line_end(gap).is_some());
        let indent = [place.indent, if has_lines { self.step.unwrap_or("    ") } else { "" }].concat();
        let (start, joint, end) = if has_lines {
            let first = if kept.is_empty() { place.newline } else { kept };
            ([first, &indent, ""], [self.line_comma, place.newline, &indent], [place.newline, place.indent])
        } else {
            let space = if in_array && self.inline_joint.ends_with(' ') { " " } else { "" };
            ([opening.unwrap_or(space), "", ""], [self.inline_joint, "", ""], [opening.unwrap_or_default(), ""])
        };
        let inner = Surroundings { indent: &indent, has_own_line: has_lines, in_array, ..place };
        for (index, child) in children.enumerate() {
            out.extend(if index == 0 { start } else { joint });
            self.write_child(out, child, index, neighbours, inner)?;
        }
        out.extend(end);
        Ok(())
    }

    #[inline(never)]
    fn uuid(&self, tag: NbtRef<'_>, model: Model<'_>) -> Option<String> {
        let parts = tag.as_int_array().filter(|parts| parts.len() == 4)?;
        (model.is_alike && model.outline.value(self.text).starts_with("uuid")).then(|| {
            let hex: String = parts.iter().map(|part| format!("{part:08x}")).collect();
            format!("uuid(\"{}-{}-{}-{}-{}\")", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
        })
    }

    /// A number or a string: what the printer gives, respelled as the model is.
    #[inline(never)]
    fn leaf(&self, tag: NbtRef<'_>, model: Option<Model<'_>>, place: Surroundings<'_>) -> Result<String> {
        let mut new = snbt::write(tag)?;
        let is_alike = model.is_some_and(|model| model.is_alike);
        let old = model.map(|model| model.outline).or(self.firsts[usize::from(tag.kind().id())]);
        let old = old.map_or("", |old| old.value(self.text));
        let is_word = old.starts_with(char::is_alphabetic);
        let is_json = self.quotes_keys && (is_word || old.is_empty());
        let lacks_suffix = old.ends_with(|c: char| c.is_ascii_digit() || c == '.');
        match tag.value() {
            Value::String(_) if old.starts_with('\'') && (new.contains("\\\"") || !old.contains('"')) => {
                new = in_single_quotes(&new);
            }
            Value::String(_) if is_alike && is_word && !self.quotes_keys => {
                let word = &new[1..new.len() - 1];
                let read = Parser::over(word).only_value::<NbtTag>();
                if word.starts_with(char::is_alphabetic) && read.is_ok_and(|read| read.as_str() == Some(word)) {
                    new = word.to_owned();
                }
            }
            Value::String(_) | Value::Int(_) => {}
            Value::Byte(bit @ (0 | 1)) if is_alike && is_word || is_json && !place.in_array => {
                new = (bit == 1).to_string();
            }
            Value::Double(value) if value.is_finite() && (lacks_suffix || old.is_empty() && is_json) => {
                new.pop();
            }
            value if place.in_array && lacks_suffix => {
                if self.lenient || value.integer().is_some_and(|value| i32::try_from(value).is_ok()) {
                    new.pop();
                }
            }
            _ => {
                let at = new.len() - 1;
                if let Some(suffix) =
                    old.get(old.len().saturating_sub(1)..).filter(|old| old.eq_ignore_ascii_case(&new[at..]))
                {
                    new.replace_range(at.., suffix);
                }
            }
        }
        Ok(new)
    }
}
