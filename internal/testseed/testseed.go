// Package testseed makes the property tests of a package that imports it draw the same cases on every run.
// RAPID_SEED or -rapid.seed chooses other cases, and a seed of 0 chooses them at random.
package testseed

import (
	"flag"
	"os"

	_ "pgregory.net/rapid" // defines the flag
)

// The command line is parsed after this, so it has the last word.
func init() {
	if _, given := os.LookupEnv("RAPID_SEED"); given {
		return
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
