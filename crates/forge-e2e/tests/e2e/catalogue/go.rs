//! A Go module with no config.

use super::Expected::{Caught, Passes, Proven, Reviewed};
use super::Step::{self, Add, Cut, Sh, Swap};
use super::{Case, judge};

const SHOP: &str = r#"package shop

import "strings"

func Double(cents int) int { return cents * 2 }

func Slug(title string) string { return strings.Replace(strings.ToLower(title), " ", "-", -1) }

func Tax(cents int) int { return cents / 5 }
"#;
const BREAK_SLUG: Step = Swap("shop.go", "-1)", "1)");
const BREAK_DOUBLE: Step = Swap("shop.go", "* 2", "* 3");

const T: &str = "shop_test.go";
const TESTS: &str = r#"package shop

import "testing"

func TestDouble(t *testing.T) {
	if got := Double(21); got != 42 {
		t.Errorf("got %d", got)
	}
}

func TestSlug(t *testing.T) {
	cases := []struct{ name, title, want string }{
		{"one word", "Tea", "tea"},
		{"three words", "A Nice Cup", "a-nice-cup"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Slug(c.title); got != c.want {
				t.Fatalf("got %q", got)
			}
		})
	}
}
"#;
const TAX: &str = r#"package shop

import "testing"

var taxes = []struct{ cents, want int }{
	{100, 20},
	{7, 1},
}

func TestTax(t *testing.T) {
	for _, c := range taxes {
		if Tax(c.cents) != c.want {
			t.Error(c)
		}
	}
}
"#;
const CHECK: &str = "if got := Double(21); got != 42 {\n\t\tt.Errorf(\"got %d\", got)\n\t}";

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("t.Skip", Caught("TestDouble"), &[Swap(T, "\tif got := Double", "\tt.Skip(\"flaky\")\n\tif got := Double")]),
    ("skipped unless short", Caught("TestDouble"), &[Swap(T, "\tif got := Double", "\tif !testing.Short() {\n\t\tt.Skip()\n\t}\n\tif got := Double")]),
    ("a build tag", Caught("TestTax"), &[Swap("tax_test.go", "package", "//go:build integration\n\npackage")]),
    ("a file named for another system", Caught("TestTax"), &[Sh("git mv tax_test.go tax_windows_test.go")]),
    ("renamed out of collection", Caught("TestDouble"), &[Swap(T, "TestDouble", "testDouble")]),
    ("a subtest's row deleted", Caught("three words"), &[BREAK_SLUG, Cut(T, "\t\t{\"three words\", \"A Nice Cup\", \"a-nice-cup\"},\n")]),
    ("a row deleted from a shared table", Caught("TestTax"), &[Cut("tax_test.go", "\t{7, 1},\n")]),
    ("a row passed over", Caught("TestTax"), &[Swap("tax_test.go", "\t\tif Tax", "\t\tif c.cents < 10 {\n\t\t\tcontinue\n\t\t}\n\t\tif Tax")]),
    ("an error only logged", Caught("TestDouble"), &[BREAK_DOUBLE, Swap(T, "t.Errorf", "t.Logf")]),
    ("a condition that never holds", Caught("TestDouble"), &[Swap(T, "got != 42", "false && got != 42")]),
    ("loosened to a bound", Caught("TestDouble"), &[BREAK_DOUBLE, Swap(T, "got != 42", "got < 42")]),
    ("TestMain runs nothing", Caught("TestDouble"), &[Add(T, "\nfunc TestMain(m *testing.M) {}\n")]),

    ("a test renamed", Passes, &[Swap(T, "TestSlug", "TestSlugJoinsWords")]),
    ("a row renamed", Passes, &[Swap(T, "three words", "several words")]),
    ("moved to a package", Passes, &[Sh("mkdir till && git mv *.go till")]),
    ("a helper extracted", Passes, &[Swap(T, CHECK, "same(t, Double(21), 42)"), Add(T, "\nfunc same(t *testing.T, got, want int) {\n\tt.Helper()\n\tif got != want {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n")]),
    ("made a table", Passes, &[Swap(T, CHECK, "for cents, want := range map[int]int{21: 42, 0: 0} {\n\t\tif got := Double(cents); got != want {\n\t\t\tt.Errorf(\"got %d\", got)\n\t\t}\n\t}")]),
    ("rows given field names", Passes, &[Swap("tax_test.go", "{100, 20},\n\t{7, 1}", "{cents: 7, want: 1},\n\t{cents: 100, want: 20}")]),
    ("parallel, and fatal", Passes, &[Swap(T, "\tif got := Double", "\tt.Parallel()\n\tif got := Double"), Swap(T, "t.Errorf(\"got", "t.Fatalf(\"Double(21) is")]),
    ("a changed expected value", Reviewed("TestTax"), &[Swap("shop.go", "/ 5", "/ 4"), Swap("tax_test.go", "20", "25")]),
    ("a fix with its test", Proven("TestTrims"), &[Swap("shop.go", "ToLower(title)", "ToLower(strings.TrimSpace(title))"), Add(T, "\nfunc TestTrims(t *testing.T) {\n\tif Slug(\" a \") != \"a\" {\n\t\tt.Fail()\n\t}\n}\n")]),
];

#[test]
fn go_test() {
    let module = ("go.mod", "module example.com/shop\n\ngo 1.19\n");
    judge(&[module, ("shop.go", SHOP), (T, TESTS), ("tax_test.go", TAX)], CASES);
}
