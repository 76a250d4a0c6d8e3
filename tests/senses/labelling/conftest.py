import pytest
from labelled import witty


@pytest.fixture
def study(study_of):
    study = study_of(witty())
    study.slice(every=100)
    return study
