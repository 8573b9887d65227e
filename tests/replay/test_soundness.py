import pytest
from support.asking import record, study_of

import pytest_judgebias as jb


@pytest.mark.parametrize("private", [False, True])
def test_a_change_of_host_stops_the_judge_and_fails_the_replay(provider, tmp_path, private):
    def routed(request):
        return provider.completion(
            request, provider.content(request), provider="Two" if provider.requests[5:] else "One"
        )

    provider.intercept = routed
    study = study_of(jb.Judge("a", "m", provider="openrouter", base_url=provider.url), private=private)
    record(study, tmp_path, concurrency=1)
    assert len(provider.requests) == 6
    replayed = jb.run(study, cassettes=tmp_path)
    assert "the host changed" in replayed.summary
    assert not replayed.passed
