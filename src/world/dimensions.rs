//! Which dimensions a walk reaches.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::Listed;
use super::source::Source;
use super::{Note, Walk};
use crate::error::{Error, Reason, Result};
use crate::game::files::is_player_file;
use crate::game::folders::{LEVEL_FILE, is_region_folder, name_of};
use crate::game::holders::place_of_player;
use crate::game::level::single_player;
use crate::save::{absolute, folder_of};
use crate::store::{Selection, Stat, read_if_present};

impl Walk {
    /// A misspelt dimension would otherwise look like an empty one.
    pub(super) fn note_unknown_dimension(&mut self) {
        self.listed.retain(|listed| !matches!(listed, Listed::Note(Note::NoSuchDimension(..))));
        let regions = self.sources().filter(|source| source.folder.is_some() && self.is_region(source));
        let known: BTreeSet<_> = regions.map(|source| &source.whereabouts().dimension).collect();
        let selection = &self.settings.selection;
        if let Some(name) = &selection.dimension
            && !known.is_empty()
            && !known.iter().any(|dimension| selection.takes_dimension(dimension))
        {
            let note = Note::NoSuchDimension(name.clone(), known.into_iter().cloned().collect());
            self.listed.push(Listed::Note(note));
        }
    }

    /// Refuses a change to a chunk or an area that would reach it in more than one dimension.
    pub(super) fn check_one_dimension(&self) -> Result<()> {
        match &self.settings.selection {
            Selection { chunk: Some(chunk), .. } => self.only_dimension(&format!("chunk {chunk}")).map(drop),
            Selection { area: Some(area), .. } => self.only_dimension(&format!("the area {area}")).map(drop),
            _ => Ok(()),
        }
    }

    /// The one dimension that has selected chunks, if any has. `place` names them in the refusal.
    pub(super) fn only_dimension(&self, place: &str) -> Result<Option<String>> {
        let has_chunks = |source: &&Source| {
            source.is_database || (self.is_region(source) && matches!(source.input.stat(), Ok(Stat::File(_))))
        };
        let mut by_home = BTreeMap::new();
        for source in self.sources().filter(|source| self.is_selected(source)).filter(has_chunks) {
            let (Ok(store), folder) = (self.open(source), folder_of(&source.path)) else { continue };
            let (home, mut dimensions) = (absolute(folder), BTreeSet::new());
            let home = if is_region_folder(name_of(&home)) { home.with_file_name("") } else { home };
            store.survey(&self.settings.selection, |key| {
                let dimension = key.in_database().map_or(Some(&*source.whereabouts().dimension), |key| key.dimension());
                dimensions.extend(dimension.filter(|&dimension| !dimensions.contains(dimension)).map(str::to_owned));
            });
            by_home.extend(
                dimensions.into_iter().map(|dimension| ((home.clone(), dimension.clone()), (dimension, folder))),
            );
        }
        let mut reached: Vec<_> = by_home.into_values().collect();
        for source in self.sources() {
            let dimension = self.dimension_of_selected_player(source);
            let new = dimension.filter(|dimension| reached.iter().all(|(known, _)| known != dimension));
            reached.extend(new.map(|dimension| (dimension, &*source.path)));
        }
        if reached.len() > 1 {
            let names: Vec<_> = reached.iter().map(|(name, path)| format!("{name} ({})", path.display())).collect();
            let why = format!("{place} is in several dimensions: {}; name the folders of one", names.join(", "));
            return Err(Error::invalid(why).because(Reason::NeedsDimension));
        }
        Ok(reached.pop().map(|(dimension, _)| dimension))
    }

    fn dimension_of_selected_player(&self, source: &Source) -> Option<String> {
        let (selection, is_level) = (&self.settings.selection, source.path.ends_with(LEVEL_FILE));
        let area = selection.area.filter(|_| (is_level || is_player_file(&source.path)) && self.is_selected(source))?;
        let mut place = None;
        // The job reports a file that does not read.
        let _ = read_if_present(&source.path, &mut |root| {
            place = if is_level { single_player(root) } else { Some(root) }.and_then(place_of_player);
            Ok(())
        });
        let (block, dimension) = place?;
        (area.contains(block) && selection.takes_dimension(&dimension)).then_some(dimension)
    }
}
