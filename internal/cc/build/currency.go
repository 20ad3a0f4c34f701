package build

import (
	"context"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
)

// checkCurrent refuses an object whose source or header changed without the
// build noticing, as where a Makefile does not list headers. A ledger of what
// each object was compiled from tells a change from a mere touch.
func (in *inspection) checkCurrent(p *Program) error {
	path := filepath.Join(in.Cache, "compiled-from-v1.json")
	then, now := load[string](path), map[string]string{}
	current := contents{}
	for _, u := range in.sortedUnits() {
		compiled := modified(notesOf(u.counters))
		for _, file := range u.files {
			if p.isSystem(file) {
				continue
			}
			key := digest(u.counters, compiled.UTC().String(), file)
			known, ok := then[key]
			content := current.of(file)
			if content == "" {
				// Make removes the sources that it generated on the way, which the ledger thus never sees.
				if ok {
					return in.leftover("%s is gone, but the program still holds its code", in.spell(file))
				}
				continue
			}
			now[key] = content
			if ok && known != content || !ok && in.changedSince(compiled, file, content) {
				return in.leftover("%s changed, but the build did not compile %s again; its rule may not list that file",
					in.spell(file), in.spell(u.files[0]))
			}
		}
	}
	return save(path, now)
}

// changedSince trusts times alone only for an object from before this run: a
// build may rewrite a header after using it, and an archive may date files ahead.
func (in *inspection) changedSince(compiled time.Time, file, content string) bool {
	if !modified(file).After(compiled) {
		return false
	}
	atStart, existed := in.atStart[file]
	return compiled.Before(in.wrappers.installed) || existed && atStart != content
}

// warnOfNewerRules cannot refuse, since most edits of a Makefile change no object.
func (in *inspection) warnOfNewerRules(ctx context.Context) {
	if in.isCMake() {
		return
	}
	units := in.sortedUnits()
	for _, path := range in.inputs {
		if !isMakefile(path) || modified(path).After(in.wrappers.installed) {
			continue
		}
		for _, u := range units {
			if modified(notesOf(u.counters)).Before(modified(path)) {
				zerolog.Ctx(ctx).Warn().Msgf("%s is newer than the object of %s, which the build did not compile again; "+
					"if its flags have changed, run `make clean`", in.spell(path), in.spell(u.files[0]))
				return
			}
		}
	}
}

// contents holds the digests of files, each read once.
type contents map[string]string

// of is empty for a file that cannot be read.
func (c contents) of(path string) string {
	if _, ok := c[path]; !ok {
		if content, _, err := pathname.Digest(path); err == nil {
			c[path] = content
		}
	}
	return c[path]
}
