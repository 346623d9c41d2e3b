//! Writing a mixture: one of the two texts, with some entries as the other has them.

use std::ops::Range;

use itertools::Itertools;

use super::pair::{Keyed, Pair};
use super::{Format, Joint, Node};

impl Keyed<'_> {
    /// The text of the side `base`, with each change as on the side that `from` gives for it.
    pub fn mix(&self, base: usize, from: &dyn Fn(usize) -> usize) -> String {
        let mixer = Mixer { keyed: self, base, from };
        let (side, text) = mixer.entry(&self.root, self.roots.each_ref().map(Some), base).unzip();
        let text = text.unwrap_or_default();
        if side == Some(base) { text } else { mixer.with_breaks_of(base, &text) }
    }
}

struct Mixer<'a> {
    keyed: &'a Keyed<'a>,
    base: usize,
    from: &'a dyn Fn(usize) -> usize,
}

/// What stands around an entry in its own text.
#[derive(Clone, Copy, Default)]
struct Margins<'a> {
    /// Comments and blank lines, which stay when the entry goes.
    above: &'a str,
    /// Its line break and indentation, or the space after a comma.
    lead: &'a str,
    /// The rest of its last line, after any comma.
    trail: &'a str,
}

impl Mixer<'_> {
    /// An entry, unless it is left out, and the side whose layout it has: `side` if that can be.
    fn entry(
        &self,
        pair: &Pair,
        nodes: [Option<&Node>; 2],
        side: usize,
    ) -> Option<(usize, String)> {
        let (texts, other) = (self.keyed.texts, 1 - side);
        let whole = |side: usize| Some((side, texts[side][nodes[side]?.span.clone()].to_owned()));
        let all_from = |side| pair.changes.clone().all(|change| (self.from)(change) == side);
        let is_filled = |side: usize| nodes[side].is_some_and(|node| !node.entries.is_empty());
        if all_from(side) {
            return whole(side);
        }
        if !pair.entries.is_empty() {
            // Brackets or a key with nothing under them are as the side has them that is so.
            let side = if is_filled(side) { side } else { other };
            let is_emptied = !is_filled(1 - side) && all_from(1 - side) && pair.places != [None; 2];
            return if is_emptied {
                whole(1 - side)
            } else {
                Some((side, self.list(pair, nodes, side)?))
            };
        }
        let values = nodes.map(|node| node?.value.clone());
        let (Some(own), Some(value), Some(node)) = (&values[side], &values[other], nodes[side])
        else {
            return whole(other);
        };
        let value = self.moved(&texts[other][value.clone()], nodes, other);
        let [before, after] = [node.span.start..own.start, own.end..node.span.end];
        Some((side, [&texts[side][before], &value, &texts[side][after]].concat()))
    }

    /// The table or list of `side`, entry by entry.
    fn list(&self, pair: &Pair, nodes: [Option<&Node>; 2], side: usize) -> Option<String> {
        let (node, text) = (nodes[side]?, self.keyed.texts[side]);
        let (head, margins, tail) = margins(node, text);
        let usual_lead = self.usual_lead(node, &margins, side);
        let child = |entry: &Pair, side: usize| Some(&nodes[side]?.entries[entry.places[side]?]);
        let entries = in_order(pair, side).sorted_by_key(|entry| {
            (0..2).any(|side| child(entry, side).is_some_and(|child| child.is_section))
        });
        let entries = entries.map(|entry| {
            let own = entry.places[side].map(|place| (place, margins[place]));
            let mut children = [0, 1].map(|side| child(entry, side));
            let written = self.entry(entry, children, side).map(|(from, written)| {
                children[side] = children[side].or(node.entries.first());
                if from == side { written } else { self.moved(&written, children, from) }
            });
            (own, written)
        });
        let entries = entries.collect_vec();

        let last = entries.iter().rposition(|(_, written)| written.is_some());
        let has_comma = |entry: &Node| text[entry.span.end..].trim_start().starts_with(',');
        let trailing_comma = node.entries.last().is_some_and(has_comma);
        let mut list = head.to_owned();
        for (i, (own, written)) in entries.into_iter().enumerate() {
            let Margins { above, lead, trail } = own.map(|(_, own)| own).unwrap_or_default();
            if written.is_some() || side == self.base {
                list += if list.is_empty() { without_break(above) } else { above };
            }
            let Some(written) = written else { continue };
            list += match own {
                _ if list.len() == head.len() => margins[0].lead,
                Some((1.., _)) => lead,
                _ => &usual_lead,
            };
            list += &written;
            if node.joint == Some(Joint::Comma) && (Some(i) < last || trailing_comma) {
                list.push(',');
            }
            list += trail;
        }
        let tail = if list.is_empty() { without_break(tail) } else { tail };
        Some(list + tail)
    }

    /// What comes before an entry that is neither the first nor in its own place.
    fn usual_lead(&self, node: &Node, margins: &[Margins], side: usize) -> String {
        let (text, last) = (self.keyed.texts[side], margins[margins.len() - 1].lead);
        let lead = match node.joint {
            Some(Joint::Document) => "\n---\n".to_owned(),
            _ if margins.len() > 1 && node.joint == Some(Joint::Comma) => last.to_owned(),
            _ if margins[0].lead.contains('\n') => margins[0].lead.to_owned(),
            Some(Joint::Line) => format!("\n{:1$}", "", column(text, &node.entries[0])),
            _ => " ".to_owned(),
        };
        self.with_breaks_of(side, &lead)
    }

    /// Text of the side `from`, with the line breaks and the indentation of the other.
    fn moved(&self, written: &str, nodes: [Option<&Node>; 2], from: usize) -> String {
        let written = self.with_breaks_of(1 - from, written);
        if self.keyed.format != Format::Yaml || !written.contains('\n') {
            return written;
        }
        let column =
            |side: usize| nodes[side].map_or(0, |node| column(self.keyed.texts[side], node));
        let (old, new) = (" ".repeat(column(from)), " ".repeat(column(1 - from)));
        let lines = written.split_inclusive('\n').enumerate().map(|(i, line)| {
            match line.strip_prefix(&old).filter(|_| i > 0 && !line.trim().is_empty()) {
                Some(rest) => format!("{new}{rest}"),
                None => line.to_owned(),
            }
        });
        lines.collect()
    }

    fn with_breaks_of(&self, side: usize, written: &str) -> String {
        let text = self.keyed.texts[side];
        match text.find('\n').filter(|_| written.contains('\n')) {
            Some(at) if text[..at].ends_with('\r') => {
                written.replace("\r\n", "\n").replace('\n', "\r\n")
            }
            Some(_) => written.replace("\r\n", "\n"),
            None => written.to_owned(),
        }
    }
}

/// The entries in the order of `side`. One that it lacks follows the one that it does in the other.
fn in_order(pair: &Pair, side: usize) -> impl Iterator<Item = &Pair> {
    let mut after = None;
    let entries = pair.entries.iter().sorted_by_key(|entry| entry.places[1 - side]).map(|entry| {
        if entry.places.iter().all(Option::is_some) {
            after = entry.places[side];
        }
        (entry.places[side].or(after), entry.places[side].is_none(), entry)
    });
    entries.sorted_by_key(|&(place, is_new, _)| (place, is_new)).map(|(.., entry)| entry)
}

/// The text of a node before its entries, around each of them, and after them.
fn margins<'a>(node: &Node, text: &'a str) -> (&'a str, Vec<Margins<'a>>, &'a str) {
    let ends = [node.span.start].into_iter().chain(node.entries.iter().map(|e| e.span.end));
    let starts = node.entries.iter().map(|entry| entry.span.start).chain([node.span.end]);
    let (mut head, mut margins, mut tail) = ("", Vec::<Margins>::new(), "");
    for (i, gap) in ends.zip(starts).map(|(start, end)| Range { start, end }).enumerate() {
        let mut gap = text.get(gap).unwrap_or_default();
        if let Some(before) = margins.last_mut() {
            gap = gap.trim_start().strip_prefix(',').unwrap_or(gap);
            (before.trail, gap) = gap.split_at(gap.find(['\r', '\n']).unwrap_or(0));
        }
        let marker = gap.rfind("\n---").filter(|_| node.joint == Some(Joint::Document));
        let blank = gap.trim_end().len();
        let lead = marker.or(gap[blank..].rfind('\n').map(|at| blank + at)).unwrap_or(blank);
        let (above, lead) = gap.split_at(lead - usize::from(gap[..lead].ends_with('\r')));
        match i {
            _ if i == node.entries.len() => tail = gap,
            0 => {
                head = above;
                margins.push(Margins { lead, ..Margins::default() });
            }
            _ => margins.push(Margins { above, lead, trail: "" }),
        }
    }
    (head, margins, tail)
}

fn without_break(text: &str) -> &str {
    text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text)
}

fn column(text: &str, node: &Node) -> usize {
    let line = text[..node.span.start].rsplit('\n').next().unwrap_or_default();
    line.trim_start_matches('\u{feff}').len()
}
