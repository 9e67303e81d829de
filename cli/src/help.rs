//! Help that several commands share.

/// What the help says of players.
pub const PLAYERS: &str = "Players:
  random, heuristic, material   The fixed opponents
  champion                      The built-in network from evolution
  master                        The far stronger one from self-play
  run:NAME, run:NAME@120        A run's latest champion, or that of a generation
  file:PATH                     A network that `blondie export` wrote
  policy, policy:PATH           Predicts masters' moves; takes epsilon=P and temperature=T
  mcts, mcts:PATH               Tree search on a policy; takes simulations=N, value=PLAYER
  hub:COMMAND, cb:LIBRARY       In a match, a Hub or a CheckerBoard engine; takes move-time,
                                clock, dir=FOLDER and param.NAME=VALUE
One that searches takes options. depth=N and captures=true|false set the exact search, as in
material,depth=6. nodes=N, move-time=SECONDS or clock=BASE+INCREMENT choose the far stronger
tournament search, which also takes hash=MB, threads=N and tables=PIECES, as in
master,move-time=0.1.";
