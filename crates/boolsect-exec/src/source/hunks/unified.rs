//! Writing a unified diff.

use std::ops::Range;

use super::Texts;

/// The unchanged lines that are shown on each side of a hunk.
const CONTEXT: usize = 3;

impl Texts<'_> {
    /// The patch from the old text to the new, as `patch` and `git apply` read it, without the two
    /// lines that name the file.
    pub fn unified(&self) -> Vec<u8> {
        let mut patch = Vec::new();
        for near in self.hunks().chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
            let (first, last) = (&near[0], &near[near.len() - 1]);
            let before = first.old.start.min(CONTEXT);
            let after = (self.old.len() - last.old.end).min(CONTEXT);
            let old = first.old.start - before..last.old.end + after;
            let new = first.new.start - before..last.new.end + after;
            patch.extend(format!("@@ -{} +{} @@\n", place(&old), place(&new)).bytes());
            let mut next = old.start;
            for hunk in near {
                write(&mut patch, b' ', &self.old[next..hunk.old.start]);
                write(&mut patch, b'-', &self.old[hunk.old.clone()]);
                write(&mut patch, b'+', &self.new[hunk.new.clone()]);
                next = hunk.old.end;
            }
            write(&mut patch, b' ', &self.old[next..old.end]);
        }
        patch
    }
}

/// The first line, counted from 1, and how many there are. With none, the line before.
fn place(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn write(patch: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        patch.push(mark);
        patch.extend(*line);
        if !line.ends_with(b"\n") {
            patch.extend(b"\n\\ No newline at end of file\n");
        }
    }
}
