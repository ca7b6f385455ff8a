//! Mutations that leave lines whole and JSON valid, as those of single bytes hardly ever do.

use std::ops::Range;
use std::sync::LazyLock;
use std::{env, fs};

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Deserializer, Map, Value, json};

/// Has a target use [`mutate`] beside libFuzzer's own mutations.
#[macro_export]
macro_rules! use_structured_mutator {
    () => {
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(buffer, size, seed)
                .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
        });
    };
}

/// The dictionary that libFuzzer was given.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let path = env::args().find_map(|it| it.strip_prefix("-dict=").map(str::to_owned));
    let entries = path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    entries.lines().map(|entry| entry.trim_matches('"').to_owned()).collect()
});

/// Changes the first `size` bytes, and returns their new number. `None` leaves them to libFuzzer.
pub fn mutate(buffer: &mut [u8], size: usize, seed: u32) -> Option<usize> {
    let (input, rng) = (&buffer[..size], &mut Rng::with_seed(seed.into()));
    let mutated = match rng.u8(..8) {
        0 => rearranged(crate::lines(input).collect(), rng).concat(),
        1..=4 => with_an_object_changed(input, rng)?,
        _ => return None,
    };
    buffer.get_mut(..mutated.len())?.copy_from_slice(&mutated);
    Some(mutated.len())
}

fn with_an_object_changed(input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (place, mut object) = any_object(input, rng)?;
    let key = rng.choice(object.keys()).cloned().unwrap_or_default();
    match rng.u8(..8) {
        0 => _ = object.remove(&key),
        1 => {
            let value = object.remove(&key)?;
            object.insert(any_word(rng), value);
        }
        2 | 3 => _ = object.insert(any_word(rng), any_value(input, rng)),
        _ => {
            let value = object.get_mut(&key)?;
            *value = changed(value.take(), input, rng);
        }
    }
    let json = Value::from(object).to_string();
    Some([&input[..place.start], json.as_bytes(), &input[place.end..]].concat())
}

fn changed(value: Value, input: &[u8], rng: &mut Rng) -> Value {
    match value {
        _ if rng.bool() => any_value(input, rng),
        Value::Array(items) => rearranged(items, rng).into(),
        Value::Number(_) => any_extreme(rng),
        // Arguments and attributes are JSON inside a string.
        Value::String(text) => match with_an_object_changed(text.as_bytes(), rng) {
            Some(json) => String::from_utf8_lossy(&json).into(),
            None => any_word(rng).into(),
        },
        other => json!([other]),
    }
}

/// With one item dropped, repeated or moved.
fn rearranged<T: Clone>(mut items: Vec<T>, rng: &mut Rng) -> Vec<T> {
    if items.is_empty() {
        return items;
    }
    let (from, to) = (rng.usize(..items.len()), rng.usize(..items.len()));
    match rng.u8(..3) {
        0 => _ = items.remove(from),
        1 => items.insert(to, items[from].clone()),
        _ => items.swap(from, to),
    }
    items
}

/// One at any depth, whatever stands around it.
fn any_object(input: &[u8], rng: &mut Rng) -> Option<(Range<usize>, Map<String, Value>)> {
    let start = rng.choice(Vec::from_iter((0..input.len()).filter(|&at| input[at] == b'{')))?;
    let mut objects = Deserializer::from_slice(&input[start..]).into_iter::<Map<String, Value>>();
    let object = objects.next()?.ok()?;
    Some((start..start + objects.byte_offset(), object))
}

fn any_value(input: &[u8], rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 => rng.bool().into(),
        1 => any_word(rng).into(),
        2 => any_extreme(rng),
        3 => rng.choice([json!(null), json!(""), json!([]), json!({})]).unwrap_or_default(),
        _ => any_object(input, rng).map_or(Value::Null, |(_, object)| object.into()),
    }
}

fn any_extreme(rng: &mut Rng) -> Value {
    let (first, last) = (Timestamp::MIN, Timestamp::MAX);
    let extremes = json!([0, -1, 0.5, u32::MAX, u64::MAX, i64::MIN, i64::MAX, 1e308, first, last]);
    extremes.as_array().and_then(|all| rng.choice(all)).cloned().unwrap_or_default()
}

fn any_word(rng: &mut Rng) -> String {
    rng.choice(WORDS.iter()).cloned().unwrap_or_default()
}
