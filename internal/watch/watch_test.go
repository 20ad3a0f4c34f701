package watch

import (
	"os"
	"path/filepath"
	"testing"

	"covpipe/internal/testenv"
)

func TestAFoldersDigestFollowsWhatAReaderWouldFind(t *testing.T) {
	root := testenv.Files(t, map[string]string{"data/a": "1", "elsewhere/b": "2"})
	at := func(name string) string { return filepath.Join(root, name) }
	write := func(name string) func() error {
		return func() error {
			testenv.Write(t, at(name), "new")
			return nil
		}
	}
	for _, step := range []struct {
		what    string
		do      func() error
		changes bool
	}{
		{"an edit", write("data/a"), true},
		{"the same content again", write("data/a"), false},
		{"a rename", func() error { return os.Rename(at("data/a"), at("data/c")) }, true},
		{"an empty folder", func() error { return os.Mkdir(at("data/sub"), 0o777) }, true},
		{"a link to a folder", func() error { return os.Symlink("../elsewhere", at("data/link")) }, true},
		{"an edit behind the link", write("elsewhere/b"), true},
		{"a link in a circle", func() error { return os.Symlink("..", at("data/sub/up")) }, false},
		{"an ignored folder", write("data/out/x"), false},
		{"version control", write("data/.git/index"), false},
	} {
		before := Digest(at("data"), at("data/out"))
		if err := step.do(); err != nil {
			t.Fatal(err)
		}
		if changed := Digest(at("data"), at("data/out")) != before; changed != step.changes {
			t.Errorf("%s: changed is %v", step.what, changed)
		}
	}
}
