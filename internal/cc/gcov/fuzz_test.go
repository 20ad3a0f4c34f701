package gcov

import (
	"bytes"
	"errors"
	"testing"

	"covpipe/internal/cc/toolchain"
)

func assertNamed(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrTruncated) && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrForeign) {
		t.Fatalf("an error of no known kind: %v", err)
	}
}

// solveAll works out every figure of a profile, as both families would.
func solveAll(n *Notes, p Profile) error {
	var s Solution
	for _, family := range []toolchain.Family{toolchain.GCC, toolchain.Clang} {
		listings := map[uint64]*Listing{}
		for _, l := range n.List(family, make([]int, len(n.Files))) {
			listings[uint64(l.Function)] = &l
		}
		for rest := p; len(rest) > 0; {
			record, after, err := rest.Next()
			if err != nil {
				return err
			}
			rest = after
			if l := listings[record.Function]; l != nil {
				if err := readAll(&s, l, record); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func readAll(s *Solution, l *Listing, r Record) error {
	if err := s.Solve(l, r); err != nil {
		return err
	}
	for i := range l.Branches {
		s.Prints100(&l.Branches[i])
	}
	for i := range l.Lines {
		s.Runs(&l.Lines[i])
	}
	return nil
}

// FuzzFiles holds that files are either refused by name, or can be solved and rewritten.
func FuzzFiles(f *testing.F) {
	for _, format := range formats {
		s := newSample(format)
		f.Add(s.notes(), s.run(200, 1))
	}
	f.Fuzz(func(t *testing.T, gcno, gcda []byte) {
		n, err := ReadNotes(gcno)
		if err != nil {
			assertNamed(t, err)
			return
		}
		p, err := n.AppendProfile(nil, 0, gcda)
		if err != nil {
			assertNamed(t, err)
		}
		if err := solveAll(n, p); err != nil {
			t.Fatal(err)
		}
		rewritten := mustRead(t, n.WithPlaceholders(gcno, make([]int, len(n.Files)), SpreadStarts))
		if again, _ := rewritten.AppendProfile(nil, 0, gcda); !bytes.Equal(p, again) {
			t.Fatalf("rewritten notes give %v, not %v", again, p)
		}
	})
}

func FuzzProfile(f *testing.F) {
	s := newSample("B22*")
	n := mustRead(f, s.notes())
	f.Add([]byte(mustAppend(f, n, nil, 0, s.run(1<<40, 1))))
	f.Fuzz(func(t *testing.T, p []byte) {
		if err := solveAll(n, p); err != nil {
			assertNamed(t, err)
		}
	})
}

func FuzzReports(f *testing.F) {
	f.Add([]byte(textReport))
	f.Add([]byte(jsonReport))
	f.Fuzz(func(t *testing.T, output []byte) {
		fromText, textErr := ReadText(bytes.NewReader(output))
		fromJSON, jsonErr := ReadJSON(bytes.NewReader(output))
		if fromText == nil && textErr == nil || fromJSON == nil && jsonErr == nil {
			t.Fatal("neither a report nor an error")
		}
	})
}
