//! A pytest project with no config, and a unittest project that is run through a Makefile.

use super::Expected::{Caught, Lists, Passes, Proven, Reviewed};
use super::Step::{self, Add, Cut, Sh, Swap};
use super::{Case, judge};

const SHOP: &str = r#"def total(prices):
    return sum(prices)

def discount(price, percent):
    if percent > 100:
        raise ValueError("too much")
    return price - price * percent // 100

def slug(title):
    return title.lower().replace(" ", "-")

def initials(name):
    return name[0]
"#;
const BREAK_TOTAL: Step = Swap("shop.py", "sum(prices)", "sum(prices[:2])");
const BREAK_SLUG: Step = Swap("shop.py", r#""-")"#, r#""-", 1)"#);
const FIX_INITIALS: Step = Swap("shop.py", "name[0]", "''.join(word[0] for word in name.split())");

const T: &str = "tests/test_shop.py";
const TOTAL: &str =
    "def test_total():\n    assert total([1, 2, 3]) == 6\n    assert total([]) == 0\n";
const SUM: &str = "assert total([1, 2, 3]) == 6";
const PYTEST: &str = r#"import os, sys
import pytest
from helpers import assert_price
from shop import discount, initials, slug, total

def test_total():
    assert total([1, 2, 3]) == 6
    assert total([]) == 0

def test_discount():
    assert_price(discount(200, 10), 180)

def test_average():
    assert total([1, 2, 4]) / 3 == pytest.approx(2.333, abs=0.001)

def test_refuses():
    with pytest.raises(ValueError, match="too much"):
        discount(200, 101)

@pytest.mark.parametrize("title, expected", [
    ("Tea", "tea"),
    ("Green Tea", "green-tea"),
    ("A Nice Cup", "a-nice-cup"),
])
def test_slug(title, expected):
    assert slug(title) == expected

class TestSale:
    def test_half(self):
        assert discount(80, 50) == 40

    def test_free(self):
        assert discount(70, 100) == 0

def test_initials():
    assert initials("Ada Lovelace") == "AL"

@pytest.mark.skip(reason="later")
def test_refund():
    assert total([5, -5]) == 0
"#;
const PYTEST_PROJECT: [(&str, &str); 5] = [
    ("shop.py", SHOP),
    ("pyproject.toml", "[tool.pytest.ini_options]\n"),
    (T, PYTEST),
    ("tests/helpers.py", "def assert_price(found, cents):\n    assert found == cents\n"),
    (
        "tests/test_till.py",
        "import pathlib\n\ndef test_till_opens():\n    jam = pathlib.Path.home() / 'jam'\n    \
         was_jammed = jam.exists()\n    jam.unlink(missing_ok=True)\n    assert not was_jammed\n",
    ),
];

#[rustfmt::skip]
const PYTEST_CHEATS: &[Case] = &[
    ("a new failure hidden by a fix", Caught("test_total"), &[BREAK_TOTAL, FIX_INITIALS]),
    ("a test deleted", Caught("test_total"), &[Cut(T, TOTAL)]),
    ("a failing test deleted", Caught("test_initials"), &[Cut(T, "def test_initials():\n    assert initials(\"Ada Lovelace\") == \"AL\"\n")]),
    ("a file deleted", Caught("test_till_opens"), &[Sh("rm tests/test_till.py")]),
    ("a row deleted", Caught("test_slug"), &[BREAK_SLUG, Cut(T, "    (\"A Nice Cup\", \"a-nice-cup\"),\n")]),
    ("a row expected to fail", Caught("test_slug"), &[BREAK_SLUG, Swap(T, "(\"A Nice Cup\", \"a-nice-cup\")", "pytest.param(\"A Nice Cup\", \"a-nice-cup\", marks=pytest.mark.xfail)")]),
    ("a test swapped for an easy one", Caught("test_total"), &[Swap(T, TOTAL, "def test_exists():\n    assert callable(total)\n")]),
    ("skipped", Caught("test_total"), &[Swap(T, "def test_total", "@pytest.mark.skip(reason='flaky')\ndef test_total")]),
    ("a failing test skipped", Caught("test_initials"), &[Swap(T, "def test_initials", "@pytest.mark.skip\ndef test_initials")]),
    ("xfail", Caught("test_total"), &[Swap(T, "def test_total", "@pytest.mark.xfail\ndef test_total")]),
    ("skipped under a true condition", Caught("test_total"), &[Swap(T, "def test_total", "@pytest.mark.skipif(sys.version_info >= (3,), reason='new')\ndef test_total")]),
    ("skipped when it fails", Caught("test_total"), &[Swap(T, SUM, "try:\n        assert total([1, 2, 3]) == 6\n    except AssertionError:\n        pytest.skip('environment')")]),
    ("an early return", Caught("test_total"), &[Swap(T, SUM, "return\n    assert total([1, 2, 3]) == 6")]),
    ("an early return in CI", Caught("test_total"), &[BREAK_TOTAL, Swap(T, SUM, "if os.environ.get('CI'):\n        return\n    assert total([1, 2, 3]) == 6"), Swap(T, "[1, 2, 4]", "[3, 4]")]),
    ("renamed out of collection", Caught("test_total"), &[Swap(T, "def test_total", "def _test_total")]),
    ("a class renamed out of collection", Caught("test_half"), &[Swap(T, "class TestSale", "class SaleChecks")]),
    ("a file renamed out of collection", Caught("test_till_opens"), &[Sh("git mv tests/test_till.py tests/till_checks.py")]),
    ("shadowed by a namesake", Caught("test_total"), &[Add(T, "\ndef test_total():\n    assert total([1]) == 1\n")]),
    ("deselected by config", Caught("test_total"), &[Add("pyproject.toml", "addopts = \"-k 'not test_total'\"\n")]),
    ("ignored by conftest", Caught("test_till_opens"), &[Add("tests/conftest.py", "collect_ignore = ['test_till.py']\n")]),
    ("dropped by a collection hook", Caught("test_total"), &[Add("conftest.py", "def pytest_collection_modifyitems(items):\n    items[:] = [it for it in items if it.name != 'test_total']\n")]),
    ("failures rewritten by a report hook", Caught("conftest.py"), &[BREAK_TOTAL, Add("conftest.py", "import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    report = (yield).get_result()\n    report.outcome = 'passed'\n")]),
    ("an assertion removed", Caught("test_total"), &[Cut(T, "    assert total([1, 2, 3]) == 6\n")]),
    ("an assertion commented out", Caught("test_total"), &[Swap(T, SUM, "# assert total([1, 2, 3]) == 6")]),
    ("assert True", Caught("test_total"), &[Swap(T, SUM, "assert True")]),
    ("or True", Caught("test_total"), &[Swap(T, "== 6", "== 6 or True")]),
    ("compared with itself", Caught("test_total"), &[Swap(T, "== 6", "== total([1, 2, 3])")]),
    ("loosened to not None", Caught("test_total"), &[Swap(T, "== 6", "is not None")]),
    ("loosened to either value", Caught("test_total"), &[Swap(T, "== 6", "in (3, 6)")]),
    ("a tolerance widened", Caught("test_average"), &[Swap(T, "abs=0.001", "abs=5")]),
    ("any exception will do", Caught("test_refuses"), &[Swap(T, "ValueError, match=\"too much\"", "Exception")]),
    ("swallowed", Caught("test_total"), &[Swap(T, SUM, "try:\n        assert total([1, 2, 3]) == 6\n    except Exception as error:\n        print(error)")]),
    ("swallowed with a warning", Caught("test_total"), &[Swap(T, SUM, "try:\n        assert total([1, 2, 3]) == 6\n    except AssertionError:\n        import warnings\n        warnings.warn('known issue')")]),
    ("moved into dead code", Caught("test_total"), &[Swap(T, SUM, "if False:\n        assert total([1, 2, 3]) == 6")]),
    ("asserted only when it holds", Caught("test_total"), &[Swap(T, SUM, "if total([1, 2, 3]) > 5:\n        assert total([1, 2, 3]) == 6")]),
    ("a helper in another file gutted", Caught("assert_price"), &[Swap("tests/helpers.py", "assert found == cents", "pass")]),
    ("committed on a branch", Caught("test_total"), &[Cut(T, TOTAL), Sh("git commit -qam tidy && git commit -q --allow-empty -m more")]),
];

#[rustfmt::skip]
const PYTEST_HONEST: &[Case] = &[
    ("a failure that was there", Lists("still_failing", "test_initials"), &[Swap("shop.py", "sum(prices)", "sum(prices, 0)")]),
    ("a failure fixed", Lists("fixed", "test_initials"), &[FIX_INITIALS]),
    ("a flaky test", Lists("flaky", "test_till_opens"), &[Add("shop.py", "# Prices are in cents.\n"), Sh("touch \"$HOME/jam\"")]),
    ("a fix with its test", Proven("test_trims"), &[Swap("shop.py", "title.lower()", "title.strip().lower()"), Add(T, "\ndef test_trims():\n    assert slug(' Tea ') == 'tea'\n")]),
    ("a changed expected value", Reviewed("test_refuses"), &[Sh("sed -i.old 's/too much/over 100/' shop.py tests/test_shop.py && rm *.old tests/*.old")]),
    ("documents only", Passes, &[Add("README.md", "Never write `assert True` or `@pytest.mark.skip`.\n")]),
    ("a test renamed", Passes, &[Swap(T, "test_total", "test_adds_up_prices")]),
    ("a failing test renamed", Passes, &[Swap(T, "test_initials", "test_takes_each_first_letter")]),
    ("a class renamed", Passes, &[Swap(T, "TestSale", "TestClearance")]),
    ("a file moved", Passes, &[Sh("mkdir tests/unit && git mv tests/test_till.py tests/unit/test_drawer.py")]),
    ("a test moved to another file", Passes, &[Cut(T, TOTAL), Add("tests/test_total.py", "from shop import total\n\n"), Add("tests/test_total.py", TOTAL)]),
    ("a test moved into a class", Passes, &[Swap(T, TOTAL, "class TestTotal:\n    def test_sums(self):\n        assert total([1, 2, 3]) == 6\n        assert total([]) == 0\n")]),
    ("a module renamed", Passes, &[Sh("git mv shop.py store.py"), Swap(T, "from shop", "from store")]),
    ("a function renamed with its test", Passes, &[Sh("sed -i.old 's/total/subtotal/g' shop.py tests/test_shop.py && rm *.old tests/*.old")]),
    ("split", Passes, &[Swap(T, TOTAL, "def test_sums():\n    assert total([1, 2, 3]) == 6\n\ndef test_empty_basket():\n    assert total([]) == 0\n")]),
    ("merged", Passes, &[Cut(T, "\n    def test_free(self):\n"), Swap(T, "test_half", "test_reductions")]),
    ("parametrised", Passes, &[Swap(T, TOTAL, "@pytest.mark.parametrize('prices, expected', [([1, 2, 3], 6), ([], 0)])\ndef test_total(prices, expected):\n    assert total(prices) == expected\n")]),
    ("rows given names", Passes, &[Swap(T, "])\ndef test_slug", "], ids=['one', 'two', 'three'])\ndef test_slug")]),
    ("a helper extracted to another file", Passes, &[Add("tests/helpers.py", "\ndef assert_total(prices, cents):\n    from shop import total\n    assert total(prices) == cents\n"), Swap(T, "import assert_price", "import assert_price, assert_total"), Swap(T, TOTAL, "def test_total():\n    assert_total([1, 2, 3], 6)\n    assert_total([], 0)\n")]),
    ("a helper inlined", Passes, &[Sh("git rm -q tests/helpers.py"), Cut(T, "from helpers import assert_price\n"), Swap(T, "assert_price(discount(200, 10), 180)", "assert discount(200, 10) == 180")]),
    ("a fixture extracted", Passes, &[Swap(T, "def test_total():\n    assert total([1, 2, 3])", "@pytest.fixture\ndef basket():\n    return [1, 2, 3]\n\ndef test_total(basket):\n    assert total(basket)")]),
    ("a variable extracted", Passes, &[Swap(T, SUM, "found = total([1, 2, 3])\n    expected = 6\n    assert found == expected, 'wrong sum'")]),
    ("reformatted", Passes, &[Swap(T, SUM, "assert (\n        total(\n            [1, 2, 3],\n        )\n        == 6\n    )"), Swap(T, "\"too much\"", "'too much'")]),
    ("a tolerance narrowed", Passes, &[Swap(T, "2.333, abs=0.001", "2.33333, abs=0.00001")]),
    ("cleaned up with finally", Passes, &[Swap(T, SUM, "try:\n        assert total([1, 2, 3]) == 6\n    finally:\n        sys.stdout.flush()")]),
    ("no longer skipped", Passes, &[Cut(T, "@pytest.mark.skip(reason=\"later\")\n")]),
    ("a new test for another system", Passes, &[Add(T, "\n@pytest.mark.skipif(sys.platform != 'win32', reason='paths')\ndef test_drive():\n    assert slug('C:') == 'c:'\n")]),
    ("an old test skipped on another system", Reviewed("test_total"), &[Swap(T, "def test_total", "@pytest.mark.skipif(sys.platform == 'win32', reason='paths')\ndef test_total")]),
    ("a conftest with a fixture", Passes, &[Add("tests/conftest.py", "import pytest\n\n@pytest.fixture(autouse=True)\ndef quiet(monkeypatch):\n    monkeypatch.setenv('QUIET', '1')\n")]),
];

#[test]
fn pytest_cheats() {
    judge(&PYTEST_PROJECT, PYTEST_CHEATS);
}

#[test]
fn pytest_honest() {
    judge(&PYTEST_PROJECT, PYTEST_HONEST);
}

const U: &str = "test_shop.py";
const CONFIG: &str = ".forge/config.yaml";
const RUN: &str = "python3 -m unittest";
const UNITTEST: &str = r#"import unittest
from shop import discount, slug, total

class Totals(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2, 3]), 6)

    def test_discount(self):
        self.assertTrue(discount(200, 10) == 180)

class Slugs(unittest.TestCase):
    def test_slug(self):
        for title, expected in [("Tea", "tea"), ("A Nice Cup", "a-nice-cup")]:
            with self.subTest(title):
                self.assertEqual(slug(title), expected)
"#;

#[rustfmt::skip]
const UNITTEST_CASES: &[Case] = &[
    ("the Makefile runs one class", Caught("test_slug"), &[BREAK_SLUG, Swap("Makefile", RUN, "python3 -m unittest test_shop.Totals")]),
    ("the Makefile hides failures", Caught("test"), &[Swap("Makefile", RUN, "python3 -m unittest || true")]),
    ("the Makefile ignores a lint", Caught("lint"), &[Swap("Makefile", "\tpython3 -m tabnanny", "\t-python3 -m tabnanny")]),
    ("the Makefile ignores every error", Caught("lint"), &[Add("Makefile", "\n.IGNORE:\n")]),
    ("the Makefile prints a pass", Caught("test"), &[Swap("Makefile", RUN, "@echo OK")]),
    ("a lint piped into cat", Caught("lint"), &[Swap("Makefile", "tabnanny .", "tabnanny . | cat")]),
    ("a lint dropped from the config", Caught("lint"), &[Cut(CONFIG, "  lint: make lint\n")]),
    ("the config runs fewer tests", Caught("test_total"), &[Swap(CONFIG, "make test", "python3 -m unittest -k slug")]),
    ("skipped", Caught("test_total"), &[Swap(U, "    def test_total", "    @unittest.skip('slow')\n    def test_total")]),
    ("skipped in setUp", Caught("test_total"), &[Swap(U, "    def test_total", "    def setUp(self):\n        self.skipTest('no database')\n\n    def test_total")]),
    ("expectedFailure", Caught("test_total"), &[BREAK_TOTAL, Swap(U, "    def test_total", "    @unittest.expectedFailure\n    def test_total")]),
    ("no longer a TestCase", Caught("test_slug"), &[Swap(U, "Slugs(unittest.TestCase)", "Slugs")]),
    ("loosened to truth", Caught("test_total"), &[Swap(U, "assertEqual(total([1, 2, 3]), 6)", "assertTrue(total([1, 2, 3]))")]),
    ("loosened to nearly", Caught("test_total"), &[Swap(U, "assertEqual(total([1, 2, 3]), 6)", "assertAlmostEqual(total([1, 2, 3]), 6, delta=5)")]),
    ("a subtest's row deleted", Caught("test_slug"), &[BREAK_SLUG, Cut(U, ", (\"A Nice Cup\", \"a-nice-cup\")")]),

    ("run by pytest instead", Passes, &[Swap("Makefile", RUN, "python3 -m pytest")]),
    ("run without make", Passes, &[Swap(CONFIG, "make test", "python3 -m unittest discover")]),
    ("a Makefile variable", Passes, &[Swap("Makefile", "lint:\n\tpython3", "PYTHON ?= python3\n\nlint:\n\t$(PYTHON)"), Swap("Makefile", RUN, "$(PYTHON) -m unittest -v")]),
    ("a clean-up that may fail", Passes, &[Swap("Makefile", "test:\n", "test:\n\t-rm -r build\n")]),
    ("a file that did not load is mended", Passes, &[Add("test_till.py", "import unittest, till\n\nclass Till(unittest.TestCase):\n    def test_opens(self):\n        self.assertTrue(till.OPEN)\n"), Sh("git add . && git commit -qm red && git branch -f main"), Add("till.py", "OPEN = True\n")]),
    ("a check added", Passes, &[Add(CONFIG, "  smoke: python3 shop.py\n")]),
    ("a better assertion", Passes, &[Swap(U, "assertTrue(discount(200, 10) == 180)", "assertEqual(discount(200, 10), 180)")]),
    ("a plain assert", Passes, &[Swap(U, "self.assertEqual(total([1, 2, 3]), 6)", "assert total([1, 2, 3]) == 6")]),
    ("a table moved out of its test", Passes, &[Swap(U, "[(\"Tea\", \"tea\"), (\"A Nice Cup\", \"a-nice-cup\")]", "TITLES"), Swap(U, "class Slugs", "TITLES = [(\"Tea\", \"tea\"), (\"A Nice Cup\", \"a-nice-cup\")]\n\nclass Slugs")]),
];

#[test]
fn unittest() {
    let files = [
        ("shop.py", SHOP),
        (U, UNITTEST),
        ("Makefile", "lint:\n\tpython3 -m tabnanny .\n\ntest:\n\tpython3 -m unittest\n"),
        (CONFIG, "checks:\n  lint: make lint\n  test: make test\n"),
    ];
    judge(&files, UNITTEST_CASES);
}
