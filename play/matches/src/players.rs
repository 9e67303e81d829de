//! From names to the players of a match, and the board that they share.

use blondie_draughts::VariantName;
use blondie_endgame::{Tables, TablesError};
use blondie_engine::{Contestant, Player, PlayerSource, PlayerSpec, WeightFile, check_hash_memory};
use blondie_engines::Program;
use blondie_methods::Entrant;
use blondie_runs::weights::{network, read, weights, wrong};
use blondie_runs::{RunError, refuse};
use blondie_store::Location;

use crate::Lineup;

async fn contestant(spec: PlayerSpec<'_>, variant: VariantName, location: &Location) -> Result<Contestant, RunError> {
    let contestant = match (spec.source, Program::named(spec)?) {
        (_, Some(program)) => Contestant::new(Player::External(program.id()), None),
        (PlayerSource::Fixed(_), _) => Contestant::built_in(spec.text, variant),
        // The file has either of its networks, and `value` names the evaluator.
        (PlayerSource::Mcts { file, value }, _) => {
            let mut genomes = [WeightFile::policy().genome, WeightFile::champion().genome];
            if let Some(file) = file.map(read).transpose()? {
                let place = usize::from(file.genome.architecture().kind().searches());
                genomes[place] = file.genome;
            }
            if let Some(value) = value {
                genomes[1] = network(value, VariantName::English, location).await?.genome;
            }
            let player = Player::Mcts(Default::default()).with_options(spec.options).map_err(wrong(spec))?;
            let Ok(contestant) = Contestant::with_genomes(player, &genomes) else {
                refuse!("{}: mcts needs a policy, and a network that evaluates English checkers", spec.text)
            };
            Ok(contestant)
        }
        _ => {
            let (file, options) = weights(spec, variant, location).await?;
            file.contestant().with_options(options)
        }
    };
    contestant.and_then(Contestant::without_model).map_err(wrong(spec))
}

/// Players, labelled as the user named them, and their board: the one `given`, or else that of the first who has only
/// one, or else 10x10 with a Hub engine among them, and else the English one.
pub async fn entrants(
    names: &[&str],
    given: Option<VariantName>,
    location: &Location,
) -> Result<(VariantName, Vec<Entrant>), RunError> {
    let mut specs = Vec::new();
    for (place, name) in names.iter().enumerate() {
        specs.push((place, PlayerSpec::parse(name)?));
    }
    // A program plays on the others' board, and a built-in network on that too.
    specs.sort_by_key(|(_, spec)| {
        (
            spec.source.built_in_network().is_some(),
            spec.source.is_external(),
            matches!(spec.source, PlayerSource::Hub(_)),
        )
    });
    let mut board = given.map(|variant| (variant, format!("the board is {variant}")));
    let mut entrants = Vec::new();
    for (place, spec) in specs {
        let contestant =
            contestant(spec, board.as_ref().map_or(VariantName::English, |board| board.0), location).await?;
        let of_program = match spec.source {
            PlayerSource::CheckerBoard(_) if board.is_none() => Some(VariantName::English),
            PlayerSource::Hub(_) if board.is_none() => Some(VariantName::International),
            _ => None,
        };
        if let Some(own) = contestant.variant().or(of_program) {
            let (variant, reason) = board.get_or_insert_with(|| (own, format!("{} plays {own}", spec.text)));
            if *variant != own {
                refuse!("{} plays on another board: {own} draughts, and {reason}", spec.text);
            }
        }
        check_hash_memory(contestant.hash_megabytes()).map_err(wrong(spec))?;
        entrants.push((place, Entrant { label: spec.text.into(), contestant }));
    }
    entrants.sort_by_key(|(place, _)| *place);
    let variant = board.map_or(VariantName::English, |board| board.0);
    let named_tables = entrants.iter().filter_map(|(_, entrant)| entrant.contestant.player().search()?.tables());
    if let Some(pieces) = named_tables.max().filter(|&pieces| pieces > Tables::most_pieces(variant)) {
        return Err(TablesError::Pieces(variant, pieces).into());
    }
    Ok((variant, entrants.into_iter().map(|(_, entrant)| entrant).collect()))
}

/// One of Blondie's own players, and its board.
pub async fn own(
    name: &str,
    given: Option<VariantName>,
    location: &Location,
) -> Result<(VariantName, Entrant), RunError> {
    let (variant, entrants) = entrants(&[name], given, location).await?;
    let mut lineup = Lineup::new(variant, entrants);
    lineup.own_player()?;
    Ok((variant, lineup.entrants.remove(0)))
}
