package process

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
)

//go:embed csrc
var serverFiles embed.FS

// source is a C file, with the headers that lie beside it.
type source struct {
	files   fs.FS
	path    string
	library bool
}

var (
	launcherSource   = source{serverFiles, "csrc/launcher.c", false}
	forkServerSource = source{serverFiles, "csrc/forkserver.c", true}
)

// compiled maps a build's key to its bytes, for toolkits that have no cache.
var compiled sync.Map

// Toolkit builds the server, and other C that is loaded beside a program, when
// each is first needed. It is safe for concurrent use.
type Toolkit struct {
	compiler   []string
	dir, cache string

	mu        sync.Mutex
	installed map[string]string
}

// NewToolkit returns a toolkit that puts what it builds in dir, a Scratch.
// If cache is not empty, it is a folder that keeps the builds between runs.
func NewToolkit(compiler []string, dir, cache string) *Toolkit {
	// Flags in the command are meant for the user's code, not for ours.
	command := slices.DeleteFunc(slices.Clone(compiler), func(word string) bool {
		return slices.ContainsFunc([]string{"-f", "-std", "-static", "-Werror", "-pedantic", "-pg", "-coverage", "--coverage"},
			func(flag string) bool { return strings.HasPrefix(word, flag) })
	})
	return &Toolkit{compiler: command, dir: dir, cache: cache, installed: map[string]string{}}
}

// Library builds a C file as a shared library, and returns a path fit for Preload.
func (t *Toolkit) Library(ctx context.Context, files fs.FS, path string) (string, error) {
	return t.build(ctx, source{files, path, true})
}

func (t *Toolkit) build(ctx context.Context, src source) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if path, ok := t.installed[src.path]; ok {
		return path, nil
	}
	name := strings.TrimSuffix(filepath.Base(src.path), ".c")
	key, err := t.key(src)
	if err != nil {
		return "", err
	}
	binary, err := t.obtain(ctx, src, name+"-"+key)
	if err != nil {
		return "", err
	}
	path := filepath.Join(t.dir, name)
	if err := writeExecutable(path, binary); err != nil {
		return "", err
	}
	t.installed[src.path] = path
	return path, nil
}

func (t *Toolkit) key(src source) (string, error) {
	h := sha256.New()
	fmt.Fprintf(h, "%q %s %s", t.command(src), runtime.GOOS, runtime.GOARCH)
	err := fs.WalkDir(src.files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(src.files, path)
		h.Write(content)
		return err
	})
	return fmt.Sprintf("%x", h.Sum(nil)[:8]), err
}

// obtain returns a build from the cache, where its digest comes first so that
// a damaged one is never run, or else makes it.
func (t *Toolkit) obtain(ctx context.Context, src source, key string) ([]byte, error) {
	if t.cache == "" {
		return t.compileOnce(ctx, src, key)
	}
	path := filepath.Join(t.cache, key)
	if kept, err := os.ReadFile(path); err == nil && len(kept) > sha256.Size {
		if binary := kept[sha256.Size:]; sha256.Sum256(binary) == [sha256.Size]byte(kept) {
			compiled.Store(key, binary)
			return binary, nil
		}
	}
	binary, err := t.compileOnce(ctx, src, key)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(t.cache, 0o777); err != nil {
		return nil, err
	}
	digest := sha256.Sum256(binary)
	return binary, renameio.WriteFile(path, append(digest[:], binary...), 0o666, renameio.WithTempDir(t.cache))
}

func (t *Toolkit) compileOnce(ctx context.Context, src source, key string) ([]byte, error) {
	if binary, ok := compiled.Load(key); ok {
		return binary.([]byte), nil
	}
	dir := filepath.Join(t.dir, key)
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, src.files); err != nil {
		return nil, err
	}
	argv := t.command(src)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, MergeEnv(os.Environ(), "TMPDIR="+dir)
	if output, err := cmd.CombinedOutput(); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot build covpipe's %s: %w\n%s", argv[0], filepath.Base(src.path), err, bytes.TrimSpace(output))
	}
	binary, err := os.ReadFile(filepath.Join(dir, "built"))
	if err == nil {
		compiled.Store(key, binary)
	}
	return binary, err
}

func (t *Toolkit) command(src source) []string {
	// The server lives in system calls, so optimising would only slow its build.
	argv := slices.Concat(t.compiler, []string{"-O0", "-w", "-o", "built"}, linkFlags, []string{"-x", "c", src.path})
	if src.library {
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
