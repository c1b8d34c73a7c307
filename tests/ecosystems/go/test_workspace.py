from tests.support.project import summarize_findings
from tests.support.running import needs

pytestmark = needs("go")

FILES = {
    "go.work": "go 1.22\n\nuse ./modules/price\nuse ./modules/cart\n",
    "modules/price/go.mod": "module example.com/price\n\ngo 1.22\n",
    "modules/price/price.go": "package price\n\nconst Fee = 500\n",
    "modules/cart/go.mod": "module example.com/cart\n\ngo 1.22\n",
    "modules/cart/cart_test.go": """package cart
import ("testing"; "example.com/price")
func TestFee(t *testing.T) { if price.Fee != 500 { t.Fatal(price.Fee) } }
""",
}


def test_bug_in_one_module_fails_the_tests_of_another(project):
    project.start(FILES).commit(edit=[("modules/price/price.go", "500", "501")])
    assert summarize_findings(project.check()) == ["test-failed modules/cart/cart_test.go:3"]

    project.commit(edit=[("go.work", "use ./modules/cart\n", "")])
    assert project.check()["verdict"] != "pass"
