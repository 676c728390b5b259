//! Cuts a text into lines and cells as it is read. Rows are never collected: a table may have many millions.

use std::io::{BufRead, BufReader, Read};
use std::iter;

use super::flaw::{Flaw, MAX_ROW_BYTES};

pub(super) const DELIMITERS: [u8; 4] = *b",;\t|";

pub(super) type Rows<'a> = Box<dyn Iterator<Item = Result<Row, Flaw>> + 'a>;

/// A line that is neither blank nor a remark.
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: csv::StringRecord,
    /// Whether the text stops in its last cell, with no line end. Only rows that are cut at a delimiter tell.
    pub(super) is_unended: bool,
}

/// The rows of `text`, cut at a delimiter, or else at white space.
pub(super) fn rows<'a>(text: impl Read + 'a, delimiter: Option<u8>) -> Rows<'a> {
    let Some(delimiter) = delimiter else {
        // A spreadsheet keeps such a line in one cell, and may save it with quotes and with empty cells after it.
        let split =
            |(line, text): (usize, String)| Row::new(line, text.trim_matches(['"', ',', ';']).split_whitespace());
        return Box::new(lines(text).filter_map(move |line| line.map(split).transpose()));
    };
    // Only a last row that has no line end of its own reads this one.
    let text = text.chain(&b"\n"[..]);
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.take(0));
    let mut record = csv::StringRecord::new();
    let mut next = move || loop {
        let earliest = reader.position().line() as usize;
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        let read = reader.read_record(&mut record);
        if reader.get_ref().limit() == 0 {
            return Err(Flaw::LongRow { line: earliest });
        }
        if !read.map_err(std::io::Error::from)? {
            return Ok(None);
        }
        // Counted back from its end, because blank lines may stand before it.
        let line = reader.position().line() as usize - 1 - record.as_slice().matches('\n').count();
        if let Some(row) = Row::new(line.max(earliest), record.iter()) {
            let (_, spare_line_end) = reader.get_ref().get_ref().get_ref();
            return Ok(Some(Row { is_unended: spare_line_end.is_empty(), ..row }));
        }
    };
    Box::new(iter::from_fn(move || next().transpose()))
}

/// The lines that are neither blank nor remarks, with their numbers.
pub(super) fn content(text: impl Read) -> impl Iterator<Item = Result<(usize, String), Flaw>> {
    lines(text).filter(|line| !matches!(line, Ok((_, text)) if text.is_empty() || is_remark(text)))
}

fn lines(text: impl Read) -> impl Iterator<Item = Result<(usize, String), Flaw>> {
    let mut text = BufReader::new(text);
    (1..).map_while(move |line| {
        let mut read = String::new();
        match text.by_ref().take(MAX_ROW_BYTES).read_line(&mut read) {
            Ok(0) => None,
            Ok(bytes) if bytes as u64 == MAX_ROW_BYTES => Some(Err(Flaw::LongRow { line })),
            Ok(_) => Some(Ok((line, read.trim().to_owned()))),
            Err(error) => Some(Err(error.into())),
        }
    })
}

/// A comment, or the fence of pasted text. `#REF!` is neither, but a value that a spreadsheet has lost.
fn is_remark(text: &str) -> bool {
    let is_comment =
        |rest: &str| rest.is_empty() || rest.starts_with(|next: char| next.is_whitespace() || next.is_lowercase());
    text.starts_with("```") || text.strip_prefix('#').is_some_and(is_comment)
}

impl Row {
    fn new<'a>(line: usize, cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        // Room for a row of units, which would otherwise grow a dozen times.
        let mut row = Self { line, cells: csv::StringRecord::with_capacity(256, 16), is_unended: false };
        row.cells.extend(cells.map(str::trim));
        let is_content = !is_remark(row.filled().next()?) || row.is_header("chunk") || row.is_header("unit");
        is_content.then_some(row)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// The cells that hold `name`. `sum` may stand for `count`.
    pub(super) fn columns(&self, name: &str) -> Vec<usize> {
        // A header in mid-file, after `cat`, may still have its byte-order mark.
        let is_named = |cell: &str| cell.trim_matches(['"', '\u{feff}']).eq_ignore_ascii_case(name);
        let columns: Vec<_> = (0..self.cells.len()).filter(|&column| is_named(&self.cells[column])).collect();
        if columns.is_empty() && name == "count" { self.columns("sum") } else { columns }
    }

    /// Whether it heads a table of counts by `key`.
    pub(super) fn is_header(&self, key: &str) -> bool {
        !self.columns(key).is_empty() && !self.columns("count").is_empty()
    }
}
