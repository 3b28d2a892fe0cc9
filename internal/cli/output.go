package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// FileKind is a kind of file that a command writes.
type FileKind struct {
	name string
	// start matches the first bytes of such a file.
	start *regexp.Regexp
}

func fileKind(name, start string) FileKind { return FileKind{name, regexp.MustCompile(start)} }

// ModelFile is the JSON that train saves, under any name.
var ModelFile = fileKind("a model", `\A\x{FEFF}?\s*\{\s*"format"\s*:\s*\d+\s*,\s*"kind"\s*:`)

var reportPage = fileKind("a report", `\A<!DOCTYPE html>[^!]*"Content-Security-Policy" content="default-src 'none';`)

var kindsByExtension = map[string]FileKind{
	".json": ModelFile,
	".fis":  fileKind("a .fis system", `(?m)^\x{FEFF}?\s*\[System\]`),
	".fll":  fileKind("a .fll system", `(?m)^\x{FEFF}?\s*Engine\s*:`),
	".html": reportPage,
	".htm":  reportPage,
	".svg":  fileKind("an SVG picture", `\A(<[?!][^>]*>|\s)*<svg\b`),
	".png":  fileKind("a PNG picture", `\A.PNG\r\n`),
}

// KindByExtension is the kind that the fuzzy command writes under such a name. If it writes none,
// no file is of the kind.
func KindByExtension(path string) FileKind {
	return kindsByExtension[strings.ToLower(filepath.Ext(path))]
}

// CheckOutput refuses an output that would replace one of the inputs, which may be globs, or a
// file of another kind. An empty file, a pipe and a device hold nothing to lose.
func CheckOutput(path string, kind FileKind, inputs ...string) error {
	for _, pattern := range inputs {
		matches, _ := filepath.Glob(pattern) // a name need not be a valid pattern
		for _, input := range append(matches, pattern) {
			if input != "" && sameFile(input, path) {
				return Usagef("-o %s would replace %s, which this command uses: choose another name", path, input)
			}
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // writing reports what else is wrong
	}
	holds, err := kind.Holds(path)
	switch {
	case err != nil:
		return fmt.Errorf("-o %s would replace a file that cannot be read: %w", path, err)
	case kind.start == nil:
		return Usagef("-o %s would replace a file of another kind: choose another name", path)
	case !holds:
		return Usagef("-o %s would replace a file that is not %s: choose another name, or remove it first", path, kind.name)
	}
	return nil
}

// Holds reports whether a file is of the kind, going by its first bytes.
func (k FileKind) Holds(path string) (bool, error) {
	const enough = 1 << 16
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, enough))
	return k.start != nil && k.start.Match(start), err
}

// sameFile reports two names of one regular file, which need not exist yet.
func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr == nil && secondErr == nil {
		return first.Mode().IsRegular() && os.SameFile(first, second)
	}
	first, firstErr = os.Stat(filepath.Dir(a))
	second, secondErr = os.Stat(filepath.Dir(b))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}
