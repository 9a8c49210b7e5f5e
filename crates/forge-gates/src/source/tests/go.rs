//! Go's tests and assertions.

use super::{judge, render};

pub const SAMPLE: &str = r#"// The package.
package a

func TestMain(m *testing.M) { m.Run() }
func Testify(t *testing.T) {}

// On it.
func TestFirst(t *testing.T) {
	text := `
// no comment }`
	// On the subtest.
	t.Run("one case", func(t *testing.T) {
		if got := f(text); got != 1 {
			t.Errorf("got %d", got)
		}
	})
	t.Run("off", func(t *testing.T) { t.Skip() })
}

func TestTable(t *testing.T) {
	cases := []struct {
		name string
		want int
	}{
		// On the row.
		{"first row", 1},
		{want: 2, name: "second row"}, // Trails.
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, f(), "why") })
	}
}

func (s *Store) TestMethod() {
	s.Require().NoError(f())
}

func ExampleF() {
	fmt.Println(f())
	// Output: 1
}

func ExampleG() { g() }
"#;

#[test]
fn finds_tests_with_their_notes_and_markers() {
    insta::assert_snapshot!(render("a_test.go", SAMPLE), @r#"
    TestFirst
      # // On it.
      ! if got := f(text); got != 1 { t.Errorf("got %d", got)
    TestFirst > one case
      # // On it.
      # // On the subtest.
      ! if got := f(text); got != 1 { t.Errorf("got %d", got)
    TestFirst > off [Skip]: nothing
      # // On it.
    TestTable
      ! require.Equal(t, c.want, f(), "why")
    TestTable > first row
      # // On the row.
      ! require.Equal(t, c.want, f(), "why")
    TestTable > second row
      # // Trails.
      ! require.Equal(t, c.want, f(), "why")
    ${Store} > TestMethod
      ! NoError(f())
    ExampleF
      # // Output: 1
      ! // Output: 1
    "#);
}

#[test]
fn tells_assertions_from_their_look_alikes() {
    let file = "func TestIt(t *testing.T) {\n BODY \n}
func outer(tb testing.TB) { inner(tb) }
func inner(tb testing.TB) { if f() { tb.Fatal() } }
func quiet(t *testing.T) { t.Helper() }";
    let idle = [
        "",
        "t.Parallel()\nt.Log(err.Error())\n_ = fmt.Errorf(\"a\")",
        "if false {\nt.Fatal()\n}",
        "if 1+1 != 2 {\nt.Fatal()\n}",
        "if x != x {\nt.Fatal()\n}",
        "return\nif f() {\nt.Fatal()\n}",
        "assert.True(t, true)\nrequire.Equal(t, 1, 1)\nassert.NoError(t, nil)",
        "is := assert.New(t)",
        "quiet(t)",
        "t.Run(\"a\", func(t *testing.T) {\nt.Skip()\nouter(t)\n})",
    ];
    let asserting = [
        "if want := []int{1}; !same(f(), want) {\nt.Fail()\n}",
        "if short() {\nreturn\n}\nassert.Nil(t, f())",
        "select {\ncase <-done:\nreturn\ncase <-late:\nt.Fatal()\n}",
        "assert := assert.New(t)\nassert.Equal(1, f())",
        "require.Panics(t, f)",
        "outer(t)",
        "golden.Compare(t, f())",
        "t.Run(\"a\", elsewhere)",
    ];
    judge("a_test.go", file, &idle, &asserting);
}
