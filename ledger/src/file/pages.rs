//! Finds rows in the pages of a SQLite file without SQLite, which reaches a page only through all those above it.
//!
//! Any page may be damaged, or be of another kind. So what is found here is a row only if it passes its checksum.
//! The format is described at <https://www.sqlite.org/fileformat2.html>.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use rusqlite::types::ValueRef;

use super::error::Problem;
use super::format::Cells;

/// SQLite's default, which every ledger has.
const PAGE_BYTES: usize = 4096;
/// On a leaf page of a table, the offsets of its rows follow a header of this size.
const HEADER_BYTES: usize = 8;
/// No table has more.
const MAX_COLUMNS: usize = 16;

pub(super) struct FoundRow<'a> {
    pub(super) id: i64,
    values: Vec<ValueRef<'a>>,
}

impl Cells for FoundRow<'_> {
    fn cell(&self, column: usize) -> Option<ValueRef<'_>> {
        self.values.get(column).copied()
    }
}

/// Shows `visit` all that could be a row, of any table. A page that the disk cannot read is left out.
pub(super) fn each_row(
    mut file: &File,
    mut visit: impl FnMut(&FoundRow<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut page = [0; PAGE_BYTES];
    for start in (0..file.metadata()?.len()).step_by(PAGE_BYTES) {
        if file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut page)).is_ok() {
            // The header has the number of rows, but may be what is damaged.
            let offsets = page[HEADER_BYTES..].as_chunks().0.iter().map(|&offset| u16::from_be_bytes(offset));
            for offset in offsets.take_while(|&offset| offset > 0) {
                page.get(offset.into()..).and_then(row).map_or(Ok(()), |row| visit(&row))?;
            }
        }
    }
    Ok(())
}

/// A row is its size, its id, the size of its header, the type of each value, and the values.
fn row(mut bytes: &[u8]) -> Option<FoundRow<'_>> {
    let (_size, id) = (varint(&mut bytes)?, varint(&mut bytes)?.cast_signed());
    let (mut types, mut data) = bytes.split_at_checked(varint(&mut { bytes })?.try_into().ok()?)?;
    varint(&mut types)?;
    let integer = |bytes: &[u8]| {
        bytes[1..].iter().fold(i64::from(bytes[0].cast_signed()), |high, &low| high << 8 | i64::from(low))
    };
    let mut values = Vec::new();
    while !types.is_empty() && values.len() < MAX_COLUMNS {
        let kind = usize::try_from(varint(&mut types)?).ok()?;
        let length = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0].get(kind).copied().or(kind.checked_sub(12).map(|it| it / 2))?;
        let value = data.split_off(..length)?;
        values.push(match kind {
            0 => ValueRef::Null,
            1..=6 => ValueRef::Integer(integer(value)),
            7 => ValueRef::Real(f64::from_bits(integer(value).cast_unsigned())),
            8 | 9 => ValueRef::Integer(kind as i64 - 8),
            _ => ValueRef::Text(value),
        });
    }
    Some(FoundRow { id, values })
}

/// Up to eight bytes of seven bits, with the top bit set if more follow, and then one of eight.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(*bytes.split_off_first()?))
}
