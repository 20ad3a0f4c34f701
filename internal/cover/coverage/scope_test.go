package coverage

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

func paths(t *Table) (paths []string) {
	for _, f := range t.Files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return paths
}

func assertMentions(t *testing.T, said string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("%q lacks %q", said, part)
		}
	}
}

// withHeaders builds project/main.c, which includes and calls a function from each header.
func withHeaders(t *testing.T, headers ...string) subject {
	files := map[string]string{}
	var main strings.Builder
	for i, header := range headers {
		files["project/"+header] = fmt.Sprintf("static int f%d(int n) { return n ? 2 : 5; }\n", i)
		fmt.Fprintf(&main, "#include \"%s\"\nint g%d(int n) { return f%[2]d(n); }\n", header, i)
	}
	files["project/main.c"] = main.String() + "int main(void) { return 0; }\n"
	return gcc(t).compile(t, filepath.Join(testenv.Files(t, files), "project"), []string{"main.c"})
}

func TestPatternsChooseFiles(t *testing.T) {
	s := withHeaders(t, "src/a.h", "src/deep/b.h", "src2/c.h", "odd[1]/d.h", "../beside/e.h", "../system/f.h")
	system := filepath.Join(filepath.Dir(s.Root), "system")
	s.SystemDirs = append(slices.Clone(s.SystemDirs), system)
	for _, c := range []struct{ include, exclude, want string }{
		{"", "", "../beside/e.h main.c odd[1]/d.h src/a.h src/deep/b.h src2/c.h"},
		{"src", "", "src/a.h src/deep/b.h"},
		{"./src/", "src/deep", "src/a.h"},
		{"src/*.h main.c", "", "main.c src/a.h"},
		{"src*", "", "src/a.h src/deep/b.h src2/c.h"},
		{"odd[1]", "", "odd[1]/d.h"},
		{".", "**/*.h", "main.c"},
		{"**/*.h", "src* odd*", "../beside/e.h"},
		{"../beside", "", "../beside/e.h"},
		{s.Root + "/src2", "", "src2/c.h"},
		{system + "/*.h main.c", "", system + "/f.h main.c"},
	} {
		d := must(NewDecoder(s.Program, Scope{Include: strings.Fields(c.include), Exclude: strings.Fields(c.exclude)}))(t)
		assertEqual(t, fmt.Sprintf("%+v", c), strings.Fields(c.want), paths(d.Table()))
		assertEqual(t, "warnings", nil, d.Warnings())
	}

	for _, c := range []struct {
		scope Scope
		want  []string
	}{
		{Scope{Include: []string{"src", "scr"}}, []string{`"scr" matches no file`, "src/a.h"}},
		{Scope{Include: []string{"a.h"}}, []string{`"a.h" matches no file`}},
		{Scope{Exclude: []string{"src/[a"}}, []string{"not a valid glob"}},
		{Scope{Exclude: []string{""}}, []string{"pattern is empty"}},
		{Scope{Exclude: []string{"**"}}, []string{"nothing is in scope", "Excluded: **", "main.c"}},
	} {
		_, err := NewDecoder(s.Program, c.scope)
		assertMentions(t, fmt.Sprint(err), c.want...)
	}

	d := must(NewDecoder(s.Program, Scope{Include: []string{"src"}, Exclude: []string{"tests"}, DropThrows: true}))(t)
	assertMentions(t, fmt.Sprint(d.Warnings()), `"tests" matches no file`)
	assertEqual(t, "scope", []string{
		"Files: those that match src", "Excluded: tests (0 files)", "Throw branches: dropped", "Template instances: separate",
	}, d.Table().Scope)
}

func TestFrameworksAreLeftOutUnlessNamed(t *testing.T) {
	own := []string{"gtest_helpers.h", "tests/gtest/parser_test.h", "src/catcher.hpp"}
	s := withHeaders(t, append([]string{
		"vendor/gt/include/gtest/gtest.h", "vendor/gt/include/gmock/internal/gmock-port.h", "vendor/gt/src/gtest-printers.cc",
		"tests/catch.hpp", "vendor/catch2/internal/catch_list.cpp", "build/_deps/catch2-src/third_party/clara.hpp",
	}, own...)...)
	own = append(own, "main.c")
	slices.Sort(own)
	for _, include := range [][]string{nil, {"**"}, {"."}} {
		assertEqual(t, "files", own, paths(must(NewDecoder(s.Program, Scope{Include: include, DropFrameworks: true}))(t).Table()))
	}
	named := must(NewDecoder(s.Program, Scope{Include: []string{"tests/catch.hpp"}, DropFrameworks: true}))(t)
	assertEqual(t, "named", []string{"tests/catch.hpp"}, paths(named.Table()))
	assertEqual(t, "kept", 10, len(must(NewDecoder(s.Program, Scope{}))(t).Table().Files))
}

func TestCasesInScopeGetAWarning(t *testing.T) {
	s := gcc(t).compile(t, testenv.Files(t, map[string]string{
		"google.h": "struct Suite_Case_Test { void TestBody() {} };\n",
		"two.h":    "static void C_A_T_C_H_T_E_S_T_0() {}\n",
		"three.h":  "static void CATCH2_INTERNAL_TEST_0() {}\n",
		"main.cc": "#include \"google.h\"\n#include \"two.h\"\n#include \"three.h\"\n" +
			"int main() { Suite_Case_Test().TestBody(); C_A_T_C_H_T_E_S_T_0(); CATCH2_INTERNAL_TEST_0(); }\n",
	}), []string{"main.cc"})
	warnings := func(scope Scope) []error { return must(NewDecoder(s.Program, scope))(t).Warnings() }
	for _, name := range []string{"google.h", "two.h", "three.h"} {
		got := warnings(Scope{DropFrameworks: true})
		if len(got) != 1 || !strings.Contains(got[0].Error(), name) || strings.Contains(got[0].Error(), "main.cc") {
			t.Errorf("%s: warnings %q", name, got)
		}
	}
	for _, scope := range []Scope{{}, {DropFrameworks: true, Exclude: []string{"*.h"}}, {DropFrameworks: true, Include: []string{"."}}} {
		if got := warnings(scope); len(got) > 0 {
			t.Errorf("%+v: warnings %q", scope, got)
		}
	}
}

const marked = `int may(int n) { if (n > 99) throw n; return n; } // LCOV_EXCL_LINE
struct Held { ~Held() { may(0); } };
int main(int n, char **) {
  Held held;
  if (n == 5) n++; // GCOVR_EXCL_LINE
  if (n == 6) n++; // LCOV_EXCL_BR_LINE
  if (n == 7) n++; // LCOV_EXCL_START
  if (n == 8) n++;
  if (n == 9) n++; // LCOV_EXCL_STOP
  // GCOVR_EXCL_BR_START
  if (n == 11) n++;
  // GCOVR_EXCL_BR_STOP
  may(n); // LCOV_EXCL_EXCEPTION_BR_LINE
  may(n); // LCOV_EXCL_EXCEPTION_BR_START
  may(n); // LCOV_EXCL_EXCEPTION_BR_STOP
  return 0;
}
`

func branchesByLine(t *Table) map[int]int {
	counts := map[int]int{}
	for _, line := range t.Lines {
		counts[line.Number] = 0
	}
	for _, b := range t.Branches {
		counts[b.Line]++
	}
	return counts
}

func TestMarkersAndThrows(t *testing.T) {
	all := map[int]int{1: 2, 2: 0, 3: 0, 5: 2, 6: 2, 7: 2, 8: 2, 9: 2, 11: 2, 13: 2, 14: 2, 15: 2, 16: 0, 17: 0}
	calm := maps.Clone(all)
	calm[13], calm[14], calm[15] = 1, 1, 1
	for _, end := range []string{"\n", "\r\n", "\r"} {
		s := gcc(t).compile(t, testenv.Files(t, map[string]string{"main.cc": strings.ReplaceAll(marked, "\n", end)}), []string{"main.cc"})
		prefix := s.run(t, "")
		for _, c := range []struct {
			scope Scope
			want  map[int]int
		}{
			{Scope{}, map[int]int{2: 0, 3: 0, 6: 0, 9: 2, 11: 0, 13: 1, 14: 1, 15: 2, 16: 0, 17: 0}},
			{Scope{IgnoreMarkers: true}, all},
			{Scope{IgnoreMarkers: true, DropThrows: true}, calm},
		} {
			d := must(NewDecoder(s.Program, c.scope))(t)
			got := branchesByLine(d.Table())
			delete(got, 4) // releases differ in whether the declaration has code
			assertEqual(t, fmt.Sprintf("%q, %+v", end, c.scope), c.want, got)
			assertEqual(t, "warnings", nil, d.Warnings())
			s.checked(t, d, prefix)
		}
	}
}

func TestFaultyMarkersAreNamed(t *testing.T) {
	m := readMarkers([]byte("// LCOV_EXCL_STOP\n// GCOVR_EXCL_FUNCTION\n// LCOV_EXCL_BR_START\nlast"))
	assertEqual(t, "lines", []exclusion{0, 0, 0, allBranches, allBranches}, m.lines)
	assertMentions(t, strings.Join(m.mistakes, "\n"),
		"1: LCOV_EXCL_STOP has no START", "2: GCOVR_EXCL_FUNCTION is not", "3: LCOV_EXCL_BR_START has no STOP")
}

func functionNames(t *Table) (names []string) {
	for _, f := range t.Functions {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return names
}

func TestInstancesMerge(t *testing.T) {
	s := gcc(t).compile(t, fixture(t, "cases/template-groups"), []string{"main.cc"})
	separate := must(NewDecoder(s.Program, Scope{}))(t)
	assertMentions(t, strings.Join(functionNames(separate.Table()), "\n"), "int clip<int>(int)", "int clip<double>(double)")

	merged := must(NewDecoder(s.Program, Scope{MergeInstances: true}))(t)
	assertEqual(t, "functions", []string{"clip", "clip()::{lambda#1}::operator()", "main"}, functionNames(merged.Table()))
	byLine := branchesByLine(merged.Table())
	assertEqual(t, "branches on lines 4, 6 and 7", []int{2, 2, 2}, []int{byLine[4], byLine[6], byLine[7]})
	counts := s.checked(t, merged, s.run(t, "10"))
	assertMentions(t, strings.Join(spell(merged.Table(), counts), "\n"), "main.cc:7 = 2")
	assertEqual(t, "the counts of line 7", []uint64{2}, countsOn(merged.Table(), counts, 7)[:1])
}

func countsOn(t *Table, c Counts, line int) (counts []uint64) {
	for _, hit := range c.Branches {
		if t.Branches[hit.Index].Line == line {
			counts = append(counts, hit.Count)
		}
	}
	return counts
}

func TestCopiesOfAFunctionShareBranchesIfTheirGraphsAreEqual(t *testing.T) {
	unit := func(name, prelude, path string) string {
		return fmt.Sprintf("%s\n#include \"%s\"\nint %s(int n) { return pick(n); }\n", prelude, path, name)
	}
	root := testenv.Files(t, map[string]string{
		"lib/pick.c": "static int pick(int n) {\n  if (n > 1) return 7;\n#ifdef MORE\n  if (n < 0) return 3;\n#endif\n  return 0;\n}\n",
		"a.c":        unit("a", "", "lib/pick.c"),
		"b.c":        unit("b", "", "lib/../alias/pick.c"),
		"c.c":        unit("c", "#define MORE", "lib/pick.c"),
		"main.c":     "int a(int), b(int);\nint main(void) { return a(2) + b(2) + b(0); }\n",
	})
	if err := os.Symlink("lib", filepath.Join(root, "alias")); err != nil {
		t.Fatal(err)
	}
	s := gcc(t).compile(t, root, []string{"a.c", "b.c", "c.c", "main.c"})
	d := must(NewDecoder(s.Program, Scope{Include: []string{"lib"}}))(t)
	assertEqual(t, "functions", []string{"pick"}, functionNames(d.Table()))
	assertEqual(t, "branches", map[int]int{1: 0, 2: 4, 4: 2, 6: 0}, branchesByLine(d.Table()))
	assertEqual(t, "counts", []uint64{2, 1}, countsOn(d.Table(), s.checked(t, d, s.run(t, "")), 2))
}

func TestCopiesOfAProjectHaveEqualTables(t *testing.T) {
	outside := testenv.Files(t, map[string]string{"shared.c": "int main(int n, char **v) { return n > 1 ? 4 : 0; }\n"})
	var tables []*Table
	for _, folder := range []string{"here", "some/where/else"} {
		root := filepath.Join(testenv.Files(t, map[string]string{folder + "/README": ""}), folder)
		if err := os.Symlink(outside, filepath.Join(root, "src")); err != nil {
			t.Fatal(err)
		}
		tables = append(tables, must(NewDecoder(gcc(t).compile(t, root, []string{root + "/src/shared.c"}).Program, Scope{}))(t).Table())
	}
	assertEqual(t, "tables", tables[0], tables[1])
	assertEqual(t, "files", []string{"src/shared.c"}, paths(tables[0]))
}
