// Package stages holds every stage that a pipeline file can name. Each is a
// thin file: its options, its inputs and outputs, and a call into a domain package.
package stages

import "covpipe/stage"

// All lists the stages in the order in which pipelines use them.
func All() []*stage.Stage {
	return []*stage.Stage{
		cleanStage,
		generateInputsStage,
		loadTestsStage,
		instrumentStage,
		growInputsStage,
		discoverTestsStage,
		runPerTestStage,
		gcovParseStage,
		mutateStage,
		detectFaultsStage,
		matrixStage,
		greedyReduceStage,
		optimalReduceStage,
		prioritizeStage,
		loadSelectionStage,
		rerunStage,
		reportStage,
	}
}
