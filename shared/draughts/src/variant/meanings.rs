//! What the manual's reference says of each key of a file of rules.

pub(super) fn meaning(key: &str) -> &'static str {
    match key {
        "board.size" => "The squares along each side of the board.",
        "board.rows" => {
            "The rows of men on each side. On a board of another size than the base's, the default leaves two rows \
             empty."
        }
        "board.start" => "The start position, such as `W:W46-50:B1-5`, in place of `board.rows` and `board.first`.",
        "board.mirrored" => "Whether the top left corner is a playing square.",
        "board.first" => "The side that opens. Black starts at the top, where the numbers of the squares begin.",
        "board.notation" => "Whether moves are written as `11-15` or as `c3-d4`.",
        "men.capture_backwards" => "Whether men also capture backwards.",
        "men.take_kings" => "Whether a man may take a king.",
        "men.crowning" => {
            "What a man does that reaches the far row in a capture. With `ends-move` it stops there as a king. With \
             `in-passing` it goes on as a king. With `at-end` it goes on as a man, and is crowned only if it stops on \
             that row."
        }
        "kings.fly" => "Whether kings move and capture over any distance.",
        "kings.landing" => {
            "Whether a flying king lands anywhere behind its victim, or right behind it. With `behind-last-king` it \
             has to stop right behind its last victim if that is a king. It always has to land where it can capture \
             again, if there is such a square."
        }
        "captures.compulsory" => "Whether a side that can capture has to. A capture that is begun is always finished.",
        "captures.straight" => "Whether pieces also capture along rows and columns. A side then has at most 20 pieces.",
        "captures.remove" => "When victims leave the board. With `at-end` they block the way until the move ends.",
        "captures.priority" => {
            "Which captures are legal. Each entry in turn keeps the best captures: those with the `most` victims, \
             those `by-king`, those with the `most-kings` among the victims, those that meet `kings-first`, or those \
             of the highest `value`, where a man is 100 and a king 199."
        }
        "game.goal" => {
            "With `last-move`, a side with no move loses. With `give-away` it wins. With `first-king` it loses, and \
             the first side to crown a man wins."
        }
        "draws.repetitions" => {
            "A position that comes up this many times is a draw. 0 is never. Without this key, the match or the run \
             decides."
        }
        "draws.king_moves" => {
            "This many moves by each side's kings alone, without a capture, are a draw. 0 is never. Without this key, \
             the match or the run decides."
        }
        "draws.one_king_moves" => {
            "A side that has a man may move one king at most this many times in a row without a capture. 0 is no \
             limit."
        }
        "draws.lone_king" => {
            "The moves in which a range of pieces, with at least so many kings, has to catch a lone king. The first \
             entry that fits holds."
        }
        "draws.long_diagonal" => {
            "The limits that hold in place of `draws.lone_king` while the lone king is on the long diagonal."
        }
        "draws.no_progress" => {
            "With a range of pieces on the board and kings on both sides, so many moves without a capture or a \
             crowning are a draw."
        }
        _ => "",
    }
}
