//! One document as text that a person changes.

use std::path::Path;

use super::patch_all;
use crate::diff::{Equality, equal};
use crate::edit::{Patch, Plan};
use crate::error::{Error, ErrorKind, InFile, Reason, Result};
use crate::file::Reader;
use crate::game::palette::check_palette;
use crate::limits::Budget;
use crate::node::AsNode;
use crate::snbt::{self, Literal, Parser, Shape, revised};
use crate::tag::NbtTag;
use crate::world::{Event, Output, SaveOptions, Summary, Visit, Walk};

/// A file or a chunk as SNBT, to be changed in an editor and saved.
///
/// Whatever keeps its text keeps its value, with what SNBT cannot carry: the root's name, an empty
/// list's element type, a NaN's payload. A number without a suffix takes the type of the one that it
/// replaces. Several roots are the elements of one list.
///
/// ```no_run
/// use nbtkit::world::{SaveOptions, Walk};
///
/// let walk = Walk::new(["world/level.dat"]);
/// let draft = walk.draft()?;
/// let text = draft.text().replace("Health: 7.5f", "Health: 20");
/// draft.save(&text, &SaveOptions::in_place(), |event| event.item().map(drop))?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Debug)]
pub struct Draft<'w> {
    walk: &'w Walk,
    roots: Vec<NbtTag>,
    text: String,
}

impl Walk {
    /// The one document of a walk that [`is_single_file`](Self::is_single_file), as text to change.
    pub fn draft(&self) -> Result<Draft<'_>> {
        if self.inputs.iter().any(|input| input.is_stream()) {
            return Err(Error::invalid("a stream, such as standard input, cannot be changed in place"));
        }
        let mut reader = Reader::default();
        let document = self.read_single(&mut reader)?;
        let draft = || {
            let roots: Vec<_> = document.roots().map(|(_, root)| root.to_tag()).collect::<Result<_>>()?;
            let texts: Vec<_> = roots.iter().map(snbt::write_pretty).collect::<Result<_>>()?;
            let text =
                if let [only] = &texts[..] { format!("{only}\n") } else { format!("[\n{}\n]\n", texts.join(",\n")) };
            Ok::<_, Error>(Draft { walk: self, roots, text })
        };
        draft().in_file(self.input_paths().next().unwrap_or(Path::new("")))
    }
}

impl Draft<'_> {
    /// The document as pretty SNBT.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Saves what `text`, a changed [`text`](Self::text), stands for. If that is the same document,
    /// nothing is written. It fails if the document has changed since the draft was made.
    ///
    /// A fault in the text is the error; a refused save may also be an [`Event::Failed`].
    pub fn save(
        &self,
        text: &str,
        save: &SaveOptions,
        mut consume: impl FnMut(Event<()>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let pairs = self.roots.iter().zip(self.parse(&self.text)?).zip(self.parse(text)?);
        let new: Vec<_> = pairs.map(|((old, was), now)| revised(old.as_node(), &was, &now)).collect::<Result<_>>()?;
        let changed_meanwhile = || {
            let why = "the document changed while it was being edited, so it was left as it is";
            Error::new(ErrorKind::Io, why).because(Reason::ChangedMeanwhile)
        };
        let plan = |visit: &Visit<'_>, _: &mut Budget, _: &mut Output<'_, '_, ()>| {
            let (root, number) = (visit.root(), visit.location().root.unwrap_or(0));
            if (number == 0 && visit.document().roots().count() != new.len())
                || !equal(root.to_tag()?.as_node(), self.roots[number].as_node(), Equality::Exact)
            {
                return Err(changed_meanwhile());
            }
            let new = &new[number];
            if new.kind() != root.kind() {
                return Err(Error::wrong_type(root.kind(), new.kind()));
            }
            let is_same = equal(self.roots[number].as_node(), new.as_node(), Equality::Exact);
            let plan = Plan { matches: 1, patch: (!is_same).then(|| Patch::Replace(new.clone())) };
            plan.touched(root, &mut check_palette).map(|()| plan)
        };
        let mut has_failed = false;
        let summary = patch_all(self.walk, save, plan, None, &mut |event| {
            has_failed |= matches!(event, Event::Failed(_));
            consume(event)
        })?;
        if summary.matches < new.len() && !has_failed { Err(changed_meanwhile()) } else { Ok(summary) }
    }

    /// A literal for each root.
    fn parse(&self, text: &str) -> Result<Vec<Literal>> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        match Parser::new(text, true, self.walk.settings.options.limits()).only_value::<Literal>()? {
            only if self.roots.len() == 1 => Ok(vec![only]),
            Literal(Shape::List(roots)) if roots.len() == self.roots.len() => Ok(roots),
            _ => Err(Error::invalid(format_args!("the text must stay a list of {} roots", self.roots.len()))),
        }
    }
}
