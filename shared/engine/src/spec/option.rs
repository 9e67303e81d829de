//! The options at the end of a player's name.

/// One `key=value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerOption<'a> {
    /// All of it, as it was written.
    pub text: &'a str,
    /// The key, in lower case.
    pub key: String,
    /// The value. A key alone has the value `true`.
    pub value: &'a str,
}

impl<'a> PlayerOption<'a> {
    /// The options in a text that has commas between them.
    pub fn all(options: &'a str) -> impl Iterator<Item = Self> {
        options.split(',').map(str::trim).filter(|text| !text.is_empty()).map(|text| {
            let (key, value) = text.split_once('=').unwrap_or((text, "true"));
            Self { text, key: key.trim().to_ascii_lowercase(), value: value.trim() }
        })
    }
}
