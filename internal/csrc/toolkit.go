package csrc

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"

	"covpipe/internal/subprocess"
)

// compiled maps a build's key to its bytes, so that a process compiles a target once even where it has no cache folder.
var compiled sync.Map

// Digest identifies all the C code.
var Digest = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s", files()))) })

// Toolkit builds each target when it is first needed. It is safe for concurrent use.
type Toolkit struct {
	compiler     []string
	version, dir string

	// builds maps the name of a target to a function that builds it once.
	builds sync.Map
}

// NewToolkit returns a toolkit that puts what it builds in dir. The version tells compilers of one name apart.
func NewToolkit(compiler []string, version, dir string) *Toolkit {
	// Flags in the command are meant for the user's code, not for ours.
	command := slices.DeleteFunc(slices.Clone(compiler), func(word string) bool {
		return slices.ContainsFunc([]string{"-f", "-std", "-static", "-Werror", "-pedantic", "-pg", "-coverage", "--coverage"},
			func(flag string) bool { return strings.HasPrefix(word, flag) })
	})
	return &Toolkit{compiler: command, version: version, dir: dir}
}

// Build returns the path of a target.
func (t *Toolkit) Build(ctx context.Context, target Target) (string, error) {
	build, _ := t.builds.LoadOrStore(target.Name, sync.OnceValues(func() (string, error) {
		binary, err := t.obtain(ctx, target)
		if err != nil {
			return "", err
		}
		path := filepath.Join(t.dir, target.Name)
		return path, writeExecutable(path, binary)
	}))
	return build.(func() (string, error))()
}

// obtain returns a build from the user's cache folder, or else makes it. Compiling takes longer than many a whole run,
// and gives the same for every project. A cached build begins with its digest, so that a damaged one is never run.
func (t *Toolkit) obtain(ctx context.Context, target Target) ([]byte, error) {
	identity := sha256.Sum256(fmt.Append(nil, t.command(target), t.version, Digest()))
	key := fmt.Sprintf("%s-%x", target.Name, identity[:8])
	if binary, ok := compiled.Load(key); ok {
		return binary.([]byte), nil
	}
	cache, noCache := os.UserCacheDir()
	path := filepath.Join(cache, "covpipe", key)
	if kept, _ := os.ReadFile(path); noCache == nil && len(kept) > sha256.Size {
		if binary := kept[sha256.Size:]; sha256.Sum256(binary) == [sha256.Size]byte(kept) {
			return binary, nil
		}
	}
	binary, err := t.compile(ctx, target, filepath.Join(t.dir, key))
	if err != nil {
		return nil, err
	}
	compiled.Store(key, binary)
	if noCache == nil {
		// A cache that cannot be written costs only time.
		digest := sha256.Sum256(binary)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = renameio.WriteFile(path, append(digest[:], binary...), 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}
	return binary, nil
}

func (t *Toolkit) compile(ctx context.Context, target Target, dir string) ([]byte, error) {
	defer os.RemoveAll(dir)
	if err := Write(dir); err != nil {
		return nil, err
	}
	compile := subprocess.Command{Words: t.command(target), Dir: dir, Env: subprocess.Environ("TMPDIR=" + dir)}
	if _, err := compile.CombinedOutput(ctx); err != nil {
		return nil, fmt.Errorf("cannot build covpipe's %s: %w", target.Name, err)
	}
	return os.ReadFile(filepath.Join(dir, "built"))
}

func (t *Toolkit) command(target Target) []string {
	// This code spends its time in system calls, so optimising would only slow its build.
	argv := slices.Concat(t.compiler, []string{"-O0", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-fvisibility=hidden", "-o", "built"})
	if runtime.GOOS == "linux" {
		// A C++ compiler's own libraries must not follow our C into a C program.
		// Binding at once spares each child the look-up of what only children call.
		// Each mapping costs every fork something, and relro would add one.
		argv = append(argv, "-Wl,--as-needed,-z,now,-z,norelro")
	}
	for _, file := range target.Files[1:] {
		argv = append(argv, "-include", file)
	}
	argv = append(argv, "-x", "c", target.Files[0])
	if target.Library {
		argv = append(argv, "-shared", "-fPIC", "-ldl")
	}
	return argv
}

// writeExecutable keeps other goroutines from forking meanwhile: a child that
// held the file open for writing would make its exec fail as "text file busy".
func writeExecutable(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, content, 0o700)
}
