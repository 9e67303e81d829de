"""The manual as a whole: its links, its contents and its length."""

import re


def pages(site):
    return [site.root / "README.md", *sorted((site.root / "docs").rglob("*.md"))]


def prose(path):
    return re.sub(r"```.*?```", "", path.read_text(), flags=re.DOTALL)


def anchors(path):
    titles = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere_and_those_of_the_book_stay_in_it(site):
    book = site.root / "docs"
    broken = []
    for path in [*pages(site), site.root / "CHANGELOG.md", site.root / "studies/README.md"]:
        for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
            target = (path.parent / file).resolve() if file else path
            is_inside = book in target.parents or book not in path.parents
            if not (target.exists() and is_inside and (not anchor or anchor in anchors(target))):
                broken.append(f"{path.name}: {file}#{anchor}")
    assert not broken


def test_the_contents_list_every_page(site):
    book = site.root / "docs"
    listed = re.findall(r"]\((.*)\)", (book / "SUMMARY.md").read_text())
    assert sorted([*listed, "SUMMARY.md"]) == sorted(str(path.relative_to(book)) for path in book.rglob("*.md"))


def test_the_written_pages_stay_short(site):
    texts = [path.read_text() for path in pages(site)]
    assert sum(len(text.split()) for text in texts if not text.startswith("<!-- Generated")) <= 22_000
