//! Tests in the languages whose assertions are not read.

use super::render;

pub const JAVA: &str = r#"package a;
/** On the class. */
public class ATest {
    // On it.
    @Test @DisplayName("Adds up")
    void test() throws Exception {
        assertEquals(2, add(1, '}')); // In it.
    }
    @Disabled
    @org.junit.Test
    public void empty() { }
    private void helper() { run(); }
}
"#;

pub const RUBY: &str = r#"RSpec.describe Cart do
  context "when empty" do
    # On it.
    it "isn't paid" do
      if x
        expect(cart.paid).to be false
      end
    end
    it('is short') { expect(1).to eq 1 }
    xit "waits" do
    end
  end
end
class CartTest < Minitest::Test
  def test_one_line; end
  def test_total
    assert_equal 0, total # In it.
  end
end
"#;

pub const BATS: &str = r#"#!/usr/bin/env bats
@test "counts" {
  [ $# -eq 0 ] # In it.
}
@test "idles" {
  true
}
"#;

#[test]
fn finds_tests_by_their_markers() {
    let files = [
        ("ATest.java", JAVA),
        ("a_spec.rb", RUBY),
        ("a.bats", BATS),
        (
            "ATest.kt",
            "class ATest {\n  @Test fun `adds up`() { check() }\n  @Test\n  fun short() = check()\n}",
        ),
        (
            "A.cs",
            "class A\n{\n  [Fact(Skip = \"no\")]\n  public void Adds()\n  {\n  }\n  [Theory]\n  void B() => C();\n}",
        ),
        (
            "ATest.php",
            "class ATest {\n  /** @test */\n  public function adds() { f(); }\n  function testB(): void {}\n}",
        ),
        (
            "a.cc",
            "// On it.\nTEST(Sum, Adds) { EXPECT_EQ(f(), 1); }\nTEST_CASE(\"b c\", \"[x]\") {\n}",
        ),
        ("ATests.swift", "final class ATests: XCTestCase {\n  func testAdds() throws { f() }\n}"),
        (
            "a_test.exs",
            "defmodule App.ATest do\n  @tag :skip\n  test \"adds\", %{a: a} do\n    assert a\n  end\nend",
        ),
    ];
    insta::assert_snapshot!(files.map(|(path, text)| render(path, text)).join("\n\n"), @r#"
    ATest > test: unread
      # /** On the class. */
      # // On it. @Test @DisplayName("Adds up")
      # // In it.
    ATest > empty [Skip]: nothing
      # /** On the class. */
      # @Disabled @org.junit.Test

    Cart > when empty > isn't paid: unread
      # # On it.
    Cart > when empty > is short: unread
    Cart > when empty > waits [Skip]: nothing
    CartTest > test_one_line: nothing
    CartTest > test_total: unread
      # # In it.

    counts: unread
      # # In it.
    idles: nothing

    ATest > adds up: unread
      # @Test
    ATest > short: unread
      # @Test

    A > Adds [Skip]: nothing
      # [Fact(Skip = "no")]
    A > B: unread
      # [Theory]

    ATest > adds: unread
      # /** @test */
    ATest > testB: nothing

    Sum > Adds: unread
      # // On it.
    b c: nothing

    ATests > testAdds: unread

    App.ATest > adds [Skip]: unread
      # @tag :skip
    "#);
}
