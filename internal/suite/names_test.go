package suite

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestReadNamesTakesAListAsEditorsSaveIt(t *testing.T) {
	s := Of(Files, []Test{{Name: "a"}, {Name: "b "}, {Name: "b"}, {Name: "c\nd"}, {Name: "e"}, {Name: "e"}})
	path := filepath.Join(t.TempDir(), "names.txt")
	if err := os.WriteFile(path, []byte("\ufeffe\r\n\r\n  a \r\nb\r\ngone\r\nc\\nd\r\na"), 0o600); err != nil {
		t.Fatal(err)
	}
	tests, unknown, err := s.ReadNames(path)
	if err != nil || !slices.Equal(tests, []int{4, 0, 2, 3}) || !slices.Equal(unknown, []string{"gone"}) {
		t.Errorf("got %v and the unknown names %q (%v)", tests, unknown, err)
	}
}
