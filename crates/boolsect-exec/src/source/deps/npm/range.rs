//! npm's ranges of versions, which are Cargo's but for their spelling.

use itertools::Itertools;

/// Whether `range` takes `version`, unless one of them is something else, such as a tag or an address.
pub fn takes(range: &str, version: &str) -> Option<bool> {
    let version = version.parse().ok()?;
    let one = |range: &str| {
        let words = range.split_whitespace().collect_vec();
        let bounds = match words[..] {
            [] => vec!["*".to_owned()],
            [low, "-", high] => vec![format!(">={low}"), format!("<={high}")],
            _ => words.iter().fold(Vec::<String>::new(), |mut bounds, word| {
                match bounds.last_mut().filter(|last| last.ends_with(['<', '>', '=', '~', '^'])) {
                    Some(operator) => operator.push_str(word),
                    // To Cargo a bare version is a `^`.
                    None if word.starts_with(|c: char| c.is_ascii_digit()) => {
                        bounds.push(format!("={word}"))
                    }
                    None => bounds.push((*word).to_owned()),
                }
                bounds
            }),
        };
        Some(semver::VersionReq::parse(&bounds.join(",")).ok()?.matches(&version))
    };
    range.split("||").map(one).fold_options(false, |any, takes| any || takes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_mean_what_they_do_to_npm() {
        for range in
            ["1.2.3", "^1.0.0", "~1.2", "1.x", "*", "", ">= 1.1 < 2", "1 - 1.2", "0.1 || 1"]
        {
            assert_eq!(takes(range, "1.2.3"), Some(true), "{range}");
        }
        for range in ["1.2.0", "~1.1.0", "1.1.x", ">1 <3", "1.0.0 - 1.2.2", "^0.1 || ^2"] {
            assert_eq!(takes(range, "1.2.3"), Some(false), "{range}");
        }
        assert_eq!(takes("npm:other@1", "1.2.3"), None);
    }
}
