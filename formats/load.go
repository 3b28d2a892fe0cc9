package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var parsers = map[string]func([]byte) (*fuzzy.RuleBase, []string, error){".fis": readFIS, ".fll": readFLL}

// Load reads any model: a .fis file of MATLAB or Octave, a .fll file of fuzzylite, or under any
// other name a model file. The system of the first two is a *fuzzy.RuleBase.
func Load(path string) (*fuzzy.Model, error) {
	model, _, err := load(path)
	return model, err
}

// LoadWithNotes is Load with a line for each thing that the user should know, such as a wrong count
// of rules or a term that falls between its output's sample points. If samplePoints is not 0, the
// outputs of a Mamdani system are sampled at so many points: see [fuzzy.RuleBase.Resample].
func LoadWithNotes(path string, samplePoints int) (model *fuzzy.Model, notes []string, err error) {
	model, notes, err = load(path)
	if err != nil {
		return nil, nil, err
	}
	if samplePoints != 0 {
		var moved []string
		if model, moved, err = resample(model, samplePoints); err != nil {
			return nil, nil, fmt.Errorf("%s: --sample-points: %w", path, err)
		}
		notes = append(notes, moved...)
	}
	notes = append(notes, missedTermNotes(model)...)
	for i, note := range notes {
		notes[i] = path + ": " + note
	}
	return model, notes, nil
}

func load(path string) (*fuzzy.Model, []string, error) {
	read := parsers[strings.ToLower(filepath.Ext(path))]
	if read == nil {
		model, err := fuzzy.Load(path)
		return model, nil, err
	}
	data, err := os.ReadFile(path)
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return nil, nil, fmt.Errorf("cannot read the model %s: %w", path, pathErr.Err)
	}
	base, notes, err := read(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s, %w", path, err)
	}
	model, err := fuzzy.New(base.Schema(), base)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, notes, nil
}

// writerOf makes a row of fileWriters from the encoder of a format of rules.
func writerOf(encode func(*fuzzy.RuleBase) ([]byte, []string, error)) func(*fuzzy.Model, string) (string, error) {
	return func(model *fuzzy.Model, path string) (string, error) {
		base, err := model.RuleBase()
		if err != nil {
			return "", fmt.Errorf("cannot export to %s: %w", path, err)
		}
		base.Name = cmp.Or(base.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		data, notes, err := encode(base)
		if err != nil {
			return "", fmt.Errorf("cannot export to %s: %w", path, err)
		}
		return strings.Join(append([]string{"wrote " + path}, notes...), "\n"), fuzzy.WriteFile(path, data)
	}
}
