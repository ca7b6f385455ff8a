//! Git's binary patch: the whole file, deflated, in lines of base 85.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line starts with the letter that says how many bytes it has.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Gives the old content too, so that the patch can be applied in reverse.
pub(super) fn write(before: &[u8], after: &[u8], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "GIT binary patch")?;
    literal(after, out)?;
    literal(before, out)
}

fn literal(content: &[u8], out: &mut impl Write) -> io::Result<()> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content)?;
    writeln!(out, "literal {}", content.len())?;
    for bytes in encoder.finish()?.chunks(LENGTHS.len()) {
        let mut line = vec![LENGTHS[bytes.len() - 1]];
        line.extend(bytes.chunks(4).flat_map(base85));
        line.push(b'\n');
        out.write_all(&line)?;
    }
    writeln!(out)
}

fn base85(bytes: &[u8]) -> [u8; 5] {
    let word = u32::from_be_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
    [4, 3, 2, 1, 0].map(|power| DIGITS[(word / 85_u32.pow(power) % 85) as usize])
}
