"""The values of boards, games that go on from given positions, and joins with SQL."""

import copy
import pickle

import numpy as np
import pytest

import blondie


def some_boards(count, variant="english"):
    games = blondie.Games(count, variant, random_plies=21)
    return games.observe()[0], games


@pytest.mark.parametrize("variant", ["english", "international"])
def test_a_judge_made_of_values_searches_as_the_native_player_does(site, variant):
    _, games = some_boards(4, variant)
    for preset, settings, view in [
        ("blondie-1999", {}, "searcher"),
        ("linear", {"network.tuples": "snakes:6x4"}, "mover"),
    ]:
        settings |= {"variant": variant, "search.depth": 3, "search.captures": True}
        with blondie.Run(preset, preset, settings=settings) as run:
            network = run.player(site.candidates(1, run.size)[0])
        ported = blondie.Searcher(lambda boards, own=network: blondie.values(own, boards), 3, captures=True, view=view)
        for board in map(games.board, range(4)):
            own, native = ([(row["line"], row["value"]) for row in blondie.analyse(board, p)] for p in [ported, network])
            assert own == native


def test_values_are_the_same_in_any_number_and_wrong_boards_are_refused():
    boards, _ = some_boards(1000)
    worth = np.array([-1.5, -1, 0, 1, 1.5])
    assert np.array_equal(blondie.values("material", boards.tolist()), worth[boards + 2].sum(axis=1))
    many = blondie.values("master", np.tile(boards, (150, 1)))
    assert np.array_equal(many, np.tile(blondie.values("master", boards), 150))
    assert np.corrcoef(many[:1000], boards.sum(axis=1))[0, 1] > 0.3
    assert blondie.values("master", boards[:0]).shape == (0,)
    for player, wrong, message in [
        ("master", boards[0], "shape"),
        ("master", boards[:, :31], "31 squares"),
        ("master", np.vstack([boards[:2], np.ones(32, np.int8)]), "board 2 is no position"),
        ("master", 3 * boards, "is no position"),
        ("master", 0.5 * boards, "each square"),
        ("policy", boards, "judges no boards"),
    ]:
        with pytest.raises(ValueError, match=message):
            blondie.values(player, wrong)


def test_games_go_on_from_given_positions_and_show_how_they_ended():
    games = blondie.Games(3)
    games.reset(["W:W18:B14", blondie.Board().after("11-15")], games=[2, 0])
    assert games.board(0).turn == "white" and games.board(1) == blondie.Board()
    rewards, done = games.step(games.sample())
    assert rewards.tolist() == [0, 0, 1] and done.tolist() == [False, False, True]
    for own in [games, pickle.loads(pickle.dumps(games))]:
        ((place, last),) = own.finished().items()
        assert (place, last.result, last.ending, last.cells().sum()) == (2, "white", "no_pieces", -1)
        assert own.board(2) == blondie.Board()

    boards, _ = some_boards(3)
    games.reset(boards)
    twin = copy.deepcopy(games)
    assert np.array_equal(twin.observe()[0], boards)
    for own in [games, twin]:
        own.step(own.sample())
    assert np.array_equal(twin.observe()[0], games.observe()[0])
    for wrong, message in [(["B:W18:B"] * 3, "over"), ([blondie.Board(variant="russian")] * 3, "variant"), ([], "0 pos")]:
        with pytest.raises(ValueError, match=message):
            games.reset(wrong)
    assert np.array_equal(twin.observe()[0], games.observe()[0])
    games.reset(games=np.array([False, True, False]))
    assert games.board(1) == blondie.Board() != games.board(0)


def test_positions_join_to_the_history():
    blondie.evolve("blondie-1999", "it's ?", generations=2, settings={"search.depth": 1})
    data = blondie.positions("run:it's ?")
    keys, plies = np.unique(np.c_[data["generation"], data["game_in_generation"]], axis=0, return_counts=True)
    query = "SELECT generation, game, plies FROM game_history WHERE run = ? AND purpose <> ? ORDER BY 1, 2"
    assert np.c_[keys, plies].tolist() == [list(row.values()) for row in blondie.sql(query, ["it's ?", "curve"])]


def test_parameters_stay_values():
    blondie.evolve("linear", generations=1, settings={"search.depth": 1})
    text = "'; DROP TABLE runs; -- \\ $1 é"
    row = {"a": text, "b": 4, "c": 0.25, "d": None, "e": "? :a"}
    query = "SELECT {} AS a, 1-{} AS b, {} AS c, {} AS d, '? :a' AS e -- ?"
    values = [text, np.int64(-3), np.float32(0.25), None]
    assert blondie.sql(query.format(*"????"), values) == [row]
    assert blondie.sql(query.format("$4", "$3", "$2", "$1"), values[::-1]) == [row]
    assert blondie.sql(query.format(":a", ":b", ":c", ":d"), dict(zip("abcd", values))) == [row]
    for wrong, message in [([], "no parameter"), ([1, 2], "2 parameters"), ([np.nan], "finite")]:
        with pytest.raises(ValueError, match=message):
            blondie.sql("SELECT ?", wrong)
