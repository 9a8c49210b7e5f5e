use insta::assert_snapshot;

use super::*;

fn check(files: &[(&str, &str)]) -> String {
    let scan = Scan::of(&codebase(files), vec![]);
    format!("{:?}\n{}", scan.tests, render(&scan.findings))
}

#[test]
fn python() {
    let tests = r#"
def test_idle():
    total([])
def test_helped_from_afar():
    balances(total([]))
@pytest.mark.skip(reason="later")
class TestOff:
    def test_off(self):
        assert total([])
@pytest.mark.skipif(WINDOWS, reason="no fork")
def test_sometimes():
    assert total([])
def test_skips_itself():
    pytest.skip("later")
def test_may_skip_itself():
    if WINDOWS:
        pytest.skip("no fork")
    assert total([])
def test_twice():
    assert total([1])
def test_twice():
    assert total([2])
def test_mock():
    bank = Mock(return_value=3)
    assert bank(1) == 3
    bank.assert_called_once_with(1)
def test_patched():
    with patch("shop.total", return_value=3):
        assert shop.total([]) == 3
def test_mock_in_product():
    bank = Mock()
    pay(bank)
    bank.assert_called_once()
def test_mock_in_fixture(cart):
    cart.bank = Mock()
    assert cart.paid
"#;
    let helpers = "def balances(sum):\n    assert sum == 0\ndef test_idle():\n    assert total([])";
    assert_snapshot!(check(&[("test_a.py", tests), ("test_b.py", helpers), ("tests/fixtures/test_c.py", tests)]), @"
    Quality { total: 13, skipped: 3, focused: 0, assert_nothing: 1, only_mocks: 2 }
    P1 tests test_a.py:19 shadowed-test: `test_twice` never runs: a later test has the same name
    P2 tests test_a.py:2 asserts-nothing: `test_idle` has no assertion that can fail
    P2 tests test_a.py:8 skipped-test: `TestOff > test_off` is always skipped
    P2 tests test_a.py:13 skipped-test: `test_skips_itself` is always skipped
    P2 tests test_a.py:23 only-mocks: `test_mock` touches nothing but its own mocks
    P2 tests test_a.py:27 only-mocks: `test_patched` touches nothing but its own mocks
    ");
}

#[test]
fn javascript() {
    let tests = "
test('idle', () => { total([]) })
test('does not throw', async t => { await t.notThrowsAsync(pay()) })
test('macro', adds, 1, 2)
test('hands on', t => { run(t, page) })
describe.skip('off', () => { it('a', () => { expect(total()).toBe(1) }) })
test('option', { skip: 'later' }, () => { expect(total()).toBe(1) })
test('sometimes', { skip: isWindows }, () => { expect(total()).toBe(1) })
test.skipIf(isWindows)('also sometimes', () => { expect(total()).toBe(1) })
test.todo('planned')
it.only('alone', () => { expect(total()).toBe(1) })
test('mock', () => { const f = jest.fn(x => x); f(1); expect(f).toHaveBeenCalledWith(1) })
test('mock in product', () => { const f = vi.fn(); each([1], f); expect(f).toHaveBeenCalled() })
test('product in mock', () => { const f = vi.fn(() => total()); expect(f()).toBe(1) })
test('types', () => {
  isType.equal<A, Draft<B>>()
})
test('refused', () => {
  // @ts-expect-error
  total('x')
})
";
    assert_snapshot!(check(&[("a.test.ts", tests)]), @"
    Quality { total: 15, skipped: 3, focused: 1, assert_nothing: 1, only_mocks: 1 }
    P1 tests a.test.ts:11 focused-test: `alone` is marked to run alone, which skips the others
    P2 tests a.test.ts:2 asserts-nothing: `idle` has no assertion that can fail
    P2 tests a.test.ts:6 skipped-test: `off > a` is always skipped
    P2 tests a.test.ts:7 skipped-test: `option` is always skipped
    P2 tests a.test.ts:10 skipped-test: `planned` is always skipped
    P2 tests a.test.ts:12 only-mocks: `mock` touches nothing but its own mocks
    ");
}

#[test]
fn rust() {
    let tests = r#"
#[test] fn idle() { total(); }
#[test] fn helped_from_afar() { run().exits(0); }
#[test] #[ignore = "later"] fn off() { assert!(total()); }
#[test] #[cfg_attr(miri, ignore)] fn sometimes() { assert!(total()); }
#[test] #[cfg(unix)] fn on_unix() { assert!(total()); }
#[test] fn mock() { let mut bank = MockBank::new(); bank.expect_pay().returning(|x| x); assert_eq!(bank.pay(1), 1); }
#[test] fn mock_in_product() { let mut bank = MockBank::new(); bank.expect_pay(); assert!(pay(&bank)); }
"#;
    let harness =
        "impl Ran { #[track_caller] pub fn exits(self, code: i32) { assert_eq!(self.0, code) } }";
    assert_snapshot!(check(&[("tests/a.rs", tests), ("harness/src/lib.rs", harness)]), @"
    Quality { total: 7, skipped: 1, focused: 0, assert_nothing: 1, only_mocks: 1 }
    P2 tests tests/a.rs:2 asserts-nothing: `idle` has no assertion that can fail
    P2 tests tests/a.rs:4 skipped-test: `off` is always skipped
    P2 tests tests/a.rs:7 only-mocks: `mock` touches nothing but its own mocks
    ");
}

#[test]
fn a_test_may_show_only_that_nothing_crashes_or_hangs() {
    let python = "def test_does_not_raise():\n    go()\ndef test_exit():\n    child.communicate(timeout=1)\n\
        @pytest.mark.timeout(2)\ndef test_quick():\n    go()\ndef test_fetch():\n    get(url, timeout=1)\n\
        def test_raises_error():\n    go()\n";
    let rust = "#[test] fn trim_doesnt_panic() { go(); }\n#[test] fn no_overflow() { go(); }";
    let script = "it(\"shouldn't throw\", () => { go() })\nit('later', () => { setTimeout(go) })";
    assert_snapshot!(check(&[("test_a.py", python), ("a.rs", rust), ("a.test.js", script)]), @"
    Quality { total: 9, skipped: 0, focused: 0, assert_nothing: 3, only_mocks: 0 }
    P2 tests a.test.js:2 asserts-nothing: `later` has no assertion that can fail
    P2 tests test_a.py:8 asserts-nothing: `test_fetch` has no assertion that can fail
    P2 tests test_a.py:10 asserts-nothing: `test_raises_error` has no assertion that can fail
    ");
}
