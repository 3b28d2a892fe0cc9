package datasets

import "fmt"

// These limits lie above what real tables need, and stop a small or damaged file from claiming the memory.
const (
	longestRecord = 64 << 20
	mostColumns   = 100_000
	// mostCategories is the most categories of a text input, and the most classes.
	mostCategories = 1000
	mostFeatures   = 1_000_000

	// A packed file may unpack to freeUnpacking bytes, or to mostUnpacking times its size. Tables
	// of nearly all zeros shrink about 200 times.
	freeUnpacking = 64 << 20
	mostUnpacking = 500
)

func checkColumns(file string, columns int) error {
	if columns > mostColumns {
		return fmt.Errorf("%s has over %d columns, which is the limit; a table has a row for each case", file, mostColumns)
	}
	return nil
}

func checkUnpacking(packed int64, unpacked float64) error {
	if unpacked > freeUnpacking && unpacked > mostUnpacking*float64(packed) {
		return fmt.Errorf("its %s unpack to %s or more, and the limit is %d times the size; if it is not damaged, save it as plain CSV", size(packed), size(unpacked), mostUnpacking)
	}
	return nil
}
