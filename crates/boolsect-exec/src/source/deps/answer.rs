//! The answer in packages and versions, with the lines to type.

use boolsect::explain::{Culprit, Outcome, Report, Status};
use itertools::Itertools;
use serde_json::{Value, json};

use super::Deps;
use super::findings::{Done, Findings, Suspect, Turn, Way};
use super::forward::tops_of;
use super::mixing::Step;
use super::package::{NONE, Package, Versions};
use crate::source::{Answer, Block, Context, Searched};
use crate::{Ending, Goal};

pub fn answer(deps: &Deps, stages: &[Searched], context: &Context) -> Answer {
    let found = Findings { locks: &deps.locks, stages };
    let mut wording = Wording { deps, found, answer: Answer::default() };
    wording.answer.report = report(found, context.goal);
    wording.explain_an_obstacle();
    let packages = (0..found.culprits().len()).flat_map(|number| wording.culprit(number)).collect();
    let back = wording.way("Way back", found.back());
    let forward = wording.way("Way forward", found.forward());
    if context.goal >= Goal::Fix && forward.is_null() && wording.answer.report.status.is_success() {
        wording.no_way_forward();
    }
    let keys = [("packages", Value::Array(packages)), ("way_back", back), ("way_forward", forward)];
    wording.answer.keys.extend(keys.map(|(key, value)| (key.to_owned(), value)));
    wording.answer
}

/// The reports of all stages as one.
fn report(found: Findings, goal: Goal) -> Report {
    let whole = found.stage(&Step::Formula).or(found.stage(&Step::Packages));
    let mut report = whole.map(|done| done.searched.report.clone()).unwrap_or_default();
    report.culprits =
        found.culprits().iter().enumerate().map(|(n, c)| narrowed(found, n, c)).collect();
    let ways = [found.back(), found.forward()].into_iter().flatten();
    report.fixes = ways.flat_map(|done| done.searched.report.fixes.first().cloned()).collect();
    for done in found.all().skip(1) {
        report.flakiness = report.flakiness.or(done.searched.report.flakiness);
    }

    // A later stage that finds nothing takes nothing away, but one that was cut short is still owed.
    let last = found.all().next_back().map(|done| &done.searched.report);
    let is_cut_short =
        last.is_some_and(|last| last.status == Status::Incomplete && last.stopped.is_none());
    let is_unasked = |(number, Suspect { leader, .. })| {
        leader.has_releases() && found.releases(number, leader).is_none()
    };
    let lacks_a_fix = goal >= Goal::Fix && report.fixes.is_empty();
    if is_cut_short || lacks_a_fix || found.all_suspects().any(is_unasked) {
        report.status = Status::Incomplete;
    }
    if report.status == Status::Isolated {
        report
            .checked
            .push("Releases were bisected, as if each were bad from the first bad one on.".into());
    }
    report
}

/// A culprit with the releases of each package that fail, as far as they are known.
fn narrowed(found: Findings, number: usize, culprit: &Culprit) -> Culprit {
    let mut culprit = culprit.clone();
    for Suspect { leader, .. } in found.suspects(&culprit) {
        let Some(own) = found.releases(number, leader).and_then(Done::culprit) else { continue };
        let condition = culprit.when.conditions.iter_mut().find(|c| c.knob == leader.key);
        condition
            .zip(own.when.conditions.first())
            .into_iter()
            .for_each(|(c, own)| *c = own.clone());
        culprit.pairs.retain(|pair| pair.knob != leader.key);
        culprit.pairs.extend(own.pairs.iter().cloned());
        culprit.together.extend(own.together.iter().cloned());
        culprit.reproduced_by = own.reproduced_by;
    }
    culprit
}

struct Wording<'a> {
    deps: &'a Deps,
    found: Findings<'a>,
    answer: Answer,
}

impl Wording<'_> {
    fn say(&mut self, text: String) {
        self.answer.lead.push(Block::Text(text));
    }

    /// Puts the engine's reason for stopping in terms of OLD and NEW, with what the installer said.
    fn explain_an_obstacle(&mut self) {
        let Some(done) = self.found.stage(&Step::Packages) else { return };
        let Searched { stage, report, .. } = done.searched;
        if report.stopped.is_none() || !report.set_aside.is_empty() {
            return;
        }
        let unused = "Check that the command uses the packages that are installed for it: it must not \
                      name an environment of its own, or be a program that the lock files lack.";
        let of = |(name, end, expected): (&str, &[String], Outcome)| {
            let runs = done.runs_of(end).collect_vec();
            let last = runs.last().filter(|_| runs.iter().all(|run| run.outcome != expected))?;
            Some(match (last.outcome, &last.observation.remark) {
                (Outcome::Pass, _) => {
                    format!("NEW passes. If it fails only now and then, say --flaky. {unused}")
                }
                (Outcome::Fail, _) => format!("OLD fails too, and in the same way. {unused}"),
                (_, Some(reason)) => {
                    let lines = reason
                        .lines()
                        .map(|line| format!("\n  {}", boolsect::format::printable(line)));
                    format!("{name} cannot be installed:{}", lines.format(""))
                }
                _ if last.observation.ending == Ending::TimedOut => format!("{name} timed out."),
                _ => format!("{name} cannot tell, or fails in another way: {last}."),
            })
        };
        let ends =
            [("NEW", &*stage.failing, Outcome::Fail), ("OLD", &*stage.passing, Outcome::Pass)];
        self.answer.report.stopped = ends.into_iter().find_map(of).or(report.stopped.clone());
    }

    /// Words a culprit, and gives the JSON of its packages.
    fn culprit(&mut self, number: usize) -> Vec<Value> {
        let (found, culprit) = (self.found, &self.found.culprits()[number]);
        let suspects = found.suspects(culprit);
        let turns = suspects.iter().rev().map(|s| (s, found.turn(number, s.leader))).collect_vec();
        let blamed =
            turns.iter().map(|(suspect, turn)| self.blamed(suspect.leader, turn.as_ref(), number));
        self.answer.lead.push(Block::Heading(format!("Fails with {}", blamed.format(" and "))));
        let failure = found
            .stages
            .iter()
            .flat_map(|stage| stage.records)
            .find(|r| r.run == culprit.reproduced_by);
        let symptom = culprit.symptom.clone().or_else(|| failure?.observation.error());
        self.answer.lead.extend(symptom.map(Block::Error));

        let mut packages = Vec::new();
        for (Suspect { leader, followers }, turn) in turns {
            let unlisted =
                found.releases(number, leader).and_then(|done| done.mixing.unlisted.as_ref());
            let turn = turn.filter(|_| unlisted.is_none());
            if leader.is_in_both() {
                let good = turn
                    .as_ref()
                    .map(|turn| format!(" Its last good release is {}.", turn.last_good));
                self.say(format!("{}.{}", went(leader), good.unwrap_or_default()));
            }
            if let Some(reason) = unlisted {
                self.say(
                    "Its releases between them were not tried, as the index did not list them:"
                        .into(),
                );
                self.answer.lead.push(Block::Paste(reason.lines().take(3).join("\n")));
            }
            if leader.has_releases() && turn.is_none() && unlisted.is_none() {
                self.say("No run has shown which of its releases is the first bad one.".into());
            }
            if let Some(Turn { untold, .. }) = turn.as_ref().filter(|turn| !turn.untold.is_empty())
            {
                self.say(format!(
                    "The first bad one may also be one that no run could judge: {}.",
                    untold.join(", ")
                ));
            }
            if !followers.is_empty() {
                let others = followers.iter().map(|follower| went(follower)).join("; ");
                self.say(format!(
                    "It moves only together with another, which may be the one at fault: {others}."
                ));
            }
            packages.push(json!({
                "name": leader.name, "knob": leader.key, "culprit": number,
                "old": present(&leader.old), "new": present(&leader.new),
                "first_bad": turn.as_ref().map(|turn| &turn.first_bad),
                "last_good": turn.as_ref().map(|turn| &turn.last_good),
                "untold": turn.as_ref().map_or(&[][..], |turn| &turn.untold),
                "with": followers.iter().map(|follower| &follower.key).collect_vec(),
                "unlisted": unlisted,
            }));
        }
        let needs = found.packages(&culprit.needs);
        if !needs.is_empty() {
            self.say(format!(
                "Needed for that, but not to blame: {}.",
                needs.into_iter().map(went).join("; ")
            ));
        }
        packages
    }

    fn blamed(&self, package: &Package, turn: Option<&Turn>, culprit: usize) -> String {
        let Package { name, old, new, .. } = package;
        let version = |text| self.deps.project.manager().version(text);
        let is_listed = self
            .found
            .releases(culprit, package)
            .is_some_and(|done| done.mixing.unlisted.is_none());
        match turn.filter(|_| is_listed) {
            _ if new == NONE => format!("{name} removed"),
            Some(turn) if version(new) < version(old) => format!("{name} <= {}", turn.first_bad),
            Some(turn) => format!("{name} >= {}", turn.first_bad),
            None => format!("{name} {new}"),
        }
    }

    /// Words the fix of a stage, and gives its JSON.
    fn way(&mut self, title: &str, done: Option<Done>) -> Value {
        let Some(Way { versions, yielded, run }) = done.and_then(Done::way) else {
            return Value::Null;
        };
        let (locks, manager) = (&self.deps.locks, self.deps.project.manager());
        let is_forward = done.is_some_and(|done| done.mixing.step == Step::Forward);
        // Dependents let go before what they need is held back, and are raised after it.
        let order =
            self.found.stage(&Step::Packages).map_or(&[][..], |done| &done.searched.stage.choices);
        let place = |key: &String| {
            order.iter().position(|choice| choice.name == *key).unwrap_or(order.len())
        };
        let moves = |versions: &'_ Versions| {
            let known = versions
                .iter()
                .filter_map(|(key, version)| Some((locks.get(key)?, version.clone())));
            let mut moves = known.sorted_by_key(|(package, _)| place(&package.key)).collect_vec();
            if !is_forward {
                moves.reverse();
            }
            moves
        };
        let asked: Versions =
            versions.clone().into_iter().filter(|(key, _)| !yielded.contains_key(key)).collect();
        let (asked, also) = (moves(&asked), moves(&yielded));
        let steps = asked.iter().map(|(Package { name, new, .. }, version)| match () {
            _ if version == NONE => format!("remove {name}"),
            _ if new == NONE => format!("keep {name} {version}"),
            _ if is_forward => format!("raise {name} to {version}"),
            _ => format!("hold {name} at {version}"),
        });
        self.answer
            .lead
            .push(Block::Heading(format!("{title}: {} (passed in run {run})", steps.format(", "))));
        if !also.is_empty() {
            let also =
                also.iter().map(|(package, version)| format!("{} to {version}", package.name));
            self.say(format!("That also takes {}.", also.format(", ")));
        }
        if manager.lock_file().is_none() {
            let new =
                super::origin::Origin { commit: None, ..self.deps.project.origins[1].clone() };
            self.say(format!("Pin that in {new}. To install it:"));
        }
        // Cargo and npm move the others by themselves, but a list of pins does not.
        let typed = asked.iter().chain(also.iter().filter(|_| !manager.nests()));
        let line = manager
            .line(locks, &typed.map(|(package, version)| (*package, &**version)).collect_vec());
        self.answer.lead.push(Block::Paste(line.clone()));
        let all = asked
            .iter()
            .chain(&also)
            .map(|(package, version)| (package.key.clone(), json!(present(version))));
        json!({"versions": Value::Object(all.collect()), "line": line, "confirmed_by": run})
    }

    fn no_way_forward(&mut self) {
        self.answer.lead.push(Block::Heading("No way forward was found.".into()));
        let probes = self
            .found
            .all()
            .filter(|done| matches!(done.mixing.step, Step::Probe { .. }))
            .collect_vec();
        if probes.is_empty() {
            self.say(
                "No later release was tried: none was listed, or the search was stopped first."
                    .into(),
            );
        }
        for done in probes {
            let tops =
                tops_of(done.mixing).iter().map(|(key, top)| format!("{key} {top}")).join(", ");
            let ending = match () {
                _ if done.fails_throughout() => "It still fails",
                _ if done.is_isolated() => "It passed once, which could not be confirmed,",
                _ => "It does not install, or fails in another way,",
            };
            self.say(format!("{ending} with {tops}."));
        }
    }
}

fn present(version: &str) -> Option<&str> {
    Some(version).filter(|&version| version != NONE)
}

fn went(Package { name, old, new, .. }: &Package) -> String {
    match (present(old), present(new)) {
        (None, _) => format!("{name} {new} came"),
        (_, None) => format!("{name} {old} went"),
        _ => format!("{name} went from {old} to {new}"),
    }
}
