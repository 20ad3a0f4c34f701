package artifact

import (
	"time"

	"covpipe/internal/suite"
)

// Suite is the list of tests.
var Suite = Kind[suite.Suite]{Name: "suite", Write: writeSuite, Read: readSuite}

type suiteHead struct {
	Form suite.Form `cbor:"Form"`
	Len  int        `cbor:"Len"`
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
	Case       *storedCase `cbor:"10,keyasint,omitempty"`
}

type storedCase struct {
	storedCommand
	Number     int             `cbor:"Number"`
	Setup      []storedCommand `cbor:"Setup"`
	Cleanup    []storedCommand `cbor:"Cleanup"`
	WillFail   bool            `cbor:"WillFail"`
	SkipStatus int             `cbor:"SkipStatus"`
	ByOutput   bool            `cbor:"ByOutput"`
	Locks      []string        `cbor:"Locks"`
	Serial     bool            `cbor:"Serial"`
}

type storedCommand struct {
	Argv      []string      `cbor:"Argv"`
	Dir       string        `cbor:"Dir"`
	Env       []string      `cbor:"Env"`
	Timeout   time.Duration `cbor:"Timeout"`
	AnyStatus bool          `cbor:"AnyStatus"`
}

var (
	suiteHeads = Format[suiteHead]{Name: "suite", Version: 1}
	suiteTests = series[suite.Test, storedTest]{
		format: Format[storedTest]{Name: "suite", Version: 1},
		pack:   packTest,
	}
)

// writeSuite counts the tests itself, so a stage need not know s.Len.
func writeSuite(dir string, s suite.Suite) error {
	count, err := suiteTests.write(dir, s.Tests)
	if err != nil {
		return err
	}
	return suiteHeads.writeHead(dir, suiteHead{Form: s.Form, Len: count})
}

func readSuite(dir string) (suite.Suite, error) {
	head, err := suiteHeads.readHead(dir)
	tests := suiteTests.read(dir, head.Len, unpackTest)
	return suite.Suite{Form: head.Form, Len: head.Len, Tests: tests}, err
}

func packTest(t suite.Test) storedTest {
	stored := storedTest{
		Name: t.Name, Source: t.Source, Size: t.Size, Args: t.Args, Stdin: t.Stdin, StdinFile: t.StdinFile,
		File: t.File, FileDigest: t.FileDigest, Binary: t.Binary,
	}
	if c := t.Case; c != nil {
		pack := func(c suite.Command) storedCommand { return storedCommand(c) }
		stored.Case = &storedCase{
			storedCommand: pack(c.Command), Setup: each(c.Setup, pack), Cleanup: each(c.Cleanup, pack),
			Number: c.Number, WillFail: c.WillFail, SkipStatus: c.SkipStatus, ByOutput: c.ByOutput, Locks: c.Locks, Serial: c.Serial,
		}
	}
	return stored
}

func unpackTest(t storedTest) (suite.Test, error) {
	test := suite.Test{
		Name: t.Name, Source: t.Source, Size: t.Size, Args: t.Args, Stdin: t.Stdin, StdinFile: t.StdinFile,
		File: t.File, FileDigest: t.FileDigest, Binary: t.Binary,
	}
	if c := t.Case; c != nil {
		unpack := func(c storedCommand) suite.Command { return suite.Command(c) }
		test.Case = &suite.Case{
			Command: unpack(c.storedCommand), Setup: each(c.Setup, unpack), Cleanup: each(c.Cleanup, unpack),
			Number: c.Number, WillFail: c.WillFail, SkipStatus: c.SkipStatus, ByOutput: c.ByOutput, Locks: c.Locks, Serial: c.Serial,
		}
	}
	return test, nil
}
