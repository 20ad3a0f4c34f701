package trace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/watch"
)

// Project tells a user's data from the rest of what a process opens. Its paths are absolute.
type Project struct {
	// Tree, unless it is empty, is where the build was made, and Layer what that has changed elsewhere.
	Root, Tree string
	Layer      sandbox.Layer
	// Programs are known by the build's fingerprint.
	Programs []string
	// Own lists covpipe's folders. They hold no data, unless Tree is among them.
	Own []string
	// Env holds the NAME=value pairs that are set for all tests, and thus not inherited.
	Env []string
}

var (
	// packaged holds installed software, which differs between two machines of one CI service without mattering to a test.
	packaged = strings.Fields(`/bin /lib /lib32 /lib64 /nix /run /sbin /snap /usr /var/cache /etc/ld.so.cache /etc/ld.so.preload`)
	// Interpreters and tools keep what they can make again in these folders.
	cacheFolders = strings.Fields("/__pycache__/ /.pytest_cache/")
	// These variables say where covpipe was started, or are set by it.
	ownVariables = strings.Fields("_ COLUMNS LINES OLDPWD PWD SHLVL TERM TMPDIR")
)

// Ambient lists the variables that count for every test, since the C library, the loader or an interpreter reads them unseen.
var Ambient = strings.Fields(`TZ LANG LANGUAGE LC_ALL LC_ADDRESS LC_COLLATE LC_CTYPE LC_IDENTIFICATION LC_MEASUREMENT LC_MESSAGES
	LC_MONETARY LC_NAME LC_NUMERIC LC_PAPER LC_TELEPHONE LC_TIME LD_LIBRARY_PATH LD_PRELOAD POSIXLY_CORRECT PERL5LIB PYTHONPATH`)

// tracks reports whether a path may be the input of a test.
func (p Project) tracks(path string) bool {
	switch {
	case pathname.Within(path, packaged...) && !pathname.Within(path, p.Root, "/usr/local/etc", "/usr/local/share"):
		return false
	case isCache(path), slices.Contains(p.Programs, path):
		return false
	case pathname.Within(path, p.Own...):
		return p.isInOwnTree(path)
	}
	return true
}

func isCache(path string) bool {
	return slices.ContainsFunc(cacheFolders, func(name string) bool { return strings.Contains(path+"/", name) })
}

func (p Project) isInOwnTree(path string) bool {
	return pathname.Within(p.Tree, p.Own...) && pathname.Within(path, p.Tree)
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
	case p.isInOwnTree(path):
		return treeMark + pathname.Rel(p.Tree, path)
	case pathname.Within(path, p.Root):
		return "./" + pathname.Rel(p.Root, path)
	}
	return path
}

// Path gives the absolute form of a path in a trace.
func (p Project) Path(portable string) string {
	if inTree, ok := strings.CutPrefix(portable, treeMark); ok {
		return filepath.Join(p.Tree, inTree)
	}
	return pathname.Abs(p.Root, portable)
}

// Show names an input for the user.
func (p Project) Show(in Input) string {
	if in.Kind == Variable {
		return "$" + in.Name
	}
	return pathname.Short(p.Root, p.Path(in.Name))
}

// stateOf looks at an input as it is now.
func (p Project) stateOf(in Input) string {
	if in.Kind == Variable {
		if value, ok := os.LookupEnv(in.Name); ok {
			return shortDigest(value) // The value may be a secret.
		}
		return watch.Absent
	}
	path := p.Path(in.Name)
	file, link := p.Layer.Find(path), strings.ReplaceAll(p.Layer.Readlink(path), p.Root, ".")
	switch info, err := os.Stat(file); {
	case err != nil:
		return link + watch.Absent
	case in.Kind == Whole:
		inner := slices.DeleteFunc(slices.Clone(sandbox.Temporary()), func(folder string) bool { return pathname.Within(file, folder) })
		return shortDigest(watch.Digest(file, append(inner, p.Own...)...))
	case in.Kind == Content && info.IsDir():
		return link + p.listing(path)
	case !info.Mode().IsRegular():
		return link + info.Mode().Type().String()
	case in.Kind == Presence:
		return fmt.Sprint(link, info.Size(), watch.IsExecutable(info))
	case in.Kind == Date:
		return fmt.Sprint(link, info.Size(), info.ModTime().UnixNano())
	}
	return link + shortDigest(watch.Digest(file))
}

// listing leaves out covpipe's folders, which come and go with its runs.
func (p Project) listing(dir string) string {
	names := slices.DeleteFunc(p.Layer.Names(dir), func(name string) bool {
		path := filepath.Join(dir, name)
		holdsOwn := slices.ContainsFunc(p.Own, func(own string) bool { return pathname.Within(own, path) })
		return holdsOwn || isCache(path) || sandbox.IsScratch(path)
	})
	return shortDigest(strings.Join(names, "/"))
}

func shortDigest(text string) string {
	digest := sha256.Sum256([]byte(text))
	return string(digest[:12])
}
