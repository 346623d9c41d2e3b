//! The way forward: the least further upgrade that cures NEW.
//!
//! A search needs an end that passes, and the newest releases often break something else. So whole
//! upgrades are probed first, in widening circles around the packages to blame. The first that
//! passes is then cut down.

use std::collections::HashSet;

use boolsect::explain::{Hint, Until};
use itertools::Itertools;

use super::findings::Done;
use super::mixing::{Mixing, Step};
use super::package::{NONE, Package, Versions, in_order};
use super::plan::{Knob, Plan, bare_stage, brought};
use crate::Error;
use crate::source::Stage;

/// The switch of a probe.
const UPGRADE: &str = "further upgrade";

/// The index is asked about no more packages than this for one circle.
const WIDEST_CIRCLE: usize = 30;

/// A probe goes to the newest releases. If that cannot tell, it goes to the end of each package's
/// next series, and then to the end of its own.
const RUNGS: [usize; 3] = [usize::MAX, 1, 0];

/// Packages, each with its releases after NEW's, oldest first.
type Later<'a> = Vec<(&'a Package, Vec<String>)>;

impl<'a> Plan<'a> {
    pub fn forward(&self) -> Result<Option<Stage>, Error> {
        let probes = self.found.all().filter_map(|done| match done.mixing.step {
            Step::Probe { circle, rung } => Some((done, circle, rung)),
            _ => None,
        });
        let probes = probes.collect_vec();
        let is_unreached = self.found.all().any(|done| done.mixing.unlisted.is_some());
        let from = match probes.last() {
            _ if is_unreached || self.found.stage(&Step::Forward).is_some() => return Ok(None),
            Some(&(done, ..)) if done.is_isolated() => return self.cut_down(done).map(Some),
            // If the newest releases have the fault, those before them hardly lack it.
            Some(&(done, circle, _)) if done.fails_throughout() => (circle + 1, 0),
            Some(&(_, circle, rung)) => (circle, rung + 1),
            None => (0, 0),
        };
        for (circle, packages) in self.circles()?.iter().enumerate().skip(from.0) {
            let later = self.later(packages)?;
            for (rung, &further) in
                RUNGS.iter().enumerate().filter(|&(rung, _)| (circle, rung) >= from)
            {
                let tops = later.iter().filter_map(|(package, releases)| {
                    Some((package.key.clone(), self.top(package, releases, further)?.clone()))
                });
                let tops: Versions = tops.collect();
                let is_tried = |(done, ..): &(Done, _, _)| tops_of(done.mixing) == tops;
                match probes.iter().find(|probe| is_tried(probe)) {
                    Some((done, ..)) if done.fails_throughout() => break,
                    None if !tops.is_empty() => {
                        return self.probe(Step::Probe { circle, rung }, tops).map(Some);
                    }
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// The packages to blame, whose fault may since be mended; those that depend on them, which may
    /// since have adapted; and both with what the first depend on.
    fn circles(&self) -> Result<[Vec<&'a Package>; 3], Error> {
        let (locks, graph) = (&self.deps.locks, self.graph()?);
        let suspects = self.found.all_suspects().map(|(_, suspect)| suspect).collect_vec();
        let leaders: HashSet<_> = suspects.iter().map(|suspect| &suspect.leader.key).collect();
        let followers: HashSet<_> =
            suspects.iter().flat_map(|s| &s.followers).map(|p| &p.key).collect();
        let needs = |key: &String| graph.get(key).into_iter().flatten();
        let is_guilty = |package: &Package| leaders.contains(&package.key);
        let depends = |package: &Package| {
            !is_guilty(package)
                && needs(&package.key).any(|key| leaders.contains(key) || followers.contains(key))
        };
        let is_needed =
            |package: &Package| leaders.iter().any(|key| needs(key).contains(&package.key));
        let circle = |within: &dyn Fn(&Package) -> bool| {
            let free = locks
                .packages
                .iter()
                .filter(|p| p.published && p.new != NONE && !followers.contains(&p.key));
            let nearest = free
                .filter(|p| within(p))
                .sorted_by_key(|p| (!is_guilty(p), !depends(p), !p.direct));
            in_order(&nearest.take(WIDEST_CIRCLE).collect_vec(), locks, &graph)
        };
        Ok([
            circle(&is_guilty),
            circle(&depends),
            circle(&|p| is_guilty(p) || depends(p) || is_needed(p)),
        ])
    }

    /// A package whose releases are not listed stays as it is.
    fn later(&self, packages: &[&'a Package]) -> Result<Later<'a>, Error> {
        let of = |&package: &&'a Package| {
            Ok((package, self.releases(package, (&package.new, None))?.unwrap_or_default()))
        };
        packages.iter().map(of).collect()
    }

    /// The last of `releases` that is at most so many series after NEW's.
    fn top<'r>(
        &self,
        package: &Package,
        releases: &'r [String],
        further: usize,
    ) -> Option<&'r String> {
        let series = |text: &String| self.manager().version(text).map(|version| version.series());
        let is_bound = self.manager().nests() && !package.direct;
        let all = [&package.new].into_iter().chain(releases).map(series).dedup();
        let allowed = all.take(if is_bound { 1 } else { further.saturating_add(1) }).collect_vec();
        releases.iter().rfind(|release| allowed.contains(&series(release)))
    }

    fn probe(&self, step: Step, tops: Versions) -> Result<Stage, Error> {
        let mut mixing = self.upgrading(step, &tops)?;
        let mut upgrade = tops.clone();
        for (_, suspect) in self.found.all_suspects() {
            upgrade.extend(
                tops.get(&suspect.leader.key).into_iter().flat_map(|top| suspect.following(top)),
            );
        }
        mixing.brings.insert(UPGRADE.to_owned(), upgrade);
        let title = format!(
            "a way forward by {}",
            tops.iter().map(|(key, top)| format!("{key} {top}")).join(", ")
        );
        let (knobs, passing) = (vec![UPGRADE.to_owned()], vec![UPGRADE.to_owned()]);
        // The stage that cuts it down confirms what is left.
        let stage =
            Stage { knobs, passing, draft: true, ..bare_stage(title, Until::Cause, &mixing) };
        Ok(Stage { known: self.known(&stage, &mixing), ..stage })
    }

    /// Each package of a probe that passed goes through its releases, from there back to NEW's.
    fn cut_down(&self, probe: Done) -> Result<Stage, Error> {
        let (locks, tops) = (&self.deps.locks, tops_of(probe.mixing));
        let mut mixing = self.upgrading(Step::Forward, &tops)?;
        let packages = tops.keys().filter_map(|key| locks.get(key)).collect_vec();
        let mut knobs = Vec::new();
        // Upgrades are taken back from the dependents on, so that what is left still fits.
        for package in in_order(&packages, locks, &self.graph()?).into_iter().rev() {
            let top = &tops[&package.key];
            let between =
                self.releases(package, (&package.new, Some(top)))?.unwrap_or_else(|reason| {
                    mixing.unlisted = Some(reason);
                    Vec::new()
                });
            let versions = [top].into_iter().chain(between.iter().rev()).chain([&package.new]);
            let versions = versions.cloned().collect_vec();
            for (_, suspect) in self.found.all_suspects().filter(|(_, s)| s.leader == package) {
                mixing.brings.extend(brought(&suspect, &versions));
            }
            knobs.push(Knob { package, versions, hint: Hint::default() });
        }
        Ok(self.stage("the way forward".into(), knobs, Until::Fix, mixing))
    }

    fn upgrading(&self, step: Step, tops: &Versions) -> Result<Mixing, Error> {
        let guilty = self.found.culprits().iter().flat_map(|culprit| &culprit.when.conditions);
        let rising = guilty.map(|condition| condition.knob.clone()).unique().collect();
        Ok(Mixing { firm: Some(tops.keys().cloned().collect()), rising, ..self.mixing(step)? })
    }
}

/// The releases that a probe has raised its own packages to.
pub fn tops_of(probe: &Mixing) -> Versions {
    let mut tops = probe.brings.get(UPGRADE).cloned().unwrap_or_default();
    tops.retain(|key, _| probe.firm.iter().flatten().contains(key));
    tops
}
