//! The protocols, by the names that users give.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// The queries that a learner may ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Protocol {
    Membership,
    Equivalence,
    #[default]
    MembershipAndEquivalence,
    Subset,
    Superset,
    SubsetAndSuperset,
    Projective,
    /// Predictions alone. The teacher presents an instance that the learner gets wrong for as long as
    /// there is one, and only those count.
    Mistakes,
    MistakesAndMembership,
    ConstrainedInstance,
}

impl Protocol {
    /// Every protocol, with its name.
    pub const ALL: [(Protocol, &'static str); 10] = [
        (Protocol::Membership, "membership"),
        (Protocol::Equivalence, "equivalence"),
        (Protocol::MembershipAndEquivalence, "membership+equivalence"),
        (Protocol::Subset, "subset"),
        (Protocol::Superset, "superset"),
        (Protocol::SubsetAndSuperset, "subset+superset"),
        (Protocol::Projective, "projective"),
        (Protocol::Mistakes, "mistakes"),
        (Protocol::MistakesAndMembership, "mistakes+membership"),
        (Protocol::ConstrainedInstance, "constrained-instance"),
    ];

    /// Whether it has membership queries, or can simulate them.
    pub(super) fn has_membership(self) -> bool {
        !matches!(self, Protocol::Equivalence | Protocol::Mistakes)
    }

    /// Whether it has equivalence queries, or can simulate them.
    pub(super) fn has_equivalence(self) -> bool {
        use Protocol::{ConstrainedInstance, Membership, Subset, Superset};
        !matches!(self, Membership | Subset | Superset | ConstrainedInstance)
    }

    /// Whether its membership and equivalence queries have to be put as other kinds.
    pub(super) fn is_simulated(self) -> bool {
        use Protocol::{ConstrainedInstance, Projective, Subset, SubsetAndSuperset, Superset};
        matches!(self, Subset | Superset | SubsetAndSuperset | Projective | ConstrainedInstance)
    }

    pub(super) fn counts_mistakes(self) -> bool {
        matches!(self, Protocol::Mistakes | Protocol::MistakesAndMembership)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Protocol::ALL[*self as usize].1)
    }
}

impl FromStr for Protocol {
    type Err = String;

    fn from_str(text: &str) -> Result<Protocol, String> {
        let known = Protocol::ALL.iter().find(|(_, name)| *name == text);
        let names = || Protocol::ALL.iter().map(|(_, name)| name).join(", ");
        known.map(|known| known.0).ok_or_else(|| format!("the protocols are {}", names()))
    }
}
