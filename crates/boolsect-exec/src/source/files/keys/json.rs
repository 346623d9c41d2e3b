//! JSON, with the comments and trailing commas that files of settings often have.

use boolsect::format::FormatError;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Node, error_at};

/// The one value of `text`, unless it is blank.
pub fn read(text: &str) -> Result<Vec<Node>, FormatError> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options);
    let parsed = parsed.map_err(|error| error_at(text, error.range().start, error.kind()))?;
    Ok(parsed.value.iter().map(|value| node(value, text)).collect())
}

fn node(value: &Value, text: &str) -> Node {
    let span = value.start()..value.end();
    let member = |member: &ObjectProp| Node {
        key: Some(member.name.as_str().to_owned()),
        span: member.start()..member.end(),
        ..node(&member.value, text)
    };
    let entries = match value {
        Value::Object(object) => object.properties.iter().map(member).collect(),
        Value::Array(array) => array.elements.iter().map(|item| node(item, text)).collect(),
        _ => return Node::scalar(span),
    };
    Node::bracketed(span, entries, text)
}
