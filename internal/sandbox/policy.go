package sandbox

import (
	"context"
	"strings"
)

// Policy is what the pipeline file says of the sandbox. Its zero value protects everything.
type Policy struct {
	// Off lets every write through. Reads are still observed.
	Off bool
	// Writable lists the user's folders in which writes are real.
	Writable []string
	// Own lists covpipe's folders, which are no part of the project.
	Own []string
}

// String spells what the user has chosen. It is empty by default.
func (p Policy) String() string {
	if p.Off {
		return "off"
	}
	return strings.Join(p.Writable, ", ")
}

type policyKey struct{}

// WithContext returns a context whose boxes follow the policy.
func (p Policy) WithContext(ctx context.Context) context.Context {
	return context.WithValue(ctx, policyKey{}, p)
}

// PolicyOf returns the policy of a context.
func PolicyOf(ctx context.Context) Policy {
	p, _ := ctx.Value(policyKey{}).(Policy)
	return p
}

// A strategy is a way to keep writes private.
type strategy int

const (
	// overlays cover the private folders, and all else is mounted read-only.
	overlays strategy = iota
	// guardedCopy has processes work in a copy, while Landlock refuses writes to the real files.
	guardedCopy
	copyAlone
	unconfined
)

func (s strategy) copies() bool { return s == guardedCopy || s == copyAlone }

// system is what the kernel offers.
type system struct {
	strategy strategy
	// mountsAsUser says that overlays take a user namespace, and landlocks that Landlock works.
	mountsAsUser, landlocks bool
	// observed says that seccomp reports system calls.
	observed bool
	// off lets writes to real files through.
	off bool
}

func systemFor(policy Policy, spec Spec) system {
	s := thisSystem()
	switch {
	case policy.Off && len(spec.Replace) == 0 && spec.Layer.isEmpty():
		s.strategy = unconfined
	case policy.Off:
		// Only a copy can show other files in the places of the real ones.
		s.strategy, s.off = copyAlone, true
	// A build that was made in a copy holds that copy's paths. And a user namespace cannot change files of another owner or group.
	case s.strategy == overlays && (spec.Layer.Site != "" || s.mountsAsUser && spec.Root != "" && !isMine(spec.Root)):
		s.strategy = s.bestCopy()
	}
	return s
}

func (s system) bestCopy() strategy {
	if s.landlocks {
		return guardedCopy
	}
	return copyAlone
}
