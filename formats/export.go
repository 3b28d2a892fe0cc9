// Package formats writes a trained model in forms that other programs use.
//
// [Export] chooses the form from the path. [WriteGo] makes a Go package that needs only the
// standard library of Go 1.22 and offers
//
//	func Predict(Input) (Output, error)
//
// The package holds a copy of the inference source of package fuzzy, so it computes what the engine
// does, and a test of rows whose predictions were recorded from the engine.
package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// fileWriters has a row for each extension that names a file rather than a folder. A nil writer
// refuses the extension, so that it does not become the name of a folder.
var fileWriters = map[string]func(model *fuzzy.Model, path string) error{
	".json": (*fuzzy.Model).Save,
	".fis":  nil,
	".fll":  nil,
	".go":   nil,
}

// Export writes a model file if the path ends in .json, and otherwise a Go package into the folder
// of that name. It returns a sentence that says what it wrote.
func Export(model *fuzzy.Model, path string) (string, error) {
	extension := strings.ToLower(filepath.Ext(path))
	write, isFile := fileWriters[extension]
	if existing, err := os.Stat(path); !isFile || err == nil && existing.IsDir() {
		written, err := WriteGo(model, path)
		return written.String(), err
	}
	if write == nil {
		return "", fmt.Errorf("cannot export %s as a %s file; name a .json file, or a folder for a Go package", path, extension)
	}
	return "wrote " + path, write(model, path)
}
