//! The values that a key of a configuration may take, derived from the struct that reads it.
//!
//! A field's type and its `#[schemars(…)]` attributes are the one definition of a key: `range` bounds a number,
//! `length` a list or a text, and `title` replaces the words that say what is expected. The field's doc comment
//! is the key's entry in the manual's reference.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::settings::normal_key;
use crate::text::plain;

/// What one key may be set to: its JSON Schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Key(pub Value);

/// The dotted keys of a struct. A field that is a struct is a section.
pub fn keys_of<T: JsonSchema>() -> Vec<(String, Key)> {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut keys = Vec::new();
    collect("", generator.into_root_schema_for::<T>().as_value(), &mut keys);
    keys
}

fn collect(name: &str, schema: &Value, keys: &mut Vec<(String, Key)>) {
    let Some(fields) = schema["properties"].as_object() else { return keys.push((name.into(), Key(schema.clone()))) };
    for (field, schema) in fields {
        collect(format!("{name}.{field}").trim_start_matches('.'), schema, keys);
    }
}

impl Key {
    /// A key that takes one of these words.
    pub fn one_of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self(json!({ "type": "string", "enum": words.collect::<Vec<_>>() }))
    }

    /// The key with a description, which a field has from its doc comment.
    pub fn meaning(mut self, description: &str) -> Self {
        self.0["description"] = description.into();
        self
    }

    /// What the key must be, such as "a whole number from 1 to 20".
    pub fn expected(&self) -> String {
        self.0["title"].as_str().map_or_else(|| expected(&self.0), String::from)
    }

    /// What the definition says under a name of its own, as with `#[schemars(extend("name" = …))]`.
    pub fn annotation(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The value in its one stored spelling, however it was typed. The error is [`Self::expected`].
    pub fn check(&self, value: &Value) -> Result<Value, String> {
        checked(&self.0, value).ok_or_else(|| self.expected())
    }
}

fn checked(schema: &Value, value: &Value) -> Option<Value> {
    if let Some(fields) = schema["items"]["properties"].as_object() {
        let tables = value.as_array().filter(|tables| tables.len() as u64 <= whole_bounds(schema, "", "maxItems").1)?;
        return tables.iter().map(|table| with_fields(fields, table.as_object()?)).collect();
    } else if schema["type"] == "string" && schema["enum"].is_null() {
        return line(schema, value);
    }
    let text = value.as_str().map_or_else(|| value.to_string(), |text| plain(text).trim().into());
    read(schema, &text.to_ascii_lowercase())
}

/// A table that has exactly these fields, in their order.
fn with_fields(fields: &Map<String, Value>, table: &Map<String, Value>) -> Option<Value> {
    let field = |(name, schema): (&String, &Value)| {
        let (_, value) = table.iter().find(|(key, _)| normal_key(key) == *name)?;
        Some((name.clone(), checked(schema, value)?))
    };
    fields.iter().map(field).collect::<Option<_>>().filter(|_| table.len() == fields.len())
}

fn words(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn whole_bounds(schema: &Value, low: &str, high: &str) -> (u64, u64) {
    (schema[low].as_u64().unwrap_or(0), schema[high].as_u64().unwrap_or(u64::MAX))
}

fn bounds(schema: &Value) -> (f64, f64) {
    (schema["minimum"].as_f64().unwrap_or(f64::MIN), schema["maximum"].as_f64().unwrap_or(f64::MAX))
}

/// One line, in its own letter case.
fn line(schema: &Value, value: &Value) -> Option<Value> {
    let (_, longest) = whole_bounds(schema, "minLength", "maxLength");
    let fits = |text: &&str| text.len() as u64 <= longest && !text.contains(char::is_control);
    value.as_str().map(str::trim).filter(fits).map(Value::from)
}

fn read(schema: &Value, text: &str) -> Option<Value> {
    match schema["type"].as_str()? {
        "integer" => {
            let (low, high) = whole_bounds(schema, "minimum", "maximum");
            whole(text).filter(|number| (low..=high).contains(number)).map(Value::from)
        }
        "number" => {
            let (low, high) = bounds(schema);
            // Adding zero turns −0 into 0.
            text.parse::<f64>().ok().filter(|number| (low..=high).contains(number)).map(|number| (number + 0.0).into())
        }
        "boolean" => flag(text).map(Value::from),
        "array" => {
            let (fewest, most) = whole_bounds(schema, "minItems", "maxItems");
            let inside = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).trim();
            let entries =
                inside.split_terminator(',').map(|entry| read(&schema["items"], entry.trim().trim_matches('"')));
            let list: Vec<Value> = entries.collect::<Option<_>>()?;
            (fewest..=most).contains(&(list.len() as u64)).then(|| list.into())
        }
        _ => words(schema).find(|word| *word == text.replace('_', "-")).map(Value::from),
    }
}

fn expected(schema: &Value) -> String {
    match schema["type"].as_str().unwrap_or_default() {
        "integer" => {
            let (low, high) = whole_bounds(schema, "minimum", "maximum");
            format!("a whole number from {low} to {high}")
        }
        "number" => {
            let (low, high) = bounds(schema);
            format!("a number from {low} to {high}")
        }
        "boolean" => "true or false".into(),
        "array" => format!("a list, each entry {}", expected(&schema["items"])),
        _ if schema["enum"].is_null() => "one line of text".into(),
        _ => words(schema).collect::<Vec<_>>().join(" or "),
    }
}

/// Also takes `4.0` and `1e6`, where they are exact.
fn whole(text: &str) -> Option<u64> {
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(exact).map(|number: f64| number as u64))
}

fn flag(text: &str) -> Option<bool> {
    match text {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_with_or_without_its_brackets_and_a_slip_is_refused() {
        let key = Key(json!({ "type": "array", "items": { "type": "integer" } }));
        for text in ["[40, 10]", "40,10", " [ 40 , 10 , ] "] {
            assert_eq!(key.check(&text.into()), Ok(json!([40, 10])), "{text}");
        }
        assert_eq!(key.check(&"[ ]".into()), Ok(json!([])));
        for text in ["[[[", "]", "[40", "40]", "[[40]]", "40,,10", ",", "[,]"] {
            assert!(key.check(&text.into()).is_err(), "{text}");
        }
    }
}
