from email.message import EmailMessage

import pytest


def test_mail_is_what_each_sender_wrote(load, write):
    first, second = EmailMessage(), EmailMessage()
    first["From"], first["Date"] = "Auteur É <a@example.org>", "Wed, 4 Mar 1998 10:00:00 +0100"
    first["Subject"] = "Marée"
    first.set_content("Où est le bac?\n>From here on.\n-- \nMy signature", charset="latin-1")
    first.add_attachment("a list", filename="list.txt")
    second["From"], second["Date"] = "b@example.org", "9 Jun 11 08:00 GMT"
    second.set_content("On Monday, A wrote:\n> Où est\n> le bac?\nПаром here.")
    second.add_alternative("<p>Паром here.</p>", subtype="html")
    box = b"".join(b"From a Wed Mar  4 10:00:00 1998\n%s\n" % bytes(m) for m in (first, second))
    for name in ("list.mbox", "Inbox"):
        loaded = load(write(name, box))
        assert loaded.rows("author", "year", "text") == [
            ("Auteur É", 1998, "Où est le bac?\nFrom here on."),
            ("b@example.org", 2011, "Паром here."),
        ]
    assert load(write("a.eml", bytes(first)))["title"] == ["Marée"]


HEADERS = "Message-ID: <1@example.org>\nFrom: A <a@example.org>\nDate: 14 May 2001 16:39 GMT\n"


@pytest.mark.parametrize(
    "earlier",
    [
        "_" * 32 + "\nFrom: B\nSent: Monday\nTo: A\n\nTheirs.",
        "From: B\nDate: Monday\nTo: A\n\nTheirs.",
        "-----Ursprüngliche Nachricht-----\nTheirs.",
        "---------- Forwarded message ---------\nTheirs.",
        "On Mon, 7 May 2001, B <b@example.org>\nwrote:\n\n> Theirs.",
    ],
)
@pytest.mark.parametrize("name", ["a.eml", "1.", "a.txt"])
def test_a_reply_is_read_without_the_message_that_it_answers(load, write, name, earlier):
    loaded = load(write(name, f"{HEADERS}\nMine.\n\n{earlier}\n"))
    assert loaded.rows("author", "year", "text") == [("A", 2001, "Mine.")]


def test_a_reply_in_html_alone(load, write):
    body = "<p>Mine.<p>On Monday, B wrote:<blockquote>Theirs.</blockquote><p>Yes.<p>-- <br>A"
    loaded = load(write("a.eml", f"{HEADERS}Content-Type: text/html\n\n{body}"))
    assert loaded.words() == [["Mine", "Yes"]]


def test_what_only_looks_like_one_message_is_read_whole(load, write):
    many, letter = f"{HEADERS}\nOne.\n-- \nA\n\n" * 2, "From: A\nTo: B\nDate: 1859\n\nSir.\n"
    assert load(write("f", {"a.txt": many, "b.txt": letter})).words()[1][0] == "From"
    assert load(write("a.txt", many))["text"][0].count("One.") == 2


def test_usenet_and_its_encodings(load, write):
    head = b"From -894624\nFrom: A\nDate: %d/11/17\nContent-Type: text/plain; charset=iso-8859-1\n"
    box = b"".join(head % year + b"\nI don\x92t.\n\n" for year in (1997, 2004))
    assert load(write("a.mbox", box)).rows("year", "text") == [
        (1997, "I don’t."),
        (2004, "I don’t."),
    ]


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("Marée".encode(), "Marée"),
        ("Marée".encode("cp1252"), "Marée"),
        (b"=?iso-8859-1?q?l=92eau?=", "l’eau"),
        (b"=?unknown-8bit?q?Mar=C3=A9e?=", "Marée"),
        (b"=?utf-8?q?Mar?=\n =?utf-8?b?w6ll?= haute", "Marée haute"),
    ],
)
def test_headers_in_any_encoding(load, write, written, subject):
    mail = b"From: ann at example.org (%s)\nSubject: %s\n\nText." % (written, written)
    assert load(write("a.eml", mail)).rows("author", "title") == [(subject, subject)]
