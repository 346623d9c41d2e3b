//! Versions, in each ecosystem's own order.

/// A version that can be compared with others of its ecosystem.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Python(pep440_rs::Version),
    Semantic(semver::Version),
}

impl Version {
    pub fn python(text: &str) -> Option<Version> {
        text.parse().ok().map(Version::Python)
    }

    pub fn semantic(text: &str) -> Option<Version> {
        text.parse().ok().map(Version::Semantic)
    }

    pub fn is_prerelease(&self) -> bool {
        match self {
            Version::Python(version) => version.any_prerelease(),
            Version::Semantic(version) => !version.pre.is_empty(),
        }
    }

    /// Its numbers up to the first that is not 0. Releases that share them are meant to be
    /// compatible, and Cargo takes only one of them.
    pub fn series(&self) -> Vec<u64> {
        let mut numbers = match self {
            Version::Python(version) => version.release().to_vec(),
            Version::Semantic(version) => vec![version.major, version.minor, version.patch],
        };
        numbers.truncate(numbers.iter().take_while(|&&number| number == 0).count() + 1);
        numbers
    }
}

/// Whether two semantic versions are of one series.
pub fn are_compatible(a: &str, b: &str) -> bool {
    let series = |text| Version::semantic(text).map(|version| version.series());
    a == b || series(a).is_some() && series(a) == series(b)
}
