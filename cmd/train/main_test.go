//go:build !gpu

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"train": main}) }

// Scripts can run fuzzy too, and $SELF is the train program, for those that copy it.
func TestScripts(t *testing.T) {
	tools := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", tools, "../fuzzy").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	self, err := exec.LookPath("train")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Condition: func(name string) (bool, error) {
			if name != "mpi" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return mpi.Built, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", tools+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("SELF", self)
			env.Setenv("FIS", os.Getenv("FUZZYGRAD_FIS"))
			return nil
		},
	})
}
