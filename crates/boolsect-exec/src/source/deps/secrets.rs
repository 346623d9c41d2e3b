//! Credentials in addresses. They are masked in all that is kept or shown, and a worker reads them
//! again from the user's own files.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "****";

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"://(?:(?<user>[^\s/"]+)@)?(?<place>[^\s"'`?#]*)(?:\?(?<query>[^\s"'`#]+))?"#;
    Regex::new(pattern).expect("it is valid")
});

/// `text` without the users, passwords and queries of its addresses.
pub fn mask(text: &str) -> Cow<'_, str> {
    ADDRESS.replace_all(text, masked)
}

fn masked(address: &Captures) -> String {
    let user = address.name("user").map(|user| match user.as_str() {
        "git" => "git@".to_owned(),
        _ => format!("{MASK}@"),
    });
    // Cargo and uv name a git revision in the query.
    let is_revision = |query: &str| {
        !query.contains('&') && ["rev=", "tag=", "branch="].iter().any(|key| query.starts_with(key))
    };
    let query = address.name("query").map(|query| match query.as_str() {
        query if is_revision(query) => format!("?{query}"),
        _ => format!("?{MASK}"),
    });
    format!("://{}{}{}", user.unwrap_or_default(), &address["place"], query.unwrap_or_default())
}

pub fn is_masked(text: &str) -> bool {
    text.contains(MASK)
}

/// `text` with its masked addresses as one of `originals` has them, where later ones win. An
/// address that none has goes without, so that a keyring or a `.netrc` may still serve.
pub fn unmask(text: &str, originals: &[String]) -> String {
    let addresses = originals.iter().flat_map(|original| ADDRESS.captures_iter(original));
    let known: HashMap<_, _> =
        addresses.map(|found| (masked(&found), found[0].to_owned())).collect();
    let restore = |found: &Captures| match known.get(&found[0]) {
        Some(original) => original.clone(),
        None => found[0].replace(&format!("{MASK}@"), "").replace(&format!("?{MASK}"), ""),
    };
    ADDRESS.replace_all(text, restore).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_come_back() {
        let text = "-i https://me:p@ss@x.test/simple\n\"https://x.test/@a/b.tgz?token=t\" \
                    git+ssh://git@x.test/a?rev=1#1 git+https://token@x.test/a@v1";
        let masked = mask(text);
        assert_eq!(
            masked,
            "-i https://****@x.test/simple\n\"https://x.test/@a/b.tgz?****\" \
             git+ssh://git@x.test/a?rev=1#1 git+https://****@x.test/a@v1"
        );
        assert_eq!(unmask(&masked, &[text.to_owned()]), text);
        assert!(!is_masked(&unmask(&masked, &[])));
    }
}
