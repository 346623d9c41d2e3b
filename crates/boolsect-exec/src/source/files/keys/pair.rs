//! Which entries of two files are the same one, and in which of those they differ.

use std::collections::HashMap;
use std::ops::Range;

use boolsect::format::{FormatError, printable};
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Format, Joint, Node};
use crate::source::hunks::Texts;

/// The good text and the bad one, with their changes. An array of two is always in that order.
pub struct Keyed<'a> {
    pub(super) format: Format,
    pub(super) texts: [&'a str; 2],
    pub(super) roots: [Node; 2],
    pub(super) root: Pair,
    pub changes: Vec<Change<'a>>,
}

/// A key that is added, removed or given another value.
pub struct Change<'a> {
    /// Its path, such as `server.ports[1]`, which no other change has.
    pub key: String,
    pub values: [Option<&'a str>; 2],
    /// Whether it comes or goes with the change before it, as part of one table or list.
    pub tied: bool,
}

/// An entry in one file or in both.
pub(super) struct Pair {
    /// Its place among its parent's entries.
    pub places: [Option<usize>; 2],
    /// The changes at it or under it.
    pub changes: Range<usize>,
    /// Its entries, if it is mixed by those.
    pub entries: Vec<Pair>,
}

impl<'a> Keyed<'a> {
    /// An error comes with the side that has it.
    pub fn new(format: Format, texts: [&'a str; 2]) -> Result<Keyed<'a>, (usize, FormatError)> {
        let read = |side: usize| format.read(texts[side]).map_err(|error| (side, error));
        let roots = [read(0)?, read(1)?];
        let mut pairing = Pairing { texts, changes: Vec::new(), uses: HashMap::new() };
        let root = pairing.pair([None; 2], roots.each_ref().map(Some), "", None);
        Ok(Keyed { format, texts, roots, root, changes: pairing.changes })
    }

    /// Whether each text, given all the other's changes, has the other's keys and values. It does
    /// not if the changes lean on something that is no key, such as a new anchor.
    pub fn is_sound(&self) -> bool {
        (0..2).all(|base| {
            let (mixture, other) = (self.mix(base, &|_| 1 - base), self.texts[1 - base]);
            Keyed::new(self.format, [&mixture, other]).is_ok_and(|left| left.changes.is_empty())
        })
    }
}

struct Pairing<'a> {
    texts: [&'a str; 2],
    changes: Vec<Change<'a>>,
    /// How many changes have had each path.
    uses: HashMap<String, usize>,
}

impl Pairing<'_> {
    /// Under an entry that only one file has, `together` is the first of its changes.
    fn pair(
        &mut self,
        places: [Option<usize>; 2],
        nodes: [Option<&Node>; 2],
        path: &str,
        mut together: Option<usize>,
    ) -> Pair {
        let (first, mut entries) = (self.changes.len(), Vec::new());
        let values = [0, 1].map(|side| nodes[side].map(|node| node.text(self.texts[side])));
        if values.contains(&None) && !path.is_empty() {
            together = together.or(Some(first));
        }
        if has_entries_to_mix(nodes) {
            let lists = nodes.map(|node| node.map_or(&[][..], |node| &node.entries));
            let only_document = nodes
                .iter()
                .flatten()
                .all(|node| node.joint == Some(Joint::Document) && node.entries.len() <= 1);
            for (places, index) in self.align(lists) {
                let nodes = [0, 1].map(|side| places[side].map(|place| &lists[side][place]));
                let mut path = path.to_owned();
                if let Some(key) = nodes.iter().flatten().find_map(|node| node.key.as_ref()) {
                    path += if path.is_empty() { "" } else { "." };
                    path += &printable(key);
                }
                path.extend(index.filter(|_| !only_document).map(|index| format!("[{index}]")));
                entries.push(self.pair(places, nodes, &path, together));
            }
        } else if places != [None; 2] && !same(values) {
            let uses = self.uses.entry(path.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
            let key = if *uses > 1 { format!("{path} ({uses})") } else { path.to_owned() };
            self.changes.push(Change { key, values, tied: together.is_some_and(|at| at < first) });
        }
        let changes = first..self.changes.len();
        Pair { places, entries: if changes.is_empty() { Vec::new() } else { entries }, changes }
    }

    /// The places of each entry, and its index among those that have its key, or like it have none.
    fn align(&self, lists: [&[Node]; 2]) -> Vec<([Option<usize>; 2], Option<usize>)> {
        let mut namesakes = IndexMap::<_, [Vec<usize>; 2]>::new();
        for side in [1, 0] {
            for (place, node) in lists[side].iter().enumerate() {
                namesakes.entry((&node.key, node.is_section)).or_default()[side].push(place);
            }
        }
        let mut aligned = Vec::new();
        for ((key, _), places) in namesakes {
            let is_single = places.iter().all(|places| places.len() <= 1);
            let pairs = match is_single {
                true => vec![[0, 1].map(|side| places[side].first().map(|_| 0))],
                false => align_items([0, 1].map(|side| {
                    let items = places[side].iter().map(|&place| &lists[side][place]);
                    items.map(|item| gist(item, self.texts[side]) + "\n").collect()
                })),
            };
            aligned.extend(pairs.into_iter().map(|items| {
                let index = items[1].or(items[0]).filter(|_| key.is_none() || !is_single);
                ([0, 1].map(|side| items[side].map(|item| places[side][item])), index)
            }));
        }
        aligned
    }
}

/// Whether both are tables, or both lists, in the same style. One may be missing or empty.
fn has_entries_to_mix(nodes: [Option<&Node>; 2]) -> bool {
    let filled = nodes.iter().flatten().filter(|node| !node.entries.is_empty());
    let kinds = filled.map(|node| (node.joint, node.entries[0].key.is_some()));
    nodes.iter().flatten().all(|node| node.joint.is_some()) && kinds.dedup().count() == 1
}

/// Whether two values differ in no more than their line breaks and indentation, which are layout.
fn same(values: [Option<&str>; 2]) -> bool {
    let lines = |value| str::lines(value).map(str::trim_start);
    matches!(values, [Some(good), Some(bad)] if lines(good).eq(lines(bad)))
}

/// What an entry holds, on one line and whatever its layout.
fn gist(node: &Node, text: &str) -> String {
    let value = match node.entries.is_empty() {
        true => node.text(text).split_whitespace().join(" "),
        false => node.entries.iter().map(|entry| gist(entry, text)).sorted().join(" "),
    };
    format!("{:?} {value}", node.key.as_deref().unwrap_or_default())
}

/// Pairs the items of two lists, given as one line each, as a diff of those lines does.
fn align_items([good, bad]: [String; 2]) -> Vec<[Option<usize>; 2]> {
    let texts = Texts::new(good.as_bytes(), bad.as_bytes());
    let (mut pairs, mut next) = (Vec::new(), [0, 0]);
    let kept = |[old, new]: [usize; 2], end| (old..end).zip(new..).map(|(a, b)| [Some(a), Some(b)]);
    for line in texts.hunks().iter().flat_map(|hunk| texts.lines(hunk)) {
        pairs.extend(kept(next, line.old.start));
        next = [line.old.end, line.new.end];
        pairs.push([line.old, line.new].map(|mut items| items.next()));
    }
    pairs.extend(kept(next, texts.old.len()));
    pairs
}
