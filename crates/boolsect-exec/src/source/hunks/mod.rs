//! Two texts as hunks: to split, to mix, to put in a good order, and to write as a patch.
//!
//! Texts are bytes in any encoding, and a line keeps its own ending, so that no mixture differs from
//! its two ends in more than its hunks.

mod lines;
mod order;
mod statements;
mod unified;

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};

pub(crate) use order::{arrange, undone_with};

/// Lines of the old text, counted from 0, and those of the new one that take their place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The two versions of a text, in lines.
pub(crate) struct Texts<'a> {
    pub old: Vec<&'a [u8]>,
    pub new: Vec<&'a [u8]>,
}

/// Whether this is no text, by git's rule.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&byte| byte == 0)
}

impl<'a> Texts<'a> {
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Texts<'a> {
        let lines = |text: &'a [u8]| text.split_inclusive(|&byte| byte == b'\n').collect();
        Texts { old: lines(old), new: lines(new) }
    }

    /// Each unbroken stretch of changed lines, from the top.
    pub fn hunks(&self) -> Vec<Hunk> {
        let mut input = InternedInput::default();
        input.update_before(self.old.iter().copied());
        input.update_after(self.new.iter().copied());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        let wide = |lines: Range<u32>| lines.start as usize..lines.end as usize;
        diff.hunks().map(|hunk| Hunk { old: wide(hunk.before), new: wide(hunk.after) }).collect()
    }

    /// The old text with these hunks applied. They may come in any order, but must not overlap.
    pub fn mix<'h>(&self, hunks: impl IntoIterator<Item = &'h Hunk>) -> Vec<u8> {
        let mut hunks: Vec<_> = hunks.into_iter().collect();
        hunks.sort_by_key(|hunk| (hunk.old.start, hunk.old.end, hunk.new.start));
        let (mut lines, mut next) = (Vec::<&[u8]>::new(), 0);
        for hunk in hunks {
            lines.extend(&self.old[next..hunk.old.start]);
            lines.extend(&self.new[hunk.new.clone()]);
            next = hunk.old.end;
        }
        lines.extend(&self.old[next..]);

        let crlf = lines.iter().any(|line| line.ends_with(b"\r\n"));
        let mut text = Vec::new();
        for line in lines {
            // A last line without an ending may not be the last any more.
            if text.last().is_some_and(|&byte| byte != b'\n') {
                text.extend(if crlf { &b"\r\n"[..] } else { b"\n" });
            }
            text.extend(line);
        }
        text
    }
}

/// The runs of letters, digits and underscores in a line, each with its place.
fn words(line: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let within = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let pieces = line
        .split(move |byte| !within(byte))
        .scan(0, |start, word| Some((std::mem::replace(start, *start + word.len() + 1), word)));
    pieces.filter(|(_, word)| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn all_hunks_or_all_their_lines_give_the_new_text_and_none_the_old() {
        let texts =
            ["", "a", "a\n", "a\nb", "b\r\na\r\n", "x = 1\na\ny = 2\n", "y = 3\nz\na\nx = 2"];
        for (old, new) in texts.into_iter().cartesian_product(texts) {
            let both = Texts::new(old.as_bytes(), new.as_bytes());
            let hunks = both.hunks();
            let lines = hunks.iter().flat_map(|hunk| both.lines(hunk)).collect_vec();
            assert_eq!(both.mix([]), old.as_bytes());
            assert_eq!(both.mix(&hunks), new.as_bytes());
            assert_eq!(both.mix(lines.iter().rev()), new.as_bytes());
            assert!(lines.iter().all(|line| line.old.len() <= 1 && line.new.len() <= 1));
        }
    }

    #[test]
    fn a_line_is_paired_with_the_one_it_came_from() {
        let both = Texts::new(b"size = 1\nname = a b", b"# why\nsize = 2\nname = a c\nmore\n");
        let lines = both.lines(&both.hunks()[0]);
        assert_eq!(both.mix([&lines[1]]), b"size = 2\nname = a b");
        assert_eq!(both.mix([&lines[3]]), b"size = 1\nname = a b\nmore\n");
    }

    #[test]
    fn a_block_stays_whole_and_so_does_a_rewrite() {
        let sizes = |old: &str, new: &str| {
            let both = Texts::new(old.as_bytes(), new.as_bytes());
            let parts = both.statements(&both.hunks()[0]);
            parts.iter().map(|part| (part.old.len(), part.new.len())).collect_vec()
        };
        let blocks = "# why\nif a:\n  b\nelse:\n  c\n\nf(1,\n2)\nd\n";
        assert_eq!(sizes("", blocks), [(0, 6), (0, 2), (0, 1)]);
        assert_eq!(sizes("a\nb\nc\n", "d\n"), [(3, 1)]);
        assert_eq!(sizes("if a:\n  b = 1\n", "if c:\n  b = 2\n"), [(1, 1), (1, 1)]);
    }

    #[test]
    fn a_change_is_carried_to_a_text_that_has_moved_on() {
        let change = Texts::new(b"a = 1\nb = 1\nc = 1\n", b"a = 1\nb = 2\nc = 1\n");
        assert_eq!(change.carry(b"z\na = 3\nb = 3\n"), b"z\na = 3\nb = 2\n");
    }

    #[test]
    fn a_patch_is_what_diff_writes() {
        let both = Texts::new(b"1\n2\n3\n4\n5\n6\n7\n8\n9", b"0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n");
        let patch = "@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n\
                     \\ No newline at end of file\n+9\n";
        assert_eq!(both.unified(), patch.as_bytes());
        assert_eq!(Texts::new(b"", b"a\n").unified(), b"@@ -0,0 +1 @@\n+a\n");
    }

    #[test]
    fn a_rename_is_tied_and_a_definition_comes_before_its_use() {
        let users = Texts::new(b"old()\n-\nx\n-\n1\n", b"new()\n-\nhelp()\n-\n2\n");
        let library = Texts::new(b"def old():\n-\n", b"def new():\n-\ndef help():\n");
        let texts = [users, library];
        let hunks =
            [0, 1].into_iter().flat_map(|t| texts[t].hunks().into_iter().map(move |h| (t, h)));
        let order = arrange(&texts, &hunks.collect_vec());
        let order = order.iter().map(|(hunk, hint)| (*hunk, hint.tied)).collect_vec();
        assert_eq!(order, [(0, false), (3, true), (4, false), (1, false), (2, false)]);
    }
}
