// Package csrc holds all of covpipe's C code, and builds it with the user's compiler.
package csrc

import (
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed src
var embedded embed.FS

// files maps the name of each file in the folder src to its content.
func files() map[string][]byte {
	contents := map[string][]byte{}
	entries, _ := fs.ReadDir(embedded, "src") // Reading what is embedded cannot fail.
	for _, entry := range entries {
		contents[entry.Name()], _ = embedded.ReadFile("src/" + entry.Name())
	}
	return contents
}

// Write puts all the C files and headers into dir. Those that are there
// already keep their dates, so that a build tool sees no change.
func Write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, content := range files() {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			continue
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Target is a program or a shared library that a Toolkit can build.
type Target struct {
	Name string
	// Files are the .c files that it is made of. They are compiled as one unit,
	// which is several times quicker, so their static names must differ.
	Files   []string
	Library bool
}

// The targets.
var (
	Launcher   = Target{"launcher", []string{"launcher.c", "server.c", "wire.c", "descendants.c"}, false}
	ForkServer = Target{"forkserver", []string{
		"forkserver.c", "server.c", "wire.c", "descendants.c", "destructors.c", "collector.c", "counters.c",
	}, true}
)
