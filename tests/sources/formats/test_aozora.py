"""An invented file in the layout of Aozora Bunko."""

RULE = "-" * 55
WORK = f"""港の朝
海辺の小品
無名氏
某訳

{RULE}
【テキスト中に現れる記号について】

《》：ルビ
（例）潮《しお》
{RULE}

［＃３字下げ］一［＃「一」は中見出し］
　朝｜潮《しお》が引くと、※［＃「區＋鳥」、第3水準1-94-69］《かもめ》が草を\
※［＃「てへん＋毟」、第4水準2-78-12］《むし》る。
※［＃「口＋世」、U+546D、12-3］と※［＃「舟＋潮」、12-4］が見える。



底本：「港の本」
　　　1992（平成4）年2月20日第1刷発行
初出：「港」
　　　1921（大正10）年12月～1922（大正11）年2月
2007年8月29日作成
このファイルは、インターネットの図書館、青空文庫で作られました。
""".replace("\n", "\r\n")


def test_the_work_is_read_without_its_markup_and_dated_by_its_first_publication(load, write):
    loaded = load(write("a.txt", WORK.encode("cp932")))
    assert loaded["text"] == ["一\n　朝潮が引くと、鷗が草を毮る。\n呭と〓が見える。"]
    assert (loaded["title"], loaded["author"], loaded["year"]) == (["港の朝"], ["無名氏"], [1921])


def test_the_date_of_the_typed_edition_is_not_the_works(load, write):
    assert load(write("a.txt", WORK.replace("初出", "親本")))["year"] == [None]


def test_rules_that_enclose_a_part_of_the_work_are_no_legend(load, write):
    work = WORK.replace("【テキスト中に現れる記号について】", "序の詩")
    assert "序の詩" in load(write("a.txt", work.encode("cp932")))["text"][0]


def test_spaces_at_the_ends_of_lines_hide_no_legend(load, write):
    loaded = load(write("a.txt", WORK.replace("\r\n", "  \r\n")))
    assert loaded["author"] == ["無名氏"] and loaded["text"][0].split()[0] == "一"


def test_the_legend_tells_the_encoding_of_a_file_without_the_credit(load, write):
    work = WORK.replace("青空文庫", "某所")
    assert load(write("a.txt", work.encode("cp932")))["title"] == ["港の朝"]
