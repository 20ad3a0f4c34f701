package suite_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
	"covpipe/internal/warning"
)

func corpus(t *testing.T) string {
	t.Helper()
	root := testenv.Files(t, map[string]string{
		"c/a/x.txt": "1", "c/a.txt": "", "c/b/x.txt": "\x00\xff", "c/mon été": "2", "c/.dot": "", "c/.state/log": "",
		"c/out/reduced/old": "", "elsewhere/y": "3", "odd[1]/z[2]": "", "folders/a/f": "",
	})
	for link, target := range map[string]string{
		"c/link": "a/x.txt", "c/more": "../elsewhere", "c/a/up": "../..", "elsewhere/back": "../c", "c/broken": "gone", "c/stale": "out/reduced",
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	if err := exec.CommandContext(t.Context(), testenv.Tool(t, "mkfifo"), filepath.Join(root, "c/fifo")).Run(); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFiles(t *testing.T) {
	root := corpus(t)
	all := []string{".dot", "a.txt", "a/x.txt", "b/x.txt", "link", "mon été", "more/y"}
	for pattern, want := range map[string][]string{
		"c": all, "./c/": all, root + "/c": all, "c/**": all,
		"c/**/*.txt":  {"a.txt", "a/x.txt", "b/x.txt"},
		"c/{a,b}/*":   {"a/x.txt", "b/x.txt"},
		"folders/*":   {"a/f"},
		"c/*.txt":     {"a.txt"},
		"*/.state/*":  {"c/.state/log"},
		"odd[1]":      {"z[2]"},
		"odd[1]/z[2]": {"z[2]"},
	} {
		// The whole project as the workdir hides nothing.
		files := suite.FileSet{Root: root, Patterns: []string{pattern}, Ignore: []string{root + "/c/out", root}}
		tests, err := collect(readFiles(t.Context(), files))
		var got []string
		for _, test := range tests {
			got = append(got, test.Name)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestCorporaWithoutTests(t *testing.T) {
	root := corpus(t)
	if err := os.Mkdir(root+"/empty", 0o777); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"absent": "does not exist", "absent/*": "no file matches", "c/*.json": "no file matches", "c/[": "not closed",
		"empty": "no file in it", "c/fifo": "not a regular file", "c/out/reduced": "the output folder",
	} {
		_, err := collect(readFiles(t.Context(), suite.FileSet{Root: root, Patterns: []string{pattern}, Ignore: []string{root + "/c/out"}}))
		wantError(t, err, want)
	}
}

func reduce(root string, form suite.Form, chosen []suite.Test) (map[string]string, error) {
	files := map[string]string{}
	return files, suite.WriteReduced(root, form, chosen, func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		files[name] = string(data)
		return err
	})
}

func TestReducedCorpus(t *testing.T) {
	root := corpus(t)
	files := suite.FileSet{Root: root, Patterns: []string{"c/**/*.txt"}}
	chosen, err := suite.Suite{Len: 3, Tests: readFiles(t.Context(), files)}.Pick([]int{2, 0, 1})
	if err != nil {
		t.Fatal(err)
	}
	got, err := reduce(root, suite.Files, chosen)
	want := map[string]string{
		"reduced.txt": "b/x.txt\na.txt\na/x.txt\n", "reduced/b/x.txt": "\x00\xff", "reduced/a.txt": "", "reduced/a/x.txt": "1",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}

	testenv.Write(t, root+"/c/a/x.txt", "2")
	got, err = reduce(root, suite.Files, chosen)
	wantError(t, err, "c/a/x.txt has changed")
	if len(got) > 0 {
		t.Errorf("published %v all the same", got)
	}
}

func TestReducedLinesAreTheOriginals(t *testing.T) {
	const content = " a  'b' \n\xff\x00\nends in CR\r\r\n"
	tests, err := load(t, suite.ReadLines, content)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := reduce("", suite.Lines, tests); err != nil || got["reduced.txt"] != content {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPickBeyondTheSuite(t *testing.T) {
	s := suite.Suite{Len: 2, Tests: suite.ReadLines(t.Context(), testenv.Files(t, map[string]string{"t": "a"}), "t")}
	_, err := s.Pick([]int{2})
	wantError(t, err, "no test 3")
	_, err = s.Pick([]int{1})
	wantError(t, err, "ends after 1 of its 2 tests")
}

func readFiles(ctx context.Context, files suite.FileSet) iter.Seq2[suite.Test, error] {
	corpus, err := files.Read(ctx, "")
	if err != nil {
		return func(yield func(suite.Test, error) bool) { yield(suite.Test{}, err) }
	}
	return corpus.Tests(ctx)
}

func TestSeveralFoldersAndAFL(t *testing.T) {
	root := testenv.Files(t, map[string]string{
		"afl/m/fuzzer_stats": "", "afl/m/.cur_input": "", "afl/m/crashes/README.txt": "", "afl/m/queue/.state/x": "", "afl/m/.synced/s": "",
		"afl/m/queue/id:0": "", "afl/s/queue/id:0": "", "seeds/queue/id:0": "", "seeds/x": "", "more/x": "", "more/cmdline": "",
	})
	for patterns, want := range map[string]string{
		"afl": "m/queue/id:0 s/queue/id:0", "afl/*/queue": "m/queue/id:0 s/queue/id:0", "afl/m": "queue/id:0",
		"seeds more ./seeds/x": "seeds/queue/id:0 seeds/x more/cmdline more/x",
	} {
		ctx, warnings := warning.Collect(t.Context())
		tests, err := collect(readFiles(ctx, suite.FileSet{Root: root, Patterns: strings.Fields(patterns)}))
		if all := warnings.All(); len(all) > 0 {
			t.Errorf("%s: %q", patterns, all)
		}
		if got := strings.Join(lists.Map(tests, func(t suite.Test) string { return t.Name }), " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", patterns, got, err, want)
		}
	}
}

func TestAFileIsReadAgainIfItIsDatedBackOrItsCopyIsDamaged(t *testing.T) {
	t.Parallel()
	root := testenv.Files(t, map[string]string{"c/large": strings.Repeat("a", 1000), "c/small": "its own content"})
	time.Sleep(2100 * time.Millisecond) // Only a file that has been at rest is remembered.
	digest := func() string {
		corpus, err := suite.FileSet{Root: root, Patterns: []string{"c"}}.Read(t.Context(), root+"/digests")
		if err == nil {
			err = corpus.SaveDigests()
		}
		if err != nil {
			t.Fatal(err)
		}
		if tests, err := collect(corpus.Tests(t.Context())); err != nil || tests[1].Content != "its own content" {
			t.Fatalf("got %+v, %v", tests, err)
		}
		return corpus.Digest()
	}
	first, second := digest(), digest()
	stored, err := os.ReadFile(root + "/digests")
	if err != nil || !strings.Contains(string(stored), "its own") {
		t.Fatalf("the small file is not remembered: %v", err)
	}
	testenv.Write(t, root+"/digests", strings.Replace(string(stored), "its own", "damaged", 1))
	info, err := os.Stat(root + "/c/large")
	testenv.Write(t, root+"/c/large", strings.Repeat("b", 1000))
	if err := errors.Join(err, os.Chtimes(root+"/c/large", info.ModTime(), info.ModTime())); err != nil {
		t.Fatal(err)
	}
	if edited := digest(); first != second || edited == first {
		t.Errorf("the digests are %s, %s and then %s", first, second, edited)
	}
}
