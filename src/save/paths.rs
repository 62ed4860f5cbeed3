//! Where a path really leads.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// The absolute path, with `..` resolved but the symlinks after it kept.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    // The folder above a bare name is the empty path, which `std::path::absolute` refuses.
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let last_dots = path.ancestors().find(|ancestor| ancestor.components().next_back() == Some(Component::ParentDir));
    let resolved = last_dots.and_then(|dots| {
        // The folder before the dots may not exist yet.
        let above = canonical(dots).ok().or_else(|| Some(absolute(dots.parent()?).parent()?.to_owned()))?;
        Some(above.join(path.strip_prefix(dots).ok()?))
    });
    resolved.unwrap_or(path)
}

/// As `fs::canonicalize`, without the `\\?\` of Windows, which no other path starts with. The
/// standard library adds that again where a path is too long to do without.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    let plain = match real.to_str().filter(|_| cfg!(windows)).and_then(|text| text.strip_prefix(r"\\?\")) {
        Some(drive) if drive.get(1..2) == Some(":") => Some(drive.into()),
        other => other.and_then(|text| text.strip_prefix(r"UNC\")).map(|share| format!(r"\\{share}").into()),
    };
    Ok(plain.unwrap_or(real))
}

/// The real place of a path that may not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = absolute(path);
    let real = path.ancestors().find_map(|above| Some(canonical(above).ok()?.join(path.strip_prefix(above).ok()?)));
    real.unwrap_or(path)
}

/// Whether saving to one path replaces what the other names.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || resolve(a) == resolve(b)
}

/// The folder that holds a file, as it was reached.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, this also follows a link to a file that is not there yet.
pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
