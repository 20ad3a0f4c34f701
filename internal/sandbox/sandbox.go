// Package sandbox starts every process that covpipe runs for its user.
//
// Such a process reads the machine as usual. What it writes in the project, the temporary folders and the home
// folder stays private, and a write anywhere else fails. The kernel reports each path that it uses.
// This guards against accidents, not against a program that sets out to do harm.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"covpipe/internal/pathname"
	"covpipe/internal/subprocess"
)

// Spec says what the processes of a Box find, and where they may write. Its paths are absolute.
type Spec struct {
	// Root is the project's folder, and Folders are others that count as part of it.
	Root    string
	Folders []string
	// Layer is what the build has changed, and Replace maps files to others that stand in their places.
	Layer   Layer
	Replace map[string]string
	// Writable lists folders of covpipe's in which writes are real. Scratch folders always are.
	Writable []string

	// KeepIn, if set, is an empty folder in which Keep stores the changes.
	KeepIn string
	// Outdated, if set, picks the files that are to look older than all others, so that a build makes them again.
	Outdated func(path string) bool
}

// Box is a private view of the machine, for one process at a time and its children. It must be closed.
type Box struct {
	Spec
	system
	zones zones
	// changes holds what processes write. temporary keeps this process's scratch folders in being, so that they can be mounted.
	changes   *Scratch
	temporary []*Scratch
	// copy is where processes work if there are no overlays, and site is where the build did.
	copy, site *mirror
	page       *page
	keeper     *keeper

	// mu guards what the observer shares with the box's user.
	mu       sync.Mutex
	logs     map[uint32]*recorder
	answer   func(serial uint32) []string
	outdated map[string]bool
	// linked says that a process has made a link.
	linked bool
	// strays are the files that processes have made outside the copy, and shared the trees in which they may.
	strays, shared []string
}

// New returns a box that follows the policy of ctx.
func New(ctx context.Context, spec Spec) (*Box, error) {
	policy := PolicyOf(ctx)
	b := &Box{Spec: spec, system: systemFor(policy, spec), logs: map[uint32]*recorder{}, outdated: map[string]bool{}}
	if err := b.prepare(policy); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the sandbox: %w", err), b.Close())
	}
	return b, nil
}

func (b *Box) prepare(policy Policy) (err error) {
	for _, open := range []func() (*Scratch, error){NewScratch, NewMemoryScratch} {
		scratch, err := open()
		if err != nil {
			return err
		}
		b.temporary = append(b.temporary, scratch)
	}
	if b.changes, err = newScratch(b.changesFolder()); err != nil {
		return err
	}
	if b.zones, err = newZones(b.Spec, policy, append(slices.Clip(b.temporary), b.changes), b.observed); err != nil {
		return err
	}
	if b.page, err = newPage(b.temporary[1].Dir, b.observed); err != nil || !b.strategy.copies() {
		return err
	}
	b.copy = newMirror(b, b.changes.Dir+copyName, b.observed)
	if b.KeepIn != "" {
		b.copy.top = SiteIn(b.KeepIn)
	} else if b.Layer.Site != "" {
		b.site = newMirror(b, b.Layer.Site, false)
	}
	b.shared = b.sharedFolders(policy)
	return errors.Join(b.copy.open(), b.site.open())
}

// Close ends the observation, and throws away what was written. The box's processes must have ended.
func (b *Box) Close() (err error) {
	b.keeper.close()
	b.removeStrays()
	if b.page != nil {
		err = b.page.close()
	}
	for _, scratch := range append(b.temporary, b.changes) {
		if scratch != nil {
			err = errors.Join(err, scratch.Close())
		}
	}
	return err
}

// Start is for subprocess.Command. The commands of one box run one after another, and see each other's changes.
func (b *Box) Start(cmd *exec.Cmd) error { return b.start(cmd, false) }

// RunTool runs a compiler or the like, which needs to write only in some folders of covpipe's. It returns all that it printed.
func RunTool(ctx context.Context, command subprocess.Command, folders ...string) ([]byte, Log, error) {
	b, err := New(ctx, Spec{Writable: folders})
	if err != nil {
		return nil, nil, err
	}
	defer b.Close()
	command.Start = b.Start
	output, err := command.CombinedOutput(ctx)
	log := b.Take(0)
	if err != nil {
		output = append(output, log.Refusal()...)
	}
	return output, log, err
}

// Serve starts a server, which runs tests one after another. It gets the page of page.h as its last open file.
// env gives the variables of the test with a serial number, for a process that has lost some of them.
func (b *Box) Serve(cmd *exec.Cmd, env func(serial uint32) []string) error {
	cmd.ExtraFiles, b.answer = append(cmd.ExtraFiles, b.page.file), env
	return b.start(cmd, true)
}

func (b *Box) start(cmd *exec.Cmd, serves bool) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	b.keeper.close()
	cmd.Env, cmd.Path, cmd.Args = b.Environ(cmd.Environ()), b.Inside(cmd.Path), b.InsideAll(cmd.Args)
	cmd.Dir = b.Inside(cmd.Dir)
	b.Prepare(cmd.Dir)
	return b.launch(cmd, serves)
}

// Reset undoes all that has been written, while the server waits.
func (b *Box) Reset() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.page.clean()
	switch {
	case b.strategy == overlays:
		return b.keeper.remount()
	case b.copy != nil:
		b.removeStrays()
		return b.copy.reset()
	}
	return nil
}

// Keep stores what the box's commands have changed, and returns it as a layer.
func (b *Box) Keep() (Layer, error) {
	layer := Layer{Dir: filepath.Join(b.KeepIn, "files"), Folders: b.Folders}
	var err error
	switch {
	case b.strategy == overlays:
		err = layer.takeUppers(b.changes.Dir)
	case b.copy != nil:
		layer.Site = b.copy.top
		err = b.copy.keep(&layer)
	}
	if !pathname.IsDir(layer.Dir) {
		layer.Dir = ""
	}
	return layer, err
}

// Prefix is what the paths of the project's files start with in the box. It is empty unless processes work in a copy.
func (b *Box) Prefix() string {
	if b.copy == nil {
		return ""
	}
	return b.copy.top
}

// ErrUnprotected says that the system cannot keep a process from the user's files.
var ErrUnprotected = errors.New("this system has neither user namespaces nor Landlock, so faulty code could delete your files; " +
	"run covpipe on Linux 5.13 or later, or in a container that you throw away, with `sandbox: off` at the top of the pipeline file")

// Require fails unless the user's files are safe from code that is faulty on purpose, or the user has waived that.
func Require(ctx context.Context) error {
	if systemFor(PolicyOf(ctx), Spec{}).strategy == copyAlone {
		return ErrUnprotected
	}
	return nil
}

// home is the user's folder, if there is one.
func home() string {
	dir, _ := os.UserHomeDir() // Without one there is nothing to protect.
	return dir
}
