"""What a user does in the pages: `browser.py SCENE URL`.

Each scene is played twice in one tab. An error in the console or a request to another host fails it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


def square(page, number):
    return page.locator(f'.square[data-square="{number}"]')


def settled(page, plies):
    """Waits until at least so many plies are played, and it is not the engine's turn. Says if the game goes on."""
    page.wait_for_selector(f".moves .ply >> nth={plies - 1}" if plies else ".board")
    return page.wait_for_selector('.status[data-state="yours"], .status[data-state="over"]').get_attribute("data-state") == "yours"


def save(page, button, name):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(name)


def begin(page, fen="", **choices):
    for field, value in choices.items():
        page.select_option(f"#{field}", value)
    page.fill("#fen", fen)
    with page.expect_response("**/api/play"):
        page.click("#begin")


def live(page, url):
    page.goto(url)
    line = page.locator(".chart polyline").first
    counts = set()
    while len(counts) < 3:
        points = line.get_attribute("points")
        counts.add(len(points.split()))
        expect(line).not_to_have_attribute("points", points)
    expect(page.locator(".badge.running")).to_be_visible()
    page.get_by_role("link", name="Workers").click()
    expect(page.get_by_text("Workers: 1 connected")).to_be_visible()


def stored(page, url):
    name = "<img src=x onerror=alert(1)>"
    page.goto(url)
    page.get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator('[data-curve="measured"] h3')).to_have_text("The champion's score against <img src=y>")
    expect(page.locator('[data-curve="diversity"] polyline')).to_have_count(1)
    expect(page.locator(".heat").first.locator("span")).to_have_count(32)
    expect(page.locator(".ancestry li").last).to_contain_text("a founder")
    save(page, page.get_by_role("button", name="Weights"), "saved.safetensors")
    page.locator(".games td a").first.click()
    start = page.locator("code.fen").inner_text()
    expect(page.locator('.square[data-piece="."]')).to_have_count(8)
    page.click("#autoplay")
    expect(page.locator("code.fen")).not_to_have_text(start)
    page.click("#end")
    Path("final.fen").write_text(page.locator("code.fen").inner_text())
    assert len(page.locator(".chart polyline").get_attribute("points").split()) > 10
    save(page, page.get_by_role("button", name="PDN"), "saved.pdn")
    page.keyboard.press("Home")
    expect(page.locator("code.fen")).to_have_text(start)
    assert page.locator("main img").count() == 0


def study(page, url):
    page.goto(url + "#study?name=s")
    expect(page.locator(".chart polyline")).to_have_count(2)
    expect(page.get_by_text("too few seeds to tell")).to_have_count(3)


def whole_game(page, url):
    """The champion at depth 6 tells the user what to click, against a player with a fixed seed."""
    page.add_init_script("Math.random = () => 0.5")
    page.goto(url + "#play")
    begin(page, opponent="champion", strength="depth=1")
    plies, longest, crowned = 0, 0, False
    while settled(page, plies):
        command = [os.environ["BLONDIE"], "analyse", "champion,depth=6", "--json", "--fen", page.locator("code.fen").inner_text()]
        path = re.split("[-x]", re.search(r'"move": *"(.*?)"', subprocess.check_output(command, text=True))[1])
        expect(square(page, path[0])).to_have_class(re.compile("movable"))
        square(page, path[0]).click()
        for step in path[1:]:
            expect(square(page, step)).to_have_class(re.compile("target"))
            square(page, step).click()
        settled(page, plies + 1)
        plies, longest = plies + 2, max(longest, len(path) - 1)
        crowned |= page.locator('.square[data-piece="B"]').count() > 0
        if page.locator('.status[data-state="over"]').count():
            break
        if plies == 10:
            page.reload()
    expect(page.locator(".status")).to_contain_text("You win")
    assert longest > 1 and crowned, (longest, crowned)
    Path("final.fen").write_text(page.locator("code.fen").inner_text())
    save(page, page.locator("#save"), "saved.pdn")


def variants(page, url):
    page.goto(url + "#play")
    for variant, corner, start, end, squares in [
        ("russian", "a1", "c3", "d4", 32),
        ("brazilian", "a1", "g3", "h4", 32),
        ("italian", "32", "21", "17", 32),
        ("frisian", "46", "34", "30", 50),
    ]:
        begin(page, variant=variant, opponent="master")
        expect(page.locator(".square")).to_have_count(squares)
        expect(page.locator(f'.square[data-name="{start}"]')).to_have_class(re.compile("movable"))
        board, box = page.locator(".board").bounding_box(), page.locator(f'[data-name="{corner}"]').bounding_box()
        is_left, is_low = box["x"] - board["x"] < box["width"] / 2, box["y"] - board["y"] > 0.8 * board["height"]
        assert is_low and is_left == (variant != "italian"), variant
        page.click(f'.square[data-name="{start}"]')
        page.click(f'.square[data-name="{end}"]')
        settled(page, 2)
        expect(page.locator(".moves .ply").first).to_contain_text(f"{start}-{end}")

    for variant, fen, path in [
        ("russian", "W:Wc3:Bd4,h8", "22 15"),
        ("brazilian", "W:Wc3:Bd4,h8", "22 15"),
        ("italian", "W:W22:B18,4", "22 13"),
        ("frisian", "W:W28:B27,5", "28 26"),
    ]:
        page.goto(f"{url}#analysis?variant={variant}&fen={fen}")
        expect(page.locator(".arrows .best")).to_have_attribute("data-path", path)
        expect(page.locator("#trouble")).to_be_hidden()
        page.goto(f"{url}#play?variant={variant}")
        expect(page.locator("#variant")).to_have_value(variant)


def controls(page, url):
    page.goto(url + "#play")
    begin(page, variant="english", opponent="policy", strength="greedy")
    settled(page, 0)
    square(page, 11).drag_to(square(page, 15))
    settled(page, 2)
    expect(page.locator(".guesses li")).to_have_count(5)
    page.click("#undo")
    expect(square(page, 11)).to_have_attribute("data-piece", "b")
    page.click("#hint")
    expect(page.locator(".square.hint")).to_have_count(2)
    expect(page.locator(".arrows .best")).to_have_count(1)
    square(page, 9).focus()
    for key in ["Enter", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    settled(page, 2)
    expect(page.locator(".moves .ply").first).to_have_text("9-13")
    page.click("#resign")
    expect(page.locator(".status")).to_have_text("You lose: you resigned.")

    begin(page, "B:W6,7,14,15,32:B2", opponent="mcts")
    expect(page.locator(".status")).to_contain_text("You must capture")
    square(page, 2).click()
    square(page, 18).click()
    page.get_by_role("button", name="2x11x18").click()
    expect(page.locator(".moves .ply").first).to_have_text("2x11x18")

    begin(page, "W:W99", opponent="random")
    expect(page.locator("#trouble")).to_be_visible()
    begin(page, variant="international", opponent="champion")
    expect(page.locator(".square")).to_have_count(50)
    page.fill("#typed", "32 28")
    page.keyboard.press("Enter")
    settled(page, 2)
    page.click("#draw")
    expect(page.locator(".status")).to_contain_text("declined")


def review(page, url):
    page.goto(url + "#analysis")
    expect(page.locator(".arrows .best")).to_have_count(1)
    expect(page.locator(".lines li")).to_have_count(3)
    game = '[Black "<img src=x>"]\r\n1. 11-15 {mine} 23-19 (1... 22-18 2. 15x22) 2. 15-18 22x15 3. 9-14 25-22 *'
    page.set_input_files("#file", {"name": "a.pdn", "mimeType": "text/plain", "buffer": f"\ufeff{game}\r\n1. 9-18 *".encode()})
    expect(page.locator("#summary")).to_contain_text("White: ")
    expect(page.locator("h2").first).to_have_text("<img src=x> v ?")
    assert len(page.locator(".chart polyline").get_attribute("points").split()) == 7
    page.locator('.moves [data-mark="??"]').first.click()
    expect(page.locator("#note")).to_contain_text("Blunder")
    expect(page.locator(".arrows .better")).to_have_count(1)
    expect(page.locator('.chart .dot[data-mark="??"]').first).to_be_in_viewport(ratio=1)
    expect(page.locator(".moves .comment")).to_have_text("mine")
    page.click(".moves .variation:not(.tried)")
    expect(page.locator(".moves .ply")).to_have_text(["11-15", "22-18", "15x22"])
    page.click("#return")
    page.locator('.moves [data-mark="??"]').first.click()
    save(page, page.locator("#download"), "annotated.pdn")
    page.click("#better")
    page.click("#return")
    page.keyboard.press("Home")
    square(page, 9).click()
    square(page, 13).click()
    expect(page.locator(".moves .ply")).to_have_text(["9-13"])
    fen = page.locator("code.fen").inner_text()
    page.click("#share")
    link = page.input_value("#link")
    page.select_option("#game", index=1)
    expect(page.locator("#trouble")).to_contain_text("Game 2 cannot be replayed")
    page.goto(link)
    expect(page.locator(".moves .ply")).to_have_count(0)
    expect(page.locator("code.fen")).to_have_text(fen)

    page.click("#set-up")
    page.click("#clear")
    for piece, number in [("B", 18), ("B", 19), ("W", 1)]:
        page.select_option("#piece", piece)
        square(page, number).click()
    page.select_option("#turn", "B")
    page.click("#done")
    truth = subprocess.check_output([os.environ["BLONDIE"], "tables", "probe", "--fen", "B:WK1:BK18,K19"], text=True)
    expect(page.locator(".lines b").first).to_have_text(f"Black wins in {truth.split()[1]}")
    page.fill("#pasted", "W:W31,50:B1,K2")
    page.click("#open")
    expect(page.locator(".square")).to_have_count(50)


def move(page, written):
    for name in written.split("-"):
        page.click(f'.square[data-name="{name}"]')
    expect(page.locator(".moves [aria-current]")).to_have_text(written)


def tried(page, url):
    tags = '[White "Петров А."]\n[Black "Сидоров Б."]\n'
    text = f"{tags}1. cd4 {{[%clock w0:10:00 B0:10:00]}} fg5 {{Смело}} (1... dc5) *\n\n{tags}1. gh4 ba5 *\n"
    page.goto(url + "#analysis?variant=russian")
    page.evaluate("localStorage.clear()")
    page.set_input_files("#file", {"name": "a.pdn", "mimeType": "text/plain", "buffer": text.encode("cp1251")})
    expect(page.locator(".moves .comment")).to_have_text(["Смело"])
    page.click(".moves .variation")
    expect(page.locator(".moves .ply")).to_have_text(["c3-d4", "d6-c5"])
    page.click("#return")
    move(page, "b6-a5")
    move(page, "b2-c3")
    page.click("#back")
    move(page, "g3-h4")
    page.click("#return")
    move(page, "h6-g5")
    page.click("#delete")
    lines = ["(1... b6-a5 2. b2-c3)", "(1... b6-a5 2. g3-h4)"]
    expect(page.locator(".moves .tried")).to_have_text(lines)
    page.select_option("#game", index=1)
    expect(page.locator(".moves .ply").first).to_have_text("g3-h4")
    expect(page.locator("#summary")).to_contain_text("mean loss")
    move(page, "a3-b4")

    page.reload()
    expect(page.locator(".moves .ply")).to_have_text(["a3-b4"])
    expect(page.locator("#game")).to_have_value("1")
    page.get_by_role("link", name="Workers").click()
    page.get_by_role("link", name="Analyse").click()
    page.click("#return")
    expect(page.locator(".moves .tried")).to_have_text(["(1. a3-b4)"])
    page.select_option("#game", index=0)
    expect(page.locator(".moves .tried")).to_have_text(lines)
    expect(page.locator("h2").first).to_have_text("Петров А. v Сидоров Б.")
    save(page, page.locator("#download"), "tried.pdn")
    saved = Path("tried.pdn").read_text("cp1251")
    for part in [tags, "{Смело} (1... b6-a5 2. b2-c3 (2. g3-h4))", "(1... dc5)", "[%clock", "1. gh4 (1. a3-b4) ba5"]:
        assert part in saved, saved
    assert saved.count("{Black: ") == 2, saved

    page.select_option("#variant", "italian")
    move(page, "21-17")
    move(page, "9-13")
    Path("final.fen").write_text(page.locator("code.fen").inner_text())
    page.keyboard.press("Home")
    move(page, "22-18")
    page.reload()
    expect(page.locator(".moves .tried")).to_have_text(["(1. 21-17 9-13)"])
    save(page, page.locator("#download"), "free.pdn")
    assert "(1. 22-18)" in Path("free.pdn").read_text()
    page.go_back()
    expect(page.locator(".moves .tried")).to_have_text(lines)


def boards(page, url):
    for chosen, text, plies, opened in [
        ("brazilian", "1. c3-d4 f6-g5", 2, "brazilian"),
        ("english", "1. cd4 fg5 2. bc3", 3, "russian"),
        ("frisian", "1. 34-30", 1, "frisian"),
        ("italian", "1. 31-26 20-25 2. 36-31", 3, "international"),
        ("international", '[GameType "25"] 1. c3-d4', 1, "russian"),
    ]:
        page.goto(f"{url}#analysis?variant={chosen}")
        expect(page.locator("#variant")).to_have_value(chosen)
        expect(page.locator(".moves .ply")).to_have_count(0)
        page.fill("#pasted", text)
        page.click("#open")
        expect(page.locator(".moves .ply")).to_have_count(plies)
        expect(page.locator("#variant")).to_have_value(opened)
    page.fill("#pasted", "W:WK42,45:BK1,10:H0:F9:+0+342")
    page.click("#open")
    expect(page.locator("#variant")).to_have_value("frisian")
    expect(page.locator(".square.movable")).to_have_attribute("data-name", "45")

    page.goto(url + "#play")
    begin(page, variant="russian", opponent="random")
    expect(page.locator('.square[data-name="c3"]')).to_have_class(re.compile("movable"))
    page.fill("#typed", "сd4")
    page.keyboard.press("Enter")
    settled(page, 2)
    for answer, plies in [("#keep", 2), ("#replace", 0)]:
        page.get_by_role("link", name="Analyse").click()
        expect(page.locator('.barred .square[data-name="c3"]')).to_have_attribute("data-piece", "w")
        expect(page.locator("#variant")).to_have_value("russian")
        page.get_by_role("link", name="Play from here").click()
        expect(page.locator(".moves .ply")).to_have_count(2)
        page.click(answer)
        expect(page.locator(answer)).to_have_count(0)
        page.reload()
        settled(page, plies)
        expect(page.locator(".moves .ply")).to_have_count(plies)


def collection(page, url):
    def game(number):
        moves = "1. 11-15 23-19" if number % 2 else "1. 9-13 22-18 2. 10-14"
        tags = f'[Event "Cup {number % 7}"]\n[Date "{1900 + number % 100}.??.??"]\n[Black "Pérez{number}"]\n[White "Ann"]'
        return f"{tags}\n{moves} {{{'A long remark. ' * 10}}} *\n\n"

    page.goto(url + "#analysis")
    page.set_input_files("#file", {"name": "a.pdn", "mimeType": "text/plain", "buffer": "".join(map(game, range(20_000))).encode()})
    expect(page.locator("#found")).to_contain_text("20,000 of 20,000 games")
    for words, number, plies in [("perez19999", 19_999, 2), ("1942 PEREZ4242 cup", 4242, 3)]:
        expect(page.locator("#summary")).to_contain_text("White: ")
        page.fill("#find", words)
        expect(page.locator("#game option")).to_have_count(1)
        page.select_option("#game", index=0)
        expect(page.locator("h2").first).to_have_text(f"Pérez{number} v Ann")
        expect(page.locator(".moves .ply")).to_have_count(plies)
        expect(page.locator("#tags summary")).to_contain_text(f"Cup {number % 7}")


def narrow(page, url):
    """Nothing on a phone has to be scrolled sideways."""
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(url + "#runs")
    run = page.locator(".named a").first.get_attribute("href")
    for address, awaited in [("#runs", "#more"), (run, ".games td"), ("#study?name=s", "td"), ("#workers", "td")]:
        page.goto(url + address)
        page.wait_for_selector(awaited)
        wide = "[...document.querySelectorAll('html, .scroll')].filter((own) => own.scrollWidth > own.clientWidth).length"
        assert page.evaluate(wide) == 0, address
    page.goto(url + "#runs")
    page.click("#more")
    expect(page.locator(".named")).to_have_count(14)


def phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(url + "#play")
    begin(page)
    settled(page, 0)
    page.route("**/api/play", lambda route: route.fulfill(status=429), times=2)
    square(page, 11).tap()
    square(page, 15).tap()
    expect(page.locator("#waiting")).to_be_visible()
    settled(page, 2)
    expect(page.locator("#waiting")).to_be_hidden()
    page.tap("#resign")
    page.tap("#review")
    expect(page.locator("#summary")).to_contain_text("Black: ")
    expect(page.locator(".moves .ply")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def learner(page, url):
    page.goto(url + "#run?name=self-play")
    for curve in ["rating", "loss", "positions"]:
        expect(page.locator(f'[data-curve="{curve}"] polyline')).to_have_count(1)
    expect(page.locator('[data-curve="rating"] h3')).to_contain_text("against the built-in champion")
    page.click("#settings summary")
    expect(page.locator("#settings")).to_contain_text("play.games8")
    page.select_option("#metric", index=1)
    expect(page.locator('[data-curve="metric"] polyline')).to_have_count(1)
    expect(page.get_by_text("What the network thinks")).to_be_visible()
    expect(page.get_by_text("Ranking")).to_have_count(0)
    page.click("#ciao")
    expect(page.locator(".ciao td[title]")).to_have_count(3)


def token(page, url):
    page.goto(url)
    page.evaluate("sessionStorage.clear()")
    page.goto("about:blank")
    page.goto(url + "#play")
    for typed in ["wrong", "correct-horse-battery"]:
        expect(page.locator(".square")).to_have_count(0)
        with page.expect_response("**/api/play"):
            page.fill("#token", typed)
            page.keyboard.press("Enter")
    expect(page.locator(".square")).to_have_count(32)


scene, address = sys.argv[1:]
with sync_playwright() as playwright:
    # Where the system has no Chromium, this is the one that `playwright install` has fetched.
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))
    tab, faults = browser.new_page(reduced_motion="reduce", has_touch=scene == "phone"), []
    tab.set_default_timeout(60_000)
    tab.on("pageerror", faults.append)
    tab.on("dialog", faults.append)
    tab.on("request", lambda request: address in request.url or faults.append(request.url))
    # The browser itself logs each refusal, which some scenes ask for.
    is_refusal = re.compile(r"Failed to load resource.* status of 4(00|01|29)").search
    tab.on("console", lambda line: line.type != "error" or is_refusal(line.text) or faults.append(line.text))
    for _ in range(2):
        globals()[scene](tab, address)
        tab.goto(address + "#workers")
    assert not faults, faults
    browser.close()
print("seen")
