//! A variant: rules that have been checked, as a value that positions and games carry.

mod building;
mod keys;
mod meanings;
mod reading;
mod shipped;

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::Path;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use blondie_input::shell::Shell;
use blondie_input::text;
use serde_json::Value;

use crate::family::FamilyName;
use crate::rules::Rules;
use keys::Values;
use shipped::{PLAIN, SHIPPED};

pub use shipped::Conventions;

/// A variant stays in memory for good, so a process takes no more texts of rules than these.
const MOST_KNOWN: usize = 50_000;

/// A game of draughts that Blondie can play. The value is one pointer, and dereferences to the game's [`Rules`].
///
/// Two variants are equal if their rules are, whatever their names.
#[derive(Clone, Copy)]
pub struct Variant(&'static Checked);

struct Checked {
    rules: Rules,
    family: FamilyName,
    /// A hash of the `content`.
    hash: u128,
    code: Option<u8>,
    name: String,
    content: String,
    portable: String,
    /// The file that the rules were read from, as the user has named it.
    path: Option<String>,
    values: Values,
}

/// Why a text or a file is not a [`Variant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum VariantError {
    #[error("unknown variant {0:?}; give a file of rules, or one of {known}", known = listed())]
    Unknown(String),
    /// The file cannot be read.
    #[error("{0}")]
    File(String),
    /// The rules are wrong. The message names their file and line.
    #[error("{0}")]
    Rules(String),
    #[error("this process has read its limit of {MOST_KNOWN} sets of rules")]
    TooMany,
}

fn listed() -> String {
    Vec::from_iter(Variant::shipped_names().map(|name| format!("`{name}`"))).join(", ")
}

/// The variants that have been read, by the texts that stand for them.
fn known() -> MutexGuard<'static, HashMap<String, Variant>> {
    static KNOWN: LazyLock<Mutex<HashMap<String, Variant>>> = LazyLock::new(Mutex::default);
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The keys that differ from English checkers, after the name if there is one.
fn one_line(name: Option<&str>, values: &Values, english: &Values) -> String {
    let name = name.map(Value::from);
    let own = values.iter().filter(|(key, value)| !value.is_null() && english[*key] != **value);
    keys::in_one_line(name.iter().map(|name| ("name", name)).chain(own.map(|(key, value)| (&**key, value))), '\'')
}

fn hash_of(content: &str) -> u128 {
    u128::from_be_bytes(blake3::hash(content.as_bytes()).as_bytes().as_chunks().0[0])
}

/// Defines a function for each of some shipped variants.
macro_rules! by_name {
    ($($name:ident = $code:literal,)*) => {$(
        #[doc = concat!("The variant `", stringify!($name), "`.")]
        pub fn $name() -> Self {
            Self::at($code)
        }
    )*};
}

impl Variant {
    by_name! { english = 0, international = 1, russian = 2, brazilian = 3, italian = 4, frisian = 5, }

    /// The shipped variant at this place. Its file is read when it is first wanted.
    fn at(place: usize) -> Self {
        static READ: [OnceLock<Checked>; SHIPPED.len()] = [const { OnceLock::new() }; SHIPPED.len()];
        Self(READ[place].get_or_init(|| {
            let shipped::Shipped { name, file, .. } = SHIPPED[place];
            let values = if place == 0 { reading::read_first(file) } else { reading::read(file).map(|own| own.values) };
            let values = values.expect("a test reads the shipped files");
            let content = one_line(None, &values, if place == 0 { &values } else { Self::english().values() });
            Checked::new(name.into(), name.into(), content, values, Some(place as u8))
        }))
    }

    /// The variants that come with Blondie, in the order of their [`Self::code`].
    pub fn shipped() -> [Self; SHIPPED.len()] {
        std::array::from_fn(Self::at)
    }

    /// The names of the [`Self::shipped`] variants.
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        SHIPPED.iter().map(|own| own.name)
    }

    /// The shipped variant that has this name, in any letter case.
    pub fn shipped_as(name: &str) -> Option<Self> {
        let is_it = |own: &&str| own.eq_ignore_ascii_case(name.trim());
        SHIPPED.iter().position(|own| is_it(&own.name) || own.conventions.aliases.iter().any(is_it)).map(Self::at)
    }

    /// The shipped variant that has this number in PDN's tag GameType.
    pub fn with_game_type(number: u32) -> Option<Self> {
        SHIPPED.iter().position(|own| own.conventions.game_type == Some(number)).map(Self::at)
    }

    /// The variant with these checked values. It has the code and the conventions of any shipped one with the same rules.
    fn of(name: Option<&str>, values: Values, path: Option<String>) -> Result<Self, VariantError> {
        let english = Self::english().values();
        let content = one_line(None, &values, english);
        let twin = Self::shipped().into_iter().find(|own| own.content() == content);
        let namesake = name.and_then(Self::shipped_as);
        if let Some(twin) = twin.filter(|_| name.is_none() || namesake == twin) {
            return Ok(twin);
        }
        let portable = one_line(name, &values, english);
        let text = path.as_ref().map_or_else(|| portable.clone(), |path| format!("from {path}: {portable}"));
        let mut known = known();
        if let Some(&variant) = known.get(&text) {
            return Ok(variant);
        } else if known.len() >= MOST_KNOWN {
            return Err(VariantError::TooMany);
        }
        // No result of other rules may pass for that of a shipped variant.
        let name = match (name, namesake) {
            (Some(name), None) => name.into(),
            _ => format!("{}-{:08x}", name.unwrap_or("rules"), hash_of(&content) >> 96),
        };
        let checked = Checked::new(name, portable, content, values, twin.and_then(Self::code));
        let variant = Self(Box::leak(Box::new(Checked { path, ..checked })));
        // A genome has its rules without their name, and so gets the name and the file that were read last.
        for text in [&text, variant.portable(), variant.content()] {
            known.insert(text.into(), variant);
        }
        Ok(variant)
    }

    /// Reads the text of a file of rules. Errors and advice name its `path`.
    pub fn from_toml(text: &str, path: &str) -> Result<Self, VariantError> {
        let wrong = |problem: String| VariantError::Rules(format!("{path}: {problem}"));
        let reading::Description { name, values } = reading::read(text).map_err(wrong)?;
        let lacking = || wrong("line 1: the key `name` is missing; write name = \"mine\" at the top".into());
        Self::of(Some(&name.filter(|name| !name.is_empty()).ok_or_else(lacking)?), values, Some(path.into()))
    }

    /// What a user has typed for a variant: a name, rules on one line, or the path of a file.
    pub fn open(typed: &str) -> Result<Self, VariantError> {
        Self::open_in(Path::new(""), typed)
    }

    /// [`Self::open`] that looks for a file in this `folder` first.
    pub fn open_in(folder: &Path, typed: &str) -> Result<Self, VariantError> {
        let unknown = match typed.parse() {
            Err(unknown @ VariantError::Unknown(_)) => unknown,
            other => return other,
        };
        let path = text::at_home(typed.trim());
        let path = Some(folder.join(&path)).filter(|beside| beside.is_file()).unwrap_or(path);
        if !path.is_file() && !typed.contains(['.', '/', '\\']) {
            return Err(unknown);
        }
        let file = text::read_file(&path).map_err(|error| VariantError::File(error.to_string()))?;
        Self::from_toml(&file, &path.to_string_lossy())
    }

    /// The variant's byte in a genome and a table, if a shipped variant has these rules. It never changes.
    pub fn code(self) -> Option<u8> {
        self.0.code
    }

    /// Appends the rules to a genome or a shard: the code, or else 255, a length of two bytes and the [`Self::content`].
    pub fn write(self, bytes: &mut Vec<u8>) {
        bytes.push(self.code().unwrap_or(u8::MAX));
        if self.code().is_none() {
            bytes.extend((self.content().len() as u16).to_le_bytes());
            bytes.extend(self.content().bytes());
        }
    }

    /// Takes what [`Self::write`] has written off the front of some bytes.
    pub fn take(bytes: &mut &[u8]) -> Option<Self> {
        let code = *bytes.split_off_first()?;
        if code != u8::MAX {
            return (usize::from(code) < SHIPPED.len()).then(|| Self::at(code.into()));
        }
        let length = u16::from_le_bytes(bytes.split_off(..2)?.try_into().ok()?);
        let content = str::from_utf8(bytes.split_off(..length.into())?).ok()?;
        content.parse().ok().filter(|variant: &Self| variant.content() == content)
    }

    /// The rules on one line, without a name. Equal rules have equal content in every release.
    pub fn content(self) -> &'static str {
        &self.0.content
    }

    /// One line that any process reads as this variant: a shipped variant's name, or else the name and the rules in braces.
    pub fn portable(self) -> &'static str {
        &self.0.portable
    }

    /// What to type after `--variant` for these rules, quoted for a shell.
    pub fn as_argument(self) -> String {
        Shell::HERE.quote(self.0.path.as_deref().unwrap_or(self.portable()))
    }

    /// A word that only these rules have, for the names of files.
    pub fn key(self) -> String {
        self.code().map_or_else(|| format!("rules-{:032x}", self.0.hash), |code| SHIPPED[usize::from(code)].name.into())
    }

    /// Eight digits that tell these rules from others of the same name.
    pub fn short_hash(self) -> String {
        format!("{:08x}", self.0.hash >> 96)
    }

    /// The name in a menu.
    pub fn title(self) -> &'static str {
        if self.is_shipped() { self.conventions().title } else { &self.0.name }
    }

    /// How files and protocols write the game.
    pub fn conventions(self) -> &'static Conventions {
        self.code().map_or(&PLAIN, |code| &SHIPPED[usize::from(code)].conventions)
    }

    /// The value of each key of a file of rules, by its dotted name. A key that is not set has null.
    pub fn values(self) -> &'static Values {
        &self.0.values
    }

    /// A file of rules that has every key, with comments.
    pub fn to_toml(self) -> String {
        keys::as_file(&self.0.name, self.values())
    }

    /// The name, and where an `other` variant has that name too, a rule that tells the two apart.
    pub fn told_from(self, other: Self) -> String {
        match self.values().iter().find(|(key, value)| other.values()[*key] != **value) {
            Some((key, value)) if self.0.name == other.0.name => {
                format!("{self} ({key} = {})", if value.is_null() { "unset".into() } else { keys::written(value, '"') })
            }
            _ => self.to_string(),
        }
    }

    /// Whether this is one of [`Self::shipped`] under its own name, which is then all that a reader needs.
    pub fn is_shipped(self) -> bool {
        !self.portable().starts_with('{')
    }

    /// The most pieces that endgame tables can have.
    pub fn most_table_pieces(self) -> u32 {
        if self == Self::english() || self.board.side == 6 { 6 } else { 4 }
    }

    /// The most pieces whose tables are solved in seconds.
    pub fn quick_table_pieces(self) -> u32 {
        if self.captures.straight || self.kings.most_steps > 0 { 3 } else { 4 }
    }

    #[inline(always)]
    pub(crate) fn rules(self) -> &'static Rules {
        &self.0.rules
    }

    /// The family whose code [`crate::with_family`] runs for this variant.
    #[inline(always)]
    pub fn family(self) -> FamilyName {
        self.0.family
    }
}

impl Checked {
    fn new(name: String, portable: String, content: String, values: Values, code: Option<u8>) -> Self {
        let (rules, family) = building::rules(&values);
        Self { rules, family, hash: hash_of(&content), code, name, content, portable, path: None, values }
    }
}

impl Deref for Variant {
    type Target = Rules;

    #[inline(always)]
    fn deref(&self) -> &Rules {
        self.rules()
    }
}

impl PartialEq for Variant {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.hash as u64).hash(state);
    }
}

/// The name, for people to read. [`Variant::portable`] is the text to store or send.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name)
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.portable())
    }
}

/// Reads [`Variant::portable`], and never opens a file. So the text may come from a database or the network.
impl FromStr for Variant {
    type Err = VariantError;

    fn from_str(text: &str) -> Result<Self, VariantError> {
        let text = text.trim();
        if !text.starts_with('{') {
            return Self::shipped_as(text).ok_or_else(|| VariantError::Unknown(text.chars().take(200).collect()));
        }
        let mut known = known();
        if let Some(&variant) = known.get(text) {
            // As in `of`, these rules have the name that was read last.
            known.get_mut(variant.content()).into_iter().for_each(|latest| *latest = variant);
            return Ok(variant);
        }
        drop(known);
        let read =
            reading::read(text).map_err(|problem| VariantError::Rules(format!("the rules are wrong: {problem}")))?;
        Self::of(read.name.as_deref().filter(|name| !name.is_empty()), read.values, None)
    }
}
