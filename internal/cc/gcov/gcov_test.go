package gcov

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cc/toolchain"
)

func mustRead(t testing.TB, data []byte) *Notes {
	t.Helper()
	n, err := ReadNotes(data)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func mustAppend(t testing.TB, n *Notes, p Profile, object int, gcda []byte) Profile {
	t.Helper()
	p, err := n.AppendProfile(p, object, gcda)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryFormatGivesTheSameCounts(t *testing.T) {
	const tagPaths, tagPathCounters = 0x01490000, 0x01b30000 // which covpipe passes over
	const rounds = 1 << 40
	for _, format := range formats {
		s := newSample(format)
		n := mustRead(t, s.notes(s.record(tagPaths, words(1, 3, 1))))
		gcda := s.gcda(s.record(tagFunction), s.function(), s.arcCounters(rounds, 3), words(tagPathCounters, 1<<32-16))
		record, rest, err := mustAppend(t, n, nil, 300, gcda).Next()
		if err != nil || len(rest) > 0 || record.Object != 300 || n.Counters() != 2 {
			t.Fatalf("%s: %+v, then %v, %v", format, record, rest, err)
		}
		l := &n.List(toolchain.GCC, []int{0})[0]
		var solution Solution
		if err := solution.Solve(l, record); err != nil {
			t.Fatal(err)
		}
		got := []int64{solution.Calls()}
		for i := range l.Branches {
			got = append(got, solution.Taken(&l.Branches[i]))
		}
		for i := range l.Lines {
			got = append(got, solution.Runs(&l.Lines[i]))
		}
		if want := []int64{3, rounds, 3, 3, rounds + 3, 3}; !slices.Equal(want, got) {
			t.Errorf("%s: calls, branches and lines are %v, not %v", format, got, want)
		}
	}
}

func TestProfilesDependOnCountsAlone(t *testing.T) {
	var first Profile
	for i, format := range formats {
		s := newSample(format)
		s.stamp += uint32(i)
		n := mustRead(t, s.notes())
		p := mustAppend(t, n, nil, 0, s.run(0, 1))
		if i == 0 {
			first = p
		}
		if !bytes.Equal(first, p) || bytes.Equal(p, mustAppend(t, n, nil, 0, s.run(1, 0))) {
			t.Errorf("%s gives %v, and %s gives %v", formats[0], first, format, p)
		}
		leftOut := s.gcda(s.function(), words(tagCounters, uint32(-16/s.version.unit())))
		if untouched := mustAppend(t, n, mustAppend(t, n, nil, 1, s.run(0, 0)), 2, leftOut); len(untouched) > 0 {
			t.Errorf("%s: untouched objects give %v", format, untouched)
		}
	}
}

func TestAppendProfileDoesNotAllocate(t *testing.T) {
	s := newSample("B22*")
	n, gcda, room := mustRead(t, s.notes()), s.run(5, 1), make(Profile, 0, 64)
	if allocations := testing.AllocsPerRun(10, func() { mustAppend(t, n, room, 0, gcda) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestBadCountersAreRefused(t *testing.T) {
	s := newSample("B22*")
	n, good := mustRead(t, s.notes()), s.run(5, 1)
	for name, c := range map[string]struct {
		gcda []byte
		want error
	}{
		"empty":            {nil, ErrTruncated},
		"notes":            {s.notes(), ErrForeign},
		"big-endian":       {[]byte("gcdaB22*stamp..."), ErrForeign},
		"another version":  {newSample("B13*").run(5, 1), ErrForeign},
		"another stamp":    {sample{s.version, 1}.run(5, 1), ErrForeign},
		"another function": {s.gcda(s.record(tagFunction, words(6, 8, 9))), ErrForeign},
		"another graph":    {s.gcda(s.record(tagFunction, words(7, 8, 1))), ErrForeign},
		"too few":          {s.gcda(s.function(), s.arcCounters(1)), ErrDamaged},
		"no counters":      {s.gcda(s.function()), ErrDamaged},
		"no function":      {s.gcda(s.arcCounters(1, 1)), ErrDamaged},
		"twice":            {s.gcda(s.function(), s.arcCounters(1, 1), s.function(), s.arcCounters(1, 1)), ErrForeign},
		"after the end":    {append(slices.Clone(good), 1), ErrDamaged},
		"zeroed tail":      {append(slices.Clone(good[:32]), make([]byte, len(good)-32)...), ErrDamaged},
		"huge length":      {s.gcda(words(tagFunction, 1<<32-1)), ErrTruncated},
	} {
		if p, err := n.AppendProfile(Profile{1}, 0, c.gcda); !errors.Is(err, c.want) || len(p) != 1 {
			t.Errorf("%s: %v, %v; want %v", name, p, err, c.want)
		}
	}
}

func TestBadNotesAreRefused(t *testing.T) {
	s := newSample("B22*")
	classic := newSample("408*").notes()
	graphOnly, _, _ := bytes.Cut(s.notes(), words(tagLines))
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":           {nil, ErrTruncated},
		"counters":        {s.run(1, 1), ErrForeign},
		"GCC 8":           {newSample("A85*").notes(), ErrForeign},
		"within a record": {s.notes()[:90], ErrTruncated},
		"before lines":    {graphOnly, ErrTruncated},
		"no end mark":     {classic[:len(classic)-8], ErrTruncated},
		"zeroed tail":     {append(s.notes(), make([]byte, 64)...), ErrDamaged},
		"arc from afar":   {s.notes(s.record(tagArcs, words(6, 1, 0))), ErrDamaged},
		"arc to afar":     {s.notes(s.record(tagArcs, words(2, 6, 0))), ErrDamaged},
		"blocks twice":    {s.notes(s.record(tagBlocks, words(3))), ErrDamaged},
		"line of no file": {s.notes(s.record(tagLines, words(2, 4, 0, 0))), ErrDamaged},
		"a billion blocks": {
			bytes.Replace(s.notes(), s.record(tagBlocks, words(6)), s.record(tagBlocks, words(1e9)), 1), ErrDamaged,
		},
	} {
		if _, err := ReadNotes(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: %v; want %v", name, err, c.want)
		}
	}
}

const (
	textReport = `        -:    0:Source:source-4
        -:    0:Runs:1
function f called 3 returned 100% blocks executed 80%
       3*:    1: 
branch  0 taken 100% (fallthrough)
branch  1 never executed
call    2 returned 100%
        -:    2: 
    =====:    3: 
`
	jsonReport = `{"files": [{"file": "source-4", "functions": [{"name": "f", "execution_count": 3}], "lines": [
		{"line_number": 1, "count": 3, "branches": [{"count": 1e+02}, {"count": 0}]}, {"line_number": 3, "count": 0}]}]}`
)

func TestBothKindsOfReportReadAlike(t *testing.T) {
	want := &Report{Calls: map[string]int64{"f": 3}, Lines: []ReportedLine{
		{Place: Place{4, 1}, Count: 3, Branches: []int64{100, 0}}, {Place: Place{4, 3}},
	}}
	fromText, textErr := ReadText(strings.NewReader(textReport))
	fromJSON, jsonErr := ReadJSON(strings.NewReader(jsonReport))
	if err := errors.Join(textErr, jsonErr); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]*Report{want, want}, []*Report{fromText, fromJSON}); diff != "" {
		t.Error(diff)
	}
}
