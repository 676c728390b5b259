//! Finds the chunks and counts in a file's text: JSON lines, a table with a header, or a ColorSplit checkpoint.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::flaw::{Flaw, MAX_ENTRIES};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// The text that a line gives for a chunk and for its count.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) line: usize,
    pub(super) chunk: String,
    pub(super) count: String,
}

#[derive(Debug, Default)]
pub(super) struct Sheet {
    pub(super) entries: Vec<Entry>,
    /// The lines of a checkpoint that do not end in `ok`, as a crash leaves them.
    pub(super) unfinished_lines: Vec<usize>,
}

/// A line that is neither blank nor a remark.
struct Row {
    line: usize,
    cells: csv::StringRecord,
}

impl Sheet {
    pub(super) fn parse(text: &str) -> Result<Self, Flaw> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if content(&text).next().is_some_and(|(_, first)| first.starts_with('{')) {
            return json_lines(&text);
        }
        // Rows are never collected: millions of short lines would take gigabytes.
        let mut splits =
            DELIMITERS.into_iter().map(Some).chain([None]).map(|delimiter| Split { text: &text, delimiter });
        // A checkpoint's lines say what they are, while a title could pass for a header.
        if let Some(split) = splits.clone().find(is_checkpoint) {
            return checkpoint(split.rows());
        }
        table(splits.find(|split| split.rows().any(|row| row.is_header())).ok_or(Flaw::UnknownForm)?.rows())
    }

    fn add(&mut self, entry: Entry) -> Result<(), Flaw> {
        self.entries.push(entry);
        if self.entries.len() > MAX_ENTRIES { Err(Flaw::TooManyRows) } else { Ok(()) }
    }
}

/// A way to cut a text into cells: at a delimiter, or else at white space.
struct Split<'a> {
    text: &'a str,
    delimiter: Option<u8>,
}

impl<'a> Split<'a> {
    fn rows(&self) -> Box<dyn Iterator<Item = Row> + 'a> {
        match self.delimiter {
            Some(delimiter) => Box::new(split_at(self.text, delimiter)),
            None => Box::new(split_at_spaces(self.text)),
        }
    }
}

/// A comment, or the fence of pasted text. `#REF!` is neither, but a value that a spreadsheet has lost.
fn is_remark(text: &str) -> bool {
    let is_comment =
        |rest: &str| rest.is_empty() || rest.starts_with(|next: char| next.is_whitespace() || next.is_lowercase());
    text.starts_with("```") || text.strip_prefix('#').is_some_and(is_comment)
}

/// The lines that are neither blank nor remarks, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty() && !is_remark(text))
}

fn split_at(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = move |record: csv::StringRecord| {
        let start = record.position()?;
        // A row's position is that of the blank lines before it.
        let blank_lines = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
        Row::new(start.line() as usize + blank_lines, record.iter())
    };
    reader.into_records().map_while(Result::ok).filter_map(row)
}

fn split_at_spaces(text: &str) -> impl Iterator<Item = Row> {
    // A spreadsheet keeps such a line in one cell, and may save it with quotes and with empty cells after it.
    let lines = text.lines().map(|line| line.trim_matches(['"', ',', ';']));
    (1..).zip(lines).filter_map(|(line, text)| Row::new(line, text.split_whitespace()))
}

impl Row {
    fn new<'a>(line: usize, cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let row = Self { line, cells: cells.map(str::trim).collect() };
        let is_content = !is_remark(row.filled().next()?) || row.is_header();
        is_content.then_some(row)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    fn columns(&self, name: &str) -> Vec<usize> {
        // A header in mid-file, after `cat`, may still have its byte-order mark.
        let is_named = |cell: &str| cell.trim_matches(['"', '\u{feff}']).eq_ignore_ascii_case(name);
        (0..self.cells.len()).filter(|&column| is_named(&self.cells[column])).collect()
    }

    fn count_columns(&self) -> Vec<usize> {
        Some(self.columns("count")).filter(|columns| !columns.is_empty()).unwrap_or_else(|| self.columns("sum"))
    }

    fn is_header(&self) -> bool {
        !self.columns("chunk").is_empty() && !self.count_columns().is_empty()
    }

    fn begins_with_number(&self) -> bool {
        self.filled().next().is_some_and(|cell| cell.parse::<u32>().is_ok())
    }

    /// Of `<chunk> <sum> <milliseconds> ok`.
    fn checkpoint_entry(&self) -> Option<Entry> {
        let [chunk, count, _, status] = self.filled().take(5).collect::<Vec<_>>()[..] else { return None };
        status.eq_ignore_ascii_case("ok").then(|| Entry { line: self.line, chunk: chunk.into(), count: count.into() })
    }
}

/// A table may have four columns and a status of `ok` too, but its header decides what they mean.
fn is_checkpoint(split: &Split<'_>) -> bool {
    split.rows().any(|row| row.begins_with_number() && row.checkpoint_entry().is_some())
        && !split.rows().any(|row| row.is_header() && row.filled().count() == 4)
}

fn checkpoint(rows: impl Iterator<Item = Row>) -> Result<Sheet, Flaw> {
    let mut sheet = Sheet::default();
    for row in rows.skip_while(|title| !title.begins_with_number() && title.checkpoint_entry().is_none()) {
        match row.checkpoint_entry() {
            Some(entry) => sheet.add(entry)?,
            None => sheet.unfinished_lines.push(row.line),
        }
    }
    Ok(sheet)
}

fn table(rows: impl Iterator<Item = Row>) -> Result<Sheet, Flaw> {
    let mut sheet = Sheet::default();
    let mut header = None;
    for row in rows {
        let line = row.line;
        if row.is_header() {
            let ([chunk], [count]) = (&row.columns("chunk")[..], &row.count_columns()[..]) else {
                return Err(Flaw::RepeatedColumn { line });
            };
            header = Some((*chunk, *count, row.cells.len()));
        } else if let Some((chunk, count, width)) = header {
            // As in `7,1,234`, whose count is not 1.
            if row.cells.iter().skip(width).any(|cell| cell.parse::<u32>().is_ok()) {
                return Err(Flaw::SplitNumber { line });
            }
            let cell = |column: usize| row.cells.get(column).unwrap_or_default().to_owned();
            let is_total = cell(chunk).to_lowercase().contains("total") || cell(chunk).eq_ignore_ascii_case("sum");
            let is_blank = cell(chunk).is_empty() && cell(count).is_empty();
            if !is_total && !is_blank {
                sheet.add(Entry { line, chunk: cell(chunk), count: cell(count) })?;
            }
        }
    }
    Ok(sheet)
}

fn json_lines(text: &str) -> Result<Sheet, Flaw> {
    let entry = |line, text| {
        // Raw, because a bare number above 2^64 would be read as a float.
        let object: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
        let field = |name| {
            let (_, value) = object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(serde_json::from_str::<String>(value.get()).unwrap_or_else(|_| value.get().into()).trim().to_owned())
        };
        Some(Entry { line, chunk: field("chunk")?, count: field("count")? })
    };
    let entries = content(text).map(|(line, text)| entry(line, text).ok_or(Flaw::Json { line }));
    Ok(Sheet { entries: entries.collect::<Result<_, _>>()?, unfinished_lines: Vec::new() })
}
