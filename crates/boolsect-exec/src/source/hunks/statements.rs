//! Splitting a hunk of source code only where each part may well build without the others.

use super::order::is_remark;
use super::{Hunk, Texts, words};

/// The first words of lines that go on with the statement above, at the same depth.
const SEQUELS: [&[u8]; 8] =
    [b"catch", b"done", b"elif", b"else", b"end", b"except", b"fi", b"finally"];

impl Texts<'_> {
    /// The parts of a hunk, from the top: single lines, but a block that comes or goes stays whole,
    /// and so do lines that give way to quite different ones.
    pub fn statements(&self, hunk: &Hunk) -> Vec<Hunk> {
        let (mut parts, mut open) = (Vec::<Hunk>::new(), 0);
        let lines = self.lines(hunk);
        for (i, line) in lines.iter().enumerate() {
            // Removed lines and then added ones: neither would make sense alone.
            let rewritten = || {
                let rest = lines[i..].iter().find(|line| !line.new.is_empty());
                lines[i - 1].new.is_empty() && rest.is_some_and(|line| line.old.is_empty())
            };
            match parts.last_mut() {
                Some(part) if open != 0 || self.goes_on(part, line) || rewritten() => {
                    (part.old.end, part.new.end) = (line.old.end, line.new.end);
                }
                _ => parts.push(line.clone()),
            }
            open += brackets(&self.new[line.new.clone()]) - brackets(&self.old[line.old.clone()]);
        }
        parts
    }

    /// Whether `line` belongs to the `part` just above it.
    fn goes_on(&self, part: &Hunk, line: &Hunk) -> bool {
        let [old, new] = [(&self.old, &part.old), (&self.new, &part.new)]
            .map(|(text, lines)| text[lines.clone()].iter().find(|line| !is_remark(line)));
        let next = [self.old[line.old.clone()].first(), self.new[line.new.clone()].first()];
        if old.or(new).is_none() || next.iter().flatten().all(|line| line.trim_ascii().is_empty()) {
            return true;
        }
        match next {
            [Some(before), Some(after)] if indent(before) == indent(after) => false,
            _ => [old.or(new), new.or(old)].into_iter().zip(next).any(|lines| match lines {
                (Some(first), Some(line)) => indent(line) > indent(first) || is_sequel(line),
                _ => false,
            }),
        }
    }

    /// The text `onto`, changed as the old text is to give the new. Where `onto` has changed the same
    /// lines in another way, the new text wins.
    pub fn carry(&self, onto: &[u8]) -> Vec<u8> {
        let old = self.old.concat();
        let other = Texts::new(&old, onto);
        let parts = |texts: &Texts| -> Vec<Hunk> {
            texts.hunks().iter().flat_map(|hunk| texts.statements(hunk)).collect()
        };
        let ours = parts(self);
        let clashes = |theirs: &Hunk| {
            ours.iter().any(|our| {
                let same = self.new[our.new.clone()] == other.new[theirs.new.clone()];
                our.old.start < theirs.old.end && theirs.old.start < our.old.end
                    || our.old == theirs.old && same
            })
        };
        let shift = self.new.len();
        let theirs = parts(&other).into_iter().filter(|part| !clashes(part));
        let theirs =
            theirs.map(|Hunk { old, new }| Hunk { old, new: new.start + shift..new.end + shift });
        let both = Texts { old: self.old.clone(), new: [&self.new[..], &other.new].concat() };
        both.mix(ours.iter().chain(&theirs.collect::<Vec<_>>()))
    }
}

/// How many more brackets these lines open than they close.
fn brackets(lines: &[&[u8]]) -> i32 {
    let code = lines.iter().filter(|line| !is_remark(line)).copied().flatten();
    code.map(|byte| i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte))).sum()
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_sequel(line: &[u8]) -> bool {
    line.trim_ascii() == b"{" || words(line).next().is_some_and(|(_, word)| SEQUELS.contains(&word))
}
