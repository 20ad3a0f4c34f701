package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"covpipe/internal/testenv"
)

// leaveRoom fills the project's disk but for so many pages.
func (p project) leaveRoom(pages int64) {
	p.Helper()
	p.check(os.RemoveAll(p.path("filler")))
	var disk syscall.Statfs_t
	p.check(syscall.Statfs(p.dir, &disk))
	p.check(os.WriteFile(p.path("filler"), make([]byte, max(int64(disk.Bavail)-pages, 0)*int64(os.Getpagesize())), 0o666))
}

// Each stage gets more room until it passes, and so fails at one write after another.
func TestAFullDiskAtAnyStageLosesNothing(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "gcc")
	if !testenv.InOwnNamespace(t) {
		return
	}
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "nr_blocks=512"); err != nil {
		t.Skip(err)
	}
	p := newProjectIn(t, small, dir)
	t.Cleanup(func() { p.check(syscall.Unmount(dir, syscall.MNT_DETACH)) })
	want := newProject(t, small).outcome()
	for _, stage := range smallStages {
		for pages := int64(0); ; pages++ {
			p.leaveRoom(pages)
			code, log := p.try("--until", stage)
			if code == 0 && pages > 0 {
				break
			}
			if code != 1 || !strings.Contains(strings.ToLower(log), "no space left") || pages > 256 {
				t.Fatalf("%s with %d free pages: exit %d\n%s", stage, pages, code, log)
			}
			if !testenv.Strict() {
				pages *= 3
			}
		}
	}
	p.check(os.Remove(p.path("filler")))
	p.wantOutcome(want, "a full disk")

	// Cleaning up needs no room.
	p.leaveRoom(0)
	p.run("--only", "clean", "--set", "clean.all=true")
	p.check(os.Remove(p.path("filler")))
	p.wantOutcome(want, "cleaning a full disk")
}
