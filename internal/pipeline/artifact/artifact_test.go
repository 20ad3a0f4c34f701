package artifact

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// released holds the samples as the first release wrote them. It is never written again.
const released = "testdata/release-1"

func diff[T any](want, got T) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.Comparer((*bitset.BitSet).Equal),
		cmpopts.EquateComparable(unmeasured.None))
}

// written returns a new folder that holds the sample, and the content of its files by path.
func written(t testing.TB, s sample) (string, map[string][]byte) {
	t.Helper()
	dir, files := t.TempDir(), map[string][]byte{}
	if err := s.write(dir); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if files[path], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return dir, files
}

func TestEveryKindReadsBack(t *testing.T) {
	for _, s := range samples() {
		fresh, _ := written(t, s)
		for _, dir := range []string{fresh, released} {
			if dir == released && s.diffReleased != nil {
				s.diff = s.diffReleased
			}
			if difference, err := s.diff(dir); err != nil || difference != "" {
				t.Errorf("the %s in %s: %v\n%s", s.kind, dir, err, difference)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, s := range samples() {
		dir, files := written(t, s)
		for path, content := range files {
			for at := len(content) - 1; at >= 0; at -= 3 {
				flipped := slices.Clone(content)
				flipped[at] ^= 1
				for _, damaged := range [][]byte{content[:at], flipped} {
					testenv.Write(t, path, string(damaged))
					// A few bits of a zstd frame do not bear on its content.
					difference, err := s.diff(dir)
					if err == nil && (difference != "" || len(damaged) < len(content)) || err != nil && !strings.Contains(err.Error(), path) {
						t.Fatalf("%s, damaged at byte %d: %v\n%s", path, at, err, difference)
					}
				}
			}
			testenv.Write(t, path, string(content))
		}
	}
}

func TestForeignFilesAreRefused(t *testing.T) {
	for header, want := range map[string]string{
		"covpipe selection 2\n": "is in format 2, and this covpipe reads format 1",
		"covpipe matrix 1\n":    "does not start as a selection file",
	} {
		_, err := Selection.Read(testenv.Files(t, map[string]string{"selection.head": header}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", header, err, want)
		}
	}
}

func TestAnOlderVersionIsMigrated(t *testing.T) {
	type inSeconds struct {
		Seconds int `cbor:"Seconds"`
	}
	type inMillis struct {
		Millis int `cbor:"Millis"`
	}
	first := Format[inSeconds]{Name: "wait", Version: 1}
	second := Format[inMillis]{Name: "wait", Version: 2, Older: map[int]Migration[inMillis]{
		1: Migrate(func(old inSeconds) inMillis { return inMillis{1000 * old.Seconds} }),
	}}
	older, newer := t.TempDir(), t.TempDir()
	if err := errors.Join(first.writeHead(older, inSeconds{3}), second.writeHead(newer, inMillis{3000})); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{older, newer} {
		if got, err := second.readHead(dir); err != nil || got.Millis != 3000 {
			t.Errorf("got %v and %v, want 3000 ms", got, err)
		}
	}
}

func TestAFailedStreamIsNotStoredAsAShortOne(t *testing.T) {
	dir, broken := t.TempDir(), errors.New("unreadable")
	err := Suite.Write(dir, suite.Suite{Tests: func(yield func(suite.Test, error) bool) {
		_ = yield(suite.Test{Name: "first"}, nil) && yield(suite.Test{}, broken)
	}})
	if _, readErr := Suite.Read(dir); !errors.Is(err, broken) || readErr == nil {
		t.Errorf("writing gave %v, and reading %v", err, readErr)
	}
}

// FuzzRead changes a file below its checksum, which would otherwise stop nearly every input.
func FuzzRead(f *testing.F) {
	all := samples()
	for kind, s := range all {
		_, files := written(f, s)
		for path, content := range files {
			_, packed, _ := bytes.Cut(content, []byte("\n"))
			z, err := Decompress(bytes.NewReader(packed))
			if err != nil {
				f.Fatal(err)
			}
			body, err := io.ReadAll(z)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(kind), filepath.Ext(path) == ".items", body)
		}
	}
	faults := slices.IndexFunc(all, func(s sample) bool { return s.kind == Faults.Name })
	f.Add(uint8(faults), false, []byte("\xa1fFaults\x81\xa1gFoundByH\x31\x00\x00\x00\x00\x00\x00\x00")) // a set that claims to be huge
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, items bool, body []byte) {
		s := all[int(kind)%len(all)]
		file := bytes.NewBufferString("covpipe " + s.kind + " 1\n")
		err := Compress(file, func(w io.Writer) error {
			_, err := w.Write(body)
			return err
		})
		if err := errors.Join(err, s.write(dir)); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, filepath.Join(dir, s.kind+map[bool]string{true: ".items", false: ".head"}[items]), file.String())
		if _, err := s.diff(dir); err != nil && !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("the damage is not named: %v", err)
		}
	})
}

func TestASetReadsBackAndStaysWithinItsLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var hits []coverage.Hit
		var set bitset.BitSet
		for i, widest := random.Uint32N(200), 1+random.Uint32N(1<<random.IntN(15)); len(hits) < 50; i += 1 + random.Uint32N(widest) {
			hits = append(hits, coverage.Hit{Index: i, Count: 1})
			set.Set(uint(i))
		}
		packed, last := packSet(set.Words()), int(hits[len(hits)-1].Index)
		if got, err := unpackSet(nil, packed, last+1); err != nil || !slices.Equal(got, hits) {
			t.Fatalf("got %v and %v, want %v", got, err, hits)
		}
		if _, err := unpackSet(nil, packed, last); err == nil {
			t.Fatalf("the index %d passes as below %d", last, last)
		}
	}
}
