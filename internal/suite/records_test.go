package suite

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"covpipe/internal/testenv"
)

func loadRecords(t *testing.T, root, content, separator string) (tests []Test, err error) {
	t.Helper()
	testenv.Write(t, filepath.Join(root, "cases"), content)
	for test, err := range ReadRecords(t.Context(), root, "cases", regexp.MustCompile(separator)) {
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func reducedRecords(t *testing.T, chosen []Test) string {
	t.Helper()
	var file strings.Builder
	if err := WriteReduced("", Records, chosen, func(_ string, content io.Reader) error {
		_, err := io.Copy(&file, content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAPickOfRecordsKeepsTheFilesOwnBytes(t *testing.T) {
	for _, c := range []struct{ file, separator, second, pick string }{
		{"a\n1\n\n\nb\n \t\nc", EmptyLine, "b\n", "a\n1\n \t\nc"},
		{"\ufeffa\r\n\r\nb\xff\r\n\r\nc\r\n\r\n", EmptyLine, "b\xff\r\n\r\n", "\ufeffa\r\n\r\nc\r\n\r\n"},
		{"a\r\rb\r\rc\r", EmptyLine, "b\r", "a\r\rc\r"},
		{"== one\na\n== two\n\nb\n== three\nc\n", "^== ", "== two\n\nb\n", "== one\na\n== three\nc\n"},
		{"a\r\n%%\r\nb\r\n%%\r\nc\r\n%%\r\n", "^%%$", "b\r\n%%\r\n", "a\r\n%%\r\nc\r\n%%\r\n"},
	} {
		tests, err := loadRecords(t, t.TempDir(), c.file, c.separator)
		if err != nil || len(tests) != 3 {
			t.Fatalf("%q: %d records (%v)", c.file, len(tests), err)
		}
		got := []string{tests[1].Stdin, reducedRecords(t, []Test{tests[2], tests[0]}), reducedRecords(t, tests)}
		if diff := cmp.Diff([]string{c.second, c.pick, c.file}, got); diff != "" {
			t.Errorf("%q: the second record, a pick and all (-want +got):\n%s", c.file, diff)
		}
	}
}

func TestAPickOfRecordsReadsBackAsThoseRecords(t *testing.T) {
	root := t.TempDir()
	bodies := func(tests []Test) (bodies []string) {
		for _, test := range tests {
			bodies = append(bodies, test.Stdin[test.Case.Record.Start:test.Case.Record.End])
		}
		return bodies
	}
	rapid.Check(t, func(r *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\r\n", "\x00\n", "\n", "\r\n", " \n"})).Draw(r, "lines")
		tests, _ := loadRecords(t, root, strings.Join(lines, ""), EmptyLine)
		chosen := slices.DeleteFunc(tests, func(Test) bool { return rapid.Bool().Draw(r, "dropped") })
		again, _ := loadRecords(t, root, reducedRecords(t, chosen), EmptyLine)
		if !slices.Equal(bodies(again), bodies(chosen)) {
			r.Fatalf("read back %q, want %q", bodies(again), bodies(chosen))
		}
	})
}

func TestFilesWithoutRecordsAreRefused(t *testing.T) {
	for file, want := range map[string]string{"": "holds no records", "\n \n": "holds no records", "\xff\xfea\x00": "UTF-16"} {
		if _, err := loadRecords(t, t.TempDir(), file, EmptyLine); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", file, err, want)
		}
	}
}
