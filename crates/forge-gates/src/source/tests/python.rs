//! Python's tests and assertions.

use super::{judge, render};

pub const SAMPLE: &str = r#""""The file."""
import pytest

# On it.
@pytest.mark.parametrize("n", [
    1,  # A case.
])
async def test_first(n: dict[str, int] = {1: 2}) -> None:
    """Its docstring."""
    text = '''
# no comment
def test_inner(): pass'''
    assert f(n) == \
        1, "why"  # Trails.
    # Still in it.
def test_short(): pass

@pytest.fixture
def test_data(): return 1

@unittest.skipIf(WINDOWS, "no")
class TestA(unittest.TestCase):  # On the class.
    """The class."""
    def test_method(self):
        if f() > 1:
            self.fail("big")
        self.assertEqual(f(), 1, "why")

class TestB:
    def test_raises(self):
        def test_nested(): pass
        with pytest.raises(KeyError):
            f()
    pytestmark = [pytest.mark.xfail]

def test_twice(): assert f()
def test_twice():
    pytest.skip("later")
"#;

#[test]
fn finds_tests_with_their_notes_and_markers() {
    insta::assert_snapshot!(render("test_a.py", SAMPLE), @r#"
    test_first
      # # On it. @pytest.mark.parametrize("n", [ 1, # A case. ])
      # """Its docstring."""
      # # Trails.
      # # Still in it.
      ! assert f(n) == \ 1, "why"
    test_short: nothing
    TestA > test_method [Skip]
      # @unittest.skipIf(WINDOWS, "no")
      # # On the class.
      # """The class."""
      ! if f() > 1: self.fail("big")
      ! self.assertEqual(f(), 1, "why")
    TestB > test_raises [ExpectedFailure]
      ! pytest.raises(KeyError)
    test_twice [Skip]
      ! assert f()
    test_twice [Skip]: nothing
    "#);
}

#[test]
fn a_mark_on_the_module_reaches_every_test() {
    let text = "pytestmark = pytest.mark.skip\nclass TestA:\n\tdef test_a(self):\n\t\tassert f()\n";
    assert_eq!(render("test_a.py", text), "TestA > test_a [Skip]\n  ! assert f()");
}

#[test]
fn tells_assertions_from_their_look_alikes() {
    let file = "def test_it(self):\n    BODY\n
def outer(x): inner(x)
def inner(x): assert x
def check_nothing(x): print(x)";
    let idle = [
        "pass",
        "'''assert f()'''\n...\n# assert f()",
        "assert True\nassert 1 + 1 == 2, f()\nassert not False\nassert 'a' in 'ab'",
        "assert x == x\nassert x or True\nassert (f() == 1, 'why')\nassert len(f()) >= 0",
        "result = 4\nassert result == 4",
        "self.assertTrue(True)\nself.assertEqual(x, x)\nself.assertIsNotNone(1)",
        "return\nassert f()",
        "if False:\n    assert f()",
        "if True:\n    pass\nelse:\n    assert f()",
        "for x in []:\n    assert x",
        "try:\n    assert f()\nexcept AssertionError:\n    pass",
        "try:\n    assert f()\nexcept KeyError:\n    raise\nexcept Exception as e:\n    print(e)",
        "with contextlib.suppress(AssertionError):\n    assert f()",
        "with pytest.raises(ValueError):\n    raise ValueError('a')",
        "def never():\n    assert f()",
        "def boom():\n    raise KeyError\nf(boom)",
        "mock.assert_called_once",
        "check_nothing(f())",
        "client = app.test_client()",
    ];
    let asserting = [
        "assert f'{x}' == 'a'",
        "assert x is not None",
        "assert (\n    f() == 1\n), 'why'",
        "seen = []\nf(seen)\nassert seen == []",
        "if slow():\n    return\nassert f()",
        "try:\n    assert f()\nexcept KeyError:\n    pass",
        "try:\n    assert f()\nfinally:\n    close()",
        "try:\n    f()\nexcept Exception:\n    pass\nelse:\n    assert False",
        "if f() != 1:\n    raise RuntimeError('no')",
        "async def run():\n    assert await f()\nasyncio.run(run())",
        "outer(1)",
        "self.assert_valid('a')",
        "mock.assert_called_once_with(1)",
        "verify_page(f())",
        "with self.assertRaises(KeyError):\n    f()",
        "eq = self.assertEqual\neq(f(), 1)",
        "expect(page).to_have_title('a')",
    ];
    judge("test_a.py", file, &idle, &asserting);
}
