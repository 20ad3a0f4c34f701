package artifact

import (
	"time"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
)

// Verification is what gcov found when the picked tests ran again.
var Verification = whole(Format[storedVerification]{Name: "verification", Version: 1}, packVerification, unpackVerification)

type storedVerification struct {
	Gcov        string             `cbor:"Gcov"`
	Reduced     storedCheck        `cbor:"Reduced"`
	Full        *storedCheck       `cbor:"Full"`
	Lenient     bool               `cbor:"Lenient,omitempty"`
	Command     string             `cbor:"Command,omitempty"`
	Corrections []storedCorrection `cbor:"Corrections,omitempty"`
}

type storedCheck struct {
	Tests      []int         `cbor:"Tests,omitempty"`
	Missing    []uint32      `cbor:"Missing"`
	Excused    []uint32      `cbor:"Excused,omitempty"`
	Failed     []string      `cbor:"Failed,omitempty"`
	Lines      int           `cbor:"Lines"`
	Branches   int           `cbor:"Branches"`
	Unforeseen []uint32      `cbor:"Unforeseen,omitempty"`
	Time       time.Duration `cbor:"Time,omitempty"`
}

type storedCorrection struct {
	Test   int      `cbor:"Test"`
	Goals  []uint32 `cbor:"Goals"`
	Varies bool     `cbor:"Varies"`
}

func packVerification(r *verify.Result) storedVerification {
	return storedVerification{
		Gcov: r.Gcov, Reduced: storedCheck(r.Reduced), Full: (*storedCheck)(r.Full), Lenient: r.Lenient, Command: r.Command,
		Corrections: each(r.Corrections, func(c matrix.Correction) storedCorrection { return storedCorrection(c) }),
	}
}

func unpackVerification(s storedVerification) *verify.Result {
	return &verify.Result{
		Gcov: s.Gcov, Reduced: verify.Check(s.Reduced), Full: (*verify.Check)(s.Full), Lenient: s.Lenient, Command: s.Command,
		Corrections: each(s.Corrections, func(c storedCorrection) matrix.Correction { return matrix.Correction(c) }),
	}
}
