//! What differs between the shells of Unix and of Windows.

use std::path::Path;

/// A path as one word of a command line, relative if it lies in the current folder.
pub fn word(path: &Path) -> String {
    let below = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    let text = below.unwrap_or(path).to_string_lossy();
    let text = match &*text {
        "" => ".".into(),
        _ if text.starts_with('-') => Path::new(".").join(&*text).to_string_lossy().into_owned(),
        _ => text.into_owned(),
    };
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:+".contains(c) || (cfg!(windows) && c == '\\');
    if text.chars().all(is_plain) {
        text
    } else if cfg!(windows) {
        // Both cmd.exe and PowerShell take these quotes, but a backslash would escape the last.
        format!("\"{text}{}\"", if text.ends_with('\\') { "." } else { "" })
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
