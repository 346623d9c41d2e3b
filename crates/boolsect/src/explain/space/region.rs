//! The legal configurations in which some terms are false, and finding one's way in them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexSet;
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::domain::Domain;
use super::knob::Knob;
use super::propagate::{Clauses, Partial};
use crate::Random;
use crate::logic::{Assignment, Cnf, Lit, Solver, Term};

/// A fix is the smallest that the solver finds within so many conflicts for each size.
const CONFLICTS: u64 = 2_000;

/// Only the knobs that a constraint or a term names are looked at, so a million others are free.
#[derive(Clone)]
pub struct Region {
    domain: Arc<Domain>,
    /// The negations of the terms.
    avoided: Clauses,
    named: IndexSet<Knob, rustc_hash::FxBuildHasher>,
    /// What the region forces, and then what has been assumed. `None` if the region is empty.
    partial: Option<Partial>,
}

impl Region {
    pub fn anywhere(domain: &Arc<Domain>) -> Region {
        let (avoided, named) = Default::default();
        Region { domain: domain.clone(), avoided, named, partial: Some(domain.forced.clone()) }
    }

    pub fn avoiding<'a>(domain: &Arc<Domain>, terms: impl IntoIterator<Item = &'a Term>) -> Region {
        let mut region = Region::anywhere(domain);
        terms.into_iter().for_each(|term| region.exclude(term));
        region
    }

    /// Takes the configurations in which `term` holds out of the region.
    pub fn exclude(&mut self, term: &Term) {
        let Region { domain, avoided, named, partial } = self;
        let clause = term.lits().iter().map(|&lit| !lit).collect_vec();
        named.extend(domain.knobs_of(term));
        avoided.push(clause.clone());
        partial.take_if(|p| !p.require(&clause, &domain.space, [&domain.rules, avoided]));
    }

    /// Narrows the region to where `lits` hold, unless propagation shows that they cannot.
    pub fn assume(&mut self, lits: &[Lit]) -> bool {
        let Region { domain, avoided, partial, .. } = self;
        partial.as_mut().is_some_and(|p| p.assume(lits, &domain.space, [&domain.rules, avoided]))
    }

    /// The literals that are assumed or forced so far.
    pub fn trail(&self) -> &[Lit] {
        self.partial.as_ref().map_or(&[], |partial| &partial.trail)
    }

    /// Does `work`, and takes back whatever that assumed.
    pub fn supposing<T>(&mut self, work: impl FnOnce(&mut Region) -> T) -> T {
        let mark = self.trail().len();
        let result = work(self);
        self.partial.iter_mut().for_each(|partial| partial.backtrack(mark));
        result
    }

    /// Whether propagation finds nothing against `lits`. They may be impossible all the same.
    pub fn admits(&mut self, lits: &[Lit]) -> bool {
        self.supposing(|region| region.assume(lits))
    }

    /// Whether `lits` hold somewhere in the region.
    pub fn possible(&mut self, lits: &[Lit]) -> bool {
        self.supposing(|region| {
            region.assume(lits) && {
                let wishes = region.knobs().into_iter().filter_map(|knob| knob.settings().next());
                region.complete(&wishes.collect_vec())
            }
        })
    }

    /// Whether the configuration `x` is in the region.
    pub fn contains(&mut self, x: &Assignment) -> bool {
        let settings = self.knobs().into_iter().map(|knob| knob.setting(x)).collect_vec();
        self.domain.with_fixed(x) == *x
            && self.admits(&settings)
            && (self.possible(&settings) || self.domain.cut_short.load(Relaxed))
    }

    /// A configuration of the region in which `must` holds, as much like `wish` as comes easily.
    pub fn nearest(
        &mut self,
        wish: &Assignment,
        must: &Term,
        rng: &mut Random,
    ) -> Option<Assignment> {
        self.supposing(|region| {
            region.assume(must.lits()).then_some(())?;
            let x = region.domain.settle(wish, rng);
            // Each wish is followed until a clause forbids it, so their order decides which go.
            let mut wishes = region.knobs().into_iter().map(|knob| knob.setting(&x)).collect_vec();
            wishes.shuffle(rng);
            region.complete(&wishes).then(|| region.written_over(x))
        })
    }

    /// [`Region::nearest`], with as many of the terms `shunned` false as one pass over them allows.
    pub fn nearest_shunning(
        &self,
        shunned: &[Term],
        wish: &Assignment,
        must: &Term,
        rng: &mut Random,
    ) -> Option<Assignment> {
        let mut region = self.clone();
        for term in shunned {
            let mut narrower = region.clone();
            narrower.exclude(term);
            if narrower.possible(must.lits()) {
                region = narrower;
            }
        }
        region.nearest(wish, must, rng)
    }

    /// A configuration of the region that differs from `x` in as few knobs as possible.
    pub fn fewest_changes(&mut self, x: &Assignment, rng: &mut Random) -> Option<Assignment> {
        let kept = self.knobs().into_iter().map(|knob| knob.setting(x)).collect_vec();
        let changes = |y: &Assignment| kept.iter().filter(|&&lit| !y.satisfies(lit)).count();
        let mut best = self.nearest(x, &Term::default(), rng)?;
        let (mut solver, mut counter) = self.solver(&kept);

        // Sinz's sequential counter: `more_than[k]` is forced once over k knobs have changed.
        let mut more_than: Vec<Lit> = Vec::new();
        for &lit in &kept {
            let next = (0..changes(&best)).map(|_| Lit::new(counter.fresh(), true)).collect_vec();
            next.first().into_iter().for_each(|&one| solver.add_clause([lit, one]));
            for (k, &before) in more_than.iter().enumerate() {
                solver.add_clause([!before, next[k]]);
                next.get(k + 1).into_iter().for_each(|&up| solver.add_clause([lit, !before, up]));
            }
            more_than = next;
        }
        while let Some(fewer) = changes(&best).checked_sub(1)
            && solver.solve_assuming_within(&[!more_than[fewer]], CONFLICTS) == Some(true)
        {
            self.model(&solver).for_each(|lit| best.set(lit.var(), lit.value()));
        }
        Some(best)
    }

    /// The knobs that the constraints, the terms or the assumptions name.
    pub fn knobs(&self) -> Vec<Knob> {
        let space = &self.domain.space;
        let assumed = self.trail().iter().filter(|lit| lit.var() < space.vars());
        let assumed = assumed.map(|lit| space.knob(lit.var()));
        let others = self.named.iter().copied().chain(assumed).sorted_unstable();
        self.domain.ruled.iter().copied().merge(others).dedup().collect()
    }

    /// Assumes a setting for the knob of each of `wishes`: that one, or else the closest there is.
    fn complete(&mut self, wishes: &[Lit]) -> bool {
        let (domain, mark) = (self.domain.clone(), self.trail().len());
        let auxiliary = domain.auxiliary.iter().map(|&var| Lit::new(var, false));
        let mut decide = |wish: Lit| {
            self.assume(&[wish]) || {
                let others = domain.space.knob(wish.var()).settings().filter(|&s| s != wish);
                others.sorted_by_key(|s| s.var().abs_diff(wish.var())).any(|s| self.assume(&[s]))
            }
        };
        if wishes.iter().copied().chain(auxiliary).all(&mut decide) {
            return true;
        }
        // A dead end, which only a search can get out of.
        self.partial.iter_mut().for_each(|partial| partial.backtrack(mark));
        let (mut solver, _) = self.solver(wishes);
        let solved = solver.try_solve(self.trail());
        domain.cut_short.fetch_or(solved.is_err(), Relaxed);
        solved == Ok(true) && self.assume(&self.model(&solver).collect_vec())
    }

    fn written_over(&self, mut x: Assignment) -> Assignment {
        let vars = x.len();
        let knobs = self.trail().iter().filter(|lit| lit.var() < vars);
        knobs.for_each(|lit| x.set(lit.var(), lit.value()));
        x
    }

    /// A solver that knows the region and tries `wishes` first, and a source of unused variables.
    fn solver(&self, wishes: &[Lit]) -> (Solver, Cnf) {
        let Domain { space, rules, forced, .. } = &*self.domain;
        let (mut solver, mut choices) = (Solver::default(), Cnf::new(space.rules.vars));
        solver.cancel_by(&self.domain.cancel);
        wishes.iter().for_each(|&lit| solver.prefer(lit));
        for knob in self.knobs().into_iter().filter(|knob| matches!(knob, Knob::Choice(..))) {
            choices.exactly_one(&knob.settings().collect_vec());
        }
        for clause in rules.list.iter().chain(&self.avoided.list).chain(&choices.clauses) {
            let known = |lit: Lit| (lit.var() < space.rules.vars).then(|| forced.value(lit))?;
            if !clause.iter().any(|&lit| known(lit) == Some(true)) {
                solver.add_clause(clause.iter().copied().filter(|&lit| known(lit).is_none()));
            }
        }
        (solver, choices)
    }

    /// What the solver has found for the free variables of [`Region::knobs`].
    fn model(&self, solver: &Solver) -> impl Iterator<Item = Lit> {
        let vars = self.knobs().into_iter().flat_map(Knob::vars);
        let free = vars.filter(|&var| self.domain.forced.value(Lit::new(var, true)).is_none());
        free.map(|var| Lit::new(var, solver.value(var) == Some(true)))
    }
}
