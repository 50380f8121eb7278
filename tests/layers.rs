//! Each folder of `src/` imports only from the rows above its own, and each dependency is used.

use std::path::Path;

const ROWS: [&[&str]; 14] = [
    &["base"],
    &["solve"],
    &["net"],
    &["logic"],
    &["structure", "proof"],
    &["formats"],
    &["graph", "counters"],
    &["certificate"],
    &["engines"],
    &["timed", "rewrite", "workflow", "provers"],
    &["portfolio"],
    &["query", "render", "diagnosis", "cluster"],
    &["report"],
    &["public"],
];

fn row_of(folder: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&folder))
}

/// The code of every file in `folder`, without its comments and the re-exports that keep released paths.
fn code_in(folder: &Path) -> String {
    let mut code = String::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            code += &code_in(&path);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            code.extend(
                text.split_inclusive('\n')
                    .filter(|line| !line.trim_start().starts_with("//"))
                    .filter(|line| !line.starts_with("pub use ")),
            );
        }
    }
    code
}

#[test]
fn imports_go_upwards() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for entry in std::fs::read_dir(&source).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name == "bin" || name.ends_with(".rs") {
            continue;
        }
        let own = row_of(&name).unwrap_or_else(|| panic!("src/{name} is in no row"));
        for after in code_in(&source.join(&name)).split("crate::").skip(1) {
            let end = if after.starts_with('{') { ";" } else { ":;, " };
            let paths = after.split(|c| end.contains(c)).next().unwrap();
            for used in paths.split(|c: char| !c.is_alphanumeric() && c != '_') {
                let is_above = row_of(used).is_none_or(|row| row < own);
                assert!(used == name || is_above, "src/{name} imports from {used}");
            }
        }
    }
}

/// The capitalised words, and the modules, in the paths that follow `prefix` in `code`.
fn items_after<'a>(prefix: &'a str, code: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).flat_map(|after| {
        let paths = after.split([';', '(']).next().unwrap();
        let words = paths.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty())
    })
}

/// The checker of certificates gets the net, the trees of formulas and the budget, and works out
/// all else for itself. No engine borrows from it in turn.
#[test]
fn the_checker_shares_no_code_with_a_search() {
    const IMPORTS: &str = "Count Error PlaceId Result TransitionId \
        base Lists Meter Stop stack \
        net ArcKind Aspect Fairness Net NetArc Trace \
        logic Formula Modality Node Paths Property Question Sum";
    // What engines make of arcs and of formulas.
    const SHORTCUTS: &str = "effect effects allows apply enables neighbours compile replay \
        holds holds_in satisfying evaluate enabling substitute as_reachability has_counterexample";
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let checker = code_in(&source.join("proof"));
    for item in items_after("crate::", &checker.replace("pub(crate)", "")) {
        let is_allowed = IMPORTS.split_whitespace().any(|allowed| allowed == item);
        assert!(is_allowed, "the checker imports `{item}`");
    }
    for name in SHORTCUTS.split_whitespace() {
        let is_called = [".", "::"]
            .iter()
            .any(|before| checker.contains(&format!("{before}{name}(")));
        assert!(!is_called, "the checker calls `{name}`");
    }
    let lines = checker
        .lines()
        .filter(|line| !line.trim().is_empty())
        .count();
    assert!(lines < 1900, "the checker has grown to {lines} lines");
    for folder in ["solve", "structure", "graph", "engines"] {
        let code = code_in(&source.join(folder));
        for item in items_after("crate::proof::", &code) {
            assert_eq!(item, "Level", "src/{folder} imports from the checker");
        }
    }
}

#[test]
fn every_dependency_is_used() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest = std::fs::read_to_string(root.join("Cargo.toml")).unwrap();
    for section in manifest.split("\n[") {
        let (heading, entries) = section.split_once(']').unwrap();
        let code = match heading {
            "dev-dependencies" => ["tests", "benches", "examples", "src"]
                .map(|folder| code_in(&root.join(folder)))
                .concat(),
            "build-dependencies" => std::fs::read_to_string(root.join("build.rs")).unwrap(),
            _ if heading.ends_with("dependencies") => {
                code_in(&root.join("src")) + &code_in(&root.join("ffi"))
            }
            _ => continue,
        };
        for (name, _) in entries.lines().filter_map(|line| line.split_once(" = ")) {
            let path = name.replace('-', "_") + "::";
            assert!(code.contains(&path), "nothing uses `{name}` of [{heading}]");
        }
    }
}
