//! What the constraints leave of a space, and of a formula.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rand::SeedableRng;

use super::domain::Domain;
use super::knob::Knob;
use super::names::Space;
use super::propagate::{Clauses, Partial};
use super::region::Region;
use crate::explain::error::{Error, MAX_VALUES};
use crate::explain::options::Options;
use crate::logic::{Assignment, Dnf, Lit, Term};
use crate::{Cancel, Random};

/// The configurations of `space` that a search with these options may run.
pub fn legal(space: Space, options: &Options, cancel: &Cancel) -> Result<Arc<Domain>, Error> {
    let isolating = options.only_isolates();
    let mut listed =
        space.choices().iter().filter(|(_, vars)| !(isolating && space.is_ordered(vars.start)));
    if let Some((choice, _)) = listed.find(|(_, vars)| vars.len() > MAX_VALUES) {
        return Err(Error::ValueCount(choice.name.clone()));
    }
    let whole = Arc::new(restricted(space, &[], cancel)?);
    let mut anywhere = Region::anywhere(&whole);
    if !anywhere.possible(&[]) {
        return Err(if whole.cut_short.load(Relaxed) {
            Error::Cancelled
        } else {
            Error::Unsatisfiable
        });
    }
    for (kind, given) in [("failing", &options.failing), ("passing", &options.passing)] {
        for (i, x) in given.iter().enumerate() {
            whole.space.validate(x)?;
            if !anywhere.contains(x) {
                return Err(Error::BreaksRule { kind, number: i + 1 });
            }
        }
    }
    let mut fixed = if options.between { agreed(options, &whole.space)? } else { Vec::new() };
    anywhere.assume(&fixed);
    fixed.extend(backbone(anywhere, &whole)?);
    let space = Arc::into_inner(whole).expect("its one region is gone").space;
    let mut domain = restricted(space, &fixed, cancel)?;
    if !isolating {
        domain.thresholds = domain.choices().into_iter().flat_map(Knob::thresholds).collect();
    }
    Ok(Arc::new(domain))
}

fn restricted(space: Space, fixed: &[Lit], cancel: &Cancel) -> Result<Domain, Error> {
    let (mut rules, none) = (Clauses::default(), Clauses::default());
    space.rules.clauses.iter().for_each(|clause| rules.push(clause.clone()));
    let mut forced = Partial::new(space.rules.vars);
    let one_value = space.choices().iter().filter(|(_, vars)| vars.len() == 1);
    let one_value = one_value.map(|(_, vars)| Lit::new(vars.start, true));
    if !forced.assume(
        &one_value.chain(fixed.iter().copied()).collect_vec(),
        &space,
        [&rules, &none],
    ) || !rules.list.iter().all(|clause| forced.require(clause, &space, [&rules, &none]))
    {
        return Err(Error::Unsatisfiable);
    }
    let vars = space.vars();
    let (mut free, mut fixed) = [true, false].map(|value| Assignment::constant(vars, value)).into();
    for lit in std::mem::take(&mut forced.trail).into_iter().filter(|lit| lit.var() < vars) {
        free.set(lit.var(), false);
        fixed.set(lit.var(), lit.value());
    }
    let open = rules.list.iter().filter(|c| !c.iter().any(|&l| forced.value(l) == Some(true)));
    let named = open.flatten().filter(|&&lit| forced.value(lit).is_none()).map(|lit| lit.var());
    let (named, auxiliary): (Vec<_>, _) = named.sorted_unstable().dedup().partition(|&v| v < vars);
    let ((ruled, thresholds, cut_short), cancel) = (Default::default(), cancel.clone());
    let mut domain = Domain {
        space,
        free,
        fixed,
        ruled,
        auxiliary,
        rules,
        forced,
        thresholds,
        cancel,
        cut_short,
    };
    domain.ruled = domain.knobs(named);
    Ok(domain)
}

/// The literals on which the given configurations all agree.
fn agreed(options: &Options, space: &Space) -> Result<Vec<Lit>, Error> {
    let ([first, ..], [_, ..]) = (&options.failing[..], &options.passing[..]) else {
        return Err(Error::NothingBetween);
    };
    let given = || options.failing.iter().chain(&options.passing);
    let lits = (0..first.len()).map(|var| first.lit(var));
    let mut agreed = lits.filter(|&lit| given().all(|x| x.satisfies(lit))).collect_vec();
    // The values of an ordered choice between those that were given lie between them too.
    for (_, vars) in space.choices().iter().filter(|(_, vars)| space.is_ordered(vars.start)) {
        let values = given().map(|x| space.knob(vars.start).setting(x).var());
        let (least, most) = values.minmax().into_option().unwrap_or_default();
        agreed.retain(|lit| least == most || !(least..most).contains(&lit.var()));
    }
    if agreed.len() == first.len() { Err(Error::NothingBetween) } else { Ok(agreed) }
}

/// The negations of the settings that no configuration of `region` has.
fn backbone(mut region: Region, domain: &Domain) -> Result<Vec<Lit>, Error> {
    let rng = &mut Random::seed_from_u64(0);
    let mut unseen = domain.ruled.iter().flat_map(|knob| knob.settings()).collect_vec();
    let (mut wish, mut backbone) = (domain.extreme(false), Vec::new());
    while let Some(setting) = unseen.pop() {
        unseen.iter().for_each(|lit| wish.set(lit.var(), lit.value()));
        match region.nearest(&wish, &setting.into(), rng) {
            Some(x) => unseen.retain(|&lit| !x.satisfies(lit)),
            None if domain.cut_short.load(Relaxed) => return Err(Error::Cancelled),
            None => backbone.extend(region.assume(&[!setting]).then_some(!setting)),
        }
    }
    Ok(backbone)
}

/// A prime, irredundant formula that equals `dnf` on the legal configurations, narrowest first.
pub fn simplify(dnf: &Dnf, domain: &Arc<Domain>) -> Dnf {
    let dnf = dnf.minimised();
    if domain.is_plain() {
        return dnf;
    }
    let excluding: Dnf = dnf.terms.iter().map(|term| domain.by_exclusion(term)).collect();
    let mut outside = (Dnf::default(), Region::anywhere(domain));
    let prime = excluding.minimised_by(|cover, term: &Term| {
        if outside.0 != *cover {
            outside = (cover.clone(), Region::avoiding(domain, &cover.terms));
        }
        !outside.1.possible(term.lits())
    });
    let terms = prime.terms.iter().map(|term| domain.canonical(term));
    terms.sorted_by_cached_key(|term| domain.knobs_of(term).len()).collect()
}
