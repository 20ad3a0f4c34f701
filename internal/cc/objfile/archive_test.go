package objfile

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/subprocess"
	"covpipe/internal/testenv"
)

func TestMembersOfRealArchives(t *testing.T) {
	for _, command := range []string{"ar qc", "ar qcT", "llvm-ar-14 --format=bsd qc"} {
		words := strings.Fields(command)
		testenv.Tool(t, words[0])
		dir := testenv.Files(t, map[string]string{"a.o": "odd", "sub/a.o": "even", "a name that is too long.o": "last", "lib/.keep": ""})
		words = append(words, "lib/x.a", "a.o", "sub/a.o", "a name that is too long.o")
		if _, err := (subprocess.Command{Words: words, Dir: dir}).CombinedOutput(t.Context()); err != nil {
			t.Fatal(err)
		}
		members, archive, err := ReadMembers(dir + "/lib/x.a")
		if got := string(bytes.Join(members, []byte(" "))); got != "odd even last" || !archive || err != nil {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
}

func FuzzReadMembers(f *testing.F) {
	f.Add([]byte("#1/3            0           0     0     644     5         `\na.oxy\n"))
	path := filepath.Join(f.TempDir(), "x.a")
	f.Fuzz(func(t *testing.T, body []byte) {
		if err := os.WriteFile(path, append([]byte(archiveMagic), body...), 0o666); err != nil {
			t.Fatal(err)
		}
		if members, _, err := ReadMembers(path); err == nil && len(bytes.Join(members, nil)) > len(body) {
			t.Errorf("the members are larger than the archive: %q", members)
		}
	})
}
