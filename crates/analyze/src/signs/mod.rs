//! Reads, from content, the little that detectors need of it.
//!
//! Every byte of every recording passes here, so long texts are judged by their two ends.

mod claims;
mod complaints;
mod edits;
mod envelope;
mod files;
mod intent;
mod pages;
mod phrases;
mod reply;
mod result;
mod shell;
mod test_runs;

pub(crate) use self::complaints::error_shape;
pub use self::files::files;
pub(crate) use self::intent::act;
pub use self::intent::intent;
pub use self::reply::reply;
pub use self::result::Output;
pub(crate) use self::shell::shown_file;

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
