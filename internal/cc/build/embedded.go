package build

import (
	_ "embed"
	"os"
	"path/filepath"
	"time"
)

var (
	//go:embed embedded/fuzz-driver.c
	fuzzDriver string
	//go:embed embedded/covpipe-fork.h
	forkHeader string
	//go:embed embedded/wrap.sh
	wrapperBody string
)

// writeForkHeader puts the header into dir and returns the flags that bring it
// in. As a system header it stays out of a Makefile's -MMD files, and as an old
// one it makes no object look out of date.
func writeForkHeader(dir string) ([]string, error) {
	const name = "covpipe-fork.h"
	path := filepath.Join(dir, name)
	if err := writeFile(path, forkHeader, 0o666); err != nil {
		return nil, err
	}
	return []string{"-isystem", dir, "-include", name}, backdate(path)
}

func backdate(path string) error {
	longAgo := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	return os.Chtimes(path, longAgo, longAgo)
}

// writeFile also makes the folders above the file.
func writeFile(path, content string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), mode)
}
