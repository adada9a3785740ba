"""Screenshots. benchmarks/screenshots.py reads many more of the same kind."""

import csv
import io
import random
import struct
import sys
import zlib
from collections import Counter

import numpy as np
import pytest
from drawn_games import PIECES, Style, board, grid_of, palette, random_shot, saved, verdict
from drawn_traps import TRAPS, trapped_shot
from helpers import ROOT, listed
from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin

from cp_queens import InputError, Problem, count, load

ROWS = ["AABBBC", "ADDBCC", "ADEBCC", "ADDFFC", "AAFFFC", "AAAFCC"]
GRID = [["ABCDEF".index(name) for name in row] for row in ROWS]
PUZZLE = Problem(6, variant="no-touch").regions(ROWS)
MARKS = {(0, 1): "cross", (2, 2): "piece", (5, 5): "cross"}
PLAYED = PUZZLE.block(0, 1).place(2, 2).block(5, 5)
WHITE = [(255, 255, 255)] * 9
THIN = Style(thick=0.02, frame=0.02)


def on_paper(*boards, paper="white"):
    page = Image.new("RGB", (sum(b.width + 40 for b in boards), boards[0].height + 40), paper)
    for k, each in enumerate(boards):
        page.paste(each, (20 + k * (boards[0].width + 40), 20), each)
    return page


@pytest.fixture
def picture(file):
    return lambda image, format="PNG": file(saved(image, format), "shot")


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_marks_are_moves_only_on_request(picture, format):
    path = picture(on_paper(board(GRID, marks=MARKS)), format)
    assert load(path) == PUZZLE
    assert load(path, moves=True) == PLAYED


def test_hint_takes_the_marks_and_others_leave_them_out(cli, picture, file):
    path, typed = picture(board(GRID, marks=MARKS)), file("\n".join(ROWS))
    ran = cli("hint", path)
    assert ran[:2] == cli("hint", typed, "--block", "0,1", "--place", "2,2", "--block", "5,5")[:2]
    assert "taking the player's 3 marks as moves.\n  A  A- B  B  B  C\n" in ran.err
    assert "\n  A  D  E* B  C  C\n" in ran.err
    ran = cli("export", path)
    assert ran.out == cli("export", typed).out
    assert "leaving out the player's 3 marks" in ran.err
    assert "A  D  E* B  C  C" in cli("compare", path, "--engines", "scan").err


def test_standard_input_and_stars(picture, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved(board(GRID)))))
    assert load("-", stars=2).stars == 2


def test_the_example_shows_the_typed_one():
    examples = ROOT / "examples"
    assert grid_of(load(examples / "screenshot.png")) == grid_of(load(examples / "regions.txt"))


def test_a_puzzle_with_no_solution_is_read_as_it_stands(picture):
    grid = [[0, 1, 2, 2, 2], *[[3, 3, 3, 4, 4]] * 4]  # two regions of one square, side by side
    assert grid_of(load(picture(board(grid)))) == grid


@pytest.mark.parametrize("style", [Style(), Style(thick=0.02)], ids=["thick lines", "thin lines"])
@pytest.mark.parametrize("square", [(0, 0), (2, 2), (2, 1), (3, 4)])
def test_the_square_under_the_pointer_is_no_region(picture, style, square):
    assert load(picture(board(GRID, hovered=square, style=style))) == PUZZLE


def test_a_region_of_one_square_may_be_a_shade_of_its_neighbour(picture):
    colours = palette(6)
    colours[4] = tuple(round(0.8 * value) for value in colours[3])
    assert load(picture(board(GRID, colours=colours))) == PUZZLE


@pytest.mark.parametrize("row", [0, 2])
def test_stripes_over_a_clash(picture, row):
    image = board(GRID, 70, marks=MARKS, striped=[(row, c) for c in range(6)], style=Style(ink=0.3))
    assert load(picture(on_paper(image)), moves=True) == PLAYED


def test_a_dithered_palette_makes_no_marks(picture):
    assert load(picture(on_paper(board(GRID, marks=MARKS)).convert("P")), moves=True) == PLAYED


@pytest.mark.slow
def test_a_small_board_on_a_large_screen(picture):
    screen = Image.new("RGB", (3840, 2160), "#202124")
    screen.paste(board(GRID, 40), (2001, 703))
    assert load(picture(screen)) == PUZZLE


def test_an_unknown_mark_stops_only_hint(cli, picture):
    image = board(GRID)
    image.paste("black", (70, 60, 76, 94))
    path = picture(image)
    assert "ignoring what is on 1,1" in cli("export", path).err
    ran = cli("hint", path)
    assert (ran.code, "what is on 1,1 is neither" in ran.err) == (2, True)


@pytest.mark.parametrize("depths", [(2, 2, 2, 2), (6, 6, 6, 6), (-3, 0, 3, 6), (5, 5, 0, 0)])
@pytest.mark.parametrize("colours", [None, WHITE], ids=["colours", "none"])
def test_a_board_may_be_cropped_on_or_inside_its_frame(picture, colours, depths):
    page = on_paper(board(GRID, colours=colours))  # the frame is 4 pixels wide
    assert load(picture(ImageOps.crop(page, tuple(20 + depth for depth in depths)))) == PUZZLE


def test_the_note_says_when_the_frame_is_missing(cli, picture):
    assert "taken as whole" in cli("export", picture(ImageOps.crop(board(GRID), 6))).err
    assert "taken as whole" not in cli("export", picture(board(GRID))).err


@pytest.mark.parametrize("gap", [0, 12])
def test_an_advertisement_is_no_row(picture, gap):
    page = Image.new("RGB", (301, 420))
    page.paste(board(GRID, style=THIN._replace(line_colour=(255, 255, 255), ink=0.2)), (0, 40))
    advertisement = Image.frombytes("RGB", (40, 2), random.Random(1).randbytes(240))
    page.paste(advertisement.resize((301, 60)), (0, 341 + gap))
    assert load(picture(page)) == PUZZLE


@pytest.mark.parametrize(
    ("paper", "style"),
    [
        ((255, 255, 255), Style()),
        ((205, 205, 200), Style(ink=0.2)),
        ((255, 255, 255), Style(dashes=7)),
        ((20, 20, 20), Style(line_colour=(240, 240, 240), ink=0.4)),
    ],
    ids=["plain", "pale lines on grey", "dashes", "dark"],
)
def test_a_board_without_colours_is_read_by_its_thick_lines(picture, paper, style):
    page = on_paper(board(GRID, colours=[paper] * 6, style=style), paper=paper)
    assert load(picture(page, "JPEG")) == PUZZLE


def test_the_number_of_stars_is_never_guessed(cli, picture):
    path = picture(board(GRID, colours=WHITE))
    assert "assuming 1 star (give --stars K" in cli("export", path).err
    note = cli("export", path, "--stars", "2").err
    assert "2 stars in each row" in note
    assert "assuming" not in note


@pytest.mark.parametrize("chequer", [(0, 0.05), (0, 0.2), (255, 0.25)])
def test_two_shades_to_a_region(picture, chequer):
    assert load(picture(board(GRID, style=THIN._replace(chequer=chequer)))) == PUZZLE


@pytest.mark.parametrize("size", [0.6, 0.84])
@pytest.mark.parametrize("piece", PIECES)
def test_stars_and_large_pieces_are_marks(picture, piece, size):
    style = Style(piece=piece, piece_size=size, cross_size=size - 0.2, cross_stroke=0.2)
    assert load(picture(board(GRID, marks=MARKS, style=style)), moves=True) == PLAYED


def test_a_large_red_ring_is_not_taken_for_stripes(picture):
    style = Style(piece="ring", piece_size=0.78, piece_colour="#c03020")
    assert load(picture(board(GRID, marks=MARKS, style=style)), moves=True) == PLAYED


@pytest.mark.parametrize("colours", [None, WHITE], ids=["colours", "none"])
def test_several_boards_are_levels_in_reading_order(cli, picture, colours):
    grids = [GRID, GRID[::-1], [row[::-1] for row in GRID]]
    page = Image.new("RGB", (480, 480), "white")
    for grid, corner in zip(grids, [(10, 25), (238, 10), (10, 255)], strict=True):
        page.paste(board(grid, 36, colours), corner)
    path = picture(page)
    for level, grid in enumerate(grids, 1):
        expected = Problem(6, variant="no-touch").regions([[*map(str, row)] for row in grid])
        assert grid_of(load(path, level=level)) == grid_of(expected)
    ran = cli("solve", path)
    assert ran.code == 2
    assert "it has 3 boards" in ran.err
    assert "--level K" in ran.err


@pytest.mark.parametrize("gap", [4, 9, 30])
def test_a_board_does_not_run_on_into_the_next(picture, gap):
    page = Image.new("RGB", (680, 344), "white")
    page.paste(board(GRID), (20, 20))
    page.paste(board(NESTED), (324 + gap, 20))
    path = picture(page)
    assert load(path, level=1) == PUZZLE
    assert grid_of(load(path, level=2)) == NESTED


def test_a_table_beside_the_board_is_no_level(picture):
    assert load(picture(on_paper(board(GRID, 60, WHITE, style=THIN), board(GRID)))) == PUZZLE


def long_text():
    info = PngImagePlugin.PngInfo()
    info.add_text("Comment", "x" * 2_000_000, zip=True)
    return info


@pytest.mark.parametrize(
    "options",
    [
        {"exif": b"Exif\0\0not a TIFF header"},
        {"exif": b"Exif\0\0MM\0*\0\0"},
        {"icc_profile": bytes(3_000_000)},
        {"pnginfo": long_text()},
    ],
    ids=["bad EXIF", "short EXIF", "large profile", "long text"],
)
def test_metadata_does_not_damage_a_png(file, options):
    assert load(file(saved(board(GRID), **options))) == PUZZLE


def test_a_scan_with_sixteen_bits_of_grey(picture):
    grey = np.array(board(GRID, colours=WHITE, style=Style(line_colour=(30, 30, 30))).convert("L"))
    assert load(picture(Image.fromarray(grey.astype(np.uint16) * 257))) == PUZZLE


def sudoku():
    image = board([[r // 3 * 3 + c // 3 for c in range(9)] for r in range(9)], 40, WHITE)
    draw = ImageDraw.Draw(image)
    for k in range(0, 81, 3):
        place = (21 + 40 * (k % 9), 21 + 40 * (k // 9))
        draw.text(place, str(1 + k % 7), "black", ImageFont.load_default(26), anchor="mm")
    return image


def with_a_loose_line():
    image = board(GRID, colours=WHITE)
    image.paste("black", (2, 251, 52, 254))
    return image


def covered(box):
    page = on_paper(board(GRID))
    page.paste("white", box)
    return page


# Its first four rows and columns have four colours, so they look like a puzzle.
NESTED = [[max(r, c) for c in range(6)] for r in range(6)]
REFUSED = {
    "blank": (lambda: Image.new("RGB", (300, 200), "teal"), "no board was found"),
    "one pixel": (lambda: Image.new("P", (1, 1)), "no board was found"),
    "a table": (lambda: board(GRID, colours=WHITE, style=THIN), "no board was found"),
    "a Sudoku": (sudoku, "Sudoku"),
    "a loose line": (with_a_loose_line, "between 4,0 and 5,0 closes no region"),
    "few regions": (lambda: board([[0, 0, 1, 1, 2]] * 5, colours=WHITE), "enclose 3 regions"),
    "two boards": (lambda: on_paper(board(GRID), board(NESTED)), "2 boards"),
    "half a row": (lambda: board(GRID).crop((0, 0, 304, 280)), "cut off at the bottom"),
    "half a column": (lambda: board(GRID).crop((20, 0, 304, 304)), "cut off at the left"),
    "a whole row": (lambda: board(GRID).crop((0, 0, 304, 253)), "5 by 6 squares, so it is cut"),
    "on two lines": (lambda: board(NESTED).crop((0, 0, 202, 202)), "may be cut off"),
    "on four lines": (lambda: board(GRID).crop((52, 52, 252, 252)), "may be cut off"),
    "under a bar": (lambda: covered((0, 0, 344, 44)), "cover"),
    "under a note": (lambda: covered((100, 100, 250, 200)), "cover"),
    "few colours": (lambda: board(GRID, colours=palette(5) * 2), "6 rows but 5 colours"),
    "many colours": (lambda: board([[6, 7, *row[2:]] for row in GRID]), "6 rows but 8 colours"),
    "small squares": (lambda: board(GRID, 12), "too small to read"),
    "few rows": (lambda: board([[0, 1, 2]] * 3), "4 to 26 rows, not 3"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(picture, name):
    image, words = REFUSED[name]
    with pytest.raises(InputError, match=words):
        load(picture(image()))


@pytest.mark.parametrize("side", [7000, 100_000])
def test_a_huge_picture_is_refused_by_its_header(file, side):
    """Its pixels are missing, so decoding would give another error."""
    small = saved(Image.new("RGB", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(InputError, match="more than 40,000,000 pixels"):
        load(file(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]))


def test_files_that_are_not_read_as_screenshots(cli, file, picture):
    image = board(GRID).convert("RGB")
    assert "damaged or incomplete" in cli("count", file(saved(image)[:900])).err
    assert "must be PNG, JPEG or WebP" in cli("count", picture(image, "GIF")).err
    assert "read only as a problem" in cli("check", picture(image)).err
    assert "is for text" in cli("count", picture(image), "--input-format", "grid").err


@pytest.mark.parametrize("module", ["PIL", "scipy"])
def test_the_missing_extra_is_named(cli, picture, monkeypatch, module):
    path = picture(board(GRID))
    monkeypatch.setitem(sys.modules, module, None)
    ran = cli("hint", path)
    assert (ran.code, 'pip install ".[image]"' in ran.err) == (2, True)


def test_real_screenshots(corpus):
    with open(corpus / "screenshots" / "answers.csv") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 5
    for row in rows:
        problem = load(corpus / "screenshots" / row["file"], moves=True)
        assert listed(problem) == [tuple(map(int, row["columns"].split()))]
        crowns = 5 * (row["file"] == "crowns.png")
        assert len(problem.constraints) == problem.n + crowns


@pytest.mark.slow
def test_real_boards_without_colours(corpus):
    folder = corpus / "screenshots" / "black-and-white"
    with open(folder / "answers.csv") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2
    for row in rows:
        problem = load(folder / row["file"], stars=int(row["stars"]))
        assert count(problem, engine="cp").value == 1
        for square in row["squares"].split():
            problem = problem.place(*map(int, square.split(",")))
        assert count(problem, engine="cp").value == 1


@pytest.mark.slow
def test_drawn_pictures_of_the_corpus(corpus):
    folder = corpus / "typed" / "pictures"
    paths = sorted(folder.glob("*.png"))
    assert len(paths) == 7
    for path in paths:
        level = 2 if path.name.startswith("two-boards") else None
        assert listed(load(path, level=level)) == [(1, 3, 5, 2, 0, 4)], path.name
    for name in ("star-as-a-mark.png", "large-piece-on-a-square.png"):
        assert load(folder / name, moves=True) == load(folder / name).place(0, 1)


@pytest.mark.slow
def test_pictures_from_other_sources(tmp_path):
    shots = [trapped_shot(seed) for seed in range(60)]
    assert {shot.traps[0] for shot in shots} == set(TRAPS)
    outcomes = Counter(verdict(shot, tmp_path / "shot")[0] for shot in shots)
    assert outcomes["right"] >= 59
    assert not outcomes["wrong"]
    for seed in range(30):
        assert verdict(trapped_shot(seed, is_cut=True), tmp_path / "shot")[0] == "refused", seed


@pytest.mark.slow
def test_generated_puzzles_with_every_trap(tmp_path):
    shots = [random_shot(seed) for seed in range(100)]
    assert len({trap for shot in shots for trap in shot.traps}) == 26
    outcomes = Counter(verdict(shot, tmp_path / "shot")[0] for shot in shots)
    assert outcomes["right"] >= 98
    assert not outcomes["wrong"]


@pytest.mark.parametrize("sliver", [2, 3, 8])
def test_a_cut_along_a_thick_line_is_no_frame(picture, sliver):
    """What is left is square, has a colour for each row, and a thick line all along its top."""
    grid = [[0] * 5, [1, 1, 1, 2, 2], [1, 3, 2, 2, 2], [1, 3, 3, 4, 4], [1, 1, 4, 4, 4]]
    page = on_paper(board(grid))
    with pytest.raises(InputError, match="cut off"):
        load(picture(page.crop((72 - sliver, 72 - sliver, *page.size))))


def test_squares_beyond_a_thin_line_show_a_cut(picture):
    larger = board(np.pad(GRID, 1, mode="edge"), style=THIN)
    with pytest.raises(InputError, match="may be cut off"):
        load(picture(larger.crop((47, 47, 354, 354))))


def test_a_line_that_is_thick_in_places_shows_a_cut(picture):
    larger = board(np.pad(GRID, 1))
    with pytest.raises(InputError, match="may be cut off"):
        load(picture(larger.crop((52, 52, 353, 353))))


def test_a_margin_on_the_other_sides_shows_a_cut(picture):
    page = on_paper(board(np.pad(GRID, (0, 1))))
    with pytest.raises(InputError, match="may be cut off"):
        load(picture(page.crop((0, 0, 319, 319))))


def test_paper_over_a_board_without_colours_is_no_margin(picture):
    page = on_paper(board(np.pad(GRID, (0, 1)), colours=WHITE))
    page.paste("white", (325, 0, *page.size))
    page.paste("white", (0, 325, *page.size))
    with pytest.raises(InputError, match="may be cut off"):
        load(picture(page))


def test_a_board_that_fills_the_picture_needs_no_frame(picture):
    assert load(picture(board(GRID, style=THIN))) == PUZZLE


@pytest.mark.slow
def test_no_board_that_is_cut_off_is_read(tmp_path):
    for seed in range(40):
        assert verdict(random_shot(seed, is_cut=True), tmp_path / "shot")[0] == "refused", seed
