//! A tool's arguments are declared as a command's flags are, so that the two share their filters,
//! their help and their checks.

use std::any::TypeId;

use anyhow::{Result, anyhow, bail};
use clap::builder::PossibleValue;
use clap::{Arg, ArgAction, Command, Parser};
use serde_json::{Map, Value, json};

/// It has no unions and no references, which some models refuse.
pub(super) fn schema(tool: &Command) -> Map<String, Value> {
    let properties = Map::from_iter(tool.get_arguments().map(|flag| (name(flag), property(flag))));
    let required = Vec::from_iter(tool.get_arguments().filter(|it| it.is_required_set()).map(name));
    let fields = [
        ("type", json!("object")),
        ("properties", json!(properties)),
        ("required", json!(required)),
    ];
    fields.into_iter().map(|(field, value)| (field.to_owned(), value)).collect()
}

/// `T` has `tool` as a subcommand.
pub(super) fn parse<T: Parser>(tool: &Command, given: &Map<String, Value>) -> Result<T> {
    let mut words = vec![String::new(), tool.get_name().to_owned()];
    for (argument, value) in given {
        let Some(flag) = tool.get_arguments().find(|flag| name(flag) == *argument) else {
            let known = Vec::from_iter(tool.get_arguments().map(name)).join(", ");
            bail!("{} takes {known}, and no `{argument}`", tool.get_name());
        };
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            words.extend(word(flag, value)?);
        }
    }
    T::try_parse_from(words).map_err(|error| anyhow!(reworded(&error, tool)))
}

fn name(flag: &Arg) -> String {
    flag.get_long().unwrap_or_default().replace('-', "_")
}

fn property(flag: &Arg) -> Value {
    let mut property = json!({ "type": json_type(flag) });
    if is_switch(flag) {
        return described(property, flag);
    }
    if let choices @ [_, ..] = flag.get_possible_values().as_slice() {
        property["enum"] = choices.iter().map(PossibleValue::get_name).collect();
    }
    if matches!(flag.get_action(), ArgAction::Append) {
        property = json!({"type": "array", "items": property});
    }
    described(property, flag)
}

fn described(mut property: Value, flag: &Arg) -> Value {
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let default = flag.get_default_values().first().filter(|_| !is_switch(flag));
    let default = default.map(|it| format!(" [default: {}]", it.display())).unwrap_or_default();
    property["description"] = (help + &default).into();
    property
}

fn json_type(flag: &Arg) -> &'static str {
    match flag.get_value_parser().type_id() {
        _ if is_switch(flag) => "boolean",
        parsed if parsed == TypeId::of::<u32>() => "integer",
        _ => "string",
    }
}

fn is_switch(flag: &Arg) -> bool {
    !flag.get_action().takes_values()
}

/// Models fill in what they mean to leave out with null or with no text.
fn word(flag: &Arg, value: &Value) -> Result<Option<String>> {
    let long = flag.get_long().unwrap_or_default();
    Ok(match (value, is_switch(flag)) {
        (Value::Null, _) => None,
        (Value::String(text), _) if text.is_empty() => None,
        (Value::Bool(is_set), true) => is_set.then(|| format!("--{long}")),
        (Value::String(text), false) => Some(format!("--{long}={text}")),
        (Value::Number(number), false) => Some(format!("--{long}={number}")),
        _ => bail!("`{}` must be of type {}", name(flag), json_type(flag)),
    })
}

/// Its first paragraph, with arguments in the place of flags.
fn reworded(error: &clap::Error, tool: &Command) -> String {
    let text = error.to_string();
    let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let line = Vec::from_iter(first.split_whitespace()).join(" ");
    tool.get_arguments().fold(line, |line, flag| line.replace(&flag.to_string(), &name(flag)))
}
