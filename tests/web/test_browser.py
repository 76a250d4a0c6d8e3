import tomllib
from urllib.parse import parse_qsl

from corpora import MOVER, WORDS
from playwright.sync_api import expect

from wordtide.web import write_report

CONCEPTS = "/concepts?concept=ship&concept=barn&concept=cash"


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes()


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(140):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def test_from_the_ranking_to_a_word_to_a_passage_in_its_document(page, markup):
    page.goto("/")
    page.get_by_role("link", name="which words changed").click()
    expect(page.locator("figure svg a text", has_text=MOVER)).to_be_visible()
    page.locator("table.ranking tbody a").first.click()
    expect(page.locator("h1")).to_have_text(MOVER)

    label = page.locator("[data-kind=neighbors] a text").first
    neighbor = label.text_content()
    assert neighbor in WORDS["farm"]
    label.hover()
    expect(page.locator("#tooltip")).to_contain_text(neighbor)
    label.click()
    expect(page.locator("h1")).to_have_text(neighbor)

    page.locator("#passages .source a").first.click()
    expect(page.locator("#use")).to_have_text(neighbor, ignore_case=True)
    expect(page.locator("#use")).to_be_in_viewport()
    expect(page.locator("h1")).to_contain_text(markup)
    assert page.locator("main script, main b").count() == 0


def test_from_seeds_to_a_ternary_plot_to_downloads_and_passages(page, explored, markup):
    page.goto("/concepts")
    for n, seeds in enumerate(["sea = ship, sail", "barn", "cash"], 1):
        page.get_by_label(f"Seeds of concept {n}").fill(seeds)
    page.get_by_label("Score each").select_option("author")
    page.get_by_role("button", name="Score").click()
    ternary = page.locator("[data-kind=ternary]")
    expect(ternary.locator("svg")).to_contain_text("<script>")
    before = ternary.locator("a path").first.get_attribute("transform")

    page.locator("#size-1").get_by_role("link", name="cut by a threshold").click()
    page.wait_for_url("**threshold=**")  # and so for the page's script
    page.get_by_label("Threshold of sea").fill("0.5")
    page.wait_for_url("**threshold=sea%3D0.5")
    sea = {"seeds": ["ship", "sail"], "threshold": 0.5}
    words = explored.concepts({"sea": sea})["word"].to_list()
    expect(page.locator("#words-1 button")).to_have_text(words)
    assert ternary.locator("a path").first.get_attribute("transform") != before

    for word in words[-2:]:  # the second need not wait for the first
        page.locator("#words-1").get_by_text(word, exact=True).dispatch_event("click")
    expect(page.locator("#words-1 del")).to_have_text(words[-2:])
    saved = tomllib.loads(downloaded(page, page.get_by_role("link", name="TOML")).decode())
    assert saved["sea"] == sea | {"include": [], "exclude": words[-2:]}
    assert b"The mix of" in downloaded(page, ternary.get_by_role("link", name="SVG"))
    assert downloaded(page, ternary.get_by_role("link", name="PNG")).startswith(b"\x89PNG")

    page.reload()
    expect(page.locator("#words-1 del")).to_have_text(words[-2:])
    ternary.locator("a path").last.hover()
    expect(page.locator("#tooltip")).to_contain_text(markup)
    author = page.locator("#tooltip span").nth(1).text_content()
    ternary.locator("a path").last.click()
    expect(page.locator(".source cite").first).to_have_text(author)
    assert {text.lower() for text in page.locator("mark").all_inner_texts()} <= set(words[:-2])


def test_a_point_among_three_concepts_leads_to_its_strongest(page, explored):
    scores = explored.cfidf({name: [name] for name in ("ship", "barn", "cash")})
    best = dict(scores.sort("cfidf").group_by("id").last().select("id", "concept").rows())
    assert len(set(best.values())) > 1
    page.goto(CONCEPTS)
    points = page.locator("[data-kind=ternary] a:has(path)")
    expect(points).to_have_count(len(best))
    links = points.evaluate_all("(all) => all.map((a) => a.getAttribute('href'))")
    points = [dict(parse_qsl(link)) for link in links]
    assert {point["at_group"]: point["at_word"] for point in points} == best


def test_a_dropped_folder_is_previewed_with_its_paths_and_can_be_taken_back(page, key, tmp_path):
    for name in ("1851/a.txt", "1902/b é.txt"):
        (path := tmp_path / "post" / name).parent.mkdir(parents=True)
        path.write_text("A ship.")
    page.goto(key)
    page.goto("/add")
    mouse, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    data["files"] = [str(tmp_path / "post")]
    for kind in ("dragEnter", "dragOver", "drop"):
        mouse.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})
    expect(page.locator("tbody th")).to_have_text(["1851/a.txt", "1902/b é.txt"])
    expect(page.locator("[data-label=Year]")).to_have_text(["1851", "1902"])
    page.get_by_label("Remove post").click()
    expect(page.locator(".files")).to_have_count(0)


def test_chosen_columns_outlast_other_files_and_a_reload_leaves_none_of_an_upload(page, key):
    def choose(*names):
        text = b"text,Sent\nA ship.,1851\n"
        files = [{"name": name, "mimeType": "text/csv", "buffer": text} for name in names]
        page.wait_for_load_state()  # A page's fields can be found before its script has run.
        page.set_input_files(".drop input >> nth=0", files)

    page.goto(key)
    page.goto("/add")
    choose("a.csv")
    page.locator("[name=date_column]").wait_for()
    page.wait_for_load_state()  # The script resets the form when it starts.
    page.select_option("[name=date_column]", "Sent")
    choose("b.csv")
    expect(page.locator("[data-label=Year]")).to_have_text(["1851", "1851"])
    page.wait_for_load_state()
    page.get_by_label("Remove b.csv").click()
    expect(page.locator("[data-label=Year]")).to_have_text(["1851"])

    page.on("dialog", lambda asked: asked.accept())
    page.route("**/upload?*name=d.csv", lambda held: None)
    with page.expect_response("**/upload?*name=c.csv"):
        choose("c.csv", "d.csv")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("after 1 of its 2 files")
    expect(page.locator(".files li")).to_have_count(1)
    page.get_by_text("Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Remove a.csv").click()
    expect(page.locator(".files")).to_have_count(0)


def test_the_keyboard_alone_reaches_search_graph_and_threshold(page):
    page.goto("/")
    tab_to(page, page.get_by_label("Look up a word"))
    page.keyboard.type(MOVER[:3])
    expect(page.locator("#completions option")).to_have_text([MOVER])
    page.keyboard.type(MOVER[3:] + "\n")
    link = page.locator("[data-kind=neighbors] a:has(text)").first
    tab_to(page, link)
    neighbor = link.text_content()
    expect(page.locator("#tooltip")).to_contain_text(neighbor)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(neighbor)

    page.goto(f"{CONCEPTS}&threshold=ship=0.5")
    tab_to(page, page.get_by_label("Threshold of ship"))
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**threshold=ship%3D0.505")
    expect(page.get_by_label("Threshold of ship")).to_be_focused()
    page.go_back()
    expect(page.get_by_label("Threshold of ship")).to_have_value("0.5")


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (
        "/",
        "/changes",
        f"/word?word={MOVER}",
        CONCEPTS,
        "/document?id=1800-0",
        "/documents",
    ):
        page.goto(path)
        expect(page.locator(".undrawn")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        inner = (
            "(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.ariaLabel)"
        )
        assert page.locator(".scroll, .plate").evaluate_all(inner) == [], path


def test_the_report_opens_from_a_file_and_keeps_markup_as_text(page, explored, markup, tmp_path):
    concepts = {"sea": ["ship"], markup: ["barn"], "money": ["cash"]}
    write_report(explored, tmp_path / "report.html", top=2, concepts=concepts, by="author")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".source").first).to_contain_text(markup)
    expect(page.locator("#concepts svg").first).to_contain_text("<script>")
    assert page.locator("script, b").count() == 0
    assert page.pdf().startswith(b"%PDF")
