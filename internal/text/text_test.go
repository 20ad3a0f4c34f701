package text

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

func TestTheShellGetsTheWordsBack(t *testing.T) {
	words := []string{"plain", "", " ", "it's", "$HOME", "`id`", "*", "~", "a\nb", `\`, "#", "x;y", "\xff", "end\n"}
	output, err := exec.Command(testenv.Tool(t, "sh"), "-c", `printf '%s\0' `+ShellWords(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(output) != want {
		t.Errorf("got %q (%v), want %q", output, err, want)
	}
}

func TestPrintableCannotSteerATerminal(t *testing.T) {
	if got, want := Printable("é \"a\\\x1b[2J\r\n\xff\u202e"), `é "a\\x1b[2J\r\n\xff\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReaderHeedsOnlyAByteOrderMark(t *testing.T) {
	for in, want := range map[string]string{"\xef\xbb\xbfé": "é", "\xff\xfe\xe9\x00": "é", "\xe9\x00\r\n": "\xe9\x00\r\n"} {
		if got, err := io.ReadAll(NewReader(strings.NewReader(in))); err != nil || string(got) != want {
			t.Errorf("%q: got %q (%v), want %q", in, got, err, want)
		}
	}
}
