//! The modules depend one way, in the order that `lib.rs` and the architecture page give.

use std::path::Path;

use regex::Regex;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn captured(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The Rust source of a module and of all below it.
fn source(path: &Path) -> String {
    let entries = path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries.filter(|entry| entry.extension().is_some_and(|it| it == "rs"));
    let below: String = files.map(|file| source(&file.with_extension(""))).collect();
    read(path.with_extension("rs")) + &below
}

#[test]
fn each_module_uses_only_those_above_it() {
    let mut modules = captured(r"(?m)^(?:pub )?mod (\w+);", &read("src/lib.rs"));
    modules.retain(|module| module != "internals");
    let rows = captured(r"(?m)^\| (`[^|]*)\|", &read("docs/architecture.md")).concat();
    assert_eq!(captured(r"`(\w+)`", &rows), modules);

    for (place, module) in modules.iter().enumerate() {
        let source = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
        let used = captured(r"crate::(\w+|\{[^}]*)", &source).join(" ");
        let below =
            captured(r"(\w+)", &used).into_iter().find(|it| modules[place + 1..].contains(it));
        assert_eq!(below, None, "`{module}` uses a module below it");
    }
}
