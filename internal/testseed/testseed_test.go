package testseed

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestEveryPackageWithPropertyTestsIsSeeded(t *testing.T) {
	const module = "github.com/fuzzygrad/fuzzygrad/"
	const format = `{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}}`
	output, err := exec.Command("go", "list", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		if slices.Contains(paths, "pgregory.net/rapid") && !slices.Contains(paths, module+"internal/testseed") {
			t.Errorf("%s has property tests but no seed: copy fuzzy/seed_test.go into it", paths[0])
		}
	}
}
