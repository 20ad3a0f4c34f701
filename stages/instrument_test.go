package stages

import "testing"

func TestSeveralWordsInOneItem(t *testing.T) {
	for flag, refused := range map[string]bool{
		"-DA -DB": true, "-DA=1 -DB=2": true, "-I include": true, "-lm -lz": true, "-O2 --param": true,
		`-DUSAGE="p -h"`: false, "-DT=unsigned int": false, "-DN=1 - 2": false, "-Imy headers": false, "my -lib.a": false,
	} {
		if err := (&instrumentOptions{LinkFlags: []string{flag}}).checkWords(); (err != nil) != refused {
			t.Errorf("%s: got %v", flag, err)
		}
	}
	for arg, refused := range map[string]bool{
		"-DA=ON -DB=OFF": true, "-G Ninja -DA=1": true, "-DCMAKE_C_FLAGS=-g -DX=1": false, "-GUnix Makefiles": false,
	} {
		if err := (&instrumentOptions{CMake: &cmakeOptions{Args: []string{arg}}}).checkWords(); (err != nil) != refused {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}
