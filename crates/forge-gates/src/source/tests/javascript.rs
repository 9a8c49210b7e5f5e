//! JavaScript's and TypeScript's tests and assertions.

use super::{judge, render};

pub const SAMPLE: &str = r#"// The file.

/** On the group. */
describe('a ' + "group", () => {
  // On it.
  it('doesn\'t break', async (): Promise<void> => {
    const quote = /['"(]/.test(`${`}`} // no comment`) / 2;
    render(<a href="x">Don't :) http://a.b</a>); // In it.
    expect(quote).not.toBe(1);
  }); // Trails.
  it.only.each<Row>([[1, 2]])('adds %i', (a, b) => expect(f(a)).toBe(b), 500);
  xit('off', function () {});
  it.todo('later');
  test.failing('known', () => { assert.equal(f(), 1, 'why') });
  test.skipIf(ci)(`slow`, () => {});
});
// On the loop.
for (const row of rows) {
  test(`row ${row.name}`, { skip: false }, () => { assert(row) });
}
test('parent', async (t) => {
  // On the child.
  await t.test('child', { skip: true }, (t) => { t.assert.ok(f()) });
  await t.test('quits', (t) => { t.skip() });
});
describe.skip(Parser.name, () => { it('parses', () => { query.skip(1) }) });
(online ? it : it.skip)('fetches', () => {});
"#;

#[test]
fn finds_tests_with_their_notes_and_markers() {
    insta::assert_snapshot!(render("a.test.tsx", SAMPLE), @r"
    a group > doesn't break
      # /** On the group. */
      # // On it.
      # // In it.
      # // Trails.
      ! expect(quote).not.toBe(1)
    a group > adds %i [Only]
      # /** On the group. */
      ! expect(f(a)).toBe(b)
    a group > off [Skip]: nothing
      # /** On the group. */
    a group > later [Skip]: nothing
      # /** On the group. */
    a group > known [ExpectedFailure]
      # /** On the group. */
      ! assert.equal(f(), 1, 'why')
    a group > slow [Skip]: nothing
      # /** On the group. */
    row ${row.name}
      # // On the loop.
      ! assert(row)
    parent: nothing
    parent > child [Skip]
      # // On the child.
      ! t.assert.ok(f())
    parent > quits [Skip]: nothing
    ${Parser.name} > parses [Skip]: nothing
    fetches [Skip]: nothing
    ");
}

#[test]
fn tells_assertions_from_their_look_alikes() {
    let file = "import { equal } from 'node:assert'
        import { match } from './router'
        it('a', async (t, done) => { BODY \n })
        const outer = async (x) => inner(x)
        function inner(x: number): void { expect(x).toBe(1) }
        function checkNothing() {}";
    let idle = [
        "",
        "console.log(f()); console.assert(f()) /* expect(f()).toBe(1) */",
        "expect(true).toBe(true); expect(1).not.toBe(2); expect(x).toEqual(x); expect(1).toBeDefined()",
        "const ok = true\nexpect(ok).toBeTruthy()",
        "expect(f()); expect(f()).toBeTruthy; expect(f()).not; expect.assertions(0)",
        "assert(true); assert.strictEqual(1, 1); t.assert.ok(x || true); equal('a', 'a')",
        "t.plan(1); t.assert.ok(true)",
        "return\nexpect(f()).toBe(1)",
        "if (true) return; expect(f()).toBe(1)",
        "if (false) expect(f()).toBe(1)",
        "try { expect(f()).toBe(1) } catch {}",
        "try { expect(f()).toBe(1) } catch (e) { console.error(e) }",
        "const never = () => { expect(f()).toBe(1) }",
        "vi.fn(() => { throw new Error('stub') })",
        "checkNothing(); match('/a', '/b'); repo.findById(1); done()",
    ];
    let asserting = [
        "await expect(f())\n.rejects.toThrow()",
        "expect(f()).to.be.true",
        "expect(() => f()).toThrow()",
        "expect(`${x}`).toBe('a')",
        "let called = false; f(() => { called = true }); expect(called).toBe(true)",
        "if (slow)\nreturn\nexpect(f()).toBe(1)",
        "return f().then((x) => { expect(x).toBe(1) })",
        "switch (x) { case 1: return; default: assert(x) }",
        "try { expect(f()).toBe(1); done() } catch (e) { done(e) }",
        "try { f() } catch { expect(true).toBe(false) }",
        "if (f() !== 1) throw new Error('no')",
        "t.plan(1); f(() => t.assert.ok(true))",
        "await outer(1)",
        "expectValid(f())",
        "equal(f(), 1)",
        "assert.throws(() => f())",
        "t.is(f(), 1)",
        "f().should.equal(1)",
        "await request(app).get('/').expect(200)",
        "screen.getByText('a')",
    ];
    judge("a.test.ts", file, &idle, &asserting);
}
