package suite

import (
	"path"
	"slices"
	"strings"

	"covpipe/internal/lists"
)

// aflRecords are the files that AFL writes beside its queue.
var aflRecords = []string{"fuzzer_stats", "fuzzer_setup", "fuzz_bitmap", "plot_data", "cmdline", ".cur_input"}

// AFLInstances finds, among sorted paths, the folders in which an instance of AFL has worked.
func AFLInstances(files []string) (folders []string) {
	for _, file := range files {
		if !slices.Contains(aflRecords, path.Base(file)) {
			continue
		}
		entry := path.Join(path.Dir(file), "queue", "id")
		if at, _ := slices.BinarySearch(files, entry); at < len(files) && strings.HasPrefix(files[at], entry) {
			folders = append(folders, path.Dir(file))
		}
	}
	return lists.Distinct(folders)
}

// onlyQueues leaves out all that AFL keeps beside its queues.
func onlyQueues(files []string) []string {
	for _, folder := range AFLInstances(files) {
		own := strings.TrimPrefix(folder+"/", "./")
		files = slices.DeleteFunc(files, func(file string) bool {
			return strings.HasPrefix(file, own) && path.Base(path.Dir(file)) != "queue"
		})
	}
	return files
}
