//! Undoing `Content-Encoding`, piece by piece and under a cap.

use std::borrow::Cow;
use std::io::{self, Write};

use brotli::DecompressorWriter;
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;
use zstd::stream::{raw, zio};

use crate::{DecodeError, mend_utf8};

const MAX_BODY_BYTES: usize = 64 << 20;
/// Each layer may expand to the cap, so their number needs one too.
const MAX_LAYERS: usize = 3;
/// A decoder allocates the window that a body asks for. This is the largest of standard Brotli, and
/// twice what HTTP allows zstd.
const MAX_WINDOW_LOG: u32 = 24;
/// In the words of zstd, whose errors have no kinds.
const WINDOW_TOO_LARGE: &str = "Frame requires too much memory for decoding";
/// The first byte of an extension, whose window may have a gibibyte.
const LARGE_WINDOW_BROTLI: u8 = 0x11;
const BROTLI_BUFFER_BYTES: usize = 16 << 10;

/// Decodes a whole body: gzip, deflate, br or zstd, to at most 64 MiB. A plain one is borrowed.
pub fn decompress<'a>(headers: &HeaderMap, body: &'a [u8]) -> Result<Cow<'a, [u8]>, DecodeError> {
    decompress_within(MAX_BODY_BYTES, headers, body)
}

/// As [`decompress`], to at most `limit` bytes.
pub fn decompress_within<'a>(
    limit: usize,
    headers: &HeaderMap,
    body: &'a [u8],
) -> Result<Cow<'a, [u8]>, DecodeError> {
    let mut decoder = ContentDecoder::within(limit, headers)?;
    let plain = decoder.push(body);
    match decoder.problem {
        Some(problem) => Err(problem),
        None => decoder.layers.iter_mut().try_for_each(Layer::check_end).map(|()| plain),
    }
}

pub(crate) struct ContentDecoder {
    /// The outermost first.
    layers: Vec<Layer>,
    limit: usize,
    decoded_bytes: usize,
    problem: Option<DecodeError>,
}

impl Default for ContentDecoder {
    fn default() -> Self {
        Self { layers: Vec::new(), limit: MAX_BODY_BYTES, decoded_bytes: 0, problem: None }
    }
}

impl ContentDecoder {
    pub(crate) fn new(headers: &HeaderMap) -> Result<Self, DecodeError> {
        Self::within(MAX_BODY_BYTES, headers)
    }

    fn within(limit: usize, headers: &HeaderMap) -> Result<Self, DecodeError> {
        let mut layers = Vec::new();
        for value in headers.get_all(CONTENT_ENCODING) {
            let names = mend_utf8(value.as_bytes()).to_ascii_lowercase();
            for name in names.split(',').map(str::trim) {
                layers.extend(Encoding::named(name)?.map(|it| Layer::new(it, limit)));
                if layers.len() > MAX_LAYERS {
                    return Err(DecodeError::UnknownEncoding(names));
                }
            }
        }
        layers.reverse();
        Ok(Self { layers, limit, ..Self::default() })
    }

    /// All that can be decoded so far. Past a problem, nothing more can.
    pub(crate) fn push<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.problem.is_some() {
            return Cow::default();
        }
        let mut bytes = Cow::Borrowed(bytes);
        for layer in &mut self.layers {
            if let Err(problem) = layer.write(&bytes) {
                self.problem.get_or_insert(problem);
            }
            bytes = Cow::Owned(layer.take_output());
        }
        let room = self.limit - self.decoded_bytes;
        if bytes.len() > room {
            self.problem.get_or_insert(DecodeError::TooLarge { limit: self.limit });
            bytes = Cow::Owned(bytes[..room].to_vec());
        }
        self.decoded_bytes += bytes.len();
        bytes
    }

    /// Leaves what was decoded so far out of the cap.
    pub(crate) fn restart_count(&mut self) {
        self.decoded_bytes = 0;
        for codec in self.layers.iter_mut().filter_map(|layer| layer.codec.as_mut()) {
            codec.output().room = self.limit;
        }
    }

    pub(crate) fn into_problem(self) -> Option<DecodeError> {
        self.problem
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Encoding {
    fn named(name: &str) -> Result<Option<Self>, DecodeError> {
        match name {
            "" | "identity" => Ok(None),
            "gzip" | "x-gzip" => Ok(Some(Self::Gzip)),
            "deflate" => Ok(Some(Self::Deflate)),
            "br" => Ok(Some(Self::Brotli)),
            "zstd" => Ok(Some(Self::Zstd)),
            unknown => Err(DecodeError::UnknownEncoding(unknown.to_owned())),
        }
    }

    fn codec(self, first_byte: u8, limit: usize) -> io::Result<Box<dyn Codec>> {
        let output = Output { bytes: Vec::new(), room: limit };
        Ok(match self {
            Self::Gzip if first_byte == 0x1f => Box::new(MultiGzDecoder::new(output)),
            // A gateway decoded the body and left the label on.
            Self::Gzip => Box::new(output),
            // The standard asks for zlib's header, which some servers leave out.
            Self::Deflate if first_byte & 0x0f == 8 => Box::new(ZlibDecoder::new(output)),
            Self::Deflate => Box::new(DeflateDecoder::new(output)),
            Self::Brotli if first_byte == LARGE_WINDOW_BROTLI => {
                return Err(io::Error::other(WINDOW_TOO_LARGE));
            }
            Self::Brotli => Box::new(DecompressorWriter::new(output, BROTLI_BUFFER_BYTES)),
            Self::Zstd => {
                let mut decoder = raw::Decoder::new()?;
                decoder.set_parameter(raw::DParameter::WindowLogMax(MAX_WINDOW_LOG))?;
                Box::new(zio::Writer::new(output, decoder))
            }
        })
    }

    fn blame(self, error: io::Error, limit: usize) -> DecodeError {
        let encoding = match self {
            Self::Gzip => "gzip",
            Self::Deflate => "deflate",
            Self::Brotli => "br",
            Self::Zstd => "zstd",
        };
        let cause = error.to_string();
        match error.kind() {
            io::ErrorKind::FileTooLarge => DecodeError::TooLarge { limit },
            _ if cause == WINDOW_TOO_LARGE => {
                DecodeError::WindowTooLarge { limit: 1 << MAX_WINDOW_LOG }
            }
            _ => DecodeError::CorruptEncoding { encoding, cause },
        }
    }
}

struct Layer {
    encoding: Encoding,
    limit: usize,
    /// Chosen when the first byte comes.
    codec: Option<Box<dyn Codec>>,
}

impl Layer {
    fn new(encoding: Encoding, limit: usize) -> Self {
        Self { encoding, limit, codec: None }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        let Some(&first_byte) = bytes.first() else { return Ok(()) };
        let blame = |error| self.encoding.blame(error, self.limit);
        let codec = match &mut self.codec {
            Some(codec) => codec,
            none => none.insert(self.encoding.codec(first_byte, self.limit).map_err(blame)?),
        };
        // Flushing after a fault too saves what was decoded before it.
        let written = codec.write_all(bytes);
        written.and(codec.flush()).map_err(blame)
    }

    fn take_output(&mut self) -> Vec<u8> {
        let output = self.codec.as_mut().map(|codec| std::mem::take(&mut codec.output().bytes));
        output.unwrap_or_default()
    }

    fn check_end(&mut self) -> Result<(), DecodeError> {
        let ended = self.codec.as_mut().map_or(Ok(()), |codec| codec.check_end());
        ended.map_err(|error| self.encoding.blame(error, self.limit))
    }
}

/// Where a codec writes. It refuses to pass the cap, which stops a bomb as it expands.
struct Output {
    bytes: Vec<u8>,
    room: usize,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.room == 0 && !bytes.is_empty() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let taken = bytes.len().min(self.room);
        self.bytes.extend_from_slice(&bytes[..taken]);
        self.room -= taken;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

trait Codec: Write + Send {
    fn output(&mut self) -> &mut Output;
    /// Fails if the input stopped short of its end.
    fn check_end(&mut self) -> io::Result<()>;
}

impl Codec for Output {
    fn output(&mut self) -> &mut Output {
        self
    }

    fn check_end(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The libraries offer the same two methods under different names.
macro_rules! impl_codec {
    ($decoder:ty, $output:ident, $check_end:ident) => {
        impl Codec for $decoder {
            fn output(&mut self) -> &mut Output {
                self.$output()
            }

            fn check_end(&mut self) -> io::Result<()> {
                self.$check_end()
            }
        }
    };
}

impl_codec!(MultiGzDecoder<Output>, get_mut, try_finish);
impl_codec!(ZlibDecoder<Output>, get_mut, try_finish);
impl_codec!(DeflateDecoder<Output>, get_mut, try_finish);
impl_codec!(DecompressorWriter<Output>, get_mut, close);
impl_codec!(zio::Writer<Output, raw::Decoder<'static>>, writer_mut, finish);

#[cfg(test)]
mod tests {
    use http::HeaderValue;

    use super::*;

    #[test]
    fn a_compressed_stream_goes_on_past_the_cap_while_its_count_restarts() {
        let headers = HeaderMap::from_iter([(CONTENT_ENCODING, HeaderValue::from_static("zstd"))]);
        let mut decoder = ContentDecoder::new(&headers).unwrap();
        let plain = vec![b' '; 1 << 20];
        let message = zstd::encode_all(plain.as_slice(), 1).unwrap();
        for _ in 0..=MAX_BODY_BYTES / plain.len() {
            decoder.push(&message);
            decoder.restart_count();
        }
        assert_eq!(decoder.into_problem(), None);
    }
}
