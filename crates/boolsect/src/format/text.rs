//! What every reader of text shares: decoding, lines, and errors that name a line.

use std::borrow::Cow;

/// Why an input was refused. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct FormatError {
    /// Where, counting from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl FormatError {
    /// An error on `line`, counting from 1.
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        FormatError { line, cause: cause.into() }
    }
}

/// The text of a file: UTF-8, or whatever its byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FormatError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = lines(&text).take_while(|line| !line.contains('\u{fffd}')).count() + 1;
        return Err(FormatError::new(line, "this is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(text)
}

/// The lines of `text`. LF, CRLF and CR each end one.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.split('\r'))
}

/// [`str::trim`], but quick where there is nothing to trim.
#[inline]
pub(super) fn trimmed(text: &str) -> &str {
    let is_solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    let bytes = text.as_bytes();
    if is_solid(bytes.first()) && is_solid(bytes.last()) { text } else { text.trim() }
}

/// The number of line ends in `text`, be they LF, CRLF or CR.
pub(super) fn line_ends(text: &[u8]) -> usize {
    let lone = memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone.count()
}

/// The lines that say something, with their numbers, and without `#` comments or Markdown fences.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = lines(text).map(|line| line.split('#').next().unwrap_or(line).trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with("```"))
}
