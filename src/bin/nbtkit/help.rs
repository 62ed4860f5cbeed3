//! Keeps the common flags that a command has no use for out of its help. It still takes them.

use clap::Command;

fn ignores(command: &str, flag: &str) -> bool {
    matches!(
        (command, flag),
        ("completions", _)
            | ("convert" | "edit", "area" | "dimension" | "ext" | "threads")
            | ("convert", "json" | "color")
            | ("restore", "strict")
            | ("replace" | "prune" | "restore", "key")
    )
}

pub fn trimmed(root: Command) -> Command {
    let common: Vec<_> = root.get_arguments().filter(|flag| flag.is_global_set()).cloned().collect();
    let names: Vec<_> = root.get_subcommands().map(|command| command.get_name().to_owned()).collect();
    names.iter().fold(root, |root, name| {
        // A command's own copy of a global flag takes the place of the one that it would inherit.
        let unused = common.iter().filter(|flag| ignores(name, flag.get_long().unwrap_or_default()));
        root.mut_subcommand(name, |command| command.args(unused.map(|flag| flag.clone().hide(true))))
    })
}
