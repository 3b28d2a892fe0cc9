// Package layers holds the test that keeps the module's imports going one way.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/fuzzygrad/fuzzygrad/"

// mayImport lists what each top folder's source may import from other top folders.
var mayImport = map[string][]string{
	"fuzzy":    {},
	"kernels":  {},
	"graph":    {"kernels"},
	"datasets": {"fuzzy", "internal"},
	"formats":  {"fuzzy"},
	"report":   {"datasets", "fuzzy"},
	"trainer":  {"graph", "kernels", "datasets", "fuzzy", "internal"},
}

func list(t *testing.T, args ...string) []string {
	command := exec.Command("go", append([]string{"list"}, args...)...)
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsGoOneWay(t *testing.T) {
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...") {
		paths := strings.Fields(strings.ReplaceAll(line, module, "./"))
		top := strings.Split(paths[0], "/")[1]
		allowed, ruled := mayImport[top]
		if !ruled || paths[0] == "./kernels/kerneltest" { // whose reference is package fuzzy
			continue
		}
		for _, path := range paths[1:] {
			parts := strings.Split(path, "/")
			ours, standard := parts[0] == ".", !strings.Contains(parts[0], ".")
			gorgonia := parts[0] == "gorgonia.org" && parts[1] != "cu"
			if ours && parts[1] != top && !slices.Contains(allowed, parts[1]) || top == "fuzzy" && !standard || gorgonia && top != "graph" && top != "trainer" {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

func TestFuzzyCommandLinksNeitherGorgoniaNorCUDA(t *testing.T) {
	for _, path := range list(t, "-deps", module+"cmd/fuzzy") {
		if strings.HasPrefix(path, "gorgonia.org/") || strings.HasPrefix(path, module+"kernels") {
			t.Errorf("the fuzzy command links %s", path)
		}
	}
}
