//! What the stages so far have shown, in packages and versions.

use boolsect::explain::{Cause, Culprit, Outcome, Status};
use itertools::Itertools;

use super::mixing::{Mixing, Step, parse_settings};
use super::package::{Locks, Package, Versions};
use crate::Record;
use crate::source::{Layout, Searched};

#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub locks: &'a Locks,
    pub stages: &'a [Searched<'a>],
}

/// A stage with its runs, and its layout.
#[derive(Clone, Copy)]
pub struct Done<'a> {
    pub searched: &'a Searched<'a>,
    pub mixing: &'a Mixing,
    locks: &'a Locks,
}

/// A package to blame, with those that no run could tell from it, and which it leads.
pub struct Suspect<'a> {
    pub leader: &'a Package,
    pub followers: Vec<&'a Package>,
}

/// Where the releases of a package turn bad, on the way from OLD to NEW.
pub struct Turn {
    pub last_good: String,
    /// The releases after that which could not tell.
    pub untold: Vec<String>,
    pub first_bad: String,
}

/// Versions with which NEW has passed.
pub struct Way {
    pub versions: Versions,
    /// The other packages that had to move for them.
    pub yielded: Versions,
    pub run: usize,
}

impl<'a> Findings<'a> {
    pub fn all(self) -> impl DoubleEndedIterator<Item = Done<'a>> {
        self.stages.iter().filter_map(move |searched| match &searched.stage.layout {
            Layout::Deps(mixing) => Some(Done { searched, mixing, locks: self.locks }),
            _ => None,
        })
    }

    /// The latest stage of this kind.
    pub fn stage(self, step: &Step) -> Option<Done<'a>> {
        self.all().rfind(|done| done.mixing.step == *step)
    }

    /// The culprits between OLD and NEW.
    pub fn culprits(self) -> &'a [Culprit] {
        self.stage(&Step::Packages).map_or(&[], |done| &done.searched.report.culprits)
    }

    pub fn packages(self, cause: &Cause) -> Vec<&'a Package> {
        cause.conditions.iter().filter_map(|condition| self.locks.get(&condition.knob)).collect()
    }

    /// The packages to blame in a culprit. A dependent leads, as it names the versions that it needs.
    pub fn suspects(self, culprit: &Culprit) -> Vec<Suspect<'a>> {
        let (mut left, mut suspects) = (self.packages(&culprit.when), Vec::new());
        while let Some(place) = left.iter().position_max_by_key(|package| package.has_releases()) {
            let leader = left.remove(place);
            let groups = culprit.together.iter().filter(|group| group.contains(&leader.key));
            let follows =
                |other: &mut &Package| groups.clone().any(|group| group.contains(&other.key));
            suspects.push(Suspect { leader, followers: left.extract_if(.., follows).collect() });
        }
        suspects
    }

    /// Each suspect, with the number of its culprit.
    pub fn all_suspects(self) -> impl Iterator<Item = (usize, Suspect<'a>)> {
        let of =
            move |(number, culprit)| self.suspects(culprit).into_iter().map(move |s| (number, s));
        self.culprits().iter().enumerate().flat_map(of)
    }

    pub fn releases(self, culprit: usize, package: &Package) -> Option<Done<'a>> {
        self.stage(&Step::Release { culprit, package: package.key.clone() })
    }

    pub fn turn(self, culprit: usize, package: &Package) -> Option<Turn> {
        let done = self.releases(culprit, package)?;
        let pair = done.culprit()?.pairs.first()?;
        let values = &done.searched.stage.choices.first()?.values;
        let place = |run| {
            let versions = done.versions(run)?;
            let version = versions.get(&package.key).unwrap_or(&package.new);
            values.iter().position(|value| value == version)
        };
        let (good, bad) = (place(pair.passing)?, place(pair.failing)?);
        let untold = values.get(good.min(bad) + 1..good.max(bad))?.to_vec();
        Some(Turn { last_good: values[good].clone(), untold, first_bad: values[bad].clone() })
    }

    /// The stage whose fix is the way back. Without nearer releases that is the one to OLD's.
    pub fn back(self) -> Option<Done<'a>> {
        self.first_with_a_fix(&[Step::Back, Step::Packages])
    }

    pub fn forward(self) -> Option<Done<'a>> {
        self.first_with_a_fix(&[Step::Forward])
    }

    fn first_with_a_fix(self, steps: &[Step]) -> Option<Done<'a>> {
        steps.iter().filter_map(|step| self.stage(step)).find(|done| done.way().is_some())
    }
}

impl<'a> Suspect<'a> {
    /// The versions that the followers should have, if they can, while the leader has this one.
    pub fn following(&self, version: &str) -> Versions {
        let of = |follower: &&Package| {
            let own = match () {
                _ if version == self.leader.old => &follower.old,
                _ if follower.is_twin_of(self.leader) => version,
                _ => &follower.new,
            };
            (follower.key.clone(), own.to_owned())
        };
        self.followers.iter().map(of).collect()
    }
}

impl<'a> Done<'a> {
    pub fn is_isolated(self) -> bool {
        self.searched.report.status == Status::Isolated
    }

    pub fn culprit(self) -> Option<&'a Culprit> {
        self.searched.report.culprits.first()
    }

    /// Each run, and where its mixture differs from NEW.
    pub fn runs(self) -> impl Iterator<Item = (&'a Record, Versions)> {
        let Searched { runs, records, space, .. } = self.searched;
        records.iter().zip(*runs).map(move |(record, run)| {
            (
                record,
                self.mixing.versions(&space.settings(&run.configuration).collect_vec(), self.locks),
            )
        })
    }

    pub fn versions(self, run: usize) -> Option<Versions> {
        self.runs().find(|(record, _)| record.run == run).map(|(_, versions)| versions)
    }

    /// The runs of one end of the stage.
    pub fn runs_of(self, end: &[String]) -> impl Iterator<Item = &'a Record> {
        let end = self.mixing.versions(&end.iter().map(String::as_str).collect_vec(), self.locks);
        self.runs().filter(move |(_, versions)| *versions == end).map(|(record, _)| record)
    }

    /// Whether the end that should pass has only failed, and in the way sought.
    pub fn fails_throughout(self) -> bool {
        let outcomes = self.runs_of(&self.searched.stage.passing).map(|record| record.outcome);
        outcomes.dedup().eq([Outcome::Fail])
    }

    /// Its fix, once that is confirmed.
    pub fn way(self) -> Option<Way> {
        let run = self.searched.report.fixes.first()?.confirmed_by?;
        let (record, versions) = self.runs().find(|(record, _)| record.run == run)?;
        let yielded =
            parse_settings(record.observation.remark.iter().flat_map(|text| text.split(' ')));
        Some(Way { versions, yielded, run })
    }
}
