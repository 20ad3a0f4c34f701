package artifact

import "covpipe/internal/goal/verify"

// Verification is what gcov found when the picked tests ran again.
var Verification = whole(Format[storedVerification]{Name: "verification", Version: 1}, packVerification, unpackVerification)

type storedVerification struct {
	Gcov    string       `cbor:"Gcov"`
	Reduced storedCheck  `cbor:"Reduced"`
	Full    *storedCheck `cbor:"Full"`
}

type storedCheck struct {
	Missing    []uint32 `cbor:"Missing"`
	Lines      int      `cbor:"Lines"`
	Branches   int      `cbor:"Branches"`
	Unforeseen []uint32 `cbor:"Unforeseen,omitempty"`
}

func packVerification(r *verify.Result) storedVerification {
	return storedVerification{Gcov: r.Gcov, Reduced: storedCheck(r.Reduced), Full: (*storedCheck)(r.Full)}
}

func unpackVerification(s storedVerification) *verify.Result {
	return &verify.Result{Gcov: s.Gcov, Reduced: verify.Check(s.Reduced), Full: (*verify.Check)(s.Full)}
}
