import copy
import pickle
from xml.etree import ElementTree

import pytest

from blondie import Board


def test_a_board_never_changes_and_knows_its_result():
    board = Board("B:W14:BK9")
    assert (board.moves(), board.turn, board.pieces, board.result) == (["9x18"], "black", {9: "B", 14: "w"}, None)
    won = board.after("9x18")
    assert (won.result, won.ending, won.moves(), board.fen) == ("black", "no_pieces", [], "B:W14:BK9")


def test_a_third_repetition_is_a_draw_also_in_a_copy():
    board = Board("B:WK32:BK1", moves=["1-5", "32-28", "5-1", "28-32", "1-5", "32-28", "5-1"])
    assert board.result is None
    for same in [board, copy.deepcopy(board), pickle.loads(pickle.dumps(board))]:
        drawn = same.after("28-32")
        assert (drawn.result, drawn.ending) == ("draw", "repetition")
        assert {drawn} == {Board("B:WK32:BK1")}
        assert drawn.after("1-6").result == "draw"


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match='"9-18" is illegal in B:W21.*the legal moves are 9-13'):
        Board().after("9-18")
    with pytest.raises(ValueError, match='variant="international"'):
        Board("W:W46:B5")
    with pytest.raises(ValueError, match="unknown variant"):
        Board(variant="chess")


def test_the_picture_has_every_piece():
    picture = ElementTree.fromstring(Board("W:WK46,31:B5", "international")._repr_svg_())
    assert [len(picture.findall(f".//{{*}}{shape}")) for shape in ["g", "circle", "path"]] == [50, 3, 1]
    assert str(Board()).splitlines()[0] == "  b   b   b   b"


def test_a_frisian_board_keeps_its_counts_of_king_moves_through_a_pickle():
    fen = "W:W28,K46:B12,K5"
    board = pickle.loads(pickle.dumps(Board(f"{fen}:+0+346", "frisian")))
    assert board.moves() == ["28-22", "28-23"] != Board(fen, "frisian").moves()


def test_a_frisian_fen_gives_the_same_position_back():
    start = Board("W:WK47,50:BK1,5", "frisian")
    board = Board(start.fen, "frisian", moves=["47-42", "5-10", "42-47", "1-6", "47-42", "6-1"])
    assert (start.fen, board.fen) == ("W:WK47,50:BK1,5", "W:WK42,50:BK1,10:+201+342")
    assert board.fen in repr(board) and Board(board.fen, "frisian") == board
    assert Board(board.fen, "frisian").moves() == board.moves() == ["50-44", "50-45"]
