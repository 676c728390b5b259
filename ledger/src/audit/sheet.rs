//! Finds the counts in a file: JSON lines or a table with a header, by unit or by chunk, or a ColorSplit checkpoint.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::flaw::{Flaw, MAX_BYTES, MAX_ENTRIES};
use super::row::{DELIMITERS, Row, Rows, content, rows};
use super::text;

/// The header of a table of units has to stand within so many bytes.
const HEAD_BYTES: u64 = 64 << 10;
const CHUNK_COLUMNS: [&str; 2] = ["chunk", "count"];

/// The text that a line gives for each of the wanted columns. That of a column which the file lacks is empty.
#[derive(Debug)]
pub(super) struct Entry<const WIDTH: usize> {
    pub(super) line: usize,
    pub(super) cells: [String; WIDTH],
    /// Which of the columns the file has.
    pub(super) has_column: [bool; WIDTH],
    /// Whether the file stops in the count, which may then have lost digits.
    pub(super) ends_in_count: bool,
}

impl<const WIDTH: usize> Entry<WIDTH> {
    fn new(line: usize, cells: [Option<String>; WIDTH]) -> Self {
        let has_column = cells.each_ref().map(Option::is_some);
        Self { line, cells: cells.map(Option::unwrap_or_default), has_column, ends_in_count: false }
    }
}

/// A file, told by its beginning. It is opened only once, so it may be a pipe.
pub(super) enum Content {
    Ledger,
    Units(UnitSheet),
    /// Chunk sums, if anything.
    Other(Box<dyn Read>),
}

impl Content {
    pub(super) fn open(path: &Path) -> Result<Self, Flaw> {
        let (mut text, mut head) = (text::open(path)?, Vec::new());
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        if head.starts_with(b"SQLite format 3\0") {
            return Ok(Self::Ledger);
        }
        let is_of_units = |has: &dyn Fn(&str) -> bool| has("plan") && has("unit") && has("count") && !has("chunk");
        let is_header = |row: Row| is_of_units(&|name| !row.columns(name).is_empty());
        let form = match first_object(&head) {
            Some(line) => {
                is_of_units(&|name| json_cells(&line, [name]).is_some_and(|[cell]| cell.is_some())).then_some(None)
            }
            None => DELIMITERS.into_iter().map(Some).find(|&delimiter| peek(&head, delimiter).any(is_header)),
        };
        let text = Box::new(Cursor::new(head).chain(text));
        Ok(match form {
            Some(delimiter) => Self::Units(UnitSheet { text, delimiter }),
            None => Self::Other(text),
        })
    }
}

/// A table of units that is yet to be read.
pub(super) struct UnitSheet {
    text: Box<dyn Read>,
    /// `None` for JSON lines.
    delimiter: Option<u8>,
}

impl UnitSheet {
    /// Shows `take` one row at a time. The first two `columns` are the unit and its count.
    pub(super) fn read<const WIDTH: usize>(
        self,
        columns: [&'static str; WIDTH],
        take: impl FnMut(Entry<WIDTH>) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        match self.delimiter {
            None => json_lines(self.text, columns, take),
            delimiter => table(rows(self.text, delimiter), columns, take),
        }
    }
}

/// All the lines of a file of chunk sums.
#[derive(Debug, Default)]
pub(super) struct ChunkSheet {
    pub(super) entries: Vec<Entry<2>>,
    /// The lines of a checkpoint that do not end in `ok`, as a crash leaves them.
    pub(super) unfinished_lines: Vec<usize>,
}

impl ChunkSheet {
    pub(super) fn read(file: impl Read) -> Result<Self, Flaw> {
        let (mut sheet, mut text) = (Self::default(), Vec::new());
        if file.take(MAX_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_BYTES {
            return Err(Flaw::TooLarge);
        }
        let mut splits = DELIMITERS.into_iter().map(Some).chain([None]);
        if first_object(&text).is_some() {
            json_lines(&text[..], CHUNK_COLUMNS, |entry| sheet.add(entry))?;
        // A checkpoint's lines say what they are, while a title could pass for a header.
        } else if let Some(delimiter) = splits.clone().find(|&delimiter| is_checkpoint(&text, delimiter)) {
            let is_title = |row: &Row| !begins_with_number(row) && checkpoint_entry(row).is_none();
            for row in peek(&text, delimiter).skip_while(is_title) {
                match checkpoint_entry(&row) {
                    Some(entry) => sheet.add(entry)?,
                    None => sheet.unfinished_lines.push(row.line),
                }
            }
        } else {
            let delimiter = splits.find(|&delimiter| peek(&text, delimiter).any(|row| row.is_header("chunk")));
            table(rows(&text[..], delimiter.ok_or(Flaw::UnknownForm)?), CHUNK_COLUMNS, |entry| sheet.add(entry))?;
        }
        Ok(sheet)
    }

    fn add(&mut self, entry: Entry<2>) -> Result<(), Flaw> {
        self.entries.push(entry);
        if self.entries.len() > MAX_ENTRIES { Err(Flaw::TooManyRows) } else { Ok(()) }
    }
}

/// The rows of a text in memory, of which only a last character that was cut in two can fail.
fn peek(text: &[u8], delimiter: Option<u8>) -> impl Iterator<Item = Row> {
    rows(text, delimiter).map_while(Result::ok)
}

/// The first line, if it begins a JSON object.
fn first_object(text: &[u8]) -> Option<String> {
    content(text).next()?.ok().map(|(_, line)| line).filter(|line| line.starts_with('{'))
}

fn begins_with_number(row: &Row) -> bool {
    row.filled().next().is_some_and(|cell| cell.parse::<u32>().is_ok())
}

/// Of `<chunk> <sum> <milliseconds> ok`.
fn checkpoint_entry(row: &Row) -> Option<Entry<2>> {
    let [chunk, count, _, status] = row.filled().take(5).collect::<Vec<_>>()[..] else { return None };
    status.eq_ignore_ascii_case("ok").then(|| Entry::new(row.line, [Some(chunk.into()), Some(count.into())]))
}

/// A table may have four columns and a status of `ok` too, but its header decides what they mean.
fn is_checkpoint(text: &[u8], delimiter: Option<u8>) -> bool {
    peek(text, delimiter).any(|row| begins_with_number(&row) && checkpoint_entry(&row).is_some())
        && !peek(text, delimiter).any(|row| row.is_header("chunk") && row.filled().count() == 4)
}

fn table<const WIDTH: usize>(
    rows: Rows<'_>,
    names: [&'static str; WIDTH],
    mut take: impl FnMut(Entry<WIDTH>) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let mut header = None;
    for row in rows {
        let row = row?;
        let line = row.line;
        if row.is_header(names[0]) {
            if let Some(column) = names.into_iter().find(|name| row.columns(name).len() > 1) {
                return Err(Flaw::RepeatedColumn { line, column });
            }
            header = Some((names.map(|name| row.columns(name).pop()), row.cells.len()));
        } else if let Some((columns, width)) = header {
            // As in `7,1,234`, whose count is not 1.
            if row.cells.iter().skip(width).any(|cell| cell.parse::<u32>().is_ok()) {
                return Err(Flaw::SplitNumber { line });
            }
            let cells = columns.map(|column| column.and_then(|column| row.cells.get(column)).unwrap_or_default());
            let label = if cells[0].is_empty() { row.filled().next().unwrap_or_default() } else { cells[0] };
            // A total row may also add up the numbers of the units, and have its label in place of their plan.
            let is_total = label.to_lowercase().contains("total")
                || label.eq_ignore_ascii_case("sum")
                || cells[2..].iter().any(|cell| cell.eq_ignore_ascii_case("total"));
            let is_blank = cells[0].is_empty() && cells[1].is_empty();
            if !is_total && !is_blank {
                take(Entry {
                    line,
                    cells: cells.map(str::to_owned),
                    has_column: columns.map(|column| column.is_some()),
                    ends_in_count: row.is_unended && columns[1] == Some(row.cells.len() - 1),
                })?;
            }
        }
    }
    Ok(())
}

fn json_lines<const WIDTH: usize>(
    text: impl Read,
    names: [&'static str; WIDTH],
    mut take: impl FnMut(Entry<WIDTH>) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    for line in content(text) {
        let (line, text) = line?;
        let cells = json_cells(&text, names).filter(|cells| cells[..2].iter().all(Option::is_some));
        take(Entry::new(line, cells.ok_or(Flaw::Json { line, key: names[0] })?))?;
    }
    Ok(())
}

fn json_cells<const WIDTH: usize>(line: &str, names: [&str; WIDTH]) -> Option<[Option<String>; WIDTH]> {
    // Raw, because a bare number above 2^64 would be read as a float.
    let object: BTreeMap<String, &RawValue> = serde_json::from_str(line).ok()?;
    Some(names.map(|name| {
        let value = object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.get();
        let text = serde_json::from_str::<Option<String>>(value).map_or(value.into(), Option::unwrap_or_default);
        Some(text.trim().to_owned())
    }))
}
