//! Keeps the common flags that a command has no use for out of its help. It still takes them.

use clap::Command;

fn uses(command: &str, flag: &str) -> bool {
    match (command, flag) {
        ("completions", _) => false,
        ("convert" | "edit", "area" | "dimension" | "ext" | "threads") => false,
        ("convert", "json" | "color") | ("restore", "strict") => false,
        ("replace" | "prune" | "restore", "key") => false,
        _ => true,
    }
}

pub fn trimmed(root: Command) -> Command {
    let common: Vec<_> = root.get_arguments().filter(|flag| flag.is_global_set()).cloned().collect();
    let names: Vec<_> = root.get_subcommands().map(|command| command.get_name().to_owned()).collect();
    names.iter().fold(root, |root, name| {
        // A command's own copy of a global flag takes the place of the one that it would inherit.
        let unused = common.iter().filter(|flag| !uses(name, flag.get_long().unwrap_or_default()));
        root.mut_subcommand(name, |command| command.args(unused.map(|flag| flag.clone().hide(true))))
    })
}
