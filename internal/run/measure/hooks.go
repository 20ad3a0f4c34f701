package measure

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/run/process"
)

// The variables that csrc.Hooks reads.
const (
	accessLogVariable = "COVPIPE_ACCESS_LOG"
	abortsVariable    = "COVPIPE_MEASURE_ABORTS"
)

// linkage is what the binaries of a build allow.
type linkage struct {
	sanitized bool
	// withoutHooks says why csrc.Hooks cannot be loaded into some binary, if it cannot. harmful says that it must not even be tried.
	withoutHooks error
	harmful      bool
}

func inspect(p *build.Program) (l linkage) {
	for _, path := range p.Binaries {
		binary, err := process.Inspect(path)
		name := filepath.Base(path)
		switch {
		case err != nil:
			// The test that cannot start it will say so.
		case binary.Foreign:
			l.withoutHooks, l.harmful = fmt.Errorf("%s is not a Linux program", name), true
		case binary.Sanitizer == "msan":
			// It takes what uninstrumented code has written for uninitialised memory.
			l.withoutHooks, l.harmful = fmt.Errorf("%s is built with MemorySanitizer", name), true
		case binary.Static:
			l.withoutHooks = fmt.Errorf("%s is a static binary", name)
		}
		l.sanitized = l.sanitized || binary.Sanitizer != ""
	}
	return l
}

// addHooks preloads csrc.Hooks into every process of the pool's tests, where it can.
func (p *Pool) addHooks(ctx context.Context) (err error) {
	p.linkage = inspect(p.program)
	switch {
	case p.MeasureAborts && p.program.Compiler.Family != toolchain.GCC:
		return cause.Errorf(ErrAborts, "measuring aborts needs GCC: Clang's counters are not exact after an abort")
	case p.MeasureAborts && p.withoutHooks != nil:
		return cause.Errorf(ErrAborts, "covpipe cannot load its handler for aborts, since %w", p.withoutHooks)
	case p.harmful || !process.CanPreload:
		return nil
	case p.MeasureAborts:
		p.env = append(p.env, abortsVariable+"=1")
	}
	// The first test will need the launcher, so that is compiled meanwhile. If that fails, the first test reports the error.
	var launcher sync.WaitGroup
	launcher.Go(func() { _, _ = p.tools.Build(ctx, csrc.Launcher) })
	defer launcher.Wait()
	if p.hooks, err = p.tools.Build(ctx, csrc.Hooks); err != nil {
		return err
	}
	p.env = process.Preload(p.env, p.hooks)
	if p.sanitized {
		p.env = allowPreload(p.env)
	}
	return nil
}

// allowPreload lets the hooks load before AddressSanitizer. They ask for this themselves, but a program's own default options would win.
func allowPreload(env []string) []string {
	return process.MergeEnv(env, "ASAN_OPTIONS=verify_asan_link_order=0:"+process.Getenv(env, "ASAN_OPTIONS"))
}

// ownEnvironment returns the variables that a command sets, such that they do not send its counters astray.
func (p *Pool) ownEnvironment(env []string) []string {
	env = withoutGcov(env)
	if p.hooks != "" && p.sanitized && slices.ContainsFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "ASAN_OPTIONS=") }) {
		env = allowPreload(env)
	}
	if p.hooks != "" && slices.ContainsFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "LD_PRELOAD=") }) {
		return process.Preload(env, p.hooks)
	}
	return env
}

var (
	sanitizerReport = regexp.MustCompile(`(?:ERROR|WARNING): (\w+Sanitizer): ([A-Za-z-]+(?: [a-z-]+)*)`)
	undefinedReport = regexp.MustCompile(`: runtime error: ([a-z-]+(?: [a-z-]+)*)`)
)

// sanitizerFinding names what a sanitizer has reported in a program's output,
// as in "AddressSanitizer: heap-buffer-overflow". It leaves out what varies, such as addresses.
func sanitizerFinding(output []byte) string {
	if match := sanitizerReport.FindSubmatch(output); match != nil {
		finding, _, _ := strings.Cut(string(match[2]), " on")
		return string(match[1]) + ": " + finding
	}
	if matches := undefinedReport.FindAllSubmatch(output, -1); matches != nil {
		return "UndefinedBehaviorSanitizer: " + string(matches[len(matches)-1][1])
	}
	return ""
}
