//! A person as the black box: show what to change, and take pass, fail, skip or undo.

use std::borrow::Cow;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use boolsect::Cancel;
use boolsect::explain::{Outcome, Space};
use boolsect::format::printable;
use boolsect::logic::{Assignment, Var};
use boolsect_exec::{Error, Session};

use super::live::Findings;
use crate::terminal::{harmless, note};

const PROMPT: &str = "How did it go? [p]ass, [f]ail, [s]kip; or [u]ndo, [l]ist all, [q]uit for now";
const NUMBER_PROMPT: &str = "What was the number? Or [s]kip, [u]ndo, [l]ist all, [q]uit for now";

pub fn search(session: &mut Session, cancel: &Cancel) -> anyhow::Result<()> {
    let mut person = Person::new(cancel);
    let mut findings = Findings::default();
    loop {
        let question = session.question()?;
        let progress = session.progress()?;
        findings.news(&progress).into_iter().for_each(note);
        let began = Instant::now();
        let reply = match question {
            Some(trial) => {
                let left = format!(", with about {} to go", progress.runs_left.max(1));
                let left = if progress.estimated { &left } else { "" };
                note(format_args!("\nRun {}{left}", trial.number));
                person.ask(session, &trial.configuration, &session.folder()?.log(trial.number))?
            }
            // The last answer can be a slip too.
            None if person.wants_to_undo() => Reply::Undo,
            None => return Ok(()),
        };
        match reply {
            Reply::Said(outcome) => session.answer(outcome, began.elapsed().as_secs() as f32)?,
            Reply::Number(value) => session.answer(value, began.elapsed().as_secs() as f32)?,
            Reply::Undo if session.undo()? => note("Taken back."),
            Reply::Undo => note("There is nothing to undo."),
            Reply::Quit => return Err(Error::Cancelled.into()),
        }
    }
}

pub enum Reply {
    Said(Outcome),
    Number(f64),
    Undo,
    Quit,
}

pub struct Person<'a> {
    cancel: &'a Cancel,
    /// A thread reads stdin, so that Ctrl-C is seen while nobody types.
    lines: Receiver<String>,
    /// What they were last asked to set up. After a break it is unknown.
    current: Option<Assignment>,
}

impl Person<'_> {
    pub fn new(cancel: &Cancel) -> Person<'_> {
        let (sender, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let lines = io::BufRead::split(io::stdin().lock(), b'\n').map_while(Result::ok);
            lines
                .map(|line| String::from_utf8_lossy(&line).trim().to_lowercase())
                .try_for_each(|l| sender.send(l))
        });
        Person { cancel, lines, current: None }
    }

    /// Has `x` set up, by the session's command or else by the person, and waits for their word.
    pub fn ask(&mut self, session: &Session, x: &Assignment, log: &Path) -> anyhow::Result<Reply> {
        // From one stage to the next, the same bits mean other knobs.
        let before = self.current.replace(x.clone()).filter(|_| session.stage().is_none());
        let (space, shown) = session.view(x);
        let in_order = matches!(space, Cow::Owned(_));
        let all = || {
            if in_order {
                list(&space, "Use only, in this order", shown.ones().collect())
            } else {
                whole(&space, &shown)
            }
        };
        let measures = session.settings().options.metric.is_some();
        match (&session.settings().command, before) {
            (Some(command), _) => match session.execute(command, x, log)? {
                Some(finished) => {
                    let output = harmless(&String::from_utf8_lossy(&finished.output));
                    let lines: Vec<&str> = output.lines().collect();
                    lines[lines.len().saturating_sub(20)..]
                        .iter()
                        .for_each(|line| note(format_args!("  {line}")));
                    note(format_args!("The command ended with {}.", finished.observation.ending));
                }
                None => return Ok(Reply::Quit),
            },
            (None, Some(before)) => note(changes(&space, &before, x)),
            (None, None) => note(all()),
        }
        loop {
            note(if measures { NUMBER_PROMPT } else { PROMPT });
            return Ok(match self.line().as_deref() {
                Some(line) if measures && let Ok(value @ 0.0..f64::INFINITY) = line.parse() => {
                    Reply::Number(value)
                }
                Some("p" | "pass" | "f" | "fail") if measures => continue,
                Some("p" | "pass") => Reply::Said(Outcome::Pass),
                Some("f" | "fail") => Reply::Said(Outcome::Fail),
                Some("s" | "skip") => Reply::Said(Outcome::CannotTell),
                Some("u" | "undo") => Reply::Undo,
                Some("q" | "quit") | None => Reply::Quit,
                Some("l" | "list") => {
                    note(all());
                    continue;
                }
                Some(_) => continue,
            });
        }
    }

    fn wants_to_undo(&self) -> bool {
        // A script that feeds answers has none left for this.
        if !io::IsTerminal::is_terminal(&io::stdin()) {
            return false;
        }
        note("\nThe search is over. Press Enter for the answer, or [u]ndo the last run");
        matches!(self.line().as_deref(), Some("u" | "undo"))
    }

    /// `None` at the end of input, or at Ctrl-C.
    fn line(&self) -> Option<String> {
        while !self.cancel.is_cancelled() {
            match self.lines.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => {}
                line => return line.ok(),
            }
        }
        None
    }
}

/// The whole configuration, by the shorter of its two lists.
fn whole(space: &Space, x: &Assignment) -> String {
    let (on, off): (Vec<Var>, Vec<Var>) = (0..space.switches()).partition(|&var| x.get(var));
    let switches = match (on.len(), off.len()) {
        (0, 0) => String::new(),
        (0, _) => "Turn everything off.\n".to_owned(),
        (_, 0) => "Turn everything on.\n".to_owned(),
        (ons, offs) if ons <= offs => list(space, "Turn on only", on),
        _ => list(space, "Turn on everything but", off),
    };
    let values = x.ones().filter(|&var| var >= space.switches()).collect();
    (switches + &list(space, "Set", values)).trim_end().to_owned()
}

fn changes(space: &Space, before: &Assignment, x: &Assignment) -> String {
    let changed: Vec<Var> = x.combine(before, |a, b| a ^ b).ones().collect();
    let those = |switch, on| {
        changed
            .iter()
            .copied()
            .filter(|&var| (var < space.switches()) == switch && x.get(var) == on)
            .collect()
    };
    let lists = [
        ("Turn on", those(true, true)),
        ("Turn off", those(true, false)),
        ("Set", those(false, true)),
    ];
    match lists.map(|(title, vars)| list(space, title, vars)).concat().trim_end() {
        "" => "Change nothing, and try it again.".to_owned(),
        text => text.to_owned(),
    }
}

fn list(space: &Space, title: &str, vars: Vec<Var>) -> String {
    let names =
        vars.iter().map(|&var| format!("  {}\n", printable(space.name(var)))).collect::<String>();
    if vars.is_empty() { names } else { format!("{title}:\n{names}") }
}
