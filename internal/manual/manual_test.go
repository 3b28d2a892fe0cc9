// Package manual holds the tests that keep the README and the docs true.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The commands run in an empty folder, so the test itself does their building. It leaves out
// "go test", which is what runs it.
func TestREADMECommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	bin, work := t.TempDir(), t.TempDir()
	if output, err := exec.Command("go", "build", "-C", root, "-o", bin, "./cmd/...").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, root+"/README.md"), -1) {
		for line := range strings.Lines(block[1]) {
			if line = strings.TrimPrefix(line, "go run ./cmd/"); strings.HasPrefix(line, "go test ") || strings.HasPrefix(line, "go install ") {
				continue
			}
			command := exec.Command("sh", "-c", line)
			command.Dir = work
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%s%v: %s", line, err, output)
			}
		}
	}
	for _, made := range []string{"model.json", "predicted.csv", "report.html", "plantmodel"} {
		if _, err := os.Stat(filepath.Join(work, made)); err != nil {
			t.Error(err)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	for _, page := range append(pages, root+"/README.md", root+"/CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text, err := os.ReadFile(target)
			if err != nil || link[2] != "" && !slices.Contains(anchors(string(text)), link[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, link[0][1:])
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(plain, " ", "-"))
	}
	return names
}
