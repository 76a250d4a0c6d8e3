"""What `check` finds in some corpora, and whether its remedies work.

    python benchmarks/check.py SOURCE...

Each source becomes a study, sliced by its dates or else by its folders. The worst finding's remedy
is run as it is printed, and then the next check's, until there is none or one comes back.
"""

import argparse
import contextlib
import io
import logging
import shlex
import tempfile
import time
from pathlib import Path

import wordtide
from wordtide.cli import main as run_command


def follow_remedies(source: Path, folder: Path) -> None:
    study = wordtide.Study.create(folder / "check.study")
    study.add(source)
    if len(study.slice()) < 2 and 1 < study.documents()["folder"].n_unique() < 20:
        study.slice(by="folder")
    began = time.process_time()
    findings = study.check()
    print(f"\n{source.name}: {size(study)}; checked in {time.process_time() - began:.1f} s of CPU")

    tried = set()
    while len(findings := findings.filter(findings["remedy"].str.starts_with("wordtide"))):
        worst = findings.row(0, named=True)
        if worst["remedy"] in tried:
            print(f"  The remedy of {worst['finding']} did not work.")
            break
        tried.add(worst["remedy"])
        print(f"  {worst['finding']}, {worst['share']:.2%}: {worst['description']}")
        print(f"      {worst['example']}")
        for line in worst["remedy"].split("\n"):
            with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
                run_command(shlex.split(line)[1:])
        findings = study.check()
    print(f"  Left: {size(study)}", flush=True)


def size(study: wordtide.Study) -> str:
    return f"{len(study.documents()):,} documents, {study.words(top=0)['count'].sum():,} words"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    logging.disable()
    for source in [path.resolve() for path in parser.parse_args().sources]:
        # A remedy names its source as if from the folder that holds it.
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            Path(source.name).symlink_to(source)
            follow_remedies(Path(source.name), Path(scratch))
