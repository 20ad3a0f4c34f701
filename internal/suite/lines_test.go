package suite_test

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

type reader func(ctx context.Context, root, path string) iter.Seq2[suite.Test, error]

func collect(tests iter.Seq2[suite.Test, error]) ([]suite.Test, error) {
	var all []suite.Test
	for test, err := range tests {
		if err != nil {
			return all, err
		}
		all = append(all, test)
	}
	return all, nil
}

func load(t *testing.T, read reader, content string) ([]suite.Test, error) {
	t.Helper()
	return collect(read(t.Context(), testenv.Files(t, map[string]string{"t.txt": content}), "t.txt"))
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	want := []suite.Test{
		{Name: "1 é", Stdin: "1 é\n", Size: 5, Source: "t.txt:1"},
		{Name: " ", Stdin: " \n", Size: 2, Source: "t.txt:3"},
		{Name: "#\t", Stdin: "#\t\n", Size: 3, Source: "t.txt:4"},
	}
	for name, content := range map[string]string{
		"LF":       "1 é\n\n \n#\t\n",
		"CRLF":     "1 é\r\n\r\n \r\n#\t\r\n",
		"CR":       "1 é\r\r \r#\t\r",
		"mixed":    "1 é\r\n\n \r\n#\t\n\n",
		"no final": "1 é\n\n \n#\t",
		"mark":     "\ufeff1 é\n\n \n#\t\n",
		"UTF-16":   "\xff\xfe1\x00 \x00\xe9\x00\n\x00\n\x00 \x00\n\x00#\x00\t\x00",
	} {
		got, err := load(t, suite.ReadLines, content)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestLinesKeepOtherBytes(t *testing.T) {
	got, err := load(t, suite.ReadLines, "a\rb\x00\xff\n")
	if err != nil || len(got) != 1 || got[0].Stdin != "a\rb\x00\xff\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEmptyLinesAreCounted(t *testing.T) {
	var log bytes.Buffer
	root := testenv.Files(t, map[string]string{"t.txt": "\na\n\n"})
	_, err := collect(suite.ReadLines(zerolog.New(&log).WithContext(t.Context()), root, "t.txt"))
	if err != nil || !strings.Contains(log.String(), "skipped 2 empty lines") {
		t.Errorf("log %q, error %v", &log, err)
	}
}

func TestLineOfBlanksIsATestWithOneWarning(t *testing.T) {
	var log bytes.Buffer
	root := testenv.Files(t, map[string]string{"t.txt": "a\n  \n\t\n"})
	got, err := collect(suite.ReadLines(zerolog.New(&log).WithContext(t.Context()), root, "t.txt"))
	if err != nil || len(got) != 3 || got[1].Stdin != "  \n" {
		t.Errorf("got %+v, %v", got, err)
	}
	if strings.Count(log.String(), "only blanks") != 1 || !strings.Contains(log.String(), "t.txt:2 ") {
		t.Errorf("log %q", &log)
	}
}

func TestListsWithoutTests(t *testing.T) {
	root := testenv.Files(t, map[string]string{"empty": "", "blank": "\n\r\n", "dir/x": ""})
	for path, want := range map[string]string{
		"empty": "the file is empty", "blank": "only 2 empty lines", "dir": "is a folder",
		"absent": "absent does not exist", "/dev/null": "a pipe or a device",
	} {
		_, err := collect(suite.ReadLines(t.Context(), root, path))
		wantError(t, err, want)
	}
}

func TestLimitsAreRefusedBeforeTheFirstTest(t *testing.T) {
	longest := strings.Repeat("x", suite.MaxLineBytes)
	if got, err := load(t, suite.ReadLines, longest+"\r\nb"); err != nil || len(got) != 2 {
		t.Errorf("a line at the limit: %d tests, %v", len(got), err)
	}
	for want, content := range map[string]string{
		"t.txt:2: the line is longer": "a\n" + longest + "x\n",
		"10,000,000 tests":            strings.Repeat("1\r", suite.MaxTests+1),
	} {
		got, err := load(t, suite.ReadLines, content)
		wantError(t, err, want)
		if len(got) > 0 {
			t.Errorf("%d tests came before %q", len(got), want)
		}
	}
}

func TestReadingStops(t *testing.T) {
	root := testenv.Files(t, map[string]string{"t.txt": "a\nb\n"})
	ctx, cancel := context.WithCancel(t.Context())
	for _, err := range suite.ReadLines(ctx, root, "t.txt") {
		if err != nil {
			t.Error(err)
		}
		break
	}
	cancel()
	if _, err := collect(suite.ReadLines(ctx, root, "t.txt")); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}
