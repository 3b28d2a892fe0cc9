// Package formats reads and writes models in the forms that other programs use.
//
// [Load] reads a model file, a .fis file of MATLAB or Octave, or a .fll file of fuzzylite. The last
// two become a [fuzzy.RuleBase] that computes what its own program does; [ParseFIS], [ParseFLL],
// [EncodeFIS] and [EncodeFLL] work on their bytes.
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

// fileWriters has a row for each extension of a file that can be written.
var fileWriters = map[string]func(model *fuzzy.Model, path string) (summary string, err error){
	".json": saveModel,
	".fis":  writerOf(EncodeFIS),
	".fll":  writerOf(EncodeFLL),
}

func saveModel(model *fuzzy.Model, path string) (string, error) {
	return "wrote " + path, model.Save(path)
}

// Export writes a file if the path ends in .json, .fis or .fll. It writes a Go package if the path
// is a folder, ends in a slash or has no extension, and refuses any other. It returns a sentence that
// says what it wrote, and a line for each note.
func Export(model *fuzzy.Model, path string) (string, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if existing, err := os.Stat(path); extension == "" || err == nil && existing.IsDir() {
		written, err := WriteGo(model, path)
		if model.HoldsPrevious() {
			return written.String() + "\nPredict keeps no previous value: where lock-previous would repeat it, do so in the caller", err
		}
		return written.String(), err
	}
	write := fileWriters[extension]
	if write == nil {
		return "", fmt.Errorf("cannot export %s as a %s file; name a .json, .fis or .fll file, "+
			"or a folder for a Go package (with a final / if its name has a dot)", path, extension)
	}
	return write(model, path)
}
