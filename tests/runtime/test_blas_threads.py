import shutil

from corpora import MOVER, planted
from threadpoolctl import threadpool_info, threadpool_limits


def blas_threads():
    return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}


def test_numbers_do_not_depend_on_the_threads_of_blas_and_their_setting_is_kept(study_of):
    study = study_of(planted(years=(1800, 1850, 1900), authors=8))
    study.slice(every=50)
    study.train()
    answers = []
    for threads in (1, 2):
        shutil.rmtree(study.path / "cache", ignore_errors=True)
        with threadpool_limits(threads, "blas"):
            fresh = study.open(study.path)
            tables = fresh.drift(), fresh.associate(MOVER, toward="ship"), fresh.concepts(["ship"])
            assert blas_threads() <= {threads}  # Apple's Accelerate has no such setting
        answers.append([table.rows() for table in tables])
    assert answers[0] == answers[1]
