//! A file as a stream of UTF-8, whose lines all end in `\n`.

use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(super) fn open(path: &Path) -> io::Result<impl Read + 'static> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(File::open(path)?);
    Ok(Newlines { text, is_after_return: false })
}

/// Turns `\r\n` and `\r` into `\n`.
struct Newlines<R> {
    text: R,
    is_after_return: bool,
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if !self.is_after_return && !buffer[..read].contains(&b'\r') {
                return Ok(read);
            }
            let mut kept = 0;
            for index in 0..read {
                let byte = buffer[index];
                if !mem::replace(&mut self.is_after_return, byte == b'\r') || byte != b'\n' {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            // To return nothing would mean the end.
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_may_be_split_between_reads() {
        let (text, mut read) = (b"a\r".chain(&b"\n"[..]).chain(&b"b\r\rc\n"[..]), String::new());
        Newlines { text, is_after_return: false }.read_to_string(&mut read).unwrap();
        assert_eq!(read, "a\nb\n\nc\n");
    }
}
