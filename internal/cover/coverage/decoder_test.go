package coverage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/testenv"
)

const counting = `#include <stdio.h>
int main(void) {
  int n = 0, sum = 0;
  scanf("%d", &n);
  for (int i = 0; i < n; i++)
    sum += i;
  return 0;
}
`

func compileCounting(t testing.TB, k kit) subject {
	return k.compile(t, testenv.Files(t, map[string]string{"main.c": counting}), []string{"main.c"})
}

func TestTaken100FollowsGcovsRounding(t *testing.T) {
	s := compileCounting(t, gcc(t))
	d := must(NewDecoder(s.Program, Scope{}))(t)
	for rounds, want := range map[string][]uint32{"0": {1}, "3": nil, "198": nil, "199": {0}, "5000": {0}} {
		assertEqual(t, rounds+" rounds", want, s.checked(t, d, s.run(t, rounds)).Taken100)
	}
}

func TestDecodeIsSafeForConcurrentUse(t *testing.T) {
	s := compileCounting(t, gcc(t))
	d := must(NewDecoder(s.Program, Scope{}))(t)
	var group sync.WaitGroup
	for rounds := range uint64(4) {
		p := s.profile(t, s.run(t, fmt.Sprint(rounds+1)))
		group.Go(func() {
			for range 500 {
				// A failed call must leave nothing behind for the next.
				if _, err := d.Decode(append(slices.Clone(p), 9)); !errors.Is(err, gcov.ErrDamaged) {
					t.Errorf("a damaged profile gave %v", err)
				}
				if c, err := d.Decode(p); err != nil || !slices.Equal(c.Branches, []Hit{{0, rounds + 1}, {1, 1}}) {
					t.Errorf("%d rounds gave %v, %v", rounds+1, c.Branches, err)
				}
			}
		})
	}
	group.Wait()
}

func TestOddNamesAndMissingSources(t *testing.T) {
	names := []string{"caf\xe9 \"b\" #1\\ %p\n/util.c", "south/util.c", "gone.c"}
	for _, k := range someKits(t) {
		t.Run(k.Compiler.Version, func(t *testing.T) {
			files := map[string]string{"main.c": generateMain("u0", "u1", "u2")}
			for i, name := range names {
				files[name] = fmt.Sprintf("unsigned u%d(unsigned x) {\n  if (x > %[1]d) x += 2;\n  return x;\n}\n", i)
			}
			s := k.compile(t, testenv.Files(t, files), append([]string{"main.c"}, names...))
			if err := os.Remove(filepath.Join(s.Root, "gone.c")); err != nil {
				t.Fatal(err)
			}
			d := must(NewDecoder(s.Program, Scope{Exclude: []string{"main.c"}}))(t)
			assertEqual(t, "files", slices.Sorted(slices.Values(names)), paths(d.Table()))
			assertMentions(t, fmt.Sprint(d.Warnings()), "gone.c")

			prefix := s.run(t, "1")
			everyFile := func() []string {
				return slices.Concat(must(doublestar.FilepathGlob(prefix+"/**"))(t), must(doublestar.FilepathGlob(s.Root+"/**"))(t))
			}
			before := everyFile()
			assertEqual(t, "branches taken", len(names), len(s.checked(t, d, prefix).Branches))
			assertEqual(t, "files afterwards", before, everyFile())
		})
	}
}

func TestEveryTruncationOfCountersIsNoticed(t *testing.T) {
	for _, k := range someKits(t) {
		s := compileCounting(t, k)
		whole := must(os.ReadFile(s.run(t, "3") + s.Objects[0].Counters))(t)
		want := must(s.notes[0].AppendProfile(nil, 0, whole))(t)
		for size := range whole {
			// Clang's end mark is two words, of which one is enough.
			p, err := s.notes[0].AppendProfile(nil, 0, whole[:size])
			if !errors.Is(err, gcov.ErrTruncated) && (size < len(whole)-4 || !slices.Equal(p, want)) {
				t.Errorf("%s: %d of %d bytes gave %v", k.Compiler.Version, size, len(whole), err)
			}
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	s, other := compileCounting(t, gcc(t)), gcc(t).compile(t, fixture(t, "cases/crashing-input"), []string{"main.c"})
	d := must(NewDecoder(s.Program, Scope{}))(t)
	prefix := s.run(t, "3")
	counters := prefix + s.Objects[0].Counters
	good := string(must(os.ReadFile(counters))(t))
	for content, want := range map[string]error{
		good[:len(good)-12]: gcov.ErrTruncated,
		"<html></html>":     gcov.ErrForeign,
		string(must(os.ReadFile(other.run(t, "1") + other.Objects[0].Counters))(t)): gcov.ErrForeign,
	} {
		testenv.Write(t, counters, content)
		_, err := d.AskGcov(t.Context(), prefix, false, noProgress)
		assertMentions(t, fmt.Sprint(err), counters, want.Error())
	}

	notes := s.Objects[0].Notes
	data := must(os.ReadFile(notes))(t)
	testenv.Write(t, notes, string(data[:len(data)-3]))
	_, err := NewDecoder(s.Program, Scope{})
	assertMentions(t, fmt.Sprint(err), notes, "truncated")
}

func TestAskGcovFailsWithGcov(t *testing.T) {
	s := compileCounting(t, gcc(t))
	d := must(NewDecoder(s.Program, Scope{}))(t)
	prefix := s.run(t, "3")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := d.AskGcov(cancelled, prefix, false, noProgress); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}

	const main = `{"files": [{"file": "source-0", "functions": [{"name": "main"}], "lines": [%s]}]}`
	for script, want := range map[string]string{
		"echo no memory >&2; exit 1":           "no memory",
		"true":                                 "cannot be read",
		"echo {}":                              "does not list the function main",
		"echo '" + fmt.Sprintf(main, "") + "'": "omits 1 of the lines",
		"echo '" + fmt.Sprintf(main, `{"line_number": 5, "branches": [{}]}`) + "'": "1 branch on line 5, where covpipe finds 2",
	} {
		s.Gcov.Command = []string{"/bin/sh", "-c", script, "gcov"}
		_, err := d.AskGcov(t.Context(), prefix, false, noProgress)
		assertMentions(t, fmt.Sprint(err), want)
	}
}

func TestFarLinesAreDecodedButNotPutToGcov(t *testing.T) {
	s := gcc(t).compile(t, testenv.Files(t, map[string]string{"main.c": "#line 2000000000\n" + counting}), []string{"main.c"})
	d, prefix := must(NewDecoder(s.Program, Scope{}))(t), s.run(t, "3")
	assertEqual(t, "counts", []uint64{3, 1}, countsOn(d.Table(), must(d.Decode(s.profile(t, prefix)))(t), 2000000004))
	_, err := d.AskGcov(t.Context(), prefix, false, noProgress)
	assertMentions(t, fmt.Sprint(err), "#line")
}

func TestNewerVersionIsReadWithAWarning(t *testing.T) {
	k := gcc(t)
	if k.Compiler.Major < 12 {
		t.Skip("the format of this GCC is not the newest")
	}
	s := compileCounting(t, k)
	want := must(NewDecoder(s.Program, Scope{}))(t).Table()
	data := must(os.ReadFile(s.Objects[0].Notes))(t)
	copy(data[4:], "*13C")
	testenv.Write(t, s.Objects[0].Notes, string(data))
	got := must(NewDecoder(s.Program, Scope{}))(t)
	assertEqual(t, "branches", want.Branches, got.Table().Branches)
	assertMentions(t, fmt.Sprint(got.Warnings()), "GCC 23 is newer")
}

func TestStableKeepsWhatEveryRunReached(t *testing.T) {
	runs := []Counts{
		{Branches: []Hit{{0, 5}, {2, 1}, {7, 3}}, Lines: []Hit{{1, 1}}, Functions: []Hit{{0, 2}}, Taken100: []uint32{0, 2, 7}},
		{Branches: []Hit{{0, 4}, {1, 1}, {7, 9}}, Lines: []Hit{{2, 1}}, Functions: []Hit{{0, 1}}, Taken100: []uint32{1, 7}},
	}
	want := Counts{Branches: []Hit{{0, 4}, {7, 3}}, Functions: []Hit{{0, 1}}, Taken100: []uint32{7}}
	assertEqual(t, "two runs", want, Measurement{Runs: runs}.Stable())
	assertEqual(t, "the first run, untouched", []uint32{0, 2, 7}, Measurement{Runs: runs[:1]}.Stable().Taken100)
	assertEqual(t, "no runs", Counts{}, Measurement{}.Stable())
}
