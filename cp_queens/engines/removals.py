"""Says which rule took a square from a search, where no queen's attack shows why."""

from collections.abc import Callable, Iterable, Mapping

from cp_queens.engines.failures import named, whole_text
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.model.constraints import ExactlyOne, Holds
from cp_queens.model.model import Model
from cp_queens.problems.board import Square

NO_SUPPORT = "no support is left for"


class Removals:
    """Words the removed squares of a trace, such as "the rule q[0] < q[7] rules out 7,0 7,1"."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._regions = [
            (whole_text(region.name), set(model.squares(region.literals)))
            for region in model.all_of_type(ExactlyOne)
        ]
        self._expressions = []
        for rule in model.all_of_type(Holds):
            nodes = postorder(rule.tree)
            self._expressions.append((whole_text(rule.name), nodes, set(variables_of(nodes))))

    def note(
        self, removed: Iterable[Square], queens: dict[int, int], inferred: Callable[[Square], str]
    ) -> str | None:
        """Return the cause of each removed square that the `queens` do not attack.

        If the queens do not rule a square out by some rule either, the engine has reasoned further.
        Then `inferred` gives the words that go before the square.
        """
        by_cause: dict[str, list[Square]] = {}
        for square in removed:
            if not self._is_attacked(square, queens):
                rule = self._broken_rule(square, queens)
                cause = f"{rule} rules out" if rule else inferred(square)
                by_cause.setdefault(cause, []).append(square)
        parts = [f"{cause} {named(*squares)}" for cause, squares in by_cause.items()]
        return ", and ".join(parts) or None

    def lack_of_support(self, square: Square, left: Mapping[int, list[int]]) -> str | None:
        """Return the words for a square that conflicts with every square `left` in some other row.

        They name a rule unless attacks alone are enough. Return None if there is no such row.
        """
        words = None
        for row, columns in left.items():
            if row == square[0] or not columns:
                continue
            unattacked = [c for c in columns if not self._is_attacked(square, {row: c})]
            if not unattacked:
                return NO_SUPPORT
            if all(self._broken_rule(square, {row: column}) for column in unattacked):
                words = f"with {self._broken_rule(square, {row: unattacked[0]})}, {NO_SUPPORT}"
        return words

    def left_out(self, open_squares: Iterable[Square]) -> list[Square]:
        """Return the squares that are not open, although they are neither blocked nor placed."""
        model = self._model
        kept = {*open_squares, *model.column_of.items()}
        squares = (divmod(number, model.n) for number in range(model.n**2))
        return [square for square in squares if model.allows(*square) and square not in kept]

    def wide_rules(self) -> list[str]:
        """Return the text of each rule that reads more than two rows."""
        return list(dict.fromkeys(text for text, _, rows in self._expressions if len(rows) > 2))

    def _is_attacked(self, square: Square, queens: dict[int, int]) -> bool:
        attacks = self._model.piece.attacks
        n = self._model.n
        newest_first = reversed(queens.items())  # she is nearly always the one
        return any(attacks(queen, square, n) for queen in newest_first)

    def _broken_rule(self, square: Square, queens: dict[int, int]) -> str | None:
        """Name a region or an expression that one more queen on the square would break."""
        for name, region in self._regions:
            if square in region and not region.isdisjoint(queens.items()):
                return name
        row, column = square
        board = {**queens, row: column}
        for text, nodes, rows in self._expressions:
            is_decided = rows <= board.keys() and (row in rows or not rows)
            if is_decided and not evaluate(nodes, board):
                return f"the rule {text}"
        return None
