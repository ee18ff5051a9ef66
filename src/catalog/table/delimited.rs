//! The rows of delimited text, read so that one stray quotation mark cannot swallow others.

use std::fmt;
use std::path::Path;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::Row;
use crate::error::{Error, Result};

const MAX_LINE_BYTES: usize = 8 << 20;
/// The lines that a stray quote swallowed are read again. If every line has one that swallows all
/// the rest, that takes quadratic time, so reading stops after this many times the text's length.
const MAX_REREADS: usize = 64;

/// Refuses text that is not a table at all, before its one endless row is parsed.
pub fn check_line_lengths(path: &Path, text: &str) -> Result<()> {
    // Looking in fixed blocks is quick, and finds every line that is twice the limit or more.
    for block in text.as_bytes().as_chunks::<MAX_LINE_BYTES>().0 {
        if !block.iter().any(|&byte| is_line_break(byte)) {
            return Err(Error::file(
                path,
                "it has a line longer than the limit of 8 MiB",
            ));
        }
    }
    Ok(())
}

/// A quotation mark that opens a cell and is not properly closed, in a row that cannot be mended.
#[derive(Debug)]
pub struct BadQuote {
    pub row: usize,
    /// The last line that was passed over with it.
    last_row: usize,
}

impl fmt::Display for BadQuote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a quotation mark (\") opens a cell and is never closed")?;
        if self.last_row > self.row {
            write!(f, ", so nothing up to row {} can be read", self.last_row)?;
        }
        write!(
            f,
            "; remove the stray quote, or double it inside a quoted cell"
        )
    }
}

/// The rows of a text that are not blank.
pub struct Delimited<'a> {
    text: &'a str,
    separator: u8,
    /// How many cells a row should have, once that is known.
    width: Option<usize>,
    reader: Reader<&'a [u8]>,
    /// Where in the text the reader started.
    origin: usize,
    record: StringRecord,
    /// How far the lines have been counted, and the number of the line there.
    counted: usize,
    line: usize,
    /// How many bytes stray quotes have swallowed so far.
    swallowed: usize,
}

impl<'a> Delimited<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        Self {
            text,
            separator,
            width: None,
            reader: reader(text, separator),
            origin: 0,
            record: StringRecord::new(),
            counted: 0,
            line: 1,
            swallowed: 0,
        }
    }

    pub fn with_width(mut self, width: usize) -> Self {
        self.width = Some(width);
        self
    }

    /// The number of the line at this position, which must not be before the last one asked for.
    fn line_at(&mut self, position: usize) -> usize {
        let passed = &self.text.as_bytes()[self.counted..position];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count();
        // Old Mac files end their lines with a carriage return alone.
        if passed.contains(&b'\r') {
            for (offset, &byte) in passed.iter().enumerate() {
                if byte == b'\r' && passed.get(offset + 1) != Some(&b'\n') {
                    self.line += 1;
                }
            }
        }
        self.counted = position;
        self.line
    }

    /// Whether the record that was just read from `raw` was put together by a stray quote.
    fn has_stray_quote(&self, raw: &str) -> bool {
        if !raw.contains('"') {
            return false;
        }
        let spans_lines = raw.contains('\n') || raw.contains('\r');
        let is_short = self.width.is_some_and(|width| self.record.len() < width);
        if !spans_lines && !is_short && self.offset() < self.text.len() {
            return false;
        }
        match quoting(raw, self.separator) {
            Quoting::NeverClosed => true,
            Quoting::ClosedMidCell => spans_lines || is_short,
            Quoting::Proper => spans_lines && self.is_whole_rows(raw),
        }
    }

    /// How far into the text the reader is.
    fn offset(&self) -> usize {
        self.origin + self.reader.position().byte() as usize
    }

    /// Whether each line would be a whole row if quotes meant nothing. That happens when an inch
    /// mark at the end of a cell closes a stray quote. A description in the last column might look
    /// so by chance if it has two lines, but hardly if it has more.
    fn is_whole_rows(&self, raw: &str) -> bool {
        let Some(width) = self.width.filter(|&width| width > 1) else {
            return false;
        };
        let mut lines = 0;
        for line in raw.split(['\r', '\n']).filter(|line| !line.is_empty()) {
            if line.split(char::from(self.separator)).count() != width {
                return false;
            }
            lines += 1;
        }
        let last_cell = self.record.iter().next_back().unwrap_or("");
        lines > 2 || self.separator == b'\t' || !last_cell.contains(['\r', '\n'])
    }

    /// Reads the line at `start` with its stray quote as an ordinary character. If that is not a
    /// whole row then it is an error, and so is all that follows up to a line which is one.
    fn recover(&mut self, start: usize, number: usize) -> Result<Row, BadQuote> {
        let separator = char::from(self.separator);
        let mut end = line_end(self.text, start);
        let cells = split_leniently(&self.text[start..end], separator);
        let mut result = Ok(Row::new(number, cells.iter().copied()));
        if let Some(width) = self.width.filter(|&width| width != cells.len()) {
            let mut last_row = number;
            loop {
                let next = line_start(self.text, end);
                let next_end = line_end(self.text, next);
                let next_width = split_leniently(&self.text[next..next_end], separator).len();
                if next == self.text.len() || next_width == width {
                    break;
                }
                last_row = self.line_at(next);
                end = next_end;
            }
            result = Err(BadQuote {
                row: number,
                last_row,
            });
        }
        self.restart_at(end);
        result
    }

    /// Passes over the rest of the text, from the row with this number.
    fn give_up(&mut self, row: usize) -> BadQuote {
        let last_row = self.line_at(self.text.trim_end().len().max(self.counted));
        self.restart_at(self.text.len());
        BadQuote { row, last_row }
    }

    fn restart_at(&mut self, position: usize) {
        self.origin = position;
        self.reader = reader(&self.text[position..], self.separator);
    }
}

impl Iterator for Delimited<'_> {
    type Item = Result<Row, BadQuote>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            // The reader's own position is from before the blank lines that it skips.
            let start = line_start(self.text, self.offset());
            // Rows of any width, from valid text in memory, cannot fail to parse.
            if !self.reader.read_record(&mut self.record).unwrap_or(false) {
                return None;
            }
            let number = self.line_at(start);
            let raw = &self.text[start..self.offset()];
            if self.has_stray_quote(raw.trim_end_matches(['\r', '\n'])) {
                self.swallowed = self.swallowed.saturating_add(raw.len());
                if self.swallowed / MAX_REREADS > self.text.len() {
                    return Some(Err(self.give_up(number)));
                }
                return Some(self.recover(start, number));
            }
            let record = &self.record;
            let row = Row::new(number, (0..record.len()).map(|column| &record[column]));
            if !row.is_blank() {
                return Some(Ok(row));
            }
        }
    }
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The first position from `position` on that is not a line break.
fn line_start(text: &str, position: usize) -> usize {
    let rest = &text.as_bytes()[position..];
    position + rest.iter().take_while(|&&byte| is_line_break(byte)).count()
}

fn line_end(text: &str, position: usize) -> usize {
    let rest = &text[position..];
    position + rest.find(['\r', '\n']).unwrap_or(rest.len())
}

/// How the quoted cells of a record end. The `csv` crate accepts all three without a word.
enum Quoting {
    Proper,
    /// More text follows a closing quote in the same cell.
    ClosedMidCell,
    NeverClosed,
}

fn quoting(raw: &str, separator: u8) -> Quoting {
    let separator = char::from(separator);
    let mut found = Quoting::Proper;
    let mut rest = raw;
    loop {
        if rest.starts_with('"') {
            let Some(length) = quoted_length(rest) else {
                return Quoting::NeverClosed;
            };
            rest = rest[length..].trim_start_matches(' ');
            if !rest.is_empty() && !rest.starts_with(separator) {
                found = Quoting::ClosedMidCell;
            }
        }
        match rest.split_once(separator) {
            Some((_, next)) => rest = next,
            None => return found,
        }
    }
}

/// The length of the quoted text at the start, with its quotes. Two quotes in a row are inside it.
fn quoted_length(text: &str) -> Option<usize> {
    let mut position = 1;
    loop {
        position += text[position..].find('"')? + 1;
        if !text[position..].starts_with('"') {
            return Some(position);
        }
        position += 1;
    }
}

/// The cells of one line, where a quote is an ordinary character unless it encloses a whole cell.
fn split_leniently(line: &str, separator: char) -> Vec<&str> {
    let mut cells = Vec::new();
    let mut rest = line;
    loop {
        let quoted = rest.starts_with('"').then(|| quoted_length(rest)).flatten();
        let enclosed =
            quoted.filter(|&end| end == rest.len() || rest[end..].starts_with(separator));
        let end = enclosed
            .or_else(|| rest.find(separator))
            .unwrap_or(rest.len());
        cells.push(match enclosed {
            Some(_) => &rest[1..end - 1],
            None => &rest[..end],
        });
        if end == rest.len() {
            return cells;
        }
        rest = &rest[end + 1..];
    }
}
