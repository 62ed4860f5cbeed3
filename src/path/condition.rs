//! Comparisons that narrow a path's results.

use std::cmp::Ordering;
use std::str::FromStr;

use super::parse::PathParser;
use super::watch::Aside;
use super::{Found, NbtPath, States, Watch};
use crate::diff::{Equality, equal};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, Value};
use crate::snbt::{Literal, Shape};
use crate::tag::NbtTag;
use crate::text::glob_matches;

/// `PATH OPERATOR VALUE`, such as `count>64` or `.="minecraft:desert"`. See [`NbtPath::narrowed`].
///
/// It holds when some value at the path, from the result, compares so with one of
/// `= != < <= > >=`. Numbers compare across types, and strings by their characters. Other tags are
/// only equal or not. The value is SNBT, or else plain text, as in `id=minecraft:stone`.
///
/// `~` holds for a string that fits a pattern in which `*` is any text, as in `id~*_sword`, and `!~` for
/// any other value.
///
/// ```
/// let overfull: nbtkit::Condition = "count>64".parse()?;
/// assert!(overfull.holds(&nbtkit::nbt!({ "count": 70i8 })));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Condition {
    pub(super) path: NbtPath,
    accepts: fn(Option<Ordering>) -> bool,
    value: NbtTag,
    /// What to compare a Float with. An unsuffixed `0.1` must equal `0.1f`.
    value_for_float: NbtTag,
    /// Whether the value is a pattern, to which the strings that fit it are equal.
    is_pattern: bool,
}

type Operator = (&'static str, fn(Option<Ordering>) -> bool);

/// Longer ones first.
const OPERATORS: [Operator; 9] = [
    ("!~", |order| order != Some(Ordering::Equal)),
    ("~", |order| order == Some(Ordering::Equal)),
    ("==", |order| order == Some(Ordering::Equal)),
    ("!=", |order| order != Some(Ordering::Equal)),
    ("<=", |order| order.is_some_and(Ordering::is_le)),
    (">=", |order| order.is_some_and(Ordering::is_ge)),
    ("=", |order| order == Some(Ordering::Equal)),
    ("<", |order| order == Some(Ordering::Less)),
    (">", |order| order == Some(Ordering::Greater)),
];

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = PathParser::new(text.trim(), &['=', '!', '<', '>', '~']);
        let path = parser.path()?;
        parser.text.skip_space();
        let rest = parser.text.rest();
        let Some((sign, accepts)) = OPERATORS.into_iter().find(|(sign, _)| rest.starts_with(sign)) else {
            return Err(parser.text.expected("one of = != < <= > >= ~ !~, as in count>64"));
        };
        let operand = rest[sign.len()..].trim();
        let is_pattern = sign.ends_with('~');
        let literal = match operand.parse::<Literal>() {
            _ if is_pattern && !operand.starts_with(['"', '\'']) => operand.into(),
            Err(_) if operand.starts_with(|c: char| c.is_alphabetic() || c == '#') => operand.into(),
            parsed => parsed?,
        };
        let as_kind = |kind| literal.to_number(kind);
        let value = literal.to_tag().or_else(|_| as_kind(TagKind::Long)).or_else(|_| as_kind(TagKind::Double))?;
        let is_fraction = matches!(literal.0, Shape::Unsuffixed(_)) && value.kind() == TagKind::Double;
        let value_for_float = as_kind(TagKind::Float).ok().filter(|_| is_fraction).unwrap_or_else(|| value.clone());
        Ok(Self { path, accepts, value, value_for_float, is_pattern })
    }
}

impl Condition {
    /// Whether the condition holds for `result`.
    #[must_use]
    pub fn holds<'a>(&self, result: impl AsNode<'a>) -> bool {
        self.holds_for(result.as_node(), &())
    }

    /// Whether all of `conditions` hold for `result`.
    #[inline]
    pub(crate) fn all_hold<'a, N: Node<'a>, W: Watch<N>>(conditions: &[Self], result: N, watch: &W) -> bool {
        let mut outcomes = conditions.iter().map(|condition| condition.holds_for(result, watch));
        // A watch must hear of every condition.
        if W::IS_ON { outcomes.filter(|holds| !holds).count() == 0 } else { outcomes.all(|holds| holds) }
    }

    fn holds_for<'a, N: Node<'a>>(&self, result: N, watch: &impl Watch<N>) -> bool {
        let mut exists = false;
        let mut stop_at_hit = |found: &Found<'_, 'a, N>| {
            exists = true;
            if (self.accepts)(self.compare(found.value())) { Err(()) } else { Ok(()) }
        };
        let holds = self.path.reach(&Found::root(result), States::START, &Aside(watch), &mut stop_at_hit).is_err();
        watch.tested(&self.path, exists);
        holds
    }

    fn compare<'a>(&self, tag: impl Node<'a>) -> Option<Ordering> {
        let wanted = if tag.kind() == TagKind::Float { &self.value_for_float } else { &self.value };
        let (left, right) = (tag.value(), wanted.value());
        if self.is_pattern {
            let (Value::String(text), Value::String(pattern)) = (left, right) else { return None };
            return glob_matches(&pattern.to_str_lossy(), &text.to_str_lossy()).then_some(Ordering::Equal);
        }
        match (left.integer(), left.number(), right.integer(), right.number()) {
            (Some(left), _, Some(right), _) => Some(left.cmp(&right)),
            (Some(left), _, _, Some(right)) => compare_exactly(left, right),
            (_, Some(left), Some(right), _) => compare_exactly(right, left).map(Ordering::reverse),
            (_, Some(left), _, Some(right)) if left.is_nan() && right.is_nan() => Some(Ordering::Equal),
            (_, Some(left), _, Some(right)) => left.partial_cmp(&right),
            _ if equal(tag, wanted.as_node(), Equality::AnyOrder) => Some(Ordering::Equal),
            _ => match (left, right) {
                (Value::String(left), Value::String(right)) => {
                    Some(left.to_str_lossy().cmp(&right.to_str_lossy())).filter(|order| order.is_ne())
                }
                _ => None,
            },
        }
    }
}

/// A long does not always survive the trip through `f64`.
fn compare_exactly(integer: i64, float: f64) -> Option<Ordering> {
    Some((integer as f64).partial_cmp(&float)?.then(i128::from(integer).cmp(&(float as i128))))
}
