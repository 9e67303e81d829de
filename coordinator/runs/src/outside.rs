//! Runs whose candidates and games another program gives, one generation at a time.
//!
//! Each step goes through the database and may be repeated, so the program and the coordinator can both start again.

use blondie_draughts::Variant;
use blondie_engine::{Fingerprint, PlayerSource, PlayerSpec, RunModel, WeightFile};
use blondie_methods::{Config, Evolution, IndividualId, Input, Opponents, Schedule, Setting, Stop};
use blondie_store::{Database, Evaluation, Location, Run, RunName, RunState};

use crate::error::refuse;
use crate::{RunError, RunRequest, changes, check_for_workers, check_state, weights};

const PARTS: [(&str, &str); 2] = [("optimiser.kind", "outside"), ("fitness.opponents", "given")];

/// Whether the program decides what this key would. So no setting from the network names a file or another run.
fn is_up_to_the_program(setting: &Setting) -> bool {
    let key = setting.key();
    let is_another_part = |&(choice, part): &(&str, &str)| key == choice && setting.text() != part;
    key.starts_with("stop.") || key == "start.from" || PARTS.iter().any(is_another_part)
}

/// What a new run has in place of its preset's values: no limit, and the full search from the first generation.
fn defaults(settings: &[Setting]) -> Result<Vec<Setting>, RunError> {
    let presets: Vec<Setting> = settings.iter().filter(|setting| setting.key() == "preset").cloned().collect();
    let preset = Config::from_settings(&presets)?;
    if preset.value(PARTS[0].0).is_none() {
        refuse!("the preset {} learns by itself, and takes no candidates", preset.preset_name());
    }
    let lifted = [("stop.generations", Stop::ENDLESS), ("stop.games", 0), ("search.early_generations", 0)];
    let known = lifted.into_iter().filter(|(key, _)| preset.value(key).is_some());
    Ok(known.map(|(key, value)| Setting::new(key, value)).collect())
}

/// Starts an outside run, or finds the stored one that the `settings` agree with, and resumes it if it was paused. It also
/// gives a sentence for each setting that has no effect.
pub async fn open(
    database: &mut Database,
    name: &RunName,
    settings: Vec<Setting>,
) -> Result<(Run, Vec<String>), RunError> {
    let (ignored, mut settings): (Vec<_>, Vec<_>) = settings.into_iter().partition(is_up_to_the_program);
    ignored.iter().try_for_each(Setting::check)?;
    settings.extend(PARTS.map(|(key, part)| Setting::new(key, part)));
    let asked = RunRequest::new(None, Some(name.as_str()), settings.clone(), Vec::new())?;
    if database.find_run(name).await?.is_none() {
        settings = [defaults(&settings)?, settings].concat();
    }
    let request = RunRequest::new(None, Some(name.as_str()), settings, Vec::new())?;
    let run = request.apply(database, false).await?;
    match run.state() {
        // The candidates on which a model has failed would fail again, and no others could take their place.
        RunState::Failed if run.config()?.has_model() => database.take_back_unfinished(&run).await?,
        RunState::Paused | RunState::Failed => changes::resume(database, &run).await?,
        RunState::Running | RunState::Done => {}
    }
    let mut warnings = asked.warnings(&run)?;
    let unused = |setting: &Setting| format!("`{}` is ignored, since your program decides that", setting.key());
    warnings.extend(ignored.iter().map(unused));
    Ok((run, warnings))
}

/// Stores the bytes of a generation's [`Input`]. Giving a generation the input that it has already does no harm.
pub async fn give(database: &mut Database, run: &Run, generation: u32, input: &[u8]) -> Result<(), RunError> {
    let name = run.name();
    let given = database.latest_input(run).await?;
    if !(1..=given + 1).contains(&generation) {
        refuse!("the run {name:?} has candidates for {given} generations, and has no generation {generation} yet");
    }
    // What is stored is never taken back, so a method that is just like the run's tries it first.
    let config = database.config_at(run, generation).await?;
    if config.value(PARTS[0].0).is_none_or(|kind| kind != PARTS[0].1) {
        refuse!("the run {name:?} takes no candidates from outside");
    }
    Evolution::new(&config).give(input)?;
    let Input { schedule, parents, fingerprint, .. } = Input::from_bytes(input)?;
    if config.has_model() {
        require_same_model(database, run, generation.min(given), fingerprint).await?;
    }
    if let Some(&youngest) = parents.as_flattened().iter().max().filter(|&&number| number > 0)
        && database.birth(run, IndividualId(youngest)).await?.is_none_or(|born| born >= generation)
    {
        refuse!("a parent is an individual of an earlier generation, and {youngest} is none");
    }
    if let Some(Schedule { opponents: Opponents::Fixed(opponents), .. }) = schedule {
        opponents.iter().try_for_each(|opponent| check_for_workers("the opponent", opponent))?;
    }
    if !database.offer_input(run, generation, input).await? {
        refuse!(
            "generation {generation} of the run {name:?} has other candidates or other games. To repeat a run, seed your optimiser \
             and give the same calls. Or else take another name, or go on after its last generation with append=True"
        );
    }
    Ok(())
}

/// The fingerprint that a generation was given with, if any.
async fn fingerprint(database: &mut Database, run: &Run, generation: u32) -> Result<Option<Fingerprint>, RunError> {
    let stored = database.input(run, generation).await?.map(|input| Input::from_bytes(&input)).transpose()?;
    Ok(stored.and_then(|input| input.fingerprint))
}

/// What tells the model of a run from any other.
pub async fn model_of(database: &mut Database, run: &Run) -> Result<RunModel, RunError> {
    let latest = database.latest_input(run).await?;
    Ok(RunModel { run: run.name().to_string(), fingerprint: fingerprint(database, run, latest).await? })
}

/// Refuses a model that is not the one that a generation was given with.
async fn require_same_model(
    database: &mut Database,
    run: &Run,
    generation: u32,
    found: Option<Fingerprint>,
) -> Result<(), RunError> {
    let name = run.name();
    let Some(known) = fingerprint(database, run, generation).await? else { return Ok(()) };
    let Some(found) = found else {
        refuse!(
            "the run {name:?} checks its model, and this script's package sends no fingerprint; upgrade the package"
        );
    };
    if !known.is_matched_by(&found, Fingerprint::ONE_PROGRAM) {
        refuse!(
            "the model has changed: it gives other values than it did in generation {generation} of the run {name:?}. A run \
             keeps one model, so give the changed model a run with another name"
        );
    }
    Ok(())
}

/// The network of a player `run:…`, and that player's options. No text from the network names a file.
pub async fn network(player: &str, location: &Location) -> Result<(WeightFile, String), RunError> {
    let spec = PlayerSpec::parse(player)?;
    if !matches!(spec.source, PlayerSource::Run(_)) {
        refuse!("a coordinator gives only the networks of its runs, and {player:?} is none");
    }
    let (file, options) = weights::weights(&spec, Variant::english(), location).await?;
    Ok((file, options.into()))
}

/// The results of a generation that has its input, once they are stored. A run that was closed before it goes on.
pub async fn results(database: &mut Database, run: &Run, generation: u32) -> Result<Option<Evaluation>, RunError> {
    match run.state() {
        _ if generation <= run.generations() => return Ok(Some(database.evaluation(run, generation).await?)),
        RunState::Failed => check_state(run)?,
        RunState::Done if database.latest_input(run).await? >= generation => {
            let config = run.config()?;
            let lifted = ["stop.games", "stop.minutes", "stop.plateau"].map(|key| Setting::new(key, 0));
            let endless = config.with(&lifted)?.with(&[Setting::new("stop.generations", Stop::ENDLESS)])?;
            database.resume_run(run, &endless, false).await?;
        }
        _ => {}
    }
    Ok(None)
}

/// Has a run end with its latest generation, unless another has been given. Says whether games of its curves may still be due.
pub async fn close(database: &mut Database, run: &Run) -> Result<bool, RunError> {
    let finished = run.generations();
    if run.state() != RunState::Running || finished == 0 || database.latest_input(run).await? != finished {
        return Ok(false);
    }
    let config = run.config()?;
    if config.stop().generations != finished {
        database.resume_run(run, &config.with(&[Setting::new("stop.generations", finished)])?, false).await?;
    }
    Ok(true)
}
