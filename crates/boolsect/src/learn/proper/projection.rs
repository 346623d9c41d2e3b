//! BCG's projection trick: a cube on which a small formula speaks for the majority.

use super::Representation;
use crate::Cancel;
use crate::logic::{Dnf, Lit, Term, Var};
use crate::protocol::Stop;

/// The majority of a set of concepts, which need not be small itself.
pub(super) trait Majority<R> {
    /// A member of `R` of size at most m that equals the majority on `cube`, if one is at hand.
    /// On a single assignment there is one.
    fn matched_on(&mut self, cube: &Term) -> Option<R>;

    /// A variable that `cube` leaves free, on which to split it.
    fn split(&self, cube: &Term) -> Var;
}

/// A cube outside `confirmed`, in part at least, and a formula of size about 2m that equals the
/// majority on it.
///
/// It moves to a half on which nothing matches the majority, until both halves have a match, and
/// joins those. As no concept agrees with the result on the whole cube, the teacher has to refute it.
pub(super) fn find_query<R: Representation>(
    majority: &mut impl Majority<R>,
    confirmed: &Dnf,
    cancel: &Cancel,
) -> Result<(Term, R), Stop> {
    let mut cube = Term::default();
    if let Some(h) = majority.matched_on(&cube) {
        return Ok((cube, h));
    }
    'descend: loop {
        cancel.check()?;
        let var = majority.split(&cube);
        let halves = [false, true].map(|value| cube.with(Lit::new(var, value)));
        let mut matches = [None, None];
        for (half, matched) in halves.iter().zip(&mut matches) {
            if !confirmed.covers(half) {
                *matched = majority.matched_on(half);
                if matched.is_none() {
                    cube = half.clone();
                    continue 'descend;
                }
            }
        }
        let [low, high] = halves;
        return Ok(match matches {
            [Some(h0), Some(h1)] => (cube, R::join(var, h0, h1)),
            [Some(h), None] => (low, h),
            [None, Some(h)] => (high, h),
            [None, None] => unreachable!("the cube is not confirmed, so one of its halves is not"),
        });
    }
}
