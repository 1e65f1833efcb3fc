from tests.scoring.themes.records import record, themes_in
from zhenping.themes import Themes
from zhenping.themes.survey import Count, Survey


def surveyed(verdicts, themes=None):
    themes = themes or Themes.load()
    themes.assign(verdicts)
    survey = Survey(themes)
    survey.add(verdicts)
    return survey


def repeated(*marked, times=4, **fields):
    return [record(f"{text}，{n}", "defect", **fields) for text in marked for n in range(times)]


def test_a_review_counts_once_for_a_theme_and_as_its_latest_version():
    survey = surveyed(
        [
            record("[有噪音]", review_id="1"),
            record("[掉电很快]，[续航差]", review_id="1"),
            record("[掉电很快]"),
            record("[续航给力]，[很好看]", sentiment="positive"),
            record("[太失望了]"),
        ]
    )
    assert survey.counts() == [
        Count("续航", 2, 1, ["掉电很快", "续航差"]),
        Count("外观", 0, 1, ["很好看"]),
    ]
    assert (survey.reviews, survey.faulting()) == (4, (3, 2))


def test_a_part_is_proposed_and_once_accepted_is_not_proposed_again(shop):
    marked = ("[内胆坏了]", "內膽[让人失望]", "[格力太让人失望]", "[空调真差劲]", "[东西极差]")
    [proposal] = surveyed(repeated(*marked)).proposals(10)
    assert (proposal.name, proposal.topic, proposal.complaints) == ("内胆", "defect", 8)
    assert proposal.examples == ["内胆让人失望", "内胆坏了"]

    accepted = shop(proposal.as_toml())
    assert themes_in(accepted, "[内胆坏了]") == ["内胆"]
    assert surveyed(repeated(*marked), accepted).proposals(10) == []


def test_goods_that_no_list_holds_are_told_by_their_title_or_by_how_buyers_speak():
    complaints = ("[帐篷让人失望]", "[地钉太差]", "[拉杆让人失望]")

    def proposed(verdicts):
        return {proposal.name for proposal in surveyed(verdicts).proposals(10)}

    assert proposed(repeated(*complaints)) >= {"帐篷", "拉杆"}
    assert proposed(repeated(*complaints, product_name="户外帐篷")) & {"帐篷", "拉杆"} == {"拉杆"}
    assert proposed(repeated(*complaints, "这款帐篷不错")) & {"帐篷", "拉杆"} == {"拉杆"}


def test_a_noun_that_only_says_where_is_proposed_by_its_faults():
    verdicts = repeated("[车厢太窄]", "[车厢很窄]", "[车厢太冷]", times=20)
    proposals = surveyed(verdicts).proposals(10)
    assert [(each.name, each.words) for each in proposals] == [
        ("车厢窄", ["车厢太窄", "车厢很窄"]),
        ("车厢冷", ["车厢太冷"]),
    ]


def test_a_fault_of_many_things_is_proposed_and_a_place_is_not():
    verdicts = repeated("[沙发陈旧]", "[窗帘陈旧]", "[有点旧]", "[依旧让人失望]", times=2)
    [proposal] = surveyed(verdicts + repeated("[离机场远]")).proposals(10)
    assert (proposal.name, proposal.words, proposal.complaints) == ("旧", ["陈旧", "点旧"], 6)


def test_nothing_rare_or_removed_is_proposed(shop):
    verdicts = repeated("[内胆坏了]", times=2) + repeated("[电池差]")
    assert surveyed(verdicts, shop('themes."续航".remove = true')).proposals(10) == []
