//! The format of libsvm, SVMlight and XGBoost: `label[:weight] [qid:n] index:value ... [# comment]`.

use super::fields::Splitter;
use super::{Layout, Parsed, read_weight, shown};
use crate::learn::online::{Head, Rows, read_number};

/// The dialects disagree on two things, and the first rows of a file settle both.
#[derive(Clone, Debug, Default)]
pub(super) struct Parser {
    splitter: Splitter,
    needs_labels: bool,
    /// Whether rows start with a label, so that `1:0.5` there is one with a weight.
    has_labels: Option<bool>,
    negative: Option<Negative>,
}

/// How a file writes label 0.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Negative {
    Zero,
    /// As in SVMlight, where a 0 marks a row that has no label.
    MinusOne,
}

impl Parser {
    pub fn new(needs_labels: bool) -> Self {
        Parser { needs_labels, has_labels: needs_labels.then_some(true), ..Parser::default() }
    }

    /// Whether no later row can change how rows are read.
    pub fn is_settled(&self) -> bool {
        self.negative.is_some()
    }

    pub fn parse(&mut self, line: &str, layout: &Layout, rows: &mut Rows) -> Parsed {
        let line = &line[..memchr::memchr(b'#', line.as_bytes()).unwrap_or(line.len())];
        if line.trim_ascii().is_empty() {
            return Ok(None);
        }
        let (head, line) = self.head(line, layout)?;
        let offset = rows.store(line);
        self.splitter.split(line, |field| {
            let name = &line[field.name.clone()];
            let is_index = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
            match field.value(line).map(read_number) {
                _ if field.before_bar => {
                    return Err(
                        "libsvm has no |; for Vowpal Wabbit text, set --format to vw".into()
                    );
                }
                Some(Some(value)) if is_index && value != 0.0 => {
                    let name = offset + field.name.start..offset + field.name.end;
                    rows.add_stored(name.clone());
                    rows.add_number(name, value);
                }
                Some(Some(_)) if is_index || name == "qid" => {}
                None if name.is_empty() => {}
                _ => {
                    let field = shown(&line[field.name.start..field.end]);
                    return Err(format!("{field} is not a whole number, a colon and a number"));
                }
            }
            Ok(())
        })?;
        rows.drop_ones();
        Ok(Some(head))
    }

    /// The head of a row, and the rest of it. After a space, a pair is always an attribute.
    fn head<'a>(&mut self, line: &'a str, layout: &Layout) -> Result<(Head, &'a str), String> {
        let row = line.trim_ascii();
        let length = row.bytes().position(|byte| b" \t|".contains(&byte)).unwrap_or(row.len());
        let (first, rest) = row.split_at(length);
        let pair = first.split_once(':');
        let is_label = pair.is_none() || first.starts_with(['+', '-']);
        let has_labels = *self.has_labels.get_or_insert(is_label);
        if !has_labels || layout.names_labels() {
            self.negative = Some(Negative::Zero);
        }
        match pair {
            None => Ok((Head::labelled(self.label(first, layout)?), rest)),
            Some((label, weight))
                if is_label || has_labels && line.starts_with(first) && label != "qid" =>
            {
                let hint = |cause| format!("{cause}. Start a row that has no label with a space");
                let label = self.label(label, layout).map_err(hint)?;
                Ok((Head { weight: read_weight(weight)?, ..Head::labelled(label) }, rest))
            }
            Some(_) => Ok((Head::labelled(None), row)),
        }
    }

    fn label(&mut self, text: &str, layout: &Layout) -> Result<Option<bool>, String> {
        let label = layout.read_labels(text)?;
        if label != Some(false) || layout.names_labels() {
            return Ok(label);
        }
        let this = if text.starts_with('-') { Negative::MinusOne } else { Negative::Zero };
        match (*self.negative.get_or_insert(this), this) {
            (Negative::MinusOne, Negative::Zero) => Ok(None),
            (Negative::Zero, Negative::MinusOne) if self.needs_labels => Err(
                "beside the label -1, a 0 is no label, but earlier rows with 0 have been learned as \
                 negative; move a row with -1 to the top or, if both are negative, set --positive to 1"
                    .into(),
            ),
            _ => Ok(label),
        }
    }
}
