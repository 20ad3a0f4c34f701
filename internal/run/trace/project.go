package trace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/watch"
)

// Project tells a user's data from the rest of what a process opens. Its paths are absolute.
type Project struct {
	// Dir is where tests run, and Tree, unless it is empty, is where the build was made.
	Root, Dir, Tree string
	// Programs are known by the build's fingerprint.
	Programs []string
	// Own lists covpipe's folders. They hold no data, unless Tree is among them.
	Own []string
	// Env holds the NAME=value pairs that are set for all tests, and thus not inherited.
	Env []string
}

var (
	systemFolders = strings.Fields(`/bin /dev /etc /lib /lib32 /lib64 /nix /opt /proc /run /sbin /snap /sys /usr
		/var/cache /var/lib /var/run`)
	// Interpreters and tools keep what they can make again in these folders.
	cacheFolders = strings.Fields("/__pycache__/ /.pytest_cache/ /.cache/")
	// These variables say where covpipe was started, or are set by it.
	ownVariables = strings.Fields("_ ASAN_OPTIONS COLUMNS LD_PRELOAD LINES OLDPWD PWD SHLVL TERM TMPDIR")
)

// holds reports whether a path lies in the project or its build tree.
func (p Project) holds(path string) bool { return pathname.Within(path, p.Root, p.Tree) }

// IsDataFolder reports whether a folder may hold a test's data and nothing else, so that it can be digested or copied whole.
// That rules out the system's folders, those at the top such as /tmp, and all from "/" down to the project or the tests' folder.
func (p Project) IsDataFolder(path string) bool {
	if pathname.Within(p.Root, path) || pathname.Within(p.Dir, path) {
		return false
	}
	return p.holds(path) || filepath.Dir(path) != "/" && !pathname.Within(path, systemFolders...)
}

// tracks reports whether a path may be the input or the output of a test.
func (p Project) tracks(path string) bool {
	inCache := slices.ContainsFunc(cacheFolders, func(name string) bool { return strings.Contains(p.portable(path)+"/", name) })
	switch {
	case inCache, slices.Contains(p.Programs, path):
		return false
	case pathname.Within(path, p.Own...):
		return pathname.Within(p.Tree, p.Own...) && pathname.Within(path, p.Tree)
	}
	return p.holds(path) || !pathname.Within(path, systemFolders...)
}

func (p Project) inherits(variable string) bool {
	return !slices.Contains(ownVariables, variable) &&
		!slices.ContainsFunc(p.Env, func(pair string) bool { return strings.HasPrefix(pair, variable+"=") })
}

// treeMark begins the portable form of a path in the build tree. No real path has a NUL.
const treeMark = "\x00"

// portable spells a path so that it is the same in a copy of the project.
func (p Project) portable(path string) string {
	switch {
	case pathname.Within(p.Tree, p.Own...) && pathname.Within(path, p.Tree):
		return treeMark + pathname.Rel(p.Tree, path)
	case pathname.Within(path, p.Root):
		return "./" + pathname.Rel(p.Root, path)
	}
	return path
}

func (p Project) absolute(portable string) string {
	if inTree, ok := strings.CutPrefix(portable, treeMark); ok {
		return filepath.Join(p.Tree, inTree)
	}
	return pathname.Abs(p.Root, portable)
}

// Show spells a path of a trace for the user.
func (p Project) Show(portable string) string { return pathname.Short(p.Root, p.absolute(portable)) }

// stateOf looks at an input as it is now.
func (p Project) stateOf(kind Kind, name string) string {
	if kind == Variable {
		if value, ok := os.LookupEnv(name); ok {
			return shortDigest(value) // The value may be a secret.
		}
		return watch.Absent
	}
	path := p.absolute(name)
	switch info, err := os.Stat(path); {
	case err != nil:
		return watch.Absent
	case kind == Presence && info.Mode().IsRegular():
		return fmt.Sprint(info.Size(), watch.IsExecutable(info))
	case kind == Presence:
		return info.Mode().Type().String()
	case info.IsDir():
		return p.listing(path)
	}
	return shortDigest(watch.Digest(path))
}

// builds reports whether one of the programs has this name.
func (p Project) builds(name string) bool {
	return slices.ContainsFunc(p.Programs, func(program string) bool { return filepath.Base(program) == name })
}

func (p Project) listing(dir string) string {
	entries, _ := os.ReadDir(dir) // A test gets no names from a folder that cannot be listed either.
	var names []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		holdsOwn := slices.ContainsFunc(p.Own, func(own string) bool { return pathname.Within(own, path) })
		if p.tracks(path) && !holdsOwn {
			names = append(names, entry.Name())
		}
	}
	return shortDigest(strings.Join(names, "/"))
}

func shortDigest(text string) string {
	digest := sha256.Sum256([]byte(text))
	return string(digest[:12])
}
