//! What differs between the shells of Unix and of Windows.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use nbtkit::world::Input;
use nbtkit::{Error, ErrorKind, Result};

/// What an argument stands for. On Windows the shell leaves wildcards to the program.
pub fn inputs(argument: &Path) -> Vec<Input> {
    if argument == Path::new("-") {
        vec![Input::stream(argument, std::io::stdin())]
    } else if cfg!(windows) {
        Input::matching(argument)
    } else {
        vec![Input::path(argument)]
    }
}

/// Waits for the user's editor, which may be a command with arguments.
pub fn open_editor(file: &Path) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(env::var_os).find(|editor| !editor.is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let why = match with_argument(&editor, file).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let message =
        format!("the editor `{}` failed ({why}), so nothing was saved; VISUAL or EDITOR chooses it", editor.display());
    Err(Error::new(ErrorKind::Io, message))
}

#[cfg(not(windows))]
fn with_argument(line: &OsStr, file: &Path) -> Command {
    let (mut shell, mut script) = (Command::new("sh"), line.to_owned());
    script.push(r#" "$1""#);
    shell.arg("-c").arg(script).arg("sh").arg(file);
    shell
}

#[cfg(windows)]
fn with_argument(line: &OsStr, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    // Through a variable, so that a `%` in the path is not expanded.
    shell.env("NBTKIT_TEXT", file).raw_arg(format!(r#"/S /C "{} "%NBTKIT_TEXT%"""#, line.display()));
    shell
}

/// A path as one word of a command line, relative if it lies in the current folder.
pub fn word(path: &Path) -> String {
    let below = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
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
