//! Reading expressions.

use std::ops::Range;

use super::{Expr, Lit, Var};

/// The deepest nesting of parentheses that [`Expr::parse`] accepts.
pub const MAX_NESTING: usize = 200;

/// Why a text is no expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at character {column}: {cause}")]
pub struct ParseError {
    /// Where, counting characters from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

impl Expr {
    /// Reads an expression. `variable` gives the number of each name, or `None` to refuse it.
    ///
    /// From the tightest, the operators are `!`, `&`, `^`, `|` and `->` (implies). A name with
    /// other characters than letters, digits and `_-+.:/=@%` goes in single or double quotes, in
    /// which `\` escapes the next character. `level in {2, 3}` is short for `level=2 | level=3`.
    ///
    /// ```
    /// use boolsect::logic::{Assignment, Expr};
    ///
    /// let names = ["fast-math", "my plugin"];
    /// let position = |name: &str| names.iter().position(|known| *known == name);
    /// let expr = Expr::parse("fast-math & !'my plugin'", position)?;
    /// assert!(expr.eval(&Assignment::from_ones(2, [0])));
    /// assert_eq!(expr.display(|var| names[var]), r#"fast-math & !"my plugin""#);
    /// # Ok::<(), boolsect::logic::ParseError>(())
    /// ```
    pub fn parse(
        text: &str,
        mut variable: impl FnMut(&str) -> Option<Var>,
    ) -> Result<Expr, ParseError> {
        Expr::parse_ordered(text, &mut variable, &|_| None)
    }

    /// The same with `<`, `<=`, `>` and `>=` between a name and a value. `among` gives the variables
    /// of all the values, in order, for the variable `NAME=VALUE` of an ordered choice.
    pub(crate) fn parse_ordered(
        text: &str,
        variable: &mut dyn FnMut(&str) -> Option<Var>,
        among: &dyn Fn(Var) -> Option<Range<Var>>,
    ) -> Result<Expr, ParseError> {
        let mut parser = Parser { text, rest: text.trim_start(), depth: 0, variable, among };
        let expr = parser.implication()?;
        match parser.rest.chars().next() {
            None => Ok(expr),
            Some(c) => Err(parser.error(format!("expected &, ^, | or ->, found `{c}`"))),
        }
    }
}

/// Whether a name needs no quotes.
pub(super) fn is_bare(name: &str) -> bool {
    !matches!(name, "" | "true" | "false" | "in") && name.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_-+.:/=@%".contains(c)
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to read. It never starts with white space.
    rest: &'a str,
    depth: usize,
    variable: &'a mut dyn FnMut(&str) -> Option<Var>,
    among: &'a dyn Fn(Var) -> Option<Range<Var>>,
}

type Parsed<T = Expr> = Result<T, ParseError>;

impl<'a> Parser<'a> {
    /// `a -> b -> c` is `a -> (b -> c)`, which is `!a | !b | c`.
    fn implication(&mut self) -> Parsed {
        let join = |mut parts: Vec<Expr>| {
            let conclusion = parts.pop();
            Expr::Or(parts.into_iter().map(|premise| !premise).chain(conclusion).collect())
        };
        self.chain("->", join, |p| {
            p.chain("|", Expr::Or, |p| {
                p.chain("^", Expr::Xor, |p| p.chain("&", Expr::And, Self::factor))
            })
        })
    }

    fn chain(
        &mut self,
        operator: &str,
        join: fn(Vec<Expr>) -> Expr,
        part: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn factor(&mut self) -> Parsed {
        let mut negated = false;
        while self.eat("!") {
            negated = !negated;
        }
        let atom = if self.eat("(") { self.parenthesised()? } else { self.atom()? };
        Ok(if negated { !atom } else { atom })
    }

    fn parenthesised(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("parentheses nest more than {MAX_NESTING} deep")));
        }
        let inner = self.implication()?;
        self.expect(")")?;
        self.depth -= 1;
        Ok(inner)
    }

    fn atom(&mut self) -> Parsed {
        if self.eat_word("true") {
            return Ok(Expr::And(Vec::new()));
        }
        if self.eat_word("false") {
            return Ok(Expr::Or(Vec::new()));
        }
        let start = self.rest;
        let name = self.name()?;
        if let Some(operator) =
            ["<=", ">=", "<", ">"].into_iter().find(|operator| self.eat(operator))
        {
            return self.comparison(&name, operator);
        }
        if !self.eat_word("in") {
            return self.resolve(&name, start);
        }
        self.expect("{")?;
        let mut values = Vec::new();
        while values.is_empty() || self.eat(",") {
            let start = self.rest;
            let value = self.name()?;
            values.push(self.resolve(&format!("{name}={value}"), start)?);
        }
        self.expect("}")?;
        Ok(Expr::Or(values))
    }

    fn comparison(&mut self, name: &str, operator: &str) -> Parsed {
        let (start, value) = (self.rest, self.name()?);
        let var = (self.variable)(&format!("{name}={value}"));
        let Some((var, all)) = var.and_then(|var| Some((var, (self.among)(var)?))) else {
            self.rest = start;
            return Err(self.error(format!("`{value}` is no value of an ordered knob `{name}`")));
        };
        let cut = var + usize::from(matches!(operator, "<=" | ">"));
        let values = if operator.starts_with('<') { all.start..cut } else { cut..all.end };
        Ok(Expr::Or(values.map(|var| Expr::Lit(Lit::new(var, true))).collect()))
    }

    fn resolve(&mut self, name: &str, start: &'a str) -> Parsed {
        let Some(var) = (self.variable)(name) else {
            self.rest = start;
            return Err(self.error(format!("unknown name `{name}`")));
        };
        Ok(Expr::Lit(Lit::new(var, true)))
    }

    fn name(&mut self) -> Parsed<String> {
        let mut chars = self.rest.chars();
        let Some(quote @ ('"' | '\'')) = chars.next() else {
            let word = self.word();
            if word.is_empty() {
                return Err(self.error("expected a name".into()));
            }
            self.eat(word);
            return Ok(word.to_owned());
        };
        let mut name = String::new();
        while let Some(c) = chars.next() {
            if c == quote {
                self.rest = chars.as_str().trim_start();
                return Ok(name);
            }
            name.extend(if c == '\\' { chars.next() } else { Some(c) });
        }
        Err(self.error("this quote is never closed".into()))
    }

    /// The bare word ahead, which stops short of `->`.
    fn word(&self) -> &'a str {
        let rest = self.rest;
        let end =
            rest.char_indices().find(|&(i, c)| !is_name_char(c) || rest[i..].starts_with("->"));
        &rest[..end.map_or(rest.len(), |(i, _)| i)]
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(word)
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        rest.inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    fn error(&self, cause: String) -> ParseError {
        let read = &self.text[..self.text.len() - self.rest.len()];
        ParseError { column: read.chars().count() + 1, cause }
    }
}
