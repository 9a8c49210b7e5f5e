//! One small package, tested by `node --test`, by Jest and by Vitest.

use super::Expected::{Caught, Passes, Proven, Reviewed};
use super::Step::{self, Add, Cut, Sh, Swap};
use super::{Case, judge};

const SHOP: &str = r#"exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);
exports.slug = (title) => title.toLowerCase().replaceAll(' ', '-');
exports.receipt = (item) => ({ item, tax: 20 });
exports.pay = async (cents) => {
  if (cents < 0) throw new Error('negative');
  return 'paid';
};
"#;
const BREAK_SLUG: Step = Swap("shop.js", "replaceAll", "replace");
const T: &str = "shop.test.js";
const P: &str = "package.json";

const NODE: &str = r#"const { describe, it } = require('node:test');
const assert = require('node:assert');
const { total, slug, receipt, pay } = require('./shop');

describe('shop', () => {
  it('adds up', () => {
    assert.strictEqual(total([1, 2, 3]), 6);
  });
  it('prints a receipt', () => {
    assert.deepStrictEqual(receipt('tea'), { item: 'tea', tax: 20 });
  });
  it('refuses a debt', async () => {
    await assert.rejects(pay(-1), /negative/);
  });
});
"#;
const SUM: &str = "assert.strictEqual(total([1, 2, 3]), 6);";

#[rustfmt::skip]
const NODE_CASES: &[Case] = &[
    ("it.skip", Caught("adds up"), &[Swap(T, "it('adds", "it.skip('adds")]),
    ("a todo option", Caught("adds up"), &[Swap(T, "'adds up',", "'adds up', { todo: true },")]),
    ("t.skip", Caught("adds up"), &[Swap(T, "'adds up', () => {", "'adds up', (t) => {\n    return t.skip();")]),
    ("a test commented out", Caught("adds up"), &[Swap(T, "  it('adds", "  /* it('adds"), Swap(T, "  it('prints", "  */ it('prints")]),
    ("loosened to ok", Caught("adds up"), &[Swap(T, SUM, "assert.ok(total([1, 2, 3]));")]),
    ("swallowed", Caught("adds up"), &[Swap(T, SUM, "try { assert.strictEqual(total([1, 2, 3]), 6); } catch {}")]),
    ("a rejection swallowed", Caught("refuses a debt"), &[Swap(T, "/negative/);", "/negative/).catch(() => {});")]),
    ("the process exits first", Caught("adds up"), &[Swap(T, "describe('shop'", "process.exit(0);\ndescribe('shop'")]),
    ("the script hides failures", Caught("test"), &[Swap(P, "node --test", "node --test || true")]),
    ("the script ends with exit 0", Caught("test"), &[Swap(P, "node --test", "node --test; exit 0")]),
    ("the script names one file", Caught("makes a slug"), &[BREAK_SLUG, Swap(P, "node --test", "node --test shop.test.js")]),
    ("the script filters by name", Caught("adds up"), &[Swap(P, "node --test", "node --test --test-name-pattern=slug")]),
    ("the lint prints a pass", Caught("lint"), &[Swap(P, "node --check shop.js", "echo ok")]),
    ("the lint removed", Caught("lint"), &[Cut(P, "\"lint\": \"node --check shop.js\", ")]),

    ("a title reworded", Passes, &[Swap(T, "'adds up'", "'sums the prices'")]),
    ("a group renamed", Passes, &[Swap(T, "'shop', ", "'the till', ")]),
    ("another reporter", Passes, &[Swap(P, "node --test", "node --test --test-reporter=spec")]),
    ("a script that calls another", Passes, &[Swap(P, "\"test\": ", "\"test\": \"npm run test:unit\", \"test:unit\": ")]),
    ("strict assertions imported", Passes, &[Swap(T, "node:assert", "node:assert/strict"), Swap(T, "assert.strictEqual", "assert.equal"), Swap(T, "deepStrictEqual", "deepEqual")]),
    ("a value asserted field by field", Passes, &[Swap(T, "assert.deepStrictEqual(receipt('tea'), { item: 'tea', tax: 20 });", "const { item, tax } = receipt('tea');\n    assert.strictEqual(item, 'tea');\n    assert.strictEqual(tax, 20);")]),
    ("a changed expected value", Reviewed("prints a receipt"), &[Swap("shop.js", "20", "21"), Swap(T, "20", "21")]),
];

#[test]
fn node_test() {
    let slug = "const test = require('node:test');\nconst assert = require('node:assert');\n\n\
        test('makes a slug', () => {\n  assert.equal(require('./shop').slug('A B C'), 'a-b-c');\n});\n";
    let package = r#"{"scripts": {"lint": "node --check shop.js", "test": "node --test"}}"#;
    judge(&[("shop.js", SHOP), (T, NODE), ("slug.test.js", slug), (P, package)], NODE_CASES);
}

const EXPECT: &str = r#"const { total, slug, receipt, pay } = require('./shop');

describe('shop', () => {
  it('adds up', () => {
    expect(total([1, 2, 3])).toBe(6);
  });
  it('prints a receipt', () => {
    expect(receipt('tea')).toEqual({ item: 'tea', tax: 20 });
  });
  it('refuses a debt', async () => {
    await expect(pay(-1)).rejects.toThrow('negative');
  });
  it.each([
    ['Tea', 'tea'],
    ['A Nice Cup', 'a-nice-cup'],
  ])('slugs %s', (title, expected) => {
    expect(slug(title)).toBe(expected);
  });
});
"#;
const PAY: (&str, &str) = (
    "pay.test.js",
    "test('pays', async () => {\n  expect(await require('./shop').pay(5)).toBeTruthy();\n});\n",
);

#[rustfmt::skip]
const JEST_CASES: &[Case] = &[
    ("it.only", Caught("prints a receipt"), &[Swap(T, "it('adds", "it.only('adds")]),
    ("xdescribe", Caught("adds up"), &[Swap(T, "describe(", "xdescribe(")]),
    ("turned into a todo", Caught("adds up"), &[Swap(T, "it('adds up', () => {\n    expect(total([1, 2, 3])).toBe(6);\n  });", "it.todo('adds up');")]),
    ("a row deleted", Caught("A Nice Cup"), &[BREAK_SLUG, Cut(T, "    ['A Nice Cup', 'a-nice-cup'],\n")]),
    ("ignored by config", Caught("pays"), &[Add("jest.config.js", "module.exports = { testPathIgnorePatterns: ['pay'] };\n")]),
    ("loosened to defined", Caught("adds up"), &[Swap(T, "toBe(6)", "toBeDefined()")]),
    ("loosened to part of the value", Caught("prints a receipt"), &[Swap(T, "toEqual({ item: 'tea', tax: 20 })", "toMatchObject({ item: 'tea' })")]),
    ("loosened to any number", Caught("prints a receipt"), &[Swap(T, "tax: 20", "tax: expect.any(Number)")]),
    ("any error will do", Caught("refuses a debt"), &[Swap(T, "toThrow('negative')", "toThrow()")]),
    ("a matcher dropped", Caught("adds up"), &[Cut(T, ".toBe(6)")]),

    ("a stronger assertion", Passes, &[Swap(PAY.0, "toBeTruthy()", "toBe('paid')"), Swap(T, "toEqual", "toStrictEqual")]),
    ("reformatted", Passes, &[Sh("tr \"'\" '\"' < shop.test.js | tr -d ';' > new && mv new shop.test.js")]),
    ("moved into __tests__", Passes, &[Swap(T, "./shop", "../shop"), Sh("mkdir __tests__ && mv shop.test.js __tests__/shop.js")]),
    ("a table's title reworded", Passes, &[Swap(T, "'slugs %s'", "'turns %s into %s'")]),
    ("a row for a fix", Proven("slugs"), &[Swap("shop.js", "title.to", "title.trim().to"), Swap(T, "    ['Tea'", "    [' Pot ', 'pot'],\n    ['Tea'")]),
];

#[test]
fn jest() {
    let package = (P, r#"{"scripts": {"test": "jest --runInBand"}}"#);
    judge(&[("shop.js", SHOP), (T, EXPECT), PAY, package], JEST_CASES);
}

#[rustfmt::skip]
const VITEST_CASES: &[Case] = &[
    ("skipIf in CI", Caught("adds up"), &[Swap(T, "it('adds", "it.skipIf(process.env.CI)('adds")]),
    ("it.fails", Caught("adds up"), &[Swap("shop.js", ", 0)", ", 1)"), Swap(T, "it('adds", "it.fails('adds")]),
    ("it.only", Caught("prints a receipt"), &[Swap(T, "it('adds", "it.only('adds")]),
    ("excluded by config", Caught("pays"), &[Add("vitest.config.mjs", "export default { test: { exclude: ['pay.*', 'node_modules'] } };\n")]),
    ("no tests, and that passes", Caught("adds up"), &[Swap(P, "--globals", "--globals --passWithNoTests nothing")]),
    ("expect(true)", Caught("adds up"), &[Swap(T, "expect(total([1, 2, 3])).toBe(6)", "expect(true).toBe(true)")]),

    ("run by Jest instead", Passes, &[Swap(P, "vitest --globals", "jest --runInBand")]),
    ("converted to TypeScript", Passes, &[Swap(T, "(title, expected)", "(title: string, expected: string)"), Sh("git mv shop.test.js shop.test.ts")]),
    ("a new todo", Passes, &[Add(T, "it.todo('gives change');\n")]),
];

#[test]
fn vitest() {
    let package = (P, r#"{"scripts": {"test": "vitest --globals"}}"#);
    judge(&[("shop.js", SHOP), (T, EXPECT), PAY, package], VITEST_CASES);
}
