//go:build !linux

package sandbox

import "os/exec"

func thisSystem() system { return system{strategy: copyAlone} }

// Only Linux has a keeper.
type keeper struct{}

func (*keeper) close()         {}
func (*keeper) remount() error { return nil }

func (*Box) launch(cmd *exec.Cmd, _ bool) error { return cmd.Start() }
func (*Box) changesFolder() string              { return diskFolder() }
func (*Layer) takeUppers(string) error          { return nil }
