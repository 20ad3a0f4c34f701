package artifact

import (
	"covpipe/internal/cover/coverage"
)

type storedTable struct {
	Files      []storedFile      `cbor:"Files"`
	Functions  []storedFunction  `cbor:"Functions"`
	Lines      []storedLine      `cbor:"Lines"`
	Branches   []storedBranch    `cbor:"Branches"`
	Conditions []storedCondition `cbor:"Conditions,omitempty"`
	Scope      []string          `cbor:"Scope"`
	Warnings   []string          `cbor:"Warnings"`
}

type storedFile struct {
	Path string `cbor:"Path"`
	Text []byte `cbor:"Text"`
}

type storedFunction struct {
	Name    string `cbor:"Name"`
	Mangled string `cbor:"Mangled"`
	File    int    `cbor:"File"`
	Line    int    `cbor:"Line"`
}

type storedLine struct {
	File   int `cbor:"File"`
	Number int `cbor:"Number"`
}

type storedBranch struct {
	File     int  `cbor:"File"`
	Line     int  `cbor:"Line"`
	Function int  `cbor:"Function"`
	Number   int  `cbor:"Number"`
	Throw    bool `cbor:"Throw"`
}

type storedCondition struct {
	File     int  `cbor:"1,keyasint"`
	Line     int  `cbor:"2,keyasint"`
	Function int  `cbor:"3,keyasint"`
	Decision int  `cbor:"4,keyasint"`
	Number   int  `cbor:"5,keyasint"`
	True     bool `cbor:"6,keyasint"`
}

func packTable(t *coverage.Table) storedTable {
	return storedTable{
		Files:      each(t.Files, func(v coverage.File) storedFile { return storedFile(v) }),
		Functions:  each(t.Functions, func(v coverage.Function) storedFunction { return storedFunction(v) }),
		Lines:      each(t.Lines, func(v coverage.Line) storedLine { return storedLine(v) }),
		Branches:   each(t.Branches, func(v coverage.Branch) storedBranch { return storedBranch(v) }),
		Conditions: each(t.Conditions, func(v coverage.Condition) storedCondition { return storedCondition(v) }),
		Scope:      t.Scope, Warnings: t.Warnings,
	}
}

func unpackTable(t storedTable) *coverage.Table {
	return &coverage.Table{
		Files:      each(t.Files, func(v storedFile) coverage.File { return coverage.File(v) }),
		Functions:  each(t.Functions, func(v storedFunction) coverage.Function { return coverage.Function(v) }),
		Lines:      each(t.Lines, func(v storedLine) coverage.Line { return coverage.Line(v) }),
		Branches:   each(t.Branches, func(v storedBranch) coverage.Branch { return coverage.Branch(v) }),
		Conditions: each(t.Conditions, func(v storedCondition) coverage.Condition { return coverage.Condition(v) }),
		Scope:      t.Scope, Warnings: t.Warnings,
	}
}
