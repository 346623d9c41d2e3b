//! Two ways in which Python would run other code than a checkout holds.

use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use regex::Regex;

/// Removes what Python has compiled from `source`. It would take that for current if the source
/// changed within a second and kept its length.
pub(super) fn forget_bytecode(source: &Path) {
    let Some(name) = source.file_name().and_then(|name| name.to_str()?.strip_suffix(".py")) else {
        return;
    };
    let (cache, start) = (source.with_file_name("__pycache__"), format!("{name}."));
    for file in within(&cache).filter(|file| named(file).starts_with(&start)) {
        let _ = fs::remove_file(file);
    }
    // If it stayed, a package that is gone could still be imported.
    let _ = fs::remove_dir(cache);
}

/// The folders of the tree `top`, from there, from which an editable install makes Python import.
/// It looks at the environments that `program` could well be using.
pub(super) fn editable_installs(top: &Path, program: &Path) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = ["python", "python3"].iter().filter_map(|name| {
        env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.exists())
    });
    let programs = on_path.chain([program.to_owned()]);
    let prefixes = programs.filter_map(|program| Some(program.parent()?.parent()?.to_owned()));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().filter_map(env::var_os).map(PathBuf::from);
    let usual = env::home_dir()
        .map(|home| home.join(".local"))
        .into_iter()
        .chain([top.join(".venv"), top.join("venv")]);
    let libraries =
        prefixes.chain(active).chain(usual).unique().flat_map(|prefix| within(&prefix.join("lib")));
    let pythons = libraries.filter(|folder| named(folder).starts_with("python"));
    let files =
        pythons.flat_map(|folder| ["site-packages", "dist-packages"].map(|name| folder.join(name)));
    let folders = files.flat_map(|folder| within(&folder)).flat_map(|file| imports_from(&file));
    let inside =
        |folder: PathBuf| Some(folder.canonicalize().ok()?.strip_prefix(top).ok()?.to_owned());
    folders.filter(|folder| folder.is_absolute()).filter_map(inside).sorted().dedup().collect()
}

/// The folders that a file of `site-packages` adds to Python's path.
fn imports_from(file: &Path) -> Vec<PathBuf> {
    let (name, text) = (named(file), || fs::read_to_string(file).unwrap_or_default());
    if name.ends_with(".pth") {
        return text().lines().map(|line| line.trim_end().into()).collect();
    }
    // For a flat layout, setuptools maps each package to its folder.
    if name.starts_with("__editable__") && name.ends_with("_finder.py") {
        let (text, entry) = (text(), Regex::new(r"'\w+': '(/[^']*)/[^'/]+'").expect("it is valid"));
        let mapping = text.lines().find(|line| line.starts_with("MAPPING")).unwrap_or_default();
        return entry.captures_iter(mapping).map(|found| found[1].into()).collect();
    }
    Vec::new()
}

fn within(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn named(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
