from tests.support.cases import parametrize_cases, run_case


@parametrize_cases()
def test_case(case, project):
    run_case(case, project)
