//! Messages for a user who gave the options as keywords.

use clap::Args;
use regex::{Captures, Regex};

use super::Spec;
use crate::Error;

impl Error {
    /// The message, with each option named by its field of [`Spec`] rather than by its flag.
    ///
    /// What a message quotes is left alone: anything in backticks, and the lines after the first.
    pub fn with_keywords(&self) -> String {
        let options = Spec::augment_args(clap::Command::default());
        let respell = |found: &Captures| {
            let flag = found.name("flag").map(|flag| flag.as_str());
            match options.get_arguments().find(|arg| flag.is_some() && arg.get_long() == flag) {
                Some(option) => format!("`{}`", option.get_id()),
                None => found[0].to_owned(),
            }
        };
        let quote_or_flag = Regex::new(r"(?s)`.*?`|\n.*|\B--(?<flag>[a-z-]+)");
        quote_or_flag.expect("it is valid").replace_all(&self.to_string(), respell).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_respelled_and_quotations_are_not() {
        let usage = Error::Usage("give --choice or --max-runs, not --other, a--seed or `--env`");
        assert_eq!(
            usage.with_keywords(),
            "give `choices` or `max_runs`, not --other, a--seed or `--env`"
        );
        let broken = Error::Broken { status: 127, output: "make --jobs".into() }.with_keywords();
        assert!(broken.contains("`fail_status`") && broken.ends_with("\nmake --jobs"), "{broken}");
    }
}
