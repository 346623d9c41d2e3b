//! A search on workers that lose their replies.

use boolsect::Cancel;
use boolsect::explain::Space;
use boolsect::logic::Assignment;
use boolsect_exec::{Error, Job, Reply, Session, Settings, Setup, Workers};

/// Never replies. It drops each reply at once, unless it `keeps` them until it is stopped.
struct Silent {
    keeps: bool,
    replies: Vec<Reply>,
}

impl Workers for Silent {
    fn size(&mut self) -> Result<usize, Error> {
        Ok(2)
    }

    fn start(&mut self, _: &Assignment, _: Option<Job>, reply: Reply) -> Result<(), Error> {
        self.replies.extend(self.keeps.then_some(reply));
        Ok(())
    }

    fn stop(&mut self) {
        self.replies.clear();
    }
}

/// Drives a search, and cancels it after a few idle ticks.
fn drive(keeps: bool) -> Result<(), Error> {
    let settings = Settings { options: Default::default(), jobs: 2, by_hand: true, command: None };
    let setup = Setup { space: Space::new(["a", "b"])?, constraints: Default::default(), settings };
    let (mut workers, mut updates) = (Silent { keeps, replies: Vec::new() }, 0);
    let cancel = Cancel::new();
    Session::in_memory(setup, &cancel)?.drive_on(&mut workers, |_| {
        updates += 1;
        if updates == 8 {
            cancel.cancel();
        }
    })
}

#[test]
fn a_dropped_reply_stops_the_search() {
    assert!(matches!(drive(false), Err(Error::Abandoned(1))));
}

#[test]
fn a_reply_that_is_dropped_on_stopping_is_no_error() {
    assert!(matches!(drive(true), Err(Error::Cancelled)));
}
