package measure

import (
	"context"
	"path/filepath"
	"slices"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/trace"
)

// newTracker also has the context depend on the variables that count for every test.
func (c commands) newTracker(ctx context.Context) *trace.Tracker {
	p := c.program
	t := trace.NewTracker(trace.Project{
		Root: p.Root, Tree: p.Tree, Layer: p.Layer, Own: sandbox.PolicyOf(ctx).Own, Env: c.Env, Programs: slices.Concat(p.Binaries, p.Libraries),
	})
	t.Depend(ctx, lists.Map(trace.Ambient, func(name string) trace.Input { return trace.Input{Kind: trace.Variable, Name: name} }))
	return t
}

// finish completes what was seen of a test by what its log says.
func (s *serverInstance) finish(ctx context.Context, t *suite.Test, seen *Observation, repeats int) Observation {
	log := seen.log
	seen.log, seen.trace = nil, s.loading
	if t.StdinFile != "" {
		log = append(log, s.reading(s.pool.stdinFile(*t)))
	}
	if len(log) > 0 {
		seen.trace = s.traceOf(ctx, t, slices.Concat(s.server.Loading, log))
	}
	// An input that a fuzz target has rejected leaves no counters on purpose.
	if slices.ContainsFunc(seen.Profiles, func(p gcov.Profile) bool { return len(p) > 0 }) {
		seen.Partial = seen.Partial || log.LostCounters()
	}
	return seen.finish(repeats)
}

func (s *serverInstance) reading(path string) sandbox.Access {
	return sandbox.Access{Kind: sandbox.Read, Name: path, Found: pathname.IsFile(path)}
}

func (s *serverInstance) traceOf(ctx context.Context, t *suite.Test, log sandbox.Log) trace.Trace {
	p := s.pool
	var command []string
	if t.Program != "" {
		command = t.Argv()
	}
	if slices.Contains(log, sandbox.Access{Kind: sandbox.Unseen}) {
		// The files that a command names are the best guess at what it reads outside the project.
		for _, word := range slices.Concat(t.Argv(), p.Args) {
			if access := s.reading(pathname.Abs(p.folder(t.Command), word)); access.Found {
				log = append(log, access)
			}
		}
	}
	if t.File != "" {
		// The content of that file is the test itself.
		file := p.corpusFile(*t)
		log = slices.DeleteFunc(log, func(a sandbox.Access) bool { return a.Name == file })
	}
	made := p.tracker.OfTest(log, command)
	made.Refusal = log.Refusal()
	if i := slices.IndexFunc(log, p.isBypass); i >= 0 {
		made.Bypass = pathname.Short(p.program.Root, log[i].Name)
	}
	p.tracker.Depend(ctx, made.Inputs)
	return made
}

// isBypass reports whether an access starts a program without counters that has the name of an instrumented one.
func (p *Pool) isBypass(a sandbox.Access) bool {
	isNamesake := func(binary string) bool { return filepath.Base(binary) == filepath.Base(a.Name) }
	if a.Kind != sandbox.Ran || !p.config.Counters || slices.Contains(p.program.Binaries, a.Name) ||
		!slices.ContainsFunc(p.program.Binaries, isNamesake) {
		return false
	}
	lacks, known := p.bypasses.Load(a.Name)
	if !known {
		file := p.program.Layer.Find(a.Name)
		image, err := objfile.ReadImage(file, p.program.Layer.Find)
		lacks = err == nil && objfile.IsProgram(file) && len(image.Counters) == 0
		p.bypasses.Store(a.Name, lacks)
	}
	return lacks.(bool)
}
