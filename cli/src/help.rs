//! Help that several commands share.

/// What the help says of players.
pub const PLAYERS: &str = "Players:
  random, heuristic, material   The fixed opponents
  champion                      The built-in network
  run:NAME, run:NAME@120        A run's latest champion, or that of a generation
  file:PATH                     A network that `blondie export` wrote
  policy, policy:PATH           Predicts masters' moves; takes epsilon=P and temperature=T
  mcts, mcts:PATH               Tree search on a policy; takes simulations=N, value=PLAYER
  hub:COMMAND                   In a match, a 10x10 Hub engine; takes move-time=SECONDS
One that searches takes options, as in material,depth=6 or run:NAME,depth=8,captures=true.";
