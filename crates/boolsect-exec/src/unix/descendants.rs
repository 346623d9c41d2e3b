//! Which processes descend from which. Without `/proc` there are none to find.

use std::collections::HashMap;
use std::fs;

use rustix::process::{Pid, getpgid};

/// The children of each process.
pub(super) struct Family(HashMap<Pid, Vec<Pid>>);

impl Family {
    pub fn read() -> Family {
        let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
            let parent_and_child = || {
                let child = pid(entry.file_name().to_str()?)?;
                let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
                Some((pid(stat.rsplit_once(") ")?.1.split(' ').nth(1)?)?, child))
            };
            if let Some((parent, child)) = parent_and_child() {
                children.entry(parent).or_default().push(child);
            }
        }
        Family(children)
    }

    pub fn children(&self, parent: Pid) -> &[Pid] {
        self.0.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The descendants of `root` that lead a process group.
    pub fn leaders_under(&self, root: Pid) -> Vec<Pid> {
        let (mut leaders, mut open) = (Vec::new(), vec![root]);
        while let Some(parent) = open.pop() {
            // An id that was reused during the reading could close a circle.
            let children = self.children(parent).iter().filter(|&&child| child != root);
            leaders.extend(children.clone().filter(|&&child| getpgid(Some(child)) == Ok(child)));
            open.extend(children);
        }
        leaders
    }
}
