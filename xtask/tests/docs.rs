//! The code is as the docs say.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::Value;

/// A row of the table of crates in docs/architecture.md.
struct Row {
    name: String,
    uses: BTreeSet<String>,
    must_not_know: String,
}

#[test]
fn each_crate_uses_just_the_crates_that_the_architecture_names() {
    let ours = |names: BTreeSet<String>| {
        names.iter().filter_map(|it| it.strip_prefix("wakeline-").map(str::to_owned)).collect()
    };
    let actual = BTreeMap::from_iter(dependencies().into_iter().map(|(name, it)| (name, ours(it))));
    assert_eq!(actual, BTreeMap::from_iter(rows().into_iter().map(|row| (row.name, row.uses))));
}

#[test]
fn a_crate_uses_only_those_above_it() {
    let mut above = BTreeSet::new();
    for Row { name, uses, .. } in rows() {
        assert!(uses.is_subset(&above), "`{name}` uses {uses:?}");
        above.insert(name);
    }
}

#[test]
fn no_crate_has_the_means_to_what_it_must_not_know() {
    let means = [
        ("I/O", r"\bstd::.*\b(fs|env|process|thread)\b|Tcp|::now\(\)", "tokio"),
        ("SQL", r#""(SELECT|INSERT|UPDATE|DELETE) "#, "rusqlite"),
        ("The terminal", r"\be?println!", "clap"),
    ];
    let dependencies = dependencies();
    for (what, code, library) in means {
        let code = Regex::new(code).unwrap();
        let bound =
            rows().into_iter().filter(|it| it.must_not_know.split(", ").any(|it| it == what));
        let bound = Vec::from_iter(bound.map(|row| row.name));
        assert!(!bound.is_empty(), "no crate is kept from {what}");
        for name in bound {
            assert!(!dependencies[&name].contains(library), "`{name}` has {library}");
            let sources = files(&root().join("crates").join(&name).join("src"), "rs");
            for file in sources.iter().filter(|it| !is_made_up(it)) {
                let text = fs::read_to_string(file).unwrap();
                let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let found = product.lines().find(|it| code.is_match(it));
                assert_eq!(found, None, "{what} in {}", file.display());
            }
        }
    }
}

#[test]
fn each_test_that_the_guarantees_name_exists() {
    let page = fs::read_to_string(root().join("docs/guarantees.md")).unwrap();
    let named = Regex::new(r"\[`(\w+)`\]\(([^)]+\.rs)\)").unwrap();
    assert!(named.is_match(&page));
    for (_, [test, file]) in named.captures_iter(&page).map(|it| it.extract()) {
        let code = fs::read_to_string(root().join("docs").join(file)).unwrap();
        assert!(code.contains(&format!("fn {test}(")), "{file} has no {test}");
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    for page in [files(&root().join("docs"), "md"), vec![root().join("README.md")]].concat() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let leads =
                found.get(2).map_or(target.exists(), |it| has_heading(&target, it.as_str()));
            assert!(leads, "{}: {}", page.display(), &found[0]);
        }
    }
}

/// Tests, and the stories of the demo's agents.
fn is_made_up(file: &Path) -> bool {
    let path = file.strip_prefix(root()).unwrap().to_string_lossy();
    path.contains("/tests") || path.contains("/stories/")
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap_or_default().to_lowercase();
    let headings = text.lines().filter_map(|it| it.trim_start_matches('#').strip_prefix(' '));
    let is_dropped = |it: char| !it.is_alphanumeric() && !" -_".contains(it);
    headings.map(|it| it.replace(is_dropped, "").replace(' ', "-")).any(|it| it == anchor)
}

fn rows() -> Vec<Row> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|it| !it.starts_with("| Crate |")).skip(2);
    let names = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        let (name, uses) = (names(cells[1]).remove(0), names(cells[3]).into_iter().collect());
        Row { name, uses, must_not_know: cells[4].to_owned() }
    };
    table.take_while(|it| it.starts_with('|')).map(row).collect()
}

/// Of each crate of the product, by its folder's name, and without what only its tests use.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let metadata = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(metadata).current_dir(root()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let of_product = |package: &Value| {
        let folder = Path::new(package["manifest_path"].as_str()?).parent()?;
        let name = folder.strip_prefix(root().join("crates")).ok()?.to_str()?.to_owned();
        let used = package["dependencies"].as_array()?.iter().filter(|it| it["kind"].is_null());
        Some((name, used.filter_map(|it| it["name"].as_str().map(str::to_owned)).collect()))
    };
    metadata["packages"].as_array().unwrap().iter().filter_map(of_product).collect()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|it| if it.is_dir() { files(&it, extension) } else { vec![it] });
    found.filter(|it| it.extension().is_some_and(|it| it == extension)).collect()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}
