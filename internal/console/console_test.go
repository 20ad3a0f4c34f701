package console

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// watched is a console that draws as on a terminal, and the function that gives all it wrote.
func watched(t *testing.T) (*Console, func() string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { out.Close() })
	c := New(out, Options{})
	c.animated = true
	return c, func() string {
		written, err := os.ReadFile(out.Name())
		if err != nil {
			t.Fatal(err)
		}
		return string(written)
	}
}

func TestTheBarGivesTheRateOfSlowTests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, screen := watched(t)
		m := c.Meter("slow")
		time.Sleep(frame / 2) // or news would race with the frame of the same instant
		for done := range 21 {
			m.Progress(done, 50)
			time.Sleep(20 * time.Second)
		}
		m.Close()
		frames := strings.Split(screen(), "\x1b[?7l")
		if first := frames[1]; strings.Contains(first, "/") {
			t.Errorf("there is a rate before any test has ended: %q", first)
		}
		if last := frames[len(frames)-1]; !strings.Contains(last, "(20/50, 3 /min)") || !strings.Contains(last, ":10m0s]") {
			t.Errorf("the last frame is %q, want 3 a minute and 10 minutes left", last)
		}
	})
}

func TestTheMeterMakesWayForTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, screen := watched(t)
		m := c.Meter("search")
		m.Status("best 3")
		time.Sleep(patience - frame/2)
		if got := screen(); got != "" {
			t.Errorf("a quick stage drew %q", got)
		}
		time.Sleep(frame)
		c.Log.Info().Msg("news")
		time.Sleep(frame)
		m.Close()
		const erase = "\r\x1b[K"
		if got := screen(); strings.Count(got, "best 3") != 2 || !strings.Contains(got, erase+"INF news\n") || !strings.HasSuffix(got, erase) {
			t.Errorf("the screen got %q", got)
		}
	})
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	c, screen := watched(t)
	c.Log.Warn().Msg("a\x1b[2Jb")
	c.Fail(errors.New("p.c:1: \x07\n  more"))
	if got, want := screen(), "WRN a\\x1b[2Jb\np.c:1: \\a\n  more\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
