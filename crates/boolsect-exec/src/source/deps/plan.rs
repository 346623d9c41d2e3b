//! The stages of a search: the packages, their first bad releases, and the way back.

use std::collections::BTreeMap;

use boolsect::explain::{Choice, Hint, Outcome, Until};
use itertools::Itertools;

use super::Deps;
use super::findings::{Findings, Suspect};
use super::manager::{Manager, Site, Trouble};
use super::mixing::{Mixing, Step};
use super::package::{Graph, Package, Versions, in_order};
use crate::source::{Context, Layout, Searched, Stage};
use crate::{Constraints, Error, Goal};

/// How much likelier a package is to blame if it has left its series.
const BREAKING: f32 = 3.0;

pub struct Plan<'a> {
    pub deps: &'a Deps,
    pub found: Findings<'a>,
    pub context: &'a Context<'a>,
}

/// A package as a knob.
pub struct Knob<'a> {
    pub package: &'a Package,
    /// From the version that passes to the one that fails.
    pub versions: Vec<String>,
    /// For the version that fails.
    pub hint: Hint,
}

impl<'a> Plan<'a> {
    pub fn new(deps: &'a Deps, stages: &'a [Searched], context: &'a Context) -> Plan<'a> {
        Plan { deps, found: Findings { locks: &deps.locks, stages }, context }
    }

    pub fn next(&self) -> Result<Option<Stage>, Error> {
        let (found, goal) = (self.found, self.context.goal);
        let until = if goal >= Goal::Fix { Until::Fix } else { Until::Cause };
        let Some(packages) = found.stage(&Step::Packages) else {
            return self.packages(Step::Packages, until).map(Some);
        };
        if !packages.is_isolated() {
            return Ok(None);
        }
        if until == Until::Fix && packages.searched.stage.until == Until::Cause {
            return self.packages(Step::Packages, until).map(Some);
        }
        for (culprit, suspect) in found.all_suspects() {
            if suspect.leader.has_releases() && found.releases(culprit, suspect.leader).is_none() {
                return self.release(culprit, &suspect).map(Some);
            }
        }
        if goal < Goal::Fix {
            return Ok(None);
        }
        if found.stage(&Step::Back).is_none()
            && let Some(stage) = self.back()?
        {
            return Ok(Some(stage));
        }
        match self.forward()? {
            None if goal == Goal::Formula && found.stage(&Step::Formula).is_none() => {
                self.packages(Step::Formula, Until::Formula).map(Some)
            }
            stage => Ok(stage),
        }
    }

    /// Each package that differs is at OLD's version or at NEW's.
    fn packages(&self, step: Step, until: Until) -> Result<Stage, Error> {
        let (locks, manager) = (&self.deps.locks, self.manager());
        // A search that is taken further keeps its order, and so finds the same culprits first.
        let order = match self.found.stage(&Step::Packages) {
            Some(done) => {
                done.searched.stage.choices.iter().filter_map(|c| locks.get(&c.name)).collect()
            }
            None => in_order(&self.deps.changed(), locks, &self.graph()?),
        };
        let series = |text| manager.version(text).map(|version| version.series());
        let knobs = order.iter().enumerate().map(|(place, &package)| {
            let breaks = package.is_in_both() && series(&package.old) != series(&package.new);
            let tied = place > 0 && package.is_twin_of(order[place - 1]);
            let hint =
                Hint { suspicion: if breaks { BREAKING } else { 1.0 }, tied, ..Hint::default() };
            Knob { package, versions: vec![package.old.clone(), package.new.clone()], hint }
        });
        let title = match step {
            Step::Packages => format!("the packages to blame among {}", order.len()),
            _ => "the whole formula".to_owned(),
        };
        Ok(self.stage(title, knobs.collect(), until, self.mixing(step)?))
    }

    /// One package goes through its releases, on OLD with the rest of its culprit.
    fn release(&self, number: usize, suspect: &Suspect) -> Result<Stage, Error> {
        let (found, package) = (self.found, suspect.leader);
        let mut mixing =
            self.mixing(Step::Release { culprit: number, package: package.key.clone() })?;
        // The least mixture that is known to fail.
        let earlier = found.suspects(&found.culprits()[number]);
        let earlier = earlier.iter().rev().filter_map(|other| found.releases(number, other.leader));
        let mut failures = earlier.filter_map(|done| done.versions(done.culprit()?.reproduced_by));
        let first =
            || found.stage(&Step::Packages)?.versions(found.culprits()[number].reproduced_by);
        mixing.base = failures.next().or_else(first).unwrap_or_default();

        let ends = [&package.old, &package.new];
        let is_downgrade = self.is_downgrade(package);
        let [low, high] = if is_downgrade { [ends[1], ends[0]] } else { ends };
        let mut versions = vec![low.clone()];
        match self.releases(package, (low, Some(high)))? {
            Ok(between) => versions.extend(between),
            Err(reason) => mixing.unlisted = Some(reason),
        }
        versions.push(high.clone());
        if is_downgrade {
            versions.reverse();
        }
        mixing.brings = brought(suspect, &versions);
        mixing.firm = Some(vec![package.key.clone()]);
        let title =
            format!("the first bad release of {} among {}", package.key, versions.len() - 1);
        let knob = Knob { package, versions, hint: Hint::default() };
        Ok(self.stage(title, vec![knob], Until::Cause, mixing))
    }

    /// The packages of the fix may stop at their last good releases, if any is later than OLD's.
    fn back(&self) -> Result<Option<Stage>, Error> {
        let Some(done) = self.found.stage(&Step::Packages) else { return Ok(None) };
        let held = done.way().map(|way| way.versions).unwrap_or_default();
        let mut mixing = self.mixing(Step::Back)?;
        let (mut knobs, mut led) = (Vec::<Knob>::new(), Vec::new());
        for choice in
            done.searched.stage.choices.iter().rev().filter(|c| held.contains_key(&c.name))
        {
            let package = self.deps.locks.get(&choice.name).filter(|p| !led.contains(p));
            let Some(package) = package else { continue };
            let own = self
                .found
                .all_suspects()
                .filter(|(_, suspect)| suspect.leader == package)
                .collect_vec();
            // Where several culprits have it, the last good release is the one that is nearest to OLD's.
            let turns = own.iter().filter_map(|(culprit, _)| self.found.turn(*culprit, package));
            let mut good =
                turns.map(|turn| turn.last_good).sorted_by_key(|text| self.manager().version(text));
            let good = if self.is_downgrade(package) { good.next_back() } else { good.next() };
            let versions = vec![good.unwrap_or(package.old.clone()), package.new.clone()];
            for (_, mut suspect) in own {
                suspect.followers.retain(|other| held.contains_key(&other.key));
                mixing.brings.extend(brought(&suspect, &versions));
                led.extend(suspect.followers);
            }
            knobs.insert(0, Knob { package, versions, hint: Hint::default() });
        }
        knobs.retain(|knob| !led.contains(&knob.package));
        mixing.firm = Some(knobs.iter().map(|knob| knob.package.key.clone()).collect());
        let is_nearer = knobs.iter().any(|knob| knob.versions[0] != knob.package.old);
        Ok(is_nearer.then(|| self.stage("the way back".into(), knobs, Until::Fix, mixing)))
    }

    fn is_downgrade(&self, package: &Package) -> bool {
        self.manager().version(&package.new) < self.manager().version(&package.old)
    }

    pub fn manager(&self) -> &'a dyn Manager {
        self.deps.project.manager()
    }

    pub fn mixing(&self, step: Step) -> Result<Mixing, Error> {
        Mixing::new(
            &self.deps.project,
            &self.deps.locks,
            &self.context.store.join("locks.json"),
            step,
        )
    }

    pub fn stage(&self, title: String, knobs: Vec<Knob>, until: Until, mixing: Mixing) -> Stage {
        let mut stage = bare_stage(title, until, &mixing);
        for Knob { package, versions, hint } in knobs {
            let (key, bad) = (&package.key, &versions[versions.len() - 1]);
            stage.passing.push(format!("{key}={}", versions[0]));
            stage.failing.push(format!("{key}={bad}"));
            let mut values = versions.clone();
            if !matches!(mixing.step, Step::Packages | Step::Formula) {
                values.sort_by_cached_key(|text| self.manager().version(text));
                stage.constraints.ordered.push(key.clone());
            }
            stage
                .hints
                .extend(values.iter().map(|v| if v == bad { hint } else { Hint::default() }));
            stage.choices.push(Choice { name: key.clone(), values });
        }
        Stage { known: self.known(&stage, &mixing), ..stage }
    }

    /// The earlier runs whose mixtures are configurations of `stage` too.
    pub fn known(&self, stage: &Stage, mixing: &Mixing) -> Vec<(usize, Vec<String>)> {
        let locks = &self.deps.locks;
        let spelled = |versions: &Versions| {
            let setting = |Choice { name, values }: &Choice| {
                let version = versions.get(name).or(locks.get(name).map(|package| &package.new))?;
                values.contains(version).then(|| format!("{name}={version}"))
            };
            let on = stage.choices.iter().map(setting).collect::<Option<Vec<_>>>()?;
            let is_same = |on: &Vec<String>| {
                mixing.versions(&on.iter().map(String::as_str).collect_vec(), locks) == *versions
            };
            [on.clone(), [on, stage.knobs.clone()].concat()].into_iter().find(is_same)
        };
        let mut known = Vec::new();
        for done in self.found.all() {
            for (record, versions) in done.runs() {
                // Where packages had to yield, or could not, it matters which of them may.
                let is_alike =
                    record.observation.remark.is_none() || done.mixing.firm == mixing.firm;
                let is_evidence =
                    record.outcome != Outcome::CannotTell || done.mixing.firm == mixing.firm;
                known.extend(
                    spelled(&versions)
                        .filter(|_| is_alike && is_evidence)
                        .map(|on| (record.run, on)),
                );
            }
        }
        known.into_iter().unique_by(|(run, _)| *run).collect()
    }

    /// It is empty if it cannot be learned. The first run then says why.
    pub fn graph(&self) -> Result<Graph, Error> {
        Ok(self.on_site(|site| self.manager().graph(site))?.unwrap_or_default())
    }

    /// The releases strictly within a range, oldest first, or why the index does not say.
    pub fn releases(
        &self,
        package: &Package,
        range: (&str, Option<&str>),
    ) -> Result<Result<Vec<String>, String>, Error> {
        let manager = self.manager();
        let (after, before) =
            (manager.version(range.0), range.1.and_then(|end| manager.version(end)));
        let listed = self.on_site(|site| manager.releases(site, package, range))?;
        Ok(listed.map(|listed| {
            let parsed =
                listed.into_iter().filter_map(|text| Some((manager.version(&text)?, text)));
            let wanted = parsed.filter(|(version, _)| {
                Some(version) > after.as_ref()
                    && before.as_ref().is_none_or(|before| version < before)
                    && !version.is_prerelease()
            });
            wanted.collect::<BTreeMap<_, _>>().into_values().collect()
        }))
    }

    fn on_site<T>(
        &self,
        work: impl FnOnce(&Site) -> Result<T, Trouble>,
    ) -> Result<Result<T, String>, Error> {
        let (Deps { project, locks }, workspace) = (self.deps, self.context.workspaces.take()?);
        Trouble::sift(work(&Site::open(project, locks.clone(), &workspace, self.context.cancel)?))
    }
}

/// A stage with no knobs yet.
pub fn bare_stage(title: String, until: Until, mixing: &Mixing) -> Stage {
    Stage {
        title,
        knobs: Vec::new(),
        choices: Vec::new(),
        constraints: Constraints::default(),
        failing: Vec::new(),
        passing: Vec::new(),
        until,
        hints: Vec::new(),
        known: Vec::new(),
        draft: false,
        layout: Layout::Deps(Box::new(mixing.clone())),
    }
}

/// What each of these versions of a suspect brings with it.
pub fn brought(suspect: &Suspect, versions: &[String]) -> BTreeMap<String, Versions> {
    let setting = |version: &String| {
        (format!("{}={version}", suspect.leader.key), suspect.following(version))
    };
    versions.iter().map(setting).filter(|(_, followers)| !followers.is_empty()).collect()
}
