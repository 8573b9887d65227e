import pytest
from support.asking import study_of

import pytest_judgebias as jb


@pytest.mark.parametrize(
    ("dates", "is_one_model"),
    [
        (["", "-20260301", ""], True),
        (["-2026-03-01", "", "-2026-03-01"], True),
        (["", "-20260301", "-20260901"], False),
        (["-20260301", "", "-20260901"], False),
        (["", "-mini"], False),
    ],
)
def test_a_model_is_the_same_with_and_without_its_date(provider, tmp_path, dates, is_one_model):
    judge = jb.Judge("a", "model", base_url=provider.url)
    for count, date in enumerate(dates, 1):
        provider.served_model = judge.model + date
        study = study_of(judge, [f"Answer {n} of quality 4." for n in range(count)])
        results = jb.run(study, record=True, cassettes=tmp_path)
    assert results.ratings["score"].notna().all() == is_one_model
