//! Decodes header blocks (RFC 7541) with a table of which only the newest entries may be known.
//!
//! A decoder made for an endpoint has to fail at the first entry that it does not have.

use bytes::Bytes;
use httlib_huffman::DecoderSpeed;
use http::{HeaderMap, HeaderName, HeaderValue};

use super::table::{Field, Table};
use crate::wire::http::{MAX_HEAD, Unreadable};

/// The fields of a block that could be told for certain.
#[derive(Default)]
pub(super) struct Fields {
    known: Vec<Field>,
    has_unknown: bool,
}

impl Fields {
    pub(super) fn unknown() -> Self {
        Self { known: Vec::new(), has_unknown: true }
    }

    pub(super) fn decode(mut block: &[u8], table: &mut Table) -> Result<Self, Unreadable> {
        let (input, mut fields, mut size) = (&mut block, Self::default(), 0);
        while let Some(&first) = input.first() {
            let field = match first.leading_zeros() {
                0 => table.get(integer(input, 7)?),
                1 => {
                    let field = literal(input, 6, table)?;
                    table.insert(field.clone());
                    field
                }
                2 => {
                    table.resize(integer(input, 5)?);
                    continue;
                }
                _ => literal(input, 4, table)?,
            };
            size += Field::size(field.as_ref());
            if size > MAX_HEAD {
                return Err(Unreadable);
            }
            fields.has_unknown |= field.is_none();
            fields.known.extend(field);
        }
        Ok(fields)
    }

    pub(super) fn has_unknown(&self) -> bool {
        self.has_unknown
    }

    pub(super) fn get(&self, name: &str) -> Option<&[u8]> {
        self.known.iter().find(|field| field.name == name).map(|field| &*field.value)
    }

    /// Leaves out the pseudo-headers, whose names are not valid here.
    pub(super) fn into_headers(self) -> HeaderMap {
        let header = |Field { name, value }| {
            HeaderName::from_bytes(&name).ok().zip(HeaderValue::from_maybe_shared(value).ok())
        };
        self.known.into_iter().filter_map(header).collect()
    }
}

/// `None` if the name is that of an unknown entry.
fn literal(input: &mut &[u8], bits: u32, table: &Table) -> Result<Option<Field>, Unreadable> {
    let name = match integer(input, bits)? {
        0 => Some(string(input)?),
        index => table.get(index).map(|field| field.name),
    };
    let value = string(input)?;
    Ok(name.map(|name| Field { name, value }))
}

fn string(input: &mut &[u8]) -> Result<Bytes, Unreadable> {
    let is_huffman = input.first().is_some_and(|first| first & 0x80 != 0);
    let length = integer(input, 7)?;
    let bytes = input.split_off(..length).ok_or(Unreadable)?;
    if !is_huffman {
        return Ok(Bytes::copy_from_slice(bytes));
    }
    let mut text = Vec::new();
    httlib_huffman::decode(bytes, &mut text, DecoderSpeed::FourBits).map_err(|_| Unreadable)?;
    Ok(text.into())
}

/// An integer that starts in the low `bits` of the first byte.
fn integer(input: &mut &[u8], bits: u32) -> Result<usize, Unreadable> {
    let mut next = || input.split_off_first().map(|&byte| usize::from(byte)).ok_or(Unreadable);
    let full = (1 << bits) - 1;
    let mut value = next()? & full;
    if value < full {
        return Ok(value);
    }
    for shift in [0, 7, 14, 21] {
        let byte = next()?;
        value += (byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(Unreadable)
}
