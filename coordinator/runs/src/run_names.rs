//! Which run a player's name stands for. A run may be called anything, even what looks like another run with a generation
//! or options. So each way to read the text is tried against the stored runs, and double quotes allow only one.

use blondie_engine::{PlayerSource, PlayerSpec};
use blondie_input::shell::Shell;
use blondie_methods::{Config, IndividualId};
use blondie_store::{Database, Run, RunName, StoreError};

use crate::error::refuse;
use crate::{Refusal, RunError};

/// One way to read `NAME[@GENERATION][,OPTION]…` under which the run exists.
pub(crate) struct Meaning<'a> {
    pub run: Run,
    pub generation: Option<u32>,
    pub options: &'a str,
}

impl Meaning<'_> {
    /// The player's name that has no other meaning, ready for a shell.
    pub fn spelling(&self) -> String {
        let generation = self.generation.map_or(String::new(), |generation| format!("@{generation}"));
        let player = format!("run:{}{generation}{}", quoted(self.run.name().as_str()), self.options);
        Shell::HERE.quote(&player)
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The text after `run:`, if a name begins with that.
pub fn after_prefix(name: &str) -> Option<String> {
    if let PlayerSource::Run(text) = PlayerSpec::parse(name).ok()?.source { Some(text) } else { None }
}

/// The player that is a run's latest champion.
pub fn player_of(run: &str) -> String {
    format!("run:{}", if run.contains([',', '@', '"', '|']) { quoted(run) } else { run.into() })
}

/// The player that is the champion of one of a run's generations, whatever other runs are called.
pub fn player_at(run: &str, generation: u32) -> String {
    format!("run:{}@{generation}", quoted(run))
}

/// The players that `start.from` lists. A separator inside the quotes of a run's name belongs to the name.
pub(crate) fn listed(names: &str) -> Vec<String> {
    let mut players: Vec<String> = Vec::new();
    for part in names.split(Config::PLAYER_SEPARATOR) {
        match players.last_mut() {
            Some(open) if open.contains(":\"") && open.matches('"').count() % 2 == 1 => {
                *open += &format!("{}{part}", Config::PLAYER_SEPARATOR);
            }
            _ => players.push(part.into()),
        }
    }
    players
}

async fn find(database: &mut Database, name: &str) -> Result<Option<Run>, StoreError> {
    let Ok(name) = name.parse() else { return Ok(None) };
    database.find_run(&name).await
}

/// Every meaning of a text that ends in what may be `options`, or the one that its quotes give it.
pub(crate) async fn meanings<'a>(
    database: &mut Database,
    text: &'a str,
    options: &str,
) -> Result<Vec<Meaning<'a>>, StoreError> {
    let first_option = text.len().saturating_sub(options.len());
    let ends = text.match_indices(',').map(|(at, _)| at).filter(|&at| at >= first_option).chain([text.len()]);
    let mut meanings = Vec::new();
    for (head, options) in ends.map(|end| text.split_at(end)).collect::<Vec<_>>() {
        let dated = head.rsplit_once('@').and_then(|(name, number)| Some((name, Some(number.trim().parse().ok()?))));
        for (name, generation) in [(head, None)].into_iter().chain(dated) {
            if let Some(name) = RunName::unquoted(name)
                && let Some(run) = find(database, &name).await?
            {
                return Ok(vec![Meaning { run, generation, options }]);
            }
            meanings.extend(find(database, name).await?.map(|run| Meaning { run, generation, options }));
        }
    }
    Ok(meanings)
}

pub(crate) fn ambiguous(text: &str, spellings: impl Iterator<Item = String>) -> RunError {
    let spellings: Vec<_> = spellings.collect();
    Refusal::new(format!("{text} has more than one meaning here; write {}", spellings.join(" or "))).into()
}

fn at_most_one<'a>(text: &str, mut found: Vec<Meaning<'a>>) -> Result<Option<Meaning<'a>>, RunError> {
    if found.len() > 1 { Err(ambiguous(text, found.iter().map(Meaning::spelling))) } else { Ok(found.pop()) }
}

/// A text's one meaning. Several [`meanings`] are an error, and so is none.
pub(crate) async fn resolve<'a>(
    database: &mut Database,
    text: &'a str,
    options: &str,
) -> Result<Meaning<'a>, RunError> {
    if let Some(only) = at_most_one(text, meanings(database, text, options).await?)? {
        return Ok(only);
    }
    let mut name = text.strip_suffix(options).unwrap_or(text);
    if let Some((run, generation)) = name.rsplit_once('@').filter(|_| RunName::unquoted(name).is_none()) {
        if generation.trim().parse::<u32>().is_err() {
            refuse!("{generation:?} is not a generation; write run:NAME@120");
        }
        name = run;
    }
    Err(StoreError::NoSuchRun(RunName::unquoted(name).as_deref().unwrap_or(name).parse()?).into())
}

/// The run, the individual and the options of `NAME#INDIVIDUAL[,OPTION]…`, unless a run is called just that.
pub(crate) async fn individual<'a>(
    database: &mut Database,
    text: &'a str,
    options: &str,
) -> Result<Option<(Run, IndividualId, &'a str)>, RunError> {
    let Some((name, rest)) = text.rsplit_once('#') else { return Ok(None) };
    let (number, own_options) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
    let Ok(number) = number.trim().parse() else { return Ok(None) };
    if !meanings(database, text, options).await?.is_empty() {
        return Ok(None);
    }
    let name = RunName::unquoted(name).unwrap_or_else(|| name.into());
    Ok(Some((database.run(&name.parse()?).await?, IndividualId(number), own_options)))
}

/// The run that a text names, with or without `run:`, where neither a generation nor options may follow.
pub async fn whole_run(database: &mut Database, text: &str) -> Result<Run, RunError> {
    let source = PlayerSpec::parse(text)?.source;
    let (name, is_prefixed) = if let PlayerSource::Run(name) = &source { (&**name, true) } else { (text, false) };
    let mut found = meanings(database, name, "").await?;
    if is_prefixed && (found.is_empty() || RunName::unquoted(name).is_none()) {
        found.extend(meanings(database, text, "").await?);
    }
    found.retain(|meaning| meaning.generation.is_none());
    match at_most_one(text, found)? {
        Some(only) => Ok(only.run),
        None => Err(StoreError::NoSuchRun(name.parse()?).into()),
    }
}

/// The run that `NAME` or `NAME@GENERATION` stands for, and that generation.
pub async fn run_and_generation(database: &mut Database, text: &str) -> Result<(Run, Option<u32>), RunError> {
    let Meaning { run, generation, .. } = resolve(database, text.trim(), "").await?;
    Ok((run, generation))
}
