//! Environment markers (PEP 508), which say whether a requirement is for this platform.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifier};
use regex::Regex;

use super::requirements::normal;

/// What a marker may ask about.
pub struct Environment<'a> {
    pub variables: &'a BTreeMap<String, String>,
    /// The extras and the groups that are installed.
    pub extras: &'a [String],
}

type Tokens<'t> = Peekable<std::vec::IntoIter<&'t str>>;

impl Environment<'_> {
    pub fn meets(&self, marker: &str) -> Result<bool, String> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"'[^']*'|"[^"]*"|[<>=!~]+|[A-Za-z_.]+|\S"#).expect("it is valid")
        });
        let tokens: Vec<_> = TOKEN.find_iter(marker).map(|token| token.as_str()).collect();
        let tokens = &mut tokens.into_iter().peekable();
        let holds = self.any(tokens, 0).filter(|_| tokens.next().is_none());
        holds.ok_or_else(|| format!("`{}` is no environment marker", marker.trim()))
    }

    fn any(&self, tokens: &mut Tokens, depth: usize) -> Option<bool> {
        let (mut any, mut all) = (false, self.one(tokens, depth)?);
        while let Some(word) = tokens.next_if(|&word| word == "and" || word == "or") {
            let next = self.one(tokens, depth)?;
            (any, all) = if word == "and" { (any, all && next) } else { (any || all, next) };
        }
        Some(any || all)
    }

    fn one(&self, tokens: &mut Tokens, depth: usize) -> Option<bool> {
        const DEEPEST: usize = 100;
        let left = tokens.next()?;
        if left == "(" && depth < DEEPEST {
            return self.any(tokens, depth + 1).filter(|_| tokens.next() == Some(")"));
        }
        let negated = tokens.next_if_eq(&"not").is_some();
        let (operator, right) = (tokens.next()?, tokens.next()?);
        let is_set = |word| ["extra", "extras", "dependency_groups"].contains(&word);
        if is_set(left) || is_set(right) {
            let name = normal(self.value(if is_set(left) { right } else { left })?);
            return Some(
                self.extras.iter().any(|extra| normal(extra) == name)
                    != (negated || operator == "!="),
            );
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        let versions = format!("{operator}{right}")
            .parse::<VersionSpecifier>()
            .ok()
            .zip(left.parse::<Version>().ok());
        Some(match (operator, versions) {
            ("in", _) => right.contains(left) != negated,
            (_, Some((specifier, version))) => specifier.contains(&version),
            ("==" | "===" | "~=", _) => left == right,
            ("!=", _) => left != right,
            ("<", _) => left < right,
            ("<=", _) => left <= right,
            (">", _) => left > right,
            (">=", _) => left >= right,
            _ => return None,
        })
    }

    fn value<'t>(&'t self, token: &'t str) -> Option<&'t str> {
        let text = token.strip_prefix(['\'', '"']).and_then(|rest| rest.strip_suffix(['\'', '"']));
        text.or_else(|| self.variables.get(&token.replace('.', "_")).map(String::as_str))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_compare_versions_as_versions_and_the_rest_as_text() {
        let variables = [
            ("python_version", "3.11"),
            ("python_full_version", "3.11.7"),
            ("sys_platform", "linux"),
        ];
        let variables = &variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let environment = Environment { variables, extras: &["My_Tests".into()] };
        for (marker, holds) in [
            ("python_version > '3.9'", true),
            ("'3.9' >= python_version", false),
            ("python_full_version == \"3.11.*\"", true),
            ("sys_platform=='linux' or sys_platform == 'a' and sys_platform == 'b'", true),
            ("(sys_platform=='linux' or sys_platform == 'a') and sys_platform == 'b'", false),
            ("'lin' not in sys_platform", false),
            ("extra == 'my-tests' and extra != 'gpu' and 'gpu' not in extras", true),
        ] {
            assert_eq!(environment.meets(marker), Ok(holds), "{marker}");
        }
        for marker in ["", "colour == 'red'", "(sys_platform == 'a'", "sys_platform == 'a' b"] {
            assert!(environment.meets(marker).is_err(), "{marker}");
        }
    }
}
