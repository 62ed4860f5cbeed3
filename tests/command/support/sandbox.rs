//! A temporary folder in which the command runs.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::RawRegion;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.err.contains(text), "stderr lacks {text:?}: {self:#?}");
        self
    }

    pub fn column(&self, number: usize) -> Vec<&str> {
        self.out.lines().filter_map(|line| line.split('\t').nth(number)).collect()
    }

    pub fn records(&self) -> Vec<serde_json::Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With two copies of the sample world: `world` and `backup`.
    pub fn with_world() -> Self {
        let sandbox = Self::new();
        ["world", "backup"].iter().for_each(|name| sandbox.copy(project("examples/sample-world"), name));
        sandbox
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn region(&self, path: &str) -> RawRegion {
        RawRegion(self.read(path))
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
    }

    /// Copies a folder.
    pub fn copy(&self, from: impl AsRef<Path>, to: &str) {
        self.files(from).iter().for_each(|(name, bytes)| self.write(Path::new(to).join(name), bytes));
    }

    #[cfg(unix)]
    pub fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(self.path(target), self.path(link)).unwrap();
    }

    /// Every file below a folder, hidden ones too, by relative path.
    pub fn files(&self, folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                files.extend(
                    self.files(entry.path()).into_iter().map(|(below, bytes)| (format!("{name}/{below}"), bytes)),
                );
            } else {
                files.insert(name, self.read(entry.path()));
            }
        }
        files
    }

    /// The files of a backup folder, without its record.
    pub fn copies(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = self.files(folder);
        files.remove("nbtkit-undo.txt").expect("a record");
        files
    }

    /// The files that are not the same in two folders.
    pub fn differing(&self, a: &str, b: &str) -> Vec<String> {
        let (a, b) = (self.files(a), self.files(b));
        let names: std::collections::BTreeSet<_> = a.keys().chain(b.keys()).collect();
        names.into_iter().filter(|&name| a.get(name) != b.get(name)).cloned().collect()
    }

    /// `line` is split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nbtkit"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        // An editor that every system has: it heals the single player in the text that it is given.
        let (program, nowhere) = (env!("CARGO_BIN_EXE_nbtkit"), if cfg!(windows) { "NUL" } else { "/dev/null" });
        command.env("VISUAL", format!("\"{program}\" >{nowhere} set Data.Player.Health 20 --write"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs the command after a shell has run `setup`, such as a `ulimit`.
    #[cfg(unix)]
    pub fn run_after(&self, setup: &str, line: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_nbtkit")]);
        shell.current_dir(self.0.path()).output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_in(".", line)
    }

    pub fn run_in(&self, folder: &str, line: &str) -> Run {
        self.with_slashes(self.command(line).current_dir(self.path(folder)).output().unwrap().into())
    }

    /// On Windows, turns the backslash after each folder's name into a slash, and leaves those of escapes.
    fn with_slashes(&self, mut run: Run) -> Run {
        let mut folders = Vec::from_iter(cfg!(windows).then(|| self.0.path().to_owned()));
        while let Some(folder) = folders.pop() {
            for name in [folder.file_name().unwrap().to_str().unwrap(), "."] {
                for text in [&mut run.out, &mut run.err] {
                    let slash = format!("{name}/");
                    *text = text.replace(&format!(r"{name}\\"), &slash).replace(&format!(r"{name}\"), &slash);
                }
            }
            let children = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            folders.extend(children.filter(|path| path.is_dir()));
        }
        run
    }

    pub fn feed(&self, line: &str, input: &[u8]) -> Run {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        // A refusal may come before the input is read.
        let _ = child.stdin.take().unwrap().write_all(input);
        self.with_slashes(child.wait_with_output().unwrap().into())
    }

    /// The output of a run that succeeds without a word on stderr, less its last newline.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let run = self.run(line).exits(0);
        assert_eq!(run.err, "", "{line}");
        run.out.strip_suffix('\n').unwrap_or(&run.out).to_owned()
    }

    /// Asserts that a run ends in an error and leaves every file as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, why: &str) {
        let before = self.files(".");
        self.run(line).exits(2).says(why);
        assert!(self.files(".") == before, "`{line}` changed a file");
    }
}
