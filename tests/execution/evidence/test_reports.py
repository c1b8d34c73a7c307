"""Coverage from the reports of other jobs, without a run."""

from tests.support.evidence import get_counts, get_gaps


def test_counts_a_continuation_line_and_names_a_file_that_no_report_lists(project):
    source = "def total(a):\n    return sum(\n        a,\n    )\n"
    project.start({"app.py": source, "other.py": "a = 1\n", ".gitignore": "lcov.info\n"})
    project.commit({"app.py": source.replace("a,", "a[1:],"), "other.py": "run()\n"})
    project.write({"lcov.info": "SF:app.py\nDA:1,1\nDA:2,0\nend_of_record\n"})

    result = project.check(policy={"toolchain": {"test": {"coverage": "lcov.info"}}})

    assert get_counts(result) == {"total": "0/1 run, 0/0 detected"}
    assert get_gaps(result) == ["no coverage report lists it"]
