//! The conditions under which a key has no effect, as its definition writes them.

use serde_json::Value;

use crate::registry::Values;

/// Comparisons joined by `and`, such as `search.nodes != 0`. Each has a key, then `=`, `!=` or `>=`, and then a value or
/// another key. One whose key the configuration lacks does not hold, and the empty condition always does.
#[derive(Clone, Copy)]
pub(super) struct Condition<'a>(pub &'a str);

impl<'a> Condition<'a> {
    pub fn comparisons(self) -> impl Iterator<Item = [&'a str; 3]> {
        let words = |comparison: &'a str| comparison.split(' ').collect::<Vec<_>>().try_into();
        self.0.split_terminator(" and ").map(move |comparison| words(comparison).expect("a test reads each condition"))
    }

    pub fn holds(self, values: &Values) -> bool {
        self.comparisons().all(|[key, relation, operand]| {
            let Some(own) = values.get(key) else { return false };
            let literal = || operand.parse().unwrap_or_else(|_| Value::from(operand.trim_matches('\'')));
            let other = values.get(operand).cloned().unwrap_or_else(literal);
            let numbers = own.as_f64().zip(other.as_f64());
            let is_equal = numbers.map_or(*own == other, |(own, other)| own == other);
            match relation {
                ">=" => numbers.is_some_and(|(own, other)| own >= other),
                _ => is_equal == (relation == "="),
            }
        })
    }

    /// Why the condition holds, by its first comparison: such as "`search.nodes` is 20".
    pub fn in_words(self, values: &Values) -> String {
        let named = self.comparisons().take(1).flat_map(|[key, _, operand]| [key, operand]);
        let facts = named.filter_map(|key| Some(format!("`{key}` is {}", values.get(key)?)));
        facts.collect::<Vec<_>>().join(" and ")
    }
}
