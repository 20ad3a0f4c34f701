package artifact

import "covpipe/internal/suite"

// Suite is the list of tests.
var Suite = Kind[suite.Suite]{Name: "suite", Write: writeSuite, Read: readSuite}

type suiteHead struct {
	Form suite.Form
	Len  int
}

// storedTest numbers its keys, since there may be millions.
type storedTest struct {
	Name       string      `cbor:"1,keyasint,omitempty"`
	Source     string      `cbor:"2,keyasint,omitempty"`
	Size       int64       `cbor:"3,keyasint,omitempty"`
	Args       []string    `cbor:"4,keyasint,omitempty"`
	Stdin      string      `cbor:"5,keyasint,omitempty"`
	StdinFile  string      `cbor:"6,keyasint,omitempty"`
	File       string      `cbor:"7,keyasint,omitempty"`
	FileDigest string      `cbor:"8,keyasint,omitempty"`
	Binary     int         `cbor:"9,keyasint,omitempty"`
	Case       *suite.Case `cbor:"10,keyasint,omitempty"`
}

var (
	suiteHeads = whole[suiteHead]("suite", 1)
	suiteTests = series[suite.Test, storedTest]{
		format: Format[storedTest]{Name: "suite", Version: 1},
		pack:   func(t suite.Test) storedTest { return storedTest(t) },
	}
)

// writeSuite counts the tests itself, so a stage need not know s.Len.
func writeSuite(dir string, s suite.Suite) error {
	count, err := suiteTests.write(dir, s.Tests)
	if err != nil {
		return err
	}
	return suiteHeads.Write(dir, suiteHead{Form: s.Form, Len: count})
}

func readSuite(dir string) (suite.Suite, error) {
	head, err := suiteHeads.Read(dir)
	tests := suiteTests.read(dir, head.Len, func(t storedTest) (suite.Test, error) { return suite.Test(t), nil })
	return suite.Suite{Form: head.Form, Len: head.Len, Tests: tests}, err
}
