//! The packages of two locks, side by side.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::version::are_compatible;

/// The version of a package that is not in a lock.
pub const NONE: &str = "none";

/// For some packages, by their keys, a version.
pub type Versions = BTreeMap<String, String>;

/// For each package, by its key, those that it depends on.
pub type Graph = HashMap<String, Vec<String>>;

/// Both locks, without credentials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locks {
    pub packages: Vec<Package>,
    /// OLD and NEW. Python's are both rewritten as requirements for this platform.
    pub texts: [String; 2],
}

/// One of the two locks, and its place in a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Old = 0,
    New = 1,
}

/// A package as one lock has it.
#[derive(Clone, Debug)]
pub struct Locked {
    pub name: String,
    /// For one that comes from a repository or an address, this also tells where from.
    pub version: String,
    /// Whether it comes from an index, which has its other releases.
    pub published: bool,
    /// Whether the project itself asks for it, and whether another package does.
    pub direct: bool,
    pub indirect: bool,
}

/// A package of OLD, and what has become of it in NEW.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    /// Its name, or `NAME@VERSION` where a lock holds several of that name.
    pub key: String,
    pub name: String,
    pub old: String,
    pub new: String,
    pub published: bool,
    pub direct: bool,
}

impl Package {
    pub fn at(&self, end: End) -> &str {
        if end == End::Old { &self.old } else { &self.new }
    }

    pub fn is_in_both(&self) -> bool {
        self.old != NONE && self.new != NONE
    }

    /// Whether there may be releases between its two versions.
    pub fn has_releases(&self) -> bool {
        self.published && self.is_in_both()
    }

    /// Whether the two seem to be released together, under one number.
    pub fn is_twin_of(&self, other: &Package) -> bool {
        self.has_releases() && (&self.old, &self.new) == (&other.old, &other.new)
    }
}

impl Locks {
    pub fn text(&self, end: End) -> &str {
        &self.texts[end as usize]
    }

    pub fn get(&self, key: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.key == key)
    }

    /// The package that a lock means by a name and a version, if the project asks for it or if
    /// another package does. They differ where the project has moved on and the other has not.
    pub fn meant(&self, end: End, (name, version): (&str, &str), direct: bool) -> Option<&Package> {
        let fitting = self.packages.iter().filter(|p| p.name == name && p.at(end) == version);
        fitting.min_by_key(|package| package.direct != direct)
    }
}

/// Says which package of `old` has become which of `new`.
///
/// Cargo and npm may hold a package in several versions. Those pair up within a series, as its
/// dependents choose the series. What the project asks for itself also pairs up across series.
pub fn pair(old: Vec<Locked>, new: Vec<Locked>) -> Vec<Package> {
    let mut named = BTreeMap::<String, [Vec<Locked>; 2]>::new();
    for (end, lock) in [old, new].into_iter().enumerate() {
        for locked in lock {
            let others = &mut named.entry(locked.name.clone()).or_default()[end];
            match others.iter_mut().find(|other| other.version == locked.version) {
                Some(twice) => {
                    twice.direct |= locked.direct;
                    twice.indirect |= locked.indirect;
                }
                None => others.push(locked),
            }
        }
    }
    named.into_iter().flat_map(|(name, ends)| pair_namesakes(&name, ends)).collect()
}

fn pair_namesakes(name: &str, mut ends: [Vec<Locked>; 2]) -> Vec<Package> {
    let package = |old: Option<&Locked>, new: Option<&Locked>| {
        let version = |locked: Option<&Locked>| locked.map_or(NONE, |l| &l.version).to_owned();
        Package {
            key: format!("{name}@{}", version(new.or(old))),
            name: name.to_owned(),
            old: version(old),
            new: version(new),
            published: old.iter().chain(&new).all(|locked| locked.published),
            direct: old.iter().chain(&new).any(|locked| locked.direct),
        }
    };
    let mut packages = Vec::new();
    let alone = |own: &[Locked], other: &[Locked]| {
        let stays =
            |a: &Locked| other.iter().any(|b| b.direct && are_compatible(&a.version, &b.version));
        own.iter().positions(|locked| locked.direct && !stays(locked)).exactly_one().ok()
    };
    if let (Some(old), Some(new)) = (alone(&ends[0], &ends[1]), alone(&ends[1], &ends[0])) {
        packages.push(package(Some(&ends[0][old]), Some(&ends[1][new])));
        for (end, place) in ends.iter_mut().zip([old, new]) {
            match end[place].indirect {
                true => end[place].direct = false,
                false => drop(end.remove(place)),
            }
        }
    }
    let [mut olds, mut news] = ends;
    for alike in [|a: &str, b: &str| a == b, are_compatible] {
        olds.retain(|old| {
            let place = news.iter().position(|new| alike(&old.version, &new.version));
            packages.extend(place.map(|place| package(Some(old), Some(&news.remove(place)))));
            place.is_none()
        });
    }
    packages.extend(olds.iter().map(|old| package(Some(old), None)));
    packages.extend(news.iter().map(|new| package(None, Some(new))));
    let only = packages.len() == 1;
    if let Some(first) = packages.iter_mut().find(|package| only || package.direct) {
        first.key = name.to_owned();
    }
    packages
}

/// `wanted`, each after those that it depends on, so that the first few of them can be upgraded
/// without the rest. Twins are neighbours where they can be, and packages that go come last.
pub fn in_order<'a>(wanted: &[&'a Package], locks: &'a Locks, graph: &Graph) -> Vec<&'a Package> {
    let by_key: HashMap<_, _> = locks.packages.iter().map(|p| (p.key.as_str(), p)).collect();
    let needed: HashSet<_> = graph.values().flatten().collect();
    let roots = locks.packages.iter().sorted_by_key(|p| (needed.contains(&p.key), &p.key));
    let mut stack = roots.rev().map(|package| (package, false)).collect_vec();
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    while let Some((package, is_ready)) = stack.pop() {
        if is_ready {
            order.push(package);
        } else if seen.insert(&package.key) {
            stack.push((package, true));
            let needs = graph.get(&package.key).into_iter().flatten();
            let needs = needs.filter_map(|key| by_key.get(key.as_str()).copied());
            let twins_first = needs.sorted_by_key(|need| !need.is_twin_of(package));
            stack.extend(twins_first.map(|need| (need, false)));
        }
    }
    let wanted: HashSet<_> = wanted.iter().map(|package| &package.key).collect();
    order.retain(|package| wanted.contains(&package.key));
    order.sort_by_key(|package| package.new == NONE);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is `NAME VERSION`, and then `d` if it is direct and `i` if it is indirect.
    fn paired(old: &[&str], new: &[&str]) -> Vec<String> {
        let locked = |line: &&str| {
            let (name, version, how) = line.split(' ').collect_tuple().unwrap();
            let (direct, indirect) = (how.contains('d'), how.contains('i'));
            Locked { name: name.into(), version: version.into(), published: true, direct, indirect }
        };
        let packages = pair(old.iter().map(locked).collect(), new.iter().map(locked).collect());
        packages.iter().map(|p| format!("{} {} {}", p.key, p.old, p.new)).collect()
    }

    #[test]
    fn namesakes_pair_up_within_a_series() {
        assert_eq!(
            paired(
                &["a 1.0.0 i", "a 2.0.0 i", "a 0.1.0 i"],
                &["a 2.1.0 i", "a 1.0.0 i", "a 0.2.0 i"]
            ),
            [
                "a@1.0.0 1.0.0 1.0.0",
                "a@2.1.0 2.0.0 2.1.0",
                "a@0.1.0 0.1.0 none",
                "a@0.2.0 none 0.2.0"
            ]
        );
    }

    #[test]
    fn the_project_may_move_on_while_another_package_stays_behind() {
        assert_eq!(
            paired(&["a 1.0.0 di"], &["a 1.2.0 i", "a 2.0.0 d"]),
            ["a 1.0.0 2.0.0", "a@1.2.0 1.0.0 1.2.0"]
        );
    }
}
