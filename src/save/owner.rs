//! Who owns what a save creates.

use std::fs::{self, File, Metadata};
use std::path::Path;

use super::{absolute, folder_of, os};
use crate::error::{Error, InFile, Result};
use crate::game::folders::{LEVEL_FILE, has_chunk_folder, is_top_folder, name_of, world_of};

/// A server cannot save to what an administrator has created in its world, so that goes to the
/// owner of `level.dat`. That file alone makes no world: it may be a stray copy in a parent folder.
pub(super) fn give_to_world(new: &Path, file: &File) {
    let new = absolute(new);
    let Some(world) = world_of(&new).filter(|world| has_chunk_folder(world)) else { return };
    let Ok(level) = fs::metadata(world.join(LEVEL_FILE)) else { return };
    let top = new.ancestors().find(|above| above.parent() == Some(world));
    if top.is_some_and(|top| is_top_folder(name_of(top)))
        || fs::metadata(folder_of(&new)).is_ok_and(|folder| os::has_same_owner(&folder, &level))
    {
        // Only an administrator can give a file away.
        let _ = os::copy_owner(file, &level);
    }
}

pub(super) fn copy_access(file: &File, model: &Metadata) -> Result<()> {
    os::copy_owner(file, model)
        .map_err(|error| Error::from(error).reworded(|why| format!("cannot keep the file's owner: {why}")))?;
    Ok(file.set_permissions(model.permissions())?)
}

/// Creates and syncs the folders that a new file lacks.
pub(crate) fn create_folders_for(file: &Path) -> Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = file.ancestors().skip(1).take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir_all(folder).and_then(|()| os::sync_folder(folder_of(folder))).in_file(folder)?;
        File::open(folder).iter().for_each(|opened| give_to_world(folder, opened));
    }
    Ok(())
}
