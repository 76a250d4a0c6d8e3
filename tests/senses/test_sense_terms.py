"""craft#sea is a term, and follows the labels."""

import lxml.html
import polars as pl
import pytest

from wordtide import NotFoundError

USE = ["id", "offset"]


def test_senses_divide_the_uses_and_say_who_gave_them(craft, said):
    sheet = craft.label()
    every = craft.study.passages("craft", order="date")
    sea, farm = (craft.study.passages(f"Craft#{x}", order="date") for x in ("SEA", "farm"))
    assert sea.equals(every.filter(sense="sea")) and farm.equals(every.filter(sense="farm"))
    assert len(sea) + len(farm) == len(craft.truth)
    by_person = every.filter(sense_by="person")
    assert set(by_person.select(*USE, "sense").rows()) == set(sheet.rows())
    assert by_person["probability"].is_null().all()
    by_model = every.filter(sense_by="model").join(craft.truth, on=USE)
    assert (by_model["sense"] == by_model["sense_right"]).mean() > 0.9
    assert "Shares come from wordtide senses" in said.text


def test_every_question_follows_the_labels(craft):
    study, sheet = craft.study, craft.label()

    def answers(term):
        concept = {"c": {"seeds": [term], "words": [term]}}
        return [
            study.cfidf(concept, by="slice")["hits"].to_list(),
            study.concepts(concept)["count"].to_list(),
            study.timeline(term)["count"].to_list(),
            study.collocates(term, top=3)["collocate"].to_list(),
            study.neighbors(term, k=3)["neighbor"].to_list(),
            study.drift(words=[term]).select("score", "context_from", "context_to").rows(),
        ]

    sea, farm = answers("craft#sea"), answers("craft#farm")
    counts = study.passages("craft#sea").group_by("slice").len().sort("slice")["len"].to_list()
    assert sea[0] == sea[2] == counts and sea[1] == [sum(counts)]
    assert all(one != other for one, other in zip(sea, farm, strict=True))
    study.label(
        "craft", sheet.with_columns(pl.col("sense").replace(["sea", "farm"], ["farm", "sea"]))
    )
    assert answers("craft#sea") == farm


def test_a_concept_can_leave_out_a_sense(craft):
    craft.label()
    concept = {"c": {"seeds": ["craft"], "words": ["craft"], "exclude": ["craft#farm"]}}
    hits = craft.study.passages("c", concepts=concept, order="date").select(USE)
    assert hits.equals(craft.study.passages("craft#sea", order="date").select(USE))


def test_mistakes_are_explained_and_an_old_name_still_works(craft):
    with pytest.raises(NotFoundError, match='"craft" has no labelled uses'):
        craft.study.passages("craft#sea")
    craft.label()
    with pytest.raises(NotFoundError, match='Did you mean "farm"'):
        craft.study.passages("craft#farn")
    craft.study.label("craft", rename={"sea": "a boat"})
    assert craft.study.words("craft#sea").facts["term"] == "craft#a boat"


def test_the_uses_to_ask_about_are_unlabelled_and_doubtful_or_early(craft):
    later = craft.truth.filter(pl.col("slice") != "1800").select(*USE, "sense")
    craft.study.label("craft", later.gather_every(10))
    every = craft.study.passages("craft", order="date")

    doubtful = every.join(craft.study.label("craft", doubtful=10), on=USE, how="semi")
    assert len(doubtful) == 10 and set(doubtful["sense_by"]) == {"model"}
    assert doubtful["probability"].max() < every["probability"].quantile(0.2)

    early = craft.truth.join(craft.study.label("craft", earliest="Sea"), on=USE, how="semi")
    assert len(early) == 20 and set(early["slice"]) == {"1800"}
    assert (early["sense"] == "sea").sum() >= 0.8 * min(
        20, len(craft.truth.filter(slice="1800", sense="sea"))
    )
    craft.study.label("craft", early.select(*USE, "sense"))
    assert craft.study.label("craft", earliest="sea").is_empty()
    assert craft.study.senses("craft").facts["sample"] == 0


def test_spread_follows_the_share_of_the_sense(craft):
    craft.label()
    table = craft.study.spread("craft#sea", by="kind")
    both = table.join(craft.true_shares("kind"), on=["slice", "kind"])
    assert len(both) == 6 and (both["share"] - both["true"]).abs().max() < 0.1
    shares = craft.study.senses("craft").filter(label="sea")["share"]
    assert table.facts["overall"] == pytest.approx(shares.to_list(), abs=0.03)
    assert table["uses"].sum() == len(craft.study.passages("craft#sea"))
    assert craft.study.plot.spread("craft#sea", by="kind").description.startswith(
        "Who took up “craft#sea”"
    )


def test_the_word_page_leads_to_labelling_and_shows_the_shares(craft, client_of):
    client = client_of(craft.study)

    def section(address):
        return lxml.html.fromstring(client.get("/" + address).text).get_element_by_id("senses")

    before = section("word?word=craft&senses=true")
    assert "label?word=craft" in before.xpath(".//a/@href") and not before.xpath(".//figure")
    craft.label()
    after = section("word?word=craft")
    assert "open" in after.attrib and after.xpath(".//figure[@data-kind='senses']")
    assert "The shares changed" in after.text_content()
    story, _, earliest = after.xpath(".//li[i='sea']/a/@href")
    assert "one of the senses of craft" in section(story).text_content()
    assert "by the model" in client.get("/" + earliest).text
